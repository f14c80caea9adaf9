// Adding to a collection, here or on a server.
import type { Added, Entry, Label, Profile, Searchable, Source } from "../../index.js";
import type { Labelled } from "../backend/operations.js";
import { allowOnly, coded, invalid, SemblanceError } from "../errors.js";
import { isObject, labelled } from "./json.js";
import type { Link } from "./link.js";
import { bytesOf, isPlain } from "./source.js";

export interface Destination {
  profile: Profile;
  /** Stores all the items or none. */
  put(items: Labelled[], signal?: AbortSignal): Promise<unknown>;
  /** Follows the last `put` of a call. */
  settle?(): Promise<unknown>;
}

const batchItems = 512;
const batchBytes = 4 << 20;

const labelOf = (source: Entry): Label => (isPlain(source) ? (source as Label) : {});
const sourceOf = (entry: Entry) => (isObject(entry) && "source" in entry ? entry.source : (entry as Source));

async function gather(given: Iterable<Entry> | AsyncIterable<Entry>, signal?: AbortSignal): Promise<Entry[]> {
  if (isObject(given) && Symbol.iterator in given) return [...given];
  if (!isObject(given) || !(Symbol.asyncIterator in given))
    throw invalid("entries", "must be an array, or another iterable");
  const entries: Entry[] = [];
  for await (const entry of given) {
    signal?.throwIfAborted();
    entries.push(entry);
  }
  return entries;
}

export function adding(link: Link, { profile, put, settle }: Destination): Pick<Searchable, "add" | "addAll"> {
  return {
    async add(source, options = {}) {
      allowOnly(options, "id", "meta", "signal");
      const { signal, id = labelOf(source).id, meta = labelOf(source).meta } = options;
      const item = labelled(await bytesOf(link, source, { profile, signal }), { id, meta });
      await put([item], signal);
      await settle?.();
      return item.id;
    },

    async addAll(given, options = {}) {
      allowOnly(options, "signal", "onProgress");
      const entries = await gather(given, options.signal);
      const stop = new AbortController();
      const signal = AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]);
      const added: Added = { ids: entries.map(() => undefined), failures: [] };
      type Numbered = { index: number; item: Labelled };

      async function store(batch: Numbered[]): Promise<void> {
        const [first] = batch;
        if (!first) return;
        try {
          await put(
            batch.map(({ item }) => item),
            signal,
          );
          for (const { index, item } of batch) added.ids[index] = item.id;
        } catch (error) {
          if (!(error instanceof SemblanceError) || error.code !== "invalid-input") throw error;
          if (batch.length === 1) {
            added.failures.push({ index: first.index, error });
            return;
          }
          // Halving finds the items at fault, and stores the rest.
          await store(batch.slice(0, batch.length >> 1));
          await store(batch.slice(batch.length >> 1));
        }
      }

      const extract = (entry: Entry) =>
        bytesOf(link, sourceOf(entry), { profile, signal })
          .then((bytes) => labelled(bytes, labelOf(entry)))
          .catch((cause) => coded("internal", cause));

      // Twice what can run, so that one slow file leaves no worker idle.
      const filesAtOnce = 2 * link.extractors.capacity;
      const ahead = entries.slice(0, filesAtOnce).map(extract);
      let batch: Numbered[] = [];
      let bytes = 0;
      try {
        for (let index = 0; index < entries.length; index++) {
          const item = await (ahead.shift() as ReturnType<typeof extract>);
          signal.throwIfAborted();
          if (index + filesAtOnce < entries.length) ahead.push(extract(entries[index + filesAtOnce] as Entry));
          if (!(item instanceof SemblanceError)) {
            batch.push({ index, item });
            bytes += item.bytes.length + item.meta.length;
          } else if (item.code === "closed") throw item;
          else added.failures.push({ index, error: item });
          if (batch.length === batchItems || bytes > batchBytes || ahead.length === 0) {
            await store(batch);
            batch = [];
            bytes = 0;
          }
          options.onProgress?.({ done: index + 1, total: entries.length });
        }
      } finally {
        stop.abort();
      }
      await settle?.();
      added.failures.sort((a, b) => a.index - b.index);
      return added;
    },
  };
}
