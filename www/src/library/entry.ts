import type { Media } from "semblance";
import { clock, date, size } from "../ui/format.js";

/** What a file's content says of it. */
export interface Measures {
  width?: number;
  height?: number;
  seconds?: number;
  isAnimation?: boolean;
}

/** What a library knows of a file. */
export interface Entry extends Measures {
  id: string;
  /** From the folder that was chosen, if there was one. A browser tells no more. */
  path: string;
  media: Media;
  /** The SHA-256 of its bytes. */
  hash: string;
  bytes: number;
  modified: number;
  /** When it was added. The files of one choice have the same time. */
  added: number;
  /** Whether it is a video that is known to have no sound. */
  isMute?: boolean;
}

/** What a library keeps of a file's content. */
export interface Copies {
  /** A frame of a video, or the picture itself, shrunk if it is large. */
  preview?: Blob;
  /** A sound or video, unless it is large. */
  recording?: Blob;
}

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);

export function factsOf({ width, height, seconds, bytes, modified }: Entry): string {
  const facts = [width && `${width} × ${height}`, seconds && clock(seconds), size(bytes), modified && date(modified)];
  return facts.filter(Boolean).join(" · ");
}

export function newestFirst(a: Entry, b: Entry): number {
  if (a.added !== b.added) return b.added - a.added;
  return a.path < b.path ? -1 : 1;
}

export const randomID = () => crypto.getRandomValues(new BigUint64Array(1)).join();
