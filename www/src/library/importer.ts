// Adds files to a library. Files that are chosen meanwhile wait their turn, and join the same report.
import { type Semblance, SemblanceError, type Signature } from "semblance";
import { forEachConcurrently, oneAtATime } from "../concurrency.js";
import { Observable } from "../observable.js";
import { type Problem, problemOf } from "../problem.js";
import { recall, remember } from "../web-storage.js";
import { type Chosen, isHidden, mayBeMedia } from "./chosen.js";
import { randomID } from "./entry.js";
import { hashOf, inspect, largestRecording } from "./inspect.js";
import { KnownFiles } from "./known.js";
import type { Library } from "./library.js";

export interface Report {
  done: number;
  total: number;
  added: number;
  alreadyThere: number;
  problems: Problem[];
}

const emptyReport = (): Report => ({ done: 0, total: 0, added: 0, alreadyThere: 0, problems: [] });

const notMedia = "It is not a photo, sound or video, so there is nothing to do.";

export class Importer extends Observable {
  report = emptyReport();
  readonly #semblance: Semblance;
  readonly #library: Library;
  readonly #inTurn = oneAtATime();
  #stopper = new AbortController();
  #waiting = 0;

  constructor(semblance: Semblance, library: Library) {
    super();
    this.#semblance = semblance;
    this.#library = library;
    this.report.problems = recall("localStorage", `problems/${library.name}`) ?? [];
  }

  get isBusy(): boolean {
    return this.#waiting > 0;
  }

  async add(coming: Chosen[] | Promise<Chosen[]>): Promise<void> {
    const { signal } = this.#stopper;
    // Problems stay until the user has dismissed them.
    if (!this.isBusy) this.report = { ...emptyReport(), problems: this.report.problems };
    this.#waiting++;
    this.changed();
    try {
      const files = (await coming).filter((file) => !isHidden(file));
      this.report.total += files.length;
      await this.#inTurn(() => this.#addAll(files, signal));
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#waiting--;
      this.#library.settle();
      this.#reported();
    }
  }

  /** Resolves when nothing more will be added. */
  stop(): Promise<void> {
    this.#stopper.abort();
    this.#stopper = new AbortController();
    return this.#inTurn(async () => {});
  }

  dismiss(): void {
    this.report = emptyReport();
    this.#reported();
  }

  #reported(): void {
    remember("localStorage", `problems/${this.#library.name}`, this.report.problems);
    this.changed();
  }

  async #addAll(files: Chosen[], signal: AbortSignal): Promise<void> {
    // A removed file that is added again would be there twice after an undo.
    await this.#library.forgetRemoved();
    const paths = files.map(({ path }) => path);
    const known = new KnownFiles(this.#library.entries, paths);
    const again = new Set(paths);
    this.report.problems = this.report.problems.filter(({ name }) => !again.has(name));
    const added = Date.now();
    await forEachConcurrently(files, { signal }, async (file) => {
      try {
        await this.#addOne(file, known, added, signal);
      } catch (error) {
        if (!signal.aborted) this.report.problems.push(problemOf(file.path, error));
      }
      this.report.done++;
      this.changing();
    });
    // The user may close the page once the files are said to be added, and expect a quick search next time.
    if (this.#waiting === 1) await this.#library.prepareToSearch(signal);
  }

  async #addOne({ path, open }: Chosen, known: KnownFiles, added: number, signal: AbortSignal): Promise<void> {
    const file = await open();
    if (!mayBeMedia(file)) throw new Error(notMedia);
    const hash = await hashOf(file);
    const existing = known.find(hash, path);
    const id = existing?.id ?? randomID();
    const isTooLarge = file.size > largestRecording;
    if (isTooLarge) this.#library.lend(id, file);
    if (existing) {
      if (existing !== this.#library.entry(id)) await this.#library.update(existing);
      this.report.alreadyThere++;
      return;
    }

    const signature = await this.#semblance.extract(file, { signal });
    const { media } = signature;
    const signatures = [signature];
    // Duplicates will need these, when the file may no longer be at hand.
    if (isTooLarge && media !== "image") {
      signatures.push(await this.#semblance.extract(file, { profile: `${media}-copy`, signal }));
    }
    const sound = isTooLarge && media === "video" ? await this.#soundOf(file, signal) : undefined;
    if (sound) signatures.push(sound);
    const { preview, recording, ...measures } = await inspect(file, media);
    signal.throwIfAborted();
    const entry = { id, path, media, hash, bytes: file.size, modified: file.lastModified, added, ...measures };
    await this.#library.add({ ...entry, isMute: sound === null }, { preview, recording }, signatures);
    this.report.added++;
  }

  /** Gives null for a video with no sound, and undefined for one whose sound cannot be read. */
  async #soundOf(video: File, signal: AbortSignal): Promise<Signature | null | undefined> {
    try {
      return await this.#semblance.extract(video, { profile: "audio-copy", signal });
    } catch (error) {
      return error instanceof SemblanceError && error.isMute ? null : undefined;
    }
  }
}
