// Learns a file's facts, and makes the copies that a library keeps.
import type { Media } from "semblance";
import type { Copies, Measures } from "./entry.js";
import type { Jobs } from "./inspect-worker.js";

/** A larger sound or video is not copied into the browser's storage. */
export const largestRecording = 20e6;

const workerCount = Math.min(4, navigator.hardwareConcurrency);
const workers: Worker[] = [];
let jobsGiven = 0;

function inWorker<Job extends keyof Jobs>(job: Job, request: Parameters<Jobs[Job]>[0]) {
  const turn = jobsGiven++ % workerCount;
  const worker = workers[turn] ?? new Worker(new URL("./inspect-worker.ts", import.meta.url), { type: "module" });
  workers[turn] = worker;
  const { port1, port2 } = new MessageChannel();
  return new Promise<Awaited<ReturnType<Jobs[Job]>>>((resolve, reject) => {
    const fail = () => {
      delete workers[turn];
      reject(new Error("A part of the app could not be loaded. Check the connection, and add the file again."));
    };
    worker.addEventListener("error", fail);
    port1.onmessage = ({ data }) => {
      worker.removeEventListener("error", fail);
      port1.close();
      if ("error" in data) reject(data.error);
      else resolve(data.value);
    };
    worker.postMessage({ job, request }, [port2]);
  });
}

export const hashOf = (file: Blob) => inWorker("hash", file);

const patienceMillis = 10_000;

/** Resolves to whether a player gave an event. A hidden tab may put off loading for good. */
function happens(player: HTMLMediaElement, event: string): Promise<boolean> {
  return new Promise((resolve) => {
    player.addEventListener(event, () => resolve(true));
    player.addEventListener("error", () => resolve(false));
    setTimeout(() => resolve(false), patienceMillis);
  });
}

/** Gives what it can: the package reads some recordings that the browser does not play. */
async function inspectRecording(file: Blob): Promise<Measures & Copies> {
  const player = document.createElement("video");
  const address = URL.createObjectURL(file);
  try {
    player.src = address;
    if (!(await happens(player, "loadedmetadata"))) return {};
    const seconds = Number.isFinite(player.duration) ? player.duration : undefined;
    if (player.videoWidth === 0) return { seconds };
    player.currentTime = (seconds ?? 1) / 4;
    const frame = (await happens(player, "seeked")) && (await createImageBitmap(player).catch(() => undefined));
    if (!frame) return { seconds, width: player.videoWidth, height: player.videoHeight };
    return { seconds, ...(await inWorker("picture", { source: frame, mayKeep: false })) };
  } finally {
    player.removeAttribute("src");
    player.load();
    URL.revokeObjectURL(address);
  }
}

/** A copy in memory outlives the file on the disk. */
export const copyOf = async (file: Blob) => new Blob([await file.arrayBuffer()], { type: file.type });

export async function inspect(file: Blob, media: Media): Promise<Measures & Copies> {
  if (media === "image") return inWorker("picture", { source: file, mayKeep: true });
  const recording = file.size <= largestRecording ? await copyOf(file) : undefined;
  if (media === "video" && !file.type.startsWith("video/")) {
    const firstFrame = await inWorker("picture", { source: file, mayKeep: false }).catch(() => undefined);
    if (firstFrame) return { ...firstFrame, recording, isAnimation: true };
  }
  return { ...(await inspectRecording(file)), recording };
}
