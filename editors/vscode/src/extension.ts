import * as vscode from "vscode";

import { registerDebugger } from "./debug";
import { Server } from "./server";
import { registerTasks } from "./tasks";
import { registerTests } from "./testing";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new Server(context);
  context.subscriptions.push(registerDebugger(), registerTasks(), registerTests(server));
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
