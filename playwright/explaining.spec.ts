// The calls that explain results. The app's tests use them in a page, and these use them under Node.
import { readFileSync } from "node:fs";
import { initialize } from "semblance";
import { expect, test } from "./fixtures";
import { clouds, convert, detailed } from "./media";

const blobOf = (path) => new Blob([readFileSync(path)]);

test("Node grades distances, pairs parts and finds the file to keep", async ({ folder }) => {
  const semblance = await initialize();
  const original = detailed(`${folder}/explained/original.png`, 1);
  const paths = {
    cropped: convert(`${folder}/explained/cropped.png`, [original, "-crop", "380x300+20+20", "+repage"]),
    original,
    other: clouds(`${folder}/explained/other.png`, "navy-cyan", 2),
    small: convert(`${folder}/explained/small.jpg`, [original, "-resize", "60%"]),
  };
  const [whole, small, other] = [paths.original, paths.small, paths.other].map(blobOf);

  const distances = [
    (await semblance.compare(whole, small)).distance,
    (await semblance.compare(whole, other)).distance,
  ];
  expect(await semblance.likeness(distances, { profile: "image" })).toMatchObject([
    { grade: "very" },
    { grade: "unlike" },
  ]);
  expect(await semblance.likeness(distances, { profile: "image-copy" })).toBeUndefined();
  await expect(semblance.likeness([-1], { profile: "image" })).rejects.toMatchObject({ code: "invalid-input" });

  const pairs = await semblance.correspondences(whole, small);
  expect(pairs.length).toBeGreaterThan(2);
  for (const { a, b } of pairs) expect(Math.abs(a.share - b.share)).toBeLessThan(0.05);
  await expect(semblance.correspondences(whole, new Blob(["text"]))).rejects.toMatchObject({
    code: "unsupported-media",
  });

  const files = [];
  for (const [id, path] of Object.entries(paths)) {
    files.push({
      id,
      picture: blobOf(path),
      signature: await semblance.extract(blobOf(path), { profile: "image-copy" }),
    });
  }
  expect(await semblance.duplicates(files)).toEqual([
    [{ id: "original" }, { id: "cropped", relation: "edited" }, { id: "small", relation: "same" }],
  ]);
  const [[, , fuller]] = await semblance.duplicates(files.map((file) => ({ ...file, holdsMore: file.id === "small" })));
  expect(fuller).toEqual({ id: "small", relation: "edited" });
  await expect(semblance.duplicates([files[0], files[0]])).rejects.toMatchObject({ code: "invalid-input" });
});
