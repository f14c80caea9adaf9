// What a result means, in words.
import type { Profile } from "semblance";
import { figure, gradeNames, relationNames } from "../ui/format.js";
import type { Found } from "./run.js";

export interface Verdict {
  words: string;
  /** Whether it is a copy, or alike. It is undefined for a profile that has no scale. */
  isGood?: boolean;
}

export function verdictOf({ relation, likeness, distance }: Found, profile: Profile): Verdict {
  if (relation) return { words: relationNames[relation], isGood: relation !== "shares" };
  if (likeness) return { words: gradeNames[likeness.grade], isGood: ["very", "alike"].includes(likeness.grade) };
  if (profile.copyDistance === 0) return { words: `Distance ${figure(distance)}` };
  return distance <= profile.copyDistance ? { words: "A copy", isGood: true } : { words: "Not a copy", isGood: false };
}

/** Where in a recording the match begins. For signatures, `start` is only that of the nearest window. */
export const startOf = ({ relation, start, segments }: Found) => (relation ? start : (segments?.[0]?.start ?? start));
