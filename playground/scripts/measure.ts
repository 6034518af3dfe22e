// Prints the size of a first visit, the time from a key to fresh errors, and the time of each example's frames.

import { gzipSync } from "node:zlib";

import { chromium, type Page } from "@playwright/test";

import { chromiumPath, serveSite } from "./site";

const LINES = 2000;
const KEYS = 21;
const WITH_SCREEN = ["Kite", "Ripples", "Snake", "Fifteen"];

/** For each machine's first program: four lines, of which `N` makes each copy differ. */
const FILLERS = {
  "Hello, Uxn": "@routineN ( a -- b )\n\t#01 ADD\n\tDUP POP\n\tJMP2r\n",
  "Hello, Z80": "routineN: ld a,(ix+1)\n\tadd a,b ; sum\n\tjr nz,routineN\n\tret\n",
  "Hello, DCPU-16": ":routineN set a, [b]\n\tadd a, 1 ; sum\n\tjsr routineN\n\tset pc, pop\n",
  "Hello, Nova": "rN: LDA 0, 0, 2\n\tINC 0, 0, SZR ; sum\n\tJMP rN\n\tJMP 0, 3\n",
  "Hello, Audr32": ".text\nroutineN: mov bx, 1 ; sum\n\tcall routineN\n\tret\n",
};

function summary(times: number[]): string {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.floor(share * (sorted.length - 1))]?.toFixed(1);
  return `median ${at(0.5)} ms, 95% within ${at(0.95)} ms`;
}

async function openExample(page: Page, title: string): Promise<void> {
  await page.locator("#open").click();
  await page.getByRole("dialog").getByRole("button", { name: title }).last().click();
}

async function timeKey(page: Page, key: string): Promise<number> {
  const timer = await page.evaluateHandle(() => {
    let start = 0;
    addEventListener("keydown", (event) => (start = event.timeStamp), { once: true, capture: true });
    const list = document.getElementById("problems") as HTMLElement;
    const done = new Promise<number>((resolve) => {
      new MutationObserver(() => resolve(performance.now() - start)).observe(list, { childList: true });
    });
    return { done };
  });
  await page.keyboard.press(key);
  return timer.evaluate(({ done }) => done);
}

async function timeFrames(page: Page): Promise<number[]> {
  const times = await page.evaluateHandle(() => {
    const list: number[] = [];
    addEventListener("polyasm:tick", (event) => list.push((event as CustomEvent<number>).detail));
    return list;
  });
  await page.locator("#run").click();
  for (let count = 0; count < KEYS; count++) {
    await page.waitForTimeout(150);
    await page.locator("#screen").press(count % 2 === 0 ? "ArrowUp" : "ArrowDown");
  }
  return times.jsonValue();
}

const { url, server } = await serveSite();
const browser = await chromium.launch({ executablePath: chromiumPath() });
const context = await browser.newContext();
const page = await context.newPage();

const loaded = new Set<string>();
context.on("request", (request) => loaded.add(request.url()));
await page.goto(url);
await page.locator("#screen").waitFor();
const bodies = await Promise.all([...loaded].map(async (file) => (await fetch(file)).arrayBuffer()));
console.log(`first visit: ${bodies.reduce((sum, body) => sum + gzipSync(body).length, 0)} bytes with gzip`);

for (const title of WITH_SCREEN) {
  await openExample(page, title);
  console.log(`a frame of ${title}: ${summary(await timeFrames(page))}`);
}

for (const [title, filler] of Object.entries(FILLERS)) {
  await openExample(page, title);
  await page.locator(".cm-content").click();
  await page.keyboard.press("Control+End");
  const copies = Array.from({ length: LINES / 4 }, (_, index) => filler.replace(/(routine|r)N/g, `$1${index}`));
  await page.keyboard.insertText(`\n${copies.join("")} `);
  const times = [];
  for (let count = 0; count < KEYS; count++) {
    await page.waitForTimeout(150);
    times.push(await timeKey(page, count % 2 === 0 ? "q" : "Backspace"));
  }
  console.log(`from a key to errors in ${title}: ${summary(times)}`);
}

await browser.close();
server.close();
