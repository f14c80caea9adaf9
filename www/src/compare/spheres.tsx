// A video's signature in x, y and time, which can be turned by dragging or with sliders.
import { useState } from "preact/hooks";
import type { Spot } from "semblance";

type Place = [x: number, y: number, t: number];

const corner = (bits: number): Place => [bits & 1, (bits >> 1) & 1, bits >> 2];
const edges = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((from) =>
  [1, 2, 4].filter((axis) => !(from & axis)).map((axis) => [corner(from), corner(from | axis)] as const),
);
const axes: [string, Place][] = [
  ["x", [0.5, 1.12, -0.08]],
  ["y", [-0.08, 0.5, -0.04]],
  ["time", [1.08, 1.12, 0.6]],
];

function Angle(props: { label: string; degrees: number; most: number; onInput: (degrees: number) => void }) {
  const { label, degrees, most, onInput } = props;
  return (
    <label class="slider">
      {label}{" "}
      <input
        type="range"
        min={-most}
        max={most}
        value={degrees}
        onInput={(event) => onInput(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}

export function Spheres({ spots, name }: { spots: Spot[]; name: string }) {
  const [turn, setTurn] = useState(35);
  const [tilt, setTilt] = useState(20);
  const [yaw, pitch] = [(turn * Math.PI) / 180, (tilt * Math.PI) / 180];
  const project = ([x, y, t]: Place) => {
    const across = (x - 0.5) * Math.cos(yaw) + (t - 0.5) * Math.sin(yaw);
    const away = (t - 0.5) * Math.cos(yaw) - (x - 0.5) * Math.sin(yaw);
    return {
      x: 100 * across,
      y: 100 * ((y - 0.5) * Math.cos(pitch) - away * Math.sin(pitch)),
      depth: away * Math.cos(pitch) + (y - 0.5) * Math.sin(pitch),
    };
  };
  const lineOf = ([from, to]: readonly [Place, Place]) => {
    const [start, end] = [project(from), project(to)];
    return `M${start.x} ${start.y}L${end.x} ${end.y}`;
  };
  const drag = ({ buttons, movementX, movementY }: PointerEvent) => {
    if (!buttons) return;
    setTurn((before) => ((before - movementX / 2 + 540) % 360) - 180);
    setTilt((before) => Math.max(-90, Math.min(90, before + movementY / 2)));
  };
  const spheres = spots
    .map((spot, i) => ({ ...spot, ...project([spot.x, spot.y, spot.t]), i }))
    .sort((a, b) => b.depth - a.depth);
  return (
    <figure class="spheres">
      <svg
        viewBox="-100 -92 200 184"
        role="img"
        aria-label={`The signature of ${name} in x, y and time`}
        onPointerMove={drag}
      >
        <radialGradient id="shine" cx="0.35" cy="0.3" r="0.75">
          <stop offset="0" stop-color="#fff" stop-opacity="0.55" />
          <stop offset="0.45" stop-color="#888" stop-opacity="0" />
          <stop offset="1" stop-color="#000" stop-opacity="0.4" />
        </radialGradient>
        <path d={edges.map(lineOf).join("")} />
        {spheres.map(({ x, y, share, colour, i }) => (
          <g key={i} transform={`translate(${x} ${y})`}>
            <circle r={38 * Math.sqrt(share)} fill={colour} />
            <circle r={38 * Math.sqrt(share)} fill="url(#shine)" />
          </g>
        ))}
        {axes.map(([label, place]) => (
          <text key={label} x={project(place).x} y={project(place).y}>
            {label}
          </text>
        ))}
      </svg>
      <Angle label="Turn" degrees={turn} most={180} onInput={setTurn} />
      <Angle label="Tilt" degrees={tilt} most={90} onInput={setTilt} />
    </figure>
  );
}
