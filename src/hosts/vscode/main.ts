// Registers each way into Abridge, and loads the rest only when one is used. Most windows never review anything.
import fs from 'node:fs';
import * as vscode from 'vscode';
import { registerEntryPoints } from '../../features/abridge/vscode/entry.ts';
import { SHOWN_AUDIT_KEY } from '../../features/abridge/vscode/ids.ts';
import { findAgentStateFolder, registerChat } from '../../features/agents/vscode/entry.ts';
import type { Product } from './product.ts';

interface Manifest {
  readonly commands: readonly { readonly command: string }[];
  readonly languageModelTools: readonly { readonly name: string }[];
}

let product: Product | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { commands, languageModelTools } = (context.extension.packageJSON as { contributes: Manifest }).contributes;
  const load = (): Product => {
    if (product) return product;
    stubs.dispose();
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- no command may arrive between the two registrations
    const { start } = require(context.asAbsolutePath('dist/product.cjs')) as typeof import('./product.ts');
    product = start(context, entryPoints);
    return product;
  };
  const loadForBackgroundWork = (): void => {
    const agents = findAgentStateFolder(context);
    const offersAudits = vscode.workspace.getConfiguration('abridge').get('offerAuditAfterCommits');
    if (offersAudits || context.workspaceState.get(SHOWN_AUDIT_KEY) || (agents && fs.existsSync(agents))) load();
  };
  const stubs = vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration(loadForBackgroundWork),
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, (...args: unknown[]) => {
        load();
        return vscode.commands.executeCommand(command, ...args);
      }),
    ),
  );
  context.subscriptions.push(stubs);
  const entryPoints = registerEntryPoints(context, load);
  registerChat(context, languageModelTools, (name) => load().chatTool(name));
  loadForBackgroundWork();
}

export function deactivate(): Promise<unknown> | undefined {
  return product?.stop();
}
