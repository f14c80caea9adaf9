// The small pieces that every page is made of.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Progress } from "semblance";
import { count, messageOf } from "./format.js";
import { useBlobURL, useTask } from "./hooks.js";
import type { Thing } from "./shelf.js";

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
      {progress ? <progress aria-label={label} value={progress.done} max={progress.total} /> : <progress aria-label={label} />}
      {onStop && (
        <button type="button" onClick={onStop}>
          Stop
        </button>
      )}
    </div>
  );
}

export function Choice<T extends string>(props: { label: string; value: T; options: [T, string][]; onChange: (value: T) => void }) {
  return (
    <fieldset class="choice">
      <legend>{props.label}</legend>
      <div>
        {props.options.map(([value, text]) => (
          <label key={value}>
            <input type="radio" name={props.label} checked={value === props.value} onChange={() => props.onChange(value)} />
            {text}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

function useAddress({ id, file, remote }: Thing, what: "preview" | "media", wanted = true): string | undefined {
  const guarded = wanted && remote?.needsToken && remote.listed.preview;
  const fetched = useTask(async ({ signal }) => (guarded ? remote.collection.fetch(id, what, { signal }) : undefined), [id, guarded]);
  const own = useBlobURL(file ?? fetched.value);
  if (!remote || (remote.needsToken && remote.listed.preview)) return own;
  const { url } = remote.listed.meta;
  if (remote.listed.preview) return remote.collection.url(id, what);
  return typeof url === "string" && /^https?:\/\//i.test(url) ? url : undefined;
}

/** A picture, or a player that begins at `start`. A still one has no controls, and can sit in a button. */
export function Media({ thing, start, still }: { thing: Thing; start?: number; still?: boolean }) {
  const [broken, setBroken] = useState<string>();
  const poster = thing.media === "image" || (still && thing.media === "video" && thing.remote?.listed.preview);
  const address = useAddress(thing, poster ? "preview" : "media", poster || !still);
  const src = address && start ? `${address}#t=${start}` : address;
  const onError = () => setBroken(src);
  if (thing.media === "audio") {
    return (
      <span class="media sound">
        <span aria-hidden="true">♪</span>
        {/* biome-ignore lint/a11y/useMediaCaption: the visitor's own media has no captions */}
        {src && !still && <audio controls preload="none" src={src} aria-label={thing.name} />}
      </span>
    );
  }
  if (!src || src === broken) return <span class="media blank">{(!thing.file || broken) && "No preview"}</span>;
  if (poster) return <img class="media" src={src} alt="" loading="lazy" decoding="async" draggable={false} onError={onError} />;
  return (
    <video
      class="media"
      src={src}
      controls={!still}
      muted={still}
      playsInline
      preload="metadata"
      aria-label={thing.name}
      onError={onError}
    />
  );
}

const pageSize = 60;

/** Things to choose from, a page at a time. */
export function Gallery(props: {
  title: string;
  things: Thing[];
  total?: number;
  chosen?: Thing;
  onChoose: (thing: Thing) => void;
  onMore?: (shown: number) => void;
  children?: ComponentChildren;
}) {
  const [shown, setShown] = useState(pageSize);
  const total = props.total ?? props.things.length;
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
        {props.things.slice(0, shown).map((thing) => (
          <li key={thing.id}>
            <button
              type="button"
              title={thing.name}
              aria-label={`Find what is like ${thing.name}`}
              aria-pressed={thing.id === props.chosen?.id && thing.file === props.chosen.file}
              onClick={() => props.onChoose(thing)}
            >
              <Media thing={thing} still />
              {thing.media !== "image" && <span class="caption">{thing.name}</span>}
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
Gallery.pageSize = pageSize;
