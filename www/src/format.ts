export const count = (n: number, noun: string) => `${n.toLocaleString("en-GB")} ${noun}${n === 1 ? "" : "s"}`;

export const figure = (x: number, digits = 3) => x.toLocaleString("en-GB", { maximumSignificantDigits: digits });

export const clock = (seconds: number) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const engineNames = { webgpu: "WebGPU", index: "the index", simd: "WASM SIMD" };

export const relationNames = { same: "The same", edited: "An edited copy", shares: "Shares a part" };

export const percent = (share: number) => `${Math.round(100 * share)}%`;

export const mediaNames = { image: "picture", audio: "sound", video: "video", custom: "signature" };
