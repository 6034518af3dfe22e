// Registers, the call stack, memory and the data at labels.

import { button, byId, make, refill } from "../dom";
import type { State } from "../toolchain/types";
import type { GoTo } from "./reports";

export interface Listener {
  goTo: GoTo;
  /** The address of the view of memory has changed. */
  look(): void;
  findWriter(label: string): void;
}

export class Inspector {
  private readonly addressField = byId<HTMLInputElement>("address");
  private lastStop?: State;

  constructor(private readonly listener: Listener) {
    this.addressField.oninput = () => listener.look();
  }

  get address(): string {
    return this.addressField.value;
  }

  clear(): void {
    this.lastStop = undefined;
    byId("inspector").hidden = true;
    byId("counts").textContent = "";
  }

  show(state: State, isNewStop: boolean): void {
    byId("inspector").hidden = false;
    byId("counts").textContent =
      `${state.instructions.toLocaleString("en")} instructions, ${state.cycles.toLocaleString("en")} cycles`;
    byId("memory").textContent = state.memory;
    refill(
      byId("calls"),
      state.calls.map((call) => this.callRow(call)),
    );
    refill(
      byId("data"),
      state.data.map((datum) => this.dataRow(datum, state.stop !== null)),
    );
    if (isNewStop || state.stop === null) {
      refill(
        byId("registers"),
        state.registers.map((register) => this.registerRow(register, isNewStop)),
      );
    }
    if (isNewStop) {
      this.lastStop = state;
    }
  }

  private registerRow({ name, value }: State["registers"][number], isNewStop: boolean): HTMLElement {
    const before = this.lastStop?.registers.find((register) => register.name === name);
    const row = make("div", {}, make("dt", {}, name), make("dd", {}, value));
    row.classList.toggle("changed", isNewStop && before !== undefined && before.value !== value);
    row.classList.toggle("long", value.includes(" ") || value === "");
    return row;
  }

  private callRow({ name, file, line }: State["calls"][number]): HTMLElement {
    const row = make("li", {}, make("span", {}, name));
    if (file !== null && line !== null) {
      row.append(button("link", () => this.listener.goTo(file, { line: line - 1, character: 0 }), `${file}:${line}`));
    }
    return row;
  }

  private dataRow({ name, value }: State["data"][number], isStopped: boolean): HTMLElement {
    const row = make("li", {}, make("b", {}, name), make("span", {}, value));
    if (isStopped) {
      const find = button("link", () => this.listener.findWriter(name), "last write");
      row.append(Object.assign(find, { ariaLabel: `Go back to the last write to ${name}` }));
    }
    return row;
  }
}
