// Turns a profile's name or definition into the whole of it, which any backend can work with.
import type { ExtractOptions, Profile, ProfileSpec } from "../../index.js";
import type { Recipes } from "../backend/extract.js";
import { allowOnly, invalid } from "../errors.js";
import type { Link } from "./link.js";

const settings = [
  "features",
  "k",
  "weights",
  "power",
  "kernel",
  "ground",
  "sigma",
  "alpha",
  "emdGround",
  "copyDistance",
] as const;

/** The backend that each profile came from, which so has its definition. */
const origins = new WeakMap<object, Link>();

export function checkSpec(spec: ProfileSpec): void {
  if (typeof spec === "string") return;
  allowOnly(spec, ...settings, "name", "media", "dims", "fingerprints", "longestSide");
  if (typeof spec.features !== "string") {
    throw invalid("features", 'must name a built-in profile, as in { features: "image", k: 32 }');
  }
}

/** For a collection that has the `existing` profile, a name with no version means the version of that. */
export async function profileOf(link: Link, spec: ProfileSpec, existing?: Profile): Promise<Profile> {
  if (typeof spec !== "string" && origins.get(spec) === link) return spec as Profile;
  checkSpec(spec);
  const profile = Object.freeze(await link.plain("profile", { profile: spec, existing: existing?.features }));
  origins.set(profile, link);
  return profile;
}

const profileIfGiven = async (link: Link, spec: ProfileSpec | undefined) =>
  spec === undefined ? undefined : profileOf(link, spec);

/** The profile may be still to come, so that a canvas need not wait for it to be read. */
export type Extracting = Omit<ExtractOptions, "profile"> & {
  profile?: ProfileSpec | Promise<ProfileSpec>;
  toStore?: boolean;
};

export async function recipesOf(link: Link, { profile, profiles = {}, toStore }: Extracting): Promise<Recipes> {
  allowOnly(profiles, "image", "audio", "video", "custom");
  const each = await Promise.all(
    Object.entries(profiles).map(async ([media, spec]) => [media, await profileIfGiven(link, spec)]),
  );
  return { profile: await profileIfGiven(link, await profile), profiles: Object.fromEntries(each), toStore };
}
