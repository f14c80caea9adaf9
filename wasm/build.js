// Bundles src/ into dist/. The argument is the path of Go's wasm_exec.js.
import { readFile } from "node:fs/promises";
import { build } from "esbuild";

// wasm_exec.js writes to globalThis, and Go reads js.Global() from it: both get a private object.
const runtime = `export default function createGo(globalThis) {
  const fs = { writeSync: (...all) => globalThis.fs.writeSync(...all) };
  ${await readFile(process.argv[2], "utf8")}
  return new globalThis.Go();
}`;

const common = {
  absWorkingDir: import.meta.dirname,
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
  plugins: [
    {
      name: "go",
      setup(builder) {
        builder.onResolve({ filter: /^go:runtime$/ }, ({ path }) => ({ path, namespace: "go" }));
        builder.onLoad({ filter: /./, namespace: "go" }, () => ({ contents: runtime }));
      },
    },
  ],
};

await Promise.all([
  // Each of these is one file, since bundlers differ in what they can split in a worker.
  build({ ...common, entryPoints: ["src/worker.ts", "src/demux.ts"] }),
  build({ ...common, entryPoints: ["src/inline.ts", "src/node.ts"], minify: false }),
  build({ ...common, entryPoints: { semblance: "src/browser.ts" }, external: ["./inline.js"], minify: false }),
]);
