// What the tests of the app share: a server to load it from, and the things that a user does.
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, startServer } from "./fixtures";

export const test = base.extend({
  /** A server with no collections. */
  appServer: [
    async ({ folder }, use) => {
      const server = await startServer(join(folder, "app-data"));
      await use(server.url);
      server.close();
    },
    { scope: "worker" },
  ],
  page: async ({ page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    await use(page);
    expect(faults).toEqual([]);
  },
});

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const open = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();

export const resultNames = (page) => region(page, "Results").locator(".name");
export const goodNames = (page) => page.getByRole("list", { name: "Good matches" }).locator(".name");
export const libraryNames = (page) => region(page, "Library").locator(".gallery .name");

/** Presses a button that asks for files, and gives it some. */
export async function choose(page, pressed, files) {
  const choosing = page.waitForEvent("filechooser");
  await (typeof pressed === "string" ? button(page, pressed) : pressed).click();
  await (await choosing).setFiles(files);
}

export async function addFolder(page, folder) {
  await choose(page, "Add a folder", folder);
  await expect(region(page, "Adding").getByRole("status")).toHaveText(/^Added/, { timeout: 0 });
}

/** Drops files as the desktop does, on one half of the window. */
export async function drop(page, side, ...files) {
  const session = await page.context().newCDPSession(page);
  const x = page.viewportSize().width * (side === "left" ? 0.25 : 0.75);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x,
      y: 200,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

/** Fails for anything that axe calls serious or critical, in either colour scheme. */
export async function expectAccessible(page) {
  const light = await new AxeBuilder({ page }).setLegacyMode().analyze();
  await page.emulateMedia({ colorScheme: "dark" });
  const dark = await new AxeBuilder({ page }).setLegacyMode().withRules("color-contrast").analyze();
  await page.emulateMedia({ colorScheme: "light" });
  const grave = [...light.violations, ...dark.violations].filter(({ impact }) => /serious|critical/.test(impact));
  expect(grave.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`)).toEqual([]);
}
