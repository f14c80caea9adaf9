import type { LongWork } from "semblance";

/** Enough to keep the package's workers busy, and few enough that a search need not queue for long. */
const atOnce = 8;

/** Works through a list, several at a time. After an abort or a failure, it lets what has begun end first. */
export async function forEachConcurrently<T>(
  all: readonly T[],
  { signal, onProgress }: LongWork,
  work: (one: T) => Promise<unknown>,
): Promise<void> {
  const left = all.values();
  let done = 0;
  const worker = async () => {
    for (const one of left) {
      signal?.throwIfAborted();
      await work(one);
      done++;
      onProgress?.({ done, total: all.length });
    }
  };
  const endings = await Promise.allSettled(Array.from({ length: atOnce }, worker));
  for (const ending of endings) if (ending.status === "rejected") throw ending.reason;
}

/** Returns a function that runs work after all that it was given before. */
export function oneAtATime(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const reply = last.then(work);
    last = reply.catch(() => {});
    return reply;
  };
}
