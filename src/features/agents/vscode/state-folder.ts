import path from 'node:path';
import * as vscode from 'vscode';
import { digest } from '../../../core/common/digest.ts';

/** Where this workspace's listener keeps its state. The folder's name stands for the workspace. */
export function agentStateFolder(storage: vscode.Uri): string | undefined {
  const uri = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  return uri && path.join(storage.fsPath, 'agents', digest(uri.path).slice(0, 16));
}
