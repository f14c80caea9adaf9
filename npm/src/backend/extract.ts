// Finds out what a piece of media is, and feeds it to Go.
import type { Bytes, LongWork, Media, Pixels, Profile, Rectangle, Samples, Signature } from "../../index.js";
import { coded, invalid, SemblanceError } from "../errors.js";
import { pace } from "../pace.js";
import { rareFormatOf } from "./formats.js";
import type { Modules } from "./modules.js";
import type { SoundBlock } from "./operations.js";
import { decodePicture, mayBeAnimated, pixelsOf } from "./picture.js";

export type Decodable = { file: Blob } | { bitmap: ImageBitmap } | { pixels: Pixels } | { samples: Samples };

export interface Recipes {
  profile?: Profile;
  profiles?: Partial<Record<Media, Profile>>;
  /** Whether the signature is to be stored. A still picture may be a query for videos, but is not one of them. */
  toStore?: boolean;
  /** With this, `profile` is one for pictures. */
  region?: Rectangle;
}

const unsupported = (message: string, cause?: unknown) => new SemblanceError("unsupported-media", message, { cause });

/** Gives undefined for media that this way of reading does not support, so that another can be tried. */
async function ifSupported(reading: Promise<Signature>): Promise<Signature | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof SemblanceError && error.code === "unsupported-media") return undefined;
    throw error;
  }
}

const decodeOrExplain = (file: Blob, longestSide: number) =>
  decodePicture(file, longestSide).catch((cause) => {
    throw unsupported("the file is damaged, or not a picture that this browser reads", cause);
  });

const pieceBytes = 1 << 20;
const blockSamples = 1 << 16;
/** A larger file is not read whole merely to learn whether it is a picture. */
const largestGuess = 256 << 20;

const bytesOf = async (file: Blob) => new Uint8Array(await file.arrayBuffer());

async function* piecesOf(file: Blob) {
  for (let at = 0; at < file.size; at += pieceBytes) yield { at, data: await bytesOf(file.slice(at, at + pieceBytes)) };
}

async function* blocksOf({ channels, sampleRate: rate }: Samples): AsyncGenerator<SoundBlock> {
  const total = channels[0]?.length ?? 0;
  if (channels.some((channel) => channel.length !== total)) throw invalid("channels", "have different lengths");
  for (let at = 0; at < total; at += blockSamples) {
    const length = Math.min(blockSamples, total - at);
    const data = new Float32Array(length * channels.length);
    for (const [c, channel] of channels.entries()) data.set(channel.subarray(at, at + length), c * length);
    yield { data, length, rate, seconds: at / rate };
  }
}

/** The work on one piece of media. */
export class Extraction {
  readonly #modules: Modules;
  readonly #recipes: Recipes;
  readonly #report: ReturnType<typeof pace>;

  constructor(modules: Modules, recipes: Recipes, work: LongWork) {
    this.#modules = modules;
    this.#recipes = recipes;
    this.#report = pace(work);
  }

  async run(media: Decodable): Promise<Signature> {
    if ("file" in media) return this.#file(media.file).catch((error) => this.#explain(media.file, error));
    if ("pixels" in media) return this.#still(media.pixels);
    if ("bitmap" in media) return this.#still(pixelsOf(media.bitmap, this.#sideWanted(), false));
    const { channels, sampleRate } = media.samples;
    return this.#sound(blocksOf(media.samples), (channels[0]?.length ?? 0) / sampleRate);
  }

  async #explain(file: Blob, error: unknown): Promise<never> {
    const isUnread = error instanceof SemblanceError && error.code === "unsupported-media";
    const byBrowser = !this.#modules.core.facts.decodesPictures && this.#recipes.profile?.media !== "audio";
    const format = isUnread && byBrowser && (await rareFormatOf(file));
    throw format ? unsupported(`the file is a ${format} picture, which this browser cannot read`, error) : error;
  }

  /** The profile that was asked for, whatever its kind, or else the one for this kind. */
  #profileFor(media: "image" | "audio" | "video"): Profile {
    return this.#recipes.profile ?? this.#recipes.profiles?.[media] ?? this.#modules.core.facts.defaults[media];
  }

  /** The longer side to which the browser may scale a picture down. */
  #sideWanted(): number {
    return this.#recipes.region ? this.#modules.core.facts.largestRegionSource : this.#profileFor("image").longestSide;
  }

  #mayBe(media: Media): boolean {
    return this.#recipes.profile === undefined || this.#recipes.profile.media === media;
  }

  async #file(file: Blob): Promise<Signature> {
    const asked = this.#recipes.profile;
    if (file.size === 0) throw unsupported("the file is empty");
    if (asked?.media === "custom") throw invalid("profile", `"${asked.name}" is not for media files`);
    if (asked?.media === "image") return this.#stillFile(file);
    if (asked?.media === "audio") return (await ifSupported(this.#soundFile(file))) ?? this.#container(file);

    const animation = await this.#ifAnimation(file);
    if (animation) return animation;
    if (file.type.startsWith("image/")) return this.#stillFile(file);
    const asPicture = async () => (file.size <= largestGuess ? ifSupported(this.#stillFile(file)) : undefined);
    if (!asked) return (await asPicture()) ?? (await ifSupported(this.#soundFile(file))) ?? this.#container(file);
    try {
      return await this.#container(file);
    } catch (error) {
      const still = await asPicture();
      if (!still) throw error;
      return still;
    }
  }

  /** The module that extracts from a still. For a video profile, that is a video of one frame. */
  async #moduleForStill({ media }: Profile) {
    if (media !== "video") return this.#modules.core;
    if (this.#recipes.toStore) throw invalid("source", "is a still picture, which can only be a query for videos");
    return this.#modules.extras();
  }

  async #still({ data, width, height }: Pixels): Promise<Signature> {
    const profile = this.#profileFor("image");
    const go = await this.#moduleForStill(profile);
    const operation = profile.media === "video" ? "still" : "picture";
    return go.lend(data, (loan) =>
      go.call(operation, { data: loan, width, height, profile, region: this.#recipes.region }),
    );
  }

  async #stillFile(file: Blob): Promise<Signature> {
    const profile = this.#profileFor("image");
    const { core } = this.#modules;
    if (core.facts.decodesPictures) {
      const signature = await core.lend(await bytesOf(file), (data) =>
        core.call("pictureFile", { data, profile, region: this.#recipes.region }),
      );
      await this.#moduleForStill(profile); // which refuses a still that is to be stored
      return signature;
    }
    return this.#still(await decodeOrExplain(file, this.#sideWanted()));
  }

  /** Go plays animations, since not every browser gives their frames. */
  async #ifAnimation(file: Blob): Promise<Signature | undefined> {
    if (!(await mayBeAnimated(file))) return undefined;
    const go = await this.#modules.extras();
    const profile = this.#profileFor("video");
    const bytes = await bytesOf(file);
    return go.lending((loanOf) => {
      const decodeWebP = async (frame: Bytes) => {
        const { data, width, height } = await decodeOrExplain(new Blob([frame]), Number.POSITIVE_INFINITY);
        return { data: loanOf(data), width, height };
      };
      return go.call("animation", { profile, data: loanOf(bytes), report: this.#report, decodeWebP });
    });
  }

  async #sound(blocks: AsyncIterable<SoundBlock>, duration: number): Promise<Signature> {
    const go = await this.#modules.extras();
    return go.feed(
      blocks,
      ({ seconds }) => this.#report(seconds, duration),
      (next) => go.call("sound", { next, profile: this.#profileFor("audio") }),
    );
  }

  async #soundFile(file: Blob): Promise<Signature> {
    const go = await this.#modules.extras();
    return go.feed(
      piecesOf(file),
      ({ at }) => this.#report(at, file.size),
      (next) => go.call("soundFile", { next, profile: this.#profileFor("audio") }),
    );
  }

  async #container(file: Blob): Promise<Signature> {
    const { open, timesOf, blocks, frames } = await this.#modules.demux();
    let tracks: Awaited<ReturnType<typeof open>> | undefined;
    try {
      tracks = await open(file);
      if (tracks.video && this.#mayBe("video")) {
        const go = await this.#modules.extras();
        const profile = this.#profileFor("video");
        const times = await timesOf(tracks.video);
        return await go.feed(
          frames(tracks.video, times, go.facts.videoFrameRate, profile.longestSide),
          ({ seconds }) => this.#report(seconds, times.duration),
          (next) => go.call("video", { next, profile, duration: times.duration }),
        );
      }
      if (tracks.audio && this.#mayBe("audio")) {
        const { origin, duration } = await timesOf(tracks.audio);
        return await this.#sound(blocks(tracks.audio, origin), duration);
      }
      if (tracks.video) throw new SemblanceError("unsupported-media", "the video holds no sound", { isMute: true });
      const wanted = { audio: "sound", video: "video or picture" }[this.#recipes.profile?.media as string];
      throw unsupported(`the file is damaged, or holds no ${wanted ?? "picture, sound or video"} in a known format`);
    } catch (cause) {
      throw coded("unsupported-media", cause, "cannot read the file: ");
    } finally {
      tracks?.close();
    }
  }
}
