import { useEffect, useRef } from "preact/hooks";
import type { Match, Profile, Semblance } from "semblance";
import { clock, figure, percent, relationNames } from "./format.js";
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

function evidenceOf({ relation, coverage = 0, queryCoverage = 0 }: Match): string {
  if (!relation) return "Unrelated";
  return `${relationNames[relation]}: ${percent(queryCoverage)} of the first, and ${percent(coverage)} of the second`;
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
      const match = await semblance.compare(a, b);
      const drawing = new Blob([await semblance.draw(a, b)], { type: "image/svg+xml" });
      if (profile.fingerprints) return { summary: evidenceOf(match), segments: match.segments, spots: [], drawing };
      const spots =
        profile.media === "video"
          ? await Promise.all([semblance.spots(a, match.queryStart), semblance.spots(b, match.start)])
          : [];
      // Every pair of windows of two long recordings would be too many.
      const emd = match.start === undefined ? await semblance.compare(a, b, { metric: "emd" }) : undefined;
      const summary = `SQFD ${figure(match.distance)}${emd ? ` · EMD ${figure(emd.distance)}` : ""}`;
      return { summary, spots, drawing };
    },
    [query, found],
  );
  const drawing = useBlobURL(value?.drawing);
  return (
    <dialog ref={dialog} aria-labelledby="comparison" onClose={onClose}>
      <div class="heading">
        <h2 id="comparison">Comparison</h2>
        <p>{value?.summary}</p>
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
          alt={
            profile.fingerprints
              ? "The two fingerprints, with what they share"
              : "The two signatures, with lines that show how weight flows from one to the other"
          }
        />
      )}
      {value?.segments && (
        <ul aria-label="Shared segments">
          {value.segments.map(({ start, end, queryStart, queryEnd }) => (
            <li key={`${queryStart} ${start}`}>
              {clock(queryStart)}–{clock(queryEnd)} of the first is {clock(start)}–{clock(end)} of the second
            </li>
          ))}
        </ul>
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
