// The two views that can be opened before any command has run.
import * as vscode from 'vscode';
import { PANEL_VIEW, TREE_VIEW } from '../../../features/abridge/vscode/ids.ts';
import type { TreeNode } from '../../../features/abridge/vscode/tree/nodes.ts';
import type { Product } from '../product.ts';

export interface Tree {
  readonly view: vscode.TreeView<TreeNode>;
  readonly redraw: () => void;
}

export function registerViews(product: () => Product): vscode.Disposable & { readonly tree: Tree } {
  const changed = new vscode.EventEmitter<undefined>();
  const view = vscode.window.createTreeView<TreeNode>(TREE_VIEW, {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (node) => product().tree.itemOf(node),
      getParent: (node) => node.parent,
      getChildren: (node) => product().tree.childrenOf(node),
    },
    showCollapseAll: true,
    manageCheckboxStateManually: true,
  });
  const panel = vscode.window.registerWebviewViewProvider(
    PANEL_VIEW,
    { resolveWebviewView: (webview) => product().panel.resolveWebviewView(webview) },
    // Or else it is blank for a while each time the Comments view has been in front.
    { webviewOptions: { retainContextWhenHidden: true } },
  );
  const tree = { view, redraw: () => changed.fire(undefined) };
  return Object.assign(vscode.Disposable.from(changed, view, panel), { tree });
}
