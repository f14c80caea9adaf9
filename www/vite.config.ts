import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  // The server's content security policy allows no inlined script or font.
  build: { assetsInlineLimit: 0, modulePreload: false },
  server: { proxy: { "/v1": "http://127.0.0.1:8080" } },
});
