// Two pictures, with what they have in common outlined on each.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Area, Rectangle, Region } from "semblance";
import type { MediaItem } from "../item.js";
import type { Found, Outcome } from "../search/run.js";
import { useServices } from "../services.js";
import { gradeNames, percent } from "../ui/format.js";
import { useTask } from "../ui/hooks.js";
import { Still } from "../ui/media.js";
import { Notice, Working } from "../ui/parts.js";

interface Props {
  outcome: Outcome;
  found: Found;
}

/** An outline with a number of its own, by which the key and the other picture know it. */
interface Shape {
  number: number;
  outlines: Region[];
  label?: [x: number, y: number];
}

const all: Rectangle = { x: 0, y: 0, width: 1, height: 1 };

/** The shapes are in fractions of `within`, the part of the picture that was searched with. */
function Outlined({ item, shapes, within = all }: { item: MediaItem; shapes: Shape[]; within?: Rectangle }) {
  const place = ([x, y]: [number, number]) => [within.x + x * within.width, within.y + y * within.height] as const;
  const pathOf = ({ outlines }: Shape) => outlines.map((outline) => `M${outline.map(place).join(" ")}Z`).join("");
  return (
    <figure class="whole">
      <Still item={item}>
        <svg class="overlay" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          {shapes.length > 0 && <path class="shade" d={`M0 0H1V1H0Z${shapes.map(pathOf).join("")}`} />}
          {shapes.map((shape) => (
            <path key={shape.number} class={`outline part-${shape.number}`} d={pathOf(shape)} />
          ))}
        </svg>
        {shapes.map(({ number, label }) => {
          const at = label && place(label);
          return (
            at && (
              <span key={number} class={`badge part-${number}`} style={{ left: percent(at[0]), top: percent(at[1]) }}>
                {number}
              </span>
            )
          );
        })}
      </Still>
      <figcaption class="name">{item.name}</figcaption>
    </figure>
  );
}

function Pair({ outcome, found, shapes, children }: Props & { shapes: Shape[][]; children?: ComponentChildren }) {
  return (
    <>
      <div class="pair">
        <Outlined item={outcome.query.item} shapes={shapes[0] ?? []} within={outcome.region} />
        <Outlined item={found.item} shapes={shapes[1] ?? []} />
      </div>
      {children}
    </>
  );
}

export function SharedRegion({ outcome, found }: Props) {
  const { queryRegion, region, queryCoverage = 0, coverage = 0 } = found;
  const shapes = [queryRegion, region].map((corners) => (corners ? [{ number: 1, outlines: [corners] }] : []));
  return (
    <Pair outcome={outcome} found={found} shapes={shapes}>
      <p>
        The outlined part is in both: {percent(queryCoverage)} of the query's detail, and {percent(coverage)} of the
        result's.
      </p>
    </Pair>
  );
}

async function cut(picture: Blob, region: Rectangle): Promise<Blob> {
  const bitmap = await createImageBitmap(picture);
  const canvas = new OffscreenCanvas(Math.ceil(region.width * bitmap.width), Math.ceil(region.height * bitmap.height));
  canvas.getContext("2d")?.drawImage(bitmap, -region.x * bitmap.width, -region.y * bitmap.height);
  bitmap.close();
  return canvas.convertToBlob();
}

/** More at once would hide the pictures. */
const shownAtFirst = [1, 2, 3];

export function AlikeParts({ outcome, found }: Props) {
  const { semblance } = useServices();
  const { query, profile, region, among } = outcome;
  const [shown, setShown] = useState(shownAtFirst);
  const task = useTask(async ({ signal }) => {
    const [a, b] = await Promise.all([query.item.preview(signal), found.item.preview(signal)]);
    if (!(a instanceof Blob && b instanceof Blob) || profile.copyDistance > 0) return [];
    const pairs = await semblance.correspondences(region ? await cut(a, region) : a, b, { profile });
    const distances = pairs.map(({ distance }) => distance);
    const likeness = await semblance.likeness(distances, { profile, metric: "emd", among });
    return pairs.map((pair, at) => ({ ...pair, number: at + 1, grade: likeness?.[at]?.grade }));
  }, []);
  const pairs = task.value ?? [];
  const [closest] = pairs;
  const visible = pairs.filter(({ number }) => shown.includes(number));
  const shapeOf = (number: number, { outlines, middle }: Area): Shape => ({ number, outlines, label: middle });
  const shapes = (["a", "b"] as const).map((side) => visible.map((pair) => shapeOf(pair.number, pair[side])));
  const toggle = (number: number) =>
    setShown(shown.includes(number) ? shown.filter((other) => other !== number) : [...shown, number]);
  return (
    <Pair outcome={outcome} found={found} shapes={shapes}>
      {task.busy && <Working label="Comparing" />}
      {task.error !== undefined && <Notice error={task.error} />}
      {task.value?.length === 0 && (
        <p class="quiet">Parts can be outlined only in a search for what is alike, with both pictures at hand.</p>
      )}
      {closest && (
        <>
          <p>Parts with the same number answer to each other in colour and texture, and part 1 is the closest.</p>
          <fieldset class="key">
            <legend>Parts to show</legend>
            {pairs.map(({ number, a, b, grade }) => (
              <label key={number} class="check">
                <input type="checkbox" checked={shown.includes(number)} onChange={() => toggle(number)} />
                <span class={`badge part-${number}`}>{number}</span>
                <span>
                  {grade && <b>{gradeNames[grade]}: </b>}
                  {percent(a.share)} of the query, {percent(b.share)} of the result
                </span>
              </label>
            ))}
          </fieldset>
        </>
      )}
    </Pair>
  );
}
