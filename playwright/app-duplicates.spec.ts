import { copyFileSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addFolder, button, expectAccessible, open, test } from "./app";
import { expect } from "./fixtures";
import { convert, detailed, ffmpeg, tune } from "./media";

test("the original is kept, and only files that hold nothing more are listed", async ({ page, appServer }, info) => {
  const album = info.outputPath("album");
  const original = convert(join(album, "z/photo.jpg"), [detailed(info.outputPath("a.png"), 1), "-quality", "95"]);
  const copy = (name, ...edits) => convert(join(album, name), [original, ...edits]);
  copy("$(small) 'one'.jpg", "-resize", "60%");
  copy("cropped.png", "-crop", "380x300+20+20", "+repage");
  copy("letterboxed.png", "-bordercolor", "black", "-border", "0x60");
  copy("recompressed.jpg", "-quality", "35");
  copyFileSync(original, join(album, "z/twin of it.jpg"));
  symlinkSync(detailed(join(album, "other.png"), 2), join(album, "link.png"));
  writeFileSync(join(album, "broken.jpg"), "not a picture");
  await page.goto(appServer);
  await addFolder(page, album);
  await open(page, "Duplicates");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("album/broken.jpg");

  await expect(page.getByText("1 group among 7 pictures")).toBeVisible();
  const files = page.getByRole("list", { name: "Group 1" }).getByRole("listitem");
  const fileNamed = (name) => files.filter({ hasText: name });
  await expect(files.first()).toContainText(/To keepalbum\/z\/photo\.jpg480 × 360 · [\d.]+ kB · \d+ \w+ \d{4}/);
  await expect(fileNamed("twin")).toContainText("Identical");
  await expect(fileNamed("small")).toContainText("The same");
  await expect(fileNamed("cropped")).toContainText("An edited copy");
  await expectAccessible(page);

  const saved = async () => {
    const downloading = page.waitForEvent("download");
    await button(page, "Save the list").click();
    return readFileSync(await (await downloading).path(), "utf8")
      .split("\n")
      .slice(0, -1)
      .sort();
  };
  await page.getByLabel("List album/letterboxed.png").uncheck();
  expect(await saved()).toEqual(["album/$(small) 'one'.jpg", "album/recompressed.jpg", "album/z/twin of it.jpg"]);

  await page.getByLabel("Keep album/cropped.png").check();
  await page.getByLabel("List album/recompressed.jpg").check();
  await open(page, "Library");
  await page.goBack();
  expect(await saved()).toEqual(["album/recompressed.jpg"]);
});

test("a video with another soundtrack is not called the same", async ({ page, appServer }, info) => {
  const album = info.outputPath("album");
  const scene = ["-loop", "1", "-i", detailed(info.outputPath("scene.png"), 1)];
  const tunes = [1, 2].map((seed) => tune(info.outputPath(`${seed}.wav`), seed, 4));
  const film = (name, sound, width) => {
    const pan = `crop=320:240:t*30:t*20,scale=${width}:-2,format=yuv420p`;
    ffmpeg(join(album, name), ...scene, "-i", sound, "-vf", pan, "-r", "8", "-t", "4", "-preset", "ultrafast");
  };
  film("film.mp4", tunes[0], 320);
  film("small.mp4", tunes[0], 280);
  film("dubbed.mp4", tunes[1], 280);
  await page.goto(appServer);
  await addFolder(page, album);
  await open(page, "Duplicates");
  await expect(page.locator(".copy video")).toHaveCount(3);
  await expect(page.getByLabel("The names in the list")).toHaveValue("album/small.mp4\n");
});
