/** Starts the WebAssembly module. After a failure it may be called again. */
export function initialize(options?: InitializeOptions): Promise<Semblance>;

export interface InitializeOptions {
  /** Whether to work in a Web Worker. The default is true, except under Node. */
  worker?: boolean;
  /** The most workers that share files, when many are waiting. The default is the number of cores, up to 4. */
  maxWorkers?: number;
  /** Whether WebGPU may be used. The default is true. */
  gpu?: boolean;
}

export interface Semblance {
  /** Makes the signature of a picture, sound or video. The media stays on this device. */
  extract(source: Source, options?: ExtractOptions): Promise<Signature>;
  /**
   * The distance between two sources, and for copy profiles their relation.
   * Media is extracted first, in the profile of the other source if that is a signature.
   */
  compare(a: Source, b: Source, options?: CompareOptions): Promise<Match>;
  /**
   * Groups the copies among files of one profile for copies, as `semblance dupes` does. A group's first file is the
   * one to keep. Progress starts again at each stage of the work.
   */
  duplicates(files: Iterable<FileToGroup>, options?: LongWork): Promise<Duplicate[][]>;
  /** Opens a collection on this device. With a name it persists, in IndexedDB. */
  collection(options?: CollectionOptions): Promise<Collection>;
  /** Erases a persistent collection. */
  deleteCollection(name: string): Promise<void>;
  /**
   * Opens what `semblance export` wrote, to search on this device. From a URL, it fetches only what it needs.
   * The URL of an exported folder ends in a slash.
   */
  archive(file: string | URL | Blob, options?: Abortable): Promise<Archive>;
  /** A client for a Semblance server. It sends signatures, ids and metadata, never media. */
  connect(url: string | URL, options?: ClientOptions): Client;
  /** Looks a profile up, or defines one. Signatures of a defined one can then be compared. */
  profile(profile: ProfileSpec): Promise<Profile>;
  /** The names of the built-in profiles. */
  profiles(): Promise<string[]>;
  /** A signature as the JSON that the command line and the server read. */
  toJSON(signature: Signature): Promise<ItemJSON>;
  /**
   * Draws a signature as SVG, or two with the flow of their EMD. Of recordings, it draws the nearest windows.
   * Two fingerprints are drawn with the regions or segments that they share.
   */
  draw(a: Signature, b?: Signature, options?: { metric?: Metric }): Promise<string>;
  /** Says how close each of some distances is. A profile for copies has no such scale, and gives undefined. */
  likeness(distances: readonly number[], options: LikenessOptions): Promise<Likeness[] | undefined>;
  /** Which parts of two pictures answer to each other: up to six pairs, the most alike first. */
  correspondences(a: Blob, b: Blob, options?: { profile?: ProfileSpec }): Promise<Correspondence[]>;
  /** A signature's points, to draw yourself. Of a recording, they are those of the window at `start`. */
  spots(signature: Signature, start?: number): Promise<Spot[]>;
  /**
   * What a server's `match` would send for a source, to show or to `reveal`. Each call has a new random offset.
   * The default profile is the newest for copies of the source's kind of media.
   */
  matchQuery(source: Source, options?: Omit<ExtractOptions, "profiles">): Promise<Signature>;
  /** What can be rebuilt from a signature: a picture, a spectrogram, or a strip of frames. */
  reveal(signature: Signature): Promise<Revealed>;
  /** The WebGPU adapter, if there is one. */
  adapter(): Promise<Adapter | undefined>;
  /** Stops the worker. Work that is under way fails with the code "closed". */
  close(): void;
}

export type Media = "image" | "audio" | "video" | "custom";
export type Metric = "sqfd" | "emd";
export type Kernel = "gaussian" | "inverse" | "minus";
export type Ground = "l2sq" | "l2" | "l1";
/** Every engine gives the same results. "simd" computes every distance. */
export type Engine = "webgpu" | "index" | "simd";
export type Bytes = Uint8Array<ArrayBuffer>;

/** All that is kept of a piece of media. It can be stored, and sent to other threads. */
export interface Signature {
  /** The profile's name, or "" for your own points. */
  readonly profile: string;
  readonly media: Media;
  /** Whether it is a list of marks, as the profiles for copies make, in place of weighted points. */
  readonly isFingerprint: boolean;
  /** The binary form. `{ bytes }` is a source. */
  readonly bytes: Bytes;
}

/** Anything that is, or can be made into, a signature. A string is a URL. */
export type Source =
  | Blob
  | URL
  | string
  | ImageBitmapSource
  | HTMLMediaElement
  | AudioBuffer
  | Pixels
  | Samples
  | { vectors: readonly ArrayLike<number>[] }
  | { bytes: Bytes }
  | Item
  | SignatureJSON
  | FingerprintJSON
  | ItemJSON;

/** Upright sRGB, four bytes a pixel, with alpha not premultiplied. */
export interface Pixels {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
}

export interface Samples {
  channels: readonly Float32Array[];
  sampleRate: number;
}

export interface SignatureJSON {
  profile?: string;
  points: number[][];
  weights: number[];
  /** Further views of a whole picture, and of parts of it. */
  variants?: SignatureJSON[];
  parts?: SignatureJSON[];
}

export interface FingerprintJSON {
  profile: string;
  /** The marks, as base64. */
  fingerprint: string;
}

export type ItemJSON = { id?: string; meta?: Meta } & (
  | { signature: SignatureJSON | FingerprintJSON; windows?: undefined }
  | { signature?: undefined; windows: { start: number; end: number; signature: SignatureJSON }[] }
);

/**
 * The name of a profile, or changes to the built-in one that `features` names. A name with no version means the
 * newest, except when it is given to open a collection that exists: there it means the version that that has.
 */
export type ProfileSpec = string | (Partial<Profile> & { features: string });

export interface Profile {
  name: string;
  features: string;
  media: Media;
  /** Whether its items are fingerprints. Nothing about such a profile can be changed. */
  fingerprints: boolean;
  /** A picture or frame with a longer side than this, in pixels, is shrunk first. */
  longestSide: number;
  dims: number;
  /** One for each dimension, or none where all are 1. */
  weights: number[];
  k: number;
  power: number;
  kernel: Kernel;
  ground: Ground;
  sigma: number;
  alpha: number;
  emdGround: Ground;
  /** The distance up to which two items are copies, or 0. */
  copyDistance: number;
}

export interface Abortable {
  /** An aborted call rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface Progress {
  done: number;
  total: number;
}

export interface LongWork extends Abortable {
  onProgress?: (progress: Progress) => void;
}

export interface ExtractOptions extends LongWork {
  /** The default is that of the kind of media, which is told by content. */
  profile?: ProfileSpec;
  /** A profile for each kind of media, where the kind is not known beforehand. */
  profiles?: Partial<Record<Media, ProfileSpec>>;
  /** Reads only this part of a picture, as if it had been cropped to that. */
  region?: Rectangle;
}

/** In fractions of the upright picture, from its top left. */
export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** What is left out comes from the profile. `ground` applies to the chosen metric. */
export interface CompareOptions extends Abortable {
  profile?: ProfileSpec;
  metric?: Metric;
  kernel?: Kernel;
  ground?: Ground;
  sigma?: number;
  alpha?: number;
}

export interface Match {
  distance: number;
  /** For recordings, the seconds at which the match starts: in the result (or b), and in the query (or a). */
  start?: number;
  queryStart?: number;
  /**
   * For fingerprints, every stretch that two recordings share, in order of `queryStart`.
   * For other recordings, one: where the query begins and ends in the result.
   */
  segments?: Segment[];
  /** The rest is only for fingerprints. Two that `compare` finds unrelated have no relation. */
  relation?: Relation;
  /** How many marks agree. */
  marks?: number;
  /** The share of the result that is in the query, and the reverse, from 0 to 1. */
  coverage?: number;
  queryCoverage?: number;
  /** The part of each picture that is in the other. */
  region?: Region;
  queryRegion?: Region;
}

/**
 * "same" differs only in size, format or quality. "edited" has most of one in the other. Both are copies.
 * "shares" has something smaller in common, such as an opening or a logo, and is not a copy.
 */
export type Relation = "same" | "edited" | "shares";

/** Four corners, as fractions of the upright picture. Those of two regions answer to each other in order. */
export type Region = [x: number, y: number][];

/** In seconds. */
export interface Segment {
  start: number;
  end: number;
  queryStart: number;
  queryEnd: number;
}

export interface FileToGroup {
  id: string;
  /** As `extract` gave it. A collection keeps less. */
  signature: Signature;
  /**
   * The picture, or for a video one frame, from the same share of the way through each.
   * It is read only if it has a likely copy. Without it, no picture or video is called "same".
   */
  picture?: Blob;
  /**
   * For a video: its file, which is read only if it has a likely copy, or its `audio-copy` signature,
   * or null if it has no sound. Without this, no video is called "same".
   */
  sound?: Blob | Signature | null;
  /** The file's own sizes and `lastModified`, which choose the one to keep where the content does not. */
  modified?: number;
  width?: number;
  height?: number;
  bytes?: number;
  /** Whether its format keeps every pixel, as PNG does. The default goes by the start of `picture`. */
  isLossless?: boolean;
  /**
   * Whether it has content that is not compared, such as further pages, layers or subtitles. It is then never called
   * "same". By default that is so of a `picture` that is a TIFF, a camera's raw file or a Photoshop file.
   */
  holdsMore?: boolean;
}

export interface Duplicate {
  id: string;
  /** To the group's first file, which has none. */
  relation?: "same" | "edited";
}

export interface LikenessOptions {
  profile: ProfileSpec;
  metric?: Metric;
  /** A profile that has been changed is scaled by these: five to a few dozen of its signatures, mostly unrelated. */
  among?: readonly Signature[];
}

export interface Likeness {
  /** About 1 in 1,000 unrelated pairs is "very" alike, 1 in 50 is "alike" or nearer, and 1 in 10 "somewhat". */
  grade: "very" | "alike" | "somewhat" | "unlike";
  /** From 1 down to 0, for a bar. The grades end at 0.75, 0.5 and 0.25. */
  strength: number;
}

export interface Correspondence {
  a: Area;
  b: Area;
  /** How far apart the two are, in the units of the EMD. */
  distance: number;
}

/** A part of a picture, which may be in several pieces. Places are fractions of the upright picture. */
export interface Area {
  /** Closed polygons, to be filled by the even-odd rule. */
  outlines: [x: number, y: number][][];
  /** A place for a label. */
  middle: [x: number, y: number];
  /** Its part of the picture, from 0 to 1. */
  share: number;
}

export type Meta = Record<string, unknown>;
export type Scalar = string | number | boolean | null;
/** Bounds are all numbers or all text, and admit only values of that kind. Every part that is given must hold. */
export interface Condition {
  gt?: number | string;
  gte?: number | string;
  lt?: number | string;
  lte?: number | string;
  /** An item without the field has none of these values. */
  not?: Scalar | readonly Scalar[];
}

/** Admits the items whose metadata has, for each field, one of its values. A name with dots reaches into objects. */
export type Filter = Record<string, Scalar | Condition | readonly (Scalar | Condition)[]>;

export interface ListOptions {
  filter?: Filter;
}

export interface Label {
  /** The default is random, so that no file name is kept or sent. */
  id?: string;
  meta?: Meta;
}

export type Entry = Source | (Label & { source: Source });

export interface Added {
  /** One for each entry, in order: its id, or undefined if it failed. */
  ids: (string | undefined)[];
  failures: { index: number; error: SemblanceError }[];
}

export interface Listed {
  id: string;
  meta: Meta;
  /** Whether the server has a thumbnail or a file to play. */
  preview?: boolean;
}

export interface Item extends Listed {
  signature: Signature;
}

/** A source, or a stored item, which is then left out of the results. */
export type Query = Source | { id: string };

export interface SearchOptions extends Abortable {
  /** The most results. The default is 10, or all that are within `radius`. */
  n?: number;
  /** How many of the nearest to leave out, for a later page. On a server, `offset` and `n` reach at most 10,000. */
  offset?: number;
  /** "copy" gives only copies. Without it, results that only share something follow them. */
  radius?: number | "copy";
  metric?: Metric;
  filter?: Filter;
  /** Measures only so many likely items. That is quicker, and not exact. 100 suits ten results by SQFD. */
  candidates?: number;
}

export interface EngineOption {
  /** The default is whichever has proved quickest for such work. */
  engine?: Engine | "auto";
}

export type Result = Listed & Match;

export interface Stats {
  items: number;
  exactDistances: number;
  /** The search alone. Queries that ran together share their time equally. */
  millis: number;
}

export interface LocalStats extends Stats {
  engine: Engine;
  /** The part of `millis` from sending queries to the GPU to having its results. */
  gpuMillis?: number;
}

export interface Answer<S = Stats> {
  /** Nearest first. Ties go by id. */
  results: Result[];
  stats: S;
}

/** What a collection can do wherever it is. */
export interface Searchable {
  readonly profile: Profile;
  /** Adds or replaces one item, and returns its id. */
  add(source: Source, options?: Label & Abortable): Promise<string>;
  /** Adds many. One that fails does not stop the rest. After an abort, some may have been added. */
  addAll(entries: Iterable<Entry> | AsyncIterable<Entry>, options?: LongWork): Promise<Added>;
  /** Removes one item or many, passing over any that is not there. */
  remove(ids: string | Iterable<string>): Promise<void>;
  get(id: string): Promise<Item | undefined>;
  /** Merges fields into an item's metadata, as RFC 7396 does: null removes one. No signature is read or sent. */
  patch(id: string, meta: Meta): Promise<void>;
  /** Every item that the filter admits, in order of id. */
  list(options?: ListOptions): AsyncIterable<Listed>;
  count(): Promise<number>;
  search(query: Query, options?: SearchOptions): Promise<Answer>;
}

export interface CollectionOptions {
  name?: string;
  /** The default is the stored collection's, or "image". */
  profile?: ProfileSpec;
}

export interface Collection extends Searchable {
  search(query: Query, options?: SearchOptions & EngineOption): Promise<Answer<LocalStats>>;
  /** Answers many queries, which a GPU takes together. */
  searchAll(queries: Iterable<Query>, options?: SearchOptions & EngineOption & LongWork): Promise<Answer<LocalStats>[]>;
  /** Groups of ids. The rest of a group are within `radius` of its first. The default radius needs a copy profile. */
  duplicates(options?: { radius?: number | "copy" } & LongWork): Promise<string[][]>;
  /** The distance of every pair, in float32. That is SQFD, or for fingerprints what a search gives, and 1 if none. */
  matrix(options?: MatrixOptions): Promise<Matrix>;
  /** The file that `semblance export` would write, for `archive`, a static host or `semblance import`. */
  export(): Promise<Blob>;
  /** Frees the memory. A persistent collection stays stored. */
  close(): Promise<void>;
}

export interface Archive {
  readonly profile: Profile;
  readonly items: number;
  /** Gives the exact answer. */
  search(query: Query, options?: ArchiveSearchOptions): Promise<Answer<ArchiveStats>>;
  get(id: string): Promise<Item | undefined>;
  /** Every item, fetched as it is wanted, with like ones together. A collection's `addAll` takes this. */
  list(options?: ListOptions): AsyncIterable<Item>;
  /** Frees what has been fetched. */
  close(): Promise<void>;
}

/** `millis` includes the wait for the network. */
export interface ArchiveStats extends Stats {
  /** The bytes downloaded since the file was opened. */
  fetched: number;
}

export interface ArchiveSearchOptions extends SearchOptions {
  /** Takes the best results so far, after each round of requests. The first are mostly right: abort to keep them. */
  onResults?: (results: Result[]) => void;
}

/** A few RGBA pixels, to be stretched smoothly to a shape. */
export interface Revealed extends Pixels {
  aspectRatio: number;
}

export interface MatrixOptions extends EngineOption, LongWork {
  /** The default is every item, in order of id. */
  ids?: readonly string[];
}

export interface Matrix {
  ids: string[];
  /** The distance between ids[i] and ids[j] is at i * ids.length + j. */
  distances: Float32Array;
  /** The engine that finished the work. */
  engine: Engine;
}

/** A place from 0 to 1, with y downwards. Only a video has t. */
export interface Spot {
  x: number;
  y: number;
  t: number;
  /** As in CSS. */
  colour: string;
  /** The point's part of the total weight. */
  share: number;
}

export interface Adapter {
  name: string;
  /** An emulation on the CPU, which "auto" never chooses. */
  software: boolean;
}

export interface ClientOptions {
  token?: string;
}

/** Something that a token may do. */
export type Right = "match" | "search" | "add" | "write" | "monitor" | "admin";

export interface Client {
  /** All that the token may do, with the rights that its own include. */
  rights(options?: Abortable): Promise<Right[]>;
  collections(options?: Abortable): Promise<RemoteCollection[]>;
  collection(name: string, options?: Abortable): Promise<RemoteCollection>;
  createCollection(name: string, profile?: ProfileSpec, options?: Abortable): Promise<RemoteCollection>;
  deleteCollection(name: string, options?: Abortable): Promise<void>;
}

export interface RemoteCollection extends Searchable {
  readonly name: string;
  /** How many items there were when this was fetched. */
  readonly items: number;
  /** Whether a copy is there, and nothing more. Of a fingerprint it sends no positions, colours or proportions. */
  match(source: Source, options?: Abortable): Promise<boolean>;
  /** The address of the thumbnail, or the sound or video, of an item whose `preview` is true. */
  url(id: string, what: "preview" | "media"): string;
  /** The same, fetched with the token. */
  fetch(id: string, what: "preview" | "media", options?: Abortable): Promise<Blob>;
}

export type ErrorCode =
  | "invalid-input"
  | "unsupported-media"
  | "not-found"
  | "conflict"
  | "gpu-unavailable"
  | "storage"
  | "network"
  | "unauthorized"
  | "server"
  | "load-failed"
  | "closed"
  | "internal";

export class SemblanceError extends Error {
  readonly code: ErrorCode;
  /** Whether a profile for sound was given a video that has none. The code is then "unsupported-media". */
  readonly isMute: boolean;
  constructor(code: ErrorCode, message: string, options?: ErrorOptions);
}
