// The ways to bring media in.
import { useEffect, useRef, useState } from "preact/hooks";
import { droppedFiles, record } from "./files.js";
import { drawSamples } from "./samples.js";

export type Take = (files: File[] | Promise<File[]>) => void;

function Picker({ label, folder, primary, take }: { label: string; folder?: boolean; primary?: boolean; take: Take }) {
  const input = useRef<HTMLInputElement>(null);
  const picked = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    take([...(currentTarget.files ?? [])]);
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

function Microphone({ take }: { take: Take }) {
  const [listening, setListening] = useState<AbortController>();
  const listen = () => {
    const stop = new AbortController();
    setListening(stop);
    take(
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
function useDrops(take: Take): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const dragged = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") take(droppedFiles(event.dataTransfer));
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, dragged, { signal });
    addEventListener("paste", ({ clipboardData }) => clipboardData?.files.length && take([...clipboardData.files]), { signal });
    return () => listening.abort();
  }, [take]);
  return over;
}

export function Intake({ take, large, samples }: { take: Take; large: boolean; samples: boolean }) {
  const over = useDrops(take);
  return (
    <section class={`intake ${large ? "large" : ""} ${over ? "over" : ""}`} aria-label="Add media">
      {large && <h1>Find what looks or sounds alike</h1>}
      <p>
        Drop pictures, sounds, videos or a folder anywhere.{" "}
        {large && "They are read on this device and never leave it: a server sees only a small signature of each query."}
      </p>
      <div class="actions">
        <Picker label="Choose files" primary take={take} />
        <Picker label="Choose a folder" folder take={take} />
        <Microphone take={take} />
        {samples && (
          <button type="button" onClick={() => take(drawSamples())}>
            Try it on samples
          </button>
        )}
      </div>
    </section>
  );
}
