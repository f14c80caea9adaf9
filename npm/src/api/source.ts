// Turns whatever a caller has into a signature. What only a page can touch is read here,
// and the rest of the work is the backend's.
import type { Bytes, ItemJSON, Query, Signature, Source } from "../../index.js";
import type { Decodable, Recipes } from "../backend/extract.js";
import { coded, fetchOrExplain, invalid, SemblanceError, text } from "../errors.js";
import { fromJSON, isObject, isPlain, toRows } from "./json.js";
import type { Link } from "./link.js";
import { type Extracting, recipesOf } from "./profiles.js";

const kindOf = (x: unknown) => Object.prototype.toString.call(x).slice(8, -1);
const drawable = /^(ImageBitmap|ImageData|OffscreenCanvas|VideoFrame|HTML(Image|Canvas|Video)Element|SVGImageElement)$/;

const hasAny = (x: unknown, ...keys: string[]) => isPlain(x) && keys.some((key) => key in (x as object));

export const isSignature = (x: unknown) => hasAny(x, "signature", "windows", "points", "fingerprint", "bytes");

export const isStored = (query: Query): query is { id: string } =>
  hasAny(query, "id") && !isSignature(query) && !hasAny(query, "vectors", "data", "channels");

/** The bytes of a binary signature, which what `get` returns holds as its `signature`. */
function binaryOf(source: Source): Bytes | undefined {
  if (!isSignature(source)) return undefined;
  const { bytes } = ((source as { signature?: unknown }).signature ?? source) as { bytes?: Bytes };
  if (bytes !== undefined && kindOf(bytes) !== "Uint8Array") throw invalid("bytes", "must be a Uint8Array");
  return bytes;
}

export async function download(url: string | URL, signal?: AbortSignal): Promise<Blob> {
  if (String(url).startsWith("file:") && typeof process === "object") {
    try {
      return await process.getBuiltinModule("node:fs").openAsBlob(new URL(url));
    } catch (cause) {
      throw coded("not-found", cause, `${url}: `);
    }
  }
  const response = await fetchOrExplain(url, { signal });
  if (!response.ok)
    throw new SemblanceError(response.status === 404 ? "not-found" : "network", `${url} answered ${response.status}`);
  return response.blob();
}

async function snapshot(source: ImageBitmapSource): Promise<ImageBitmap> {
  try {
    if (kindOf(source) === "HTMLImageElement") await (source as HTMLImageElement).decode();
    return await createImageBitmap(source, { premultiplyAlpha: "none" });
  } catch (cause) {
    throw coded("unsupported-media", cause, `cannot read the ${kindOf(source)}: `);
  }
}

/** A canvas or a frame is read before anything is awaited, since it may then have changed. */
async function decodable(source: Source, recipes: Promise<Recipes>): Promise<Decodable | { url: string | URL }> {
  if (typeof source === "string" || source instanceof URL) return { url: source };
  const kind = kindOf(source);
  if (kind === "Blob" || kind === "File") return { file: source as Blob };
  if (kind === "HTMLAudioElement" || kind === "HTMLVideoElement") {
    const { currentSrc, src } = source as HTMLMediaElement;
    if ((currentSrc || src) && (await recipes).profile?.media !== "image") return { url: currentSrc || src };
  }
  if (kind === "AudioBuffer") {
    const sound = source as AudioBuffer;
    return {
      samples: {
        sampleRate: sound.sampleRate,
        channels: Array.from({ length: sound.numberOfChannels }, (_, c) => sound.getChannelData(c)),
      },
    };
  }
  if (isObject(source) && "channels" in source && "sampleRate" in source) {
    if (!Array.isArray(source.channels) || source.channels.some((c) => kindOf(c) !== "Float32Array"))
      throw invalid("channels", "must be Float32Arrays");
    return { samples: { channels: source.channels, sampleRate: source.sampleRate } };
  }
  if (
    isObject(source) &&
    "data" in source &&
    /^Uint8(Clamped)?Array$/.test(kindOf(source.data)) &&
    !("colorSpace" in source && source.colorSpace !== "srgb")
  ) {
    return { pixels: { data: source.data, width: source.width, height: source.height } };
  }
  if (drawable.test(kind)) return { bitmap: await snapshot(source as ImageBitmapSource) };
  throw invalid("source", `is ${kind}; it must be a file, URL, picture, sound, video or signature`);
}

/** A source that is a signature already is only checked, and vectors need no decoding. */
async function read(link: Link, source: Source, recipes: Promise<Recipes>, signal?: AbortSignal) {
  signal?.throwIfAborted();
  const bytes = binaryOf(source);
  if (bytes) return link.plain("read", { bytes });
  if (isSignature(source)) return fromJSON(link, source as ItemJSON);
  if (!isObject(source) || !("vectors" in source)) return decodable(source, recipes);
  const vectors = toRows("vectors", source.vectors);
  const { profile, profiles } = await recipes;
  return link.plain("vectors", { vectors, profile: profile ?? profiles?.custom ?? "points" });
}

export async function signatureOf(link: Link, source: Source, options: Extracting): Promise<Signature> {
  const { signal, onProgress } = options;
  const pending = recipesOf(link, options);
  const [recipes, found] = await Promise.all([pending, read(link, source, pending, signal)]);
  if (recipes.region && ("bytes" in found || "samples" in found)) throw invalid("region", "needs a picture");
  if ("bytes" in found) return found;
  return link.extractors.run(async (extractor) => {
    const media = "url" in found ? { file: await download(found.url, signal) } : found;
    return extractor.call(
      "extract",
      { ...media, ...recipes },
      { signal, onProgress },
      "bitmap" in media ? [media.bitmap] : [],
    );
  }, signal);
}

/** What a match sends: a fingerprint loses its places, and its sizes, angles and times get a new random offset. */
export async function matchQueryOf(link: Link, source: Source, options: Extracting): Promise<Signature> {
  const signature = await signatureOf(link, source, options);
  const random = crypto.getRandomValues(new Uint8Array(8));
  return { ...signature, bytes: await link.plain("conceal", { bytes: signature.bytes, random }) };
}

/** A source's binary signature. One that is given so is checked by whatever takes it. */
export const bytesOf = async (link: Link, source: Source, options: Extracting): Promise<Bytes> =>
  binaryOf(source) ?? (await signatureOf(link, source, options)).bytes;

/** The id of a stored item, or a binary signature. */
export const subjectOf = async (link: Link, query: Query, options: Extracting): Promise<string | Bytes> =>
  isStored(query) ? text("id", query.id) : bytesOf(link, query, options);
