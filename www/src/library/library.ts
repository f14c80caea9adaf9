// Files that are kept on this device, in step with any other tab that shows them.
import type { Media, Semblance, Signature } from "semblance";
import { oneAtATime } from "../concurrency.js";
import { Observable } from "../observable.js";
import { type Copies, type Entry, newestFirst } from "./entry.js";
import { Indexes } from "./indexes.js";
import { Signatures } from "./signatures.js";
import { Storage } from "./storage.js";

export type LibraryName = "library" | "samples";

export class Library extends Observable {
  readonly name: LibraryName;
  readonly signatures: Signatures;
  readonly indexes: Indexes;
  /** Resolves when the entries have been read, or `error` says why they cannot be. */
  readonly opened: Promise<void>;
  isOpen = false;
  error: unknown;
  /** What was last removed, and can be brought back. */
  removed: Entry[] = [];

  readonly #semblance: Semblance;
  readonly #storage: Promise<Storage>;
  readonly #otherTabs: BroadcastChannel;
  readonly #inTurn = oneAtATime();
  /** The recordings that are too large to keep, for as long as this tab is open. */
  readonly #lent = new Map<string, Blob>();
  #entries = new Map<string, Entry>();
  #sorted: Entry[] | undefined;

  constructor(semblance: Semblance, name: LibraryName) {
    super();
    this.name = name;
    this.#semblance = semblance;
    this.#storage = Storage.open(name);
    this.signatures = new Signatures(semblance, this.#storage, (id) => this.copies(id));
    this.indexes = new Indexes(semblance, name, this.signatures);
    this.#otherTabs = new BroadcastChannel(`semblance-app/${name}`);
    this.#otherTabs.onmessage = () => this.#change(async () => {});
    this.opened = this.#change(async () => {});
    void this.forgetRemoved();
  }

  /** The newest first. The array is replaced, and never changed. */
  get entries(): readonly Entry[] {
    this.#sorted ??= [...this.#entries.values()].sort(newestFirst);
    return this.#sorted;
  }

  entriesOf(media: Media): Entry[] {
    return this.entries.filter((entry) => entry.media === media);
  }

  entry(id: string): Entry | undefined {
    return this.#entries.get(id);
  }

  /** Does the slow part of a first search of the pictures. The search itself reports whatever fails here. */
  async prepareToSearch(signal?: AbortSignal): Promise<void> {
    const pictures = this.entriesOf("image");
    if (pictures.length === 0) return;
    const profile = await this.#semblance.profile("image");
    const likeness = this.#semblance.likeness([], { profile });
    await Promise.allSettled([this.indexes.of(pictures, profile, { signal }), likeness]);
  }

  async copies(id: string): Promise<Copies> {
    const { preview, recording } = await (await this.#storage).copies(id);
    return { preview, recording: recording ?? this.#lent.get(id) };
  }

  lend(id: string, recording: Blob): void {
    this.#lent.set(id, recording);
  }

  async add(entry: Entry, copies: Copies, signatures: Signature[]): Promise<void> {
    await this.#write(entry, (storage) => storage.add(entry, copies, signatures));
  }

  async update(entry: Entry): Promise<void> {
    await this.#write(entry, (storage) => storage.update(entry));
  }

  /** Follows a run of calls to `add` and `update`. */
  settle(): void {
    this.changed();
    this.#otherTabs.postMessage("changed");
  }

  async remove(entries: readonly Entry[]): Promise<void> {
    await this.forgetRemoved();
    await this.#change(async (storage) => {
      await storage.remove(entries.map(({ id }) => id));
      this.removed = [...entries];
    });
    this.settle();
  }

  async undoRemoval(): Promise<void> {
    await this.#change(async (storage) => {
      await storage.restore(this.removed.map(({ id }) => id));
      this.removed = [];
    });
    this.settle();
  }

  /** Erases what was removed, which can then not be brought back. */
  forgetRemoved(): Promise<void> {
    return this.#attempt(async (storage) => {
      for (const { id } of this.removed) this.#lent.delete(id);
      this.removed = [];
      const removed = await storage.removed();
      if (removed.length === 0) return;
      await this.indexes.erase(removed);
      await storage.erase();
    });
  }

  #write(entry: Entry, write: (storage: Storage) => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      await write(await this.#storage);
      this.#entries.set(entry.id, entry);
      this.#sorted = undefined;
      this.changing();
    });
  }

  /** Changes what is stored, and reads the entries again. */
  #change(change: (storage: Storage) => Promise<void>): Promise<void> {
    return this.#attempt(async (storage) => {
      await change(storage);
      this.#entries = new Map((await storage.entries()).map((entry) => [entry.id, entry]));
      this.#sorted = undefined;
    });
  }

  #attempt(work: (storage: Storage) => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      try {
        await work(await this.#storage);
        this.error = undefined;
      } catch (error) {
        this.error = error;
      }
      this.isOpen = true;
      this.changed();
    });
  }
}
