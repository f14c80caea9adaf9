// Starts the Go module, and carries calls and arrays to it.
import createGo from "go-runtime";
import type { ErrorCode } from "../../index.js";
import { coded, SemblanceError } from "../errors.js";
import type { Caller, Facts, Loan, Next, Operations } from "./operations.js";

export interface GoModule {
  call: Caller<Operations>;
  /** Lends an array for the length of some work. */
  lend<T>(array: ArrayBufferView, work: (loan: Loan) => Promise<T>): Promise<T>;
  /** Runs work with a way to make loans, of which only the latest holds its array. */
  lending<T>(work: (loanOf: (array: ArrayBufferView) => Loan) => Promise<T>): Promise<T>;
  /** Lends the pieces of a stream to some work, one at a time. */
  feed<Piece extends { data: ArrayBufferView }, T>(
    pieces: AsyncIterable<Piece>,
    before: (piece: Piece) => Promise<void>,
    work: (next: Next<Piece>) => Promise<T>,
  ): Promise<T>;
  facts: Facts;
  module: WebAssembly.Module;
}

type Entry = (
  name: PropertyKey,
  request: unknown,
  resolve: (reply: never) => void,
  reject: (code: ErrorCode | "", cause: unknown) => void,
) => void;

export async function startGo(module: WebAssembly.Module): Promise<GoModule> {
  let entry: Entry;
  const ready = (given: Entry) => {
    entry = given;
  };
  const globals = { ready, Object, Array, Date, Uint8Array, crypto, performance, TextEncoder, TextDecoder };
  const go = createGo(globals, setTimeout, clearTimeout);
  const instance = await WebAssembly.instantiate(module, go.importObject);
  const memory = instance.exports.mem as WebAssembly.Memory;
  const waiting = new Set<(error: unknown) => void>();
  const crash = () => {
    for (const reject of waiting)
      reject(new SemblanceError("internal", "the WebAssembly module stopped, most likely for lack of memory"));
  };
  go.run(instance).then(crash, crash);

  const call: GoModule["call"] = (name, request) =>
    new Promise((resolve, reject) => {
      waiting.add(reject);
      const settle = <T>(how: (value: T) => void, value: T) => {
        waiting.delete(reject);
        how(value);
      };
      entry(
        name,
        request,
        (reply) => settle(resolve, reply),
        (code, cause) => settle(reject, code ? coded(code, cause) : cause),
      );
    });

  async function lending<T>(work: (loanOf: (array: ArrayBufferView) => Loan) => Promise<T>): Promise<T> {
    let bytes: Uint8Array = new Uint8Array();
    const writeTo = (address: number) => new Uint8Array(memory.buffer).set(bytes, address);
    try {
      return await work((array) => {
        bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
        return { byteLength: bytes.length, writeTo };
      });
    } finally {
      bytes = new Uint8Array();
    }
  }

  return {
    call,
    module,
    facts: await call("facts", {}),
    lending,
    lend: (array, work) => lending((loanOf) => work(loanOf(array))),
    feed: (pieces, before, work) =>
      lending((loanOf) => {
        const iterator = pieces[Symbol.asyncIterator]();
        return work(async () => {
          const { done, value } = await iterator.next();
          if (done) return undefined;
          await before(value);
          return { ...value, data: loanOf(value.data) };
        }).finally(() => iterator.return?.());
      }),
  };
}
