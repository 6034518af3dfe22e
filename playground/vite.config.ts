import { defineConfig } from "vite";

export default defineConfig({
  // The site works under any path.
  base: "./",
  build: { assetsInlineLimit: 0, modulePreload: false },
  // The examples are the repository's own.
  server: { fs: { allow: [".."] } },
});
