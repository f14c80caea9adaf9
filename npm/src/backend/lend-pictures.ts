// Operations for which Go asks for pictures as it needs them.

import { coded } from "../errors.js";
import type { GoModule } from "./go.js";
import type { PictureOf } from "./operations.js";
import { decodePicture } from "./picture.js";

/** Runs work that may ask for any of some files by its number. Go gets pixels or, if it has decoders, bytes. */
export function lendPictures<T>(
  go: GoModule,
  files: (Blob | undefined)[],
  work: (picture: PictureOf) => Promise<T>,
): Promise<T> {
  const read = async (file: Blob, longestSide: number) =>
    go.facts.decodesPictures ? { data: new Uint8Array(await file.arrayBuffer()) } : decodePicture(file, longestSide);
  return go.lending((loanOf) =>
    work(async (number, longestSide) => {
      const file = files[number];
      if (!file) return undefined;
      const picture = await read(file, longestSide).catch((cause) => {
        throw coded("unsupported-media", cause, `cannot read picture ${number}: `);
      });
      const { width, height } = picture as { width?: number; height?: number };
      return { data: loanOf(picture.data), width, height };
    }),
  );
}
