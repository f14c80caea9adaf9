// The signatures of a library's files, in any profile. Each is made when it is first needed, from the
// library's own copy, so that nothing depends on the file still being on the disk.
import type { LongWork, Profile, Rectangle, Semblance, Signature } from "semblance";
import { forEachConcurrently } from "../concurrency.js";
import { checkReadable, type Problem, problemOf } from "../problem.js";
import type { Copies, Entry } from "./entry.js";
import type { Storage, StoredSignature } from "./storage.js";

export const isBuiltIn = (profile: Profile) => profile.name === profile.features;

/** Fewer signatures than this are quicker to read one by one. */
const fewSignatures = 100;

export class Signatures {
  readonly #semblance: Semblance;
  readonly #storage: Promise<Storage>;
  readonly #copiesOf: (id: string) => Promise<Copies>;

  constructor(semblance: Semblance, storage: Promise<Storage>, copiesOf: (id: string) => Promise<Copies>) {
    this.#semblance = semblance;
    this.#storage = storage;
    this.#copiesOf = copiesOf;
  }

  async stored(entry: Entry, profile: Profile): Promise<Signature | undefined> {
    return (await this.#storage).signature(entry.id, profile.name);
  }

  async of(entry: Entry, profile: Profile, work: LongWork, region?: Rectangle): Promise<Signature> {
    const storage = await this.#storage;
    const isKept = !region && isBuiltIn(profile);
    const stored = isKept && (await this.stored(entry, profile));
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
}
