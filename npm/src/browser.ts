import type * as api from "../index.js";
import { Link } from "./api/link.js";
import { semblanceOver } from "./api/semblance.js";
import { allowOnly, invalid, SemblanceError } from "./errors.js";

export { SemblanceError };

const usualMostWorkers = 4;

/** The address of a script that only imports worker.js. */
let importer: string | undefined;

// Bundlers find the package's files by this exact form of `new URL`, and copy them as they are.
const files = () => ({
  worker: new URL("./worker.js", import.meta.url).href,
  core: new URL("./semblance.wasm", import.meta.url).href,
  extras: new URL("./extras.wasm", import.meta.url).href,
  demux: new URL("./demux.js", import.meta.url).href,
});

/** A bundler may give a path, which a worker would resolve against its own address. */
const absolute = (file: string) => new URL(file, globalThis.document?.baseURI ?? location.href).href;

/** A worker's script must have the page's origin, but may import one that has another. */
function startWorker(script: string): Worker {
  const options: WorkerOptions = { type: "module", name: "semblance" };
  if (new URL(script).origin === location.origin) return new Worker(script, options);
  importer ??= URL.createObjectURL(new Blob([`import ${JSON.stringify(script)};`], { type: "text/javascript" }));
  return new Worker(importer, options);
}

function inWorker(link: Link): Worker {
  const worker = startWorker(absolute(files().worker));
  worker.onmessage = ({ data }) => link.receive(data);
  worker.onerror = ({ message }) =>
    link.close(new SemblanceError("load-failed", `the worker failed: ${message ?? "its script could not be loaded"}`));
  return worker;
}

export const initialize: typeof api.initialize = async (options = {}) => {
  allowOnly(options, "worker", "maxWorkers", "gpu");
  const { worker = true, maxWorkers = Math.min(usualMostWorkers, navigator.hardwareConcurrency) } = options;
  if (!Number.isInteger(maxWorkers) || maxWorkers < 1)
    throw invalid("maxWorkers", "must be a whole number, at least 1");
  const { core, extras, demux } = files();
  const settings = { gpu: options.gpu ?? true, core: absolute(core), extras: absolute(extras), demux: absolute(demux) };
  const link = worker
    ? Link.start(settings, inWorker, maxWorkers)
    : Link.start(settings, (await import("./inline.js")).inThread);
  return semblanceOver(await link);
};
