// Build, run and test as tasks.

import * as path from "node:path";

import * as vscode from "vscode";

import { activeProgramFile, chooseProgram } from "./active";
import { findPolyasm, requirePolyasm } from "./binary";
import { debugProgram } from "./debug";
import { PROJECT_FILES, TEST_FILES, invocation, isProject } from "./program";
import { targetSetting } from "./settings";

const TYPE = "polyasm";
const GROUPS: Partial<Record<string, vscode.TaskGroup>> = {
  build: vscode.TaskGroup.Build,
  test: vscode.TaskGroup.Test,
};

interface Definition extends vscode.TaskDefinition {
  command: string;
  /** A project file or a source. */
  path?: string;
  args?: string[];
}

export function registerTasks(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.tasks.registerTaskProvider(TYPE, { provideTasks, resolveTask }),
    vscode.commands.registerCommand("polyasm.run", runProgram),
  );
}

async function provideTasks(): Promise<vscode.Task[]> {
  // VS Code asks whenever it lists anyone's tasks, so a missing program draws no message here.
  const polyasm = vscode.workspace.isTrusted && findPolyasm();
  const folders = vscode.workspace.workspaceFolders;
  if (!polyasm || !folders) return [];

  const projects = (await vscode.workspace.findFiles(PROJECT_FILES)).map((uri) => uri.fsPath);
  const active = activeProgramFile();
  const tasks = [...new Set(active ? [active, ...projects] : projects)].flatMap((file) => {
    const commands = isProject(file) ? ["build", "run", "test"] : ["build", "run"];
    return commands.map((command) => programTask(polyasm, command, file));
  });

  // Test files need no project.
  for (const folder of folders) {
    if (projects.some((file) => path.dirname(file) === folder.uri.fsPath)) continue;
    const tests = await vscode.workspace.findFiles(new vscode.RelativePattern(folder, TEST_FILES), undefined, 1);
    if (tests.length > 0) tasks.push(createTask(polyasm, { type: TYPE, command: "test" }, folder));
  }
  return tasks;
}

function resolveTask(task: vscode.Task): vscode.Task | undefined {
  const polyasm = requirePolyasm();
  const folder = typeof task.scope === "object" ? task.scope : vscode.workspace.workspaceFolders?.[0];
  return polyasm ? createTask(polyasm, task.definition as Definition, folder) : undefined;
}

async function runProgram(): Promise<void> {
  // Tasks need a folder, so a window that has none shows the run in the debug console.
  if (!vscode.workspace.workspaceFolders) return debugProgram({ noDebug: true });
  const polyasm = requirePolyasm();
  if (!polyasm) return;
  const program = await chooseProgram();
  if (program) await vscode.tasks.executeTask(programTask(polyasm, "run", program.file, program.target));
}

/** Its path is relative where it can be, since VS Code copies the definition into tasks.json. */
function programTask(polyasm: string, command: string, file: string, target?: string): vscode.Task {
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file));
  return createTask(
    polyasm,
    { type: TYPE, command, path: vscode.workspace.asRelativePath(file, false) },
    folder,
    target,
  );
}

function createTask(
  polyasm: string,
  definition: Definition,
  folder: vscode.WorkspaceFolder | undefined,
  target = targetSetting(),
): vscode.Task {
  const { command, path: file, args: moreArgs = [] } = definition;
  const root = folder?.uri.fsPath;
  const { cwd, args } = file ? invocation(path.resolve(root ?? "", file), target, root) : { cwd: root, args: [] };
  const execution = new vscode.ProcessExecution(polyasm, [command, "--message-format", "short", ...args, ...moreArgs], {
    cwd,
  });

  const subject = file && isProject(file) ? path.dirname(file) : file;
  const name = subject && subject !== "." ? `${command} ${subject}` : command;
  const task = new vscode.Task(definition, folder ?? vscode.TaskScope.Workspace, name, TYPE, execution, "$polyasm");
  task.group = GROUPS[command];
  // A running program reads its keys from the terminal.
  task.presentationOptions = { clear: true, focus: command === "run" };
  return task;
}
