// The page, as a user handles it.

import { readFileSync } from "node:fs";

import { test as base, expect } from "@playwright/test";

import { serveSite } from "../scripts/site";
import { fragmentOf } from "../src/work/link";

export { expect };

export class Site {
  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.status = page.locator("#status");
    this.output = page.locator("#output");
    this.problems = page.locator("#problems");
    this.notices = page.locator("#notices");
    this.code = page.locator(".cm-content");
    this.stopLine = page.locator(".cm-line.stop");
  }

  async visit(fragment = "") {
    await this.page.goto(this.url + fragment);
  }

  /** `files` has each name with its text, the main one first. */
  async load(target, files, settings = {}) {
    const list = Object.entries(files).map(([name, text]) => ({ name, text }));
    const project = {
      title: "Trial",
      target,
      cpu: "",
      dialect: "",
      flags: "",
      main: list[0].name,
      files: list,
      ...settings,
    };
    await this.visit(await fragmentOf(project));
    await expect(this.page).toHaveTitle(/Trial/);
  }

  async press(name) {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async open(title) {
    await this.page.locator("#open").click();
    await this.page.getByRole("dialog").getByRole("button", { name: title }).last().click();
  }

  async append(text) {
    await this.code.focus();
    await this.page.keyboard.press("Control+End");
    await this.page.keyboard.insertText(text);
  }

  async toggleBreakpoint(line) {
    await this.page.locator(".cm-lineNumbers").getByText(String(line), { exact: true }).click();
  }

  register(name) {
    return this.page
      .locator("#registers div")
      .filter({ has: this.page.getByText(name, { exact: true }) })
      .locator("dd");
  }

  async drop(name, bytes) {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, base64]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
        return transfer;
      },
      [name, Buffer.from(bytes).toString("base64")],
    );
    await this.page.locator("#editor").dispatchEvent("drop", { dataTransfer });
  }

  /** A format of the program, or one of the project's files. */
  async download(name) {
    await this.press("Download");
    const download = this.page.waitForEvent("download");
    await this.page
      .getByRole("dialog")
      .getByRole("button", { name: new RegExp(`^${name}( |$)`) })
      .click();
    const file = await download;
    await this.page.keyboard.press("Escape");
    return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
  }

  pixel(x, y) {
    const read = (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data].slice(0, 3).join();
    return this.page.locator("#screen").evaluate(read, [x, y]);
  }

  picture() {
    return this.page.locator("#screen").evaluate((canvas) => canvas.toDataURL());
  }
}

export const test = base.extend({
  url: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads what a fixture needs from this pattern.
    async ({}, use) => {
      const { url, server } = await serveSite();
      await use(url);
      server.close();
    },
    { scope: "worker" },
  ],
  // Every test also holds that the page throws nothing, and asks no other host for anything.
  site: async ({ page, context, url }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    context.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    await use(new Site(page, url));
    expect(faults).toEqual([]);
  },
});
