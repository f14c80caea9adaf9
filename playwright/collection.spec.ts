import { readFileSync } from "node:fs";
import { join } from "node:path";
import { initialize } from "semblance";
import { expect, root, startServer, test } from "./fixtures";
import { clouds, convert } from "./media";

test("compare gives the reference distances", async ({ inPage }) => {
  const cases = readFileSync(join(root, "core/testdata/reference.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const errors = await inPage(
    (semblance, cases) =>
      Promise.all(
        cases.flatMap(({ a, b, checks }) =>
          checks.map(
            async ({ distance, source, ...options }) =>
              Math.abs((await semblance.compare(a, b, options)).distance - distance) / Math.max(1, distance),
          ),
        ),
      ),
    cases,
  );
  expect(errors.length).toBeGreaterThan(cases.length);
  expect(Math.max(...errors)).toBeLessThan(1e-4);
});

test("a named collection survives a reload, with its index, and two tabs lose nothing", async ({ inPage, blank }) => {
  const before = await inPage(async (semblance) => {
    const other = await library.initialize();
    const tabs = await Promise.all(
      [semblance, other].map((tab) => tab.collection({ name: "kept", profile: "points" })),
    );
    const entry = (i) => ({
      id: `p${i}`,
      source: {
        points: [
          [i % 37, i / 100],
          [i % 5, 1],
        ],
        weights: [0.5, 0.5],
      },
      meta: { tags: [i % 2, "all"] },
    });
    await Promise.all(tabs.map((tab, t) => tab.addAll(Array.from({ length: 600 }, (_, i) => entry(2 * i + t)))));
    await tabs[0].remove("p1");
    return tabs[1].search({ id: "p3" }, { filter: { tags: 1 } });
  });
  expect(before.stats).toMatchObject({ items: 1199, engine: "index" });
  expect(before.results.map(({ meta }) => meta.tags)).toEqual(Array(10).fill([1, "all"]));

  await blank.reload();
  const after = await blank.evaluate(async () => {
    const semblance = await (await import("/semblance.js")).initialize();
    const refusal = await semblance.collection({ name: "kept", profile: "image" }).catch((error) => error.message);
    const kept = await semblance.collection({ name: "kept" });
    const answer = await kept.search({ id: "p3" }, { filter: { tags: 1 } });
    await semblance.deleteCollection("kept");
    const gone = await kept.count().catch((error) => error.code);
    return { ...answer, refusal, gone, left: await (await semblance.collection({ name: "kept" })).count() };
  });
  expect(after).toMatchObject({
    results: before.results,
    stats: { items: 1199, engine: "index" },
    gone: "not-found",
    left: 0,
  });
  expect(after.refusal).toMatch(/"points", not "image-\d+"/);
});

test("bad input gets a code and its cause, and the rest goes on", async ({ inPage, folder }) => {
  clouds(join(folder, "good.jpg"), "red-blue", 1);
  const outcome = await inPage(async (semblance) => {
    const collection = await semblance.collection();
    const { ids, failures } = await collection.addAll([
      new Blob([]),
      "/media/good.jpg",
      "/media/missing.jpg",
      { points: [[1, 2]], weights: [1] },
      { points: [[1, null]], weights: [1] },
      { points: [[1, 2], [3]], weights: [1, 1] },
      { data: new Uint8Array(5), width: 1, height: 1 },
      { source: "/media/good.jpg", meta: [] },
      7,
      { bytes: new Uint8Array(40) },
    ]);
    const calls = [
      collection.search("/media/good.jpg", { limit: 3 }),
      collection.search({ id: "nobody" }),
      collection.search({ id: ids[1] }, { n: 1.5 }),
      collection.search({ id: ids[1] }, { filter: { album: undefined } }),
      collection.remove(7),
      semblance.extract({ channels: [new Float32Array(9)], sampleRate: "high" }),
      semblance.extract(new Blob(["just some words, and no media at all"])),
      semblance.collection({ profile: "imgae" }),
    ];
    const errors = [
      ...failures.map(({ error }) => error),
      ...(await Promise.all(calls.map((call) => call.catch((error) => error)))),
    ];
    const count = await collection.count();
    semblance.close();
    errors.push(await collection.count().catch((error) => error));
    return {
      id: ids[1],
      count,
      errors: errors.map((error) => error instanceof library.SemblanceError && `${error.code} ${error.message}`),
    };
  });
  expect(outcome).toMatchObject({ id: expect.stringMatching(/^[0-9a-f]{32}$/), count: 1 });
  const expected = [
    /^unsupported-media .*empty/,
    /^not-found .*missing\.jpg/,
    /^invalid-input .*profile: none .* "image-\d+"/,
    /^invalid-input points\[0\]\[1\]/,
    /^invalid-input points\[1\]/,
    /^invalid-input data/,
    /^invalid-input meta/,
    /^invalid-input source/,
    /^invalid-input binary form/,
    /^invalid-input limit/,
    /^not-found .*nobody/,
    /^invalid-input n:/,
    /^invalid-input filter/,
    /^invalid-input id/,
    /^invalid-input .*wrong type/,
    /^unsupported-media/,
    /^invalid-input .*imgae/,
    /^closed/,
  ];
  expect(outcome.errors).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

for (const worker of [true, false]) {
  test(`long work reports progress and can be aborted, with worker: ${worker}, and sets no global`, async ({
    blank,
  }) => {
    const outcome = await blank.evaluate(async (worker) => {
      const globals = Object.getOwnPropertyNames(globalThis).length;
      const semblance = await library.initialize({ worker });
      const collection = await semblance.collection({ profile: "points" });
      const entries = Array.from({ length: 1000 }, (_, i) => ({ points: [[i], [2 * i]], weights: [1, 1] }));
      await collection.addAll(entries);
      const hour = { channels: [new Float32Array(8000 * 3600).map((_, i) => i % 7)], sampleRate: 8000 };
      const works = [
        (how) => collection.addAll(entries, how),
        (how) => collection.matrix(how),
        (how) => semblance.extract(hour, how),
      ];
      const reasons = [];
      for (const work of works) {
        const stop = new AbortController();
        reasons.push(
          await work({
            signal: stop.signal,
            onProgress: ({ done, total }) => stop.abort(done < total ? "midway" : "late"),
          }).catch((reason) => reason),
        );
      }
      return {
        reasons,
        count: await collection.count(),
        newGlobals: Object.getOwnPropertyNames(globalThis).length - globals,
      };
    }, worker);
    expect(outcome).toEqual({ reasons: ["midway", "midway", "midway"], count: 1000, newGlobals: 0 });
  });
}

test("a matrix of some items holds each pair's distance, both ways", async () => {
  const semblance = await initialize();
  const collection = await semblance.collection({ profile: "points" });
  const sources = Array.from({ length: 40 }, (_, i) => ({ points: [[Math.sin(i)], [i / 30]], weights: [0.5, 0.5] }));
  await collection.addAll(sources.map((source, i) => ({ id: `p${i}`, source })));
  const chosen = [31, 2, 17, 5, 39, 0, 8, 23, 11];
  const { distances } = await collection.matrix({ ids: chosen.map((i) => `p${i}`) });
  const wanted = await Promise.all(chosen.flatMap((i) => chosen.map((j) => semblance.compare(sources[i], sources[j]))));
  expect([...distances]).toEqual(wanted.map(({ distance }) => expect.closeTo(distance, 3)));
  await expect(collection.matrix({ ids: ["p1", "nobody"] })).rejects.toMatchObject({ code: "not-found" });
});

test("many files are shared among workers, which give the same signatures and then stop", async ({ blank, folder }) => {
  for (const seed of [0, 1, 2]) clouds(join(folder, `shared${seed}.png`), "red-blue", seed);
  const fetched = [];
  blank.context().on("request", (request) => request.url().endsWith(".wasm") && fetched.push(request));
  const started = [];
  blank.on("worker", (worker) => started.push(worker));
  const outcome = await blank.evaluate(async () => {
    const semblance = await library.initialize({ maxWorkers: 2 });
    const { name: profile } = await semblance.profile({ features: "image", k: 9 });
    const extract = (i, signal) => semblance.extract(`/media/shared${i % 3}.png`, { profile, signal });
    const stop = new AbortController();
    const many = Promise.all(Array.from({ length: 150 }, (_, i) => extract(i)));
    const last = extract(0, stop.signal).catch((reason) => reason);
    await semblance.profiles();
    stop.abort("not wanted");
    const first = await Promise.race([last, many]);
    const all = await many;
    const { distance } = await semblance.compare("/media/shared2.png", all.at(-1));
    return { first, distinct: new Set(all.map(({ bytes }) => bytes.join())).size, distance };
  });
  expect(outcome).toEqual({ first: "not wanted", distinct: 3, distance: 0 });
  expect([started.length, fetched.length]).toEqual([2, 1]);
  await expect.poll(() => blank.workers().length).toBe(1);
});

test("duplicates groups copies, and nothing else", async ({ inPage, folder }) => {
  const originals = [1, 2, 3].map((seed) =>
    convert(
      join(folder, `original${seed}.png`),
      `-seed ${seed} -size 240x180 plasma:fractal -blur 0x2 -normalize -depth 8`,
    ),
  );
  convert(join(folder, "copy.jpg"), [originals[1], "-flop", "-resize", "80%"]);
  const groups = await inPage(async (semblance) => {
    const collection = await semblance.collection({ profile: "image-copy" });
    await collection.addAll(
      ["original1.png", "original2.png", "original3.png", "copy.jpg"].map((id) => ({ id, source: `/media/${id}` })),
    );
    return collection.duplicates();
  });
  expect(groups.map((ids) => ids.sort())).toEqual([["copy.jpg", "original2.png"]]);
});

test("the client and a collection on the device give the same answers", async ({ folder }) => {
  // The last digit of a sum depends on the width of the vectors, so the server takes WebAssembly's.
  const server = await startServer(join(folder, "client-data"), { GODEBUG: "simd=128" });
  try {
    const semblance = await initialize();
    const client = semblance.connect(server.url);
    const profile = { features: "image-classic", k: 12, weights: [1, 1, 1, 1, 1, 1, 1], copyDistance: 5 };
    const [remote, local] = [await client.createCollection("shop", profile), await semblance.collection({ profile })];
    const ids = ["a/../b", '-"quoted" <i>', "naïve?#%", "plain"];
    const entries = ids.map((id, i) => ({
      id,
      source: new Blob([readFileSync(clouds(join(folder, `${i}.png`), "red-blue", i))]),
      meta: { size: [i, 1e21], label: i % 2 ? "1" : 1 },
    }));
    const outcomes = [];
    for (const collection of [remote, local]) {
      const outcome = [await collection.addAll(entries), await collection.get(ids[0]), await collection.get("nobody")];
      for (const options of [
        {},
        { metric: "emd", n: 2 },
        { filter: { label: "1" } },
        { filter: { size: 1e21, label: [1, true] } },
        { radius: "copy" },
      ]) {
        outcome.push(
          (await collection.search(entries[0].source, options)).results,
          (await collection.search({ id: ids[2] }, options)).results,
        );
      }
      await collection.remove([ids[1], "nobody"]);
      for await (const item of collection.list()) outcome.push(item);
      outcomes.push(outcome);
    }
    expect(outcomes[0]).toEqual(outcomes[1]);
    expect([
      await remote.count(),
      await remote.match(entries[0].source),
      await remote.match(entries[1].source),
    ]).toEqual([3, true, false]);
    await expect(remote.get("..")).rejects.toMatchObject({ code: "invalid-input" });
    await expect(client.createCollection("x", { features: "image", kk: 3 })).rejects.toThrow(/kk: is not an option/);
    await expect(remote.match(entries[0].source, { radius: 9 })).rejects.toThrow(/radius: is not an option/);
    await client.deleteCollection("shop");
    await expect(client.collection("shop")).rejects.toMatchObject({ code: "not-found" });
  } finally {
    server.close();
  }
});
