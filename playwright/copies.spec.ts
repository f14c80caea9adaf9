// Fingerprints of pictures: in the page, in IndexedDB, in an export and on a server.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { initialize } from "semblance";
import { choose } from "./app";
import { test as base, cli, expect, root, startServer } from "./fixtures";
import { listen } from "./follow";
import { convert, detailed } from "./media";

const test = base.extend({
  /** Three known photos, an inset copy of the second, and a stranger. `data` holds collections of both versions. */
  photos: [
    async ({ folder }, use) => {
      const known = [0, 1, 2].map((seed) => detailed(join(folder, `known/${seed}.png`), seed + 1));
      const frame = "-resize 75% -background gray -gravity NorthWest -extent 600x500-120-100 -depth 8 -strip";
      const inset = convert(join(folder, "inset.png"), [known[1], ...frame.split(" ")]);
      detailed(join(folder, "stranger.png"), 9);
      const data = join(folder, "copies-data");
      for (const [name, profile] of Object.entries({ known: "image-copy", old: "image-copy-1" })) {
        cli("index", join(folder, "known"), "--data", data, "--profile", profile, "-c", name);
      }
      cli("export", "-c", "known", "-o", join(folder, "known.sma"), "--data", data);
      const searched = cli("search", inset, "-c", "known", "--data", data, "--json");
      await use({ known, inset, data, native: JSON.parse(searched).results });
    },
    { scope: "worker" },
  ],

  server: async ({ photos }, use) => {
    const server = await startServer(photos.data);
    await use(server.url);
    server.close();
  },
});

const blobOf = (path) => new Blob([readFileSync(path)]);

/** Allows for the last digits, which differ between processors. */
const roughly = (value) =>
  JSON.parse(JSON.stringify(value), (_, x) => (typeof x === "number" ? expect.closeTo(x, 5) : x));

test("an inset copy is placed as natively, in IndexedDB, an export and compare", async ({ blank, photos }) => {
  await blank.evaluate(async () => {
    const collection = await (await library.initialize()).collection({ name: "copies", profile: "image-copy" });
    await collection.addAll([0, 1, 2].map((i) => ({ id: `known/${i}.png`, source: `/media/known/${i}.png` })));
  });
  await blank.reload();
  const outcome = await blank.evaluate(async () => {
    const semblance = await (await import("/semblance.js")).initialize();
    const collection = await semblance.collection({ name: "copies" });
    const places = [
      collection,
      await semblance.archive("/media/known.sma"),
      await semblance.archive(await collection.export()),
    ];
    const find = (source) => Promise.all(places.map(async (place) => (await place.search(source)).results));
    const query = await semblance.extract("/media/inset.png", { profile: "image-copy" });
    const { signature } = await collection.get("known/1.png");
    return {
      found: await find(query),
      strangers: await find("/media/stranger.png"),
      compared: await semblance.compare(query, signature),
      unrelated: await semblance.compare("/media/stranger.png", signature),
      drawing: await semblance.draw(query, signature),
      revealed: (await semblance.reveal(signature)).aspectRatio,
      refusals: await Promise.all(
        [
          collection.matrix({ engine: "webgpu" }),
          semblance.spots(query),
          collection.search(query, { metric: "emd" }),
        ].map((call) => call.catch((error) => error.code)),
      ),
    };
  });
  const [{ id, meta, ...evidence }] = photos.native;
  expect({ id, ...evidence }).toMatchObject({ id: "known/1.png", relation: "edited" });
  const [x, y] = evidence.queryRegion[0];
  expect(Math.hypot(x - 0.2, y - 0.2)).toBeLessThan(0.05);
  expect(outcome).toMatchObject({
    found: Array(3).fill(roughly(photos.native)),
    strangers: [[], [], []],
    compared: roughly(evidence),
    drawing: expect.stringContaining("edited"),
    revealed: expect.closeTo(4 / 3, 1),
    refusals: Array(3).fill("invalid-input"),
  });
  expect(outcome.unrelated).not.toHaveProperty("relation");
});

test("a matrix of fingerprints parts copies from unrelated photos", async ({ photos }) => {
  const collection = await (await initialize()).collection({ profile: "image-copy" });
  const { ids } = await collection.addAll([...photos.known, photos.known[0], photos.inset].map(blobOf));
  const { distances } = await collection.matrix({ ids });
  const kindOf = (distance) => (distance === 0 ? "0" : distance <= collection.profile.copyDistance ? "c" : "-");
  const rows = Array.from(distances, kindOf).join("").match(/.{5}/g);
  expect(rows).toEqual(["0--c-", "-0--c", "--0--", "c--0-", "-c--0"]);
});

/** Reads a picture's fingerprint as core/fingerprint/binary.go lays it out, without the package's help. */
function readFingerprint(bytes) {
  const count = bytes.readUInt32LE(12);
  return {
    form: ["query", "stored", "private"][bytes[2] - 1],
    proportions: [bytes.readUInt16LE(4), bytes.readUInt16LE(6)],
    words: Array.from({ length: count }, (_, i) => bytes.readUInt32LE(16 + 4 * i)),
    bitsAMark: Math.floor((8 * (bytes.length - 16 - 4 * count)) / count),
  };
}

test.describe("a page that only matches", () => {
  test.use({ bypassCSP: true });

  test("sends no position, and downloads at most 1.3 MB gzipped", async ({ page, context, site, server, photos }) => {
    // This gives the server the site's origin.
    await context.route(`${site}/v1/**`, async (route, request) => {
      const answer = await fetch(request.url().replace(site, server), {
        method: request.method(),
        body: request.postDataBuffer(),
        headers: { "Content-Type": "application/octet-stream" },
      });
      await route.fulfill({ status: answer.status, body: await answer.text() });
    });
    await page.goto(site);
    const sent = listen(context);
    const verdicts = await page.evaluate(async () => {
      const known = await (await (await import("/semblance.js")).initialize()).connect("/").collection("known");
      const verdicts = [];
      for (const name of ["inset", "inset", "inset", "stranger"])
        verdicts.push(await known.match(`/media/${name}.png`));
      return verdicts;
    });
    expect(verdicts).toEqual([true, true, true, false]);

    const files = sent.map((request) => basename(request.url())).filter((name) => /\.(js|wasm)$/.test(name));
    expect(files.toSorted()).toEqual(["semblance.js", "semblance.wasm", "worker.js"]);
    const sizes = files.map((name) => gzipSync(readFileSync(join(root, "npm/dist", name))).length);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(1_300_000);

    const semblance = await initialize();
    const inside = async (source) =>
      Buffer.from(
        (await semblance.toJSON(await semblance.extract(source, { profile: "image-copy" }))).signature.fingerprint,
        "base64",
      );
    const whole = readFingerprint(await inside(blobOf(photos.inset)));
    expect(whole).toMatchObject({ form: "query", proportions: [expect.any(Number), expect.any(Number)] });
    const bodies = sent.flatMap((request) => request.postDataBuffer() ?? []).slice(0, 3);
    for (const body of bodies) {
      const fingerprint = await inside({ bytes: new Uint8Array(body) });
      const { bitsAMark, ...rest } = readFingerprint(fingerprint);
      // The words are sorted, so that their order says nothing of where they were.
      expect(rest).toEqual({ form: "private", proportions: [0, 0], words: whole.words.toSorted((a, b) => a - b) });
      // A size, an angle and four weak bits leave no bit for a position.
      expect(bitsAMark).toBe(6 + 7 + 4 * 5);
      expect(body.length - fingerprint.length).toBeLessThan(40);
      expect(body.length).toBeLessThanOrEqual(6000);
    }
    expect(new Set(bodies.map(String)).size, "each query has its own offset").toBeGreaterThan(1);
  });
});

test("a name with no version opens the version that a stored collection has", async ({ inPage }) => {
  const names = await inPage(async (semblance) => {
    const open = (name, profile) =>
      semblance.collection({ name, profile }).then(
        (opened) => opened.profile.name,
        (error) => error.code,
      );
    const changed = await open("changed", { features: "image-copy-1", copyDistance: 50 });
    return [
      await open("old", "image-copy-1"),
      await open("old", "image-copy"),
      await open("old", "image-copy-2"),
      await open("new", "image-copy"),
      changed === (await open("changed", { features: "image-copy", copyDistance: 50 })),
      await open("misspelt", "imgae"),
      await open("misspelt", "audio"),
    ];
  });
  expect(names).toEqual([
    "image-copy-1",
    "image-copy-1",
    "invalid-input",
    "image-copy-2",
    true,
    "invalid-input",
    "audio-1",
  ]);
});

test("the client keeps a server's version, stores no spare marks, and gives its evidence", async ({
  photos,
  server,
}) => {
  const semblance = await initialize();
  const client = semblance.connect(server);
  const old = await client.createCollection("old", "image-copy");
  expect([old.profile.name, await old.match(blobOf(photos.known[0]))]).toEqual(["image-copy-1", true]);

  const remote = await client.createCollection("fresh", "image-copy");
  const local = await semblance.collection({ profile: "image-copy" });
  const outcomes = [];
  for (const collection of [remote, local]) {
    await collection.addAll(photos.known.map((path, i) => ({ id: `p${i}`, source: blobOf(path), meta: { i } })));
    const search = async (options) => (await collection.search(blobOf(photos.inset), options)).results;
    const hidden = await semblance.matchQuery(blobOf(photos.inset));
    outcomes.push({
      item: await collection.get("p1"),
      found: await search({ radius: "copy" }),
      filtered: await search({ filter: { i: [0, 2] } }),
      refusal: await collection.add(hidden).catch((error) => error.message),
    });
  }
  expect(outcomes[0]).toMatchObject({
    found: [{ id: "p1", relation: "edited" }],
    filtered: [],
    refusal: expect.stringContaining("private"),
  });
  expect(outcomes[0].item).toEqual(outcomes[1].item);
  expect(outcomes[0].item.signature.bytes.length).toBeLessThanOrEqual(2500);
  expect(outcomes[1]).toMatchObject({
    found: roughly(outcomes[0].found),
    filtered: [],
    refusal: expect.stringContaining("private"),
  });
  await client.deleteCollection("fresh");
});

test("the app names the relation of a copy, and shows its coverage", async ({ page, photos, server }) => {
  await page.goto(server);
  await page.getByRole("region", { name: "On the server: known" }).waitFor();
  await choose(page, "Search with a file", photos.inset);
  await page.getByLabel("Look in").selectOption("Server: known");
  await expect(page.locator(".results .card")).toHaveText([/1\.png.*An edited copy/]);
  await expect(page.getByText("More settings")).toBeHidden();
  await page.getByRole("button", { name: "Compare with 1.png" }).click();
  await expect(page.getByRole("dialog")).toContainText(/An edited copy.*\d+% of the query's detail, and \d+% of the/);
});
