// From lines of a file in the workspace to the same lines in the snapshot, where a comment can stand.
import path from 'node:path';
import * as vscode from 'vscode';
import { refuse } from '../../../../core/common/errors.ts';
import { decodeText } from '../../../../core/diff/text.ts';
import type { Review } from '../../../abridge/vscode/review.ts';
import { toUri } from '../../../abridge/vscode/uris.ts';
import { anchorAt, follow } from '../../anchor.ts';

export async function openCaptured(
  review: Review,
  { document, selection }: vscode.TextEditor,
): Promise<vscode.TextEditor> {
  const root = review.reading.capture.repository?.workTree;
  const relative = root && document.uri.scheme === 'file' ? path.relative(root, document.uri.fsPath) : '..';
  if (relative.split(path.sep)[0] === '..' || path.isAbsolute(relative))
    refuse('This file is not in the repository under review.');
  const name = relative.split(path.sep).join('/');
  const uri = toUri({ kind: 'captured', review: review.key, path: name, side: 'new' }, `after/${name}`);
  const bytes = await Promise.resolve(vscode.workspace.fs.readFile(uri)).catch(() => undefined);
  const [here, captured] = [document.getText(), decodeText(bytes ?? new Uint8Array())].map((text) =>
    text.split(/\r?\n/),
  );
  const span = { start: selection.start.line + 1, end: selection.end.line + 1 };
  const lines = here?.join('\n') === captured?.join('\n') ? span : follow(captured ?? [], anchorAt(here ?? [], span));
  if (!bytes || !lines)
    refuse('The snapshot under review does not have these lines. Refresh it, or include uncommitted work.');
  return vscode.window.showTextDocument(uri, { selection: new vscode.Range(lines.start - 1, 0, lines.end - 1, 0) });
}
