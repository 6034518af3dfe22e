import { defineConfig } from "@playwright/test";

import { chromiumPath } from "./scripts/site";

export default defineConfig({
  testDir: "tests",
  forbidOnly: true,
  reporter: "line",
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: { launchOptions: { executablePath: chromiumPath() }, viewport: { width: 1400, height: 900 } },
});
