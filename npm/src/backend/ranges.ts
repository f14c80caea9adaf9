// Parts of a file on a static host, or in a Blob.
import { coded, fetchOrExplain, SemblanceError } from "../errors.js";
import { scoped } from "../pace.js";

export type Range = [offset: number, length: number];

/** Browsers refuse requests when thousands are waiting. */
const mostAtOnce = 64;

/** Does some requests side by side. The first that fails stops the rest. */
export async function inParallel<T>(
  wanted: T[],
  signal: AbortSignal | undefined,
  request: (one: T, stop: AbortSignal, place: number) => Promise<void>,
): Promise<void> {
  const queue = wanted.entries();
  const doRest = async (stop: AbortSignal) => {
    for (const [place, one] of queue) await request(one, stop, place);
  };
  await scoped(signal, (stop) => Promise.all(Array.from({ length: mostAtOnce }, () => doRest(stop))));
}

export function refusal(url: string, { status }: Response): SemblanceError {
  return new SemblanceError(status === 404 ? "not-found" : "server", `${url} answered ${status}`);
}

export class RangedFile {
  /** The bytes that have come over the network. */
  fetched = 0;
  /** A URL, until its host ignores Range and sends the whole file. */
  #source: string | Blob;

  constructor(source: string | Blob) {
    this.#source = source;
  }

  async read(ranges: Range[], signal?: AbortSignal): Promise<Uint8Array[]> {
    const parts: Uint8Array[] = [];
    // A browser's cache lets through only one request for a URL at a time.
    const cache = ranges.length > 1 ? "no-store" : "no-cache";
    try {
      await inParallel(ranges, signal, async (range, stop, place) => {
        parts[place] = new Uint8Array(await this.#readOne(range, { signal: stop, cache }));
      });
    } catch (cause) {
      throw coded("network", cause);
    }
    return parts;
  }

  async #readOne([offset, length]: Range, init: RequestInit): Promise<ArrayBuffer> {
    init.signal?.throwIfAborted();
    if (typeof this.#source === "string") {
      const url = this.#source;
      const response = await fetchOrExplain(url, {
        ...init,
        headers: { Range: `bytes=${offset}-${offset + length - 1}` },
      });
      if (response.status === 416) return new ArrayBuffer(0); // the file ends before the range
      if (!response.ok) throw refusal(url, response);
      const body = await response.arrayBuffer();
      this.fetched += body.byteLength;
      if (response.status === 206) return body;
      this.#source = new Blob([body]);
    }
    return this.#source.slice(offset, offset + length).arrayBuffer();
  }
}
