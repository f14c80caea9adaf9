const longestRecordingMillis = 12_000;

async function openMicrophone(): Promise<MediaStream> {
  if (!navigator.mediaDevices) throw new Error("The microphone can be used only over HTTPS, or from this computer.");
  try {
    // Processing that is meant for speech would take the music out.
    return await navigator.mediaDevices.getUserMedia({
      audio: { echoCancellation: false, noiseSuppression: false, autoGainControl: false },
    });
  } catch (cause) {
    const isRefused = cause instanceof DOMException && cause.name === "NotAllowedError";
    const reason = isRefused ? "Allow it in the browser's settings for this site." : "Check that one is plugged in.";
    throw new Error(`The microphone cannot be used. ${reason}`, { cause });
  }
}

/** Records until `stop` is aborted, or for as long as a query needs. */
export async function record(stop: AbortSignal): Promise<File> {
  const stream = await openMicrophone();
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
