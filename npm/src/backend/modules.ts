// The package's files that are loaded by the backend.
import type { Profile } from "../../index.js";
import { coded, fetchOrExplain, SemblanceError } from "../errors.js";
import { type GoModule, startGo } from "./go.js";

/** The URLs of the files. */
export interface Files {
  core: string;
  /** Without this, `core` holds everything. */
  extras?: string;
  demux: string;
  /** `core`, if another worker has compiled it. */
  compiled?: WebAssembly.Module;
}

export interface Modules {
  core: GoModule;
  extras(): Promise<GoModule>;
  /** The module that can compare and search a profile's items. `core` can only extract fingerprints. */
  forSearching(profile: Pick<Profile, "fingerprints">): Promise<GoModule>;
  demux(): Promise<typeof import("./demux.js")>;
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

export async function loadModules(files: Files): Promise<Modules> {
  const core = await onDemand(files.core, async (url) => startGo(files.compiled ?? (await compile(url))))();
  const extras = files.extras ? onDemand(files.extras, async (url) => startGo(await compile(url))) : async () => core;
  return {
    core,
    extras,
    forSearching: async ({ fingerprints }) => (fingerprints ? extras() : core),
    demux: onDemand(files.demux, (url) => import(/* @vite-ignore */ /* webpackIgnore: true */ url)),
  };
}
