// Containers and codecs, by mediabunny and WebCodecs. This is a file of its own, loaded on demand.
import {
  ADTS,
  AudioSampleSink,
  BlobSource,
  FLAC,
  Input,
  type InputAudioTrack,
  type InputTrack,
  type InputVideoTrack,
  MATROSKA,
  MP3,
  MP4,
  MPEG_TS,
  OGG,
  QTFF,
  VideoSampleSink,
  WAVE,
  WEBM,
} from "mediabunny";
import type { Frame, SoundBlock } from "./operations.js";

// Playlists are left out: a file must never make the page fetch anything.
const formats = [MP4, QTFF, WEBM, MATROSKA, OGG, WAVE, FLAC, MP3, ADTS, MPEG_TS];

export async function open(file: Blob) {
  const input = new Input({ source: new BlobSource(file), formats });
  const readable = await input.canRead();
  return {
    video: readable ? await input.getPrimaryVideoTrack() : null,
    audio: readable ? await input.getPrimaryAudioTrack() : null,
    close: () => input.dispose(),
  };
}

async function whyUndecodable(track: InputTrack): Promise<string> {
  const decoder = track.isVideoTrack() ? "VideoDecoder" : "AudioDecoder";
  if (decoder in globalThis)
    return `this host cannot decode its ${(await track.getCodec()) ?? "unknown"} ${track.type}`;
  if (globalThis.isSecureContext === false) return `browsers decode its ${track.type} only on HTTPS or localhost`;
  return `this host has no WebCodecs ${decoder} for its ${track.type}`;
}

/** When a track starts to play, counting as its file does, and how long it lasts. */
export async function timesOf(track: InputTrack): Promise<{ origin: number; duration: number }> {
  if (!(await track.canDecode())) throw new Error(await whyUndecodable(track));
  const origin = Math.max(0, await track.input.getFirstTimestamp());
  return { origin, duration: (await track.computeDuration()) - origin };
}

export async function* blocks(track: InputAudioTrack, origin: number): AsyncGenerator<SoundBlock> {
  for await (const sample of new AudioSampleSink(track).samples()) {
    try {
      // What comes before time 0 is the codec's padding.
      const frameOffset = Math.max(0, Math.round(-sample.timestamp * sample.sampleRate));
      const length = sample.numberOfFrames - frameOffset;
      if (length <= 0) continue;
      const data = new Float32Array(length * sample.numberOfChannels);
      for (let planeIndex = 0; planeIndex < sample.numberOfChannels; planeIndex++) {
        sample.copyTo(data.subarray(planeIndex * length), { planeIndex, frameOffset, format: "f32-planar" });
      }
      yield { data, length, rate: sample.sampleRate, seconds: sample.timestamp - origin };
    } finally {
      sample.close();
    }
  }
}

/** The frame that is showing at each tick, upright and with square pixels. */
export async function* frames(
  track: InputVideoTrack,
  times: { origin: number; duration: number },
  rate: number,
  side: number,
): AsyncGenerator<Frame> {
  const first = await track.getFirstTimestamp();
  const rounding = 0.001; // containers keep times to the millisecond
  function* ticks() {
    for (let tick = 0; tick === 0 || tick / rate < times.duration - rounding; tick++)
      yield Math.max(first, times.origin + tick / rate) + rounding;
  }
  const shape = (await track.getDisplayWidth()) / (await track.getDisplayHeight());
  const width = Math.max(1, Math.round(side * Math.min(shape, 1)));
  const height = Math.max(1, Math.round(side / Math.max(shape, 1)));
  const context = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
    alpha: false,
  }) as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  let tick = 0;
  for await (const sample of new VideoSampleSink(track).samplesAtTimestamps(ticks())) {
    const seconds = tick++ / rate;
    if (!sample) continue;
    try {
      sample.draw(context, 0, 0, width, height);
    } finally {
      sample.close();
    }
    yield { data: context.getImageData(0, 0, width, height).data, width, height, seconds };
  }
}
