import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as path from "node:path";
import { test } from "node:test";

import { contributes } from "../package.json";
import { invocation } from "../src/program";
import { folderWith, needsPolyasm, polyasm } from "./support";

function match(text: string) {
  const pattern = contributes.problemMatchers[0]?.pattern;
  assert.ok(pattern);
  const groups = new RegExp(pattern.regexp).exec(text);
  if (!groups) return undefined;
  const { file, line, column, severity, code, message } = pattern;
  return {
    place: [groups[file], groups[line], groups[column]],
    severity: groups[severity],
    code: groups[code],
    message: groups[message],
  };
}

test("a path may have a drive and blanks", () => {
  assert.deepEqual(match(String.raw`C:\My Games\a b.z80:12:3: warning: it is odd [odd-value]`), {
    place: [String.raw`C:\My Games\a b.z80`, "12", "3"],
    severity: "warning",
    code: "odd-value",
    message: "it is odd",
  });
});

test("the column may be missing, and a later place is part of the message", () => {
  assert.deepEqual(match("a.c:7: error: b.z80:1:2: error: [x + 1]"), {
    place: ["a.c", "7", undefined],
    severity: "error",
    code: undefined,
    message: "b.z80:1:2: error: [x + 1]",
  });
});

test("other lines are no problems", () => {
  for (const line of ["ok      greets (1561 cycles)", "error: no tests", "12:30:00: liftoff"])
    assert.equal(match(line), undefined);
});

/** Where VS Code puts the problems of a task, counted from the workspace's folder. */
function places(command: string, root: string, file: string): string[] {
  const { cwd, args } = invocation(path.join(root, file), undefined, root);
  const { stderr } = spawnSync(polyasm, [command, "--message-format", "short", ...args], { cwd, encoding: "utf8" });
  const found = stderr.split("\n").flatMap((line) => match(line)?.place.join(":") ?? []);
  return found.map((place) => path.relative(root, path.resolve(root, place)));
}

const SOURCES = {
  "game/main.z80": 'include "more code.inc"\n  ret\n',
  "game/more code.inc": "  cp (5)\n",
};
const WARNING = "game/more code.inc:1:6";

test("the problems of a project in a subfolder are found", needsPolyasm, (context) => {
  const root = folderWith(context, {
    ...SOURCES,
    "game/polyasm.toml": 'sources = ["main.z80"]\n',
    "game/a.test.toml": '[[test]]\nname = "a"\nexpect = ["0"]\n',
  });
  assert.deepEqual(places("build", root, "game/polyasm.toml"), [WARNING]);
  assert.deepEqual(places("test", root, "game/polyasm.toml"), [WARNING, "game/a.test.toml:3:12"]);
});

test("the problems of a lone source in a subfolder are found", needsPolyasm, (context) => {
  assert.deepEqual(places("build", folderWith(context, SOURCES), "game/main.z80"), [WARNING]);
});
