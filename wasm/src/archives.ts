// The files of `semblance export`, on the engine's side.
import type { Bytes, Item, LongWork, Match, Progress, SearchOptions } from "../index.js";
import { SemblanceError } from "./errors.js";
import type { Modules } from "./extract.js";
import { type Range, RangedFile } from "./ranges.js";

export type Found = Match & { id: string; meta: string };
/** How results so far cross the link. */
export type Round = Progress & { results: Found[] };

type Search = { query: string | Bytes; filter: [string, string[]][] } & Omit<SearchOptions, "signal" | "filter">;
type Fetching = { fetch(ranges: Range[]): Promise<Uint8Array[]> };
type Handle = { handle: number };

export interface ArchiveOperations {
  openArchive(request: Fetching): Handle & { items: number; profile: string };
  searchArchive(request: Handle & Fetching & Search & { soFar(results: Found[]): void }): {
    items: number;
    exactDistances: number;
    results: Found[];
  };
  getFromArchive(request: Handle & Fetching & { id: string }): (Omit<Item, "meta"> & { meta: string }) | undefined;
  closeArchive(request: Handle): null;
}

export function archives({ core, extras }: Modules) {
  const open = new Map<number, { file: RangedFile; queue: Promise<unknown> }>();

  /** Runs work after all that came before it on the same file. */
  function inTurn<T>(handle: number, { signal }: LongWork, work: (fetching: Fetching, file: RangedFile) => Promise<T>): Promise<T> {
    const found = open.get(handle);
    if (!found) throw new SemblanceError("closed", "the archive has been closed");
    const reply = found.queue.then(() => work({ fetch: (ranges) => found.file.read(ranges, signal) }, found.file));
    found.queue = reply.catch(() => {});
    return reply;
  }

  return {
    async openArchive({ source }: { source: string | Blob }, { signal }: LongWork) {
      const [go, file] = [await extras(), new RangedFile(source)];
      const { handle, items, profile } = await go.call("openArchive", { fetch: (ranges) => file.read(ranges, signal) });
      open.set(handle, { file, queue: Promise.resolve() });
      // The module that extracts may be another, and must know the profile too.
      return { handle, items, profile: await core.call("profile", { profile: await go.call("profile", { profile }) }) };
    },

    searchArchive: (request: Handle & Search, work: LongWork) =>
      inTurn(request.handle, work, async (fetching, file) => {
        const start = performance.now();
        const soFar = (results: Found[]) => work.onProgress?.({ done: 0, total: 0, results } as Round);
        const answer = await (await extras()).call("searchArchive", { ...request, ...fetching, soFar });
        return { ...answer, millis: performance.now() - start, fetched: file.fetched };
      }),

    getFromArchive: (request: Handle & { id: string }, work: LongWork) =>
      inTurn(request.handle, work, async (fetching) => (await extras()).call("getFromArchive", { ...request, ...fetching })),

    async closeArchive(request: Handle) {
      if (!open.has(request.handle)) return;
      const closing = inTurn(request.handle, {}, async () => (await extras()).call("closeArchive", request));
      open.delete(request.handle);
      await closing;
    },
  };
}
