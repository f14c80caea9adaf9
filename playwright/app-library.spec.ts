import { copyFileSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addFolder, button, choose, drop, expectAccessible, libraryNames, open, resultNames, test } from "./app";
import { expect } from "./fixtures";
import { clouds, convert } from "./media";

function makeAlbum(info) {
  const album = info.outputPath("album");
  clouds(join(album, "fire.jpg"), "red-yellow", 1);
  clouds(join(album, "inner/<b>sea.jpg"), "navy-cyan", 2);
  clouds(join(album, "inner/moss.jpg"), "darkgreen-black", 3, "1300x900");
  return album;
}

const albumNames = ["fire.jpg", "<b>sea.jpg", "moss.jpg"];

const storedCounts = (page) =>
  page.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const count = (db, name) => result(db.transaction(name).objectStore(name).count());
    const library = await result(indexedDB.open("semblance-app/library"));
    const index = await result(indexedDB.open("semblance/app/library/image-1"));
    return Promise.all([...[...library.objectStoreNames].map((name) => count(library, name)), count(index, "records")]);
  });

test("a library outlasts a reload and its files, and what is removed can be brought back", async ({
  page,
  appServer,
}, info) => {
  const album = makeAlbum(info);
  await page.goto(appServer);
  await expect(button(page, "Add files")).toBeVisible();
  await expectAccessible(page);
  await addFolder(page, album);
  await expect(libraryNames(page)).toHaveText(albumNames);

  rmSync(album, { recursive: true });
  await page.reload();
  await expect(libraryNames(page)).toHaveText(albumNames);
  await expect(page.locator(".gallery img").last()).toHaveJSProperty("naturalWidth", 768);
  await button(page, "Search with fire.jpg").click();
  await page.getByText("More settings").click();
  await page.getByLabel("Detail, k").fill("6");
  await expect(page.getByText("There is no scale")).toBeVisible();
  await expect(resultNames(page)).toHaveCount(2);
  await open(page, "Duplicates");
  await expect(page.getByText("0 groups among 3 pictures")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);

  await open(page, "Library");
  await button(page, "About moss.jpg").click();
  await expect(page.getByRole("dialog")).toContainText(/album\/inner\/moss\.jpg.*1300 × 900/);
  await button(page, "Remove from the library").click();
  await expect(libraryNames(page)).toHaveCount(2);
  await expectAccessible(page);
  await button(page, "Undo").click();
  await expect(libraryNames(page)).toHaveText(albumNames);

  await button(page, "Remove all").click();
  await expect(libraryNames(page)).toHaveCount(0);
  await button(page, "Undo").click();
  await button(page, "Search with fire.jpg").click();
  await expect(resultNames(page)).toHaveCount(2);

  await open(page, "Library");
  await button(page, "Remove all").click();
  await expect(button(page, "Undo")).toBeVisible();
  await page.reload();
  await expect(page.getByText("0 files")).toBeVisible();
  await expect.poll(() => storedCounts(page)).toEqual([0, 0, 0, 0, 0]);
});

test("no query, sample or file that is already there joins the library", async ({ page, context, appServer }, info) => {
  const album = makeAlbum(info);
  await page.goto(appServer);
  const otherTab = await context.newPage();
  await otherTab.goto(`${appServer}#library`);
  await page.bringToFront();
  await addFolder(page, album);
  await expect(libraryNames(otherTab)).toHaveText(albumNames);
  await otherTab.close();

  await addFolder(page, join(album, "inner"));
  await expect(page.getByText("Added 0 files. 2 were already in the library.")).toBeVisible();
  await drop(page, "right", join(album, "fire.jpg"));
  await expect(page.getByText("Added 0 files. 1 was already in the library.")).toBeVisible();
  renameSync(join(album, "fire.jpg"), join(album, "flame.jpg"));
  await drop(page, "left", album);
  await expect(libraryNames(page)).toHaveText(albumNames.with(0, "flame.jpg"));

  await drop(page, "left", clouds(info.outputPath("query.jpg"), "navy-cyan", 9));
  await expect(resultNames(page).first()).toHaveText("<b>sea.jpg");
  await button(page, "Use the microphone").click();
  await page.waitForTimeout(1500);
  await button(page, "Stop and search").click();
  await expect(page.getByText("There is no other sound here")).toBeVisible();
  await open(page, "Library");
  await expect(libraryNames(page)).toHaveCount(3);
});

test("each file that cannot be added is named with its cause, also when more are added meanwhile", async ({
  page,
  appServer,
}, info) => {
  const album = makeAlbum(info);
  const photo = join(album, "fire.jpg");
  convert(join(album, "scan.tiff"), [photo]);
  writeFileSync(join(album, "phone.heic"), Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic", "latin1"));
  writeFileSync(join(album, "broken.jpg"), "not a picture");
  writeFileSync(join(album, "notes.txt"), "some notes");
  for (let i = 0; i < 20; i++) copyFileSync(photo, join(album, `${i}.jpg`));
  await page.goto(appServer);
  await choose(page, "Add a folder", album);
  await choose(page, "Add files", { name: "empty.png", mimeType: "image/png", buffer: Buffer.alloc(0) });
  await expect(page.getByText(/^Added/)).toBeVisible();
  expect((await page.getByRole("alert").getByRole("listitem").allTextContents()).sort()).toEqual([
    expect.stringMatching(/^album\/broken\.jpg: The file is damaged.* save it again/),
    expect.stringMatching(/^album\/notes\.txt: It is not a photo, sound or video/),
    expect.stringMatching(/^album\/phone\.heic: The file is a HEIC picture, which this browser cannot read\. Convert/),
    expect.stringMatching(/^album\/scan\.tiff: The file is a TIFF.* Convert/),
    expect.stringMatching(/^empty\.png: The file is empty/),
  ]);
  await expect(libraryNames(page)).toHaveCount(23);

  const many = Array.from({ length: 200 }, (_, i) => ({
    name: `more ${i}.jpg`,
    mimeType: "image/jpeg",
    buffer: readFileSync(photo),
  }));
  await choose(page, "Add files", many);
  await button(page, "Remove all").click();
  await expect(button(page, "Undo")).toBeVisible();
  await page.reload();
  await expect(page.getByText("0 files", { exact: true })).toBeVisible();
});
