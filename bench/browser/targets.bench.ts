// The package's speed and memory in Chromium: make bench-web [MEDIA=folder of JPEG photos]
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { test as base, cli, expect, root } from "../../playwright/fixtures";
import { convert } from "../../playwright/media";
import { timePlain } from "./plain";

const say = (...words) => console.log(words.map((word) => (typeof word === "number" ? Number(word.toPrecision(3)) : word)).join(" "));

const test = base.extend({
  /** The URLs of the photos in MEDIA, or of made-up ones. */
  photos: [
    async ({ folder }, use) => {
      const photos = join(folder, "photos");
      if (process.env.MEDIA) symlinkSync(resolve(root, process.env.MEDIA), photos);
      else {
        mkdirSync(photos);
        convert(join(photos, "%d.jpg"), ["-seed", "1", "-size", "384x256", ...Array(300).fill("plasma:fractal")]);
      }
      const names = readdirSync(photos, { recursive: true }).filter((name) => /\.jpe?g$/i.test(name));
      await use(names.sort().map((name) => `/media/photos/${name.split("/").map(encodeURIComponent).join("/")}`));
    },
    { scope: "worker" },
  ],
});

/** Signatures of the photos, and where there are too few, of random crops of them. */
async function signaturesOf(semblance, { photos, count }) {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  window.signatures = [];
  for (const [first, url] of photos.slice(0, count).entries()) {
    const whole = await createImageBitmap(await (await fetch(url)).blob());
    for (let i = first; i < count; i += photos.length) {
      const [w, h] = [whole.width, whole.height].map((side) => Math.ceil(side * (i === first ? 1 : 0.3 + 0.5 * random())));
      const crop = await createImageBitmap(whole, (whole.width - w) * random(), (whole.height - h) * random(), w, h);
      signatures[i] = await semblance.extract(crop);
      crop.close();
    }
    whole.close();
  }
}

test("pixels to signature, beside native", async ({ inPage, folder }) => {
  const path = convert(join(folder, "pixels.png"), "-seed 1 -size 384x256 plasma:fractal -depth 8 -strip");
  const native = Number(execFileSync("go", ["run", "./bench/browser/native", path], { cwd: root }));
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
  say("384×256 pixels to signature:", own, "ms with the trip to the worker;", native, "ms natively; ratio", own / native);
});

test("SIMD, beside plain JavaScript", async ({ inPage, blank, photos }) => {
  await inPage(signaturesOf, { photos, count: 2000 });
  const simd = await inPage(async (semblance) => {
    const collection = await semblance.collection();
    const { ids } = await collection.addAll(signatures);
    const runs = await collection.searchAll(Array(30).fill({ id: ids[0] }), { n: 1, engine: "simd" });
    window.json = await Promise.all(signatures.map(async (signature) => (await semblance.toJSON(signature)).signature));
    const micros = (1000 * Math.min(...runs.map(({ stats }) => stats.millis))) / (ids.length - 1);
    return { micros, nearest: runs[0].results[0].distance, sigma: collection.profile.sigma };
  });
  const plain = await blank.evaluate(`(${timePlain})(json, ${simd.sigma})`);
  expect(plain.nearest).toBeCloseTo(simd.nearest, 2);
  say("SQFD of a pair:", simd.micros, "µs on SIMD;", plain.micros, "µs in plain JavaScript; ratio", plain.micros / simd.micros);
});

test("the index, beside the scan", async ({ inPage, photos }) => {
  await inPage(signaturesOf, { photos, count: 20_200 });
  const { adding, index, scan, distances, same } = await inPage(async (semblance) => {
    const queries = signatures.filter((_, i) => i % 101 === 0);
    const collection = await semblance.collection();
    const start = performance.now();
    await collection.addAll(signatures.filter((_, i) => i % 101 !== 0));
    const adding = (performance.now() - start) / 1000;
    const run = async (engine, n) => {
      const answers = [];
      for (const query of queries.slice(0, n)) answers.push(await collection.search(query, { engine }));
      return answers;
    };
    const median = (answers, key) => answers.map(({ stats }) => stats[key]).sort((a, b) => a - b)[answers.length >> 1];
    const [scanned, indexed] = [await run("simd", 11), await run("index", 200)];
    const same = scanned.every(({ results }, i) => JSON.stringify(results) === JSON.stringify(indexed[i].results));
    return {
      adding,
      same,
      scan: median(scanned, "millis"),
      index: median(indexed, "millis"),
      distances: median(indexed, "exactDistances"),
    };
  });
  expect(same).toBe(true);
  say("10 nearest of 20,000:", index, "ms by the index, with", distances, "distances;", scan, "ms by the scan; ratio", scan / index);
  say("Adding and indexing those signatures:", adding, "s");
});

test("the main thread while 1,000 photos are added", async ({ inPage, photos }) => {
  const { seconds, long } = await inPage(async (semblance, photos) => {
    const files = [];
    for (let i = 0; i < 1000; i++) files.push(await (await fetch(photos[i % photos.length])).blob());
    const long = [];
    new PerformanceObserver((list) => long.push(...list.getEntries().map(({ duration }) => duration))).observe({ type: "longtask" });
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
  say("Adding 1,000 photos:", seconds, "s, with", long.length, "main-thread tasks over 50 ms", ...long);
});

test("memory over 10,000 extractions", async ({ inPage, photos, browser }) => {
  test.skip(process.platform !== "linux", "it reads /proc");
  const session = await browser.newBrowserCDPSession();
  const megabytes = [];
  for (let thousands = 0; thousands < 10; thousands++) {
    await inPage(async (semblance, photos) => {
      window.files ??= await Promise.all(photos.slice(0, 100).map(async (url) => (await fetch(url)).blob()));
      for (let i = 0; i < 1000; i++) await semblance.extract(files[i % files.length]);
    }, photos);
    const renderers = (await session.send("SystemInfo.getProcessInfo")).processInfo.filter(({ type }) => type === "renderer");
    megabytes.push(Math.max(...renderers.map(({ id }) => readFileSync(`/proc/${id}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1] / 1024)));
  }
  say("The page's resident MiB after each 1,000 extractions:", ...megabytes);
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
  say("Of", some.length, "photos,", found[0], "find their native twin first, and", found[1], "the other way round");
});
