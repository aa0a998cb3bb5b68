// The boxes that comments are typed in. An extension sees only their text, until one is submitted.
import * as vscode from 'vscode';
import type { Review } from '../../../abridge/vscode/reviews/review.ts';
import { isReadingUri } from '../../../abridge/vscode/workbench/documents.ts';
import { flushMessages } from '../../../abridge/vscode/workbench/events.ts';

export const BOX_SCHEME = 'comment';
export const CONTROLLER_ID = 'abridge';
const MAX_EDIT_ATTEMPTS = 20;

/**
 * A box's document outlives the box, whether it was saved or discarded, so only boxes on screen count. The exception is
 * a review that is out of sight, whose drafts the editor holds with no box.
 */
export function hasUnsavedComment({ key, state }: Review): boolean {
  const saved = new Set(['', ...state.threads.flatMap(({ comments }) => comments.map(({ body }) => body.trim()))]);
  const onScreen = vscode.window.visibleTextEditors.map(({ document }) => document);
  const documents = onScreen.some(({ uri }) => isReadingUri(uri, key)) ? onScreen : vscode.workspace.textDocuments;
  return documents.some((each) => each.uri.scheme === BOX_SCHEME && !saved.has(each.getText().trim()));
}

/** An empty box counts too, while it has the keyboard. */
export function isWritingComment(review: Review): boolean {
  return vscode.window.activeTextEditor?.document.uri.scheme === BOX_SCHEME || hasUnsavedComment(review);
}

/** Returns the editor's id for the thread of one of our boxes. The id stays the same when the box is drawn again. */
export function parseThreadId({ uri }: vscode.TextDocument): string | undefined {
  if (uri.scheme !== BOX_SCHEME || uri.authority !== CONTROLLER_ID) return undefined;
  return /"commentThreadId":"([^"]+)"/.exec(uri.path)?.[1];
}

/** The name of a reply's box holds its thread's id, whereas that of a new comment's box holds a number. */
export function isForNewThread({ uri }: vscode.TextDocument): boolean {
  return /-\d+\.md\?/.test(uri.path);
}

/**
 * Has the editor submit the box that has the keyboard, which is the only way to learn its thread and its line. The
 * command that receives this probe must never finish, or the editor would empty the box. Resolves once it has been called.
 */
export async function submitProbe(box: vscode.TextEditor): Promise<void> {
  const padding = new vscode.Range(0, 0, 0, 1);
  const noUndoStop = { undoStopBefore: false, undoStopAfter: false };
  // The editor submits no empty box.
  const isPadded =
    box.document.getText() === '' && (await box.edit((edit) => edit.insert(padding.start, ' '), noUndoStop));
  if (vscode.window.activeTextEditor === box) await vscode.commands.executeCommand('editor.action.submitComment');
  // The editor first reports the thread's range and then calls the command.
  await flushMessages();
  if (!isPadded) return;
  // An edit fails if a key arrives meanwhile.
  for (let attempt = 0; attempt < MAX_EDIT_ATTEMPTS; attempt++) {
    if (!box.document.getText().startsWith(' ') || (await box.edit((edit) => edit.delete(padding), noUndoStop))) return;
  }
}
