// polyasm itself, off the page's thread. The page has three of these: for the editor, for the run, and for other jobs.

import { expose, transfer } from "comlink";

import * as wasm from "../../generated/polyasm_wasm";
import { bytesOf, type Project } from "../work/project";
import type { Activity, Command, Decorations, Display, Machine, Problem, State, TestReport } from "./types";

/** How long a run goes on before it tells the page, in milliseconds. */
const SLICE = 12;
const LONGEST_OUTPUT = 1 << 15;

let editor: wasm.Editor | undefined;
let session: wasm.Session | undefined;
let decoder = new TextDecoder();

function withProject<Result>(project: Project, use: (project: wasm.Project) => Result): Result {
  const { target, cpu, dialect, flags, main } = project;
  const loaded = new wasm.Project(JSON.stringify({ target, cpu, dialect, flags, main }));
  try {
    project.files.forEach((file) => loaded.add_file(file.name, bytesOf(file)));
    return use(loaded);
  } finally {
    loaded.free();
  }
}

function running(): wasm.Session {
  if (!session) {
    throw new Error("no program is loaded");
  }
  return session;
}

function ask<Answer>(command: unknown): Answer {
  return JSON.parse(running().command(JSON.stringify(command))) as Answer;
}

const toolchain = {
  start(module: WebAssembly.Module): void {
    wasm.initSync({ module });
  },

  machines: () => JSON.parse(wasm.catalogue()) as Machine[],

  /** The next two are then about the file `name`. */
  check(project: Project, name: string): Problem[] {
    editor?.free();
    editor = undefined;
    editor = withProject(project, (loaded) => loaded.edit(name));
    return JSON.parse(editor.problems()) as Problem[];
  },

  decorations: () => editor && (JSON.parse(editor.decorations()) as Decorations),

  hover: (line: number, character: number) => editor?.hover(line, character),

  build(project: Project, format: string): { name: string; base64: string }[] {
    return JSON.parse(withProject(project, (loaded) => loaded.build(format))) as { name: string; base64: string }[];
  },

  disassemble: (project: Project, name: string) => withProject(project, (loaded) => loaded.disassemble(name)),

  test: (project: Project, name: string) =>
    JSON.parse(withProject(project, (loaded) => loaded.test(name))) as TestReport,

  load(project: Project): void {
    const localTime = Date.now() / 1000 - new Date().getTimezoneOffset() * 60;
    session?.free();
    session = undefined;
    session = withProject(project, (loaded) => loaded.debug(localTime));
    decoder = new TextDecoder();
  },

  command: (command: Command) => ask<(number | null)[] | null>(command),

  /** `address` is an expression for the view of memory. */
  state: (address: string) => ask<State>({ state: address }),

  /** Runs to the end of a frame, or for a moment. */
  tick() {
    const start = performance.now();
    let activity: Activity;
    do {
      activity = running().proceed() as Activity;
    } while (activity === "running" && performance.now() - start < SLICE);
    const output = decoder.decode(running().take_output().subarray(-LONGEST_OUTPUT), { stream: true });
    const pixels = running().pixels();
    const screen = pixels && { ...ask<Display>("display"), pixels };
    const tick = { activity, output, screen, milliseconds: performance.now() - start };
    return transfer(tick, pixels ? [pixels.buffer] : []);
  },
};

export type Toolchain = typeof toolchain;

expose(toolchain);
