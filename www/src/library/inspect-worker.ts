// Hashes files and shrinks pictures, away from the page's thread.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

/** The package reads no more of a picture than this, so a copy of this size serves every profile. */
const previewSide = 768;
const previewQuality = 0.88;
/** A picture within these limits is kept as it is, which spares it a second compression. */
const smallPicture = { side: 1024, bytes: 1 << 20 };
const pieceBytes = 4 << 20;

/** The browser's own digest takes no stream, and is missing from pages that are not served over HTTPS. */
async function hash(file: Blob): Promise<string> {
  const digest = sha256.create();
  for (let at = 0; at < file.size; at += pieceBytes) {
    digest.update(new Uint8Array(await file.slice(at, at + pieceBytes).arrayBuffer()));
  }
  return bytesToHex(digest.digest());
}

function shrink(bitmap: ImageBitmap): Promise<Blob> {
  const scale = Math.min(1, previewSide / Math.max(bitmap.width, bitmap.height));
  const scaled = (side: number) => Math.max(1, Math.round(scale * side));
  const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height));
  const pen = canvas.getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: previewQuality });
}

async function picture({ source, mayKeep }: { source: Blob | ImageBitmap; mayKeep: boolean }) {
  const bitmap = source instanceof Blob ? await createImageBitmap(source) : source;
  const { width, height } = bitmap;
  try {
    const isSmall = source instanceof Blob && source.size <= smallPicture.bytes;
    if (mayKeep && isSmall && Math.max(width, height) <= smallPicture.side) {
      return { width, height, preview: new Blob([await source.arrayBuffer()], { type: source.type }) };
    }
    return { width, height, preview: await shrink(bitmap) };
  } finally {
    bitmap.close();
  }
}

const jobs = { hash, picture };

export type Jobs = typeof jobs;

self.onmessage = async ({ data, ports: [port] }: MessageEvent<{ job: keyof Jobs; request: never }>) => {
  try {
    port?.postMessage({ value: await jobs[data.job](data.request) });
  } catch (error) {
    port?.postMessage({ error });
  }
};
