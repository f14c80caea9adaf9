// The backend's end of a link.
import type { ErrorCode, LongWork, Progress } from "../../index.js";
import { coded } from "../errors.js";
import { type Backend, type Settings, startBackend } from "./backend.js";

export interface Question {
  id: number;
  name: keyof Backend | "start" | "abort";
  request?: unknown;
}

export interface Reply {
  id: number;
  value?: unknown;
  error?: { code: ErrorCode; message: string; isMute: boolean };
  progress?: Progress;
}

export function serve(reply: (message: Reply) => void): (question: Question) => Promise<void> {
  let backend: Backend;
  const running = new Map<number, AbortController>();

  async function answer(name: keyof Backend | "start", request: unknown, work: LongWork): Promise<unknown> {
    if (name !== "start") return backend[name](request as never, work);
    backend = await startBackend(request as Settings);
    return undefined;
  }

  return async ({ id, name, request }) => {
    if (name === "abort") return running.get(id)?.abort();
    const controller = new AbortController();
    running.set(id, controller);
    try {
      const onProgress = (progress: Progress) => reply({ id, progress });
      const value = await answer(name, request, { signal: controller.signal, onProgress });
      reply({ id, value });
    } catch (cause) {
      const { code, message, isMute } = coded("internal", cause);
      reply({ id, error: { code, message, isMute } });
    } finally {
      running.delete(id);
    }
  };
}
