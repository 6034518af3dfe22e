// The polyasm program for this window, and what the user is told when there is none.

import { homedir } from "node:os";

import * as vscode from "vscode";

import { locate } from "./locate";
import { pathSetting } from "./settings";

export function findPolyasm(): string | undefined {
  return locate({
    setting: pathSetting(),
    searchPath: process.env.PATH ?? "",
    home: homedir(),
    workspaceFolders: (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
    isTrusted: vscode.workspace.isTrusted,
  });
}

/** The program for a task, a test or a debug session. If it is missing or may not run, the user is told. */
export function requirePolyasm(): string | undefined {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showErrorMessage("polyasm builds, runs and debugs only in a trusted workspace.");
    return undefined;
  }
  const polyasm = findPolyasm();
  if (!polyasm) void explainMissing();
  return polyasm;
}

export async function explainMissing(): Promise<void> {
  const setting = pathSetting();
  const problem = setting
    ? `The setting polyasm.path is "${setting}", which is no program.`
    : "polyasm is not on the PATH.";
  const advice =
    'To install it, run "cargo install --locked --path ." in the folder of its source. Or set polyasm.path to the program.';
  const choice = await vscode.window.showErrorMessage(`${problem} ${advice}`, "Open Settings", "Try Again");
  if (choice === "Open Settings") await vscode.commands.executeCommand("workbench.action.openSettings", "polyasm.path");
  if (choice === "Try Again") await vscode.commands.executeCommand("polyasm.restartServer");
}
