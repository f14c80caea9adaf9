// The snippets of the docs, as they are written.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cli, expect, root, serveFiles, startServer, test } from "./fixtures";
import { convert, detailed } from "./media";

const snippets = (page, language) =>
  Array.from(
    readFileSync(join(root, "docs", page), "utf8").matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs")),
    ([, code]) => code,
  );

/** What the snippets take for granted. Each is put in a block within the last, where it may declare a name again. */
const prelude = `
  import { initialize } from "/dist/semblance.js";
  const semblance = await initialize();
  const files = await Promise.all([0, 1, 2].map(async (i) => (await fetch("photos/" + i + ".jpg")).blob()));
  const [file, otherFile] = files;
  const otherSignature = await semblance.extract(otherFile);
  const [signal, onProgress, show, token] = [AbortSignal.timeout(60000), () => {}, () => {}, undefined];
  export const found = [];`;

test.use({ bypassCSP: true });

test("every snippet of the JavaScript, static and WebGPU pages runs", async ({ page, context, folder }) => {
  const [cwd, data] = [join(folder, "docs"), join(folder, "docs/data")];
  mkdirSync(join(cwd, "site"), { recursive: true });
  // They are copies, so that a search for copies has results.
  const photo = detailed(join(cwd, "photos/0.jpg"), 1);
  convert(join(cwd, "photos/1.jpg"), [photo, "-flop"]);
  convert(join(cwd, "photos/2.jpg"), [photo, "-resize", "80%"]);
  const commands = snippets("static.md", "sh").filter((code) => code.startsWith("semblance"));
  // Once there are two collections, a command has to name one.
  for (const code of commands.toSorted((a, b) => a.includes("import") - b.includes("import"))) {
    execFileSync("sh", ["-ec", code], {
      cwd,
      stdio: "pipe",
      env: { SEMBLANCE_DATA: data, PATH: join(root, "bin") + delimiter + process.env.PATH },
    });
  }
  expect(readdirSync(join(cwd, "site/near"))).toHaveLength(4);
  cli("import", join(cwd, "image.sma"), "-c", "products", "--data", data);

  const code = [...snippets("javascript.md", "js").slice(1), ...snippets("static.md", "js")];
  const blocks = [
    ...code,
    `const [collection, query] = [restored, file];`,
    ...snippets("webgpu.md", "js").map((text) => `{${text}}`),
  ].map(
    (text) => `{ ${text.replace(/^import .*/m, "")} ${text.includes("{ results") ? "found.push(results.length);" : ""}`,
  );
  writeFileSync(join(cwd, "snippets.js"), prelude + blocks.join("\n") + "}".repeat(blocks.length));
  const site = await serveFiles((path) =>
    path.startsWith("/dist/") ? join(root, "npm", path) : join(cwd, path.endsWith(".sma") ? "site/photos.sma" : path),
  );
  const server = await startServer(data);
  try {
    await context.route("https://search.example/**", async (route, request) => {
      const url = request.url().replace("https://search.example", server.url);
      const answer = await fetch(url, {
        method: request.method(),
        body: request.postDataBuffer(),
        headers: { "Content-Type": "application/octet-stream" },
      });
      await route.fulfill({
        status: answer.status,
        body: await answer.text(),
        headers: { "Access-Control-Allow-Origin": "*" },
      });
    });
    await page.goto(site.url);
    expect(await page.evaluate(async () => (await import("/snippets.js")).found)).toEqual([2, 3, 3, 3]);
  } finally {
    for (const started of [site, server]) started.close();
  }
});
