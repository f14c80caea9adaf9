// The distances between all pairs of some items.
import type { Engine, Matrix, MatrixOptions, Profile } from "../../index.js";
import type { Caller, CollectionOperations } from "../backend/operations.js";
import { allowOnly, idsOf, invalid } from "../errors.js";
import { inSteps } from "../pace.js";
import type { Link } from "./link.js";

/** 1 GiB of distances. */
const mostItems = 16384;

export async function matrixOf(
  link: Link,
  stored: Caller<CollectionOperations>,
  profile: Profile,
  options: MatrixOptions,
): Promise<Matrix> {
  allowOnly(options, "ids", "engine", "signal", "onProgress");
  const ids = options.ids ? idsOf(options.ids) : (await stored("list", { filter: "{}" })).map(({ id }) => id);
  const n = ids.length;
  if (n > mostItems) throw invalid("ids", `has ${n} items; the limit of a matrix is ${mostItems}`);
  if (new Set(ids).size < n) throw invalid("ids", "names an item twice");

  const { signal } = options;
  const { key } = await link.call("openCollection", { profile });
  const scratch = link.methods<CollectionOperations>(key, { signal });
  const distances = new Float32Array(n * n);
  let engine: Engine = "simd";
  try {
    await inSteps(ids, { signal }, async (rows, first) => {
      const part = await scratch("extendMatrix", {
        items: await stored("binary", { ids: rows }),
        engine: options.engine,
      });
      const values = new Float32Array(part.distances.buffer);
      const end = first + rows.length;
      for (let i = first; i < end; i++) {
        for (let j = 0; j < i; j++) {
          const distance = values[(i - first) * end + j] as number;
          distances[i * n + j] = distance;
          distances[j * n + i] = distance;
        }
      }
      engine = part.stats.engine;
      options.onProgress?.({ done: end * end, total: n * n });
    });
  } finally {
    await link.methods<CollectionOperations>(key)("close", {});
  }
  return { ids, distances, engine };
}
