// Times each engine on made-up pictures. It needs no page, so `make bench-gpu` runs it too.
import type { Collection, Engine, LongWork, Pixels, Semblance, SignatureJSON } from "semblance";
import { seeded } from "../random.js";

export interface Timing {
  label: string;
  engine: Engine;
  /** The median time of one query. */
  millis: number;
  /** Pairs of signatures a second: in the whole search, and for WebGPU, from upload to read-back. */
  pairs: number;
  gpuPairs?: number;
  /** Whether the results were those of the first row. */
  agrees: boolean;
}

const side = 64;
const originals = 200;

function blotches(seed: number): Pixels {
  const between = seeded(seed);
  const waves = [0, 1, 2].map(() => ({
    level: between(40, 215),
    swing: between(10, 80),
    x: between(-0.3, 0.3),
    y: between(-0.3, 0.3),
    grain: between(0, 30),
  }));
  const data = Uint8ClampedArray.from({ length: 4 * side * side }, (_, at) => {
    const [wave, pixel] = [waves[at % 4], at >> 2];
    return wave
      ? wave.level +
          wave.swing * Math.sin(wave.x * (pixel % side) + (wave.y * pixel) / side) +
          between(-wave.grain, wave.grain)
      : 255;
  });
  return { data, width: side, height: side };
}

/** Fills a collection with default picture signatures: a few hundred real ones, each moved about at random. */
export async function fill(
  semblance: Semblance,
  collection: Collection,
  items: number,
  { signal, onProgress }: LongWork = {},
): Promise<void> {
  const seeds: SignatureJSON[] = [];
  for (let i = 0; i < originals; i++)
    seeds.push((await semblance.toJSON(await semblance.extract(blotches(i), { signal }))).signature as SignatureJSON);
  const between = seeded(items);
  for (let done = 0; done < items; done += 1000) {
    const entries = Array.from({ length: Math.min(1000, items - done) }, (_, i) => {
      const seed = seeds[i % originals] as SignatureJSON;
      const shift = seed.points[0]?.map(() => between(-10, 10)) ?? [];
      const points = seed.points.map((point) =>
        point.map((x, d) => Math.min(255, Math.max(0, Math.round(x + (shift[d] ?? 0) + between(-3, 3))))),
      );
      return { id: String(done + i), source: { ...seed, points } };
    });
    const { failures } = await collection.addAll(entries, { signal });
    if (failures[0]) throw failures[0].error;
    onProgress?.({ done: done + entries.length, total: items });
  }
}

const median = (all: number[]) => all.toSorted((a, b) => a - b)[all.length >> 1] ?? Number.NaN;

/** Yields a row for each way to find the 10 nearest. A software adapter is not timed. */
export async function* measure(
  semblance: Semblance,
  collection: Collection,
  signal?: AbortSignal,
): AsyncGenerator<Timing> {
  const items = await collection.count();
  const queries = Array.from({ length: Math.min(items, 1024) }, (_, i) => ({ id: String(i) }));
  const oneByOne = async (engine: Engine, n: number) => {
    const answers = [];
    for (const query of queries.slice(0, n)) answers.push(await collection.search(query, { engine, signal }));
    return answers;
  };
  const ways: [string, Engine, () => ReturnType<Collection["searchAll"]>][] = [
    ["WASM SIMD, every distance", "simd", () => oneByOne("simd", 5)],
    ["Index on WASM SIMD", "index", () => oneByOne("index", 101)],
  ];
  if ((await semblance.adapter())?.software === false) {
    ways.push(["WebGPU, one query at a time", "webgpu", () => oneByOne("webgpu", 101)]);
    ways.push([
      "WebGPU, queries together",
      "webgpu",
      () => collection.searchAll(queries, { engine: "webgpu", signal }),
    ]);
  }
  let expected: string | undefined;
  for (const [label, engine, run] of ways) {
    const answers = await run();
    const results = JSON.stringify(answers.slice(0, 5).map((answer) => answer.results));
    expected ??= results;
    const millis = median(answers.map(({ stats }) => stats.millis));
    const gpuMillis = median(answers.map(({ stats }) => stats.gpuMillis ?? 0));
    yield {
      label,
      engine,
      millis,
      pairs: (1000 * items) / millis,
      gpuPairs: gpuMillis ? (1000 * items) / gpuMillis : undefined,
      agrees: results === expected,
    };
  }
}
