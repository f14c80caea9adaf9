import { SemblanceError, type Signature } from "semblance";

/** The fingerprint of a video's sound. It is "unknown" if there may be sound that cannot be read. */
export type Soundtrack = Signature | "none" | "unknown";

export async function soundtrackOf(extracting: Promise<Signature>): Promise<Soundtrack> {
  try {
    return await extracting;
  } catch (error) {
    return error instanceof SemblanceError && /holds no sound/.test(error.message) ? "none" : "unknown";
  }
}
