import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "results",
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  workers: 2,
  use: {
    launchOptions: {
      executablePath: execSync("command -v chromium || command -v chromium-browser || command -v google-chrome", {
        encoding: "utf8",
      }).trim(),
      args: ["--enable-unsafe-webgpu", "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"],
    },
  },
});
