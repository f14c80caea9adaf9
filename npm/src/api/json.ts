// The JSON of signatures and metadata, to and from what Go takes.
import type { Bytes, Filter, FingerprintJSON, ItemJSON, Label, Meta, Signature, SignatureJSON } from "../../index.js";
import type { Labelled, Rows, Span } from "../backend/operations.js";
import { coded, invalid, text } from "../errors.js";
import type { Link } from "./link.js";

const bytesOf = (array: Float32Array | Uint32Array) => new Uint8Array(array.buffer);

function numbers(field: string, given: ArrayLike<number>): ArrayLike<number> {
  if (given instanceof Float32Array || given instanceof Float64Array) return given;
  if (typeof given?.length !== "number") throw invalid(field, "must be an array of numbers");
  // JSON writes NaN as null, which a typed array would take for 0.
  const bad = Array.prototype.findIndex.call(given, (x) => typeof x !== "number");
  if (bad >= 0) throw invalid(`${field}[${bad}]`, `is ${given[bad]}; it must be a number`);
  return given;
}

export function toRows(field: string, rows: readonly ArrayLike<number>[]): Rows {
  if (!Array.isArray(rows)) throw invalid(field, "must be an array of arrays of numbers");
  const lengths = Uint32Array.from(rows, (row, i) => numbers(`${field}[${i}]`, row).length);
  const values = new Float32Array(lengths.reduce((sum, length) => sum + length, 0));
  let at = 0;
  for (const row of rows) {
    values.set(row, at);
    at += row.length;
  }
  return { values: bytesOf(values), lengths: bytesOf(lengths) };
}

function fromBase64(given: string): Bytes {
  try {
    return Uint8Array.from(atob(text("fingerprint", given)), (character) => character.charCodeAt(0));
  } catch {
    throw invalid("fingerprint", "must be base64");
  }
}

export const toBase64 = (bytes: Bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

export function fromJSON(link: Link, json: ItemJSON | SignatureJSON | FingerprintJSON): Promise<Signature> {
  const { signature: whole, windows: timed }: ItemJSON =
    "points" in json || "fingerprint" in json ? { signature: json } : json;
  if (whole && timed) throw invalid("windows", "cannot stand beside signature");
  if (isObject(whole) && "fingerprint" in whole) {
    if ("points" in whole) throw invalid("fingerprint", "cannot stand beside points");
    const request = { profile: text("profile", whole.profile), fingerprint: fromBase64(whole.fingerprint) };
    return link.plain("encodeFingerprint", request);
  }
  const spans = whole ? [{ start: 0, end: 0, signature: whole }] : timed;
  if (!Array.isArray(spans) || spans.some((span) => !span?.signature)) throw invalid("signature", "is missing");
  const profile = spans[0]?.signature.profile ?? "";
  const windows = spans.flatMap(({ start, end, signature }) => {
    if ((signature.profile ?? "") !== profile)
      throw invalid("profile", `"${signature.profile}" cannot be mixed with "${profile}"`);
    const view = (part: boolean) => (s: SignatureJSON) => ({
      start,
      end,
      part,
      points: toRows("points", s.points),
      weights: bytesOf(Float32Array.from(numbers("weights", s.weights))),
    });
    return [...[signature, ...(signature.variants ?? [])].map(view(false)), ...(signature.parts ?? []).map(view(true))];
  });
  return link.plain("encode", { profile, windows });
}

export async function toJSON(link: Link, { bytes }: Signature): Promise<ItemJSON> {
  const { profile, windows, fingerprint } = await link.plain("decode", { bytes });
  if (fingerprint.length > 0) return { signature: { profile, fingerprint: toBase64(fingerprint) } };
  const named = profile ? { profile } : {};
  const bare = ({ dims, values }: Span & { dims: number; values: Uint8Array }): SignatureJSON => {
    const all = Array.from(new Float32Array(values.buffer));
    const n = all.length / (dims + 1);
    return {
      points: Array.from({ length: n }, (_, i) => all.slice(i * dims, (i + 1) * dims)),
      weights: all.slice(n * dims),
    };
  };
  if (windows.some((w) => w.end > 0)) {
    return { windows: windows.map((w) => ({ start: w.start, end: w.end, signature: { ...named, ...bare(w) } })) };
  }
  const [first, ...variants] = windows.filter((w) => !w.part).map(bare) as [SignatureJSON, ...SignatureJSON[]];
  const parts = windows.filter((w) => w.part).map(bare);
  return {
    signature: { ...named, ...first, ...(variants.length > 0 && { variants }), ...(parts.length > 0 && { parts }) },
  };
}

export const isObject = (x: unknown): x is object => typeof x === "object" && x !== null;

function randomID(): string {
  // crypto.randomUUID is missing from pages served over plain HTTP.
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function metaJSON(meta: Meta): string {
  try {
    const json = JSON.stringify(meta);
    if (json?.startsWith("{")) return json;
  } catch (cause) {
    throw coded("invalid-input", cause, "meta: ");
  }
  throw invalid("meta", "must be an object");
}

export function labelled(bytes: Bytes, { id = randomID(), meta }: Label): Labelled {
  return { bytes, id: text("id", id), meta: meta == null ? "" : metaJSON(meta) };
}

/** Parses an item's metadata, and puts its fields in order: Go's come in any. */
export function withMeta<T extends { id: string; meta: string }>({ id, meta, ...rest }: T) {
  const sorted = Object.fromEntries(Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1))) as typeof rest;
  return { id, ...sorted, meta: JSON.parse(meta || "{}") as Meta };
}

/** Whether x is data, and not one of the platform's objects, whose `id` is no item's. */
export const isPlain = (x: unknown): boolean => Object.prototype.toString.call(x) === "[object Object]";

/** Whether JSON holds a value as it is. A field's value has at most three levels: [{ not: [scalar] }]. */
function survivesJSON(value: unknown, levels = 3): boolean {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return true;
  if (levels === 0 || !(Array.isArray(value) || isPlain(value))) return false;
  const parts = Array.isArray(value) ? [...value] : Object.values(value as object);
  return parts.every((part) => survivesJSON(part, levels - 1));
}

/** Refuses what JSON would drop or change, since a filter that loses a value admits other items. Go checks the rest. */
export function filterJSON(filter: Filter = {}): string {
  if (!isPlain(filter)) throw invalid("filter", "must be an object");
  for (const [name, value] of Object.entries(filter)) {
    if (!survivesJSON(value)) {
      throw invalid("filter", `"${name}" must be a string, number, boolean, null or condition, or an array of those`);
    }
  }
  return JSON.stringify(filter);
}
