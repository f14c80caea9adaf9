import type * as api from "../index.js";
import { Link } from "./api/link.js";
import { semblanceOver } from "./api/semblance.js";
import { allowOnly, invalid, SemblanceError } from "./errors.js";

export { SemblanceError };

const usualMostWorkers = 4;

// Bundlers find the package's files by these exact forms of `new URL`.
function inWorker(link: Link): Worker {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module", name: "semblance" });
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
  const settings = {
    gpu: options.gpu ?? true,
    core: new URL("./semblance.wasm", import.meta.url).href,
    extras: new URL("./extras.wasm", import.meta.url).href,
    demux: new URL("./demux.js", import.meta.url).href,
  };
  const link = worker
    ? Link.start(settings, inWorker, maxWorkers)
    : Link.start(settings, (await import("./inline.js")).inThread);
  return semblanceOver(await link);
};
