// A collection on this device.
import type { Answer, Collection, CollectionOptions, LocalStats } from "../../index.js";
import type { CollectionOperations } from "../backend/operations.js";
import { allowOnly, idsOf, text } from "../errors.js";
import { inSteps, pace } from "../pace.js";
import { adding } from "./adding.js";
import { filterJSON, metaJSON, withMeta } from "./json.js";
import type { Link } from "./link.js";
import { matrixOf } from "./matrix.js";
import { checkSpec, profileOf } from "./profiles.js";
import { subjectOf } from "./source.js";

export const searchOptions = ["n", "offset", "radius", "metric", "filter", "candidates", "signal"] as const;

export async function openCollection(link: Link, options: CollectionOptions): Promise<Collection> {
  allowOnly(options, "name", "profile");
  const name = options.name === undefined ? undefined : text("name", options.name);
  if (options.profile !== undefined) checkSpec(options.profile);
  const { key, profile: stored } = await link.call("openCollection", { name, profile: options.profile });
  const profile = await profileOf(link, stored);
  const call = link.methods<CollectionOperations>(key);
  const settle = () => call("maintain", {});
  await settle();

  const searchAll: Collection["searchAll"] = async (given, options = {}) => {
    allowOnly(options, ...searchOptions, "engine", "onProgress");
    const { signal, onProgress, filter, ...settings } = options;
    const all: Answer<LocalStats>[] = [];
    await inSteps([...given], { signal, onProgress }, async (some) => {
      const queries = await Promise.all(some.map((query) => subjectOf(link, query, { profile, signal })));
      const { stats, answers } = await link.methods<CollectionOperations>(key, { signal })("search", {
        ...settings,
        queries,
        filter: filterJSON(filter),
      });
      stats.millis /= some.length;
      if (stats.gpuMillis) stats.gpuMillis /= some.length;
      for (const { results, ...counts } of answers)
        all.push({ results: results.map(withMeta), stats: { ...counts, ...stats } });
    });
    return all;
  };

  return {
    profile,
    ...adding(link, {
      profile,
      settle,
      put: (items) => call("put", { items }),
    }),
    searchAll,
    search: async (query, options) => (await searchAll([query], options))[0] as Answer<LocalStats>,
    matrix: (options = {}) => matrixOf(link, call, profile, options),
    count: () => call("count", {}),

    async remove(ids) {
      await call("remove", { ids: idsOf(ids) });
      await settle();
    },

    async get(id) {
      const item = await call("get", { id: text("id", id) });
      return item && withMeta(item);
    },

    async patch(id, meta) {
      await call("patch", { id: text("id", id), meta: metaJSON(meta) });
      await settle();
    },

    async *list(options = {}) {
      allowOnly(options, "filter");
      const pause = pace();
      for (const item of await call("list", { filter: filterJSON(options.filter) })) {
        await pause();
        yield withMeta(item);
      }
    },

    async duplicates(options = {}) {
      allowOnly(options, "radius", "signal", "onProgress");
      const items = await call("binary", {});
      return link.call("duplicates", { items, profile, radius: options.radius ?? "copy" }, options, [items.buffer]);
    },

    async export() {
      const items = await call("binary", {});
      return link.call("export", { items, profile }, {}, [items.buffer]);
    },

    async close() {
      await call("close", {});
    },
  };
}
