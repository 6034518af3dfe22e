import { expect, test } from "./site";

test("it opens on a program that is running", async ({ site }) => {
  await site.visit();
  await expect(site.status).toHaveText("Running");
  await expect(site.page.locator("#screen")).toBeVisible();
  const first = await site.picture();
  await expect.poll(() => site.picture()).not.toBe(first);
  await site.press("Stop");
  await expect(site.status).toHaveText("Not running");
});

test("each example builds, runs and passes its tests", async ({ site, page }) => {
  await site.visit();
  await page.locator("#open").click();
  await expect(page.getByRole("dialog").getByRole("heading", { level: 3 })).toHaveCount(5);
  const titles = await page
    .locator(".choices button")
    .evaluateAll((all) => all.map((button) => button.firstChild.data));
  await page.keyboard.press("Escape");
  for (const title of titles) {
    await site.open(title);
    await expect(site.status, title).toHaveText(/^(Running|Waiting for input|Ended with status 0)$/);
    await site.press("Test");
    await expect(page.locator("#tests .sum"), title).toHaveText(/^[1-9] passed, 0 failed$/);
    await expect(site.problems, title).toHaveText("No problems");
  }
});

test("a key on the screen reaches each machine that has one", async ({ site, page }) => {
  const programs = [
    ["uxn", "|100 ;on #80 DEO2 BRK @on #83 DEI DUP ?{ POP BRK } #18 DEO BRK", {}, "#output"],
    [
      "z80",
      "device zxspectrum48\n org $8000\n out ($fe),a\nwait: ld a,$bf\n in a,($fe)\n and 4\n jr nz,wait\n ld a,'k'\n rst 16\n jr $",
      { dialect: "classic" },
      "#output",
    ],
    [
      "dcpu16",
      ":main set b, 0x8000\n hwi 0\n:wait set a, 1\n hwi 1\n ife c, 0\n set pc, wait\n set [got], c\n set pc, pop\n:got dat 0",
      {},
      "#data",
    ],
  ];
  for (const [target, source, settings, where] of programs) {
    await site.load(target, { "main.s": ` ${source}` }, settings);
    await expect(site.status).toHaveText("Running");
    await expect(page.locator("#screen")).toBeVisible();
    await page.locator("#screen").press("k", { delay: 200 });
    await expect(page.locator(where), target).toContainText(where === "#data" ? "107" : "k");
  }

  await site.open("Fifteen");
  await expect(site.status).toHaveText("Waiting for input");
  const before = await site.picture();
  await page.locator("#screen").press("ArrowLeft");
  await page.locator("#screen").press("ArrowDown");
  await expect.poll(() => site.picture()).not.toBe(before);
});

test("the mouse reaches the screen in the machine's pixels", async ({ site, page }) => {
  const source = `|100 #0f00 #08 DEO2 #0040 #22 DEO2 #0020 #24 DEO2 ;on #90 DEO2 BRK
    @on #96 DEI ?{ BRK } #92 DEI2 #28 DEO2 #94 DEI2 #2a DEO2 #01 #2e DEO BRK`;
  await site.load("uxn", { "main.tal": source });
  const screen = page.locator("#screen");
  await expect(screen).toHaveAttribute("width", "64");
  const [width, height] = await screen.evaluate((canvas) => [canvas.clientWidth, canvas.clientHeight]);
  await screen.click({ position: { x: (width * 48.5) / 64, y: (height * 8.5) / 32 } });
  await expect.poll(() => site.pixel(48, 8)).toBe("255,0,0");
  expect(await site.pixel(47, 8)).toBe("0,0,0");
});

test("the console takes input, and what is printed stays text", async ({ site, page }) => {
  await site.load("z80", { "<b>main.z80": "main: in a,(1) ; <i>comment</i>\n out (1),a\n jr main" });
  await expect(site.status).toHaveText("Waiting for input");
  const line = "<img src=x onerror=alert(1)> é";
  await page.getByLabel("Input", { exact: true }).fill(line);
  await page.keyboard.press("Enter");
  await expect(site.output).toHaveText(line);
  await expect(page.locator("main img, main i, #tabs b")).toHaveCount(0);
  await site.press("End input");
  await expect(site.status).toHaveText("Ended with status 0");
});

test("an endless loop, a flood and an endless test can be stopped", async ({ site, page }) => {
  const tests = "[[test]]\nname = 'endless'\nmax-cycles = 1_000_000_000_000_000";
  await site.load("z80", { "main.z80": "main: ld a,'x'\n out (1),a\n jr main", "main.test.toml": tests });
  await expect(site.output).toContainText("xxxxxxxx");
  await site.press("Test");
  await site.press("Pause");
  await expect(site.status).toHaveText("Paused");
  await site.press("Stop");
  await expect(page.locator("#tests")).toHaveText("The tests have not ended");
});

test("a macro bomb freezes neither the page nor the next build", async ({ site, page }) => {
  const levels = Array.from({ length: 40 }, (_, level) => `.macro m${level + 1}\n m${level}\n m${level}\n.endmacro\n`);
  await site.load("dcpu16", { "main.dasm": `.macro m0\n.endmacro\n${levels.join("")}:main m40` });
  await expect(site.problems).toHaveText(/Still assembling|error/);
  await site.code.focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.press("Backspace");
  await expect(site.problems).toHaveText("No problems");
});
