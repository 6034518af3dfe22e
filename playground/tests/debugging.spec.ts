import { expect, test } from "./site";

const PROGRAM = {
  "main.z80": `main:   ld a,1
        call double ; first
        ; No code here.
        call double ; second
        jp $9000
        include "double.inc"
result: defb 0
`,
  "double.inc": "double: add a,a\n        ld (result),a\n        ret\n",
};

test("breakpoints, steps and steps back show registers, calls and memory", async ({ site, page }) => {
  await site.load("z80", PROGRAM);
  await expect(site.status).toContainText("Fault");
  await site.toggleBreakpoint(3);
  await site.press("Run");
  await expect(site.stopLine).toContainText("second");
  await expect(site.register("a")).toHaveText("02");

  await site.press("Step");
  await expect(site.stopLine).toContainText("add a,a");
  await expect(page.locator("#calls li")).toHaveText(["doubledouble.inc:1", "mainmain.z80:4"]);
  await site.press("Step over");
  await expect(site.register("a")).toHaveText("04");
  await site.press("Step out");
  await expect(site.stopLine).toContainText("jp $9000");
  await page.getByLabel("Address").fill("result");
  await expect(page.locator("#memory")).toHaveText(/^0010 {2}04 00/);

  await site.press("Step back");
  await expect(site.stopLine).toContainText("second");
  await expect(page.locator("#memory")).toHaveText(/^0010 {2}02 00/);
  await site.press("Go back to the last write to result");
  await expect(site.stopLine).toContainText("ld (result),a");
  await expect(page.locator("#data")).toContainText("result0 (0x0)");
});

test("a fault is shown at its line, and can be stepped back from", async ({ site }) => {
  await site.load("z80", PROGRAM);
  await expect(site.stopLine).toContainText("jp $9000");
  await expect(site.stopLine).toHaveAttribute("data-fault", /runs off the program/);
  await site.press("Step back");
  await expect(site.status).toHaveText("Paused");
  await site.press("Step back");
  await expect(site.stopLine).toContainText("second");
});

test("a test's failure is shown at its line", async ({ site, page }) => {
  const tests = `[[test]]
name = "doubles"
call = "double"
for = { n = "0..=255" }
set = { a = "n" }
expect = ["a == 2 * n"]
`;
  await site.load("z80", { ...PROGRAM, "main.test.toml": tests });
  await site.press("Test");
  await expect(page.locator("#tests")).toContainText("0 passed, 1 failed");
  await expect(page.locator("#tests")).toContainText("n = 128");
  await site.press("main.test.toml:6");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("a == 2 * n");
});
