// The ways to begin a search.
import { useEffect, useState } from "preact/hooks";
import { type Services, useServices } from "../services.js";
import { FilePicker } from "../ui/controls.js";
import { Notice } from "../ui/parts.js";
import { rememberAsked } from "./asked.js";
import { record } from "./microphone.js";

/** The next search looks in the same place, and measures in the same way, if it can. */
export function searchWith({ router }: Services, query: string): void {
  const settings = router.route.page === "search" ? router.route : {};
  router.go({ ...settings, page: "search", query, region: undefined, dialog: undefined, item: undefined });
  requestAnimationFrame(() => document.querySelector<HTMLElement>("main")?.focus({ preventScroll: true }));
}

export function searchWithFile(services: Services, file: File): void {
  searchWith(services, `file:${rememberAsked(file)}`);
}

function Microphone() {
  const services = useServices();
  const [listening, setListening] = useState<AbortController>();
  const [error, setError] = useState<unknown>();
  // The microphone must not stay on once its button has gone.
  useEffect(() => () => listening?.abort("left"), [listening]);
  const listen = async () => {
    const stop = new AbortController();
    setListening(stop);
    setError(undefined);
    try {
      const recording = await record(stop.signal);
      if (stop.signal.reason !== "left") searchWithFile(services, recording);
    } catch (cause) {
      setError(cause);
    }
    setListening(undefined);
  };
  return (
    <>
      <button type="button" class={listening && "listening"} onClick={listening ? () => listening.abort() : listen}>
        {listening ? "Stop and search" : "Use the microphone"}
      </button>
      {error !== undefined && <Notice error={error} />}
    </>
  );
}

export function AskButtons({ primary }: { primary?: boolean }) {
  const services = useServices();
  const search = ([file]: File[]) => file && searchWithFile(services, file);
  return (
    <>
      <FilePicker label="Search with a file" takes="file" primary={primary} onFiles={search} />
      <Microphone />
    </>
  );
}
