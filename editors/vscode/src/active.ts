// The program that the user means by "run" or "debug".

import * as path from "node:path";

import * as vscode from "vscode";

import { LANGUAGES, TARGETS, findProject, needsTarget } from "./program";
import { targetSetting } from "./settings";

export interface Program {
  /** A project file, or a source that has none. */
  file: string;
  target: string | undefined;
}

/** The active file's project, or else that file if it is a source, or else the project of `folder`. */
export function activeProgramFile(folder = vscode.workspace.workspaceFolders?.[0]): string | undefined {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.uri.scheme === "file") {
    const project = findProject(path.dirname(document.fileName));
    if (project) return project;
    if (LANGUAGES.includes(document.languageId)) return document.fileName;
  }
  return folder && findProject(folder.uri.fsPath);
}

/** Asks for the target if nothing tells it. Gives nothing if there is no program, or the user declines. */
export async function chooseProgram(folder?: vscode.WorkspaceFolder): Promise<Program | undefined> {
  const file = activeProgramFile(folder);
  if (!file) {
    void vscode.window.showErrorMessage(
      "There is no program to run. Open a saved source, or a file of a project that has a polyasm.toml.",
    );
    return undefined;
  }
  if (!needsTarget(file)) return { file, target: undefined };
  const target = targetSetting() ?? (await askTarget(file));
  return target ? { file, target } : undefined;
}

async function askTarget(file: string): Promise<string | undefined> {
  const targets = Object.entries(TARGETS).map(([label, description]) => ({ label, description }));
  const choice = await vscode.window.showQuickPick(targets, {
    title: `Which machine is ${path.basename(file)} for?`,
    placeHolder: "The setting polyasm.target, or a polyasm.toml, answers this for good",
    matchOnDescription: true,
  });
  return choice?.label;
}
