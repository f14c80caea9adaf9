import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { crc32 } from "node:zlib";
import { initialize } from "semblance";
import { cli, expect, test } from "./fixtures";
import { convert, ffmpeg } from "./media";

/** Extracts files in the page and natively, and compares each with its twin. */
function twins(inPage, paths, profile = "image") {
  const files = paths.map((path) => ({
    name: basename(path),
    base64: cli("extract", "--binary", "--profile", profile, path).toString("base64"),
  }));
  return inPage(
    (semblance, { files, profile }) =>
      Promise.all(
        files.map(async ({ name, base64 }) => {
          const [own, native] = [
            await semblance.extract(`/media/${name}`, { profile }),
            await semblance.extract({ bytes: Uint8Array.fromBase64(base64) }),
          ];
          return { name, same: own.bytes.join() === native.bytes.join(), ...(await semblance.compare(own, native)) };
        }),
      ),
    { files, profile },
  );
}

const lossless = {
  "plain.png": "-size 300x200 plasma: -depth 8",
  "larger-than-needed.png": "-size 1600x200 plasma: -depth 8",
  "one-pixel.png": "-size 1x1 xc:teal",
  "strip.png": "-size 300x200 plasma: -resize 10000x3! -depth 8",
  "palette.gif": "-size 120x90 plasma:",
  "grey.png": "-size 120x90 plasma: -colorspace Gray -depth 8",
  "hidden-colours.png":
    "-size 200x150 plasma: ( -size 200x150 radial-gradient: -threshold 50% ) " +
    "-alpha off -compose CopyOpacity -composite -depth 8",
  "translucent.png":
    "-size 200x150 plasma: ( -size 200x150 radial-gradient: ) -alpha off -compose CopyOpacity -composite -depth 8",
};

test("the same pixels give the same signature as natively, in every picture profile", async ({ inPage, folder }) => {
  const profiles = (await inPage((semblance) => semblance.profiles())).filter((name) => name.startsWith("image"));
  profiles.push("image-copy-1");
  const paths = Object.entries(lossless).map(([name, recipe]) => convert(join(folder, name), `-seed 1 ${recipe}`));
  for (const profile of profiles) {
    // A fingerprint's distance, even from itself, depends on how many marks it has.
    const twin = profile === "image-copy" ? { same: true } : { same: true, distance: 0 };
    expect(await twins(inPage, paths, profile), profile).toMatchObject(
      Object.keys(lossless).map((name) => ({ name, ...twin })),
    );
    const { signature } = JSON.parse(cli("extract", "--profile", profile, paths[0]));
    const own = await inPage(
      async (semblance, profile) => semblance.toJSON(await semblance.extract("/media/plain.png", { profile })),
      profile,
    );
    expect(JSON.stringify(own)).toBe(JSON.stringify({ signature }));
  }
});

function withOrientation(jpeg, orientation) {
  const exif = Buffer.from(
    `ffe100224578696600004d4d002a000000080001011200030000000100${String(orientation).padStart(2, "0")}000000000000`,
    "hex",
  );
  return Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]);
}

function asDisplayP3(png) {
  const [chunk, afterHeader] = [Buffer.from("00000004634943500c0d000100000000", "hex"), 33];
  chunk.writeUInt32BE(crc32(chunk.subarray(4, 12)), 12);
  return Buffer.concat([png.subarray(0, afterHeader), chunk, png.subarray(afterHeader)]);
}

test("turned, large and wide-gamut pictures match their native signatures", async ({ inPage, folder }) => {
  const scene = convert(join(folder, "scene.png"), "-seed 5 -size 400x300 plasma:firebrick-seagreen -depth 8 -strip");
  const upright = convert(join(folder, "upright.jpg"), [scene, "-strip"]);
  const large = convert(join(folder, "large.jpg"), [scene, "-resize", "600%", "-strip"]);
  const turned = (source, orientation) => {
    const path = join(folder, `${orientation}-${basename(source)}`);
    writeFileSync(path, withOrientation(readFileSync(source), orientation));
    return path;
  };
  const wide = join(folder, "wide.png");
  writeFileSync(wide, asDisplayP3(readFileSync(scene)));
  const bt2020 = (curve) =>
    ffmpeg(join(folder, `${curve}.png`), "-i", scene, "-vf", `setparams=color_primaries=bt2020:color_trc=${curve}`);
  for (const [path, ignoringTheTag] of [
    [turned(upright, 6), upright],
    [turned(upright, 4), upright],
    [turned(large, 8), large],
    [wide, scene],
    [bt2020("bt2020-10"), scene],
    [bt2020("iec61966-2-1"), scene],
  ]) {
    const untagged = JSON.parse(cli("compare", "--json", path, ignoringTheTag)).distance;
    expect.soft((await twins(inPage, [path]))[0].distance, basename(path)).toBeLessThan(untagged / 2);
  }
});

test("a canvas is read as it was at the call, though it is drawn on at once", async ({ inPage }) => {
  const distances = await inPage(async (semblance) => {
    const pen = new OffscreenCanvas(32, 32).getContext("2d");
    const paint = (fillStyle) => {
      Object.assign(pen, { fillStyle }).fillRect(0, 0, 32, 32);
      return semblance.extract(pen.canvas, { profile: "image" });
    };
    const red = await paint("red");
    const burst = await Promise.all([...Array(12).fill("red"), "blue"].map(paint));
    return Promise.all(burst.map(async (signature) => Math.sign((await semblance.compare(red, signature)).distance)));
  });
  expect(distances).toEqual([...Array(12).fill(0), 1]);
});

test("every kind of source gives the same signature", async ({ inPage, folder }) => {
  convert(join(folder, "source.png"), "-seed 2 -size 160x120 plasma: -depth 8 -strip");
  const all = await inPage(async (semblance) => {
    const blob = await (await fetch("/media/source.png")).blob();
    const bitmap = await createImageBitmap(blob);
    const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 120, id: "not-an-item" });
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    const pixels = canvas.getContext("2d").getImageData(0, 0, 160, 120);
    const image = Object.assign(new Image(), { src: "/media/source.png" });
    const misnamed = new File([blob], "notes.TXT", { type: "text/plain" });
    const sources = [
      blob,
      misnamed,
      new URL(image.src),
      bitmap,
      bitmap,
      canvas,
      pixels,
      image,
      { data: pixels.data, width: 160, height: 120 },
    ];
    return Promise.all(sources.map(async (source) => (await semblance.extract(source)).bytes.join()));
  });
  expect(new Set(all).size).toBe(1);
});

test("a region gives the signature of its crop, in the page and in Node", async ({ inPage, folder }) => {
  const whole = convert(join(folder, "whole.png"), "-seed 3 -size 400x200 plasma: -depth 8 -strip");
  convert(join(folder, "part.png"), [whole, "-crop", "200x100+200+50", "+repage", "-strip"]);
  const region = { x: 0.5, y: 0.25, width: 0.5, height: 0.5 };
  const { signatures, refusals } = await inPage(async (semblance, region) => {
    const bytesOf = async (source, options) => (await semblance.extract(source, options)).bytes.join();
    const part = await semblance.extract("/media/part.png");
    const bitmap = await createImageBitmap(await (await fetch("/media/whole.png")).blob());
    const bad = [
      bytesOf(bitmap, { region: { ...region, width: 0.6 } }),
      bytesOf(bitmap, { region: { ...region, width: 0 } }),
      bytesOf(bitmap, { region: [0, 0, 1, 1] }),
      bytesOf(bitmap, { region, profile: "video" }),
      bytesOf(part, { region }),
    ];
    return {
      refusals: await Promise.all(bad.map((call) => call.catch((error) => `${error.code} ${error.message}`))),
      signatures: [
        part.bytes.join(),
        await bytesOf("/media/whole.png", { region }),
        await bytesOf(bitmap, { region: DOMRect.fromRect(region) }),
      ],
    };
  }, region);
  const inNode = await (await initialize()).extract(pathToFileURL(whole), { region });
  expect(signatures).toEqual(Array(3).fill(inNode.bytes.join()));
  expect(refusals).toEqual(Array(5).fill(expect.stringMatching(/^invalid-input region/)));
});
