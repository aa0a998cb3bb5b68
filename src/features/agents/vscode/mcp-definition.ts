// How the editor starts `abridge mcp` for its own chat.
import path from 'node:path';
import * as vscode from 'vscode';
import { version } from '../../../../package.json';
import { findGitPath, listRepositoriesOrFolders } from '../../abridge/vscode/workbench/git.ts';
import { readNeverSend } from '../../refine/vscode/settings.ts';

export async function defineMcpServers(context: vscode.ExtensionContext): Promise<vscode.McpStdioServerDefinition[]> {
  const folders = vscode.workspace.isTrusted ? await listRepositoriesOrFolders() : [];
  if (folders.length === 0) return [];
  const args = [
    context.asAbsolutePath('dist/cli.cjs'),
    'mcp',
    ...folders.map((folder) => `--folder=${folder}`),
    ...[...new Set(folders.flatMap(readNeverSend))].map((glob) => `--never-send=${glob}`),
  ];
  const git = findGitPath();
  const env = {
    // The server runs on the editor's own runtime, so that Node need not be installed.
    ELECTRON_RUN_AS_NODE: '1',
    ...(path.isAbsolute(git) && { PATH: [path.dirname(git), process.env.PATH].join(path.delimiter) }),
  };
  return [new vscode.McpStdioServerDefinition('Abridge', process.execPath, args, env, version)];
}
