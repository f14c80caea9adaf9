// Turns a profile's name or definition into the whole of it, which any backend can work with.
import type { ExtractOptions, Profile, ProfileSpec, Rectangle } from "../../index.js";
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

/** The profile with which to read a region. Go checks where the region lies. */
async function profileForRegion(link: Link, region: Rectangle, spec: ProfileSpec): Promise<Profile> {
  const sides = ["x", "y", "width", "height"] as const;
  if (!sides.every((side) => typeof region?.[side] === "number")) {
    throw invalid("region", "must have the numbers x, y, width and height");
  }
  const profile = await profileOf(link, spec);
  if (profile.media !== "image") throw invalid("region", "needs a picture, and a profile for pictures");
  return profile;
}

export async function recipesOf(link: Link, { profile, profiles = {}, toStore, region }: Extracting): Promise<Recipes> {
  if (region !== undefined) {
    const { x, y, width, height } = region ?? {}; // a DOMRect has them only as getters
    return {
      profile: await profileForRegion(link, region, (await profile) ?? profiles.image ?? "image"),
      region: { x, y, width, height },
    };
  }
  allowOnly(profiles, "image", "audio", "video", "custom");
  const each = await Promise.all(
    Object.entries(profiles).map(async ([media, spec]) => [media, await profileIfGiven(link, spec)]),
  );
  return { profile: await profileIfGiven(link, await profile), profiles: Object.fromEntries(each), toStore };
}
