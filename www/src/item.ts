import type { LongWork, Media, Profile, Rectangle, Signature } from "semblance";

/** A picture, sound or video to show or to search with: in a library, on the server, or just chosen. */
export interface MediaItem {
  /** Stands for it in the app's address. */
  key: string;
  name: string;
  media: Media;
  seconds?: number;
  /** Whether it is a video that plays as a picture, such as a GIF. */
  isAnimation?: boolean;
  /** Whether all of it must be downloaded before it can play. */
  isSlowToPlay?: boolean;
  /** What to say where it cannot be shown or played. */
  absence: string;
  /** A picture of it, as a file or an address. */
  preview(signal?: AbortSignal): Promise<Blob | string | undefined>;
  /** The sound or video itself. */
  recording(signal?: AbortSignal): Promise<Blob | string | undefined>;
  signature(profile: Profile, work: LongWork, region?: Rectangle): Promise<Signature>;
}
