// Groups the copies in a library.
import type { Duplicate, FileToGroup, LongWork, Media, Semblance } from "semblance";
import { forEachConcurrently } from "../concurrency.js";
import type { Entry } from "../library/entry.js";
import type { Library } from "../library/library.js";
import type { Problem } from "../problem.js";
import { Group, type Member } from "./group.js";

export interface Findings {
  groups: Group[];
  scanned: readonly Entry[];
  problems: Problem[];
}

export type Stage = (label: string) => LongWork;

/** Of files with the same bytes, the likeliest original is the oldest, and then the one with the shortest path. */
const originalFirst = (a: Entry, b: Entry) => a.modified - b.modified || a.path.length - b.path.length;

// The library's copy of a picture has a format of its own, so only the name tells the file's.
const lossless = /\.(png|bmp|tiff?)$/i;
/** These often have pages, layers, a sensor's data, subtitles or several soundtracks, which a browser does not show. */
const mayHoldMore = /\.(tiff?|psd|dng|cr[23]|nef|arw|raf|orf|rw2|mkv|ts|m2ts|mts)$/i;

/** Takes one file for each distinct content. */
async function copiesAmong(semblance: Semblance, library: Library, entries: Entry[], media: Media, stage: Stage) {
  if (entries.length < 2) return { found: [], problems: [] };
  const profile = await semblance.profile(`${media}-copy`);
  const { signatures, problems } = await library.signatures.all(entries, profile, stage("Making fingerprints"));
  const byID = new Map(entries.map((entry) => [entry.id, entry]));
  const files: FileToGroup[] = [];
  await forEachConcurrently(signatures, stage("Gathering the files"), async ({ id, ...signature }) => {
    const entry = byID.get(id) as Entry;
    const { width, height, bytes, modified } = entry;
    const picture = (await library.copies(id)).preview;
    const sound = media === "video" ? await soundOf(semblance, library, entry) : undefined;
    const format = { isLossless: lossless.test(entry.path), holdsMore: mayHoldMore.test(entry.path) };
    files.push({ id, signature, picture, sound, width, height, bytes, modified, ...format });
  });
  return { found: await semblance.duplicates(files, stage("Comparing")), problems };
}

/** Of a video that is too large to keep, the library has the fingerprint of its sound. */
async function soundOf(semblance: Semblance, library: Library, entry: Entry): Promise<FileToGroup["sound"]> {
  if (entry.isMute || entry.isAnimation) return null;
  const { recording } = await library.copies(entry.id);
  return recording ?? library.signatures.stored(entry, await semblance.profile("audio-copy"));
}

export async function findDuplicates(semblance: Semblance, library: Library, stage: Stage): Promise<Findings> {
  const scanned = library.entries;
  // Each list has the files of one content, under the id of its first.
  const twins = new Map<string, Entry[]>();
  for (const same of Map.groupBy(scanned, ({ hash }) => hash).values()) {
    same.sort(originalFirst);
    twins.set((same[0] as Entry).id, same);
  }
  const distinct = [...twins.values()].map(([first]) => first as Entry);

  const found: Duplicate[][] = [];
  const problems: Problem[] = [];
  for (const [media, entries] of Map.groupBy(distinct, ({ media }) => media)) {
    const among = await copiesAmong(semblance, library, entries, media, stage);
    found.push(...among.found);
    problems.push(...among.problems);
  }
  const grouped = new Set(found.flat().map(({ id }) => id));
  for (const [id, same] of twins) if (same.length > 1 && !grouped.has(id)) found.push([{ id }]);

  const namesakes = Map.groupBy(scanned, ({ path }) => path);
  const membersOf = ({ id, relation }: Duplicate): Member[] =>
    (twins.get(id) ?? []).map((entry) => ({
      entry,
      isLikeFirst: relation !== "edited",
      hasNamesake: namesakes.get(entry.path)?.length !== 1,
    }));
  const groups = found.map((files) => new Group(files.flatMap(membersOf)));
  groups.sort((a, b) => (a.keeper.entry.path < b.keeper.entry.path ? -1 : 1));
  return { groups, scanned, problems };
}
