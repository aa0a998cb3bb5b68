// Registers each way into Abridge, and loads the rest only when one is used. Most windows never review anything.
import fs from 'node:fs';
import * as vscode from 'vscode';
import { agentStateFolder } from '../../features/agents/vscode/state-folder.ts';
import { registerChat } from './entry/chat.ts';
import { registerFiles } from './entry/files.ts';
import { registerViews } from './entry/views.ts';
import type { Product } from './product.ts';

interface Manifest {
  readonly commands: readonly { readonly command: string }[];
  readonly languageModelTools: readonly { readonly name: string }[];
}

let started: Product | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { commands, languageModelTools } = (context.extension.packageJSON as { contributes: Manifest }).contributes;
  const product = (): Product => {
    if (started) return started;
    standIns.dispose();
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- no command may arrive between the two registrations
    const { start } = require(context.asAbsolutePath('dist/product.cjs')) as typeof import('./product.ts');
    return (started = start(context, { tree: views.tree, filesChanged: files.changed }));
  };
  const startIfWanted = (): void => {
    const agents = agentStateFolder(context.globalStorageUri);
    const offersAudits = vscode.workspace.getConfiguration('abridge').get('offerAuditAfterCommits');
    if (offersAudits || (agents && fs.existsSync(agents))) product();
  };
  const standIns = vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration(startIfWanted),
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, (...args: unknown[]) => {
        product();
        return vscode.commands.executeCommand(command, ...args);
      }),
    ),
  );
  const [views, files] = [registerViews(product), registerFiles(product)];
  const tools = languageModelTools.map(({ name }) => name);
  context.subscriptions.push(
    standIns,
    views,
    files,
    registerChat(product, tools, context.asAbsolutePath('dist/cli.cjs')),
  );
  startIfWanted();
}

export function deactivate(): Promise<unknown> | undefined {
  return started?.stop();
}
