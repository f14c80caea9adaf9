import type * as api from "../index.js";
import { Link } from "./api/link.js";
import { semblanceOver } from "./api/semblance.js";
import { allowOnly, invalid, SemblanceError } from "./errors.js";
import { inThread } from "./inline.js";

export { SemblanceError };

export const initialize: typeof api.initialize = async (options = {}) => {
  allowOnly(options, "worker", "maxWorkers", "gpu");
  if (options.worker) throw invalid("worker", "Node has no Web Workers; initialize inside a worker thread of your own");
  // Bundlers take `new URL(name, import.meta.url)` for a page's asset, and move it to the public folder.
  // The variable hides that form from webpack, and the comments from Turbopack.
  const here = import.meta.url;
  const files = {
    core: new URL(/* turbopackIgnore: true */ "./node.wasm", here).href,
    demux: new URL(/* turbopackIgnore: true */ "./demux.js", here).href,
  };
  return semblanceOver(await Link.start({ gpu: options.gpu ?? true, ...files }, inThread));
};
