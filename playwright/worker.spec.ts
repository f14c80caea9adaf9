// `make test-edge` runs these. Their titles name workerd, which keeps them out of `make test`.
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unavailable } from "../edge/cmd/worker/src/unavailable";
import { cli, expect, root } from "./fixtures";
import { test as base, listen } from "./follow";
import { clouds } from "./media";

Object.assign(process.env, {
  WRANGLER_SEND_METRICS: false,
  WRANGLER_SEND_ERROR_REPORTS: false,
  WRANGLER_HIDE_BANNER: true,
  CLOUDFLARE_CF_FETCH_ENABLED: false,
});

const token = "a-token-for-the-browser-test";

const test = base.extend({
  photos: async ({ folder }, use) => {
    for (const [theme, colours] of Object.entries({
      "fire #1": "red-yellow",
      sea: "navy-cyan",
      moss: "darkgreen-black",
    })) {
      for (const seed of [1, 2, 3]) clouds(join(folder, "photos", theme, `${theme[0]}${seed}.jpg`), colours, seed);
    }
    await use(join(folder, "photos"));
  },

  /** The shipped Worker, with collections of four shards. */
  worker: async ({ folder }, use) => {
    writeFileSync(join(folder, "variables"), `TOKEN_TEST=${token} admin\nSHARDS=4\n`);
    const options = [
      "--ip=127.0.0.1",
      "--port=0",
      "--inspector-port=0",
      `--persist-to=${folder}`,
      `--env-file=${folder}/variables`,
    ];
    const wrangler = spawn(join(root, "bin/wrangler"), ["dev", ...options], {
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    let said = "";
    wrangler.stdout.on("data", (text) => (said += text));
    try {
      await expect.poll(() => said, { timeout: 60_000 }).toMatch(/Ready on.*\n/);
      await use(said.match(/http:\/\/[\d.]+:\d+/)[0]);
    } finally {
      process.kill(-wrangler.pid, "SIGKILL");
    }
  },
});

function expectOnlyASignature(sent, photo) {
  const bodies = sent.filter((request) => request.method() !== "GET").map((request) => request.postDataBuffer());
  expect(bodies.length).toBeGreaterThan(0);
  for (const body of bodies) {
    expect(body.subarray(0, 2).toString()).toBe("SM");
    expect(body.length).toBeLessThan(Math.min(1200, readFileSync(photo).length / 4));
  }
}

test("the app, served by workerd, extracts in the page and searches through the Worker", async ({
  page,
  context,
  folder,
  photos,
  worker,
}) => {
  cli("index", photos, "--root", photos, "--server", worker, "--token", token);
  const [sent, faults] = [listen(context), []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  await page.goto(worker);
  await page.getByRole("link", { name: "Give a token" }).click();
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Connect" }).click();
  await page.getByRole("link", { name: "Search" }).click();
  await expect(page.getByText("On the server: image")).toBeVisible();
  const photo = clouds(join(folder, "query.jpg"), "navy-cyan", 9);
  const choosing = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Search with a file" }).click();
  await (await choosing).setFiles(photo);

  const names = page.getByRole("region", { name: "Results" }).locator(".name");
  await expect(names).toHaveCount(9);
  expect((await names.allTextContents()).slice(0, 3).sort()).toEqual(["s1.jpg", "s2.jpg", "s3.jpg"]);
  expectOnlyASignature(sent, photo);
  expect(faults).toEqual([]);
});

test("the example runs on workerd as its README says, with a token that cannot write", async ({
  page,
  context,
  folder,
  photos,
  follow,
}) => {
  const { url } = await follow("worker", photos, "indexed 9 items");
  const sent = listen(context);
  await page.goto(url);
  const photo = clouds(join(folder, "visitor.jpg"), "red-yellow", 9);
  await page.getByLabel(/Your photo/).setInputFiles(photo);
  await expect(page.getByRole("status")).toHaveText("The 9 most alike of 9");
  const tiles = page.locator("li img");
  expect(await tiles.evaluateAll((all) => all.slice(0, 3).map(({ alt }) => alt.split("/")[0]))).toEqual(
    Array(3).fill("fire #1"),
  );
  await expect.poll(() => tiles.evaluateAll((all) => all.every((img) => img.naturalWidth === 240))).toBe(true);
  expectOnlyASignature(sent, photo);

  const headers = {
    Authorization: await sent.find((request) => request.method() === "POST").headerValue("Authorization"),
  };
  expect((await context.request.delete(`${url}/v1/collections/photos`, { headers })).status()).toBe(403);
});

// Only Cloudflare's own network raises this error.
test("an overloaded object invites no retry", () => {
  const retryAfter = (cause) => unavailable(cause).headers.get("Retry-After");
  expect([retryAfter({ overloaded: true }), retryAfter({ retryable: true })]).toEqual([null, "1"]);
});
