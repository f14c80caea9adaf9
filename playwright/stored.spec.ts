// Collections as earlier versions left them in IndexedDB. They were filled from the exports whose answers
// edge/internal/golden pins, and must never change.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, root, test } from "./fixtures";

async function restore(dump) {
  const bytesOf = (_, value) => (value?.base64 === undefined ? value : Uint8Array.from(atob(value.base64), codeOf));
  const codeOf = (character) => character.charCodeAt(0);
  const databases = JSON.parse(dump, bytesOf);
  for (const [name, { version, about, records }] of Object.entries(databases)) {
    const opening = indexedDB.open(`semblance/${name}`, version);
    opening.onupgradeneeded = () => {
      const rows = opening.result.createObjectStore("records", { keyPath: "key" });
      for (const row of records) rows.put(row);
      const facts = opening.result.createObjectStore("about");
      for (const [key, value] of Object.entries(about)) facts.put(value, key);
    };
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    opening.result.close();
  }
  return Object.keys(databases);
}

/** Returns all that the stored collection and a fresh one hold and answer, before and after some writes. */
async function contents(semblance, name) {
  const archive = await semblance.archive(`/media/golden-${name}.sma`);
  const items = await Array.fromAsync(archive.list());
  const describe = async (collection) => {
    const ids = (await Array.fromAsync(collection.list())).map(({ id }) => id);
    const answers = [];
    for (const metric of ["sqfd", "emd"]) answers.push((await collection.search(items[0], { metric })).results);
    const held = await Promise.all(ids.map((id) => collection.get(id)));
    return [collection.profile, held.map(({ id, meta, signature }) => [id, meta, signature.bytes.join()]), answers];
  };
  const write = async (collection) => {
    await collection.remove(items[1].id);
    await collection.patch(items[2].id, { patched: true });
    await collection.add(items[1], { id: "new" });
  };
  const fresh = await semblance.collection({ profile: archive.profile });
  await fresh.addAll(items);
  const stored = await semblance.collection({ name });
  const before = [await describe(stored), await describe(fresh)];
  await Promise.all([write(stored), write(fresh)]);
  await stored.close();
  return [before, [await describe(await semblance.collection({ name })), await describe(fresh)]];
}

for (const version of [1, 2]) {
  test(`collections of IndexedDB's version ${version} open whole`, async ({ blank, inPage, folder }) => {
    const dump = gunzipSync(readFileSync(join(root, `playwright/testdata/indexeddb${version}.json.gz`)));
    const names = await blank.evaluate(restore, dump.toString());
    expect(names).toContain("audio");
    for (const name of names) {
      copyFileSync(join(root, `edge/internal/golden/testdata/1/${name}.sma`), join(folder, `golden-${name}.sma`));
      for (const [stored, fresh] of await inPage(contents, name)) expect(stored).toEqual(fresh);
    }
  });
}

test("items that share a row are changed one by one, and none is left behind", async ({ inPage }) => {
  const { ids, leftBehind, indexed } = await inPage(async (semblance) => {
    const entry = (i) => ({ id: `item ${i}.`, source: { points: [[i % 40, i / 40]], weights: [1] } });
    const first = await semblance.collection({ name: "rows", profile: "points" });
    await first.addAll(Array.from({ length: 1200 }, (_, i) => entry(i)));
    await first.remove(Array.from({ length: 1197 }, (_, i) => entry(i + 1).id).filter((_, i) => i % 50 > 0));
    await first.add(entry(7).source, { id: "item 1199." });
    await first.close();

    const again = await semblance.collection({ name: "rows" });
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const db = await result(indexedDB.open("semblance/rows"));
    const rows = await result(db.transaction("records").objectStore("records").getAll());
    const records = rows.flatMap((row) => row.records);
    return {
      ids: (await Array.fromAsync(again.list())).map(({ id }) => id),
      leftBehind: records.length - (await again.count()),
      indexed: records.every(({ projection }) => projection.length > 0),
    };
  });
  const kept = [0, 1198, 1199, ...Array.from({ length: 24 }, (_, i) => 50 * i + 1)];
  expect(ids).toEqual(kept.map((i) => `item ${i}.`).sort());
  expect({ leftBehind, indexed }).toEqual({ leftBehind: 0, indexed: true });
});
