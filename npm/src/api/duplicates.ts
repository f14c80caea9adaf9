// Groups of copies among files.
import type { Duplicate, FileToGroup, LongWork } from "../../index.js";
import { formatFactsOf } from "../backend/formats.js";
import { allowOnly, text } from "../errors.js";
import type { Link } from "./link.js";
import { profileOf } from "./profiles.js";

const facts = ["width", "height", "bytes", "modified", "isLossless", "holdsMore"] as const;

async function describe(file: FileToGroup) {
  allowOnly(file, "id", "signature", "picture", "sound", ...facts);
  const { id, signature, width = 0, height = 0, bytes = 0, modified = 0 } = file;
  const isSaid = file.isLossless !== undefined && file.holdsMore !== undefined;
  const format = isSaid || !file.picture ? undefined : await formatFactsOf(file.picture);
  const { isLossless = format?.isLossless ?? false, holdsMore = format?.holdsMore ?? false } = file;
  const item = { id: text("id", id), bytes: signature.bytes, meta: "" };
  return { ...item, width, height, size: bytes, modified, isLossless, holdsMore };
}

export async function groupFiles(link: Link, all: FileToGroup[], options: LongWork): Promise<Duplicate[][]> {
  allowOnly(options, "signal", "onProgress");
  if (!all[0]) return [];
  const files = await Promise.all(all.map(describe));
  const pictures = all.map(({ picture }) => picture);
  const sounds = all.map(({ sound }) => sound);
  const profile = await profileOf(link, all[0].signature.profile || "points");
  return link.call("duplicateFiles", { profile, files, pictures, sounds }, options);
}
