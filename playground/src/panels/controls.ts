// The buttons and keys that run and step, and the line that says where the program stands.

import { byId } from "../dom";
import type { Phase } from "../runner";
import type { Motion, State } from "../toolchain/types";

const STEPS = ["back", "in", "over", "out"] as const;
const KEYS: Record<string, string> = {
  F7: "back",
  F8: "pause",
  F10: "over",
  F11: "in",
  "Shift+F11": "out",
  "Control+Enter": "run",
};

export interface Listener {
  run(): void;
  /** It continues a program that is paused. */
  pause(): void;
  stop(): void;
  step(motion: Motion): void;
  test(): void;
}

export interface Situation {
  phase: Phase;
  /** That of the last stop. */
  state?: State;
  isStale: boolean;
  /** A test, a download or a disassembly is under way. */
  hasJob: boolean;
}

export function onControls(listener: Listener): void {
  for (const id of ["run", "pause", "stop", "test"] as const) {
    byId(id).onclick = () => isEnabled(id) && listener[id]();
  }
  for (const id of STEPS) {
    byId(id).onclick = () => isEnabled(id) && listener.step(id);
  }
  addEventListener("keydown", (event) => {
    const modifier = event.ctrlKey || event.metaKey ? "Control+" : event.shiftKey ? "Shift+" : "";
    const id = KEYS[modifier + event.key];
    if (id) {
      event.preventDefault();
      byId(id).click();
    }
  });
}

/** A button that is `disabled` would drop the focus in the middle of a step. */
function enable(id: string, isEnabled: boolean): void {
  byId(id).ariaDisabled = String(!isEnabled);
}

function isEnabled(id: string): boolean {
  return byId(id).ariaDisabled !== "true";
}

function statusOf({ phase, state, isStale }: Situation): string {
  const stops = {
    paused: "Paused",
    start: "Paused at the start of history",
    fault: `Fault: ${state?.message}`,
    ended: `Ended with status ${state?.message}`,
  };
  const text = {
    idle: "Not running",
    building: "Building",
    running: "Running",
    waiting: "Waiting for input",
    stopped: stops[state?.stop ?? "paused"],
  }[phase];
  return isStale && phase !== "idle" ? `${text}. Run again to see your changes.` : text;
}

export function showControls(situation: Situation): void {
  const { phase, state, hasJob } = situation;
  const isStopped = phase === "stopped";
  const isOver = isStopped && (state?.stop === "fault" || state?.stop === "ended");
  enable("pause", phase !== "idle" && phase !== "building" && !isOver);
  enable("stop", phase !== "idle" || hasJob);
  enable("back", phase !== "idle" && phase !== "building");
  (["in", "over", "out"] as const).forEach((id) => enable(id, phase !== "building" && !isOver));
  setText("pause", isStopped ? "Continue" : "Pause");
  setText("status", statusOf(situation));
  byId("status").className = isStopped ? (state?.stop ?? "") : phase;
}

/** A screen reader speaks each change, even to the same words. */
function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) {
    byId(id).textContent = text;
  }
}
