// Conditions, pages and patches give the same in a collection, on a server and in an export.
import { join } from "node:path";
import { initialize } from "semblance";
import { expect, startServer, test } from "./fixtures";

const entries = Array.from({ length: 30 }, (_, i) => ({
  id: `p${String(i).padStart(2, "0")}`,
  source: { points: [[i / 20]], weights: [1] },
  meta: { price: 10 * i, sold: i % 3 === 0, seller: { id: i % 2, name: "a" } },
}));
const query = { points: [[-0.01]], weights: [1] };

async function idsOf(items) {
  const ids = [];
  for await (const { id } of items) ids.push(id);
  return ids;
}

test("a patched item is filtered, listed and paged by its new fields, wherever it lies", async ({ folder }) => {
  const server = await startServer(join(folder, "fields-data"));
  try {
    const semblance = await initialize();
    const local = await semblance.collection({ profile: "points" });
    const remote = await semblance.connect(server.url).createCollection("shop", "points");
    for (const collection of [local, remote]) {
      await collection.addAll(entries);
      await collection.patch("p27", { price: 15, sold: null, seller: { name: "b" } });
      expect((await collection.get("p27")).meta).toEqual({ price: 15, seller: { id: 1, name: "b" } });
      await expect(collection.patch("nobody", {})).rejects.toMatchObject({ code: "not-found" });
      await expect(collection.patch("p27", [])).rejects.toMatchObject({ code: "invalid-input" });
    }

    const filter = { price: { gte: 10, lt: 130 }, sold: { not: true }, "seller.id": 1 };
    const wanted = ["p01", "p05", "p07", "p11", "p27"];
    for (const place of [local, remote, await semblance.archive(await local.export())]) {
      const page = async (offset) => idsOf((await place.search(query, { filter, n: 2, offset })).results);
      expect([await page(0), await page(2), await page(4), await page(6)].flat()).toEqual(wanted);
      expect((await idsOf(place.list({ filter }))).sort()).toEqual(wanted);
      for (const price of [{ gte: undefined }, { lt: Number.NaN }, { lt: new Date() }, { under: 3 }, {}]) {
        const refusal = { code: "invalid-input", message: expect.stringContaining("filter") };
        await expect(place.search(query, { filter: { price } })).rejects.toMatchObject(refusal);
        await expect(idsOf(place.list({ filter: { price } }))).rejects.toMatchObject(refusal);
      }
      await expect(place.search(query, { offset: -1 })).rejects.toMatchObject({ code: "invalid-input" });
    }
  } finally {
    server.close();
  }
});

test("a patch in IndexedDB survives a reload", async ({ blank }) => {
  await blank.evaluate(async (entries) => {
    const collection = await (await library.initialize()).collection({ name: "patched", profile: "points" });
    await collection.addAll(entries);
    await collection.patch("p03", { price: 7 });
  }, entries);
  await blank.reload();
  const listed = await blank.evaluate(async () => {
    const collection = await (await (await import("/semblance.js")).initialize()).collection({ name: "patched" });
    return Array.fromAsync(collection.list({ filter: { price: 7 } }));
  });
  expect(listed).toEqual([{ id: "p03", meta: { ...entries[3].meta, price: 7 } }]);
});
