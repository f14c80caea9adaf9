// Every feature, at a usual size and at ten times it: make bench-web [PHOTOS=folder]
import { digits, duration, publish, test } from "./harness";
import { hosted, usual } from "./inputs";

const once = { once: true };

test("files", async ({ inPage, time }) => {
  const start = await time(async () => (await library.initialize()).close());
  const rows = [["Start: `initialize`", "", duration(start), ""]];
  for (const [label, size, type, profile] of [
    ["A JPEG", "1.2 megapixels", "jpg", "image"],
    ["A JPEG, with `image-copy`", "1.2 megapixels", "jpg", "image-copy"],
    ["An MP3", "20 s", "mp3", "audio"],
    ["An MP3, with `audio-copy`", "20 s", "mp3", "audio-copy"],
    ["AAC", "20 s", "m4a", "audio"],
    ["H.264, 640×360", "6 s", "mp4", "video"],
    ["H.264, with `video-copy`", "6 s", "mp4", "video-copy"],
  ]) {
    await inPage(
      async (semblance, { type, profile }) => {
        window.files = [await blobOf(`1.${type}`), await blobOf(`10.${type}`)];
        window.signatures = [await semblance.extract(files[0], { profile })];
      },
      { type, profile },
    );
    const both = async (work, argument) => [
      duration(await time(work, [0, argument])),
      duration(await time(work, [1, argument])),
    ];
    const extract = async (semblance, [i, profile]) =>
      signatures.splice(i, 1, await semblance.extract(files[i], { profile }));
    rows.push([label, size, ...(await both(extract, profile))]);
    if (profile.endsWith("copy") || type === "m4a") continue;
    await inPage(
      async (semblance, name) => signatures.splice(2, 1, (await itemsOf(semblance, name))[0]),
      `${profile}-queries`,
    );
    for (const metric of ["sqfd", "emd"]) {
      const compare = (semblance, [i, metric]) => semblance.compare(signatures[2], signatures[i], { metric });
      rows.push([`… \`compare\` with another, by ${metric.toUpperCase()}`, "", ...(await both(compare, metric))]);
    }
  }
  publish("browser-files", ["Extract", "Usual size", "Time", "At ten times the size"], rows);
});

/** The steps run in order, on `items` and `queries`. Each leaves what the next needs on `window`. */
const steps = [
  [
    "Add signatures, and store them",
    once,
    async (semblance, profile) => {
      window.kept = await semblance.collection({ name: "bench", profile });
      await kept.addAll(items.map((item, i) => ({ ...item, meta: { group: i % 20 } })));
    },
  ],
  [
    "Open again",
    {},
    async (semblance) => {
      await kept.close();
      window.kept = await semblance.collection({ name: "bench" });
    },
  ],
  ["Search", {}, (_, __, run) => kept.search(queries[run % queries.length])],
  [
    "Search one in twenty, by a filter",
    {},
    (_, __, run) => kept.search(queries[run % queries.length], { filter: { group: 3 } }),
  ],
  ["Search by EMD", {}, (_, __, run) => kept.search(queries[run % queries.length], { metric: "emd" })],
  ["`matrix` of a twentieth", {}, () => kept.matrix({ ids: items.slice(0, items.length / 20).map(({ id }) => id) })],
  [
    "Add one, and remove it",
    {},
    async (_, __, run) => kept.remove(await kept.add(queries[run % queries.length].signature)),
  ],
  ["Export", once, async () => Object.assign(window, { file: await kept.export() })],
  [
    "Open that file, and search it",
    {},
    async (semblance, _, run) => {
      const archive = await semblance.archive(file);
      await archive.search(queries[run % queries.length]);
      await archive.close();
    },
  ],
  [
    "Import it, to memory",
    once,
    async (semblance, profile) => {
      const [archive, copy] = [await semblance.archive(file), await semblance.collection({ profile })];
      await copy.addAll(archive.list());
      await Promise.all([archive.close(), copy.close()]);
    },
  ],
  ["Remove half", once, () => kept.remove(items.filter((_, i) => i % 2).map(({ id }) => id))],
];

const nouns = { image: "pictures", audio: "sounds", video: "videos" };
const columns = Object.keys(nouns).flatMap((media) => [1, 10].map((times) => ({ media, times })));

test("collections", async ({ inPage, time }) => {
  const rows = steps.map(([label]) => [label]);
  const copies = [["Items of the copy profile"], ["`duplicates` among those"]];
  for (const { media, times } of columns) {
    const n = times * usual[`${media}-copy`];
    await inPage(
      async (semblance, [profile, n]) => {
        window.kept = await semblance.collection({ profile });
        await kept.addAll(await itemsOf(semblance, `${profile}-${n}`));
        await semblance.spots((await itemsOf(semblance, "image-queries"))[0].signature); // loads extras.wasm
      },
      [`${media}-copy`, n],
    );
    copies[0].push(digits(n));
    copies[1].push(duration(await time(() => kept.duplicates(), undefined, once)));

    await inPage(
      async (semblance, [media, n]) => {
        await kept.close();
        [window.items, window.queries] = [
          await itemsOf(semblance, `${media}-${n}`),
          await itemsOf(semblance, `${media}-queries`),
        ];
      },
      [media, times * usual[media]],
    );
    for (const [i, [, options, step]] of steps.entries()) rows[i].push(duration(await time(step, media, options)));
    await inPage((semblance) => kept.close().then(() => semblance.deleteCollection("bench")));
  }
  const headings = columns.map(({ media, times }) => `${digits(times * usual[media])} ${nouns[media]}`);
  publish("browser-collections", ["", ...headings], [...rows, ...copies]);
});

test("static search", async ({ inPage }) => {
  const rows = [];
  for (const n of [hosted, 10 * hosted]) {
    for (const [label, options, runs] of [
      ["SQFD", {}, 7],
      ["EMD, `candidates: 200`", { metric: "emd", candidates: 200 }, 3],
      ["EMD", { metric: "emd" }, 3],
    ]) {
      const [first, last] = await inPage(
        async (semblance, { n, options, runs }) => {
          const times = [[], []];
          for (const query of (await itemsOf(semblance, "image-queries"))
            .filter((_, i) => i % 13 === 0)
            .slice(0, runs)) {
            const start = performance.now();
            const rounds = [];
            const archive = await semblance.archive(`/media/image-${n}.sma`);
            await archive.search(query, { ...options, onResults: () => rounds.push(performance.now() - start) });
            rounds.push(performance.now() - start);
            times[0].push(rounds[0]);
            times[1].push(rounds.at(-1));
            await archive.close();
          }
          return times.map((all) => all.sort((a, b) => a - b)[runs >> 1]);
        },
        { n, options, runs },
      );
      rows.push([digits(n), label, duration(first), duration(last)]);
    }
  }
  publish("browser-static", ["Pictures", "Search", "First results", "The answer"], rows);
});
