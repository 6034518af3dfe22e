// Runs or debugs the tests that the user chose, one after another.

import * as vscode from "vscode";

import { requirePolyasm } from "../binary";
import { testLaunch } from "../debug";
import { type Problem, runTest } from "./runner";

interface Test {
  item: vscode.TestItem;
  uri: vscode.Uri;
}

export async function runTests(
  controller: vscode.TestController,
  request: vscode.TestRunRequest,
  token: vscode.CancellationToken,
): Promise<void> {
  const polyasm = requirePolyasm();
  if (!polyasm) return;
  const run = controller.createTestRun(request);
  const abort = new AbortController();
  const listeners = [token, run.token].map((each) => each.onCancellationRequested(() => abort.abort()));
  const tests = chosenTests(controller, request);
  for (const { item } of tests) run.enqueued(item);
  for (const test of tests) {
    if (!abort.signal.aborted) await runOne(polyasm, test, run, abort.signal);
  }
  vscode.Disposable.from(...listeners).dispose();
  run.end();
}

export async function debugTests(
  controller: vscode.TestController,
  request: vscode.TestRunRequest,
  token: vscode.CancellationToken,
): Promise<void> {
  if (!requirePolyasm()) return;
  const run = controller.createTestRun(request);
  try {
    for (const test of chosenTests(controller, request)) {
      if (token.isCancellationRequested || run.token.isCancellationRequested || !(await debugOne(test, run))) break;
    }
  } finally {
    run.end();
  }
}

function chosenTests(controller: vscode.TestController, { include, exclude = [] }: vscode.TestRunRequest): Test[] {
  const items = (collection: vscode.TestItemCollection) => [...collection].map(([, item]) => item);
  const testsOf = (item: vscode.TestItem): Test[] => {
    if (exclude.includes(item) || !item.uri) return [];
    return item.parent ? [{ item, uri: item.uri }] : items(item.children).flatMap(testsOf);
  };
  return (include ?? items(controller.items)).flatMap(testsOf);
}

async function runOne(polyasm: string, { item, uri }: Test, run: vscode.TestRun, signal: AbortSignal): Promise<void> {
  run.started(item);
  try {
    const start = performance.now();
    const { verdict, problems, output } = await runTest(polyasm, uri.fsPath, item.id, signal);
    const duration = performance.now() - start;
    run.appendOutput(output.replaceAll(/\r?\n/g, "\r\n"), undefined, item);
    if (verdict === "passed") run.passed(item, duration);
    else run[verdict](item, problems.map(toMessage), duration);
  } catch (error) {
    if (signal.aborted) run.skipped(item);
    else run.errored(item, new vscode.TestMessage(String(error)));
  }
}

function toMessage({ text, place }: Problem): vscode.TestMessage {
  const message = new vscode.TestMessage(text);
  if (place)
    message.location = new vscode.Location(
      vscode.Uri.file(place.file),
      new vscode.Position(place.line - 1, place.column - 1),
    );
  return message;
}

/** Waits for the session's end, and tells whether it started. */
async function debugOne({ item, uri }: Test, run: vscode.TestRun): Promise<boolean> {
  const listeners: vscode.Disposable[] = [];
  const isOurs = ({ configuration }: vscode.DebugSession) =>
    configuration.testFile === uri.fsPath && configuration.test === item.id;
  const ended = new Promise<void>((resolve) => {
    listeners.push(
      vscode.debug.onDidTerminateDebugSession((session) => {
        if (isOurs(session)) resolve();
      }),
    );
  });
  try {
    const folder = vscode.workspace.getWorkspaceFolder(uri);
    // With `testRun`, VS Code ends the session when the run is cancelled.
    const hasStarted = await vscode.debug.startDebugging(folder, testLaunch(uri.fsPath, item.id), { testRun: run });
    if (hasStarted) await ended;
    return hasStarted;
  } finally {
    vscode.Disposable.from(...listeners).dispose();
  }
}
