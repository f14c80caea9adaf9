import { useEffect, useState } from "preact/hooks";
import type { LongWork, Progress } from "semblance";

interface Task<T> {
  value?: T;
  error?: unknown;
  busy: boolean;
  progress?: Progress;
}

/** Runs work whenever its inputs change, and abandons the run before. The last value stays meanwhile. */
export function useTask<T>(work: (how: Required<LongWork>) => Promise<T>, inputs: unknown[]): Task<T> {
  const [task, setTask] = useState<Task<T>>({ busy: true });
  useEffect(() => {
    const controller = new AbortController();
    const update = (change: (last: Task<T>) => Task<T>) => void (controller.signal.aborted || setTask(change));
    update(({ value }) => ({ value, busy: true }));
    work({ signal: controller.signal, onProgress: (progress) => update((last) => ({ ...last, progress })) }).then(
      (value) => update(() => ({ value, busy: false })),
      (error) => update(() => ({ error, busy: false })),
    );
    return () => controller.abort();
  }, inputs);
  return task;
}

export function useBlobURL(blob: Blob | undefined): string | undefined {
  const [url, setURL] = useState<string>();
  useEffect(() => {
    const made = blob && URL.createObjectURL(blob);
    setURL(made);
    return () => URL.revokeObjectURL(made ?? "");
  }, [blob]);
  return url;
}

export function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const changed = () => setHash(location.hash);
    addEventListener("hashchange", changed);
    return () => removeEventListener("hashchange", changed);
  }, []);
  return hash;
}
