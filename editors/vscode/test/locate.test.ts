import assert from "node:assert/strict";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import * as path from "node:path";
import { type TestContext, test } from "node:test";

import { type Search, locate } from "../src/locate";
import { folderWith } from "./support";

function machine(context: TestContext) {
  const programs = [
    "bin/polyasm",
    "bin/other",
    "work/polyasm",
    "work/bin/polyasm",
    "workshop/polyasm",
    "odd/polyasm/file",
  ];
  const root = folderWith(context, Object.fromEntries(programs.map((name) => [name, ""])), 0o755);
  const at = (name: string) => path.join(root, name);
  const find = (folders: string[], search: Partial<Search> = {}) => {
    const searchPath = folders.map(at).join(path.delimiter);
    return locate({ setting: "", searchPath, home: root, workspaceFolders: [at("work")], isTrusted: true, ...search });
  };
  return { at, find };
}

test("the first program on the PATH wins", (context) => {
  const { at, find } = machine(context);
  assert.equal(find(["missing", "work/bin", "bin"]), at("work/bin/polyasm"));
  assert.equal(find(["missing"]), undefined);
});

test("a folder, or a file that cannot run, is no program", (context) => {
  const { at, find } = machine(context);
  chmodSync(at("workshop/polyasm"), 0o644);
  assert.equal(find(["odd", "workshop", "bin"]), at("bin/polyasm"));
});

test("a relative entry of the PATH is passed over", (context) => {
  const { at, find } = machine(context);
  assert.equal(find([], { searchPath: path.relative(".", at("bin")) }), undefined);
});

test("the PATH does not lead into an untrusted workspace", (context) => {
  const { at, find } = machine(context);
  assert.equal(find(["work", "work/bin", "workshop"], { isTrusted: false }), at("workshop/polyasm"));
});

test("nor does a link, into it or out of it", (context) => {
  const { at, find } = machine(context);
  symlinkSync(at("work/bin"), at("folder-link"));
  mkdirSync(at("in"));
  symlinkSync(at("work/polyasm"), at("in/polyasm"));
  mkdirSync(at("work/out"));
  symlinkSync(at("bin/other"), at("work/out/polyasm"));
  assert.equal(find(["folder-link", "in", "work/out"], { isTrusted: false }), undefined);
  assert.equal(find(["work/bin"], { isTrusted: false, workspaceFolders: [at("folder-link")] }), undefined);
});

test("the setting is a path, a path from the home folder, or a name", (context) => {
  const { at, find } = machine(context);
  for (const setting of [at("bin/other"), "~/bin/other", "other"])
    assert.equal(find(["bin"], { setting }), at("bin/other"));
});

test("a wrong setting does not fall back on the PATH", (context) => {
  const { at, find } = machine(context);
  assert.equal(find(["bin"], { setting: at("missing") }), undefined);
});

test("a relative setting needs trust", (context) => {
  const { at, find } = machine(context);
  assert.equal(find([], { setting: "bin/polyasm" }), at("work/bin/polyasm"));
  assert.equal(find([], { setting: "bin/polyasm", isTrusted: false }), undefined);
});
