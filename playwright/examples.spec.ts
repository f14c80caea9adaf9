// The examples, each set up by the commands in its README.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "./fixtures";
import { listen, test } from "./follow";
import { clouds, convert } from "./media";

/** The WebAssembly modules that were fetched, by name. */
const modulesIn = (requests) => requests.flatMap((request) => request.url().match(/(\w+)(-[\w-]+)?\.wasm/)?.[1] ?? []);

test("the gallery shows more like a photo of its own, or the visitor's, and only fetches", async ({
  page,
  context,
  folder,
  follow,
}) => {
  for (const [theme, colours] of Object.entries({
    "fire & 100%": "red-yellow",
    sea: "navy-cyan",
    moss: "darkgreen-black",
  })) {
    for (const seed of [1, 2, 3, 4, 5, 6, 7]) clouds(join(folder, "gallery", theme, `${seed}.jpg`), colours, seed);
  }
  const { cwd, url } = await follow("gallery", join(folder, "gallery"));
  const sent = listen(context);
  await page.goto(url);
  const tiles = page.locator("main img");
  const themes = (n) => tiles.evaluateAll((all, n) => all.slice(0, n).map(({ alt }) => alt.split("/")[0]), n);
  await expect(tiles).toHaveCount(21);

  await page.getByRole("button", { name: "fire & 100%/2.jpg" }).click();
  await expect(page.getByRole("status")).toHaveText("More like this");
  expect(await themes(2)).toEqual(["fire & 100%", "fire & 100%"]);
  await expect.poll(() => tiles.first().evaluate((img) => img.naturalWidth)).toBe(240);

  await page.getByLabel(/your own/).setInputFiles(clouds(join(folder, "visitor.jpg"), "navy-cyan", 9));
  await expect.poll(() => themes(3)).toEqual(["sea", "sea", "sea"]);

  // The pages of one search hold each photo once.
  const alts = () => tiles.evaluateAll((all) => all.map(({ alt }) => alt));
  const firstPage = await alts();
  await page.getByRole("button", { name: "Next" }).click();
  await expect(tiles).toHaveCount(3);
  expect(new Set([...firstPage, ...(await alts())]).size).toBe(21);
  await expect(page.getByRole("button", { name: "Next" })).toBeDisabled();

  const prices = readFileSync(join(cwd, "prices.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const cheap = prices.filter(({ price }) => price <= 30).map(({ id }) => id);
  expect(cheap.length).toBeGreaterThan(3);
  await page.getByLabel("Priced at most").fill("30");
  await expect.poll(async () => (await alts()).sort()).toEqual(cheap.sort());
  expect(sent.filter((request) => request.method() !== "GET" || !request.url().startsWith(url))).toEqual([]);
  expect(modulesIn(sent)).toEqual(["semblance"]);
});

test("the form warns of a copy, and no byte of a photo leaves before the visitor agrees", async ({
  page,
  context,
  folder,
  follow,
}) => {
  const photo = (path, seed) =>
    convert(join(folder, path), `-seed ${seed} -size 640x480 plasma:fractal -blur 0x2 -normalize`);
  const [known, fresh] = [photo("known/one.jpg", 1), photo("secret-new.jpg", 2)];
  const copy = convert(join(folder, "secret-copy.jpg"), [known, "-flop", "-resize", "80%"]);
  const { cwd, url } = await follow("upload", join(folder, "known"));
  const sent = listen(context);
  const overSockets = [];
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => overSockets.push(payload)));
  await page.goto(url);
  const choose = async (path, verdict) => {
    await page.getByLabel("Photo", { exact: true }).setInputFiles(path);
    await expect(page.getByRole("status")).toHaveText(verdict);
  };
  await choose(copy, /have this photo already/);
  await expect(page.getByRole("button", { name: "Upload anyway" })).toBeEnabled();
  await choose(fresh, /new to us/);

  // All that has gone out is two fingerprints, which share no 12 bytes with either file.
  const asked = sent.filter((request) => !["GET", "OPTIONS"].includes(request.method()));
  expect(asked.map((request) => new URL(request.url()).pathname)).toEqual(Array(2).fill("/v1/collections/known/match"));
  const files = Buffer.concat([copy, fresh].map((path) => readFileSync(path)));
  for (const body of asked.map((request) => request.postDataBuffer())) {
    expect(body.subarray(0, 3).toString()).toBe("SMF");
    expect(
      Array.from(body.subarray(12), (_, at) => at).filter((at) => files.includes(body.subarray(at, at + 12))),
    ).toEqual([]);
  }
  for (const request of sent) {
    const head = `${request.url()} ${JSON.stringify(await request.allHeaders())}`;
    expect(head.length).toBeLessThan(1500);
    expect(head).not.toContain("secret");
  }
  expect(overSockets.filter((frame) => frame !== '{"type":"ping"}')).toEqual([]);
  expect(modulesIn(sent)).toEqual(["semblance"]);
  const uploads = () => readdirSync(join(cwd, "uploads")).map((name) => readFileSync(join(cwd, "uploads", name)));
  expect(uploads()).toEqual([]);

  await page.getByRole("button", { name: "Upload", exact: true }).click();
  await expect(page.getByRole("status")).toHaveText(/Uploaded/);
  expect(uploads()).toEqual([readFileSync(fresh)]);
  await choose(convert(join(folder, "again.png"), [fresh]), /have this photo already/);

  const headers = { authorization: await asked[0].headerValue("authorization") };
  for (const [method, route] of [
    ["GET", "items"],
    ["GET", "export"],
    ["POST", "search"],
    ["POST", "items"],
  ]) {
    expect(
      (await fetch(new URL(route, asked[0].url()), { method, headers })).status,
      `the page's token, for ${route}`,
    ).toBe(403);
  }
});
