// Pixels from the browser's decoders, as core wants them: upright, sRGB, not premultiplied.
import type { Pixels } from "../../index.js";

/** Above this, even a lossless picture is scaled by the browser: Go's memory never shrinks. */
const mostPixels = 1 << 25;

const headBytes = 1 << 16;
const webpAnimationFlag = 2;

const exactBitmap: ImageBitmapOptions = { premultiplyAlpha: "none", imageOrientation: "from-image" };

const contexts: Record<string, OffscreenCanvasRenderingContext2D | null> = {};

/** Older iPhones give a blank canvas beyond this, so a larger picture is read in bands. */
const mostCanvasPixels = 1 << 24;

function drawn(bitmap: ImageBitmap, scale: number, colorType: "unorm8" | "float16"): Pixels {
  contexts[colorType] ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true, colorType });
  const context = contexts[colorType];
  if (!context) throw new Error("there is no 2D canvas");
  const width = Math.max(1, Math.round(bitmap.width * scale));
  const height = Math.max(1, Math.round(bitmap.height * scale));
  const band = (top: number, rows: number) => {
    // Sizing the canvas also clears it.
    context.canvas.height = rows;
    context.canvas.width = width;
    context.imageSmoothingQuality = "high";
    context.drawImage(bitmap, 0, -top, width, height);
    return context.getImageData(0, 0, width, rows).data;
  };
  try {
    const rows = Math.floor(mostCanvasPixels / width);
    if (height <= rows) return { data: band(0, height), width, height };
    const data = new Uint8ClampedArray(4 * width * height);
    for (let top = 0; top < height; top += rows) data.set(band(top, Math.min(rows, height - top)), 4 * width * top);
    return { data, width, height };
  } finally {
    context.canvas.width = 1;
  }
}

function isTranslucent({ data }: Pixels): boolean {
  for (let at = 3; at < data.length; at += 4) if (data[at] !== 255 && data[at] !== 0) return true;
  return false;
}

/** Closes the bitmap. A lossy picture that is far larger than core needs is scaled here. */
export function pixelsOf(bitmap: ImageBitmap, longestSide: number, lossy: boolean): Pixels {
  try {
    const side = Math.max(bitmap.width, bitmap.height);
    const large = (lossy && side > 2 * longestSide) || bitmap.width * bitmap.height > mostPixels || side > 16384;
    const pixels = drawn(bitmap, large ? longestSide / side : 1, "unorm8");
    // A canvas premultiplies, which in eight bits rounds the colours of translucent pixels.
    return !large && !lossy && isTranslucent(pixels) ? drawn(bitmap, 1, "float16") : pixels;
  } finally {
    bitmap.close();
  }
}

/** The red, green and blue of sRGB, as a PNG holds them. */
const srgbPrimaries = [64_000, 33_000, 30_000, 60_000, 15_000, 6000];

/**
 * Many tools tag an ordinary PNG with a gamma of 1/2.2. Natively that is read as sRGB, and a browser would
 * convert it by a few levels, so that the same pixels would give another signature.
 */
function isPlainPNG(head: DataView): boolean {
  const name = (at: number) => String.fromCharCode(...new Uint8Array(head.buffer, at, 4));
  const isNear = (at: number, value: number, within: number) =>
    at + 4 <= head.byteLength && Math.abs(head.getUint32(at) - value) <= within;
  if (head.byteLength < 8 || name(0) !== "\x89PNG") return false;
  for (let at = 8; at + 12 <= head.byteLength; at += 12 + head.getUint32(at)) {
    const chunk = name(at + 4);
    const body = at + 8;
    if (chunk === "IDAT") return true;
    if (chunk === "iCCP" || chunk === "cICP" || (chunk === "gAMA" && !isNear(body, 45_500, 2500))) break;
    if (chunk === "cHRM" && !srgbPrimaries.every((value, i) => isNear(body + 8 + 4 * i, value, 1000))) break;
  }
  return false;
}

/** Whether a file starts as an animation does. Whether it has a second frame is for Go to find. */
export async function mayBeAnimated(file: Blob): Promise<boolean> {
  const head = new TextDecoder("latin1").decode(await file.slice(0, headBytes).arrayBuffer());
  if (head.startsWith("GIF8")) return true;
  if (head.startsWith("RIFF")) return head.startsWith("WEBPVP8X", 8) && (head.charCodeAt(20) & webpAnimationFlag) !== 0;
  if (!head.startsWith("PNG", 1)) return false;
  // An animation's own chunk comes before the pixels, which may be past the head.
  const pixels = head.indexOf("IDAT");
  return pixels < 0 || head.lastIndexOf("acTL", pixels) >= 0;
}

export async function decodePicture(file: Blob, longestSide: number): Promise<Pixels> {
  const head = new DataView(await file.slice(0, headBytes).arrayBuffer());
  const bitmap = await createImageBitmap(file, {
    ...exactBitmap,
    colorSpaceConversion: isPlainPNG(head) ? "none" : "default",
  });
  return pixelsOf(bitmap, longestSide, head.getUint16(0) === 0xffd8);
}
