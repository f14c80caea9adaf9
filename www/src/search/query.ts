// A query, and the places in which it can be looked for.
import type { LongWork, Media, RemoteCollection } from "semblance";
import type { MediaItem } from "../item.js";
import { libraryItem } from "../library/item.js";
import type { Library } from "../library/library.js";
import { serverItemByID } from "../server/item.js";
import type { Services } from "../services.js";
import { mediaNames } from "../ui/format.js";
import { askedItem } from "./asked.js";

export interface Query {
  item: MediaItem;
  library?: Library;
  /** A server's item has no file here, so it can be looked for only in its own collection. */
  stored?: { collection: RemoteCollection; id: string };
}

export type Place = { key: string; label: string; media: Media } & (
  | { library: Library; collection?: undefined }
  | { library?: undefined; collection: RemoteCollection }
);

/** Finds the item that has a key. It gives undefined for a server's while the server is not ready. */
export async function queryOf(services: Services, key: string, work: LongWork): Promise<Query | undefined> {
  const { semblance, connection } = services;
  const [source, name = "", ...rest] = key.split(":");
  await Promise.all([services.library.opened, services.samples.opened]);
  if (source === "library" || source === "samples") {
    const library = services[source];
    const entry = library.entry(name);
    if (!entry) throw new Error("The file of this search is no longer in the library.");
    return { item: libraryItem(library, entry), library };
  }
  if (source === "server") {
    const collection = connection.collections.find((each) => each.name === name);
    if (!collection && connection.status !== "ready") return undefined;
    if (!collection || !connection.can("search")) throw new Error(`This token cannot search a collection "${name}".`);
    const id = rest.join(":");
    return { item: serverItemByID(connection, collection, id), stored: { collection, id } };
  }
  const item = await askedItem(semblance, name, work);
  if (!item) throw new Error("The app does not keep the files that you search with. Choose it again.");
  return { item };
}

const serverPlace = (collection: RemoteCollection): Place => ({
  key: `server:${collection.name}`,
  label: `Server: ${collection.name}`,
  media: collection.profile.media,
  collection,
});

function libraryPlace(library: Library, media: Media): Place {
  const label = library.name === "samples" ? "The samples" : `Your ${mediaNames[media]}s`;
  return { key: `${library.name}:${media}`, label, media, library };
}

/** The likeliest comes first. There is always one. */
export function placesFor({ library, samples, connection }: Services, query: Query): [Place, ...Place[]] {
  if (query.stored) return [serverPlace(query.stored.collection)];
  const { media } = query.item;
  // A still picture can also be looked for in videos.
  const kinds: Media[] = media === "image" ? [media, "video"] : [media];
  const collections = connection.can("search") ? connection.collections : [];
  const places = kinds.flatMap((kind) => {
    const holders = collections.filter(({ profile, items }) => profile.media === kind && items > 0);
    const usualFirst = holders.toSorted((a, b) => Number(b.name === kind) - Number(a.name === kind));
    const holds = (each: Library) => each.entries.some((entry) => entry.media === kind);
    const own = holds(library) ? [libraryPlace(library, kind)] : [];
    const tried = holds(samples) ? [libraryPlace(samples, kind)] : [];
    const remote = usualFirst.map(serverPlace);
    return query.library === samples ? [...tried, ...own, ...remote] : [...own, ...remote, ...tried];
  });
  const [first = libraryPlace(library, media), ...others] = places;
  return [first, ...others];
}
