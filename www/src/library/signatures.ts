// The signatures of a library's files, in any profile. Each is made when it is first needed, from the
// library's own copy, so that nothing depends on the file still being on the disk.
import type { Collection, LongWork, Profile, Rectangle, Semblance, Signature } from "semblance";
import { forEachConcurrently, oneAtATime } from "../concurrency.js";
import { checkReadable, type Problem, problemOf } from "../problem.js";
import type { Copies, Entry } from "./entry.js";
import type { Storage, StoredSignature } from "./storage.js";

interface Index {
  collection: Collection;
  held: Set<string>;
}

const isBuiltIn = (profile: Profile) => profile.name === profile.features;

/** Fewer signatures than this are quicker to read one by one. */
const fewSignatures = 100;
const addedAtOnce = 1000;

export class Signatures {
  readonly #semblance: Semblance;
  readonly #storage: Promise<Storage>;
  readonly #copiesOf: (id: string) => Promise<Copies>;
  /** By the name of the profile. */
  readonly #indexes = new Map<string, Index>();
  readonly #inTurn = oneAtATime();

  constructor(semblance: Semblance, storage: Promise<Storage>, copiesOf: (id: string) => Promise<Copies>) {
    this.#semblance = semblance;
    this.#storage = storage;
    this.#copiesOf = copiesOf;
  }

  async of(entry: Entry, profile: Profile, work: LongWork, region?: Rectangle): Promise<Signature> {
    const storage = await this.#storage;
    const isKept = !region && isBuiltIn(profile);
    const stored = isKept && (await storage.signature(entry.id, profile.name));
    if (stored) return stored;

    const { preview, recording } = await this.#copiesOf(entry.id);
    const file = entry.media === "image" ? preview : recording;
    if (!file) throw new Error("It was too large to keep. Add it again to use it with these settings.");
    await checkReadable(file);
    const signature = await this.#semblance.extract(file, { profile, region, ...work });
    if (isKept) await storage.keepSignature(entry.id, signature);
    return signature;
  }

  /** The signatures of many files. One that fails is named, and does not stop the rest. */
  async all(entries: Entry[], profile: Profile, work: LongWork) {
    const signatures: StoredSignature[] = [];
    const problems: Problem[] = [];
    const missing = new Map(entries.map((entry) => [entry.id, entry]));
    if (missing.size > fewSignatures) {
      for await (const page of (await this.#storage).signatures(profile.name)) {
        for (const signature of page) if (missing.delete(signature.id)) signatures.push(signature);
      }
    }
    await forEachConcurrently([...missing.values()], work, async (entry) => {
      try {
        signatures.push({ ...(await this.of(entry, profile, { signal: work.signal })), id: entry.id });
      } catch (error) {
        work.signal?.throwIfAborted();
        problems.push(problemOf(entry.path, error));
      }
    });
    return { signatures, problems };
  }

  /** A collection of just these files, less any that are named as problems. */
  collection(entries: Entry[], profile: Profile, work: LongWork) {
    return this.#inTurn(async () => {
      work.signal?.throwIfAborted();
      const { collection, held } = await this.#indexOf(profile);
      const wanted = new Set(entries.map(({ id }) => id));
      const gone = [...held].filter((id) => !wanted.has(id));
      if (gone.length > 0) await collection.remove(gone);
      for (const id of gone) held.delete(id);

      const missing = entries.filter(({ id }) => !held.has(id));
      const { signatures, problems } = await this.all(missing, profile, work);
      for (let first = 0; first < signatures.length; first += addedAtOnce) {
        const some = signatures.slice(first, first + addedAtOnce);
        const { failures } = await collection.addAll(some.map(({ id, bytes }) => ({ id, source: { bytes } })));
        for (const { id } of some) held.add(id);
        if (failures[0]) throw failures[0].error;
      }
      return { collection, problems };
    });
  }

  async #indexOf(profile: Profile): Promise<Index> {
    const known = this.#indexes.get(profile.name);
    if (known) return known;
    // Each move of a slider makes a profile, so only the latest of those keeps its collection.
    for (const [name, { collection }] of this.#indexes) {
      if (isBuiltIn(collection.profile)) continue;
      this.#indexes.delete(name);
      await collection.close();
    }
    const index = { collection: await this.#semblance.collection({ profile }), held: new Set<string>() };
    this.#indexes.set(profile.name, index);
    return index;
  }
}
