import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, cli, expect, startServer } from "./fixtures";
import { clouds, convert } from "./media";

const test = base.extend({
  server: [
    async ({ folder }, use) => {
      const [data, indexed] = [join(folder, "app-data"), join(folder, "indexed")];
      for (const [theme, colours] of Object.entries({
        fire: "red-yellow",
        sea: "navy-cyan",
        moss: "darkgreen-black",
      })) {
        for (const seed of [1, 2, 3]) clouds(join(indexed, `${theme}-${seed}.jpg`), colours, seed);
      }
      cli("index", "--data", data, indexed);
      const server = await startServer(data);
      await use(server.url);
      server.close();
    },
    { scope: "worker" },
  ],
  page: async ({ page, server }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    await page.goto(server);
    await expect(page.getByRole("button", { name: "Choose files" })).toBeVisible();
    await use(page);
    expect(faults).toEqual([]);
  },
});

const results = (page) => page.getByRole("region", { name: "Results" });
const names = (page) => results(page).locator(".name");

/** Drops files as the desktop does. */
async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 200,
      y: 200,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

test("a dropped photo finds the server's items, with thumbnails", async ({ page, folder }) => {
  await drop(page, clouds(join(folder, "query.jpg"), "navy-cyan", 9));
  await expect(names(page)).toHaveCount(9);
  expect((await names(page).allTextContents()).slice(0, 3).sort()).toEqual(["sea-1.jpg", "sea-2.jpg", "sea-3.jpg"]);
  await expect
    .poll(() =>
      results(page)
        .locator("img")
        .first()
        .evaluate((img) => img.naturalWidth),
    )
    .toBeGreaterThan(0);

  await results(page).getByRole("button", { name: "Find what is like fire-1.jpg" }).click();
  await expect(names(page).first()).toHaveText(/fire-[23]/);
});

test("no request holds media or a file name", async ({ page, context, folder, server }) => {
  const path = clouds(join(folder, "secret-holiday.jpg"), "red-yellow", 7, "800x600");
  const sent = [];
  // The context hears the worker's requests too.
  context.on("request", (request) => /^(?!blob:)/.test(request.url()) && sent.push(request));
  page.on("websocket", () => expect.soft("a socket").toBe("none"));
  await page.reload();
  await page.locator("input[type=file]").first().setInputFiles(path);
  await expect(names(page).first()).toHaveText(/fire/);
  await page.getByLabel("EMD").check();
  await page
    .getByRole("button", { name: /^Compare with/ })
    .first()
    .click();
  await expect(page.getByRole("dialog")).toContainText(/EMD \d/);

  const signature = await page.evaluate(() => document.querySelector("aside summary").textContent);
  const native = cli("extract", "--binary", path);
  const file = readFileSync(path);
  expect(sent.map((request) => request.url()).join()).toMatch(/\.wasm/);
  const bodies = sent.flatMap((request) => request.postDataBuffer() ?? []);
  expect(bodies).toHaveLength(2);
  for (const body of bodies) {
    expect(body.subarray(0, 3).toString()).toBe("SMI");
    expect(body.length).toBeLessThan(native.length + 100);
    expect(signature).toContain(`${body.length.toLocaleString("en-GB")} bytes`);
    for (let at = 0; at + 16 <= body.length; at++) expect(file.includes(body.subarray(at, at + 16))).toBe(false);
  }
  for (const request of sent) {
    const text = `${request.url()} ${JSON.stringify(await request.allHeaders())}`;
    expect(request.url().startsWith(server)).toBe(true);
    expect(text.length).toBeLessThan(1500);
    expect(`${text} ${request.postDataBuffer()?.toString("latin1")}`).not.toMatch(/secret|holiday/);
  }
});

test("the samples are searched in the page, by keyboard, with other settings", async ({ page }) => {
  page.on("request", (request) => expect.soft(request.method()).toBe("GET"));
  await page.getByRole("button", { name: "Try it on samples" }).press("Enter");
  await expect(names(page).first()).toHaveText(/Sunset/);
  await page
    .getByRole("region", { name: "On this device" })
    .getByRole("button", { name: "Find what is like Forest 2" })
    .press("Enter");
  await expect(names(page).first()).toHaveText(/Forest/);
  await expect(results(page)).toBeFocused();

  const distance = results(page).locator(".distance").first();
  const before = await distance.textContent();
  await page.getByText("Signature settings").press("Enter");
  await page.getByLabel("Points, k").fill("6");
  await expect(distance).not.toHaveText(before);
  await expect(results(page).getByRole("status")).toContainText("on this device");

  await page.getByRole("link", { name: "Duplicates" }).click();
  // Seven pictures of one scene are alike, and yet not copies.
  await expect(page.getByRole("list", { name: /^Group/ }).locator(".name")).toHaveText(
    ["Sunset 7", "City 7", "Meadow 7"].flatMap((name) => [name, `${name}, small copy`]),
  );
});

test("files that are forgotten while they are being read stay forgotten", async ({ page, folder }) => {
  const photo = clouds(join(folder, "forgotten.jpg"), "red-yellow", 3, "600x450");
  await drop(page, photo);
  await expect(names(page)).toHaveCount(9);
  const many = Array.from({ length: 400 }, (_, i) => ({
    name: `${i}.jpg`,
    mimeType: "image/jpeg",
    buffer: readFileSync(photo),
  }));
  await page.locator("input[type=file]").first().setInputFiles(many);
  await page.locator("progress[value]").waitFor();
  await page.getByRole("button", { name: "Forget these" }).click();
  await expect(page.getByRole("progressbar")).toBeHidden();
  await expect(page.getByRole("heading", { name: "Find what looks or sounds alike" })).toBeVisible();
});

test("a dropped folder is read whole, and a bad file is named while the rest goes on", async ({ page, folder }) => {
  const album = join(folder, "album");
  const first = clouds(join(album, "inner/<b>one.jpg"), "red-yellow", 1);
  convert(join(album, "two.png"), [first]);
  writeFileSync(join(album, "broken.jpg"), "not a picture");
  writeFileSync(join(album, "notes.txt"), "some notes");
  await drop(page, album);
  await expect(page.getByRole("alert")).toContainText(/broken\.jpg: the file is damaged/);
  await expect(page.getByText("Skipped 1 file")).toBeVisible();
  await expect(names(page)).toHaveText([/^(<b>one\.jpg|two\.png)$/]);
});

test("the benchmark page times the CPU, and never a software adapter", async ({ page }) => {
  await page.getByRole("link", { name: "Benchmark" }).click();
  await expect(page.getByText(/adapter/)).toBeVisible();
  const software = await page.getByText(/emulation/).isVisible();
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByRole("row", { name: /Index/ })).toContainText(/ms.*Yes/, { timeout: 90_000 });
  await expect(page.getByRole("progressbar")).toBeHidden();
  await expect(page.getByRole("row", { name: /WebGPU/ })).toHaveCount(software ? 0 : 2);
});
