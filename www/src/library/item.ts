import type { MediaItem } from "../item.js";
import { errorAbout } from "../problem.js";
import { type Entry, nameOf } from "./entry.js";
import type { Library } from "./library.js";

export const keyOf = (library: Library, id: string) => `${library.name}:${id}`;

export function libraryItem(library: Library, entry: Entry): MediaItem {
  return {
    key: keyOf(library, entry.id),
    name: nameOf(entry.path),
    media: entry.media,
    seconds: entry.seconds,
    isAnimation: entry.isAnimation,
    absence: entry.media === "image" ? "No preview" : "Too large to keep. Add it again to play it.",
    preview: async () => (await library.copies(entry.id)).preview,
    recording: async () => (await library.copies(entry.id)).recording,
    signature: (profile, work, region) =>
      library.signatures.of(entry, profile, work, region).catch((error) => {
        throw errorAbout(entry.path, error);
      }),
  };
}
