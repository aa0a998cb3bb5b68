// The little that Abridge uses of the built-in Git extension, which may be turned off.
import * as vscode from 'vscode';

interface GitApi {
  readonly state: 'uninitialized' | 'initialized';
  readonly onDidChangeState: vscode.Event<unknown>;
  readonly git: { readonly path: string };
  readonly repositories: readonly { readonly rootUri: vscode.Uri }[];
}

interface GitExports {
  readonly enabled: boolean;
  getAPI(version: 1): GitApi;
}

const MAX_WAIT_MS = 3000;

function gitExtension(): vscode.Extension<GitExports> | undefined {
  return vscode.extensions.getExtension<GitExports>('vscode.git');
}

/** The git that the editor found, which on Windows and macOS need not be on PATH. */
export function gitFoundByEditor(): string | undefined {
  const extension = gitExtension();
  return extension?.isActive && extension.exports.enabled ? extension.exports.getAPI(1).git.path : undefined;
}

export async function repositoriesFoundByEditor(): Promise<string[]> {
  const exports = await gitExtension()
    ?.activate()
    .then(undefined, () => undefined);
  if (!exports?.enabled) return [];
  const api = exports.getAPI(1);
  if (api.state === 'uninitialized') {
    await new Promise<void>((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        listener.dispose();
        resolve();
      };
      const timer = setTimeout(finish, MAX_WAIT_MS);
      const listener = api.onDidChangeState(finish);
    });
  }
  return api.repositories.map(({ rootUri }) => rootUri.fsPath);
}

/** Its repositories, outermost first, or else its folders. */
export async function foldersOfWindow(): Promise<string[]> {
  const found = await repositoriesFoundByEditor();
  if (found.length > 0) return found.sort((a, b) => a.length - b.length);
  return vscode.workspace.workspaceFolders?.flatMap(({ uri }) => (uri.scheme === 'file' ? uri.fsPath : [])) ?? [];
}
