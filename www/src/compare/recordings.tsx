// Two recordings, with what they share drawn on their timelines.
import { useEffect, useState } from "preact/hooks";
import type { Segment } from "semblance";
import type { MediaItem } from "../item.js";
import type { Found } from "../search/run.js";
import { startOf } from "../search/verdict.js";
import { Choice } from "../ui/controls.js";
import { clock, count, percent } from "../ui/format.js";
import { Media } from "../ui/media.js";
import { playInStep } from "./in-step.js";

type Player = HTMLMediaElement | null;
type Span = [start: number, end: number];

/** The segments' colours come round again after so many. */
const colours = 6;
const colourOf = (at: number) => `part-${(at % colours) + 1}`;

function usePosition(player: Player) {
  const [position, setPosition] = useState({ now: 0, length: 0 });
  useEffect(() => {
    if (!player) return;
    const listening = new AbortController();
    const read = () =>
      setPosition({ now: player.currentTime, length: Number.isFinite(player.duration) ? player.duration : 0 });
    for (const event of ["timeupdate", "durationchange"]) player.addEventListener(event, read, listening);
    read();
    return () => listening.abort();
  }, [player]);
  return position;
}

function Timeline({ item, player, spans }: { item: MediaItem; player: Player; spans: Span[] }) {
  const { now, length } = usePosition(player);
  const seconds = Math.max(length, item.seconds ?? 0, ...spans.map(([, end]) => end));
  const along = (time: number) => `${(100 * time) / seconds}%`;
  const described = spans.map(([start, end]) => `${clock(start)} to ${clock(end)}`).join(", ");
  return (
    <div class="timeline" role="img" aria-label={`The timeline of ${item.name}, marked from ${described}`}>
      <span class="name">{item.name}</span>
      <span>{clock(seconds)}</span>
      <div class="track">
        {spans.map(([start, end], at) => (
          <span key={at} class={`span ${colourOf(at)}`} style={{ left: along(start), width: along(end - start) }}>
            {at + 1}
          </span>
        ))}
        {player && <span class="playhead" style={{ left: along(now) }} />}
      </div>
    </div>
  );
}

function sentenceOf(query: MediaItem, found: Found): string {
  const { relation, segments = [], queryCoverage = 0, coverage = 0 } = found;
  const start = clock(startOf(found) ?? 0);
  if (query.media === "image") return `The picture is most like the video at ${start}.`;
  if (!relation) return `The query fits best when it is laid over the result from ${start}.`;
  const shares = `${percent(queryCoverage)} of the query, and ${percent(coverage)} of the result`;
  return `They have ${count(segments.length, "segment")} in common: ${shares}.`;
}

const sides: ["query" | "result", string][] = [
  ["query", "The query"],
  ["result", "The result"],
];

export function Recordings({ query, found }: { query: MediaItem; found: Found }) {
  const { item, segments = [] } = found;
  const [queryPlayer, setQueryPlayer] = useState<Player>(null);
  const [resultPlayer, setResultPlayer] = useState<Player>(null);
  const [playing, setPlaying] = useState<Segment>();
  const [heard, setHeard] = useState<"query" | "result">("result");
  const canPlayBoth = queryPlayer !== null && resultPlayer !== null;

  useEffect(() => {
    if (!playing || !canPlayBoth) return;
    const stop = new AbortController();
    stop.signal.addEventListener("abort", () => setPlaying((last) => (last === playing ? undefined : last)));
    playInStep(queryPlayer, resultPlayer, playing, stop);
    return () => stop.abort();
  }, [playing]);
  useEffect(() => {
    if (!playing || !canPlayBoth) return;
    queryPlayer.muted = heard !== "query";
    resultPlayer.muted = heard !== "result";
  }, [playing, heard]);

  const querySpans = segments.map(({ queryStart, queryEnd }): Span => [queryStart, queryEnd]);
  const resultSpans = segments.map(({ start, end }): Span => [start, end]);
  return (
    <>
      <div class="pair">
        <div class="whole">
          <Media item={query} start={segments[0]?.queryStart} playerRef={setQueryPlayer} />
        </div>
        <div class="whole">
          <Media item={item} start={startOf(found)} playerRef={setResultPlayer} />
        </div>
      </div>
      <p>{sentenceOf(query, found)}</p>
      {query.media !== "image" && <Timeline item={query} player={queryPlayer} spans={querySpans} />}
      <Timeline item={item} player={resultPlayer} spans={resultSpans} />
      <ol class="key" aria-label="Segments">
        {segments.map((segment, at) => (
          <li key={at} class="check">
            <span class={`badge ${colourOf(at)}`}>{at + 1}</span>
            <span>
              {query.media !== "image" && `${clock(segment.queryStart)}–${clock(segment.queryEnd)} of the query, `}
              {clock(segment.start)}–{clock(segment.end)} of the result
            </span>
            {canPlayBoth && (
              <button type="button" onClick={() => setPlaying(playing === segment ? undefined : segment)}>
                {playing === segment ? "Stop" : "Play both"}
              </button>
            )}
          </li>
        ))}
      </ol>
      {canPlayBoth && <Choice label="While both play, listen to" value={heard} options={sides} onChange={setHeard} />}
    </>
  );
}
