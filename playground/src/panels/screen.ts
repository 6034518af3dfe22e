// The machine's screen, which takes keys while it has the focus, and the mouse.

import { byId } from "../dom";
import type { Tick } from "../runner";
import type { Command } from "../toolchain/types";

/** Tab must still move the focus, and the browser keeps its function keys. */
const KEYS_OF_THE_PAGE = /^(Tab|F\d+)$/;

export class Screen {
  private readonly canvas = byId<HTMLCanvasElement>("screen");
  /** By code. A key must be released under the name by which it was pressed, whatever Shift has done since. */
  private readonly held = new Map<string, string>();

  constructor(private readonly send: (command: Command) => void) {
    const canvas = this.canvas;
    canvas.onkeydown = (event) => this.press(event);
    canvas.onkeyup = (event) => this.release(event.code);
    canvas.onblur = () => [...this.held.keys()].forEach((code) => this.release(code));
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.point(event);
    };
    canvas.onpointermove = canvas.onpointerup = (event) => this.point(event);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onwheel = (event) => {
      if (document.activeElement === canvas) {
        event.preventDefault();
        send({ scroll: Math.sign(event.deltaY) });
      }
    };
  }

  show(screen: Tick["screen"]): void {
    byId("display").hidden = !screen;
    if (!screen || screen.pixels.length === 0) {
      return;
    }
    const { width, height, border, pixels } = screen;
    if (this.canvas.width !== width || this.canvas.height !== height) {
      Object.assign(this.canvas, { width, height });
    }
    this.canvas.style.setProperty("--shape", String(width / height));
    this.canvas.style.setProperty("--edge", border ? `rgb(${border.join(" ")})` : "transparent");
    // Sharp scaling drops whole rows of a screen that is shown smaller than it is.
    this.canvas.classList.toggle("shrunk", this.canvas.clientWidth * devicePixelRatio < width);
    const image = new ImageData(new Uint8ClampedArray(pixels.buffer as ArrayBuffer), width, height);
    this.canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  private press(event: KeyboardEvent): void {
    if (KEYS_OF_THE_PAGE.test(event.key) || event.metaKey || (event.ctrlKey && event.key === "Enter")) {
      return;
    }
    event.preventDefault();
    if (!this.held.has(event.code)) {
      this.held.set(event.code, event.key);
      this.send({ key: { name: event.key, isDown: true } });
    }
  }

  private release(code: string): void {
    const name = this.held.get(code);
    if (name !== undefined) {
      this.held.delete(code);
      this.send({ key: { name, isDown: false } });
    }
  }

  private point({ offsetX, offsetY, buttons }: PointerEvent): void {
    const { width, height, clientWidth, clientHeight } = this.canvas;
    const pixel = (share: number, count: number) => Math.max(0, Math.min(Math.floor(share * count), count - 1));
    // A browser has the right button before the middle one, and polyasm after it.
    const ordered = (buttons & 1) | ((buttons & 4) >> 1) | ((buttons & 2) << 1);
    this.send({
      mouse: { x: pixel(offsetX / clientWidth, width), y: pixel(offsetY / clientHeight, height), buttons: ordered },
    });
  }
}
