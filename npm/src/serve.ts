// The engine's end of a link.
import type { LongWork } from "../index.js";
import { type Engine, type Settings, startEngine } from "./engine.js";
import { coded } from "./errors.js";
import type { Question, Reply } from "./link.js";

export function serve(reply: (message: Reply) => void): (question: Question) => Promise<void> {
  let engine: Engine;
  const running = new Map<number, AbortController>();

  async function answer(name: keyof Engine | "start", request: unknown, work: LongWork): Promise<unknown> {
    if (name !== "start") return engine[name](request as never, work);
    engine = await startEngine(request as Settings);
    return undefined;
  }

  return async ({ id, name, request }) => {
    if (name === "abort") return running.get(id)?.abort();
    const controller = new AbortController();
    running.set(id, controller);
    try {
      reply({ id, value: await answer(name, request, { signal: controller.signal, onProgress: (progress) => reply({ id, progress }) }) });
    } catch (cause) {
      const { code, message } = coded("internal", cause);
      reply({ id, error: { code, message } });
    } finally {
      running.delete(id);
    }
  };
}
