// The benchmark's inputs, which are made once for each folder of photos.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { cli, root } from "../../playwright/fixtures";
import { convert, ffmpeg } from "../../playwright/media";
import { seeded } from "../../www/src/random";

const given = process.env.PHOTOS && resolve(root, process.env.PHOTOS);
export const inputs = join(root, ".cache/bench-web", given ? hash("sha1", given) : "made-up");
const at = (name) => join(inputs, name);

/** The items in a usual collection, and in a usual search for duplicates. */
export const usual = { image: 2000, audio: 40, video: 40, "image-copy": 50, "audio-copy": 15, "video-copy": 15 };
export const hosted = 3000;
export const clipSeconds = 15;

export const photoPaths = () =>
  readdirSync(at("photos"), { recursive: true })
    .filter((name) => /\.jpe?g$/i.test(name))
    .sort()
    .map((name) => `photos/${name}`);

/** Random notes, each with its own pitch, overtone, length and noise. */
function music(seconds) {
  const [rate, between] = [16_000, seeded(1)];
  const samples = new Int16Array(rate * seconds);
  for (let start = 0; start < samples.length; ) {
    const [step, overtone, noise] = [0.05 * 2 ** between(0, 3), Math.floor(between(2, 6)), between(0, 0.6) ** 2];
    const length = Math.floor(rate * between(0.1, 0.6));
    for (let i = 0; i < length; i++) {
      samples[start++] =
        12_000 * (1 - i / length) * (Math.sin(step * i) + Math.sin(overtone * step * i) / 2 + between(-noise, noise));
    }
  }
  writeFileSync(at("music.raw"), samples);
  return ffmpeg(at("music.wav"), "-f", "s16le", "-ar", `${rate}`, "-i", at("music.raw"));
}

/** A camera that wanders over a new photo every three seconds. */
function film(name, seconds, [width, height], rate) {
  mkdirSync(at("shots"), { recursive: true });
  const photos = photoPaths();
  for (let i = readdirSync(at("shots")).length; i <= seconds / 3; i++)
    symlinkSync(at(photos[(7 * i) % photos.length]), at(`shots/${i}.jpg`));
  const path = "ow*(1+sin(t))/4:oh*(1+cos(t/2))/4";
  const wander = `scale=${1.5 * width}:${1.5 * height},setsar=1,fps=${rate},crop=${width}:${height}:${path}`;
  const shots = ["-reinit_filter", "0", "-framerate", "1/3", "-i", at("shots/%d.jpg")];
  return ffmpeg(at(name), ...shots, "-vf", wander, "-t", `${seconds}`, "-pix_fmt", "yuv420p", "-preset", "ultrafast");
}

function exportFrom(name, ...indexing) {
  cli(...indexing, "--data", at("data"), "-c", name);
  cli("export", "--data", at("data"), "-c", name, "-o", at(`${name}.sma`));
}

/** Cuts the windows of one long recording into clips, which is far quicker than reading as many files. */
function clipsOf(path, profile) {
  const clips = [];
  for (const window of JSON.parse(cli("extract", "--profile", profile, path)).windows) {
    const i = Math.floor(window.start / clipSeconds);
    clips[i] ??= { id: `clip ${i}`, windows: [] };
    clips[i].windows.push({ ...window, start: window.start - i * clipSeconds, end: window.end - i * clipSeconds });
  }
  const n = usual[profile];
  for (const [name, some] of Object.entries({
    [n]: clips.slice(0, n),
    [10 * n]: clips.slice(0, 10 * n),
    queries: clips.slice(-11, -1),
  })) {
    writeFileSync(at("clips.jsonl"), some.map((clip) => JSON.stringify(clip)).join("\n"));
    exportFrom(`${profile}-${name}`, "import", at("clips.jsonl"));
  }
}

/** A fingerprint has no windows, so its clips are files. */
function fingerprintsOf(path, profile) {
  const folder = at(`clips/${profile}`);
  mkdirSync(folder, { recursive: true });
  const cuts = ["-force_key_frames", `expr:gte(t,n_forced*${clipSeconds})`, "-segment_time", `${clipSeconds}`];
  ffmpeg(join(folder, `%03d${extname(path)}`), "-i", path, ...cuts, "-preset", "ultrafast", "-f", "segment");
  const clips = readdirSync(folder).map((name) => join(folder, name));
  for (const n of [usual[profile], 10 * usual[profile]]) {
    exportFrom(`${profile}-${n}`, "index", "--profile", profile, ...clips.slice(0, n));
  }
}

export default function makeInputs() {
  if (existsSync(at("whole"))) return;
  console.error("Making the inputs, for this run and later ones");
  rmSync(inputs, { recursive: true, force: true });
  mkdirSync(inputs, { recursive: true });
  if (given) symlinkSync(given, at("photos"));
  else convert(at("photos/%d.jpg"), ["-seed", "1", "-size", "384x256", ...Array(500).fill("plasma:fractal")]);
  const photos = photoPaths().map(at);

  const sizes = [usual.image, hosted].flatMap((n) => [`${n}`, `${10 * n}`]);
  execFileSync("go", ["run", "./bench/browser/crops", "-photos", `${at("photos")}/`, "-out", inputs, ...sizes], {
    cwd: root,
  });
  for (const n of [1, 10].map((times) => times * usual["image-copy"])) {
    const some = Array.from({ length: n }, (_, i) => photos[Math.floor((i * photos.length) / n)]);
    exportFrom(`image-copy-${n}`, "index", "--profile", "image-copy", ...some);
  }
  const secondsOf = (profile) => (10 * usual[profile] + 12) * clipSeconds;
  clipsOf(music(secondsOf("audio")), "audio");
  clipsOf(film("film.mp4", secondsOf("video"), [128, 72], 4), "video");
  fingerprintsOf(music(secondsOf("audio-copy")), "audio-copy");
  fingerprintsOf(film("film.mp4", secondsOf("video-copy"), [384, 216], 4), "video-copy");

  for (const [times, size] of [
    [1, "1265x949!"],
    [10, "4000x3000!"],
  ]) {
    convert(at(`${times}.jpg`), [photos[0], "-resize", size, "-quality", "90"]);
    for (const type of ["mp3", "m4a"])
      ffmpeg(at(`${times}.${type}`), "-i", at("music.wav"), "-t", `${20 * times}`, "-ar", "44100", "-ac", "2");
    film(`${times}.mp4`, 6 * times, [640, 360], 30);
  }
  convert(at("pixels.png"), [photos[0], "-resize", "384x256!", "-depth", "8", "-strip", "-type", "TrueColor"]);
  for (const spent of ["music.raw", "music.wav", "film.mp4", "clips.jsonl", "clips", "shots", "data"])
    rmSync(at(spent), { recursive: true });
  writeFileSync(at("whole"), "");
}
