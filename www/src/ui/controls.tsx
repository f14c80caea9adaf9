import { useId, useRef, useState } from "preact/hooks";

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: [value: T, text: string][];
  onChange: (value: T) => void;
}

/** A few short options, side by side. */
export function Choice<T extends string>({ label, value, options, onChange }: ChoiceProps<T>) {
  const name = useId();
  return (
    <fieldset class="choice">
      <legend>{label}</legend>
      <div>
        {options.map(([option, text]) => (
          <label key={option}>
            <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
            {text}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

export function Select<T extends string>({ label, value, options, onChange }: ChoiceProps<T>) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

interface SliderProps {
  label: string;
  value: number;
  min: number;
  max: number;
  step?: number;
  unit?: string;
  /** Called when the slider is let go. */
  onChange: (value: number) => void;
}

export function Slider({ label, unit = "", onChange, ...range }: SliderProps) {
  const [moving, setMoving] = useState<number>();
  const settle = (value: number) => {
    setMoving(undefined);
    onChange(value);
  };
  return (
    <label class="slider">
      <span>{label}</span>
      <input
        type="range"
        {...range}
        value={moving ?? range.value}
        onInput={(event) => setMoving(event.currentTarget.valueAsNumber)}
        onChange={(event) => settle(event.currentTarget.valueAsNumber)}
      />
      <span aria-hidden="true">
        {moving ?? range.value}
        {unit}
      </span>
    </label>
  );
}

interface PickerProps {
  label: string;
  takes: "file" | "files" | "folder";
  primary?: boolean;
  onFiles: (files: File[]) => void;
}

export function FilePicker({ label, takes, primary, onFiles }: PickerProps) {
  const input = useRef<HTMLInputElement>(null);
  const picked = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const files = [...(currentTarget.files ?? [])];
    currentTarget.value = ""; // so that the same file can be chosen again
    if (files.length > 0) onFiles(files);
  };
  return (
    <>
      <button type="button" class={primary ? "primary" : undefined} onClick={() => input.current?.click()}>
        {label}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={takes !== "file"}
        {...(takes === "folder" && { webkitdirectory: true })}
        onChange={picked}
      />
    </>
  );
}
