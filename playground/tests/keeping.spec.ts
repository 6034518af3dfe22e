import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";

import { expect, Site, test } from "./site";

const sample = (name) => readFileSync(`tests/samples/${name}`, "utf8").trim();

async function openSaved(site, index) {
  await site.page.locator("#open").click();
  await site.page.locator(".saved > button:first-child").nth(index).click();
}

test("a link holds the whole project", async ({ site, page, browser }) => {
  await site.load("z80", { "main.z80": ' ld a,LETTER\n binary "code.bin"\n' }, { cpu: "z180", flags: "-D LETTER=66" });
  await site.drop("code.bin", [0xd3, 0x01, 0x76]);
  await expect(page.locator("#binary")).toBeVisible();
  await site.press("Share");
  const link = await page.getByLabel("Link").inputValue();

  const stranger = new Site(await browser.newPage(), link);
  await stranger.visit();
  await expect(stranger.output).toHaveText("B");
  await expect(stranger.page.getByRole("combobox", { name: "CPU" })).toHaveValue("z180");
  await stranger.page.close();
});

test("work survives a reload, an example and a link", async ({ site, page }) => {
  await site.visit();
  await site.open("Hello, Z80");
  await site.append("; mine");
  await page.reload();
  await expect(site.code).toContainText("; mine");

  await site.open("Hello, Z80");
  await expect(site.code).not.toContainText("; mine");
  await site.append("; again");
  await site.load("z80", { "main.z80": " halt\n" });
  await site.append("; linked");
  await expect(page).toHaveURL(site.url);
  await page.reload();
  await expect(site.code).toContainText("; linked");
  await openSaved(site, 1);
  await expect(site.code).toContainText("; again");
  await openSaved(site, 2);
  await expect(site.code).toContainText("; mine");
});

test("two windows on one project both keep their changes", async ({ site, context }) => {
  await site.load("z80", { "main.z80": " halt\n" });
  await site.append("; shared");
  const other = new Site(await context.newPage(), site.url);
  await other.visit();
  await other.append(" second");
  await site.append(" first");
  await openSaved(site, 1);
  await expect(site.code).toContainText("; shared second");
  await openSaved(site, 0);
  await expect(site.code).toContainText("; shared first");
});

test("a link and saved work of version 1 still open", async ({ site, page }) => {
  await site.visit(sample("link-1.txt"));
  await expect(site.output).toHaveText("Hi");
  await page.evaluate((record) => localStorage.setItem("polyasm:work:1", record), sample("work-1.json"));
  await site.open("Kite");
  await openSaved(site, 0);
  await expect(site.output).toHaveText("Hi");
  await expect(page.locator("#tabs button")).toHaveText(["main.z80", "text.bin"]);
});

test("a damaged link gets a message, and loses nothing", async ({ site, page }) => {
  await site.load("z80", { "main.z80": " halt\n" });
  await site.append("; mine");
  const packed = (bytes) => `#v1=${deflateSync(bytes).toString("base64url")}`;
  const links = [
    [sample("link-1.txt").slice(0, -9), "damaged"],
    ["#v9=abc", "later playground"],
    [packed('{"files":7}'), "damaged"],
    [packed(Buffer.alloc(40 << 20, " ")), "too much"],
    ["#v1=%%%", "damaged"],
  ];
  for (const [fragment, words] of links) {
    await page.goto("about:blank");
    await site.visit(fragment);
    await expect(site.notices).toContainText(words);
    await expect(site.code).toContainText("; mine");
  }
});

test("saved work that cannot be read is kept", async ({ site, page }) => {
  await site.visit();
  await page.evaluate(() => {
    localStorage.setItem("polyasm:work:1", '{"version":2}');
    localStorage.setItem("polyasm:last", "1");
  });
  await page.reload();
  await expect(site.notices).toContainText("saved work is damaged");
  await site.append(" ");
  expect(await page.evaluate(() => localStorage.getItem("polyasm:work:1"))).toBe('{"version":2}');
});

test("full storage gets a message, and loses nothing", async ({ site, page }) => {
  await site.load("z80", { "main.z80": " halt\n" });
  await site.append("; saved");
  await page.evaluate(() => {
    for (let size = 1 << 22; size >= 1; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // The next is smaller.
      }
    }
  });
  const more = ", and much more".repeat(5);
  await site.append(more);
  await expect(site.notices).toContainText("not saved");
  page.once("dialog", (dialog) => dialog.dismiss());
  await site.open("Kite");
  await expect(site.code).toContainText(`; saved${more}`);

  await page.evaluate(() => localStorage.removeItem(`filler ${1 << 22}`));
  await site.append("!");
  await expect(site.notices).toBeEmpty();
  await page.reload();
  await expect(site.code).toContainText(`; saved${more}!`);
});
