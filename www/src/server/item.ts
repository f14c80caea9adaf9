import type { Listed, RemoteCollection } from "semblance";
import type { MediaItem } from "../item.js";
import type { Connection } from "./connection.js";

/** The items that have been shown, whose names and previews an address does not hold. */
const shown = new Map<string, Listed>();

const keyOf = (collection: RemoteCollection, id: string) => `server:${collection.name}:${id}`;

/** Why a collection's items may have nothing to show. */
export const whyNoPreviews = (connection: Connection) =>
  connection.can("admin")
    ? "The server holds only signatures. It can show a file only if that was indexed from its own disk."
    : "The server shows previews only to a token that can admin, since they give the files away.";

/** An address that the item's own fields give for it. */
export function ownAddressOf({ meta: { url } }: Listed): string | undefined {
  return typeof url === "string" && /^https?:\/\//i.test(url) ? url : undefined;
}

export function serverItem(connection: Connection, collection: RemoteCollection, listed: Listed): MediaItem {
  const { id, meta, preview } = listed;
  const { media } = collection.profile;
  // A player can send no token, and the server keeps its files from other sites' players.
  const canStream = connection.isOwn && !connection.token;
  const fetch = (what: "preview" | "media", signal?: AbortSignal) => collection.fetch(id, what, { signal });
  shown.set(keyOf(collection, id), listed);
  return {
    key: keyOf(collection, id),
    name: typeof meta.name === "string" ? meta.name : (id.split(/[/\\]/).at(-1) ?? id),
    media,
    isSlowToPlay: preview && !canStream,
    absence: "No preview",
    async preview(signal) {
      if (preview) return fetch("preview", signal);
      return media === "image" ? ownAddressOf(listed) : undefined;
    },
    async recording(signal) {
      if (!preview) return ownAddressOf(listed);
      return canStream ? collection.url(id, "media") : fetch("media", signal);
    },
    async signature() {
      const item = await collection.get(id);
      if (!item) throw new Error("That item is no longer on the server.");
      return item.signature;
    },
  };
}

export function serverItemByID(connection: Connection, collection: RemoteCollection, id: string): MediaItem {
  const listed = shown.get(keyOf(collection, id)) ?? { id, meta: {}, preview: connection.can("admin") };
  return serverItem(connection, collection, listed);
}
