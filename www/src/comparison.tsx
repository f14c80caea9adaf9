import { useEffect, useRef } from "preact/hooks";
import type { Profile, Semblance } from "semblance";
import { figure } from "./format.js";
import { useBlobURL, useTask } from "./hooks.js";
import type { Found, MediaItem } from "./item.js";
import type { OwnFiles } from "./own-files.js";
import { Media, Notice, Working } from "./parts.js";
import { Spheres } from "./spheres.js";

interface Props {
  semblance: Semblance;
  ownFiles: OwnFiles;
  profile: Profile;
  query: MediaItem;
  found: Found;
  onClose: () => void;
}

export function Comparison({ semblance, ownFiles, profile, query, found, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const { value, error, busy } = useTask(
    async ({ signal }) => {
      const [a, b] = await Promise.all([
        ownFiles.signature(query, profile, signal),
        ownFiles.signature(found.item, profile, signal),
      ]);
      const sqfd = await semblance.compare(a, b);
      const spots =
        query.media === "video"
          ? await Promise.all([semblance.spots(a, sqfd.queryStart), semblance.spots(b, sqfd.start)])
          : [];
      const drawing = new Blob([await semblance.draw(a, b)], { type: "image/svg+xml" });
      // Every pair of windows of two long recordings would be too many.
      return {
        sqfd,
        spots,
        drawing,
        emd: sqfd.start === undefined ? await semblance.compare(a, b, { metric: "emd" }) : undefined,
      };
    },
    [query, found],
  );
  const drawing = useBlobURL(value?.drawing);
  return (
    <dialog ref={dialog} aria-labelledby="comparison" onClose={onClose}>
      <div class="heading">
        <h2 id="comparison">Comparison</h2>
        <p>
          {value && `SQFD ${figure(value.sqfd.distance)}`}
          {value?.emd && ` · EMD ${figure(value.emd.distance)}`}
        </p>
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </div>
      <div class="pair">
        <figure>
          <Media item={query} start={found.queryStart} />
          <figcaption class="name">{query.name}</figcaption>
        </figure>
        <figure>
          <Media item={found.item} start={found.start} />
          <figcaption class="name">{found.item.name}</figcaption>
        </figure>
      </div>
      {drawing && (
        <img
          class="flow"
          src={drawing}
          alt="The two signatures, with lines that show how weight flows from one to the other"
        />
      )}
      <div class="pair">
        {value?.spots.map((spots, i) => (
          <Spheres key={i} spots={spots} name={i ? found.item.name : query.name} />
        ))}
      </div>
      {busy && <Working label="Comparing" />}
      {error !== undefined && <Notice error={error} />}
    </dialog>
  );
}
