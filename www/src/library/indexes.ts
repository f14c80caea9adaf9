// The collections in which a library is searched. Each is brought into step with the library when it is used.
import type { Collection, LongWork, Profile, Semblance } from "semblance";
import { oneAtATime } from "../concurrency.js";
import type { Entry } from "./entry.js";
import { isBuiltIn, type Signatures } from "./signatures.js";

interface Index {
  collection: Collection;
  held: Set<string>;
}

export class Indexes {
  readonly #semblance: Semblance;
  readonly #library: string;
  readonly #signatures: Signatures;
  /** By the name of the profile. */
  readonly #open = new Map<string, Index>();
  readonly #inTurn = oneAtATime();

  constructor(semblance: Semblance, library: string, signatures: Signatures) {
    this.#semblance = semblance;
    this.#library = library;
    this.#signatures = signatures;
  }

  /** A collection of just these files, less any that are named as problems. */
  of(entries: Entry[], profile: Profile, work: LongWork) {
    return this.#inTurn(async () => {
      work.signal?.throwIfAborted();
      const { collection, held } = await this.#indexOf(profile);
      const wanted = new Set(entries.map(({ id }) => id));
      const gone = [...held].filter((id) => !wanted.has(id));
      if (gone.length > 0) await collection.remove(gone);
      for (const id of gone) held.delete(id);

      const missing = entries.filter(({ id }) => !held.has(id));
      const { signatures, problems } = await this.#signatures.all(missing, profile, work);
      const added = signatures.map(({ id, bytes }) => ({ id, source: { bytes } }));
      const { failures } = await collection.addAll(added, { signal: work.signal });
      if (failures[0]) throw failures[0].error;
      for (const { id } of signatures) held.add(id);
      return { collection, problems };
    });
  }

  /** Takes files out of the collections that are stored. */
  erase(entries: Entry[]): Promise<void> {
    return this.#inTurn(async () => {
      for (const [media, some] of Map.groupBy(entries, ({ media }) => media)) {
        const { collection, held } = await this.#indexOf(await this.#semblance.profile(media));
        await collection.remove(some.map(({ id }) => id));
        for (const { id } of some) held.delete(id);
      }
    });
  }

  async #indexOf(profile: Profile): Promise<Index> {
    const index = this.#open.get(profile.name) ?? (await this.#start(profile));
    // A stored collection may have been filled on an earlier visit, or changed by another tab.
    if ((await index.collection.count()) !== index.held.size) {
      index.held.clear();
      for await (const { id } of index.collection.list()) index.held.add(id);
    }
    return index;
  }

  async #start(profile: Profile): Promise<Index> {
    // Each move of a slider makes a profile, so only the latest of those keeps its collection.
    for (const [name, { collection }] of this.#open) {
      if (isBuiltIn(collection.profile)) continue;
      this.#open.delete(name);
      await collection.close();
    }
    // A default profile's collection is stored, which saves building its index at every visit.
    const isDefault = profile.name === (await this.#semblance.profile(profile.media)).name;
    const name = isDefault ? `app/${this.#library}/${profile.name}` : undefined;
    const index = { collection: await this.#semblance.collection({ name, profile }), held: new Set<string>() };
    this.#open.set(profile.name, index);
    return index;
  }
}
