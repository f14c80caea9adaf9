// Bundles src/ into dist/. The argument is the path of Go's runtime, as the Makefile wraps it.
import { resolve } from "node:path";
import { build } from "esbuild";

const common = {
  absWorkingDir: import.meta.dirname,
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  // The oldest browsers that have WebAssembly's SIMD, module workers, OffscreenCanvas and isWellFormed.
  target: ["chrome112", "firefox119", "safari16.4"],
  logLevel: "warning",
  alias: { "go-runtime": resolve(process.argv[2]) },
};

await Promise.all([
  // Each of these is one file, since bundlers differ in what they can split in a worker.
  build({ ...common, entryPoints: { worker: "src/worker.ts", demux: "src/backend/demux.ts" } }),
  // Minifying would drop the comments that tell bundlers to leave an import or a URL alone.
  build({ ...common, entryPoints: ["src/inline.ts", "src/node.ts"], minify: false }),
  build({ ...common, entryPoints: { semblance: "src/browser.ts" }, external: ["./inline.js"] }),
]);
