import type { LongWork } from "../index.js";

const pauseAfterMillis = 30;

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
