// Finds out what a piece of media is, and feeds it to Go.
import type { LongWork, Media, Pixels, Profile, Samples, Signature } from "../../index.js";
import { coded, invalid, SemblanceError } from "../errors.js";
import { pace } from "../pace.js";
import type { GoModule } from "./go.js";
import type { SoundBlock } from "./operations.js";
import { decodePicture, pixelsOf } from "./picture.js";

export type Decodable = { file: Blob } | { bitmap: ImageBitmap } | { pixels: Pixels } | { samples: Samples };
export type Recipes = { profile?: Profile; profiles?: Partial<Record<Media, Profile>> };
export type Extraction = Decodable & Recipes;

export interface Modules {
  core: GoModule;
  extras(): Promise<GoModule>;
  demux(): Promise<typeof import("./demux.js")>;
}

const unsupported = (message: string, cause?: unknown) => new SemblanceError("unsupported-media", message, { cause });
const isUnsupported = (error: unknown) => error instanceof SemblanceError && error.code === "unsupported-media";

const pieceBytes = 1 << 20;
/** A larger file is not read whole merely to learn whether it is a picture. */
const largestGuess = 256 << 20;

async function* piecesOf(file: Blob) {
  for (let at = 0; at < file.size; at += pieceBytes)
    yield { at, data: new Uint8Array(await file.slice(at, at + pieceBytes).arrayBuffer()) };
}

async function* blocksOf({ channels, sampleRate: rate }: Samples): AsyncGenerator<SoundBlock> {
  const total = channels[0]?.length ?? 0;
  if (channels.some((channel) => channel.length !== total)) throw invalid("channels", "have different lengths");
  for (let at = 0; at < total; at += 1 << 16) {
    const length = Math.min(1 << 16, total - at);
    const data = new Float32Array(length * channels.length);
    for (const [c, channel] of channels.entries()) data.set(channel.subarray(at, at + length), c * length);
    yield { data, length, rate, seconds: at / rate };
  }
}

export async function extract(
  { core, extras, demux }: Modules,
  request: Extraction,
  work: LongWork,
): Promise<Signature> {
  const asked = request.profile;
  const profileFor = (media: Media) => asked ?? request.profiles?.[media] ?? media;
  const mayBe = (media: Media) => !asked || asked.media === media;
  const report = pace(work);

  async function picture({ data, width, height }: Pixels) {
    const profile = profileFor("image");
    return core.lend(data, (loan) => core.call("picture", { data: loan, width, height, profile }));
  }

  async function pictureFile(file: Blob) {
    if (!core.facts.decodesPictures) {
      return picture(
        await decodePicture(file, core.facts.longestSide).catch((cause) => {
          throw unsupported("the file is damaged, or not a picture that this browser reads", cause);
        }),
      );
    }
    const profile = profileFor("image");
    return core.lend(await file.bytes(), (data) => core.call("pictureFile", { data, profile }));
  }

  async function sound(blocks: AsyncIterable<SoundBlock>, duration: number) {
    const [go, profile] = [await extras(), profileFor("audio")];
    return go.feed(
      blocks,
      ({ seconds }) => report(seconds, duration),
      (next) => go.call("sound", { next, profile }),
    );
  }

  async function soundFile(file: Blob) {
    const [go, profile] = [await extras(), profileFor("audio")];
    return go.feed(
      piecesOf(file),
      ({ at }) => report(at, file.size),
      (next) => go.call("soundFile", { next, profile }),
    );
  }

  async function container(file: Blob) {
    const { open, timesOf, blocks, frames } = await demux();
    const { video, audio, close } = await open(file);
    try {
      if (video && mayBe("video")) {
        const [go, profile, times] = [await extras(), profileFor("video"), await timesOf(video)];
        const shown = frames(video, times, go.facts.videoFrameRate, go.facts.videoFrameSide);
        return await go.feed(
          shown,
          ({ seconds }) => report(seconds, times.duration),
          (next) => go.call("video", { next, profile, duration: times.duration }),
        );
      }
      if (audio && mayBe("audio")) {
        const { origin, duration } = await timesOf(audio);
        return await sound(blocks(audio, origin), duration);
      }
      throw unsupported(
        `the file is damaged, or holds no ${{ audio: "sound", video: "video" }[asked?.media as string] ?? "picture, sound or video"} in a known format`,
      );
    } finally {
      close();
    }
  }

  if ("pixels" in request) return picture(request.pixels);
  if ("bitmap" in request) return picture(pixelsOf(request.bitmap, core.facts.longestSide, false));
  if ("samples" in request)
    return sound(blocksOf(request.samples), (request.samples.channels[0]?.length ?? 0) / request.samples.sampleRate);

  const { file } = request;
  if (file.size === 0) throw unsupported("the file is empty");
  if (asked?.media === "custom") throw invalid("profile", `"${asked.name}" is not for media files`);
  if (mayBe("image") && (asked || file.size <= largestGuess)) {
    try {
      return await pictureFile(file);
    } catch (error) {
      if (!isUnsupported(error) || asked || file.type.startsWith("image/")) throw error;
    }
  }
  if (mayBe("audio")) {
    try {
      return await soundFile(file);
    } catch (error) {
      if (!isUnsupported(error)) throw error;
    }
  }
  return container(file).catch((cause) => {
    throw coded("unsupported-media", cause, "cannot read the file: ");
  });
}
