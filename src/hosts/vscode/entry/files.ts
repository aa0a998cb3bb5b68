// Abridge's documents, which a window may ask for as it restores its tabs.
import * as vscode from 'vscode';
import { SCHEME, TEXT_SCHEME } from '../../../features/abridge/vscode/ids.ts';
import type { Product } from '../product.ts';

export type FilesChanged = (uris: readonly vscode.Uri[]) => void;

/** A reading diff comes from a file system, since a content provider would normalise its line ends. */
export function registerFiles(product: () => Product): vscode.Disposable & { readonly changed: FilesChanged } {
  const changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const files: vscode.FileSystemProvider = {
    onDidChangeFile: changes.event,
    stat: (uri) => product().files.stat(uri),
    readFile: (uri) => product().files.readFile(uri),
    readDirectory: () => [],
    watch: () => vscode.Disposable.from(),
    createDirectory: readOnly,
    writeFile: readOnly,
    delete: readOnly,
    rename: readOnly,
  };
  const registered = vscode.Disposable.from(
    changes,
    vscode.workspace.registerFileSystemProvider(SCHEME, files, { isCaseSensitive: true, isReadonly: true }),
    vscode.workspace.registerTextDocumentContentProvider(TEXT_SCHEME, {
      provideTextDocumentContent: (uri) => product().documents.textOf(uri),
    }),
  );
  const changed: FilesChanged = (uris) =>
    changes.fire(uris.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
  return Object.assign(registered, { changed });
}

function readOnly(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
