import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { expect, test } from "./site";

async function tabTo(page, locator) {
  for (let presses = 0; presses < 60; presses++) {
    if (await locator.evaluate((element) => element === document.activeElement)) {
      return;
    }
    // In the editor a Tab is text, unless Escape comes first.
    if (await page.locator(".cm-focused").count()) {
      await page.keyboard.press("Escape");
    }
    await page.keyboard.press("Tab");
  }
  throw new Error("the keyboard does not reach it");
}

test("it works by keyboard alone", async ({ site, page }) => {
  await site.visit();
  await tabTo(page, page.locator("#screen"));
  await tabTo(page, page.locator("#open"));
  await page.keyboard.press("Enter");
  await tabTo(page, page.getByRole("button", { name: "Hello, Nova" }));
  await page.keyboard.press("Enter");
  await expect(site.output).toContainText("Hello, Nova!");

  await tabTo(page, site.code);
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Control+i"]) {
    await page.keyboard.press(key);
  }
  await expect(page.locator(".hover")).toContainText("label main");
  for (const key of ["ArrowDown", "F9", "Control+Enter"]) {
    await page.keyboard.press(key);
  }
  await expect(site.stopLine).toContainText("JSR puts");
  await page.keyboard.press("F10");
  await expect(site.stopLine).toContainText("HALT");
  await page.keyboard.press("F7");
  await expect(site.stopLine).toContainText("JSR puts");
  await tabTo(page, page.locator("#test"));
  await page.keyboard.press("Enter");
  await expect(page.locator("#tests")).toContainText("0 failed");
});

test("it fits a phone's width", async ({ site, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await site.visit();
  for (const title of ["Ripples", "Fifteen", "Powers"]) {
    await site.open(title);
    await expect(page.locator("#inspector")).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), title).toBeLessThanOrEqual(360);
    await expect(page.locator("#run")).toBeInViewport();
  }
});

test("it follows the light or dark of the system", async ({ site, page }) => {
  await site.visit();
  const brightness = (property) =>
    page.evaluate((property) => Number(/\d+/.exec(getComputedStyle(document.body)[property])), property);
  for (const [colorScheme, sign] of [
    ["light", 1],
    ["dark", -1],
  ]) {
    await page.emulateMedia({ colorScheme });
    expect(sign * ((await brightness("backgroundColor")) - (await brightness("color")))).toBeGreaterThan(150);
  }
});

test("the whole site is at most 1.5 MB, compressed", () => {
  const files = readdirSync("dist", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const sizes = files.map((file) => gzipSync(readFileSync(`${file.parentPath}/${file.name}`)).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(1_500_000);
});
