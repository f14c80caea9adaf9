// The tarball, installed in an empty folder, running the example from its README.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build, createServer } from "vite";
import { test as base, expect, serveFiles, tarball } from "./fixtures";
import { clouds } from "./media";

const test = base.extend({
  project: [
    async ({ folder }, use) => {
      const project = join(folder, "project");
      mkdirSync(project);
      writeFileSync(join(project, "package.json"), '{"type":"module"}');
      execFileSync("npm", ["install", "--offline", "--no-audit", tarball], {
        cwd: project,
      });
      const example = readFileSync(join(project, "node_modules/semblance/README.md"), "utf8").match(
        /```js\n(.*?)```/s,
      )[1];
      writeFileSync(join(project, "main.js"), example);
      writeFileSync(join(project, "index.html"), '<!doctype html><script type="module" src="./main.js"></script>');
      writeFileSync(
        join(project, "plain.js"),
        example.replace('"semblance"', '"./node_modules/semblance/dist/semblance.js"'),
      );
      writeFileSync(join(project, "plain.html"), '<!doctype html><script type="module" src="./plain.js"></script>');
      const pictures = {
        beach: "gold-skyblue",
        forest: "darkgreen-green",
        city: "black-purple",
        query: "darkgreen-green",
      };
      for (const [seed, [name, colours]] of Object.entries(pictures).entries())
        clouds(join(project, `${name}.jpg`), colours, seed);
      await use(project);
    },
    { scope: "worker" },
  ],
});

const expected = /^forest\.jpg (beach|city)\.jpg (beach|city)\.jpg$/m;

async function expectExample(page, url) {
  const said = [];
  page.on("console", (message) => said.push(message.text()));
  page.on("pageerror", (error) => said.push(error.message));
  await page.goto(url);
  await expect.poll(() => said.join("\n")).toMatch(expected);
}

test("the tarball ships the licences of the code that it holds", ({ project }) => {
  const notices = readFileSync(join(project, "node_modules/semblance/NOTICES.txt"), "utf8");
  const names = [
    "LICENSE.libheif",
    "GNU LESSER GENERAL PUBLIC LICENSE",
    "Go go1.",
    "gonum",
    "npm idb",
    "npm mediabunny",
  ];
  for (const name of names) expect(notices).toContain(name);
  expect(notices).not.toMatch(/bbolt|npm preact/);
});

test("the example runs under Node, and ends", ({ project }) => {
  expect(execFileSync("node", ["main.js"], { cwd: project, encoding: "utf8", timeout: 60_000 })).toMatch(expected);
});

test("the example runs from a script tag under a strict policy, on at most 1.1 MB gzipped", async ({
  page,
  project,
}) => {
  const fetched = new Set();
  const site = await serveFiles((path) => {
    if (path.includes("node_modules")) fetched.add(path);
    return join(project, path);
  });
  await expectExample(page, `${site.url}/plain.html`).finally(site.close);
  expect(page.workers()).toHaveLength(1);
  expect([...fetched].map((path) => path.split("/").at(-1)).sort()).toEqual([
    "semblance.js",
    "semblance.wasm",
    "worker.js",
  ]);
  expect(
    [...fetched].reduce((sum, path) => sum + gzipSync(readFileSync(join(project, path))).length, 0),
  ).toBeLessThanOrEqual(1_100_000);
});

test("the example runs under Vite's development server", async ({ page, project }) => {
  const server = await (
    await createServer({ root: project, logLevel: "silent", server: { host: "127.0.0.1", port: 0 } })
  ).listen();
  await expectExample(page, server.resolvedUrls.local[0]).finally(() => server.close());
});

test("the example runs when Vite has built it", async ({ page, project }) => {
  await build({ root: project, logLevel: "silent" });
  expect(readdirSync(join(project, "dist/assets")).join()).not.toMatch(/node/);
  const site = await serveFiles((path) => join(project, path.endsWith(".jpg") ? "" : "dist", path));
  await expectExample(page, site.url).finally(site.close);
});
