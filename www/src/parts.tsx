// The small pieces that every page is made of.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Progress } from "semblance";
import { count, messageOf } from "./format.js";
import { useBlobURL, useTask } from "./hooks.js";
import type { MediaItem } from "./item.js";

export function Notice({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  return (
    <div class="notice" role="alert">
      <p>{messageOf(error)}</p>
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Working({ label, progress, onStop }: { label: string; progress?: Progress; onStop?: () => void }) {
  return (
    <div class="working">
      <span role="status">{label}</span>
      {progress ? (
        <progress aria-label={label} value={progress.done} max={progress.total} />
      ) : (
        <progress aria-label={label} />
      )}
      {onStop && (
        <button type="button" onClick={onStop}>
          Stop
        </button>
      )}
    </div>
  );
}

export function Choice<T extends string>(props: {
  label: string;
  value: T;
  options: [T, string][];
  onChange: (value: T) => void;
}) {
  return (
    <fieldset class="choice">
      <legend>{props.label}</legend>
      <div>
        {props.options.map(([value, text]) => (
          <label key={value}>
            <input
              type="radio"
              name={props.label}
              checked={value === props.value}
              onChange={() => props.onChange(value)}
            />
            {text}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

function useAddress({ id, file, remote }: MediaItem, what: "preview" | "media"): string | undefined {
  const guarded = remote?.needsToken && remote.listed.preview;
  const fetched = useTask(
    async ({ signal }) => (guarded ? remote.collection.fetch(id, what, { signal }) : undefined),
    [id, guarded],
  );
  const own = useBlobURL(file ?? fetched.value);
  if (!remote || guarded) return own;
  if (remote.listed.preview) return remote.collection.url(id, what);
  const { url } = remote.listed.meta;
  return typeof url === "string" && /^https?:\/\//i.test(url) ? url : undefined;
}

function Thumbnail({ item }: { item: MediaItem }) {
  const src = useAddress(item, "preview");
  const [broken, setBroken] = useState<string>();
  if (!src || src === broken)
    return <span class="media blank">{(broken || (item.remote && !item.remote.listed.preview)) && "No preview"}</span>;
  const onError = () => setBroken(src);
  if (item.file && item.media === "video")
    return <video class="media" src={src} muted preload="metadata" onError={onError} />;
  return <img class="media" src={src} alt="" loading="lazy" decoding="async" draggable={false} onError={onError} />;
}

/** An item with no controls, which can sit in a button. */
export function Still({ item }: { item: MediaItem }) {
  if (item.media === "audio")
    return (
      <span class="media sound" aria-hidden="true">
        ♪
      </span>
    );
  return item.media === "image" || item.file || item.remote?.listed.preview ? (
    <Thumbnail item={item} />
  ) : (
    <span class="media blank">No preview</span>
  );
}

function Player({ item, start = 0, autoPlay }: { item: MediaItem; start?: number; autoPlay: boolean }) {
  const address = useAddress(item, "media");
  const [broken, setBroken] = useState<string>();
  if (broken && broken === address) return <span class="media blank">This browser cannot play it</span>;
  const shared = {
    src: address && `${address}#t=${start}`,
    controls: true,
    autoPlay,
    "aria-label": item.name,
    onError: () => setBroken(address),
  };
  if (item.media === "video") return <video class="media" playsInline preload="metadata" {...shared} />;
  return (
    <span class="media sound">
      <span aria-hidden="true">♪</span>
      <audio preload="metadata" {...shared} />
    </span>
  );
}

/** A picture, or a player that begins at `start`. Nothing is fetched for that until it is wanted. */
export function Media({ item, start }: { item: MediaItem; start?: number }) {
  const [playing, setPlaying] = useState<MediaItem>();
  if (item.media === "image" || !(item.file || item.remote?.listed.preview || item.remote?.listed.meta.url))
    return <Still item={item} />;
  if (item.file || playing === item) return <Player item={item} start={start} autoPlay={!item.file} />;
  return (
    <button type="button" class="media play" aria-label={`Play ${item.name}`} onClick={() => setPlaying(item)}>
      {item.media === "video" && <Still item={item} />}
    </button>
  );
}

export const pageSize = 60;

/** Items to choose from, a page at a time. */
export function Gallery(props: {
  title: string;
  items: MediaItem[];
  total?: number;
  chosen?: MediaItem;
  onChoose: (item: MediaItem) => void;
  onMore?: (shown: number) => void;
  children?: ComponentChildren;
}) {
  const [shown, setShown] = useState(pageSize);
  const total = props.total ?? props.items.length;
  const more = () => {
    setShown(shown + pageSize);
    props.onMore?.(shown + pageSize);
  };
  return (
    <section aria-label={props.title}>
      <div class="heading">
        <h2>{props.title}</h2>
        <p>{count(total, "item")}</p>
        {props.children}
      </div>
      <ul class="gallery">
        {props.items.slice(0, shown).map((item) => (
          <li key={item.id}>
            <button
              type="button"
              title={item.name}
              aria-label={`Find what is like ${item.name}`}
              aria-pressed={item.id === props.chosen?.id && item.file === props.chosen.file}
              onClick={() => props.onChoose(item)}
            >
              <Still item={item} />
              {item.media !== "image" && <span class="caption">{item.name}</span>}
            </button>
          </li>
        ))}
      </ul>
      {shown < total && (
        <button type="button" class="more" onClick={more}>
          Show more
        </button>
      )}
    </section>
  );
}
