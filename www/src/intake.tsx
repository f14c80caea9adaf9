// The ways to bring media in.
import { useEffect, useRef, useState } from "preact/hooks";
import { droppedFiles, record } from "./files.js";
import { drawSamples } from "./samples.js";

export type AddFiles = (files: File[] | Promise<File[]>) => void;

function Picker({
  label,
  folder,
  primary,
  addFiles,
}: {
  label: string;
  folder?: boolean;
  primary?: boolean;
  addFiles: AddFiles;
}) {
  const input = useRef<HTMLInputElement>(null);
  const picked = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    addFiles([...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  };
  return (
    <>
      <button type="button" class={primary ? "primary" : ""} onClick={() => input.current?.click()}>
        {label}
      </button>
      <input ref={input} type="file" hidden multiple {...(folder && { webkitdirectory: true })} onChange={picked} />
    </>
  );
}

function Microphone({ addFiles }: { addFiles: AddFiles }) {
  const [listening, setListening] = useState<AbortController>();
  const listen = () => {
    const stop = new AbortController();
    setListening(stop);
    addFiles(
      record(stop.signal)
        .then((file) => [file])
        .finally(() => setListening(undefined)),
    );
  };
  return (
    <button type="button" class={listening ? "listening" : ""} onClick={listening ? () => listening.abort() : listen}>
      {listening ? "Stop and search" : "Use the microphone"}
    </button>
  );
}

/** Files may be dropped or pasted anywhere on the page. */
function useDrops(addFiles: AddFiles): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const dragged = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") addFiles(droppedFiles(event.dataTransfer));
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, dragged, { signal });
    addEventListener(
      "paste",
      ({ clipboardData }) => clipboardData?.files.length && addFiles([...clipboardData.files]),
      { signal },
    );
    return () => listening.abort();
  }, [addFiles]);
  return over;
}

export function Intake({ addFiles, large, samples }: { addFiles: AddFiles; large: boolean; samples: boolean }) {
  const over = useDrops(addFiles);
  return (
    <section class={`intake ${large ? "large" : ""} ${over ? "over" : ""}`} aria-label="Add media">
      {large && <h1>Find what looks or sounds alike</h1>}
      <p>
        Drop pictures, sounds, videos or a folder anywhere.{" "}
        {large &&
          "They are read on this device and never leave it: a server sees only a small signature of each query."}
      </p>
      <div class="actions">
        <Picker label="Choose files" primary addFiles={addFiles} />
        <Picker label="Choose a folder" folder addFiles={addFiles} />
        <Microphone addFiles={addFiles} />
        {samples && (
          <button type="button" onClick={() => addFiles(drawSamples())}>
            Try it on samples
          </button>
        )}
      </div>
    </section>
  );
}
