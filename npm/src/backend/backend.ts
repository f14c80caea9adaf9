// All the heavy work. It runs in the worker, or with `worker: false` in the caller's thread.
import type { Bytes, CollectionOptions, LongWork, Profile } from "../../index.js";
import { coded, fetchOrExplain, SemblanceError } from "../errors.js";
import { pace } from "../pace.js";
import { openArchiveFile } from "./archive.js";
import { openCollection } from "./collection.js";
import { type Extraction, extract, type Modules } from "./extract.js";
import { startGo } from "./go.js";
import type { ArchiveOperations, CollectionOperations, Drawing, Duplicates, PlainOperations } from "./operations.js";
import { deleteStore } from "./store.js";

export interface Settings {
  gpu: boolean;
  /** The URLs of the package's files. Without `extras`, `core` holds those too. */
  core: string;
  extras?: string;
  demux: string;
  /** `core`, if another worker has compiled it. */
  compiled?: WebAssembly.Module;
}

async function compile(url: string): Promise<WebAssembly.Module> {
  if (url.startsWith("file:") && typeof process === "object") {
    return WebAssembly.compile(await process.getBuiltinModule("node:fs/promises").readFile(new URL(url)));
  }
  const response = await fetchOrExplain(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Loads a file when it is first needed, and again only after a failure. */
function onDemand<T>(url: string, load: (url: string) => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load(url).catch((cause) => {
      loading = undefined;
      throw new SemblanceError("load-failed", `cannot start ${url}: ${coded("internal", cause).message}`, { cause });
    });
    return loading;
  };
}

type Method = keyof CollectionOperations | keyof ArchiveOperations;

/** A collection or an export file. */
interface Opened {
  run(name: never, request: object, work: LongWork): Promise<unknown>;
}

export async function startBackend(settings: Settings) {
  const core = await onDemand(settings.core, async (url) => startGo(settings.compiled ?? (await compile(url))))();
  const modules: Modules = {
    core,
    extras: settings.extras ? onDemand(settings.extras, async (url) => startGo(await compile(url))) : async () => core,
    demux: onDemand(settings.demux, (url) => import(/* @vite-ignore */ /* webpackIgnore: true */ url)),
  };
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
    extract: (request: Extraction, work: LongWork) => extract(modules, request, work),
    draw: async (request: Drawing) => (await modules.extras()).call("draw", request),
    spots: async (request: Drawing) => (await modules.extras()).call("spots", request),
    reveal: async (request: { profile: Profile; bytes: Bytes }) => (await modules.extras()).call("reveal", request),
    adapter: (_: object) => core.call("adapter", { gpu }),
    erase: ({ name }: { name: string }) => deleteStore(name),
    openCollection: async (options: CollectionOptions) => keep(await openCollection(core, gpu, options)),
    openArchive: async ({ source }: { source: string | Blob }, work: LongWork) =>
      keep(await openArchiveFile(core, source, work)),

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

    async export({ items, profile }: { items: Bytes; profile: Profile }) {
      const go = await modules.extras();
      return new Blob([await go.lend(items, (loan) => go.call("export", { profile, items: loan }))]);
    },
  };
}

export type Backend = Awaited<ReturnType<typeof startBackend>>;
