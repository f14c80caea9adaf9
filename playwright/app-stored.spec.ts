// The app's library as release 0.2 left it in IndexedDB. The file must never change.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { button, libraryNames, open, resultNames, test } from "./app";
import { expect, root } from "./fixtures";

async function restore(dump) {
  const revive = (_, value) => {
    if (value?.base64 === undefined) return value;
    const bytes = Uint8Array.from(atob(value.base64), (character) => character.charCodeAt(0));
    return value.type === undefined ? bytes : new Blob([bytes], { type: value.type });
  };
  for (const { name, version, stores } of JSON.parse(dump, revive)) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const { name, keyPath, indexes, rows } of stores) {
        const store = opening.result.createObjectStore(name, { keyPath });
        for (const index of indexes) store.createIndex(...index);
        for (const row of rows) store.put(...row);
      }
    };
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    opening.result.close();
  }
}

test("a library of version 1 opens whole", async ({ page, appServer }) => {
  await page.goto(`${appServer}/healthz`);
  await page.evaluate(restore, gunzipSync(readFileSync(join(root, "playwright/testdata/library1.json.gz"))).toString());
  await page.goto(appServer);
  await open(page, "Library");
  await expect(libraryNames(page)).toHaveText(["small.jpg", "scene.jpg", "sea.jpg", "tune.mp3"]);
  await expect(page.locator(".gallery img").first()).toHaveJSProperty("naturalWidth", 192);
  await button(page, "Search with scene.jpg").click();
  await expect(resultNames(page)).toHaveText(["small.jpg", "sea.jpg"]);
  await open(page, "Duplicates");
  await expect(page.locator(".copy img")).toHaveCount(2);
});
