// Runs one test with `polyasm test`, and says how it went.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { text } from "node:stream/consumers";

import { failureReport } from "./junit";
import { type Place, parseMessages } from "./messages";

export interface Problem {
  text: string;
  place: Place | undefined;
}

export interface Outcome {
  /** A test that ran and went wrong has failed. One that could not run, as when its program has errors, has errored. */
  verdict: "passed" | "failed" | "errored";
  problems: Problem[];
  output: string;
}

export async function runTest(polyasm: string, testFile: string, name: string, signal?: AbortSignal): Promise<Outcome> {
  const cwd = path.dirname(testFile);
  const scratch = await mkdtemp(path.join(tmpdir(), "polyasm-"));
  try {
    const junit = path.join(scratch, "junit.xml");
    // The `./` and the `=` keep a name that starts with a dash from being read as a flag.
    const file = `.${path.sep}${path.basename(testFile)}`;
    const args = ["test", file, "--exact", `-k=${name}`, "--message-format", "json", "--junit", junit];
    const child = spawn(polyasm, args, { cwd, signal, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);

    const messages = parseMessages(stderr, cwd);
    const output = stdout + messages.map(({ line }) => `${line}\n`).join("");
    if (child.exitCode === 0) return { verdict: "passed", problems: [], output };

    const errors = messages.filter(({ isError }) => isError);
    // A failure's report has its source lines and its calls, where the JSON message has one long line.
    const report = failureReport(await readFile(junit, "utf8").catch(() => ""));
    if (report) {
      return {
        verdict: "failed",
        problems: [{ text: report, place: errors[0]?.place }],
        output: `${stdout}${report}\n\n`,
      };
    }
    const problems =
      errors.length > 0 ? errors : [{ text: stderr.trim() || "polyasm ended without a verdict.", place: undefined }];
    return { verdict: "errored", problems, output };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
