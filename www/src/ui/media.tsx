// Pictures and players. Each is keyed by its item, so that none shows what another has loaded.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { MediaItem } from "../item.js";
import { useAddress, useTask } from "./hooks.js";

function Blank({ children }: { children?: ComponentChildren }) {
  return <span class="media blank">{children}</span>;
}

/** The previews of a whole gallery can arrive in one task, and to show them all in it would stall the page. */
function inOwnTask<T>(value: T): Promise<T> {
  return new Promise((resolve) => setTimeout(resolve, 0, value));
}

function Picture({
  item,
  load,
  children,
}: {
  item: MediaItem;
  load: MediaItem["preview"];
  children?: ComponentChildren;
}) {
  const { value, busy } = useTask(({ signal }) => load(signal).then(inOwnTask), []);
  const address = useAddress(value);
  const [isBroken, setBroken] = useState(false);
  const [shape, setShape] = useState<number>();
  if (!address || isBroken) return <Blank>{!busy && item.absence}</Blank>;
  const picture = (
    <img
      class={children ? undefined : "media"}
      src={address}
      alt=""
      decoding="async"
      draggable={false}
      onLoad={({ currentTarget }) => setShape(currentTarget.naturalWidth / currentTarget.naturalHeight)}
      onError={() => setBroken(true)}
    />
  );
  if (!children) return picture;
  return (
    <div class="framed" style={{ "--shape": shape }}>
      {picture}
      {shape && children}
    </div>
  );
}

/** An item with no controls, which can sit in a button. Any children lie exactly over its picture. */
export function Still({ item, children }: { item: MediaItem; children?: ComponentChildren }) {
  if (item.media !== "audio") {
    return (
      <Picture key={item.key} item={item} load={item.preview}>
        {children}
      </Picture>
    );
  }
  return (
    <span class="media sound" aria-hidden="true">
      ♪
    </span>
  );
}

interface PlayerProps {
  item: MediaItem;
  start?: number;
  playerRef?: (player: HTMLMediaElement | null) => void;
  autoPlay?: boolean;
}

function Player({ item, start = 0, playerRef, autoPlay }: PlayerProps) {
  const { value, busy } = useTask(({ signal }) => item.recording(signal), []);
  const address = useAddress(value);
  const [isBroken, setBroken] = useState(false);
  if (isBroken) return <Blank>This browser cannot play it</Blank>;
  if (!address) return <Blank>{!busy && item.absence}</Blank>;
  const shared = {
    src: `${address}#t=${start}`,
    ref: playerRef,
    controls: true,
    preload: "metadata" as const,
    autoPlay,
    "aria-label": item.name,
    onError: () => setBroken(true),
  };
  if (item.media === "video") return <video class="media" playsInline {...shared} />;
  return (
    <span class="media sound">
      <span aria-hidden="true">♪</span>
      <audio {...shared} />
    </span>
  );
}

function PlayerOnRequest(props: PlayerProps) {
  const [isWanted, setWanted] = useState(false);
  if (isWanted) return <Player {...props} autoPlay />;
  return (
    <button type="button" class="media play" aria-label={`Play ${props.item.name}`} onClick={() => setWanted(true)}>
      {props.item.media === "video" && <Still item={props.item} />}
    </button>
  );
}

/** A picture, or a player that begins at `start`. A player that something else drives is loaded at once. */
export function Media(props: PlayerProps) {
  const { item, playerRef } = props;
  if (item.media === "image") return <Still item={item} />;
  if (item.isAnimation) return <Picture key={item.key} item={item} load={item.recording} />;
  if (item.isSlowToPlay && !playerRef) return <PlayerOnRequest key={item.key} {...props} />;
  return <Player key={item.key} {...props} />;
}

/** Lets only one recording be heard at a time. */
export function pauseOthers({ target }: Event): void {
  if (!(target instanceof HTMLMediaElement) || target.muted) return;
  for (const player of document.querySelectorAll<HTMLMediaElement>("audio, video")) {
    if (player !== target && !player.muted) player.pause();
  }
}
