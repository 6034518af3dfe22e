// Keeps an item for each test file, and under it one for each test. The language server reads the files.

import * as vscode from "vscode";

import { TEST_FILES } from "../program";
import type { Server } from "../server";

export class TestTree implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly controller: vscode.TestController,
    private readonly server: Server,
  ) {
    // A folder that is moved or deleted draws one event, and none for the files in it.
    const anyFile = vscode.workspace.createFileSystemWatcher("**", false, true, false);
    const testFiles = vscode.workspace.createFileSystemWatcher(TEST_FILES, true, false, true);
    controller.refreshHandler = () => this.loadAll();
    this.subscriptions = [
      anyFile,
      testFiles,
      anyFile.onDidCreate((uri) => this.add(uri)),
      anyFile.onDidDelete((uri) => this.remove(uri)),
      testFiles.onDidChange((uri) => this.load(uri)),
      server.onDidStart(() => this.loadAll()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.loadAll()),
      vscode.workspace.onDidOpenTextDocument((document) => this.loadDocument(document)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.loadDocument(document)),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async loadAll(): Promise<void> {
    const open = vscode.workspace.textDocuments.map((document) => document.uri).filter(isTestFile);
    const files = new Map(
      [...(await vscode.workspace.findFiles(TEST_FILES)), ...open].map((uri) => [uri.toString(), uri]),
    );
    for (const [id] of this.controller.items) {
      if (!files.has(id)) this.controller.items.delete(id);
    }
    await Promise.all([...files.values()].map((uri) => this.load(uri)));
  }

  private async loadDocument({ uri }: vscode.TextDocument): Promise<void> {
    if (isTestFile(uri)) await this.load(uri);
  }

  private async add(uri: vscode.Uri): Promise<void> {
    const files = (await isFolder(uri))
      ? await vscode.workspace.findFiles(new vscode.RelativePattern(uri, TEST_FILES))
      : [uri];
    await Promise.all(files.filter(isTestFile).map((file) => this.load(file)));
  }

  private remove(uri: vscode.Uri): void {
    const gone = uri.toString();
    for (const [id] of this.controller.items) {
      if (id === gone || id.startsWith(`${gone}/`)) this.controller.items.delete(id);
    }
  }

  private async load(uri: vscode.Uri): Promise<void> {
    const file = this.controller.items.get(uri.toString()) ?? this.addFileItem(uri);
    try {
      // While a table is being copied, two have one name. Items must differ.
      const tests = new Map((await this.server.symbols(uri)).map(({ name, range }) => [name, range]));
      file.children.replace(
        [...tests].map(([name, range]) => Object.assign(this.controller.createTestItem(name, name, uri), { range })),
      );
      file.error = undefined;
    } catch (error) {
      file.error = String(error);
    }
  }

  private addFileItem(uri: vscode.Uri): vscode.TestItem {
    const file = this.controller.createTestItem(uri.toString(), vscode.workspace.asRelativePath(uri), uri);
    this.controller.items.add(file);
    return file;
  }
}

function isTestFile(uri: vscode.Uri): boolean {
  return uri.scheme === "file" && uri.path.endsWith(".test.toml");
}

async function isFolder(uri: vscode.Uri): Promise<boolean> {
  try {
    return (await vscode.workspace.fs.stat(uri)).type === vscode.FileType.Directory;
  } catch {
    return false;
  }
}
