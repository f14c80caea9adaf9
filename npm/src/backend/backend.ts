// All the heavy work. It runs in the worker, or with `worker: false` in the caller's thread.
import type { Bytes, CollectionOptions, FileToGroup, LongWork, Profile } from "../../index.js";
import { SemblanceError } from "../errors.js";
import { pace } from "../pace.js";
import { openArchiveFile } from "./archive.js";
import { openCollection } from "./collection.js";
import { type Decodable, Extraction, type Recipes } from "./extract.js";
import { lendPictures } from "./lend-pictures.js";
import { type Files, loadModules } from "./modules.js";
import type {
  ArchiveOperations,
  CollectionOperations,
  Drawing,
  Duplicates,
  FilesToGroup,
  Judging,
  Pair,
  PlainOperations,
  Viewing,
} from "./operations.js";
import { soundtrackOf } from "./soundtrack.js";
import { deleteStore } from "./store.js";

export type Settings = Files & { gpu: boolean };

type Method = keyof CollectionOperations | keyof ArchiveOperations;

interface Contents {
  pictures: FileToGroup["picture"][];
  sounds: FileToGroup["sound"][];
}

/** A collection or an export file. */
interface Opened {
  run(name: never, request: object, work: LongWork): Promise<unknown>;
}

export async function startBackend(settings: Settings) {
  const modules = await loadModules(settings);
  const { core } = modules;
  const gpu = settings.gpu ? globalThis.navigator?.gpu : undefined;

  const opened = new Map<number, Opened>();
  let lastKey = 0;
  function keep<T extends Opened>({ run, ...description }: T) {
    lastKey++;
    opened.set(lastKey, { run });
    return { key: lastKey, ...description };
  }

  return {
    plain: ({ name, request }: { name: keyof PlainOperations; request: unknown }): Promise<unknown> =>
      core.call(name, request as never),
    compiled: async (_: object) => core.module,
    extract: (request: Decodable & Recipes, work: LongWork) => new Extraction(modules, request, work).run(request),
    compare: async (request: Pair & { fingerprints: boolean }) =>
      (await modules.forSearching(request)).call("compare", request),
    draw: async (request: Drawing) => (await modules.extras()).call("draw", request),
    spots: async (request: Viewing) => (await modules.extras()).call("spots", request),
    reveal: async (request: { profile: Profile; bytes: Bytes }) => (await modules.extras()).call("reveal", request),
    likeness: async (request: Judging) => (await modules.extras()).call("likeness", request),
    adapter: (_: object) => core.call("adapter", { gpu }),
    erase: ({ name }: { name: string }) => deleteStore(name),
    openCollection: async (options: CollectionOptions) => keep(await openCollection(modules, gpu, options)),
    openArchive: async ({ source }: { source: string | Blob }, work: LongWork) =>
      keep(await openArchiveFile(modules, source, work)),

    async method({ key, name, request }: { key: number; name: Method; request: unknown }, work: LongWork) {
      const found = opened.get(key);
      if (name === "close" || name === "closeArchive") opened.delete(key);
      else if (!found) throw new SemblanceError("closed", "the collection or archive has been closed");
      return found?.run(name as never, request as object, work);
    },

    async duplicates({ items, ...request }: Duplicates & { items: Bytes }, work: LongWork) {
      const go = await modules.extras();
      return go.lend(items, (loan) => go.call("duplicates", { ...request, items: loan, report: pace(work) }));
    },

    async duplicateFiles({ pictures, sounds, ...request }: FilesToGroup & Contents, work: LongWork) {
      const go = await modules.extras();
      const sound = (number: number) => soundtrackOf(modules, sounds[number], work.signal);
      return lendPictures(go, pictures, (picture) =>
        go.call("duplicateFiles", { ...request, picture, sound, report: pace(work) }),
      );
    },

    async correspondences({ pictures, profile }: { pictures: Blob[]; profile: Profile }) {
      const go = await modules.extras();
      return lendPictures(go, pictures, (picture) => go.call("correspondences", { profile, picture }));
    },

    async export({ items, profile }: { items: Bytes; profile: Profile }) {
      const go = await modules.extras();
      return new Blob([await go.lend(items, (loan) => go.call("export", { profile, items: loan }))]);
    },
  };
}

export type Backend = Awaited<ReturnType<typeof startBackend>>;
