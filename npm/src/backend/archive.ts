// An open export file, on the backend's side.
import type { LongWork, Progress } from "../../index.js";
import { oneAtATime } from "../pace.js";
import type { Modules } from "./modules.js";
import type { ArchiveOperations, Found } from "./operations.js";
import { isFolder, openFolder } from "./pieces.js";
import { type Range, RangedFile } from "./ranges.js";

/** How results so far cross the link. */
export type Round = Progress & { results: Found[] };

export async function openArchiveFile(modules: Modules, source: string | Blob, { signal }: LongWork) {
  const inPieces = typeof source === "string" && isFolder(source);
  const file = inPieces ? await openFolder(source, signal) : new RangedFile(source);
  const opening = { fetch: (ranges: Range[]) => file.read(ranges, signal) };
  // Only the file can say which module it needs.
  let opened = await modules.core.call("openArchive", opening);
  const go = await modules.forSearching(opened.profile);
  if (go !== modules.core) {
    await modules.core.call("closeArchive", { handle: opened.handle });
    opened = await go.call("openArchive", opening);
  }
  const { handle, items, profile } = opened;
  const inTurn = oneAtATime();
  return {
    items,
    profile,
    run: (name: keyof ArchiveOperations, request: object, { signal, onProgress }: LongWork) =>
      inTurn(async () => {
        const start = performance.now();
        const fetch = (ranges: Range[]) => file.read(ranges, signal);
        const soFar = (results: Found[]) => onProgress?.({ done: 0, total: 0, results } as Round);
        const reply = await go.call(name, { ...request, handle, fetch, soFar } as never);
        return name === "searchArchive"
          ? { ...reply, millis: performance.now() - start, fetched: file.fetched }
          : reply;
      }),
  };
}
