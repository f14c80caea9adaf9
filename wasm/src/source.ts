// Turns whatever a caller has into a signature. What only a page can touch is read here,
// and the rest of the work is the engine's.
import type { ExtractOptions, Label, Query, Signature, Source } from "../index.js";
import { coded, fetchOrExplain, invalid, SemblanceError } from "./errors.js";
import type { Decodable } from "./extract.js";
import { fromJSON, isObject, toRows } from "./json.js";
import type { Link } from "./link.js";

const kindOf = (x: unknown) => Object.prototype.toString.call(x).slice(8, -1);
const drawable = /^(ImageBitmap|ImageData|OffscreenCanvas|VideoFrame|HTML(Image|Canvas|Video)Element|SVGImageElement)$/;

/** Whether x is data, and not one of the platform's objects, whose `id` is no item's. */
export const isPlain = (x: unknown): boolean => kindOf(x) === "Object";

export const isStored = (query: Query): query is { id: string } =>
  isPlain(query) &&
  typeof (query as Label).id === "string" &&
  !["signature", "windows", "points", "bytes"].some((key) => key in (query as Label));

async function download(url: string | URL, signal?: AbortSignal): Promise<Blob> {
  if (String(url).startsWith("file:") && typeof process === "object") {
    return process
      .getBuiltinModule("node:fs")
      .openAsBlob(new URL(url))
      .catch((cause) => {
        throw coded("not-found", cause, `${url}: `);
      });
  }
  const response = await fetchOrExplain(url, { signal });
  if (!response.ok) throw new SemblanceError(response.status === 404 ? "not-found" : "network", `${url} answered ${response.status}`);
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

async function decodable(link: Link, source: Source, { profile, signal }: ExtractOptions): Promise<Decodable> {
  if (typeof source === "string" || source instanceof URL) return { file: await download(source, signal) };
  const kind = kindOf(source);
  if (kind === "Blob" || kind === "File") return { file: source as Blob };
  if (kind === "HTMLAudioElement" || kind === "HTMLVideoElement") {
    const { currentSrc, src } = source as HTMLMediaElement;
    const oneFrame = profile !== undefined && (await link.plain("profile", { profile })).media === "image";
    if (!oneFrame && (currentSrc || src)) return { file: await download(currentSrc || src, signal) };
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

/** A source that is a signature already is only checked. */
export async function signatureOf(link: Link, source: Source, options: ExtractOptions): Promise<Signature> {
  const { profile, profiles, signal, onProgress } = options;
  signal?.throwIfAborted();
  if (isObject(source) && isPlain(source) && !(source instanceof Blob)) {
    if ("bytes" in source) {
      if (kindOf(source.bytes) !== "Uint8Array") throw invalid("bytes", "must be a Uint8Array");
      return link.plain("read", { bytes: source.bytes });
    }
    if ("signature" in source) {
      // What `get` returns holds a binary signature in the same place.
      const inner: unknown = (source as { signature: unknown }).signature;
      return isObject(inner) && "bytes" in inner ? signatureOf(link, inner as Signature, options) : fromJSON(link, source);
    }
    if ("points" in source || "windows" in source) return fromJSON(link, source);
    if ("vectors" in source)
      return link.plain("vectors", { vectors: toRows("vectors", source.vectors), profile: profile ?? profiles?.custom ?? "points" });
  }
  const media = await decodable(link, source, options);
  return link.call("extract", { ...media, profile, profiles }, { signal, onProgress }, "bitmap" in media ? [media.bitmap] : []);
}
