// The machine's console: what it has printed, and a line to type in.

import { byId } from "../dom";
import type { Command } from "../toolchain/types";

const CHARACTERS_KEPT = 1 << 15;

export class Console {
  private readonly output = byId("output");
  private readonly input = byId<HTMLInputElement>("input");
  private text = "";
  private isDrawDue = false;

  constructor(send: (command: Command) => void) {
    byId("typing").onsubmit = (event) => {
      event.preventDefault();
      send({ type: this.input.value });
      this.input.value = "";
    };
    byId("end-input").onclick = () => send("endInput");
  }

  clear(): void {
    this.text = "";
    this.drawSoon();
  }

  /** A backspace takes a character away. Other codes for a terminal are left out. */
  print(printed: string): void {
    if (printed === "") {
      return;
    }
    const [first = "", ...afterBackspaces] = printed.replace(/[^\P{Cc}\t\n\b]/gu, "").split("\b");
    const text = afterBackspaces.reduce((before, after) => before.slice(0, -1) + after, this.text + first);
    this.text = text.slice(-CHARACTERS_KEPT);
    this.drawSoon();
  }

  /** A program can print far more often than a page can be drawn. */
  private drawSoon(): void {
    if (this.isDrawDue) {
      return;
    }
    this.isDrawDue = true;
    requestAnimationFrame(() => {
      this.isDrawDue = false;
      this.output.textContent = this.text;
      this.output.scrollTop = this.output.scrollHeight;
    });
  }
}
