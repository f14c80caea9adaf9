import type { LongWork } from "../index.js";

const pauseAfterMillis = 20;
const largestStep = 256;
const stepMillis = 100;

/** Does long work in steps short enough for an abort, or another call, to come between. */
export async function inSteps<T>(
  all: T[],
  { signal, onProgress }: LongWork,
  step: (some: T[], first: number) => Promise<void>,
): Promise<void> {
  for (let done = 0, size = 4; done < all.length; ) {
    signal?.throwIfAborted();
    const some = all.slice(done, done + size);
    const start = performance.now();
    await step(some, done);
    done += some.length;
    size = Math.ceil(Math.min(largestStep, 4 * size, (size * stepMillis) / (performance.now() - start)));
    onProgress?.({ done, total: all.length });
  }
}

/** Returns a function that now and then lets timers and messages have a turn, and reports progress. */
export function pace({ signal, onProgress }: LongWork = {}): (done?: number, total?: number) => Promise<void> {
  let resumed = performance.now();
  return async (done = 0, total = 0) => {
    if (performance.now() - resumed > pauseAfterMillis) {
      onProgress?.({ done, total });
      // Unlike a timer, a message is not slowed down in a hidden tab.
      await new Promise<void>((resolve) => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => {
          port1.close();
          resolve();
        };
        port2.postMessage(null);
      });
      resumed = performance.now();
    }
    signal?.throwIfAborted();
  };
}

/** Runs work with a signal that is aborted with the given one, or when the work ends, so that nothing outlives it. */
export async function scoped<T>(outer: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  outer?.throwIfAborted();
  const inner = new AbortController();
  const abort = () => inner.abort(outer?.reason);
  outer?.addEventListener("abort", abort);
  try {
    return await work(inner.signal);
  } finally {
    outer?.removeEventListener("abort", abort);
    inner.abort();
  }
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
