import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { initialize } from "semblance";
import { choose } from "./app";
import { test as base, cli, expect, startServer } from "./fixtures";
import { detailed, ffmpeg, tune } from "./media";

const scenes = [
  "testsrc2=s=320x180",
  "mandelbrot=s=160x120,scale=320:240",
  "life=s=40x30:seed=1:mold=10:life_color=orange,scale=320:240",
];

const test = base.extend({
  recordings: [
    async ({ folder }, use) => {
      const wav = [1, 2, 3].map((seed) => tune(join(folder, `tune${seed}.wav`), seed));
      const mp4 = scenes.map((scene, i) =>
        ffmpeg(
          join(folder, `clip${i}.mp4`),
          "-f",
          "lavfi",
          "-i",
          scene,
          "-t",
          "6",
          "-pix_fmt",
          "yuv420p",
          "-preset",
          "ultrafast",
        ),
      );
      await use({ wav, mp4 });
    },
    { scope: "worker" },
  ],
});

/** Searches natively made signatures with signatures that the page makes of other files. */
function search(inPage, { profile, stored, queries }) {
  const items = cli("extract", "--profile", profile, ...stored)
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return inPage(
    async (semblance, { profile, items, queries }) => {
      const collection = await semblance.collection({ profile });
      await collection.addAll(items);
      const signatures = await Promise.all(
        queries.map((name) => semblance.extract(`/media/${name}`, profile.includes("-") ? { profile } : {})),
      );
      return (await collection.searchAll(signatures)).map(({ results }) => results);
    },
    { profile, items, queries: queries.map((path) => basename(path)) },
  );
}

const kinds = {
  WAV: ({ wav }) => wav,
  MP3: ({ wav }) => wav.map((path) => ffmpeg(`${path}.mp3`, "-i", path, "-ac", "2")),
  "AAC in MP4": ({ wav }) => wav.map((path) => ffmpeg(`${path}.m4a`, "-i", path)),
  "Opus in WebM": ({ wav }) => wav.map((path) => ffmpeg(`${path}.webm`, "-i", path)),
  "MP4 video": ({ mp4 }) => mp4,
  "WebM video": ({ mp4 }) =>
    mp4.map((path) => ffmpeg(`${path}.webm`, "-i", path, "-deadline", "realtime", "-cpu-used", "8")),
  "turned MP4 video": ({ mp4 }) =>
    mp4.map((path) => ffmpeg(`${path}.turned.mp4`, "-i", path, "-c", "copy", "-metadata:s:v", "rotate=90")),
};

for (const [kind, make] of Object.entries(kinds)) {
  test(`${kind} signatures from the page find their native twins`, async ({ inPage, recordings }) => {
    const files = make(recordings);
    const stored = kind.startsWith("turned") ? [...files, ...recordings.mp4] : files;
    const answers = await search(inPage, {
      profile: kind.endsWith("video") ? "video" : "audio",
      stored,
      queries: files,
    });
    for (const [i, [twin, next]] of answers.entries()) {
      expect(basename(twin.id)).toBe(basename(files[i]));
      expect(twin.distance).toBeLessThan(next.distance * 0.7);
    }
  });
}

test("an excerpt finds its place, whether as a file or as an AudioBuffer", async ({
  inPage,
  recordings: { wav },
  folder,
}) => {
  const excerpt = ffmpeg(join(folder, "excerpt.mp3"), "-ss", "9", "-t", "10", "-i", wav[1], "-b:a", "64k");
  const [[best]] = await search(inPage, { profile: "audio-copy", stored: wav, queries: [excerpt] });
  expect(basename(best.id)).toBe(basename(wav[1]));
  expect(Math.abs(best.start - best.queryStart - 9)).toBeLessThan(1);

  const [same, other] = await inPage(async (semblance) => {
    const buffer = await new OfflineAudioContext(1, 1, 44100).decodeAudioData(
      await (await fetch("/media/tune1.wav")).arrayBuffer(),
    );
    return [await semblance.compare(buffer, "/media/tune1.wav"), await semblance.compare(buffer, "/media/tune2.wav")];
  });
  expect(same.distance).toBeLessThan(other.distance / 4);
});

test("the app plays a server's video from the matched time, and turns its signature", async ({
  page,
  recordings: { mp4 },
  folder,
}) => {
  const data = join(folder, "video-data");
  cli("index", "--data", data, ...mp4);
  const server = await startServer(data);
  try {
    await page.goto(server.url);
    await choose(page, "Search with a file", ffmpeg(join(folder, "ending.mp4"), "-ss", "4", "-i", mp4[1]));
    const best = page.locator(".card").first();
    await expect(best).toContainText("clip1.mp4");
    await best.locator("video").evaluate((video) => video.play());
    await expect
      .poll(() => best.locator("video").evaluate(({ played }) => played.length && played.start(0)))
      .toBeGreaterThanOrEqual(3);

    await best.getByRole("button", { name: /Compare/ }).click();
    await page.getByText(/^The signatures/).click();
    const sphere = page.locator(".spheres g").first();
    const before = await sphere.getAttribute("transform");
    await page.getByLabel("Turn").first().fill("120");
    await expect(sphere).not.toHaveAttribute("transform", before);
  } finally {
    server.close();
  }
});

test("the app takes a query from the microphone", async ({ page, recordings: { wav }, folder }) => {
  const data = join(folder, "sound-data");
  cli("index", "--data", data, ...wav);
  const server = await startServer(data);
  try {
    await page.goto(server.url);
    await page.getByRole("button", { name: "Use the microphone" }).click();
    await page.waitForTimeout(2000); // the length of the recording
    await page.getByRole("button", { name: "Stop and search" }).click();
    await expect(page.locator(".card audio")).toHaveCount(3);
  } finally {
    server.close();
  }
});

const animations = {
  "a.gif": [],
  "a.webp": ["-lossless", "1", "-pix_fmt", "bgra"],
  "a.apng": [],
};

for (const [name, options] of Object.entries(animations)) {
  test(`${name} is read as the video that it is, in the page and in Node`, async ({ inPage, folder }) => {
    const path = ffmpeg(join(folder, name), "-f", "lavfi", "-i", "testsrc2=s=160x120:r=5:d=3,fade=in:d=1", ...options);
    const native = (profile) => JSON.parse(cli("extract", "--profile", profile, path));
    const own = await inPage(async (semblance, url) => {
      const json = async (options) => semblance.toJSON(await semblance.extract(url, options));
      return [await json({}), await json({ profile: "video-copy" }), await json({ profile: "image" })];
    }, `/media/${name}`);
    const wanted = ["video", "video-copy", "image"]
      .map(native)
      .map(({ signature, windows }) => ({ signature, windows }));
    expect(own).toEqual(wanted);
    const semblance = await initialize();
    expect(await semblance.toJSON(await semblance.extract(pathToFileURL(path)))).toEqual(wanted[0]);
  });
}

/** Makes scenes.mp4, which has four scenes of four seconds. */
function driftingScenes(folder) {
  for (const seed of [1, 2, 3, 4]) detailed(join(folder, `scenes/${seed}.png`), seed);
  const drifting = ["-vf", "fps=8,crop=400:300:mod(t\\,4)*8:20", "-pix_fmt", "yuv420p", "-preset", "ultrafast"];
  return ffmpeg(join(folder, "scenes.mp4"), "-r", "1/4", "-i", join(folder, "scenes/%d.png"), ...drifting);
}

for (const profile of ["video", "video-copy"]) {
  test(`a still finds its time in ${profile}, and is not stored as one`, async ({ inPage, folder }) => {
    const video = driftingScenes(folder);
    ffmpeg(join(folder, "still.jpg"), "-ss", "10", "-i", video, "-frames:v", "1", "-q:v", "3");
    const { starts, refusal } = await inPage(async (semblance, profile) => {
      const collection = await semblance.collection({ profile });
      await collection.add("/media/scenes.mp4");
      const file = await (await fetch("/media/still.jpg")).blob();
      const queries = [file, new Blob([file], { type: "image/jpeg" }), await createImageBitmap(file)];
      const answers = await collection.searchAll(queries);
      return {
        starts: answers.map(({ results }) => results[0]?.start),
        refusal: await collection.add(file).catch((error) => error.message),
      };
    }, profile);
    expect(
      starts.map((start) => start >= 7.5 && start <= 12),
      `${starts}`,
    ).toEqual([true, true, true]);
    expect(refusal).toContain("still picture");
  });
}

test("a compilation of sounds gives the command line's segments", async ({ inPage, folder }) => {
  const wav = [1, 2].map((seed) => tune(join(folder, `unrepeated${seed}.wav`), seed, 20, 211));
  const pieces = ["-ss", "2", "-t", "8", "-i", wav[0], "-ss", "5", "-t", "8", "-i", wav[1], "-ss", "11", "-t", "8"];
  const joined = ["-i", wav[0], "-filter_complex", "concat=n=3:v=0:a=1"];
  const compilation = ffmpeg(join(folder, "compilation.wav"), ...pieces, ...joined);
  const native = JSON.parse(cli("compare", "--json", "--profile", "audio-copy", compilation, wav[0]));
  const own = await inPage((semblance) =>
    semblance.compare("/media/compilation.wav", "/media/unrepeated1.wav", { profile: "audio-copy" }),
  );
  const times = ({ segments }) =>
    segments.flatMap(({ start, end, queryStart, queryEnd }) => [start, end, queryStart, queryEnd]);
  expect(own.relation).toBe(native.relation);
  expect(times(own)).toEqual(times(native).map((second) => expect.closeTo(second, 0)));
  for (const [queryStart, start] of [
    [0, 2],
    [16, 11],
  ]) {
    const isThere = (s) => Math.abs(s.queryStart - queryStart) < 1.5 && Math.abs(s.start - start) < 1.5;
    expect(own.segments.some(isThere), JSON.stringify(own.segments)).toBe(true);
  }
});

test("an excerpt of a video that the page decodes is a copy of its native twin", async ({ inPage, folder }) => {
  const video = driftingScenes(folder);
  const excerpt = ffmpeg(join(folder, "scenes-cut.mp4"), "-ss", "5", "-t", "6", "-i", video, "-vf", "crop=320:240");
  const [[best]] = await search(inPage, { profile: "video-copy", stored: [video], queries: [excerpt] });
  expect(best.relation).toBe("edited");
  expect(best.segments).toHaveLength(1);
  const [{ start, end, queryStart }] = best.segments;
  expect(Math.abs(start - queryStart - 5)).toBeLessThan(1);
  expect(end - start).toBeGreaterThan(4);
});
