// The Go module, and the types of its operations.
import createGo from "go:runtime";
import type {
  Adapter,
  Bytes,
  CompareOptions,
  Engine,
  EngineOption,
  ErrorCode,
  Match,
  Pixels,
  Profile,
  ProfileSpec,
  Revealed,
  SearchOptions,
  Signature,
  Spot,
} from "../index.js";
import type { ArchiveOperations } from "./archives.js";
import { coded, SemblanceError } from "./errors.js";
import type { Store } from "./store.js";

/** Rows of float32 end to end, and the length of each as uint32. */
export interface Rows {
  values: Uint8Array;
  lengths: Uint8Array;
}

export interface Span {
  start: number;
  end: number;
  part: boolean;
}

export interface Labelled {
  bytes: Bytes;
  id: string;
  /** JSON, or "". */
  meta: string;
}

/** An array that Go copies without holding on to it. */
export interface Loan {
  byteLength: number;
  writeTo(address: number): void;
}

/** One channel after another, each of `length` samples. */
export interface SoundBlock {
  data: Float32Array;
  length: number;
  rate: number;
  seconds: number;
}

export interface Frame extends Pixels {
  seconds: number;
}

/** Promises the next piece of a stream, or undefined after the last. */
type Next<Piece> = () => Promise<(Omit<Piece, "data"> & { data: Loan }) | undefined>;

interface Facts {
  longestSide: number;
  videoFrameRate: number;
  videoFrameSide: number;
  decodesPictures: boolean;
}

interface Timing {
  engine: Engine;
  millis: number;
  gpuMillis?: number;
}

type Stored = Omit<Labelled, "bytes">;
type Extraction<T> = (request: T & { profile: ProfileSpec }) => Signature;
type Pair = { a: Bytes; b: Bytes } & Omit<CompareOptions, "signal" | "profile">;

/** The operations that need nothing but their request. */
export interface PlainOperations {
  profile(request: { profile: ProfileSpec }): Profile;
  profiles(request: object): string[];
  vectors: Extraction<{ vectors: Rows }>;
  read(request: { bytes: Bytes }): Signature;
  encode(request: { profile: string; windows: (Span & { points: Rows; weights: Uint8Array })[] }): Signature;
  decode(request: { bytes: Bytes }): { profile: string; windows: (Span & { dims: number; values: Bytes })[] };
  label(request: Labelled): Bytes;
  compare(request: Pair): Match;
}

/** The operations on an open collection, whose requests also hold its handle. */
export interface LibraryOperations {
  put(request: { items: (Labelled & { fields: [string, string][] })[] }): null;
  remove(request: { ids: string[] }): null;
  get(request: { id: string }): (Stored & { signature: Signature }) | undefined;
  list(request: object): Stored[];
  count(request: object): number;
  maintain(request: object): null;
  close(request: object): null;
  search(
    request: { queries: (string | Bytes)[]; filter: [string, string[]][] } & Omit<SearchOptions, "signal" | "filter"> & EngineOption,
  ): { stats: Timing; answers: { items: number; exactDistances: number; results: (Stored & Match)[] }[] };
  export(request: object): Bytes;
  matrix(request: { rows: string[]; columns: string[] } & EngineOption): { stats: Timing; distances: Bytes };
}

export interface Duplicates {
  profile: Profile;
  radius: number | "copy";
}

export interface Drawing {
  profile: ProfileSpec;
  views: { bytes: Bytes; start: number }[];
}

interface Operations extends PlainOperations, LibraryOperations, ArchiveOperations {
  reveal(request: { profile: ProfileSpec; bytes: Bytes }): Revealed;
  facts(request: object): Facts;
  duplicates(request: Duplicates & { items: Loan; report(done: number, total: number): Promise<void> }): string[][];
  draw(request: Drawing): string;
  spots(request: Drawing): Spot[];
  pictureFile: Extraction<{ data: Loan }>;
  soundFile: Extraction<{ next: Next<object> }>;
  sound: Extraction<{ next: Next<SoundBlock> }>;
  video: Extraction<{ next: Next<Frame>; duration: number }>;
  picture: Extraction<{ data: Loan; width: number; height: number }>;
  adapter(request: { gpu: GPU | undefined }): Adapter | undefined;
  open(request: { profile: ProfileSpec; store: Store | undefined; gpu: GPU | undefined }): number;
}

/** A function that calls any of a table's by name, and waits for it. */
export type Caller<Table> = <Name extends keyof Table>(
  name: Name,
  request: Table[Name] extends (request: infer Request, ...rest: never[]) => unknown ? Request : never,
) => Promise<Table[Name] extends (...all: never[]) => infer Reply ? Awaited<Reply> : never>;

export interface Core {
  call: Caller<Operations>;
  /** Lends an array for the length of some work. */
  lend<T>(array: ArrayBufferView, work: (loan: Loan) => Promise<T>): Promise<T>;
  /** Lends the pieces of a stream to some work, one at a time. */
  feed<Piece extends { data: ArrayBufferView }, T>(
    pieces: AsyncIterable<Piece>,
    before: (piece: Piece) => Promise<void>,
    work: (next: Next<Piece>) => Promise<T>,
  ): Promise<T>;
  facts: Facts;
}

type Entry = (
  name: PropertyKey,
  request: unknown,
  resolve: (reply: never) => void,
  reject: (code: ErrorCode | "", cause: unknown) => void,
) => void;

export async function startCore(module: WebAssembly.Module): Promise<Core> {
  let entry: Entry;
  const ready = (given: Entry) => {
    entry = given;
  };
  const go = createGo({ ready, Object, Array, Date, Uint8Array, crypto, performance, TextEncoder, TextDecoder });
  const instance = await WebAssembly.instantiate(module, go.importObject);
  const memory = instance.exports.mem as WebAssembly.Memory;
  const waiting = new Set<(error: unknown) => void>();
  const crash = () => {
    for (const reject of waiting) reject(new SemblanceError("internal", "the WebAssembly module stopped, most likely for lack of memory"));
  };
  go.run(instance).then(crash, crash);

  const call: Core["call"] = (name, request) =>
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

  /** Runs work with a way to make loans, of which only the latest holds its array. */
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
    facts: await call("facts", {}),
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
