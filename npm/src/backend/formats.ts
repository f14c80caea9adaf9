// What the start of a picture's file says of its format.

/** Few browsers read these. */
const starts: [name: string, start: RegExp][] = [
  ["HEIC", /^.{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)/s],
  ["camera raw", /^(.{4}ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|IIU\0)/s],
  ["TIFF or camera raw", /^(II[*+]\0|MM\0[*+])/],
  ["JPEG XL", /^(\xff\n|.{4}JXL )/s],
  ["JPEG 2000", /^.{4}jP {2}/s],
  ["Photoshop", /^8BPS/],
];

const headOf = async (file: Blob) => String.fromCharCode(...new Uint8Array(await file.slice(0, 16).arrayBuffer()));

/** Names a file's format if it is one of those, so that a good file is not called damaged. */
export async function rareFormatOf(file: Blob): Promise<string | undefined> {
  const head = await headOf(file);
  return starts.find(([, start]) => start.test(head))?.[0];
}

/** The defaults for a file that is grouped with its copies. Any TIFF may have further pages. */
export async function formatFactsOf(file: Blob): Promise<{ isLossless: boolean; holdsMore: boolean }> {
  const holdsMore = /raw|Photoshop/.test((await rareFormatOf(file)) ?? "");
  return { isLossless: /^(\x89PNG|BM)/.test(await headOf(file)), holdsMore };
}
