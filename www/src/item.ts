import type { Listed, Media, RemoteCollection, Result } from "semblance";

/** A picture, sound or video that can be shown: a file on this device, or an item on the server. */
export interface MediaItem {
  id: string;
  name: string;
  media: Media;
  file?: File;
  remote?: { collection: RemoteCollection; listed: Listed; needsToken: boolean };
}

export type OwnItem = MediaItem & { file: File };

/** A result of a search, with what to show for it. */
export type Found = Result & { item: MediaItem };

export function remoteItem(collection: RemoteCollection, listed: Listed, needsToken: boolean): MediaItem {
  const name = typeof listed.meta.name === "string" ? listed.meta.name : (listed.id.split(/[/\\]/).at(-1) ?? listed.id);
  return { id: listed.id, name, media: collection.profile.media, remote: { collection, listed, needsToken } };
}
