import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test as base, button, choose, expectAccessible, goodNames, open, region, resultNames } from "./app";
import { cli, expect, startServer } from "./fixtures";
import { clouds, convert, detailed } from "./media";

const test = base.extend({
  /** A store with pictures to search, and others to find copies of. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  data: async ({}, use, info) => {
    const data = info.outputPath("data");
    for (const [theme, colours] of Object.entries({ fire: "red-yellow", sea: "navy-cyan" })) {
      for (const seed of [1, 2]) clouds(info.outputPath(`indexed/${theme}-${seed}.jpg`), colours, seed);
    }
    cli("index", "--data", data, info.outputPath("indexed"));
    cli("index", "--data", data, "-c", "known", "--profile", "image-copy", detailed(info.outputPath("known.png"), 1));
    await use(data);
  },
  /** Starts servers, and stops them after the test. */
  // biome-ignore lint/correctness/noEmptyPattern: as above
  serve: async ({}, use) => {
    const started = [];
    await use(async (...args) => {
      started.push(await startServer(...args));
      return started.at(-1);
    });
    for (const { child } of started) child.kill("SIGKILL");
  },
});

const connection = (page) => page.locator(".connection");

async function connect(page, token, address) {
  await open(page, "Server");
  if (address) await page.getByLabel("Address").fill(address);
  await page.getByLabel("Token").fill(token);
  await button(page, "Connect").click();
}

const tokenFor = (data, rights) => JSON.parse(cli("token", "--data", data, "--can", rights, "--json")).token;

test("no request holds media or a file name, and a search outlasts a hang and a restart", async ({
  page,
  context,
  data,
  serve,
}, info) => {
  const server = await serve(data);
  const photo = clouds(info.outputPath("secret-holiday.jpg"), "red-yellow", 7, "800x600");
  const sent = [];
  // The context hears the workers' requests too.
  context.on("request", (request) => request.url().startsWith("blob:") || sent.push(request));
  page.on("websocket", () => expect.soft("a socket").toBe("none"));
  await page.goto(server.url);
  await expect(region(page, "On the server: image")).toBeVisible();
  await choose(page, "Search with a file", photo);
  await expect(resultNames(page)).toHaveText([/fire/, /fire/, /sea/, /sea/]);
  await expect(page.locator(".card img").first()).not.toHaveJSProperty("naturalWidth", 0);
  await page.getByText("More settings").click();
  await page.getByLabel("EMD").check();
  await expect(region(page, "Results")).toHaveAttribute("aria-busy", "false");
  await button(page, "Compare with fire-1.jpg").click();
  await page.getByText(/their EMD is \d/).click();
  await expect(page.getByRole("img", { name: /The two signatures/ })).toBeVisible();
  await button(page, "Close").click();

  const file = readFileSync(photo);
  const bodies = sent.flatMap((request) => request.postDataBuffer() ?? []);
  expect(sent.map((request) => request.url()).join()).toMatch(/\.wasm/);
  expect(bodies).toHaveLength(2);
  for (const body of bodies) {
    expect(body.subarray(0, 3).toString()).toBe("SMI");
    expect(body.length).toBeLessThan(cli("extract", "--binary", photo).length + 100);
    await expect(page.getByText(`Sent: ${body.length.toLocaleString("en-GB")} bytes`)).toBeVisible();
    for (let at = 0; at + 16 <= body.length; at++) expect(file.includes(body.subarray(at, at + 16))).toBe(false);
  }
  for (const request of sent) {
    const text = `${request.url()} ${JSON.stringify(await request.allHeaders())}`;
    expect(request.url().startsWith(server.url)).toBe(true);
    expect(text.length).toBeLessThan(1500);
    expect(`${text} ${request.postDataBuffer()?.toString("latin1")}`).not.toMatch(/secret|holiday/);
  }

  server.child.kill("SIGSTOP");
  await page.getByLabel("SQFD").check();
  await button(page, "Stop").click();
  await expect(page.getByText("The search was stopped.")).toBeVisible();
  server.child.kill("SIGKILL");
  await once(server.child, "exit");
  await button(page, "Search again").click();
  await expect(connection(page)).toContainText("does not answer");
  await serve(data, {}, new URL(server.url).host);
  await expect(resultNames(page)).toHaveCount(4);
  await expect(connection(page)).toBeHidden();
});

test("a server on another origin gets only what the user agrees to, and what the token allows", async ({
  page,
  appServer,
  data,
  serve,
}, info) => {
  const [match, search, add] = ["match", "search", "add"].map((right) => tokenFor(data, right));
  const server = await serve(data, { SEMBLANCE_ALLOW_ORIGIN: appServer });
  const sent = [];
  await page.route("**/v1/collections/**", (route) => {
    if (route.request().method() === "POST") sent.push(route.request().postDataBuffer());
    return route.continue();
  });
  const consent = region(page, "Before sending");
  const agree = async (action) => {
    const shown = await consent.getByLabel("The signature's bytes").inputValue();
    expect(sent).toEqual([]);
    await button(consent, action).click();
    await expect.poll(() => sent.map((body) => body.toString("hex"))).toEqual([shown.replaceAll(" ", "")]);
    sent.length = 0;
  };
  await page.goto(appServer);
  await connect(page, "mistyped", server.url.replace("127.0.0.1", "elsewhere.localhost"));
  await expect(connection(page)).toContainText("refused that token");

  await connect(page, match);
  await expect(connection(page)).toContainText("This token can check for copies.");
  await expect(page.getByRole("button", { name: /^Send|^Search with|^Create/ })).toHaveCount(0);
  const crop = convert(info.outputPath("crop.jpg"), [info.outputPath("known.png"), "-crop", "420x320+20+20"]);
  await choose(page, "Check a file privately", crop);
  await agree("Send and check");
  await expect(page.getByText("Yes: this collection holds a copy of crop.jpg.")).toBeVisible();

  await connect(page, add);
  const photo = clouds(info.outputPath("moss.jpg"), "darkgreen-lime", 1);
  const sendFiles = button(region(page, "Collection image"), "Send files");
  await choose(page, sendFiles, photo);
  await expect(consent).toBeVisible();
  await expectAccessible(page);
  await button(consent, "Don't send").click();
  await expect(page.getByText("Nothing was sent.")).toBeVisible();
  expect(sent).toEqual([]);
  await choose(page, sendFiles, photo);
  await consent.getByLabel("Also send the files' names").check();
  await button(consent, "Send and add").click();
  await expect(page.getByText("Added 1 signature.")).toBeVisible();
  sent.length = 0;

  await connect(page, search);
  await page.reload();
  await expect(region(page, "Collection image")).toContainText(/5 pictures.*previews only to a token that can admin/);
  await open(page, "Search");
  await choose(page, "Search with a file", photo);
  await button(consent, "Don't send").click();
  await button(page, "Search again").click();
  const colour = (canvas) => [...canvas.getContext("2d").getImageData(9, 9, 1, 1).data];
  const isGreen = ([red, green]) => green > red;
  await expect.poll(async () => isGreen(await consent.getByRole("img").evaluate(colour))).toBe(true);
  await agree("Send and search");
  await expect(goodNames(page).first()).toHaveText("moss.jpg");

  cli("token", "revoke", search, "--data", data);
  await page.getByText("More settings").click();
  await page.getByLabel("EMD").check();
  await page.getByRole("link", { name: "Give a token" }).click();
  await expect(connection(page)).toContainText("refused that token");
});
