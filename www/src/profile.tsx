import { useState } from "preact/hooks";
import type { Media, Profile, Semblance } from "semblance";
import { useTask } from "./hooks.js";
import { Notice } from "./parts.js";

const colourAndTexture = ["Lightness", "Green–red", "Blue–yellow", "Contrast", "Coarseness"];
/** The other profiles' dimensions are mixtures, with no names. */
const dimensionNames: Record<string, string[]> = {
  "image-classic-1": ["x", "y", ...colourAndTexture],
  "video-classic-1": ["x", "y", "Time", ...colourAndTexture],
};

function Slider(props: {
  label: string;
  value: number;
  min: number;
  max: number;
  step: number;
  onChange: (value: number) => void;
}) {
  const { label, onChange, ...range } = props;
  const [moving, setMoving] = useState<number>();
  return (
    <label class="slider">
      <span>{label}</span>
      <input
        type="range"
        {...range}
        value={moving ?? range.value}
        onInput={(event) => setMoving(event.currentTarget.valueAsNumber)}
        onChange={(event) => {
          setMoving(undefined);
          onChange(event.currentTarget.valueAsNumber);
        }}
      />
      <span aria-hidden="true">{Number((moving ?? range.value).toFixed(2))}</span>
    </label>
  );
}

type Draft = Pick<Profile, "features" | "k" | "weights">;

const draftOf = ({ features, k, weights, dims }: Profile): Draft => ({
  features,
  k,
  weights: weights.length > 0 ? weights : Array(dims).fill(1),
});

function Settings({ draft, onChange }: { draft: Draft; onChange: (draft: Draft) => void }) {
  return (
    <>
      <Slider
        label="Points, k"
        value={draft.k}
        min={1}
        max={128}
        step={1}
        onChange={(k) => onChange({ ...draft, k })}
      />
      <fieldset>
        <legend>Dimension weights</legend>
        {draft.weights.map((weight, d) => (
          <Slider
            key={d}
            label={dimensionNames[draft.features]?.[d] ?? `Dimension ${d + 1}`}
            value={weight}
            min={0}
            max={1}
            step={0.025}
            onChange={(changed) => onChange({ ...draft, weights: draft.weights.with(d, changed) })}
          />
        ))}
      </fieldset>
    </>
  );
}

export function ProfileForm(props: {
  semblance: Semblance;
  media: Media;
  current?: Profile;
  onProfile: (profile: Profile) => void;
}) {
  const { semblance, media, current } = props;
  const [edited, setEdited] = useState(current && draftOf(current));
  const [error, setError] = useState<unknown>();
  const { value: builtIn } = useTask(async () => {
    const all = await Promise.all((await semblance.profiles()).map(semblance.profile));
    return all.filter((profile) => profile.media === media);
  }, [media]);
  const draft = edited ?? (builtIn?.[0] && draftOf(builtIn[0]));
  if (!builtIn || !draft) return null;

  const apply = (next: Draft) => {
    setEdited(next);
    setError(undefined);
    semblance.profile(next).then(props.onProfile, setError);
  };
  const reset = (features: string) => apply(draftOf(builtIn.find((profile) => profile.name === features) as Profile));

  return (
    <details class="panel profile">
      <summary>Signature settings</summary>
      <label class="slider">
        <span>Features</span>
        <select value={draft.features} onChange={(event) => reset(event.currentTarget.value)}>
          {builtIn.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      {!builtIn.find(({ name }) => name === draft.features)?.fingerprints && (
        <Settings draft={draft} onChange={apply} />
      )}
      {error !== undefined && <Notice error={error} />}
      <button type="button" onClick={() => reset(draft.features)}>
        Reset
      </button>
    </details>
  );
}
