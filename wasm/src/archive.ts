// A file of `semblance export`, searched on this device.
import type { Abortable, Archive, Progress } from "../index.js";
import type { Round } from "./archives.js";
import { searchOptions } from "./collection.js";
import { allowOnly, invalid } from "./errors.js";
import { clausesOf, withMeta } from "./json.js";
import type { Link } from "./link.js";
import { isStored, signatureOf } from "./source.js";

export async function openArchive(link: Link, file: string | URL | Blob, options: Abortable): Promise<Archive> {
  allowOnly(options, "signal");
  // The worker would resolve a relative URL against its own.
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  if (!(file instanceof Blob || URL.canParse(file, base))) throw invalid("url", `"${file}" is not a URL`);
  const source = file instanceof Blob ? file : new URL(file, base).href;
  const { handle, items, profile } = await link.call("openArchive", { source }, options);

  return {
    profile,
    items,

    async search(given, options = {}) {
      allowOnly(options, ...searchOptions, "onResults");
      const { signal, onResults, filter, ...settings } = options;
      const query = isStored(given) ? given.id : (await signatureOf(link, given, { profile, signal })).bytes;
      const onProgress = (round: Progress) => onResults?.((round as Round).results.map(withMeta));
      const request = { ...settings, handle, query, filter: clausesOf(filter) };
      const { results, ...stats } = await link.call("searchArchive", request, { signal, onProgress });
      return { results: results.map(withMeta), stats };
    },

    async get(id) {
      const item = await link.call("getFromArchive", { handle, id });
      return item && withMeta(item);
    },

    close: () => link.call("closeArchive", { handle }),
  };
}
