// The tarball under each bundler, in a page and on a server. `make test-bundlers` runs these.
import { execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { build as vite } from "vite";
import { test as base, expect, root, serveFiles, tarball } from "./fixtures";
import { clouds, ffmpeg, tune } from "./media";

const home = join(root, "playwright/bundlers");
const program = (name) => join(home, "node_modules/.bin", name);
const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };

const test = base.extend({
  /** A copy of bundlers/site with the tarball installed. It lies beside the bundlers, so that they find each other. */
  project: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const project = mkdtempSync(join(home, "project-"));
      cpSync(join(home, "site"), project, { recursive: true });
      writeFileSync(join(project, "package.json"), '{"type":"module"}');
      const installed = join(project, "node_modules/semblance");
      mkdirSync(installed, { recursive: true });
      execFileSync("tar", ["-xzf", tarball, "-C", installed, "--strip-components=1"]);
      clouds(join(project, "public/picture.png"), "red-blue", 1);
      tune(join(project, "public/sound.m4a"), 1, 3);
      ffmpeg(join(project, "public/video.mp4"), "-f", "lavfi", "-i", "testsrc2=d=2", "-pix_fmt", "yuv420p");
      await use(project);
      rmSync(project, { recursive: true });
    },
    { scope: "worker" },
  ],
});

async function expectPage(page, url) {
  await page.goto(url);
  await expect(page.locator("output")).toHaveText("image audio video, image audio video");
}

function expectNoNodeModule(folder) {
  const modules = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".wasm"));
  expect(modules, "only semblance.wasm and extras.wasm are public").toHaveLength(2);
}

async function expectStaticSite(page, project, built) {
  expectNoNodeModule(built);
  const fileAt = (path) =>
    [built, join(project, "public"), project].map((folder) => join(folder, path)).find(existsSync);
  const site = await serveFiles((path) => fileAt(path) ?? "");
  await expectPage(page, site.url).finally(site.close);
}

const run = (script) => execFileSync("node", [script], { encoding: "utf8", timeout: 60_000 }).trim();

test("publint finds nothing wrong with what is to be bundled", () => {
  execFileSync(program("publint"), ["run", tarball, "--strict"], { stdio: "inherit" });
});

test("bundled by Vite", async ({ page, project }) => {
  await vite({ root: project, logLevel: "silent", build: { outDir: "vite/page" } });
  await expectStaticSite(page, project, join(project, "vite/page"));
  await vite({ root: project, logLevel: "silent", build: { outDir: "vite/server", ssr: "server.js" } });
  expect(run(join(project, "vite/server/server.js"))).toBe("image");
});

test("bundled by webpack", async ({ page, project }) => {
  const webpack = promisify(createRequire(join(home, "package.json"))("webpack"));
  const configuration = (name, target, filename) => ({
    mode: "production",
    context: project,
    target,
    entry: `./${name}.js`,
    output: { path: join(project, "webpack", name), filename, publicPath: "/" },
  });
  const stats = await webpack([configuration("page", "web", "page.js"), configuration("server", "node", "server.cjs")]);
  expect(stats.toJson().errors).toEqual([]);
  await expectStaticSite(page, project, join(project, "webpack/page"));
  expect(run(join(project, "webpack/server/server.cjs"))).toBe("image");
});

for (const bundler of ["turbopack", "webpack"]) {
  test(`bundled by Next.js with ${bundler}`, async ({ page, project }) => {
    test.slow();
    rmSync(join(project, ".next"), { recursive: true, force: true });
    execFileSync(program("next"), ["build", `--${bundler}`], { cwd: project, env, stdio: "pipe" });
    expectNoNodeModule(join(project, ".next/static"));
    const server = spawn(program("next"), ["start", "--hostname=127.0.0.1", "--port=0"], { cwd: project, env });
    try {
      let said = "";
      server.stdout.on("data", (text) => {
        said += text;
      });
      await expect.poll(() => said).toContain("Ready");
      const [url] = said.match(/http:\/\/127\.0\.0\.1:\d+/);
      await expectPage(page, url);
      expect(await (await fetch(`${url}/check`)).text()).toBe("image");
    } finally {
      server.kill();
    }
  });
}
