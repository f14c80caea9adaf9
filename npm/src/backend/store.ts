// A collection's bytes in IndexedDB. Go decides what they are.
import { type DBSchema, deleteDB, type IDBPDatabase, openDB } from "idb";
import type { Profile } from "../../index.js";
import { coded, SemblanceError } from "../errors.js";
import { changeRows, type Row, recordsOf, type StoredRecord } from "./bundles.js";

interface About {
  profile: Profile;
  /** Changes with every commit, so that a tab can tell that another has written. */
  revision: string;
  basis: Uint8Array;
}

interface Schema extends DBSchema {
  records: { key: number; value: Row };
  about: { key: keyof About; value: About[keyof About] };
}

export const changedElsewhere = new SemblanceError("conflict", "another tab keeps changing this collection");

const databaseName = (collection: string) => `semblance/${collection}`;

async function storing<T>(work: () => Promise<T>): Promise<T> {
  try {
    if (typeof indexedDB === "undefined")
      throw new Error("this host has none; leave the name out for a collection in memory");
    return await work();
  } catch (cause) {
    throw coded("storage", cause, "IndexedDB: ");
  }
}

export const deleteStore = (name: string) => storing(() => deleteDB(databaseName(name)));

export class Store {
  basis: Uint8Array | undefined;
  #revision: unknown;
  #lastKey = 0;
  #deleted = false;
  readonly #db: IDBPDatabase<Schema>;

  private constructor(db: IDBPDatabase<Schema>) {
    this.#db = db;
    db.onversionchange = () => {
      this.#deleted = true;
      db.close();
    };
  }

  static open(name: string): Promise<Store> {
    return storing(async () => {
      const db = await openDB<Schema>(databaseName(name), 2, {
        // The rows of version 1 are read as they are. The new number keeps older releases from misreading ours.
        upgrade(created, oldVersion) {
          if (oldVersion > 0) return;
          created.createObjectStore("records", { keyPath: "key" });
          created.createObjectStore("about");
        },
      });
      return new Store(db);
    });
  }

  /** A new store has none. */
  profile(): Promise<Profile | undefined> {
    return storing(async () => (await this.#db.get("about", "profile")) as Profile | undefined);
  }

  /** Gives the store a profile, unless another tab just has, and returns the one that it then has. */
  keepProfile(profile: Profile): Promise<Profile> {
    return storing(async () => {
      const { store, done } = this.#db.transaction("about", "readwrite");
      const existing = (await store.get("profile")) as Profile | undefined;
      await Promise.all([existing ?? store.put(profile, "profile"), done]);
      return existing ?? profile;
    });
  }

  async isStale(): Promise<boolean> {
    if (this.#deleted) throw new SemblanceError("not-found", "the collection has been deleted, here or in another tab");
    return storing(async () => (await this.#db.get("about", "revision")) !== this.#revision);
  }

  /** Prepares for reading everything again. */
  rewind(): Promise<void> {
    return storing(async () => {
      this.#lastKey = 0;
      this.#revision = await this.#db.get("about", "revision");
      this.basis = (await this.#db.get("about", "basis")) as Uint8Array | undefined;
    });
  }

  nextRecords(): Promise<StoredRecord[]> {
    return storing(async () => {
      const rows = await this.#db.getAll("records", IDBKeyRange.lowerBound(this.#lastKey, true), 256);
      this.#lastKey = rows.at(-1)?.key ?? this.#lastKey;
      return rows.flatMap(recordsOf);
    });
  }

  commit(change: { put: StoredRecord[]; delete: number[]; basis?: Uint8Array }): Promise<void> {
    return storing(async () => {
      const transaction = this.#db.transaction(["records", "about"], "readwrite");
      const records = transaction.objectStore("records");
      const about = transaction.objectStore("about");
      const revision = String(Math.random());
      const write = async () => {
        if ((await about.get("revision")) !== this.#revision) throw changedElsewhere;
        await Promise.all([
          changeRows(records, change.put, change.delete),
          change.basis && about.put(change.basis, "basis"),
          about.put(revision, "revision"),
        ]);
      };
      await Promise.all([write(), transaction.done]);
      this.#revision = revision;
    });
  }

  close(): void {
    this.#db.close();
  }
}
