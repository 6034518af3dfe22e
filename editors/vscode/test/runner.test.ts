import assert from "node:assert/strict";
import * as path from "node:path";
import { type TestContext, test } from "node:test";

import { failureReport } from "../src/testing/junit";
import { parseMessages } from "../src/testing/messages";
import { runTest } from "../src/testing/runner";
import { folderWith, needsPolyasm, polyasm } from "./support";

const SOURCE = `double: add a,a
        ret
spin:   inc a
        jr spin
`;

const TESTS = `sources = ["main.z80"]
[[test]]
name = "doubles"
call = "double"
expect = ["a == (old(a) * 2 & 255)"]
[[test]]
name = "doubles wrongly"
call = "double"
expect = ["a < 0"]
[[test]]
name = "--spins; $(x) = 'y'"
call = "spin"
max-cycles = 10
[[test]]
name = "never ends"
call = "spin"
max-cycles = 1_000_000_000_000
`;

function project(context: TestContext, source = SOURCE) {
  const root = folderWith(context, { "main.z80": source, "main.test.toml": TESTS });
  const at = (name: string) => path.join(root, name);
  return { at, run: (name: string, signal?: AbortSignal) => runTest(polyasm, at("main.test.toml"), name, signal) };
}

test("a test runs alone, though another's name starts with its own", needsPolyasm, async (context) => {
  const { verdict, output } = await project(context).run("doubles");
  assert.equal(verdict, "passed");
  assert.match(output, /^1 passed, 0 failed$/m);
});

test("a false expectation fails at its line", needsPolyasm, async (context) => {
  const { at, run } = project(context);
  const { verdict, problems } = await run("doubles wrongly");
  assert.equal(verdict, "failed");
  assert.deepEqual(problems[0]?.place, { file: at("main.test.toml"), line: 9, column: 12 });
  assert.match(problems[0].text, /expect = \["a < 0"\]/);
});

test("a fault fails at its source line, whatever the test's name", needsPolyasm, async (context) => {
  const { at, run } = project(context);
  const { verdict, problems } = await run("--spins; $(x) = 'y'");
  assert.equal(verdict, "failed");
  assert.equal(problems[0]?.place?.file, at("main.z80"));
  assert.match(problems[0].text, /cycle limit/);
});

test("a program that does not build gives each of its errors", needsPolyasm, async (context) => {
  const { verdict, problems } = await project(context, `${SOURCE}  call one\n  call two\n`).run("doubles");
  assert.equal(verdict, "errored");
  assert.deepEqual(
    problems.map(({ place }) => place?.line),
    [5, 6],
  );
});

test("a test that is gone does not pass", needsPolyasm, async (context) => {
  const { verdict, problems } = await project(context).run("gone");
  assert.equal(verdict, "errored");
  assert.match(problems[0]?.text ?? "", /no test/);
});

test("a run can be cancelled", needsPolyasm, async (context) => {
  await assert.rejects(project(context).run("never ends", AbortSignal.timeout(100)), { name: "AbortError" });
});

test("a program that cannot start is an error", async (context) => {
  const root = folderWith(context, {});
  await assert.rejects(runTest(path.join(root, "missing"), path.join(root, "a.test.toml"), "a"), { code: "ENOENT" });
});

test("a report's entities are read once", () => {
  assert.equal(failureReport('<failure message="a &gt; b">&lt;&amp;lt;&#10;&#x41;</failure>'), "<&lt;\nA");
  assert.equal(failureReport('<error message="a">b</error>'), undefined);
});

test("a message that has no line keeps its file's name, and other text reaches the log", () => {
  const json = { severity: "error", name: null, file: "a.z80", line: null, column: null, message: "it is missing" };
  assert.deepEqual(parseMessages(`${JSON.stringify(json)}\r\n{ broken\n`, "/"), [
    { isError: true, text: "a.z80: it is missing", place: undefined, line: "a.z80: error: it is missing" },
    { isError: false, text: "{ broken", place: undefined, line: "{ broken" },
  ]);
});
