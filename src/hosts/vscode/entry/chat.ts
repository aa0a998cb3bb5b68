// The tools, for the editor's own chat: as language model tools, and as an MCP server that it can start.
import * as vscode from 'vscode';
import type { Product } from '../product.ts';

export function registerChat(product: () => Product, tools: readonly string[], commandPath: string): vscode.Disposable {
  // Some editors that are built on VS Code lack either API.
  const lm: Partial<typeof vscode.lm> = vscode.lm ?? {};
  const changed = new vscode.EventEmitter<void>();
  const registered = tools.map((name) =>
    lm.registerTool?.(name, {
      prepareInvocation: (...args) =>
        product()
          .tool(name)
          .prepareInvocation?.(...args),
      invoke: (...args) =>
        product()
          .tool(name)
          .invoke(...args),
    }),
  );
  // Every window asks for this, so it does without the product.
  const server = lm.registerMcpServerDefinitionProvider?.('abridge', {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions: async () => (await import('./mcp-server.ts')).serverDefinitions(commandPath),
  });
  return vscode.Disposable.from(
    ...[...registered, server].flatMap((each) => each ?? []),
    changed,
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration('abridge.neverSend') && changed.fire(),
    ),
  );
}
