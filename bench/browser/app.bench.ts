// The app, used as a user would use it.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { addFolder, button, open, resultNames, test } from "../../playwright/app";
import { expect } from "../../playwright/fixtures";
import { convert } from "../../playwright/media";
import { duration, publish } from "./harness";
import { inputs, photoPaths } from "./inputs";

const libraryPhotos = Number(process.env.ITEMS || 10_000);
const groupCount = 200;

/** Each round of the photos is cropped a little more, so that no two files are the same. */
function makeLibrary() {
  const folder = join(inputs, `library-${libraryPhotos}`);
  const photos = photoPaths().map((path) => join(inputs, path));
  for (let round = 0; round * photos.length < libraryPhotos; round++) {
    const part = join(folder, String(round));
    const some = photos.slice(0, libraryPhotos - round * photos.length);
    if (existsSync(part) && readdirSync(part).length === some.length) continue;
    mkdirSync(part, { recursive: true });
    execFileSync("mogrify", ["-path", part, "-shave", `${2 * round}%`, ...some]);
  }
  return folder;
}

function watchLongTasks() {
  window.longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration))).observe({
    type: "longtask",
  });
}

test("a large library", async ({ appServer, launchOptions }, info) => {
  // A profile on the disk, as a user has. An ordinary context keeps IndexedDB in memory.
  const launch = () => chromium.launchPersistentContext(info.outputPath("profile"), launchOptions);
  const folder = makeLibrary();
  let context = await launch();
  let page = await context.newPage();
  await page.goto(appServer);
  const addingBegan = performance.now();
  await addFolder(page, folder);
  const adding = performance.now() - addingBegan;
  await context.close();

  context = await launch();
  page = await context.newPage();
  await page.addInitScript(watchLongTasks);
  // Playwright's own search for a role would be a long task, so the page is watched by plain selectors.
  const timeUntil = async (act, selector) => {
    const began = performance.now();
    await act();
    await page.waitForFunction((selector) => document.querySelector(selector), selector, { timeout: 0 });
    return duration(performance.now() - began);
  };
  const click = (selector) => () => page.evaluate((selector) => document.querySelector(selector).click(), selector);
  const opening = await timeUntil(() => page.goto(`${appServer}#library`), ".gallery img");
  const first = await timeUntil(click(".gallery .tile"), ".card img");
  const tasks = await page.evaluate(() => longTasks);
  await expect(page.getByText(`${libraryPhotos.toLocaleString("en-GB")} items searched`)).toBeVisible();
  const chosen = await resultNames(page).first().textContent();
  const second = await timeUntil(click(".card .tile"), `.query [title="${chosen}"]`);
  await context.close();

  const longest = tasks.length > 0 ? duration(Math.max(...tasks)) : "none";
  publish(
    "app-library",
    ["Photos", "Adding them", "Opening again", "The first search", "The next", "Tasks over 50 ms", "The longest"],
    [[libraryPhotos.toLocaleString("en-GB"), duration(adding), opening, first, second, tasks.length, longest]],
    "app.md",
  );
});

const edits = {
  recompressed: ["-quality", "40"],
  shrunk: ["-resize", "60%"],
  cropped: ["-gravity", "center", "-crop", "80x80%+0+0", "+repage", "-quality", "98"],
  letterboxed: ["-bordercolor", "black", "-border", "0x15%", "-quality", "98"],
};

test("the file to keep", async ({ page, appServer }, info) => {
  const folder = info.outputPath("copies");
  const photos = photoPaths();
  for (let n = 0; n < groupCount; n++) {
    const photo = join(inputs, photos[Math.floor((n * photos.length) / groupCount)]);
    mkdirSync(folder, { recursive: true });
    copyFileSync(photo, join(folder, `${n}-original.jpg`));
    for (const [name, edit] of Object.entries(edits)) convert(join(folder, `${n}-${name}.jpg`), [photo, ...edit]);
  }
  await page.goto(appServer);
  await addFolder(page, folder);
  await open(page, "Duplicates");
  await page.getByText(/groups among/).waitFor({ timeout: 0 });
  while (await button(page, "Show more").isVisible()) await button(page, "Show more").click();

  const keepers = await page.locator(".copies > :first-child .path").allTextContents();
  const originals = keepers.filter((path) => path.endsWith("original.jpg")).length;
  const listed = await page.getByLabel("The names in the list").inputValue();
  publish(
    "app-keeper",
    ["Originals", "Groups", "Copies in a group", "Groups with the original first", "Originals listed"],
    [
      [
        groupCount,
        keepers.length,
        `${await page.locator(".copy", { hasNotText: "original.jpg" }).count()} of ${4 * groupCount}`,
        `${originals} (${Math.round((100 * originals) / keepers.length)}%)`,
        listed.split("original.jpg").length - 1,
      ],
    ],
    "app.md",
  );
});
