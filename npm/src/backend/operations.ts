// The types of the Go module's operations.
import type {
  Adapter,
  Bytes,
  CompareOptions,
  Correspondence,
  Duplicate,
  Engine,
  EngineOption,
  Likeness,
  Match,
  Metric,
  Pixels,
  Profile,
  ProfileSpec,
  Rectangle,
  Revealed,
  SearchOptions,
  Signature,
  Spot,
  Stats,
} from "../../index.js";
import type { Range } from "./ranges.js";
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
export type Next<Piece> = () => Promise<(Omit<Piece, "data"> & { data: Loan }) | undefined>;

export interface Facts {
  defaults: Record<"image" | "audio" | "video", Profile>;
  largestRegionSource: number;
  videoFrameRate: number;
  decodesPictures: boolean;
}

interface Timing {
  engine: Engine;
  millis: number;
  gpuMillis?: number;
}

type Stored = Omit<Labelled, "bytes">;
type StoredItem = Stored & { signature: Signature };
export type Found = Stored & Match;
type Search = { filter: string } & Omit<SearchOptions, "signal" | "filter">;
type Findings = Omit<Stats, "millis"> & { results: Found[] };
type Extraction<T> = (request: T & { profile: ProfileSpec }) => Signature;
export type Pair = { a: Bytes; b: Bytes } & Omit<CompareOptions, "signal" | "profile">;

/** The operations that need nothing but their request. */
export interface PlainOperations {
  /** `existing` names the features of the collection that the profile is for, if there is one. */
  profile(request: { profile: ProfileSpec; existing?: string }): Profile;
  profiles(request: object): string[];
  vectors: Extraction<{ vectors: Rows }>;
  read(request: { bytes: Bytes }): Signature;
  encode(request: { profile: string; windows: (Span & { points: Rows; weights: Uint8Array })[] }): Signature;
  encodeFingerprint(request: { profile: string; fingerprint: Bytes }): Signature;
  decode(request: { bytes: Bytes }): {
    profile: string;
    windows: (Span & { dims: number; values: Bytes })[];
    /** It is empty for a signature. */
    fingerprint: Bytes;
  };
  label(request: { items: Labelled[] }): Bytes;
  /** What a match may send. `random` is eight bytes that are used only once. */
  conceal(request: { bytes: Bytes; random: Bytes }): Bytes;
}

/** The operations on an open collection, whose requests also hold its handle. */
export interface CollectionOperations {
  put(request: { items: Labelled[] }): null;
  remove(request: { ids: string[] }): null;
  get(request: { id: string }): StoredItem | undefined;
  patch(request: Stored): null;
  list(request: { filter: string }): Stored[];
  count(request: object): number;
  maintain(request: object): null;
  close(request: object): null;
  search(request: Search & EngineOption & { queries: (string | Bytes)[] }): { stats: Timing; answers: Findings[] };
  binary(request: { ids?: string[] }): Bytes;
  extendMatrix(request: EngineOption & { items: Bytes }): { stats: Timing; distances: Bytes };
}

/** The operations on an open export file, whose requests also hold its handle, and a way to fetch. */
export interface ArchiveOperations {
  searchArchive(request: Search & { query: string | Bytes }): Findings;
  getFromArchive(request: { id: string }): StoredItem | undefined;
  pageOfArchive(request: { first: number; n: number; filter: string }): StoredItem[];
  closeArchive(request: { handle?: number }): null;
}

export interface Duplicates {
  profile: Profile;
  radius: number | "copy";
}

export interface Drawing {
  profile: ProfileSpec;
  bytes: Bytes;
  other?: Bytes;
  metric?: Metric;
}

export interface FilesToGroup {
  profile: Profile;
  files: (Labelled &
    Record<"width" | "height" | "size" | "modified", number> &
    Record<"isLossless" | "holdsMore", boolean>)[];
}

export interface Judging {
  profile: Profile;
  metric?: Metric;
  distances: readonly number[];
  among?: Bytes[];
}

/** Promises one of a request's pictures. It has a width and height if it has been decoded. */
export type PictureOf = (
  number: number,
  longestSide: number,
) => Promise<{ data: Loan; width?: number; height?: number } | undefined>;

/** Promises the binary fingerprint of a video's sound, or null if it has none, or undefined if that is not known. */
type SoundOf = (number: number) => Promise<Bytes | null | undefined>;

export interface Viewing {
  profile: ProfileSpec;
  bytes: Bytes;
  start: number;
}

type Report = (done: number, total: number) => Promise<void>;

export interface Operations extends PlainOperations, CollectionOperations, ArchiveOperations {
  reveal(request: { profile: ProfileSpec; bytes: Bytes }): Revealed;
  facts(request: object): Facts;
  duplicates(request: Duplicates & { items: Loan; report: Report }): string[][];
  export(request: { profile: Profile; items: Loan }): Bytes;
  draw(request: Drawing): string;
  spots(request: Viewing): Spot[];
  duplicateFiles(request: FilesToGroup & { picture: PictureOf; sound: SoundOf; report: Report }): Duplicate[][];
  likeness(request: Judging): Likeness[] | undefined;
  correspondences(request: { profile: Profile; picture: PictureOf }): Correspondence[];
  compare(request: Pair): Match;
  /** It gives undefined for a file with one frame. */
  animation(request: {
    profile: ProfileSpec;
    data: Loan;
    report: Report;
    decodeWebP(frame: Bytes): Promise<{ data: Loan; width: number; height: number }>;
  }): Signature | undefined;
  still: Extraction<{ data: Loan; width: number; height: number }>;
  pictureFile: Extraction<{ data: Loan; region?: Rectangle }>;
  soundFile: Extraction<{ next: Next<object> }>;
  sound: Extraction<{ next: Next<SoundBlock> }>;
  video: Extraction<{ next: Next<Frame>; duration: number }>;
  picture: Extraction<{ data: Loan; width: number; height: number; region?: Rectangle }>;
  adapter(request: { gpu: GPU | undefined }): Adapter | undefined;
  openArchive(request: { fetch(ranges: Range[]): Promise<Uint8Array[]> }): {
    handle: number;
    items: number;
    profile: Profile;
  };
  open(request: { profile: ProfileSpec; store: Store | undefined; gpu: GPU | undefined }): number;
}

/** A function that calls any of a table's by name, and waits for it. */
export type Caller<Table> = <Name extends keyof Table>(
  name: Name,
  request: Table[Name] extends (request: infer Request, ...rest: never[]) => unknown ? Request : never,
) => Promise<Table[Name] extends (...all: never[]) => infer Reply ? Awaited<Reply> : never>;
