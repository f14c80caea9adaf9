// Calls to the backend, wherever it runs.
import type { LongWork } from "../../index.js";
import type { Backend, Settings } from "../backend/backend.js";
import type { Caller, PlainOperations } from "../backend/operations.js";
import type { Question, Reply } from "../backend/serve.js";
import { coded, SemblanceError } from "../errors.js";
import { Pool } from "./pool.js";

/** Carries questions to a backend, whose replies go to the link's `receive`. */
interface Port {
  postMessage(question: Question, transfer: Transferable[]): void;
  terminate(): void;
}

export class Link {
  /** This link, and those to further backends that only extract. */
  readonly extractors: Pool<Link>;
  readonly #port: Port;
  readonly #waiting = new Map<number, { resolve(value: never): void; reject(error: unknown): void } & LongWork>();
  #lastID = 0;
  #ended: SemblanceError | undefined;

  private constructor(settings: Settings, connect: (link: Link) => Port, backends: number) {
    this.extractors = new Pool<Link>(this, backends, async () =>
      Link.start({ ...settings, compiled: await this.call("compiled", {}) }, connect),
    );
    this.#port = connect(this);
  }

  static async start(settings: Settings, connect: (link: Link) => Port, backends = 1): Promise<Link> {
    let link: Link | undefined;
    try {
      link = new Link(settings, connect, backends);
      await link.#ask("start", settings, {}, []);
      return link;
    } catch (cause) {
      link?.close();
      throw coded("load-failed", cause);
    }
  }

  call<Name extends keyof Backend>(
    name: Name,
    request: Parameters<Backend[Name]>[0],
    work: LongWork = {},
    transfer: Transferable[] = [],
  ) {
    return this.#ask<Awaited<ReturnType<Backend[Name]>>>(name, request, work, transfer);
  }

  readonly plain: Caller<PlainOperations> = (name, request) => this.#ask("plain", { name, request }, {}, []);

  /** Calls the methods of an open collection or archive. */
  methods<Table>(key: number, work: LongWork = {}): Caller<Table> {
    return (name, request) => this.#ask("method", { key, name, request }, work, []);
  }

  async #ask<T>(
    name: Question["name"],
    request: unknown,
    { signal, onProgress }: LongWork,
    transfer: Transferable[],
  ): Promise<T> {
    signal?.throwIfAborted();
    if (this.#ended) throw this.#ended;
    const id = ++this.#lastID;
    const abort = () => {
      this.#waiting.get(id)?.reject(signal?.reason);
      this.#port.postMessage({ id, name: "abort" }, []);
    };
    signal?.addEventListener("abort", abort);
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject, onProgress });
        try {
          this.#port.postMessage({ id, name, request }, transfer);
        } catch (cause) {
          reject(coded("invalid-input", cause));
        }
      });
    } finally {
      this.#waiting.delete(id);
      signal?.removeEventListener("abort", abort);
    }
  }

  receive({ id, value, error, progress }: Reply): void {
    const caller = this.#waiting.get(id);
    if (progress) caller?.onProgress?.(progress);
    else if (error) caller?.reject(new SemblanceError(error.code, error.message, { isMute: error.isMute }));
    else caller?.resolve(value as never);
  }

  close(why = new SemblanceError("closed", "Semblance has been closed")): void {
    this.#ended = why;
    // A backend in this thread cannot be terminated.
    for (const id of this.#waiting.keys()) this.#port.postMessage({ id, name: "abort" }, []);
    this.#port.terminate();
    this.extractors.close();
    for (const { reject } of this.#waiting.values()) reject(why);
  }
}
