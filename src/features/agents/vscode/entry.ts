// Offers the tools to the editor's own chat: as language model tools, and as an MCP server that it can start.
// Every window loads this file, so it imports almost nothing.
import path from 'node:path';
import * as vscode from 'vscode';
import { digest } from '../../../core/common/digest.ts';

export function registerChat(
  context: vscode.ExtensionContext,
  tools: readonly { readonly name: string }[],
  loadTool: (name: string) => vscode.LanguageModelTool<unknown>,
): void {
  // Some editors that are built on VS Code lack either API.
  const lm: Partial<typeof vscode.lm> = vscode.lm ?? {};
  const changed = new vscode.EventEmitter<void>();
  const registered = tools.map(({ name }) =>
    lm.registerTool?.(name, {
      prepareInvocation: (...args) => loadTool(name).prepareInvocation?.(...args),
      invoke: (...args) => loadTool(name).invoke(...args),
    }),
  );
  // Every window asks for the server's definition, so the answer does without the product.
  const server = lm.registerMcpServerDefinitionProvider?.('abridge', {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions: async () => (await import('./mcp-definition.ts')).defineMcpServers(context),
  });
  context.subscriptions.push(
    ...[...registered, server].filter((each) => !!each),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('abridge.neverSend')) changed.fire();
    }),
  );
}

/** Returns where this workspace's listener keeps its state. The folder's name stands for the workspace. */
export function findAgentStateFolder({ globalStorageUri }: vscode.ExtensionContext): string | undefined {
  const uri = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  return uri && path.join(globalStorageUri.fsPath, 'agents', digest(uri.path).slice(0, 16));
}
