// A file of `semblance export`, searched on this device.
import type { Abortable, Archive, ArchiveStats, Progress } from "../../index.js";
import type { Round } from "../backend/archive.js";
import type { ArchiveOperations } from "../backend/operations.js";
import { allowOnly, text, urlOf } from "../errors.js";
import { searchOptions } from "./collection.js";
import { filterJSON, withMeta } from "./json.js";
import type { Link } from "./link.js";
import { profileOf } from "./profiles.js";
import { download, subjectOf } from "./source.js";

/** The first pages are small, for a caller who wants only a few items. */
const firstPage = 64;
const largestPage = 4096;

export async function openArchive(link: Link, file: string | URL | Blob, options: Abortable): Promise<Archive> {
  allowOnly(options, "signal");
  // The worker would resolve a relative URL against its own.
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  const url = file instanceof Blob ? file : urlOf(file, base).href;
  const source = typeof url === "string" && url.startsWith("file:") ? await download(url) : url;
  const { key, items, profile: stored } = await link.call("openArchive", { source }, options);
  const profile = await profileOf(link, stored);
  const call = link.methods<ArchiveOperations>(key);

  return {
    profile,
    items,

    async search(given, options = {}) {
      allowOnly(options, ...searchOptions, "onResults");
      const { signal, onResults, filter, ...settings } = options;
      const onProgress = (round: Progress) => onResults?.((round as Round).results.map(withMeta));
      const request = {
        ...settings,
        query: await subjectOf(link, given, { profile, signal }),
        filter: filterJSON(filter),
      };
      const { results, ...stats } = await link.methods<ArchiveOperations>(key, { signal, onProgress })(
        "searchArchive",
        request,
      );
      return { results: results.map(withMeta), stats: stats as ArchiveStats };
    },

    async get(id) {
      const item = await call("getFromArchive", { id: text("id", id) });
      return item && withMeta(item);
    },

    async *list(options = {}) {
      allowOnly(options, "filter");
      const filter = filterJSON(options.filter);
      let first = 0;
      for (let n = firstPage; first < items; n = Math.min(4 * n, largestPage)) {
        yield* (await call("pageOfArchive", { first, n, filter })).map(withMeta);
        first += n;
      }
    },

    async close() {
      await call("closeArchive", {});
    },
  };
}
