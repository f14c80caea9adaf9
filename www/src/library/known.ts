// Tells a file that is already in a library from a copy of one, which Duplicates should show.
import type { Entry } from "./entry.js";

const endsWithPath = (longer: string, shorter: string) => `/${longer}`.endsWith(`/${shorter}`);

const topFolderOf = (path: string) => path.slice(0, path.indexOf("/") + 1);

/** A library's entries, as one choice of files meets them. */
export class KnownFiles {
  readonly #byHash: Map<string, Entry[]>;
  readonly #chosenPaths: Set<string>;

  constructor(entries: readonly Entry[], chosenPaths: string[]) {
    this.#byHash = Map.groupBy(entries, ({ hash }) => hash);
    this.#chosenPaths = new Set(chosenPaths);
  }

  /** Returns the entry of a file, with the best path that is now known for it. */
  find(hash: string, path: string): Entry | undefined {
    const twins = this.#byHash.get(hash) ?? [];
    // A folder and its subfolder give the same file paths of different lengths.
    const asFull = twins.find((twin) => twin.path === path) ?? twins.find((twin) => this.#isFuller(twin, path));
    if (asFull) return asFull;
    const outdated = twins.findIndex((twin) => this.#isOutdated(twin, path));
    if (outdated < 0) return undefined;
    twins[outdated] = { ...(twins[outdated] as Entry), path };
    return twins[outdated];
  }

  #isFuller(twin: Entry, path: string): boolean {
    return endsWithPath(twin.path, path) && !this.#chosenPaths.has(twin.path);
  }

  /** Whether an entry has less of the path, or a name that has since gone from the chosen folder. */
  #isOutdated(twin: Entry, path: string): boolean {
    if (this.#chosenPaths.has(twin.path)) return false;
    const folder = topFolderOf(path);
    return endsWithPath(path, twin.path) || (folder !== "" && topFolderOf(twin.path) === folder);
  }
}
