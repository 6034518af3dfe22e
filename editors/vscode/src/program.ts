// Which program a file belongs to, and the words that name it to polyasm.

import { existsSync } from "node:fs";
import * as path from "node:path";

export const PROJECT_FILE = "polyasm.toml";
export const PROJECT_FILES = `**/${PROJECT_FILE}`;
export const TEST_FILES = "**/*.test.toml";
export const LANGUAGES = ["polyasm", "uxntal"];

export const TARGETS = {
  uxn: "Uxn",
  dcpu16: "DCPU-16",
  nova: "Data General Nova",
  audr32: "Audr32",
  z80: "Z80 family",
};

/** The endings from which polyasm itself tells the target. */
export const TELLING_ENDINGS = [".tal", ".dasm", ".dasm16", ".sr", ".z80"];

export interface Invocation {
  cwd: string;
  args: string[];
}

export function isProject(file: string): boolean {
  return path.basename(file) === PROJECT_FILE;
}

/** The project file in `folder`, or the nearest above it. */
export function findProject(folder: string): string | undefined {
  const file = path.join(folder, PROJECT_FILE);
  if (existsSync(file)) return file;
  const parent = path.dirname(folder);
  return parent === folder ? undefined : findProject(parent);
}

export function needsTarget(file: string): boolean {
  return !TELLING_ENDINGS.includes(path.extname(file).toLowerCase()) && !findProject(path.dirname(file));
}

/**
 * `file` is the absolute path of a project file or a source. A problem matcher knows only the workspace's folder, so
 * the paths in polyasm's messages must count from there, or be absolute as an absolute `--config` makes them.
 */
export function invocation(file: string, fallbackTarget?: string, workspaceFolder?: string): Invocation {
  if (isProject(file)) return { cwd: path.dirname(file), args: ["--config", file] };
  const target = fallbackTarget && needsTarget(file) ? ["--target", fallbackTarget] : [];
  return { cwd: workspaceFolder ?? path.dirname(file), args: [...target, file] };
}
