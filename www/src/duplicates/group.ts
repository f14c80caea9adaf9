import type { Entry } from "../library/entry.js";

export interface Member {
  entry: Entry;
  /** Whether it holds just what the group's first file does. */
  isLikeFirst: boolean;
  /** Whether another file has the same path, so that a list could not say which is meant. */
  hasNamesake: boolean;
}

/** Copies of one file, with the user's choice of which to keep and which to list. */
export class Group {
  /** The first is the one to keep, by the evidence. */
  readonly members: Member[];
  readonly listed = new Set<Member>();
  keeper: Member;

  constructor(members: Member[]) {
    this.members = members;
    this.keeper = members[0] as Member;
    this.keep(this.keeper);
  }

  relationToKeeper({ entry, isLikeFirst }: Member): "identical" | "same" | "edited" {
    if (entry.hash === this.keeper.entry.hash) return "identical";
    return isLikeFirst && this.keeper.isLikeFirst ? "same" : "edited";
  }

  canList(member: Member): boolean {
    return member !== this.keeper && !member.hasNamesake;
  }

  /** Also lists just the files that hold nothing which the keeper lacks. */
  keep(keeper: Member): void {
    this.keeper = keeper;
    this.listed.clear();
    for (const member of this.members) {
      if (this.canList(member) && this.relationToKeeper(member) !== "edited") this.listed.add(member);
    }
  }
}
