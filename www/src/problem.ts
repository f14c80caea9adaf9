// Why a file could not be used, and what to do about it.
import { SemblanceError } from "semblance";
import { messageOf } from "./ui/format.js";

export interface Problem {
  name: string;
  /** The cause, and then the remedy. */
  message: string;
}

function explain(error: unknown): string {
  const name = error instanceof DOMException ? error.name : "";
  if (name === "NotFoundError" || name === "NotReadableError") {
    return "It has been moved, changed or deleted since it was chosen. Choose it again.";
  }
  if (name === "QuotaExceededError") {
    return "The browser has no room left for it. Remove some items, or free some space on this device.";
  }
  const message = messageOf(error);
  if (!(error instanceof SemblanceError) || error.code !== "unsupported-media") return message;
  if (/is empty/.test(message)) return `${message} Look for a whole copy of it.`;
  if (/damaged/.test(message)) return `${message} If another program opens it, save it again from there.`;
  return `${message} Convert it to JPEG, MP3 or MP4, or use the semblance command, which reads more formats.`;
}

export const problemOf = (name: string, error: unknown): Problem => ({ name, message: explain(error) });

/** An error that names its file. */
export const errorAbout = (name: string, cause: unknown) => new Error(`${name}: ${explain(cause)}`, { cause });

/** Fails with the browser's own reason if a file has gone from the disk, which a decoder would call damage. */
export async function checkReadable(file: Blob): Promise<void> {
  await file.slice(0, 1).arrayBuffer();
}
