// An export that is a folder of small files, for hosts that ignore Range.
import { coded, fetchOrExplain, SemblanceError } from "../errors.js";
import { inParallel, type Range, refusal } from "./ranges.js";

/** The file archive.json. A run is a stretch of the export whose pieces have one size, but for the last. */
interface Manifest {
  format: number;
  pieces: string;
  runs: { bytes: number; piece: number }[];
}

interface Piece {
  number: number;
  start: number;
  length: number;
}

export function isFolder(url: string): boolean {
  return /\/(archive\.json)?$/.test(new URL(url).pathname);
}

export async function openFolder(url: string, signal?: AbortSignal): Promise<PiecedFile> {
  const manifestURL = new URL("archive.json", url).href;
  const response = await fetchOrExplain(manifestURL, { signal, cache: "no-cache" });
  if (!response.ok) throw refusal(manifestURL, response);
  // A host for single-page sites answers any unknown path with its front page.
  const manifest: Partial<Manifest> | null = await response.json().catch(() => null);
  signal?.throwIfAborted();
  const isWhole = (value: unknown) => Number.isSafeInteger(value) && (value as number) >= 0;
  const valid =
    manifest?.format === 1 &&
    /^[0-9a-f]+$/.test(manifest.pieces ?? "") &&
    Array.isArray(manifest.runs) &&
    manifest.runs.every((run) => isWhole(run.bytes) && isWhole(run.piece) && run.piece > 0);
  if (!valid) throw new SemblanceError("invalid-input", `${manifestURL} is not that of an export in format 1`);
  return new PiecedFile(new URL(`${manifest.pieces}/`, url), manifest.runs ?? []);
}

export class PiecedFile {
  /** The bytes that have come over the network. */
  fetched = 0;
  readonly #folder: URL;
  readonly #runs: Manifest["runs"];
  readonly #held = new Map<number, Uint8Array>();

  constructor(folder: URL, runs: Manifest["runs"]) {
    this.#folder = folder;
    this.#runs = runs;
  }

  async read(ranges: Range[], signal?: AbortSignal): Promise<Uint8Array[]> {
    const missing = new Map<number, Piece>();
    for (const piece of ranges.flatMap((range) => this.#piecesOf(range))) {
      if (!this.#held.has(piece.number)) missing.set(piece.number, piece);
    }
    try {
      await inParallel([...missing.values()], signal, (piece, stop) => this.#fetch(piece, stop));
    } catch (cause) {
      throw coded("network", cause);
    }
    return ranges.map((range) => this.#join(range));
  }

  #piecesOf([offset, length]: Range): Piece[] {
    const pieces: Piece[] = [];
    let runStart = 0;
    let firstNumber = 0;
    for (const { bytes, piece: size } of this.#runs) {
      const end = Math.min(offset + length - runStart, bytes);
      for (let at = Math.max(offset - runStart, 0); at < end; ) {
        const place = Math.floor(at / size);
        const start = place * size;
        pieces.push({ number: firstNumber + place, start: runStart + start, length: Math.min(size, bytes - start) });
        at = start + size;
      }
      runStart += bytes;
      firstNumber += Math.ceil(bytes / size);
    }
    return pieces;
  }

  async #fetch({ number, length }: Piece, signal: AbortSignal): Promise<void> {
    const url = new URL(`${number}.bin`, this.#folder).href;
    const response = await fetchOrExplain(url, { signal });
    if (!response.ok && response.status !== 404) throw refusal(url, response);
    const body = new Uint8Array(await response.arrayBuffer());
    if (!response.ok || body.length !== length) {
      throw new SemblanceError("storage", `${url} is missing or changed; if the export was replaced, open it again`);
    }
    this.fetched += length;
    this.#held.set(number, body);
  }

  /** Gives fewer bytes where the export ends. */
  #join([offset, length]: Range): Uint8Array {
    const parts = this.#piecesOf([offset, length]).map(({ number, start }) => {
      const body = this.#held.get(number) ?? new Uint8Array();
      return body.subarray(Math.max(offset - start, 0), offset + length - start);
    });
    const joined = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
    let at = 0;
    for (const part of parts) {
      joined.set(part, at);
      at += part.length;
    }
    return joined;
  }
}
