// The package beside what it should beat, and what it should spare the page: make bench-web [PHOTOS=folder]
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cli, expect, root } from "../../playwright/fixtures";
import { digits, duration, publish, test } from "./harness";
import { timePlain } from "./plain";

const rows = [];
const say = (...row) => rows.push(row);
test.afterAll(() => publish("browser-targets", ["Measure", "Result"], rows));

test("pixels to signature, beside native", async ({ inPage, folder }) => {
  const native = Number(
    execFileSync("go", ["run", "./bench/browser/native", join(folder, "pixels.png")], { cwd: root }),
  );
  const own = await inPage(async (semblance) => {
    const context = new OffscreenCanvas(384, 256).getContext("2d");
    context.drawImage(await createImageBitmap(await (await fetch("/media/pixels.png")).blob()), 0, 0);
    const pixels = context.getImageData(0, 0, 384, 256);
    let best = Infinity;
    for (let run = 0; run < 30; run++) {
      const start = performance.now();
      for (let i = 0; i < 10; i++) await semblance.extract(pixels);
      best = Math.min(best, (performance.now() - start) / 10);
    }
    return best;
  });
  say(
    "384×256 pixels to a signature, with the trip to the worker",
    `${duration(own)}, ${digits(own / native)} times the native code`,
  );
});

test("SIMD, beside plain JavaScript", async ({ inPage, blank }) => {
  const simd = await inPage(async (semblance) => {
    const signatures = (await itemsOf(semblance, "image-2000")).map(({ signature }) => signature);
    const collection = await semblance.collection();
    const { ids } = await collection.addAll(signatures);
    const runs = await collection.searchAll(Array(30).fill({ id: ids[0] }), { n: 1, engine: "simd" });
    window.json = await Promise.all(signatures.map(async (signature) => (await semblance.toJSON(signature)).signature));
    const micros = (1000 * Math.min(...runs.map(({ stats }) => stats.millis))) / (ids.length - 1);
    return { micros, nearest: runs[0].results[0].distance, sigma: collection.profile.sigma };
  });
  const plain = await blank.evaluate(`(${timePlain})(json, ${simd.sigma})`);
  expect(plain.nearest).toBeCloseTo(simd.nearest, 2);
  say(
    "One SQFD on SIMD",
    `${digits(simd.micros)} µs; plain JavaScript takes ${digits(plain.micros / simd.micros)} times as long`,
  );
});

test("the index, beside the scan", async ({ inPage }) => {
  const kinds = await inPage(async (semblance) => {
    const collection = await semblance.collection();
    const { ids } = await collection.addAll(await itemsOf(semblance, "image-20000"));
    const median = (answers, key) => answers.map(({ stats }) => stats[key]).sort((a, b) => a - b)[answers.length >> 1];
    const beside = async (queries) => {
      const run = (engine, n) => Array.fromAsync(queries.slice(0, n), (query) => collection.search(query, { engine }));
      const [scanned, indexed] = [await run("simd", 11), await run("index", 200)];
      const same = scanned.every(({ results }, i) => JSON.stringify(results) === JSON.stringify(indexed[i].results));
      return {
        same,
        scan: median(scanned, "millis"),
        index: median(indexed, "millis"),
        distances: median(indexed, "exactDistances"),
      };
    };
    return {
      "a stored picture": await beside(ids.filter((_, i) => i % 100 === 0).map((id) => ({ id }))),
      "another photo": await beside(await itemsOf(semblance, "image-queries")),
    };
  });
  for (const [kind, { same, scan, index, distances }] of Object.entries(kinds)) {
    expect(same).toBe(true);
    say(
      `The ten of 20,000 nearest to ${kind}`,
      `${duration(index)} and ${distances} distances, ${digits(scan / index)} times as fast as the scan`,
    );
  }
});

test("the main thread while 1,000 photos are added", async ({ inPage, photos }) => {
  const { seconds, long } = await inPage(async (semblance, photos) => {
    const files = [];
    for (let i = 0; i < 1000; i++) files.push(await (await fetch(photos[i % photos.length])).blob());
    const long = [];
    new PerformanceObserver((list) => long.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: "longtask",
    });
    const start = performance.now();
    await (await semblance.collection({ name: "bench" })).addAll(files);
    const seconds = (performance.now() - start) / 1000;
    // One long task of its own shows that the observer works.
    await new Promise((resolve) => setTimeout(resolve));
    for (const end = performance.now() + 60; performance.now() < end; );
    await new Promise((resolve) => setTimeout(resolve, 200));
    return { seconds, long };
  }, photos);
  expect(long.pop()).toBeGreaterThan(50);
  say("Adding 1,000 photos", `${digits(seconds)} s, with ${long.length} main-thread tasks over 50 ms`);
});

test("memory over 10,000 extractions", async ({ inPage, blank, photos, processes }) => {
  test.skip(process.platform !== "linux", "it reads /proc");
  const resident = async () => {
    const renderers = (await processes()).filter(({ type }) => type === "renderer");
    return Math.max(
      ...renderers.map(({ id }) =>
        Math.round(readFileSync(`/proc/${id}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1] / 1024),
      ),
    );
  };
  const [asItIs, collected] = [[], []];
  for (let thousands = 1; thousands <= 10; thousands++) {
    await inPage(
      async (semblance, photos) => {
        window.files ??= await Promise.all(photos.map(async (url) => (await fetch(url)).blob()));
        for (let i = 0; i < 1000; i++) await semblance.extract(files[i % files.length]);
      },
      photos.slice(0, 100),
    );
    asItIs.push(await resident());
    if (thousands !== 1 && thousands !== 10) continue;
    for (const thread of [...blank.workers(), blank]) await thread.evaluate("gc(), gc()");
    await blank.waitForTimeout(1500); // for the pages to be given back
    collected.push(await resident());
  }
  say("The page's resident MiB after each 1,000 extractions", asItIs.join(", "));
  say("The same once garbage is collected, after 1,000 and 10,000", collected.join(", "));
});

test("browser and native signatures find each other", async ({ inPage, photos, folder }) => {
  const some = photos.slice(0, 500);
  const native = cli("extract", ...some.map((url) => join(folder, decodeURIComponent(url.slice("/media/".length)))));
  const found = await inPage(
    async (semblance, { some, lines }) => {
      const sides = [[], lines.map((line) => JSON.parse(line).signature)];
      for (const url of some) sides[0].push(await semblance.extract(url));
      const counts = [];
      for (const [queries, stored] of [sides, sides.toReversed()]) {
        const collection = await semblance.collection();
        await collection.addAll(stored.map((source, i) => ({ id: String(i), source })));
        const answers = await collection.searchAll(queries, { n: 1 });
        counts.push(answers.filter(({ results }, i) => results[0].id === String(i)).length);
      }
      return counts;
    },
    { some, lines: String(native).trim().split("\n") },
  );
  say(
    `Of ${some.length} photos, those whose signature finds its native twin first`,
    `${found[0]}, and ${found[1]} the other way round`,
  );
});
