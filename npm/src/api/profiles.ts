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

export async function profileOf(link: Link, spec: ProfileSpec): Promise<Profile> {
  if (typeof spec !== "string") {
    if (origins.get(spec) === link) return spec as Profile;
    allowOnly(spec, ...settings, "name", "media", "dims");
    if (typeof spec.features !== "string")
      throw invalid("features", 'must name a built-in profile, as in { features: "image", k: 32 }');
  }
  const profile = Object.freeze(await link.plain("profile", { profile: spec }));
  origins.set(profile, link);
  return profile;
}

export const profileIfGiven = async (link: Link, spec: ProfileSpec | undefined) =>
  spec === undefined ? undefined : profileOf(link, spec);

/** The profile may be still to come, so that a canvas need not wait for it to be read. */
export type Extracting = Omit<ExtractOptions, "profile"> & { profile?: ProfileSpec | Promise<ProfileSpec> };

export async function recipesOf(link: Link, { profile, profiles = {} }: Extracting): Promise<Recipes> {
  allowOnly(profiles, "image", "audio", "video", "custom");
  const each = await Promise.all(
    Object.entries(profiles).map(async ([media, spec]) => [media, await profileIfGiven(link, spec)]),
  );
  return { profile: await profileIfGiven(link, await profile), profiles: Object.fromEntries(each) };
}
