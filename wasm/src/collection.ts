// A collection on this device.
import type { Answer, Collection, CollectionOptions, Engine, LocalStats, LongWork } from "../index.js";
import { adding } from "./adding.js";
import type { Caller, LibraryOperations } from "./core.js";
import { allowOnly, invalid } from "./errors.js";
import { clausesOf, fieldsOf, withMeta } from "./json.js";
import type { Link } from "./link.js";
import { isStored, signatureOf } from "./source.js";

export const searchOptions = ["n", "radius", "metric", "filter", "candidates", "signal"] as const;

/** 1 GiB of distances. */
const mostInMatrix = 16384;
const largestStep = 256;
const stepMillis = 100;

/** Does long work in steps short enough for an abort, or another call, to come between. */
async function inSteps<T>(all: T[], { signal, onProgress }: LongWork, step: (some: T[], first: number) => Promise<void>): Promise<void> {
  for (let done = 0, size = 4; done < all.length; ) {
    signal?.throwIfAborted();
    const [some, start] = [all.slice(done, done + size), performance.now()];
    await step(some, done);
    done += some.length;
    size = Math.ceil(Math.min(largestStep, 4 * size, (size * stepMillis) / (performance.now() - start)));
    onProgress?.({ done, total: all.length });
  }
}

export async function openCollection(link: Link, options: CollectionOptions): Promise<Collection> {
  allowOnly(options, "name", "profile");
  const { library, profile } = await link.call("open", options);
  const until =
    (work: LongWork = {}): Caller<LibraryOperations> =>
    (name, request) =>
      link.call("library", { library, name, request }, work) as never;
  const call = until();
  const settle = () => call("maintain", {});
  await settle();

  const searchAll: Collection["searchAll"] = async (given, options = {}) => {
    allowOnly(options, ...searchOptions, "engine", "onProgress");
    const { signal, onProgress, filter, ...settings } = options;
    const all: Answer<LocalStats>[] = [];
    await inSteps([...given], { signal, onProgress }, async (some) => {
      const queries = await Promise.all(
        some.map(async (q) => (isStored(q) ? q.id : (await signatureOf(link, q, { profile, signal })).bytes)),
      );
      const { stats, answers } = await until({ signal })("search", { ...settings, queries, filter: clausesOf(filter) });
      stats.millis /= some.length;
      if (stats.gpuMillis) stats.gpuMillis /= some.length;
      for (const { results, ...counts } of answers) all.push({ results: results.map(withMeta), stats: { ...counts, ...stats } });
    });
    return all;
  };

  return {
    profile,
    ...adding(link, {
      profile,
      settle,
      put: (items) => call("put", { items: items.map((item) => ({ ...item, fields: fieldsOf(item.meta) })) }),
    }),
    searchAll,
    search: async (query, options) => (await searchAll([query], options))[0] as Answer<LocalStats>,
    count: () => call("count", {}),

    async remove(id) {
      await call("remove", { ids: [id] });
      await settle();
    },

    async get(id) {
      const item = await call("get", { id });
      return item && withMeta(item);
    },

    async *list() {
      for (const item of await call("list", {})) yield withMeta(item);
    },

    async duplicates(options = {}) {
      allowOnly(options, "radius", "signal", "onProgress");
      const items = await call("export", {});
      return link.call("duplicates", { items, profile, radius: options.radius ?? "copy" }, options, [items.buffer]);
    },

    async matrix(options = {}) {
      allowOnly(options, "ids", "engine", "signal", "onProgress");
      const ids = options.ids ? [...options.ids] : (await call("list", {})).map(({ id }) => id);
      if (ids.length > mostInMatrix) throw invalid("ids", `has ${ids.length} items; the limit of a matrix is ${mostInMatrix}`);
      if (new Set(ids).size < ids.length) throw invalid("ids", "names an item twice");
      const distances = new Float32Array(ids.length ** 2);
      let engine: Engine = "simd";
      await inSteps(ids, options, async (rows, first) => {
        const part = await until({ signal: options.signal })("matrix", { rows, columns: ids, engine: options.engine });
        distances.set(new Float32Array(part.distances.buffer), first * ids.length);
        engine = part.stats.engine;
      });
      // The two orders of a pair round differently.
      for (let i = 0; i < ids.length; i++) {
        for (let j = 0; j < i; j++) distances[i * ids.length + j] = distances[j * ids.length + i] as number;
      }
      return { ids, distances, engine };
    },

    async close() {
      await call("close", {});
    },
  };
}
