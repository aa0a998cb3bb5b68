// The boxes that comments are typed in. An extension sees only their text, until one is submitted.
import * as vscode from 'vscode';
import type { Review } from '../../../abridge/vscode/review.ts';
import { isReadingOf } from '../../../abridge/vscode/uris.ts';

export const BOX_SCHEME = 'comment';
export const CONTROLLER = 'abridge';
const MAX_EDIT_ATTEMPTS = 20;

/**
 * A box's text outlives it, whether it was saved or discarded. So only boxes on screen count, unless the review is out
 * of sight, where the editor holds its drafts with no box.
 */
export function hasUnsavedComment({ key, state }: Review): boolean {
  const saved = new Set(['', ...state.threads.flatMap(({ comments }) => comments.map(({ body }) => body.trim()))]);
  const onScreen = vscode.window.visibleTextEditors.map(({ document }) => document);
  const documents = onScreen.some(({ uri }) => isReadingOf(key, uri)) ? onScreen : vscode.workspace.textDocuments;
  return documents.some((each) => each.uri.scheme === BOX_SCHEME && !saved.has(each.getText().trim()));
}

/** Also while a box has the keyboard and no words yet. */
export function isWritingComment(review: Review): boolean {
  return vscode.window.activeTextEditor?.document.uri.scheme === BOX_SCHEME || hasUnsavedComment(review);
}

/** The editor's id for the thread of one of our boxes. It stays the same when the box is drawn again. */
export function threadIdOf({ uri }: vscode.TextDocument): string | undefined {
  if (uri.scheme !== BOX_SCHEME || uri.authority !== CONTROLLER) return undefined;
  return /"commentThreadId":"([^"]+)"/.exec(uri.path)?.[1];
}

/** A reply's box has its thread's id in its name, and a new comment's a number. */
export function isForNewThread({ uri }: vscode.TextDocument): boolean {
  return /-\d+\.md\?/.test(uri.path);
}

/**
 * Has the editor submit the box that has the keyboard, which is the only way to learn its thread and its line. The
 * command that receives it must never finish, or the editor would empty the box. Resolves once it has been called.
 */
export async function submitForShow(box: vscode.TextEditor): Promise<void> {
  const [start, next] = [new vscode.Position(0, 0), new vscode.Position(0, 1)];
  const quietly = { undoStopBefore: false, undoStopAfter: false };
  // The editor submits no empty box.
  let isPadded = box.document.getText() === '' && (await box.edit((edit) => edit.insert(start, ' '), quietly));
  if (vscode.window.activeTextEditor === box) await vscode.commands.executeCommand('editor.action.submitComment');
  // The editor first reports the thread's range and then calls the command.
  await roundTrips();
  // An edit fails if a key arrives meanwhile.
  for (let attempt = 0; isPadded && attempt < MAX_EDIT_ATTEMPTS && box.document.getText().startsWith(' '); attempt++)
    isPadded = !(await box.edit((edit) => edit.delete(new vscode.Range(start, next)), quietly));
}

/** Messages keep their order, so the editor has then had our answers and sent what follows from them. */
export async function roundTrips(): Promise<void> {
  for (let trip = 0; trip < 2; trip++) await vscode.commands.executeCommand('noop');
}
