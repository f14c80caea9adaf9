import { defineConfig } from "@playwright/test";
import tests from "../../playwright/playwright.config";

export default defineConfig(tests, {
  outputDir: "../../.cache/bench-web/results",
  globalSetup: "./inputs.ts",
  testMatch: "*.bench.ts",
  reporter: "dot",
  timeout: 1_800_000,
  workers: 1,
  use: { launchOptions: { ...tests.use.launchOptions, args: ["--js-flags=--expose-gc"] } },
});
