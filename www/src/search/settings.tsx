// How to search. Only what works for the present place and profile is offered.
import { useState } from "preact/hooks";
import type { Metric } from "semblance";
import { useServices } from "../services.js";
import { Choice, Select, Slider } from "../ui/controls.js";
import { useTask } from "../ui/hooks.js";
import type { Place } from "./query.js";
import { pointRange, recipesFor, type Tuning } from "./recipes.js";
import type { Request } from "./run.js";

const metrics: [Metric, string][] = [
  ["sqfd", "SQFD"],
  ["emd", "EMD"],
];

const engines: [string, string][] = [
  ["auto", "Quickest"],
  ["webgpu", "WebGPU"],
];

function Weights({ tuning }: { tuning: Tuning }) {
  const { semblance, router } = useServices();
  const { recipe, k, weights } = tuning;
  const { value: usual } = useTask(() => semblance.profile(recipe.name), [recipe]);
  const change = (changes: { k?: string; weights?: string }) => router.adjust({ by: recipe.name, ...changes });
  const isLastLeft = (aspect: number) => weights.every((weight, other) => other === aspect || weight === 0);
  return (
    <>
      <fieldset>
        <legend>How much each counts</legend>
        {recipe.aspects.map(([label], aspect) => (
          <Slider
            key={label}
            label={label}
            value={weights[aspect] ?? 100}
            min={isLastLeft(aspect) ? 10 : 0}
            max={200}
            step={10}
            unit="%"
            onChange={(weight) => change({ weights: weights.with(aspect, weight).join() })}
          />
        ))}
      </fieldset>
      {usual && (
        <Slider label="Detail, k" value={k ?? usual.k} {...pointRange} onChange={(to) => change({ k: String(to) })} />
      )}
      <button type="button" onClick={() => change({ k: undefined, weights: undefined })}>
        Reset
      </button>
    </>
  );
}

function Advanced({ request: { tuning, metric, engine } }: { request: Request }) {
  const { semblance, router } = useServices();
  const { value: adapter } = useTask(() => semblance.adapter(), []);
  return (
    <>
      <Choice label="Distance" value={metric} options={metrics} onChange={(to) => router.change({ metric: to })} />
      <p class="quiet">SQFD is quick, and ranks best. EMD pairs each part with a like part of the other.</p>
      {tuning && adapter && metric === "sqfd" && (
        <Choice label="Engine" value={engine} options={engines} onChange={(to) => router.change({ engine: to })} />
      )}
      {tuning && <Weights tuning={tuning} />}
    </>
  );
}

export function Settings({ request, places }: { request: Request; places: Place[] }) {
  const { router } = useServices();
  const [isOpen, setOpen] = useState(false);
  const { place, tuning } = request;
  const isForCopies = tuning ? tuning.recipe.aspects.length === 0 : place.collection?.profile.copyDistance !== 0;
  return (
    <div class="settings">
      {places.length > 1 && (
        <Select
          label="Look in"
          value={place.key}
          options={places.map(({ key, label }) => [key, label])}
          onChange={(key) => router.change({ in: key })}
        />
      )}
      {tuning && (
        <Select
          label="Match by"
          value={tuning.recipe.name}
          options={recipesFor(place.media).map(({ name, label }) => [name, label])}
          onChange={(by) => router.change({ by, k: undefined, weights: undefined })}
        />
      )}
      {!isForCopies && (
        <details class="panel" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>More settings</summary>
          <div class="stack">{isOpen && <Advanced request={request} />}</div>
        </details>
      )}
    </div>
  );
}
