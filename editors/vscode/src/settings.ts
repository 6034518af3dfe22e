import * as vscode from "vscode";

/** VS Code leaves out the value of an untrusted workspace, because package.json lists this setting as restricted. */
export function pathSetting(): string {
  return text("path") ?? "";
}

export function targetSetting(): string | undefined {
  return text("target");
}

/** A settings file can hold any JSON, whatever the schema says. */
function text(key: string): string | undefined {
  const value = vscode.workspace.getConfiguration("polyasm").get(key);
  return typeof value === "string" && value !== "" ? value : undefined;
}
