import type { ErrorCode } from "../index.js";

export class SemblanceError extends Error {
  override readonly name = "SemblanceError";
  readonly code: ErrorCode;
  readonly isMute: boolean;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions & { isMute?: boolean }) {
    super(message, options);
    this.code = code;
    this.isMute = options?.isMute ?? false;
  }
}

export const invalid = (field: string, reason: string) => new SemblanceError("invalid-input", `${field}: ${reason}`);

/** Gives a code to whatever was thrown, unless it has one. */
export function coded(code: ErrorCode, cause: unknown, context = ""): SemblanceError {
  if (cause instanceof SemblanceError) return cause;
  return new SemblanceError(code, context + (cause instanceof Error ? cause.message : String(cause)), { cause });
}

/** A misspelt option would otherwise be ignored, and give a wrong result. */
export function allowOnly<T extends object>(options: T, ...known: (keyof T)[]): void {
  if (typeof options !== "object" || options === null) throw invalid("options", "must be an object");
  for (const key of Object.keys(options)) {
    if (!known.includes(key as keyof T)) throw invalid(key, `is not an option; there are ${known.join(", ")}`);
  }
}

/** A number in the place of an id would otherwise quietly match nothing. */
export function text(field: string, given: unknown): string {
  if (typeof given !== "string" || given === "" || !given.isWellFormed())
    throw invalid(field, "must be text, and not empty");
  return given;
}

/** Takes one id, or any number. */
export function idsOf(given: string | Iterable<string>): string[] {
  return Array.from(typeof given === "object" && given?.[Symbol.iterator] ? given : [given], (id) => text("id", id));
}

export function urlOf(given: string | URL, base: string | undefined): URL {
  try {
    return new URL(given, base);
  } catch {
    throw invalid("url", `"${given}" is not a URL`);
  }
}

export async function fetchOrExplain(url: URL | string, init: RequestInit = {}): Promise<Response> {
  try {
    return await fetch(url, init);
  } catch (cause) {
    init.signal?.throwIfAborted();
    throw coded("network", cause, `cannot fetch ${String(url).slice(0, 200)}: `);
  }
}
