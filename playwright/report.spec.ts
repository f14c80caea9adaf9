import { copyFileSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cli, expect, test } from "./fixtures";
import { convert, tune } from "./media";

test("the report of dupes plays recordings, and lists only what is safe to lose", async ({ page, folder }) => {
  const set = join(folder, "report-set");
  const original = convert(
    join(set, "original.png"),
    "-seed 1 -size 48x36 xc: +noise Random -filter Catrom -resize 480x360 -depth 8",
  );
  convert(join(set, "sub/turned.png"), [original, "-rotate", "90"]);
  const sound = tune(join(set, "tune #1?.wav"), 1, 3);
  for (const first of [original, sound]) utimesSync(first, 1e9, 1e9);
  copyFileSync(original, join(set, '-<b>"$(x)".png'));
  copyFileSync(sound, join(set, "two\nlines.wav"));
  const report = join(folder, "report.html");
  cli("dupes", set, "--root", set, "--html", report);

  const errors = [];
  page.on("console", (message) => errors.push(message.text()));
  await page.goto(pathToFileURL(report).href);
  const list = page.getByRole("textbox", { name: "The list" });
  const file = (name) => page.getByRole("figure").filter({ hasText: name });
  const saved = async (button) => {
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: button }).click();
    return readFileSync(await (await download).path(), "utf8");
  };

  await file("original.png").getByRole("radio").check();
  await expect(list).toHaveValue('./-<b>"$(x)".png\n');
  expect(await saved("one name a line")).toBe('./-<b>"$(x)".png\n');
  expect(await saved("xargs")).toBe('two\nlines.wav\0./-<b>"$(x)".png\0');

  await file("turned.png").getByRole("radio").check();
  await expect(list).toHaveValue("");
  await expect(file("turned.png").getByRole("checkbox")).toBeDisabled();
  await file("original.png").getByRole("checkbox").check();
  await expect(list).toHaveValue("original.png\n");

  const seconds = await file("tune #1?.wav")
    .locator("audio")
    .evaluate((player) => player.play().then(() => player.duration));
  expect([seconds, errors]).toEqual([3, []]);
});
