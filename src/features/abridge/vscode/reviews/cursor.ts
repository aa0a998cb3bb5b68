// Reads and moves the cursor and the scroll position of one editor.
import * as vscode from 'vscode';
import type { ReadingAnchor, ReadingDocument } from '../document/reading-document.ts';
import { rowRange } from '../workbench/documents.ts';

/** Where a cursor was in one rendering, so that it can be put back in the next. */
export interface Cursor {
  readonly rendered: ReadingDocument;
  readonly row: number;
  readonly anchor: ReadingAnchor | undefined;
  readonly isInView: boolean;
  /** For a reader who has scrolled away from the cursor, the first row that they see. */
  readonly top: ReadingAnchor | undefined;
}

export function readCursor(editor: vscode.TextEditor, rendered: ReadingDocument): Cursor {
  const row = editor.selection.active.line;
  const isInView = isCursorInView(editor);
  const findAnchor = (at: number): ReadingAnchor | undefined => rendered.rows[at] && rendered.findAnchor(at);
  const topRow = editor.visibleRanges[0]?.start.line;
  return {
    rendered,
    row,
    anchor: findAnchor(row),
    isInView,
    top: !isInView && topRow ? findAnchor(topRow) : undefined,
  };
}

function isCursorInView({ selection: { active }, visibleRanges }: vscode.TextEditor): boolean {
  return visibleRanges.some(({ start, end }) => start.line <= active.line && active.line <= end.line);
}

export function selectRow(editor: vscode.TextEditor, row: number, reveal: vscode.TextEditorRevealType): void {
  editor.selection = new vscode.Selection(row, 0, row, 0);
  editor.revealRange(editor.selection, reveal);
}

/** The editor leaves room above a row that it reveals, so the row to ask for lies that much lower. */
export function setTopRow(editor: vscode.TextEditor, topRow: number): void {
  const settings = vscode.workspace.getConfiguration('editor', editor.document);
  const sticky = settings.get('stickyScroll.enabled') ? settings.get('stickyScroll.maxLineCount', 0) : 0;
  const row = topRow > 0 ? topRow + Math.max(sticky, settings.get('cursorSurroundingLines', 0)) : 0;
  editor.revealRange(rowRange(row), vscode.TextEditorRevealType.AtTop);
}
