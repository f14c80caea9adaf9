// An open collection, on the backend's side.
import type { CollectionOptions } from "../../index.js";
import { invalid } from "../errors.js";
import { oneAtATime } from "../pace.js";
import type { GoModule } from "./go.js";
import type { CollectionOperations } from "./operations.js";
import { changedElsewhere, Store } from "./store.js";

const mostAttempts = 8;

export async function openCollection(core: GoModule, gpu: GPU | undefined, options: CollectionOptions) {
  const asked = await core.call("profile", { profile: options.profile ?? "image" });
  const store = options.name === undefined ? undefined : await Store.open(options.name, asked);
  const stored = store?.profile ?? asked;
  if (options.profile !== undefined && stored.name !== asked.name) {
    store?.close();
    throw invalid("profile", `collection "${options.name}" has "${stored.name}", not "${asked.name}"`);
  }
  const profile = await core.call("profile", { profile: stored });

  let handle: number | undefined;
  const release = async () => {
    if (handle !== undefined) await core.call("close", { handle });
    handle = undefined;
  };
  const refresh = async () => {
    while (handle === undefined || (await store?.isStale())) {
      await release();
      await store?.rewind();
      handle = await core.call("open", { profile, store, gpu });
    }
  };
  const attempt = async (name: keyof CollectionOperations, request: object) => {
    for (let attempts = 1; ; attempts++) {
      await refresh();
      try {
        return await core.call(name, { ...request, handle } as never);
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
