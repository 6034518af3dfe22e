import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import type { TestContext } from "node:test";

/** The real program, from the variable POLYASM. */
export const polyasm = process.env.POLYASM ? path.resolve(process.env.POLYASM) : "";
export const needsPolyasm = { skip: !polyasm && "set POLYASM to the program" };

/** A folder with these files, for the length of a test. Its path has a blank. */
export function folderWith(context: TestContext, files: Record<string, string>, mode?: number): string {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), "polyasm test ")));
  context.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
  }
  return folder;
}
