// All the heavy work. It runs in the worker, or with `worker: false` in the caller's thread.
import type { Bytes, CollectionOptions, LongWork } from "../index.js";
import { archives } from "./archives.js";
import { type Core, type Drawing, type Duplicates, type LibraryOperations, type PlainOperations, startCore } from "./core.js";
import { coded, fetchOrExplain, SemblanceError } from "./errors.js";
import { type Extraction, extract, type Modules } from "./extract.js";
import { type Library, openLibrary } from "./library.js";
import { pace } from "./pace.js";
import { deleteStore } from "./store.js";

export interface Settings {
  gpu: boolean;
  /** The URLs of the package's files. Without `extras`, `core` holds those too. */
  core: string;
  extras?: string;
  demux: string;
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

const goAt = (url: string): (() => Promise<Core>) => onDemand(url, async () => startCore(await compile(url)));

export async function startEngine(settings: Settings) {
  const core = await goAt(settings.core)();
  const modules: Modules = {
    core,
    extras: settings.extras ? goAt(settings.extras) : async () => core,
    demux: onDemand(settings.demux, (url) => import(/* @vite-ignore */ /* webpackIgnore: true */ url)),
  };
  const gpu = settings.gpu ? globalThis.navigator?.gpu : undefined;
  const libraries = new Map<number, Library>();
  let opened = 0;

  return {
    plain: ({ name, request }: { name: keyof PlainOperations; request: unknown }): Promise<unknown> => core.call(name, request as never),
    extract: (request: Extraction, work: LongWork) => extract(modules, request, work),
    draw: async (request: Drawing) => (await modules.extras()).call("draw", request),
    spots: async (request: Drawing) => (await modules.extras()).call("spots", request),
    reveal: async (request: { profile: Drawing["profile"]; bytes: Bytes }) => (await modules.extras()).call("reveal", request),
    ...archives(modules),
    adapter: (_: object) => core.call("adapter", { gpu }),
    erase: ({ name }: { name: string }) => deleteStore(name),

    async duplicates({ items, ...request }: Duplicates & { items: Bytes }, work: LongWork) {
      const go = await modules.extras();
      return go.lend(items, (loan) => go.call("duplicates", { ...request, items: loan, report: pace(work) }));
    },

    async open(options: CollectionOptions) {
      const library = await openLibrary(core, gpu, options);
      libraries.set(++opened, library);
      return { library: opened, profile: library.profile };
    },

    async library({ library, name, request }: { library: number; name: keyof LibraryOperations; request: unknown }) {
      const found = libraries.get(library);
      if (name === "close") libraries.delete(library);
      else if (!found) throw new SemblanceError("closed", "the collection has been closed");
      return found?.run(name, request as object);
    },
  };
}

export type Engine = Awaited<ReturnType<typeof startEngine>>;
