// Other origins, older browsers and plain HTTP.
import { join } from "node:path";
import { expect, root, test } from "./fixtures";
import { clouds, convert, ffmpeg, tune } from "./media";

/** Has a made-up site answer with the package's files, and with a blank page for its root. */
function hostPackage(context, origin) {
  return context.route(`${origin}/**`, (route, request) => {
    const { pathname } = new URL(request.url());
    if (pathname === "/")
      return route.fulfill({ contentType: "text/html", body: "<!doctype html><title>Blank</title>" });
    return route.fulfill({ path: join(root, "npm/dist", pathname), headers: { "Access-Control-Allow-Origin": "*" } });
  });
}

test("the package runs its worker when it comes from another origin", async ({ page, context, folder }) => {
  await hostPackage(context, "https://site.example");
  await hostPackage(context, "https://files.example");
  await context.route("**/sound.m4a", (route) => route.fulfill({ path: tune(join(folder, "far.m4a"), 1, 3) }));
  await page.goto("https://site.example/");
  const media = await page.evaluate(async () => {
    const semblance = await (await import("https://files.example/semblance.js")).initialize();
    return (await semblance.extract("/sound.m4a")).media;
  });
  expect([media, page.workers().length]).toEqual(["audio", 1]);
});

test("on plain HTTP, a video's error names HTTPS and not its codec", async ({ page, context, folder }) => {
  const video = ffmpeg(join(folder, "plain.mp4"), "-f", "lavfi", "-i", "testsrc2=d=1", "-pix_fmt", "yuv420p");
  await hostPackage(context, "http://site.example");
  await context.route("**/video.mp4", (route) => route.fulfill({ path: video }));
  await page.goto("http://site.example/");
  const message = await page.evaluate(async () => {
    const semblance = await (await import("/semblance.js")).initialize();
    return semblance.extract("/video.mp4").catch((error) => error.message);
  });
  expect(message).toMatch(/only on HTTPS or localhost/);
});

test("nothing needs what Safari 16.4 lacks", async ({ blank, folder }) => {
  clouds(join(folder, "old.png"), "red-blue", 1);
  const found = await blank.evaluate(async () => {
    delete AbortSignal.any;
    delete URL.canParse;
    delete Promise.withResolvers;
    delete Blob.prototype.bytes;
    delete ArrayBuffer.prototype.transfer;
    const semblance = await library.initialize({ worker: false });
    const collection = await semblance.collection();
    await collection.addAll([{ id: "old", source: "/media/old.png" }], { signal: new AbortController().signal });
    semblance.connect("/");
    const missing = await semblance.archive("/missing.sma").catch((error) => error);
    const { results } = await (await semblance.archive(await collection.export())).search("/media/old.png");
    return [missing.code, results[0].id];
  });
  expect(found).toEqual(["not-found", "old"]);
});

test("a picture past an older iPhone's largest canvas is read whole", async ({ blank, folder }) => {
  convert(join(folder, "huge.png"), "-seed 1 -size 60x50 plasma: -depth 8 -sample 4500x3900! -strip -quality 10");
  const { largest, same } = await blank.evaluate(async () => {
    const bitmap = await createImageBitmap(await (await fetch("/media/huge.png")).blob());
    const whole = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    whole.drawImage(bitmap, 0, 0);
    const pixels = whole.getImageData(0, 0, bitmap.width, bitmap.height);

    let largest = 0;
    const { drawImage } = OffscreenCanvasRenderingContext2D.prototype;
    OffscreenCanvasRenderingContext2D.prototype.drawImage = function (...all) {
      largest = Math.max(largest, this.canvas.width * this.canvas.height);
      drawImage.apply(this, all);
    };
    const semblance = await library.initialize({ worker: false });
    const [fromFile, fromPixels] = [await semblance.extract("/media/huge.png"), await semblance.extract(pixels)];
    return { largest, same: fromFile.bytes.join() === fromPixels.bytes.join() };
  });
  expect(same).toBe(true);
  expect(largest).toBeGreaterThan(0);
  expect(largest).toBeLessThanOrEqual(4096 * 4096);
});
