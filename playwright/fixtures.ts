import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test as base } from "@playwright/test";

export { expect } from "@playwright/test";

export const root = join(import.meta.dirname, "..");
const binary = join(root, "bin/semblance");
const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

const { version } = JSON.parse(readFileSync(join(root, "npm/package.json"), "utf8"));
export const tarball = join(root, `dist/semblance-${version}.tgz`);

export const cli = (...args) => execFileSync(binary, args, { maxBuffer: 1 << 28, stdio: "pipe" });

/** Serves files by path, under the strictest policy that the package promises to work with. */
export async function serveFiles(fileAt) {
  const server = createServer(async ({ url, headers }, response) => {
    const { pathname, search } = new URL(url, "http://localhost");
    const path = pathname.replace(/\/$/, "/index.html");
    response.setHeader("Content-Type", types[extname(path)] ?? "application/octet-stream");
    response.setHeader("Content-Security-Policy", "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'");
    const found = fileAt(decodeURIComponent(path));
    if (!existsSync(found))
      return path === "/index.html"
        ? response.end("<!doctype html><title>Blank</title>")
        : response.writeHead(404).end();
    const [start, end] = (search !== "?no-ranges" && headers.range?.match(/\d+/g).map(Number)) || [];
    const body = await buffer(createReadStream(found, { start, end }));
    if (end) response.writeHead(206, { "Content-Range": `bytes ${start}-${start + body.length - 1}/*` });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** Runs `semblance serve`, on a free port unless it is given an address. */
export async function startServer(data, variables = {}, address = "127.0.0.1:0") {
  const env = { ...process.env, ...variables };
  const child = spawn(binary, ["serve", "--data", data, "--listen", address], { env });
  const url = await new Promise((resolve, reject) => {
    let said = "";
    const hear = (text) => {
      said += text;
      const found = said.match(/http:\/\/[\w.]+:\d+/);
      if (found) resolve(found[0]);
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    child.on("exit", () => reject(new Error(said)));
  });
  return { url, child, close: () => child.kill() };
}

export const test = base.extend({
  /** A folder for the media that tests make. The site serves it as /media. */
  folder: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const folder = mkdtempSync(join(tmpdir(), "semblance-"));
      await use(folder);
      rmSync(folder, { recursive: true });
    },
    { scope: "worker" },
  ],

  site: [
    async ({ folder }, use) => {
      const site = await serveFiles((path) =>
        path.startsWith("/media/") ? join(folder, path.slice(7)) : join(root, "npm/dist", path),
      );
      await use(site.url);
      site.close();
    },
    { scope: "worker" },
  ],

  /** A blank page with the package as `library`. */
  blank: async ({ page, site }, use) => {
    await page.goto(site);
    await page.evaluate(async () => {
      window.library = await import("/semblance.js");
    });
    await use(page);
  },

  /** Calls a function in the page with the package, started as by default, and an argument. */
  inPage: async ({ blank }, use) => {
    const semblance = await blank.evaluateHandle(() => library.initialize());
    await use((work, argument) => semblance.evaluate(work, argument));
  },
});
