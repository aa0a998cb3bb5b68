// How the editor starts `abridge mcp` for its own chat.
import path from 'node:path';
import * as vscode from 'vscode';
import { version } from '../../../../package.json';
import { foldersOfWindow } from '../../../features/abridge/vscode/git-extension.ts';
import { gitPath } from '../../../features/abridge/vscode/hosts.ts';
import { neverSent } from '../../../features/refine/vscode/settings.ts';

export async function serverDefinitions(commandPath: string): Promise<vscode.McpStdioServerDefinition[]> {
  const folders = vscode.workspace.isTrusted ? await foldersOfWindow() : [];
  if (folders.length === 0) return [];
  const args = [
    ...folders.map((folder) => `--folder=${folder}`),
    ...[...new Set(folders.flatMap(neverSent))].map((glob) => `--never-send=${glob}`),
  ];
  const git = gitPath();
  const env = {
    // The editor's own runtime, so that Node need not be installed.
    ELECTRON_RUN_AS_NODE: '1',
    ...(path.isAbsolute(git) && { PATH: [path.dirname(git), process.env.PATH].join(path.delimiter) }),
  };
  return [
    new vscode.McpStdioServerDefinition('Abridge', process.execPath, [commandPath, 'mcp', ...args], env, version),
  ];
}
