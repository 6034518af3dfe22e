import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { expect, test } from "./site";

const POLYASM = resolve(process.env.POLYASM ?? "../target/debug/polyasm");

test("colours, errors, hovers and the listing follow the text", async ({ site, page }) => {
  await site.load("z80", { "main.z80": " org $8000\n; Counts down.\nmain: ld b,3\n djnz main\n" });
  await expect(page.locator(".token-keyword").first()).toHaveText("ld");
  await expect(page.locator(".listing .row")).toHaveText(["800006 037", "800210 fc13/8"]);
  await page.locator(".token-function").last().hover();
  await expect(page.locator(".hover")).toContainText("label main = 0x8000");

  await site.append(" jp mian");
  await expect(site.problems).toContainText("main.z80:5");
  await expect(site.problems).toContainText("did you mean `main`?");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("mian");
});

test("the machine, CPU, dialect and flags all count", async ({ site, page }) => {
  await site.load("uxn", { "main.s": " mlt bc\n ld a,SIZE\n" });
  await page.getByRole("combobox", { name: "Machine" }).selectOption("z80");
  await expect(site.problems).toContainText("mlt");
  await page.getByRole("combobox", { name: "CPU" }).selectOption("z180");
  await expect(site.problems).toHaveText(/^error.*`SIZE` is not defined/);
  await page.getByLabel("Flags").fill("-D SIZE=5");
  await expect(page.locator(".listing .bytes")).toHaveText(["ed 4c", "3e 05"]);
  await page.getByLabel("Flags").fill("-D SIZE=5 --nonsense");
  await expect(site.problems).toContainText("in the flags: unexpected argument '--nonsense'");
  await page.getByLabel("Flags").fill("-D SIZE=5");
  await site.append(" dup 2\n nop\n edup");
  await expect(site.problems).toContainText("error");
  await page.getByLabel("Dialect").selectOption("classic");
  await expect(site.problems).toHaveText("No problems");
});

test("files can be made and dropped in, binary ones too", async ({ site, page }) => {
  await site.load("z80", { "main.z80": ' include "text.inc"\n binary "code.bin"\n' });
  page.once("dialog", (dialog) => dialog.accept("text.inc"));
  await site.press("New file");
  await site.append(" ld a,'!'");
  await site.drop("code.bin", [0xd3, 0x01, 0x76]);
  await expect(page.locator("#tabs button")).toHaveText(["main.z80", "text.inc", "code.bin"]);
  await site.press("Run");
  await expect(site.output).toHaveText("!");

  await site.press("Disassemble");
  await expect(page.locator("#tabs [aria-current]")).toHaveText("code.z80");
  await expect(site.code).toContainText("halt");

  const windows = Buffer.from("\ufeff; é\r\n nop\r\n");
  await site.drop("main.z80", windows);
  expect((await site.download("main-2.z80")).bytes).toEqual(windows);
  await site.drop("huge.bin", Buffer.alloc(2 << 20));
  await expect(site.notices).toContainText("huge.bin was not added");
  await expect(page.locator("#tabs button")).toHaveCount(5);
});

const DOWNLOADS = [
  ["uxn", "kite.tal", "Kite", []],
  ["z80", "ripples.a80", "Ripples", ["--dialect", "classic"]],
  ["dcpu16", "snake.dasm", "Snake", []],
  ["nova", "guess.asm", "Guess", []],
  ["audr32", "fifteen.asm", "Fifteen", []],
];

for (const [target, source, title, flags] of DOWNLOADS) {
  test(`each download for ${target} has the bytes of polyasm build`, async ({ site, page }, info) => {
    await site.visit();
    await site.open(title);
    await site.press("Download");
    const choices = page.locator("dialog section").first().locator("button");
    const formats = await choices.evaluateAll((all) => all.map((button) => button.firstChild.data));
    await page.keyboard.press("Escape");

    const cwd = info.outputPath();
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, source), readFileSync(`../examples/${target}/${source}`));
    let compared = 0;
    for (const format of formats) {
      try {
        execFileSync(POLYASM, ["build", "-t", target, "-f", format, ...flags, source], { cwd, stdio: "pipe" });
      } catch (error) {
        // Not every program fits every format, and then both refuse.
        expect(error.status, error.message).toBeGreaterThan(0);
        await site.press("Download");
        await choices.nth(formats.indexOf(format)).click();
        await expect(site.notices).toContainText(String(error.stderr).split("\n")[0]);
        continue;
      }
      const { name, bytes } = await site.download(format);
      expect(bytes.equals(readFileSync(join(cwd, name))), format).toBe(true);
      compared++;
    }
    expect(compared).toBeGreaterThanOrEqual(3);
  });
}
