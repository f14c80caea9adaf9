import type * as api from "../index.js";
import { Link } from "./api/link.js";
import { semblanceOver } from "./api/semblance.js";
import { allowOnly, invalid, SemblanceError } from "./errors.js";
import { inThread } from "./inline.js";

export { SemblanceError };

export const initialize: typeof api.initialize = async (options = {}) => {
  allowOnly(options, "worker", "maxWorkers", "gpu");
  if (options.worker) throw invalid("worker", "Node has no Web Workers; initialize inside a worker thread of your own");
  const files = {
    core: new URL("./node.wasm", import.meta.url).href,
    demux: new URL("./demux.js", import.meta.url).href,
  };
  return semblanceOver(await Link.start({ gpu: options.gpu ?? true, ...files }, inThread));
};
