// Files may be dropped or pasted anywhere. While one is dragged, the window's halves show what a drop will do.
import { useEffect, useState } from "preact/hooks";
import { addToLibrary } from "./library/add.js";
import { chosen, droppedFiles } from "./library/chosen.js";
import { searchWithFile } from "./search/ask.js";
import { useServices } from "./services.js";

type Target = "search" | "add" | "add many";

function targetOf({ dataTransfer, clientX }: DragEvent): Target {
  if (dataTransfer?.items.length !== 1) return "add many";
  return clientX < innerWidth / 2 ? "search" : "add";
}

export function Drops() {
  const services = useServices();
  const [target, setTarget] = useState<Target>();
  useEffect(() => {
    const dragged = (event: DragEvent) => {
      const { dataTransfer, type } = event;
      if (!dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setTarget(type === "dragover" ? targetOf(event) : undefined);
      if (type !== "drop") return;
      const [file] = dataTransfer.files;
      const isFolder = dataTransfer.items[0]?.webkitGetAsEntry()?.isDirectory;
      if (file && !isFolder && targetOf(event) === "search") searchWithFile(services, file);
      else addToLibrary(services, droppedFiles(dataTransfer));
    };
    const pasted = ({ clipboardData }: ClipboardEvent) => {
      const files = [...(clipboardData?.files ?? [])];
      if (files.length > 1) addToLibrary(services, files.map(chosen));
      else if (files[0]) searchWithFile(services, files[0]);
    };
    const listening = new AbortController();
    const { signal } = listening;
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, dragged, { signal });
    addEventListener("paste", pasted, { signal });
    return () => listening.abort();
  }, []);
  if (!target) return null;
  return (
    <div class="drops">
      {target !== "add many" && <p class={target === "search" ? "over" : undefined}>Search with it</p>}
      <p class={target === "search" ? undefined : "over"}>Add to the library</p>
    </div>
  );
}
