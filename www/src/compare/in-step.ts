import type { Segment } from "semblance";

/** Players drift by less than this by themselves, and a seek would be heard. */
const mostDriftSeconds = 0.3;

/** Plays a segment in the query and in the result, until it ends, either is paused, or the signal stops it. */
export function playInStep(query: HTMLMediaElement, result: HTMLMediaElement, segment: Segment, stop: AbortController) {
  const { signal } = stop;
  const speed = (segment.queryEnd - segment.queryStart) / (segment.end - segment.start);
  const follow = () => {
    if (result.currentTime >= segment.end) return stop.abort();
    const due = segment.queryStart + speed * (result.currentTime - segment.start);
    if (Math.abs(query.currentTime - due) > mostDriftSeconds && !query.seeking) query.currentTime = due;
  };
  signal.addEventListener("abort", () => {
    for (const player of [query, result]) {
      player.pause();
      player.muted = false;
    }
    query.playbackRate = 1;
  });
  result.addEventListener("timeupdate", follow, { signal });
  result.currentTime = segment.start;
  query.currentTime = segment.queryStart;
  query.playbackRate = Math.min(4, Math.max(0.25, speed || 1));
  for (const player of [query, result]) {
    // The pause that ended the last segment may be heard of only now.
    player.addEventListener("pause", () => player.paused && stop.abort(), { signal });
    player.play().catch(() => stop.abort());
  }
}
