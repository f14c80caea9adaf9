// A library in IndexedDB. Long lists are read and written in pages, so that the page never stalls.
import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { Signature } from "semblance";
import type { Copies, Entry } from "./entry.js";

export type StoredSignature = Signature & { id: string };

interface Schema extends DBSchema {
  entries: { key: string; value: Entry };
  /** Entries that can still be brought back. Their copies and signatures stay until they are erased. */
  removed: { key: string; value: Entry };
  copies: { key: string; value: Copies };
  signatures: { key: [id: string, profile: string]; value: StoredSignature; indexes: { profile: [string, string] } };
}

const pageSize = 200;
/** In IndexedDB's order of keys, an array follows every string. */
const afterAll: string[] = [];

function* pagesOf<T>(all: T[]): Generator<T[]> {
  for (let first = 0; first < all.length; first += pageSize) yield all.slice(first, first + pageSize);
}

export class Storage {
  readonly #db: IDBPDatabase<Schema>;

  private constructor(db: IDBPDatabase<Schema>) {
    this.#db = db;
  }

  static async open(name: string): Promise<Storage> {
    const db = await openDB<Schema>(`semblance-app/${name}`, 1, {
      upgrade(created) {
        created.createObjectStore("entries", { keyPath: "id" });
        created.createObjectStore("removed", { keyPath: "id" });
        created.createObjectStore("copies");
        const signatures = created.createObjectStore("signatures", { keyPath: ["id", "profile"] });
        signatures.createIndex("profile", ["profile", "id"]);
      },
    });
    return new Storage(db);
  }

  entries(): Promise<Entry[]> {
    return this.#readAll("entries");
  }

  removed(): Promise<Entry[]> {
    return this.#readAll("removed");
  }

  async #readAll(store: "entries" | "removed"): Promise<Entry[]> {
    const all: Entry[] = [];
    for (;;) {
      const page = await this.#db.getAll(store, IDBKeyRange.lowerBound(all.at(-1)?.id ?? "", true), 5 * pageSize);
      if (page.length === 0) return all;
      all.push(...page);
    }
  }

  async add(entry: Entry, copies: Copies, signatures: Signature[]): Promise<void> {
    const transaction = this.#db.transaction(["entries", "copies", "signatures"], "readwrite");
    await Promise.all([
      transaction.done,
      transaction.objectStore("entries").put(entry),
      transaction.objectStore("copies").put(copies, entry.id),
      ...signatures.map((signature) => transaction.objectStore("signatures").put({ ...signature, id: entry.id })),
    ]);
  }

  async update(entry: Entry): Promise<void> {
    await this.#db.put("entries", entry);
  }

  async copies(id: string): Promise<Copies> {
    return (await this.#db.get("copies", id)) ?? {};
  }

  signature(id: string, profile: string): Promise<StoredSignature | undefined> {
    return this.#db.get("signatures", [id, profile]);
  }

  async *signatures(profile: string): AsyncGenerator<StoredSignature[]> {
    for (let after: string | undefined = ""; after !== undefined; ) {
      const rest = IDBKeyRange.bound([profile, after], [profile, afterAll], true);
      const page: StoredSignature[] = await this.#db.getAllFromIndex("signatures", "profile", rest, pageSize);
      yield page;
      after = page.at(-1)?.id;
    }
  }

  /** Keeps a signature, unless its file has been erased meanwhile. */
  async keepSignature(id: string, signature: Signature): Promise<void> {
    const transaction = this.#db.transaction(["copies", "signatures"], "readwrite");
    const write = async () => {
      const isThere = await transaction.objectStore("copies").count(id);
      if (isThere) await transaction.objectStore("signatures").put({ ...signature, id });
    };
    await Promise.all([transaction.done, write()]);
  }

  remove(ids: string[]): Promise<void> {
    return this.#move(ids, "entries", "removed");
  }

  restore(ids: string[]): Promise<void> {
    return this.#move(ids, "removed", "entries");
  }

  async #move(ids: string[], from: "entries" | "removed", to: "entries" | "removed"): Promise<void> {
    for (const page of pagesOf(ids)) {
      const transaction = this.#db.transaction([from, to], "readwrite");
      const move = async (id: string) => {
        const entry = await transaction.objectStore(from).get(id);
        if (!entry) return;
        await Promise.all([transaction.objectStore(to).put(entry), transaction.objectStore(from).delete(id)]);
      };
      await Promise.all([transaction.done, ...page.map(move)]);
    }
  }

  /** Deletes all that is left of the removed entries. */
  async erase(): Promise<void> {
    while ((await this.#db.count("removed")) > 0) {
      const transaction = this.#db.transaction(["removed", "copies", "signatures"], "readwrite");
      const ids = await transaction.objectStore("removed").getAllKeys(null, pageSize);
      const deletions = ids.flatMap((id) => [
        transaction.objectStore("removed").delete(id),
        transaction.objectStore("copies").delete(id),
        transaction.objectStore("signatures").delete(IDBKeyRange.bound([id], [id, afterAll])),
      ]);
      await Promise.all([transaction.done, ...deletions]);
    }
  }
}
