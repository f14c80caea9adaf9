import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { LongWork, Progress } from "semblance";
import type { Observable } from "../observable.js";

export interface Task<T> {
  value?: T;
  error?: unknown;
  busy: boolean;
  progress?: Progress;
}

/** Runs work whenever its inputs change, and abandons the run before. The last value stays meanwhile. */
export function useTask<T>(work: (how: Required<LongWork>) => Promise<T>, inputs: unknown[]): Task<T> {
  const [task, setTask] = useState<Task<T>>({ busy: true });
  useLayoutEffect(() => {
    const controller = new AbortController();
    const update = (change: (last: Task<T>) => Task<T>) => {
      if (!controller.signal.aborted) setTask(change);
    };
    update(({ value }) => ({ value, busy: true }));
    work({ signal: controller.signal, onProgress: (progress) => update((last) => ({ ...last, progress })) }).then(
      (value) => update(() => ({ value, busy: false })),
      (error) => update(() => ({ error, busy: false })),
    );
    return () => controller.abort();
  }, inputs);
  return task;
}

/** Draws a component again whenever some state changes, and returns that state. */
export function useChanges<T extends Observable>(state: T): T {
  const [, setVersion] = useState(state.version);
  useLayoutEffect(() => {
    setVersion(state.version);
    return state.listen(() => setVersion(state.version));
  }, [state]);
  return state;
}

/** An address for a file, which lasts while it is shown. */
export function useAddress(source: Blob | string | undefined): string | undefined {
  const address = useMemo(() => (source instanceof Blob ? URL.createObjectURL(source) : source), [source]);
  useEffect(() => {
    if (source instanceof Blob && address) return () => URL.revokeObjectURL(address);
  }, [address]);
  return address;
}
