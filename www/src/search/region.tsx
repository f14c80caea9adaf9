// Choosing a part of a picture to search with.
import { useRef, useState } from "preact/hooks";
import type { Rectangle } from "semblance";
import type { MediaItem } from "../item.js";
import { Slider } from "../ui/controls.js";
import { Still } from "../ui/media.js";
import { Dialog } from "../ui/parts.js";

/** A shorter drag is taken for a click. */
const smallestSide = 0.05;

type Point = [x: number, y: number];

/** Hundredths are fine enough, and keep the address short. */
const hundredths = (fraction: number) => Math.round(100 * Math.min(1, Math.max(0, fraction)));

export const textOf = ({ x, y, width, height }: Rectangle) => [x, y, width, height].map(hundredths).join();

export function regionOf(text: string | undefined): Rectangle | undefined {
  const [x = -1, y = -1, width = 0, height = 0] = text?.split(",").map(Number) ?? [];
  if (!(x >= 0 && y >= 0 && width > 0 && height > 0 && x + width <= 100 && y + height <= 100)) return undefined;
  return { x: x / 100, y: y / 100, width: width / 100, height: height / 100 };
}

function between([x1, y1]: Point, [x2, y2]: Point): Rectangle {
  return { x: Math.min(x1, x2), y: Math.min(y1, y2), width: Math.abs(x2 - x1), height: Math.abs(y2 - y1) };
}

function pointOf({ currentTarget, clientX, clientY }: PointerEvent): Point {
  const box = (currentTarget as Element).getBoundingClientRect();
  return [hundredths((clientX - box.left) / box.width) / 100, hundredths((clientY - box.top) / box.height) / 100];
}

interface PickerProps {
  item: MediaItem;
  region?: Rectangle;
  onRegion: (region: Rectangle) => void;
}

export function RegionPicker({ item, region, onRegion }: PickerProps) {
  const anchor = useRef<Point>(undefined);
  const [dragged, setDragged] = useState<Rectangle>();
  const begin = (event: PointerEvent) => {
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    anchor.current = pointOf(event);
  };
  const move = (event: PointerEvent) => {
    if (anchor.current) setDragged(between(anchor.current, pointOf(event)));
  };
  const cancel = () => {
    anchor.current = undefined;
    setDragged(undefined);
  };
  const end = (event: PointerEvent) => {
    const drawn = anchor.current && between(anchor.current, pointOf(event));
    cancel();
    if (drawn && Math.min(drawn.width, drawn.height) >= smallestSide) onRegion(drawn);
  };
  const shown = dragged ?? region;
  return (
    <Still item={item}>
      <svg
        class="overlay picker"
        viewBox="0 0 1 1"
        preserveAspectRatio="none"
        aria-hidden="true"
        onPointerDown={begin}
        onPointerMove={move}
        onPointerUp={end}
        onPointerCancel={cancel}
      >
        {shown && (
          <>
            <path class="shade" d={`M0 0H1V1H0Z M${shown.x} ${shown.y}h${shown.width}v${shown.height}H${shown.x}Z`} />
            <rect {...shown} />
          </>
        )}
      </svg>
    </Still>
  );
}

const middle: Rectangle = { x: 0.25, y: 0.25, width: 0.5, height: 0.5 };

/** The same at a larger size, with sliders for those who cannot drag. */
export function RegionDialog({ item, region, onRegion, onClose }: PickerProps & { onClose: () => void }) {
  const [draft, setDraft] = useState(region ?? middle);
  const edges = [draft.x, draft.y, draft.x + draft.width, draft.y + draft.height];
  const moveEdge = (edge: number, to: number) => {
    const [left = 0, top = 0, right = 1, bottom = 1] = edges.with(edge, to / 100);
    const moved = between([left, top], [right, bottom]);
    if (Math.min(moved.width, moved.height) >= smallestSide) setDraft(moved);
  };
  return (
    <Dialog title="Search with a part" onClose={onClose}>
      <p class="quiet">Drag across the picture, or move its edges with the sliders.</p>
      <div class="whole large">
        <RegionPicker item={item} region={draft} onRegion={setDraft} />
      </div>
      <div class="edges">
        {["Left", "Top", "Right", "Bottom"].map((label, edge) => (
          <Slider
            key={label}
            label={label}
            value={hundredths(edges[edge] ?? 0)}
            min={0}
            max={100}
            unit="%"
            onChange={(to) => moveEdge(edge, to)}
          />
        ))}
      </div>
      <button type="button" class="primary" onClick={() => onRegion(draft)}>
        Search with this part
      </button>
    </Dialog>
  );
}
