// Media for the tests, made by ImageMagick and ffmpeg.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";

function make(program, args, path) {
  mkdirSync(dirname(path), { recursive: true });
  execFileSync(program, [...args, path], { stdio: "pipe" });
  return path;
}

export const convert = (path, args) => make("convert", Array.isArray(args) ? args : args.split(" "), path);

export const ffmpeg = (path, ...args) => make("ffmpeg", ["-v", "error", "-y", ...args], path);

/** Clouds between two colours. Those with the same colours look alike. */
export const clouds = (path, colours, seed, size = "240x180") =>
  convert(path, `-seed ${seed} -size ${size} plasma:${colours} -depth 8`);

/** A picture with enough local detail to have a fingerprint. */
export const detailed = (path, seed, size = "480x360") =>
  convert(path, `-seed ${seed} -size ${size} plasma:fractal -blur 0x2 -normalize -depth 8 -strip`);

/** A tune in which each seed has its own notes, and its own mix of overtones. It repeats after `period` notes. */
export function tune(path, seed, seconds = 20, period = 23) {
  const pitch = `${180 + 70 * seed}*pow(2,mod(mod(floor(t*3)*floor(t*3+${seed})*${2 * seed + 5},${period}),23)/12)`;
  const note = `exp(-4*mod(t,1/3))*(0.4*sin(2*PI*t*${pitch})+0.2*sin(${2 * (seed + 2)}*PI*t*${pitch}))+0.01*random(0)`;
  return ffmpeg(path, "-f", "lavfi", "-i", `aevalsrc='${note}':s=44100:d=${seconds}`);
}
