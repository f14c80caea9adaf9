// The JavaScript half of package adapter: a Go instance that answers fetch requests.

/** Go's wasm_exec.js, wrapped so that it has globals and timers of its own. */
export type Runtime = (
  globals: object,
  setTimeout: (callback: () => void, delay: number) => unknown,
  clearTimeout: (timer: number) => void,
) => { importObject: WebAssembly.Imports; run(instance: WebAssembly.Instance): Promise<void>; _resume(): void };

export interface Options {
  runtime: Runtime;
  module: WebAssembly.Module;
  /** What Go finds in js.Global(). */
  globals: object;
  /** False for an instance that is shared in a plain Worker, where a timer belongs to one request. */
  timers: boolean;
  /** Called when the program has ended or trapped. The instance is then of no more use. */
  onCrash(cause: unknown): void;
}

export interface Program {
  memory: WebAssembly.Memory;
  fetch(request: Request): Promise<Response>;
}

interface Entries {
  handle(number: number, head: string, exchange: Exchange): void;
  cancel(number: number): void;
}

export function start({ runtime, module, globals, timers, onCrash }: Options): Program {
  const scope = { Object, Array, Date, Uint8Array, crypto, performance, TextEncoder, TextDecoder, ...globals };
  const go = runtime(scope, timers ? setTimeout : () => 0, timers ? clearTimeout : () => {});
  // Every call into Go passes through here, those of timers and promises too.
  const resume = go._resume.bind(go);
  go._resume = () => {
    try {
      resume();
    } catch (trap) {
      onCrash(trap);
      throw trap;
    }
  };
  const instance = new WebAssembly.Instance(module, go.importObject);
  const ended = go.run(instance).then(() => new Error("the Go program has ended"));
  const waiting = new Set<(cause: unknown) => void>();
  const crash = (cause: unknown) => {
    for (const reject of waiting) reject(cause);
    onCrash(cause);
  };
  ended.then(crash, crash);
  const entries = scope as unknown as Entries;
  let requests = 0;
  return {
    memory: instance.exports.mem as WebAssembly.Memory,
    fetch(request) {
      const number = ++requests;
      const { promise, resolve, reject } = Promise.withResolvers<Response>();
      waiting.add(reject);
      request.signal.addEventListener("abort", () => entries.cancel(number));
      entries.handle(
        number,
        [request.method, request.url, ...[...request.headers].flat()].join("\n"),
        new Exchange(request, resolve, reject),
      );
      return promise.finally(() => waiting.delete(reject));
    },
  };
}

/** Reads what is left of a body. A refusal that comes sooner breaks the connection, and the client never hears why. */
export async function drain(request: Request, reader = request.body?.getReader({ mode: "byob" })): Promise<void> {
  try {
    for (let buffer = reader && new ArrayBuffer(1 << 16); buffer; ) {
      const chunk = (await reader?.readAtLeast(buffer.byteLength, new Uint8Array(buffer)))?.value;
      buffer = chunk?.length ? (chunk.buffer as ArrayBuffer) : undefined;
    }
  } catch {
    // The client has gone.
  }
}

/** One request, as Go drives it. Go holds what it has seen until its next collection, so buffers are reused or freed. */
class Exchange {
  #reader?: ReadableStreamBYOBReader;
  #buffer = new ArrayBuffer(0);
  #reading = false;
  #writer?: WritableStreamDefaultWriter;

  constructor(
    private request: Request,
    private resolve: (response: Response) => void,
    private reject: (cause: unknown) => void,
  ) {}

  async read(size: number): Promise<Uint8Array | undefined> {
    this.#reader ??= this.request.body?.getReader({ mode: "byob" });
    const buffer = this.#buffer.byteLength < size ? new ArrayBuffer(size) : this.#buffer;
    this.#reading = true;
    const chunk = (await this.#reader?.readAtLeast(size, new Uint8Array(buffer, 0, size)))?.value;
    this.#reading = false;
    this.#buffer = chunk?.buffer ?? new ArrayBuffer(0);
    return chunk?.length ? chunk : undefined;
  }

  /** With no body, write sends it. */
  respond(status: number, lines: string, body?: Uint8Array<ArrayBuffer>): void {
    const headers = [...lines.matchAll(/^(.+?): (.*)$/gm)].map(([, name = "", value = ""]) => [name, value]);
    if (!this.#reading) this.#buffer.transfer(0);
    if (body) {
      const response = new Response(body.length ? body : null, { status, headers });
      // A read that Go has given up on would never let the rest be read.
      if (status < 400 || this.#reading) this.resolve(response);
      else drain(this.request, this.#reader).then(() => this.resolve(response));
      return;
    }
    const { readable, writable } = new IdentityTransformStream();
    this.#writer = writable.getWriter();
    this.resolve(new Response(readable, { status, headers }));
  }

  async write(chunk: Uint8Array<ArrayBuffer>, last: boolean): Promise<void> {
    if (chunk.length) await this.#writer?.write(chunk);
    chunk.buffer.transfer(0);
    if (last) await this.#writer?.close();
  }

  /** Breaks the answer off, so that half of one cannot pass for the whole. */
  abort(): void {
    const cause = new Error("the answer was broken off");
    this.reject(cause);
    this.#writer?.abort(cause).catch(() => {});
  }
}
