// The Testing view.

import * as vscode from "vscode";

import type { Server } from "../server";
import { debugTests, runTests } from "./runs";
import { TestTree } from "./tree";

export function registerTests(server: Server): vscode.Disposable {
  const controller = vscode.tests.createTestController("polyasm", "polyasm");
  const { Run, Debug } = vscode.TestRunProfileKind;
  controller.createRunProfile("Run", Run, (request, token) => runTests(controller, request, token), true);
  controller.createRunProfile("Debug", Debug, (request, token) => debugTests(controller, request, token), true);
  return vscode.Disposable.from(controller, new TestTree(controller, server));
}
