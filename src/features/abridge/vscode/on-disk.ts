import * as vscode from 'vscode';
import type { DiffFile } from '../../../core/diff/model.ts';
import { decodeText } from '../../../core/diff/text.ts';
import type { Review } from './review.ts';

/** Undefined for a patch or a bare repository. */
export function uriOnDisk({ reading }: Review, { path }: DiffFile): vscode.Uri | undefined {
  const root = reading.capture.repository?.workTree;
  return root === undefined ? undefined : vscode.Uri.joinPath(vscode.Uri.file(root), path);
}

/** Unsaved edits count as a change. Line ends do not, since git may convert them. */
export async function stillHolds(uri: vscode.Uri, captured: Uint8Array): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.find((each) => each.isDirty && each.uri.toString() === uri.toString());
  const current = unsaved?.getText() ?? (await vscode.workspace.fs.readFile(uri).then(decodeText, () => undefined));
  return current?.replaceAll('\r\n', '\n') === decodeText(captured).replaceAll('\r\n', '\n');
}
