import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { initialize } from "semblance";
import { cli, expect, test } from "./fixtures";
import { convert } from "./media";

/** A static host on another origin that honours Range. */
async function serveRanges(file) {
  const server = createServer(({ headers }, response) => {
    const [from, to] = headers.range.match(/\d+/g).map(Number);
    const body = file.subarray(from, to + 1);
    const range = `bytes ${from}-${from + body.length - 1}/${file.length}`;
    response.writeHead(206, { "Content-Range": range, "Access-Control-Allow-Origin": "*" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/all.sma`,
    close: () => server.close().closeAllConnections(),
  };
}

const itemOf = (i) => ({
  id: `item/${i}`,
  meta: { group: i % 5 },
  signature: {
    points: Array.from({ length: 40 }, (_, p) => [
      Math.sin(i * 1.7) * 3 + Math.sin(i * p) / 3,
      Math.cos(i * 0.37) * 3 + Math.cos(p + i) / 3,
    ]),
    weights: Array(40).fill(0.025),
  },
});

test.describe("an exported file", () => {
  test.use({ bypassCSP: true });

  test("gives the command line's answers, with ranges, without them, and as a folder", async ({ inPage, folder }) => {
    const [items, query, file, data] = ["items.jsonl", "query.json", "all.sma", "static-data"].map((name) =>
      join(folder, name),
    );
    writeFileSync(items, Array.from({ length: 2000 }, (_, i) => JSON.stringify(itemOf(i))).join("\n"));
    writeFileSync(query, JSON.stringify(itemOf(9999)));
    cli("import", items, "--data", data);
    cli("export", "-o", file, "--data", data);
    cli("export", "-o", `${join(folder, "pieces")}/`, "--data", data);
    const size = readFileSync(file).length;
    const host = await serveRanges(readFileSync(file));
    const cases = [{}, { filter: { group: 3 } }, { metric: "emd", n: 3 }];
    const flags = (options) =>
      Object.entries(options).flatMap(([key, value]) => [`--${key}`, value.group ? JSON.stringify(value) : `${value}`]);
    const wanted = cases.map(
      (options) => JSON.parse(cli("search", query, "--data", data, "--json", ...flags(options))).results,
    );

    for (const url of [host.url, "media/all.sma?no-ranges", "media/pieces/"]) {
      const { answers, rounds, item } = await inPage(
        async (_, { url, query, cases }) => {
          // A worker would keep the site's policy, which allows no other origin.
          const semblance = await library.initialize({ worker: !url.startsWith("http") });
          const archive = await semblance.archive(url);
          const rounds = [];
          const onResults = (results) => rounds.push(results.length);
          const answers = await Promise.all(cases.map((options) => archive.search(query, { ...options, onResults })));
          return { answers, rounds, item: (await archive.get("item/7")).meta };
        },
        { url, query: itemOf(9999).signature, cases },
      );
      expect(answers.map(({ results }) => results)).toEqual(
        wanted.map((results) => results.map((result) => ({ ...result, distance: expect.closeTo(result.distance, 9) }))),
      );
      expect([rounds[0], item]).toEqual([10, { group: 2 }]);
      if (url === host.url) expect(answers[0].stats.fetched).toBeLessThan(size / 3);
      else if (url.endsWith("/")) expect(answers[0].stats.fetched).toBeLessThan(size / 2);
      else expect(answers[2].stats.fetched).toBe(size);
    }
    host.close();
  });

  test("is searched by picture with its own profile, and its faults have codes", async ({ inPage, folder }) => {
    const data = join(folder, "static-pictures");
    for (const colours of ["red-yellow", "blue-white"])
      convert(join(folder, "static", `${colours}.png`), `-seed 1 -size 240x180 plasma:${colours} -depth 8 -strip`);
    cli("index", join(folder, "static"), "--data", data, "--profile", "image-private", "-k", "12");
    cli("export", "-o", join(folder, "pictures.sma"), "--data", data);
    const outcome = await inPage(async (semblance) => {
      const blobOf = async (url) => (await fetch(url)).blob();
      const codeOf = (promise) => promise.catch((error) => error.code);
      const archive = await semblance.archive("/media/pictures.sma");
      const [nearest] = (await archive.search(await blobOf("/media/static/blue-white.png"))).results;
      const [other] = (await archive.search({ id: nearest.id })).results;
      await archive.close();
      const cut = (await blobOf("/media/pictures.sma")).slice(0, 100);
      const faults = ["/media/none.sma", "/media/static/blue-white.png", cut, "/media/static/"].map((file) =>
        semblance.archive(file),
      );
      return [
        nearest.id,
        nearest.distance,
        other.id,
        ...(await Promise.all([...faults, archive.search({ id: "x" })].map(codeOf))),
      ];
    });
    expect(outcome).toEqual([
      "static/blue-white.png",
      0,
      "static/red-yellow.png",
      "not-found",
      "invalid-input",
      "storage",
      "not-found",
      "closed",
    ]);
  });
});

test("a collection goes from the package to the command line and back, with its fields", async ({ folder }) => {
  const [out, back, data] = ["out.sma", "back.sma", "round-data"].map((name) => join(folder, name));
  const semblance = await initialize();
  const [before, after] = [
    await semblance.collection({ profile: "points" }),
    await semblance.collection({ profile: "points" }),
  ];
  await before.addAll(Array.from({ length: 400 }, (_, i) => itemOf(i)));
  writeFileSync(out, new DataView(await (await before.export()).arrayBuffer()));
  cli("import", out, "--data", data);
  cli("export", "-o", back, "--data", data);
  expect((await after.addAll((await semblance.archive(pathToFileURL(back))).list())).failures).toEqual([]);

  await expect(semblance.archive(pathToFileURL(join(folder, "none.sma")))).rejects.toMatchObject({ code: "not-found" });

  const nearest = async (where) => (await where.search({ id: "item/5" }, { n: 400, filter: { group: 3 } })).results;
  const wanted = await nearest(before);
  expect(wanted).toHaveLength(80);
  expect([await nearest(await semblance.archive(pathToFileURL(out))), await nearest(after)]).toEqual([wanted, wanted]);
});
