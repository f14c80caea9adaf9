// Numbers and the package's terms, in words.
import type { Engine, Likeness, Media, Relation } from "semblance";

const wholeNumbers = new Intl.NumberFormat("en-GB");
const dates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const count = (n: number, noun: string) => `${wholeNumbers.format(n)} ${noun}${n === 1 ? "" : "s"}`;

export const figure = (x: number, digits = 3) => x.toLocaleString("en-GB", { maximumSignificantDigits: digits });

export const percent = (share: number) => `${Math.round(100 * share)}%`;

export const date = (millis: number) => dates.format(millis);

export function clock(seconds: number): string {
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export function size(bytes: number): string {
  if (bytes < 1e3) return count(bytes, "byte");
  if (bytes < 1e6) return `${figure(bytes / 1e3)} kB`;
  if (bytes < 1e9) return `${figure(bytes / 1e6)} MB`;
  return `${figure(bytes / 1e9)} GB`;
}

export const listOf = (words: string[]) => new Intl.ListFormat("en-GB").format(words);

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()).replace(/[^.?]$/, "$&.");
}

export const engineNames: Record<Engine, string> = { webgpu: "WebGPU", index: "the index", simd: "WASM SIMD" };

export const mediaNames: Record<Media, string> = {
  image: "picture",
  audio: "sound",
  video: "video",
  custom: "signature",
};

export const relationNames: Record<Relation | "identical", string> = {
  identical: "Identical",
  same: "The same",
  edited: "An edited copy",
  shares: "Shares a part",
};

export const gradeNames: Record<Likeness["grade"], string> = {
  very: "Very alike",
  alike: "Alike",
  somewhat: "Somewhat alike",
  unlike: "Not alike",
};
