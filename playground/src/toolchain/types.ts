// What `src/playground/` in the main package gives, as JSON.

export interface Machine {
  name: string;
  cpus: string[];
  dialects: string[];
  formats: { name: string; ending: string }[];
}

/** Both count from 0, and a character is a UTF-16 unit. */
export interface Position {
  line: number;
  character: number;
}

export interface Problem {
  severity: "error" | "warning" | "info";
  message: string;
  /** Absent if it is in no file of the project. */
  place?: { file: string; start: Position; end: Position } | null;
}

export interface Decorations {
  /** The semantic tokens of the Language Server Protocol, with their legend. */
  tokens: number[];
  legend: { tokenTypes: string[]; tokenModifiers: string[] };
  lines: { line: number; address: string; bytes: string; cycles: string }[];
}

export interface TestReport {
  /** Those that belong to no one test. */
  problems: Problem[];
  /** One that has failed has no `cycles`. */
  tests: { name: string; cycles: string | null; problems: Problem[] }[];
}

export type Motion = "enter" | "continue" | "in" | "over" | "out" | "back";

export type Command =
  | { go: Motion }
  | { findWriter: string }
  | { breakpoints: { file: string; lines: number[] } }
  | { type: string }
  | { key: { name: string; isDown: boolean } }
  | { mouse: { x: number; y: number; buttons: number } }
  | { scroll: number }
  | "pause"
  | "endInput";

/** Why the machine has come back. `frame` and `polling` are to be followed by a wait. */
export type Activity = "running" | "frame" | "polling" | "waiting" | "stopped";

export interface Display {
  width: number;
  height: number;
  /** Red, green and blue. */
  border: [number, number, number] | null;
  secondsPerFrame: number;
}

export interface State {
  stop: "paused" | "start" | "fault" | "ended" | null;
  /** A fault, or the exit status. */
  message: string;
  instructions: number;
  cycles: number;
  registers: { name: string; value: string }[];
  /** The innermost first. A line counts from 1. */
  calls: { name: string; file: string | null; line: number | null }[];
  data: { name: string; value: string }[];
  memory: string;
}
