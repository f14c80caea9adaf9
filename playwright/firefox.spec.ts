// Firefox compiles WGSL with another compiler than Chromium. Playwright cannot drive a stock
// Firefox, so the page reports by itself.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkEveryKernel } from "./distances";
import { expect, root, serveFiles, test } from "./fixtures";

const firefox = spawnSync("sh", ["-c", "command -v firefox-esr || command -v firefox"], {
  encoding: "utf8",
}).stdout.trim();

const settings = {
  "dom.webgpu.enabled": true,
  "gfx.webgpu.ignore-blocklist": true,
  // A fresh profile would otherwise call its makers.
  "datareporting.policy.dataSubmissionEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
};

test("in Firefox, shader distances equal float64, also across several bindings", async ({ folder }) => {
  expect(firefox, "install with: apt-get install firefox-esr mesa-vulkan-drivers").not.toBe("");
  const home = join(folder, "firefox");
  mkdirSync(home);
  writeFileSync(
    join(home, "user.js"),
    Object.entries(settings)
      .map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`)
      .join(""),
  );
  writeFileSync(join(home, "index.html"), '<!doctype html><script type="module" src="check.js"></script>');
  writeFileSync(
    join(home, "check.js"),
    `import { initialize } from "/package/semblance.js";
    const limit = "maxComputeWorkgroupsPerDimension";
    if (navigator.gpu) Object.defineProperty(GPUSupportedLimits.prototype, limit, { value: 1 });
    const semblance = await initialize({ worker: false });
    const report = await semblance.adapter() ? await (${checkEveryKernel})(semblance, "webgpu").catch(String) : null;
    fetch("/report/" + encodeURIComponent(JSON.stringify(report)));`,
  );
  let report: unknown;
  const site = await serveFiles((path) => {
    if (path.startsWith("/report/")) report = JSON.parse(path.slice("/report/".length));
    return path.startsWith("/package/") ? join(root, "npm/dist", path.slice("/package/".length)) : join(home, path);
  });
  const browser = spawn(firefox, ["--headless", "--no-remote", "--profile", home, site.url], {
    stdio: "ignore",
    env: { ...process.env, HOME: home },
  });
  try {
    await expect.poll(() => report, { timeout: 100_000 }).toBeDefined();
  } finally {
    browser.kill();
    await once(browser, "exit");
    site.close();
  }
  expect(report, "Firefox needs an adapter: apt-get install mesa-vulkan-drivers").not.toBeNull();
  expect(report).toHaveLength(18);
  expect(report.filter(({ worst, same }) => !(same && worst < 1e-5))).toEqual([]);
});
