// The views and documents that a window may ask for before any command has run, as when it restores its tabs.
// Every window loads this file, so it imports nothing but ids and types.
import * as vscode from 'vscode';
import { PANEL_VIEW, SCHEME, TEXT_SCHEME, TREE_VIEW } from './ids.ts';
import type { TreeNode } from './tree/nodes.ts';
import type { StartNode } from './tree/start.ts';

/** The parts of the product that answer those requests. */
export interface ContentProviders {
  readonly tree: Pick<vscode.TreeDataProvider<TreeNode | StartNode>, 'getTreeItem' | 'getChildren'>;
  readonly panel: vscode.WebviewViewProvider;
  readonly files: Pick<vscode.FileSystemProvider, 'stat' | 'readFile'>;
  readonly documents: vscode.TextDocumentContentProvider;
}

/** The handles through which the product updates what was registered here. */
export interface EntryPoints {
  readonly treeView: vscode.TreeView<TreeNode | StartNode>;
  readonly treeChanged: vscode.EventEmitter<undefined>;
  readonly filesChanged: vscode.EventEmitter<vscode.FileChangeEvent[]>;
}

export function registerEntryPoints(context: vscode.ExtensionContext, load: () => ContentProviders): EntryPoints {
  const treeChanged = new vscode.EventEmitter<undefined>();
  const treeView = vscode.window.createTreeView<TreeNode | StartNode>(TREE_VIEW, {
    treeDataProvider: {
      onDidChangeTreeData: treeChanged.event,
      getTreeItem: (node) => load().tree.getTreeItem(node),
      getParent: (node) => node.parent,
      getChildren: (node) => load().tree.getChildren(node),
    },
    showCollapseAll: true,
    manageCheckboxStateManually: true,
  });
  // A reading diff comes from a file system, since a content provider would normalise its line ends.
  const filesChanged = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const files: vscode.FileSystemProvider = {
    onDidChangeFile: filesChanged.event,
    stat: (uri) => load().files.stat(uri),
    readFile: (uri) => load().files.readFile(uri),
    readDirectory: () => [],
    watch: () => vscode.Disposable.from(),
    createDirectory: refuseWrite,
    writeFile: refuseWrite,
    delete: refuseWrite,
    rename: refuseWrite,
  };
  context.subscriptions.push(
    treeView,
    vscode.window.registerWebviewViewProvider(
      PANEL_VIEW,
      { resolveWebviewView: (...args) => load().panel.resolveWebviewView(...args) },
      // Without this, the view is blank for a while each time another has been in front.
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.workspace.registerFileSystemProvider(SCHEME, files, { isCaseSensitive: true, isReadonly: true }),
    vscode.workspace.registerTextDocumentContentProvider(TEXT_SCHEME, {
      provideTextDocumentContent: (...args) => load().documents.provideTextDocumentContent(...args),
    }),
  );
  return { treeView, treeChanged, filesChanged };
}

function refuseWrite(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
