import { defineConfig } from "@playwright/test";
import tests from "../../playwright/playwright.config";

export default defineConfig(tests, { outputDir: "../../.cache/bench-web", testMatch: "*.bench.ts", timeout: 1_800_000, workers: 1 });
