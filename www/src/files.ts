// Files from drops, folders and the microphone.

/** Whether a file in a folder is worth reading. One with no type is told by its content. */
export const mayBeMedia = (file: File) =>
  !file.name.startsWith(".") && /^(image\/(?!svg)|audio\/|video\/|application\/(ogg|octet-stream)|$)/.test(file.type);

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile)
    return [await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[][] = [];
  // Each call gives only some of the entries.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files.flat();
    files.push(...(await Promise.all(entries.map(filesUnder))));
  }
}

export async function droppedFiles({ items }: DataTransfer): Promise<File[]> {
  const found = Array.from(items, (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : file ? [file] : [];
  });
  return (await Promise.all(found)).flat();
}

const longestRecordingMillis = 12_000;

/** Records until `stop` is aborted, or for as long as a query needs. */
export async function record(stop: AbortSignal): Promise<File> {
  if (!navigator.mediaDevices) throw new Error("The microphone can be used only over HTTPS, or from this computer.");
  // Processing that is meant for speech would take the music out.
  const stream = await navigator.mediaDevices.getUserMedia({
    audio: { echoCancellation: false, noiseSuppression: false, autoGainControl: false },
  });
  try {
    const recorder = new MediaRecorder(stream);
    recorder.start();
    const end = () => recorder.stop();
    const timer = setTimeout(end, stop.aborted ? 0 : longestRecordingMillis);
    stop.addEventListener("abort", end);
    const { data } = await new Promise<BlobEvent>((resolve) => recorder.addEventListener("dataavailable", resolve));
    clearTimeout(timer);
    return new File([data], "Recording", { type: data.type });
  } finally {
    for (const track of stream.getTracks()) track.stop();
  }
}
