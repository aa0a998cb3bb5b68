// Changes how much of a review is on show, and how.
import * as vscode from 'vscode';
import { splitRuns } from '../../../../core/common/collections.ts';
import { refuse } from '../../../../core/common/errors.ts';
import { count } from '../../../../core/common/words.ts';
import { fileRows, spanLines, type Row, type Span } from '../../../../core/diff/model.ts';
import { nextNewLine } from '../../../../core/reading/context.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { ReadingRow } from '../../../../core/reading/layout.ts';
import { findCodeColumn } from '../document/reading-document.ts';
import type { Editors } from '../reviews/editors.ts';
import { AS_FOLDED, toAnchor, type Review } from '../reviews/review.ts';
import type { SharedServices } from '../services.ts';
import { closeTabs } from '../workbench/documents.ts';
import { showStatus } from '../workbench/window.ts';
import type { CursorTarget, ReviewPosition } from './target.ts';

const LINES_PER_STEP = 10;

export function toggleFullDiff(review: Review, editors: Editors): Promise<void> {
  return editors.update(review, { folding: { ...review.folding, full: !review.folding.full, collapsed: [] } });
}

/** Unlike the full diff, this keeps the markers and leaves out the context that nothing needs. */
export function expandAll(review: Review, editors: Editors): Promise<void> {
  const ids = review.abridged.omissions.flatMap(({ id, form }) => (form === 'spacing' ? [] : id));
  return editors.setExpanded(review, ids, true);
}

export function collapseAll(review: Review, editors: Editors): Promise<void> {
  return editors.update(review, { folding: AS_FOLDED });
}

export async function toggleSideBySide({ review, anchor: here }: ReviewPosition, editors: Editors): Promise<void> {
  const isSideBySide = !editors.isSideBySide(review);
  const first = review.findNextUnread() ?? review.visibleItems[0];
  const anchor = here ?? (first && toAnchor(first)) ?? refuse('Put the cursor in a file first.');
  await editors.show(review, anchor, { isSideBySide });
  if (!isSideBySide) await closeTabs(review.key, 'side by side');
}

/** Shows some more lines above or below the passage at the cursor. */
export async function showMore(
  target: CursorTarget,
  where: 'above' | 'below',
  services: SharedServices,
): Promise<void> {
  const { review, entry } = target;
  const rows = listPassageRows(target);
  const [first, last] = [rows[0], rows.at(-1)];
  if (!first || !last) refuse('Put the cursor in a hunk first.');
  await review.loadSources([entry.index], services.hosts.for(review.folder));
  const start = where === 'above' ? Math.max(1, first.new - LINES_PER_STEP) : nextNewLine(last);
  const end = where === 'above' ? first.new - 1 : start + LINES_PER_STEP - 1;
  if (await addContext(review, entry, { start, end }, services.editors)) return;
  const isKnown = !!review.sources.get(entry.index)?.length;
  showStatus(isKnown ? `the file has no more lines ${where}.` : 'only the lines in the diff are known.');
}

/** Shows the whole function at the cursor. Asked again, it shows what that is in. */
export async function showEnclosing({ review, entry, row }: CursorTarget, services: SharedServices): Promise<void> {
  const host = services.hosts.for(review.folder);
  await review.loadSources([entry.index], host);
  const lines = review.sources.get(entry.index) ?? [];
  if (!row) refuse('Put the cursor on a line of code first.');
  if (lines.length === 0) refuse('Only the lines in the diff are known, so there is no more to show.');
  const spans = [{ start: row.new, end: row.new }];
  const around = await host.analyzer.listDeclarations({ path: entry.file.path, source: lines.join('\n'), spans });
  for (const span of around.toReversed()) if (await addContext(review, entry, span, services.editors)) return;
  showStatus(around.length > 0 ? 'all of it is shown.' : 'this line is in no function or type.');
}

/** Resolves to false, and changes nothing, if no line would be new. */
async function addContext(review: Review, entry: FileEntry, span: Span, editors: Editors): Promise<boolean> {
  const { folding } = review;
  const onShow = listFileRows(review, entry).flatMap(listDiffRows);
  const shown = new Set(onShow.flatMap((row) => (row.kind === 'removed' ? [] : row.new)));
  const inHunks = new Set(fileRows(entry.file).flatMap((row) => (row.kind === 'removed' ? [] : row.new)));
  const exists = (line: number): boolean => inHunks.has(line) || line <= (review.sources.get(entry.index)?.length ?? 0);
  if (!spanLines(span).some((line) => exists(line) && !shown.has(line))) return false;
  await editors.update(review, {
    folding: { ...folding, context: [...folding.context, { file: entry.index, ...span }] },
  });
  return true;
}

/** Lists the lines that follow one another without a break around the target, folded ones included. */
function listPassageRows({ review, entry, row }: CursorTarget): Row[] {
  const isTarget = (each: Row): boolean => each.line === row?.line && each.new === row.new;
  const passage = splitRuns(listFileRows(review, entry), (_, { kind }) => kind !== 'hunk' && kind !== 'file').find(
    (rows) => rows.some((each) => (each.kind === 'hunk' ? each.rows : listDiffRows(each)).some(isTarget)),
  );
  return passage?.flatMap(listDiffRows).sort((a, b) => a.new - b.new) ?? [];
}

function listFileRows(review: Review, entry: FileEntry): ReadingRow[] {
  return review
    .getDocument(entry)
    .rows.flatMap((row) => (row && row.kind !== 'envelope' && row.entry === entry ? row : []));
}

function listDiffRows(row: ReadingRow): readonly Row[] {
  if (row.kind === 'marker') return row.gap.omission.form === 'apart' ? [] : row.gap.rows;
  return row.kind === 'line' ? [row.row] : [];
}

/** Copies the selected code with no margin, marks, headings or markers. Any other text is copied as it is. */
export async function copyCode(editors: Editors): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const rendered = editor && editors.lookUp(editor.document)?.rendered;
  if (!editor || !rendered) return;
  const column = findCodeColumn(rendered);
  const code: string[] = [];
  let folded = 0;
  for (const { start, end, isEmpty } of editor.selections.toSorted((a, b) => a.start.compareTo(b.start))) {
    for (let index = start.line; index <= end.line; index++) {
      const row = rendered.rows[index];
      const from = index === start.line && !isEmpty ? Math.max(column, start.character) : column;
      const to = index === end.line && !isEmpty ? end.character : Infinity;
      if (row?.kind === 'marker' && !row.gap.open && to > column) folded += row.gap.rows.length;
      if (row?.kind !== 'line' || to < column) continue;
      const { text } = editor.document.lineAt(index);
      // A whole line is taken from the diff, where no character is spelled out or left out.
      code.push(from === column && to >= text.length ? row.row.text.replace(/\r$/, '') : text.slice(from, to));
    }
  }
  if (code.length === 0) return vscode.commands.executeCommand('editor.action.clipboardCopyAction');
  await vscode.env.clipboard.writeText(code.join('\n'));
  if (folded > 0) showStatus(`copied without ${count(folded, 'folded line')}.`);
}
