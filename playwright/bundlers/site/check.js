import { initialize } from "semblance";

/** Extracts each file, and says what it was or why that failed. */
export async function check(files, options) {
  try {
    const semblance = await initialize(options);
    const signatures = await Promise.all(files.map((file) => semblance.extract(file)));
    semblance.close();
    return signatures.map(({ media }) => media).join(" ");
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
}

/** Between them, these need every file of the package, in a worker and without one. */
export async function checkPage() {
  const files = ["/picture.png", "/sound.m4a", "/video.mp4"];
  return `${await check(files, { worker: true })}, ${await check(files, { worker: false })}`;
}

export const checkServer = () => check([{ data: new Uint8Array(4 * 64).fill(200), width: 8, height: 8 }]);
