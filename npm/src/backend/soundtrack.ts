// The sound of a video that is being grouped with its copies.
import type { Bytes, FileToGroup } from "../../index.js";
import { SemblanceError } from "../errors.js";
import { Extraction } from "./extract.js";
import type { Modules } from "./modules.js";
import { mayBeAnimated } from "./picture.js";

/** Gives its binary fingerprint, or null if it has no sound, or undefined if that is not known. */
export async function soundtrackOf(
  modules: Modules,
  sound: FileToGroup["sound"],
  signal: AbortSignal | undefined,
): Promise<Bytes | null | undefined> {
  if (!sound) return sound;
  if (!(sound instanceof Blob)) return sound.bytes;
  if (await mayBeAnimated(sound)) return null;
  const profile = await modules.core.call("profile", { profile: "audio-copy" });
  try {
    return (await new Extraction(modules, { profile }, { signal }).run({ file: sound })).bytes;
  } catch (error) {
    if (!(error instanceof SemblanceError) || error.code !== "unsupported-media") throw error;
    return error.isMute ? null : undefined;
  }
}
