// Starts `polyasm dap`, and fills in what a launch configuration leaves out.

import * as path from "node:path";

import * as vscode from "vscode";

import { chooseProgram } from "./active";
import { requirePolyasm } from "./binary";
import { invocation, isProject } from "./program";

const TYPE = "polyasm";

interface Launch extends vscode.DebugConfiguration {
  args?: string[];
  cwd?: string;
  testFile?: string;
  test?: string;
  /** More keys, as percent-encoded JSON. VS Code would expand a `${...}` in a test's name or path if it saw one. */
  verbatim?: string;
}

const DEFAULT_LAUNCH: Launch = { type: TYPE, request: "launch", name: TYPE };

export function registerDebugger(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.debug.registerDebugConfigurationProvider(TYPE, {
      // With no launch.json, the configuration comes empty.
      resolveDebugConfiguration: (_, launch) => (requirePolyasm() ? { ...DEFAULT_LAUNCH, ...launch } : undefined),
      resolveDebugConfigurationWithSubstitutedVariables: complete,
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
      createDebugAdapterDescriptor() {
        const polyasm = requirePolyasm();
        return polyasm ? new vscode.DebugAdapterExecutable(polyasm, ["dap"]) : undefined;
      },
    }),
    vscode.commands.registerCommand("polyasm.debug", () => debugProgram()),
  );
}

export async function debugProgram(options?: vscode.DebugSessionOptions): Promise<void> {
  await vscode.debug.startDebugging(undefined, { ...DEFAULT_LAUNCH }, options);
}

export function testLaunch(testFile: string, test: string): vscode.DebugConfiguration {
  const keys = { name: test, testFile, test, cwd: path.dirname(testFile) };
  return { ...DEFAULT_LAUNCH, verbatim: encodeURIComponent(JSON.stringify(keys)) };
}

async function complete(
  folder: vscode.WorkspaceFolder | undefined,
  { verbatim, ...launch }: Launch,
): Promise<Launch | undefined> {
  if (verbatim) return { ...launch, ...(JSON.parse(decodeURIComponent(verbatim)) as Partial<Launch>) };
  if (launch.args || launch.testFile || launch.cwd) {
    return { ...launch, cwd: path.resolve(folder?.uri.fsPath ?? "", launch.cwd ?? "") };
  }
  const program = await chooseProgram(folder);
  if (!program) return undefined;
  const root = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(program.file))?.uri.fsPath;
  const { cwd, args } = invocation(program.file, program.target, root);
  const name =
    launch.name === DEFAULT_LAUNCH.name ? path.basename(isProject(program.file) ? cwd : program.file) : launch.name;
  return { ...launch, name, cwd, args };
}
