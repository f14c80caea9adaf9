// The visitor's own files. They stay in this tab, and are forgotten with it.
import type { Collection, LongWork, Media, Profile, ProfileSpec, Semblance, Signature } from "semblance";
import { messageOf } from "./format.js";
import type { MediaItem, OwnItem } from "./item.js";

export interface Failure {
  name: string;
  message: string;
}

/** Enough to keep the package's workers busy, and few enough that a search need not queue for long. */
const filesAtOnce = 8;

/** Works through a list, several at a time. */
async function forEachConcurrently<T>(
  all: T[],
  { signal, onProgress }: LongWork,
  work: (one: T) => Promise<unknown>,
): Promise<void> {
  const left = all.values();
  let done = 0;
  const worker = async () => {
    for (const one of left) {
      signal?.throwIfAborted();
      await work(one);
      onProgress?.({ done: ++done, total: all.length });
    }
  };
  await Promise.all(Array.from({ length: filesAtOnce }, worker));
}

export class OwnFiles {
  readonly items = new Map<string, OwnItem>();
  closed = false;
  readonly #semblance: Semblance;
  /** By file, then by the name of the profile. */
  readonly #signatures = new WeakMap<File, Map<string, Signature>>();
  readonly #collections = new Map<string, Promise<{ collection: Collection; held: Set<string> }>>();
  readonly #seen = new Map<string, OwnItem>();

  constructor(semblance: Semblance) {
    this.#semblance = semblance;
  }

  of(media: Media): OwnItem[] {
    return [...this.items.values()].filter((item) => item.media === media);
  }

  /** Reads files, and returns those that are media. After an abort, it returns those that were read. */
  async add(
    files: File[],
    profiles: Partial<Record<Media, ProfileSpec>>,
    work: LongWork,
  ): Promise<{ added: OwnItem[]; failures: Failure[] }> {
    const read = new Map<File, OwnItem>();
    const failures: Failure[] = [];
    const keyOf = (file: File) => `${file.size} ${file.lastModified} ${file.webkitRelativePath || file.name}`;
    const readOne = async (file: File) => {
      try {
        const onProgress = files.length === 1 ? work.onProgress : undefined;
        const signature = await this.#semblance.extract(file, { profiles, signal: work.signal, onProgress });
        const before = this.#seen.get(keyOf(file));
        const again =
          before && this.#signatures.get(before.file)?.get(signature.profile)?.bytes.join() === signature.bytes.join();
        read.set(file, again ? before : { id: "", name: file.name, media: signature.media, file });
        this.#signatures.set(file, new Map([[signature.profile, signature]]));
      } catch (error) {
        if (!work.signal?.aborted) failures.push({ name: file.name, message: messageOf(error) });
      }
    };
    await forEachConcurrently(files, work, readOne).catch((error) => {
      if (!work.signal?.aborted) throw error;
    });
    const added = files.flatMap((file) => read.get(file) ?? []);
    for (const item of added) {
      item.id ||= String(this.items.size).padStart(7, "0");
      this.items.set(item.id, item);
      this.#seen.set(keyOf(item.file), item);
    }
    return { added, failures };
  }

  /** A file's signature in any profile, or the one that the server has. */
  async signature({ id, file, remote }: MediaItem, profile: Profile, signal?: AbortSignal): Promise<Signature> {
    if (!file) {
      const item = await remote?.collection.get(id);
      if (!item) throw new Error("That item is no longer on the server.");
      return item.signature;
    }
    const known = this.#signatures.get(file);
    const signature = known?.get(profile.name) ?? (await this.#semblance.extract(file, { profile, signal }));
    known?.set(profile.name, signature);
    return signature;
  }

  /** A collection of all the files that a profile is for. */
  async collection(profile: Profile, work: LongWork): Promise<Collection> {
    const opening =
      this.#collections.get(profile.name) ??
      this.#semblance.collection({ profile }).then((collection) => ({ collection, held: new Set<string>() }));
    this.#collections.set(profile.name, opening);
    const { collection, held } = await opening;
    const entries: { id: string; source: Signature }[] = [];
    const missing = this.of(profile.media).filter(({ id }) => !held.has(id));
    await forEachConcurrently(missing, work, async (item) =>
      entries.push({ id: item.id, source: await this.signature(item, profile, work.signal) }),
    );
    const { failures } = await collection.addAll(entries, { signal: work.signal });
    if (failures[0]) throw failures[0].error;
    for (const { id } of entries) held.add(id);
    return collection;
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const opening of this.#collections.values()) await (await opening).collection.close();
  }
}
