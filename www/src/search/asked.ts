// Files that are chosen as queries. They join no library, and are forgotten with the page.
import type { LongWork, Semblance, Signature } from "semblance";
import type { MediaItem } from "../item.js";
import { randomID } from "../library/entry.js";
import { copyOf, inspect, largestRecording } from "../library/inspect.js";
import { checkReadable, errorAbout } from "../problem.js";

/** Back can reach so many earlier queries. */
const mostKept = 20;

const asked = new Map<string, { file: File; item?: MediaItem }>();

/** Returns the id by which to find the file again. */
export function rememberAsked(file: File): string {
  const id = randomID();
  asked.set(id, { file });
  for (const old of [...asked.keys()].slice(0, -mostKept)) asked.delete(old);
  return id;
}

async function itemOf(semblance: Semblance, id: string, chosen: File, work: LongWork): Promise<MediaItem> {
  await checkReadable(chosen);
  const file = chosen.size <= largestRecording ? await copyOf(chosen) : chosen;
  const usual = await semblance.extract(file, work);
  const { media } = usual;
  const { preview, seconds, isAnimation } = await inspect(file, media);
  const signatures = new Map<string, Signature>([[usual.profile, usual]]);
  return {
    key: `file:${id}`,
    name: chosen.name,
    media,
    seconds,
    isAnimation,
    absence: "No preview",
    preview: async () => preview,
    recording: async () => file,
    async signature(profile, work, region) {
      const key = region ? `${profile.name} ${Object.values(region)}` : profile.name;
      try {
        await checkReadable(file);
        const signature = signatures.get(key) ?? (await semblance.extract(file, { profile, region, ...work }));
        signatures.set(key, signature);
        return signature;
      } catch (error) {
        throw errorAbout(chosen.name, error);
      }
    },
  };
}

export async function askedItem(semblance: Semblance, id: string, work: LongWork): Promise<MediaItem | undefined> {
  const found = asked.get(id);
  if (!found) return undefined;
  try {
    found.item ??= await itemOf(semblance, id, found.file, work);
    return found.item;
  } catch (error) {
    throw errorAbout(found.file.name, error);
  }
}
