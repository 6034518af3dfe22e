// The language server, which is started again whenever another program may have become the right one.

import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  DocumentSymbolRequest,
  LanguageClient,
  State,
  TransportKind,
} from "vscode-languageclient/node";

import { explainMissing, findPolyasm } from "./binary";
import { LANGUAGES, PROJECT_FILES, TEST_FILES } from "./program";
import { targetSetting } from "./settings";

const DOCUMENTS = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ scheme, language }))),
  ...[PROJECT_FILES, TEST_FILES].map((pattern) => ({ scheme: "file", pattern })),
];

export interface NamedRange {
  name: string;
  range: vscode.Range;
}

export class Server {
  private readonly log = vscode.window.createOutputChannel("polyasm", { log: true });
  private readonly started = new vscode.EventEmitter<void>();
  private client: LanguageClient | undefined;
  /** Restarts queue up here, so that two never overlap. */
  private lastRestart = Promise.resolve();

  readonly onDidStart = this.started.event;

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(
      this.log,
      this.started,
      vscode.commands.registerCommand("polyasm.restartServer", () => this.restart()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (change.affectsConfiguration("polyasm.path")) await this.restart();
        else if (change.affectsConfiguration("polyasm.target")) await this.sendSettings();
      }),
    );
  }

  restart(): Promise<void> {
    this.lastRestart = this.lastRestart
      .then(() => this.stop())
      .then(() => this.start())
      .catch((error: unknown) => this.log.error(`The language server did not start: ${String(error)}`));
    return this.lastRestart;
  }

  async stop(): Promise<void> {
    const client = this.running();
    this.client = undefined;
    await client
      ?.dispose()
      .catch((error: unknown) => this.log.warn(`The language server did not stop well: ${String(error)}`));
  }

  /** The symbols of a file, open or not. There are none while no server runs. */
  async symbols(uri: vscode.Uri): Promise<NamedRange[]> {
    const client = this.running();
    if (!client) return [];
    const textDocument = { uri: client.code2ProtocolConverter.asUri(uri) };
    const symbols = await client.sendRequest(DocumentSymbolRequest.type, { textDocument });
    return (symbols ?? []).map((symbol) => ({
      name: symbol.name,
      range: client.protocol2CodeConverter.asRange("range" in symbol ? symbol.range : symbol.location.range),
    }));
  }

  private running(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  private async start(): Promise<void> {
    const command = findPolyasm();
    if (!command) {
      void explainMissing();
      return;
    }
    this.log.info(`Starting ${command}`);
    this.client = new LanguageClient(
      "polyasm",
      { command, args: ["lsp"], transport: TransportKind.stdio },
      {
        documentSelector: DOCUMENTS,
        initializationOptions: () => ({ defaultTarget: targetSetting() }),
        outputChannel: this.log,
      },
    );
    this.client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.started.fire();
    });
    await this.client.start();
  }

  private async sendSettings(): Promise<void> {
    const settings = { polyasm: { defaultTarget: targetSetting() ?? null } };
    await this.running()?.sendNotification(DidChangeConfigurationNotification.type, { settings });
  }
}
