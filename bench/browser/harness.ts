// Timing in a page, and tables of the results.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, root } from "../../playwright/fixtures";
import { inputs, photoPaths } from "./inputs";

export const digits = (x) => x.toLocaleString("en-GB", { maximumSignificantDigits: 3 });

export const duration = (millis) =>
  millis < 1 ? `${digits(1000 * millis)} µs` : millis < 1000 ? `${digits(millis)} ms` : `${digits(millis / 1000)} s`;

/** Prints a table, and puts it in a page of the docs between <!-- name --> and <!-- end -->. */
export function publish(name, headings, rows, page = "browser.md") {
  const line = (cells) => `| ${cells.join(" | ")} |\n`;
  const table = `${line(headings)}${"|---".repeat(headings.length)}|\n${rows.map(line).join("")}`;
  console.log(`\n${name}\n\n${table}`);
  const path = join(root, "docs/measurements", page);
  writeFileSync(
    path,
    readFileSync(path, "utf8").replace(new RegExp(`(?<=<!-- ${name} -->\n).*?(?=<!-- end -->)`, "s"), table),
  );
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  folder: [({}, use) => use(inputs), { scope: "worker" }],

  // biome-ignore lint/correctness/noEmptyPattern: as above
  photos: ({}, use) => use(photoPaths().map((path) => `/media/${path.split("/").map(encodeURIComponent).join("/")}`)),

  /** Lists the browser's processes. */
  processes: async ({ browser }, use) => {
    const session = await browser.newBrowserCDPSession();
    await use(async () => (await session.send("SystemInfo.getProcessInfo")).processInfo);
  },

  /** The page also has `itemsOf(name)`, which reads one of the inputs' export files. */
  blank: async ({ blank }, use) => {
    await blank.evaluate(() => {
      window.blobOf = async (name) => (await fetch(`/media/${name}`)).blob();
      window.itemsOf = async (semblance, name) =>
        Array.fromAsync((await semblance.archive(await blobOf(`${name}.sma`))).list());
    });
    await use(blank);
  },

  /**
   * The mean milliseconds of work(semblance, argument, run) in the page. Unless `once` is set, it runs
   * for 0.3 s. With CLOCK=cpu it is the time of all the browser's processes, for a busy machine.
   */
  time: async ({ inPage, blank, processes }, use) => {
    const cpu = async () => 1000 * (await processes()).reduce((sum, { cpuTime }) => sum + cpuTime, 0);
    await use(async (work, argument, { once = false } = {}) => {
      await blank.evaluate(`void (window.work = ${work})`);
      const before = await cpu();
      const { runs, millis } = await inPage(
        async (semblance, { argument, once }) => {
          const start = performance.now();
          let runs = 0;
          do await window.work(semblance, argument, runs++);
          while (!once && performance.now() - start < 300);
          return { runs, millis: performance.now() - start };
        },
        { argument, once },
      );
      return (process.env.CLOCK === "cpu" ? (await cpu()) - before : millis) / runs;
    });
  },
});
