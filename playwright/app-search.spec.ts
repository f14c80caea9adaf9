import { join } from "node:path";
import { addFolder, button, choose, expectAccessible, goodNames, open, region, resultNames, test } from "./app";
import { expect } from "./fixtures";
import { clouds, convert, detailed, ffmpeg, tune } from "./media";

test("the samples show where good matches end and why, through Back, Forward, WebGPU and a phone", async ({
  page,
  appServer,
}) => {
  page.on("request", (request) => expect.soft(request.method()).toBe("GET"));
  await page.goto(appServer);
  await page.getByRole("link", { name: "Try the samples" }).dblclick();
  await expect(region(page, "Samples").getByRole("listitem")).toHaveCount(45);
  await button(page, "Search with Forest 2").press("Enter");
  await expect(goodNames(page).first()).toHaveText(/Forest/);
  for (const name of await goodNames(page).allTextContents()) expect(name).toMatch(/^Forest [^2]/);
  await expect(page.getByRole("heading", { name: /Good matches end here/ })).toBeVisible();
  await expect(page.locator(".verdict").last()).toHaveText("Not alike");
  await expectAccessible(page);

  await page
    .getByRole("button", { name: /^Compare with/ })
    .first()
    .click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.locator(".outline")).toHaveCount(6);
  await dialog.getByRole("checkbox").first().uncheck();
  await expect(dialog.locator(".outline")).toHaveCount(4);
  await expectAccessible(page);
  await page.goBack();
  await expect(dialog).toBeHidden();
  await page.goForward();
  await expect(dialog).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(dialog).toBeHidden();

  const byIndex = await resultNames(page).allTextContents();
  await page.getByText("More settings").click();
  await page.getByLabel("WebGPU").check();
  await expect(region(page, "Results").getByRole("status")).toContainText("by WebGPU");
  await expect(resultNames(page)).toHaveText(byIndex);
  await page.getByLabel("Colour", { exact: false }).last().fill("0");
  await expect(resultNames(page)).not.toHaveText(byIndex);
  await expect(page.locator(".verdict").first()).toHaveText(/^(Very alike|Alike)$/);

  await page.setViewportSize({ width: 375, height: 667 });
  await page.reload();
  await expect(page.locator(".card").first()).toBeInViewport({ ratio: 1 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await open(page, "Library");
  await expect(page.getByText("0 files")).toBeVisible();
});

test("a dragged region finds its own match, and a copy's shared part is outlined", async ({
  page,
  appServer,
}, info) => {
  const album = info.outputPath("album");
  const halves = [clouds(join(album, "fire.jpg"), "red-yellow", 1), clouds(join(album, "sea.jpg"), "navy-cyan", 2)];
  const original = detailed(join(album, "original.png"), 1);
  await page.goto(appServer);
  await addFolder(page, album);
  await open(page, "Search");
  await choose(page, "Search with a file", convert(info.outputPath("both.jpg"), [...halves, "+append"]));
  await expect(resultNames(page)).toHaveCount(3);

  await page.locator(".picker").hover(); // which waits until it has stopped moving
  const box = await page.locator(".picker").boundingBox();
  await page.mouse.move(box.x + 0.52 * box.width, box.y + 1);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width + 20, box.y + box.height + 20);
  await page.mouse.up();
  await expect(goodNames(page)).toHaveText(["sea.jpg"]);
  await button(page, "Change the part").click();
  await page.getByLabel("Left").fill("0");
  await page.getByLabel("Right").fill("48");
  await expectAccessible(page);
  await button(page, "Search with this part").click();
  await expect(goodNames(page)).toHaveText(["fire.jpg"]);
  await page.goBack();
  await expect(goodNames(page)).toHaveText(["sea.jpg"]);

  await page.getByLabel("Match by").selectOption("Copies and edits");
  await expect(page.getByText("More settings")).toBeHidden();
  await choose(page, "Search with a file", convert(info.outputPath("crop.jpg"), [original, "-crop", "360x360+120+0"]));
  await expect(goodNames(page)).toHaveText(["original.png"]);
  await button(page, "Compare with original.png").click();
  // Each outline is drawn when its own picture has loaded.
  const outlines = page.getByRole("dialog", { name: "An edited copy" }).locator(".outline");
  await expect(outlines).toHaveCount(2);
  expect(await outlines.last().evaluate((path) => path.getBBox().x)).toBeCloseTo(0.25, 1);
});

test("an excerpt is placed where it was cut, and plays in step with its source", async ({ page, appServer }, info) => {
  const album = info.outputPath("album");
  const [whole] = [1, 2, 3].map((seed) => tune(join(album, `tune ${seed}.mp3`), seed));
  await page.goto(appServer);
  await addFolder(page, album);
  await page.reload();
  await button(page, "Search with tune 2.mp3").click();
  await expect(resultNames(page)).toHaveCount(2);
  await choose(page, "Search with a file", ffmpeg(info.outputPath("excerpt.wav"), "-ss", "3", "-t", "13", "-i", whole));
  await expect(page.locator(".card").first()).toContainText(/tune 1\.mp3.*at 0:03/);

  const playing = () => page.locator("audio").evaluateAll((all) => all.filter((one) => !one.paused).length);
  const players = region(page, "Results").locator("audio[controls]");
  await expect(players).toHaveCount(3);
  for (const player of await players.all()) await player.evaluate((audio) => audio.play());
  await expect.poll(playing).toBe(1);

  await page.getByLabel("Match by").selectOption("Copies and excerpts");
  await expect(page.locator(".verdict").first()).toHaveText("An edited copy, at 0:03");
  await button(page, "Compare with tune 1.mp3").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("img", { name: /timeline of tune 1\.mp3, marked from 0:03 to 0:16/ })).toBeVisible();
  await expectAccessible(page);
  await button(dialog, "Play both").click();
  const times = () => dialog.locator("audio").evaluateAll((all) => all.map(({ currentTime }) => currentTime));
  await expect.poll(async () => (await times())[0]).toBeGreaterThan(1);
  const drift = ([inQuery, inResult]) => Math.abs(inResult - inQuery - 3);
  await expect.poll(async () => drift(await times())).toBeLessThan(0.6);
  await button(dialog, "Stop").click();
  await expect.poll(playing).toBe(0);
});

test("the benchmark sums its figures up, and drops them with their size", async ({ page, appServer }) => {
  await page.goto(`${appServer}#benchmark`);
  await expect(page.getByText(/adapter/)).toBeVisible();
  const software = await page.getByText(/emulation/).isVisible();
  await button(page, "Run").click();
  await expect(page.getByText(/^This machine searches 2,000 pictures in [\d.]+ ms/)).toBeVisible({ timeout: 90_000 });
  await expect(page.getByRole("row", { name: /Index/ })).toContainText(/ms.*Yes/);
  await expect(page.getByRole("row", { name: /WebGPU/ })).toHaveCount(software ? 0 : 2);
  await expectAccessible(page);
  await page.getByLabel("20,000").check();
  await expect(page.getByRole("table")).toBeHidden();
});
