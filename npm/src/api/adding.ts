// Adding to a collection, here or on a server.
import type { Added, Entry, Label, Profile, Searchable, Source } from "../../index.js";
import type { Labelled } from "../backend/operations.js";
import { allowOnly, coded, invalid, SemblanceError } from "../errors.js";
import { scoped } from "../pace.js";
import { isObject, isPlain, labelled } from "./json.js";
import type { Link } from "./link.js";
import { bytesOf } from "./source.js";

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

/** An item, with its place among the entries. */
interface Numbered {
  index: number;
  item: Labelled;
}

/** Stores a batch, and notes what became of each item. */
async function store(to: Destination, batch: Numbered[], added: Added, signal: AbortSignal): Promise<void> {
  const [first] = batch;
  if (!first) return;
  const items = batch.map(({ item }) => item);
  try {
    await to.put(items, signal);
    for (const { index, item } of batch) added.ids[index] = item.id;
  } catch (error) {
    if (!(error instanceof SemblanceError) || error.code !== "invalid-input") throw error;
    if (batch.length === 1) {
      added.failures.push({ index: first.index, error });
      return;
    }
    // Halving finds the items at fault, and stores the rest.
    const half = batch.length >> 1;
    await store(to, batch.slice(0, half), added, signal);
    await store(to, batch.slice(half), added, signal);
  }
}

/** Yields each entry's item, or its error, in order, while later entries are being extracted. */
async function* extracted(link: Link, entries: Entry[], profile: Profile, signal: AbortSignal) {
  const extract = (entry: Entry) =>
    bytesOf(link, sourceOf(entry), { profile, signal, toStore: true })
      .then((bytes) => labelled(bytes, labelOf(entry)))
      .catch((cause) => coded("internal", cause));
  // Twice what can run, so that one slow file leaves no worker idle.
  const filesAtOnce = 2 * link.extractors.capacity;
  const ahead = entries.slice(0, filesAtOnce).map(extract);
  for (let index = 0; index < entries.length; index++) {
    const item = await (ahead.shift() as ReturnType<typeof extract>);
    signal.throwIfAborted();
    if (index + filesAtOnce < entries.length) ahead.push(extract(entries[index + filesAtOnce] as Entry));
    yield { index, item };
  }
}

export function adding(link: Link, to: Destination): Pick<Searchable, "add" | "addAll"> {
  return {
    async add(source, options = {}) {
      allowOnly(options, "id", "meta", "signal");
      const { signal, id = labelOf(source).id, meta = labelOf(source).meta } = options;
      const item = labelled(await bytesOf(link, source, { profile: to.profile, signal, toStore: true }), { id, meta });
      await to.put([item], signal);
      await to.settle?.();
      return item.id;
    },

    async addAll(given, options = {}) {
      allowOnly(options, "signal", "onProgress");
      const entries = await gather(given, options.signal);
      const added: Added = { ids: entries.map(() => undefined), failures: [] };
      await scoped(options.signal, async (signal) => {
        let batch: Numbered[] = [];
        let bytes = 0;
        for await (const { index, item } of extracted(link, entries, to.profile, signal)) {
          if (item instanceof SemblanceError) {
            if (item.code === "closed") throw item;
            added.failures.push({ index, error: item });
          } else {
            batch.push({ index, item });
            bytes += item.bytes.length + item.meta.length;
          }
          if (batch.length === batchItems || bytes > batchBytes || index === entries.length - 1) {
            await store(to, batch, added, signal);
            batch = [];
            bytes = 0;
          }
          options.onProgress?.({ done: index + 1, total: entries.length });
        }
      });
      await to.settle?.();
      added.failures.sort((a, b) => a.index - b.index);
      return added;
    },
  };
}
