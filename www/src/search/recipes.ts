// The built-in profiles that a library can be searched by, and their dimensions, in words.
import type { Media, Profile, Semblance } from "semblance";
import type { Route } from "../route.js";

export interface Recipe {
  name: string;
  media: Media;
  label: string;
  /** Each aspect is a run of dimensions, which lasts until the next one's first. */
  aspects: [label: string, firstDimension: number][];
}

/** The first of each kind of media is the default. docs/features.md defines the dimensions. */
const recipes: Recipe[] = [
  {
    name: "image-1",
    media: "image",
    label: "Overall look",
    aspects: [
      ["Layout", 0],
      ["Light", 2],
      ["Colour", 3],
      ["Texture and tone", 5],
    ],
  },
  {
    name: "image-private-1",
    media: "image",
    label: "Look, whatever the layout",
    aspects: [
      ["Light", 0],
      ["Colour", 1],
      ["Texture and tone", 3],
    ],
  },
  {
    name: "image-classic-1",
    media: "image",
    label: "Plain colour and texture",
    aspects: [
      ["Layout", 0],
      ["Light", 2],
      ["Colour", 3],
      ["Contrast", 5],
      ["Coarseness", 6],
    ],
  },
  { name: "image-copy", media: "image", label: "Copies and edits", aspects: [] },
  {
    name: "audio-1",
    media: "audio",
    label: "Overall sound",
    aspects: [
      ["Timbre", 0],
      ["Change", 17],
      ["Tone or noise", 22],
      ["Flutter", 25],
      ["Shape in time", 32],
    ],
  },
  { name: "audio-copy", media: "audio", label: "Copies and excerpts", aspects: [] },
  {
    name: "video-1",
    media: "video",
    label: "Overall look",
    aspects: [
      ["Layout", 0],
      ["Order in time", 2],
      ["Light", 3],
      ["Colour", 4],
      ["Texture and tone", 6],
    ],
  },
  {
    name: "video-classic-1",
    media: "video",
    label: "Plain colour and texture",
    aspects: [
      ["Layout", 0],
      ["Order in time", 2],
      ["Light", 3],
      ["Colour", 4],
      ["Contrast", 6],
      ["Coarseness", 7],
    ],
  },
  { name: "video-copy", media: "video", label: "Copies and excerpts", aspects: [] },
];

export const recipesFor = (media: Media) => recipes.filter((recipe) => recipe.media === media);

export const pointRange = { min: 4, max: 128 };

/** How a library is to be searched. */
export interface Tuning {
  recipe: Recipe;
  k?: number;
  /** For each aspect, its weight as a percentage of the usual one. Not all are 0. */
  weights: number[];
}

/** An address may hold settings that were made for another kind of media, which are passed over. */
export function tuningOf(route: Route, media: Media): Tuning {
  const offered = recipesFor(media);
  const named = offered.find(({ name }) => name === route.by);
  const recipe = named ?? (offered[0] as Recipe);
  const usual = recipe.aspects.map(() => 100);
  if (!named || usual.length === 0) return { recipe, weights: usual };
  const k = Number(route.k);
  const weights = route.weights?.split(",").map(Number) ?? [];
  const areUsable = weights.length === usual.length && weights.every((each) => each >= 0) && weights.some(Boolean);
  return {
    recipe,
    k: Number.isInteger(k) && k >= pointRange.min && k <= pointRange.max ? k : undefined,
    weights: areUsable ? weights : usual,
  };
}

export async function profileOf(semblance: Semblance, { recipe, k, weights }: Tuning): Promise<Profile> {
  const usual = await semblance.profile(recipe.name);
  if (k === undefined && weights.every((weight) => weight === 100)) return usual;
  const weightOf = (dimension: number) => {
    const aspect = recipe.aspects.findLastIndex(([, first]) => first <= dimension);
    return ((usual.weights[dimension] ?? 1) * (weights[aspect] ?? 100)) / 100;
  };
  const changed = Array.from({ length: usual.dims }, (_, dimension) => weightOf(dimension));
  return semblance.profile({ features: usual.features, k: k ?? usual.k, weights: changed });
}
