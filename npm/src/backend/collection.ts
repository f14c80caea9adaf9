// An open collection, on the backend's side.
import type { CollectionOptions, Profile } from "../../index.js";
import { invalid } from "../errors.js";
import { oneAtATime } from "../pace.js";
import type { GoModule } from "./go.js";
import type { Modules } from "./modules.js";
import type { CollectionOperations } from "./operations.js";
import { changedElsewhere, Store } from "./store.js";

const mostAttempts = 8;

/** The profile that a collection has, or is now given. A name with no version means the version that it has. */
async function profileOf(core: GoModule, store: Store | undefined, options: CollectionOptions): Promise<Profile> {
  const existing = await store?.profile();
  const spec = options.profile ?? existing ?? "image";
  const asked = await core.call("profile", { profile: spec, existing: existing?.features });
  const stored = existing ?? (await store?.keepProfile(asked)) ?? asked;
  if (options.profile !== undefined && stored.name !== asked.name) {
    throw invalid("profile", `collection "${options.name}" has "${stored.name}", not "${asked.name}"`);
  }
  return core.call("profile", { profile: stored });
}

export async function openCollection(modules: Modules, gpu: GPU | undefined, options: CollectionOptions) {
  const store = options.name === undefined ? undefined : await Store.open(options.name);
  let profile: Profile;
  let go: GoModule;
  try {
    profile = await profileOf(modules.core, store, options);
    go = await modules.forSearching(profile);
  } catch (error) {
    store?.close();
    throw error;
  }

  let handle: number | undefined;
  const release = async () => {
    if (handle !== undefined) await go.call("close", { handle });
    handle = undefined;
  };
  const refresh = async () => {
    while (handle === undefined || (await store?.isStale())) {
      await release();
      await store?.rewind();
      handle = await go.call("open", { profile, store, gpu });
    }
  };
  const attempt = async (name: keyof CollectionOperations, request: object) => {
    for (let attempts = 1; ; attempts++) {
      await refresh();
      try {
        return await go.call(name, { ...request, handle } as never);
      } catch (error) {
        if (error !== changedElsewhere || attempts === mostAttempts) throw error;
      }
    }
  };
  // Tabs take turns where they can. The revision keeps them right where they cannot.
  const locks = store && navigator.locks;
  const locked = <T>(work: () => Promise<T>) => (locks ? locks.request(`semblance/${options.name}`, work) : work());

  await locked(refresh);
  const inTurn = oneAtATime();
  const close = async () => {
    await release();
    store?.close();
  };
  return {
    profile,
    /** Runs operations in turn, each on what is stored now, whichever tab stored it. */
    run: (name: keyof CollectionOperations, request: object) =>
      inTurn((): Promise<unknown> => (name === "close" ? close() : locked(() => attempt(name, request)))),
  };
}
