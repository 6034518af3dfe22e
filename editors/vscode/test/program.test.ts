import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as path from "node:path";
import { test } from "node:test";

import { contributes } from "../package.json";
import { TARGETS, TELLING_ENDINGS, findProject, invocation } from "../src/program";
import { folderWith, needsPolyasm, polyasm } from "./support";

test("a file belongs to the nearest project above it", (context) => {
  const root = folderWith(context, { "a/polyasm.toml": "", "a/b/polyasm.toml": "" });
  assert.equal(findProject(path.join(root, "a/b/c")), path.join(root, "a/b/polyasm.toml"));
  assert.equal(findProject(path.join(root, "a")), path.join(root, "a/polyasm.toml"));
  assert.equal(findProject(root), undefined);
});

test("the fallback target counts only where neither the ending nor a project tells", (context) => {
  const root = folderWith(context, { "game/polyasm.toml": "" });
  const at = (name: string) => path.join(root, name);
  assert.deepEqual(invocation(at("a.asm"), "nova"), { cwd: root, args: ["--target", "nova", at("a.asm")] });
  for (const source of ["a.tal", "A.Z80", "game/a.asm"])
    assert.deepEqual(invocation(at(source), "nova").args, [at(source)]);
  assert.deepEqual(invocation(at("game/polyasm.toml"), "nova"), {
    cwd: at("game"),
    args: ["--config", at("game/polyasm.toml")],
  });
});

test("the targets and their endings are polyasm's", needsPolyasm, () => {
  const listing = execFileSync(polyasm, ["targets"], { encoding: "utf8" });
  const targets = listing.match(/^\w+(?=:)/gm) ?? [];
  assert.deepEqual(Object.keys(TARGETS), targets);
  assert.deepEqual(contributes.configuration.properties["polyasm.target"].enum, ["", ...targets]);

  const endings = listing.match(/(?<=^ +sources .*)\.\w+/gm) ?? [];
  assert.deepEqual(TELLING_ENDINGS, endings);
  const highlighted = contributes.languages.flatMap(({ extensions }) => extensions);
  for (const ending of endings) assert.ok(highlighted.includes(ending), ending);
});
