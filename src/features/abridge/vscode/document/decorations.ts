import * as vscode from 'vscode';
import { groupBy } from '../../../../core/common/collections.ts';
import { isOnSide, SIDES } from '../../../../core/diff/model.ts';
import { changedWords, type Stretch } from '../../../../core/reading/changed-words.ts';
import { displayLine } from '../../../../core/reading/display.ts';
import type { ReadingRow } from '../../../../core/reading/layout.ts';
import { GONE_LABEL } from '../../../../core/reading/news.ts';
import { findDiffLine } from '../../../../core/reading/text.ts';
import { listProvenanceFacts } from '../../../provenance/vscode/hover.ts';
import { LABEL_WIDTH, type OverviewRow } from '../../../reading/overview-rows.ts';
import { describeProgress } from '../../../review/text.ts';
import type { Editors, ReviewDocument } from '../reviews/editors.ts';
import type { Review } from '../reviews/review.ts';
import type { Reviews } from '../reviews/reviews.ts';
import { rowRange } from '../workbench/documents.ts';
import { isImageRow, toPartAnchor } from './reading-document.ts';

/** Each line number costs the editor a style rule, so only rows near the screen are painted. */
const ROWS_AROUND_SCREEN = 150;
const ROWS_BEFORE_REPAINT = 50;
const IMAGE_HINT = 'click to see the image';
const READ = '✓ read';
const GONE_PREFIX: Stretch = [0, `! ${GONE_LABEL}`.length];
const NO_BREAK_SPACE = '\u00a0';

type Style = vscode.DecorationRenderOptions;

const colour = (id: string): vscode.ThemeColor => new vscode.ThemeColor(id);
const QUIET = colour('abridge.quietForeground');
const OMISSION = colour('abridge.omissionForeground');
const WARNING = colour('editorWarning.foreground');
const background = (id: string): Style => ({ isWholeLine: true, backgroundColor: colour(`abridge.${id}Background`) });
const border = (borderColor: vscode.ThemeColor, borderWidth: string): Style => ({
  isWholeLine: true,
  borderStyle: 'solid',
  borderColor,
  borderWidth,
});
const words = (kind: string): Style => ({
  backgroundColor: colour(`diffEditor.${kind}TextBackground`),
  borderRadius: '2px',
  // High-contrast themes have a border and no background.
  outlineColor: colour(`diffEditor.${kind}TextBorder`),
  outlineStyle: 'dashed',
  outlineWidth: '1px',
});

const STYLES = {
  added: background('added'),
  removed: background('removed'),
  addedWords: words('inserted'),
  removedWords: words('removed'),
  file: { ...background('heading'), ...border(colour('abridge.headingBorder'), '1px 0') },
  quiet: { color: QUIET },
  divider: { ...border(QUIET, '0 0 1px'), color: QUIET, fontWeight: 'bold' },
  gone: { ...background('gone'), ...border(WARNING, '0 0 0 3px'), color: colour('editor.foreground') },
  bold: { fontWeight: 'bold' },
  link: { cursor: 'pointer' },
  marker: background('omission'),
  markerText: { color: OMISSION, cursor: 'pointer' },
  expanded: border(OMISSION, '0 0 0 2px'),
  invisible: { color: WARNING, outline: '1px solid', fontWeight: 'bold' },
  // With no width of their own, they lie over the row's margin.
  numbers: {
    before: { width: '0', color: colour('editorLineNumber.foreground'), fontStyle: 'normal', fontWeight: 'normal' },
  },
  warning: { after: { color: WARNING, margin: '0 0 0 3ch' } },
  note: { after: { color: OMISSION, fontStyle: 'italic', margin: '0 0 0 3ch' } },
  warningRow: { color: WARNING },
  noteRow: { color: OMISSION, fontStyle: 'italic' },
  read: { opacity: '0.6' },
  progress: { after: { color: colour('testing.iconPassed'), fontWeight: 'normal', margin: '0 0 0 3ch' } },
  hint: { after: { color: QUIET, fontStyle: 'italic', margin: '0 0 0 3ch' } },
} satisfies Record<string, Style>;

type Paint = (style: keyof typeof STYLES, stretch?: Stretch, options?: vscode.DecorationInstanceRenderOptions) => void;

export function registerDecorations(editors: Editors, reviews: Reviews): vscode.Disposable {
  const rangeBehavior = vscode.DecorationRangeBehavior.ClosedClosed;
  const types = Object.entries(STYLES).map(([name, style]) => ({
    name,
    type: vscode.window.createTextEditorDecorationType({ rangeBehavior, ...style }),
  }));
  const painted = new WeakMap<vscode.TextEditor, { inputs: unknown[]; rows: ReadonlySet<number> }>();

  const update = (editor: vscode.TextEditor): void => {
    const open = editors.lookUp(editor.document);
    if (!open) return;
    const inputs = [open.rendered, open.review.state, open.review.provenance];
    const before = painted.get(editor);
    const isCurrent = before?.inputs.every((input, index) => input === inputs[index]);
    if (isCurrent && [...listRowsNearScreen(editor, ROWS_BEFORE_REPAINT)].every((row) => before?.rows.has(row))) return;
    const rows = listRowsNearScreen(editor, ROWS_AROUND_SCREEN);
    painted.set(editor, { inputs, rows });
    const byStyle = groupBy(decorate(open, editor.document, rows), ({ style }) => style);
    for (const { name, type } of types) editor.setDecorations(type, byStyle.get(name) ?? []);
  };
  const updateAll = (): void => vscode.window.visibleTextEditors.forEach(update);

  updateAll();
  return vscode.Disposable.from(
    ...types.map(({ type }) => type),
    reviews.onDidUpdate(updateAll),
    vscode.window.onDidChangeVisibleTextEditors(updateAll),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => update(textEditor)),
    vscode.workspace.onDidChangeTextDocument(updateAll),
  );
}

function listRowsNearScreen({ visibleRanges, document }: vscode.TextEditor, margin: number): Set<number> {
  const rows = new Set<number>();
  for (const { start, end } of visibleRanges.length > 0 ? visibleRanges : [rowRange(0)]) {
    const last = Math.min(end.line + margin, document.lineCount - 1);
    for (let row = Math.max(0, start.line - margin); row <= last; row++) rows.add(row);
  }
  return rows;
}

type Decoration = vscode.DecorationOptions & { readonly style: string };

function decorate(open: ReviewDocument, document: vscode.TextDocument, rows: Iterable<number>): Decoration[] {
  const decorations: Decoration[] = [];
  for (const index of rows) {
    const { length } = document.lineAt(index).text;
    const row = open.rendered.rows[index];
    const margin = row && row.kind !== 'file' ? open.rendered.margin : 0;
    const paint: Paint = (style, [start, end] = [margin, length], renderOptions) => {
      decorations.push({ style, range: new vscode.Range(index, start, index, end), renderOptions });
    };
    const overviewRow = open.rendered.overview.get(index);
    if (row) paintRow(open, row, index, paint);
    else if (overviewRow) paintOverviewRow(overviewRow, length, paint);
    else if (open.rendered.dividers.has(index)) paint('divider');
    else if (index < open.rendered.preambleLength) paint('quiet');
    if (!row) continue;
    const { progress, isRead } = findProgress(open.review, row);
    if (isRead) paint('read');
    const endings = {
      progress,
      ...(row.kind === 'hunk' && describeHunk(open.review, row)),
      hint: isImageRow(row) ? IMAGE_HINT : '',
    };
    for (const style of ['progress', 'warning', 'note', 'hint'] as const) {
      const contentText = endings[style];
      if (contentText) paint(style, [length, length], { after: { contentText } });
    }
  }
  return decorations;
}

/** The row's text follows the mark of a comment. */
function paintOverviewRow({ item, toggles }: OverviewRow, length: number, paint: Paint): void {
  const labelEnd = item || toggles ? '# '.length + LABEL_WIDTH : length;
  paint('quiet', [0, 1]);
  paint('bold', [1, labelEnd]);
  if (item?.target ?? toggles) paint(item ? 'link' : 'markerText', [labelEnd, length]);
}

function describeHunk(review: Review, row: ReadingRow & { kind: 'hunk' }): { warning: string; note: string } {
  const failures = listProvenanceFacts(review, row.hunk, 'failures').map((fact) => `⚠ ${fact}`);
  const warnings = [review.abridged.asides.labels.get(row.hunk.hunk) ?? [], failures].flat();
  return { warning: warnings.join(' '), note: listProvenanceFacts(review, row.hunk, 'gaps').join(' · ') };
}

/** A heading says how much is read, and the rows under it grow fainter. */
function findProgress(review: Review, row: ReadingRow): { progress?: string; isRead?: boolean } {
  const { read } = review.state;
  if (row.kind === 'envelope' || read.size === 0) return {};
  if (row.kind === 'file') {
    const items = review.listItemsToMark(toPartAnchor(row.part));
    const done = new Set(items.filter((item) => read.has(item)));
    if (done.size === 0) return {};
    return { progress: done.size === items.length ? READ : describeProgress({ items, read: done }) };
  }
  const item = review.findItem({ entry: row.entry, line: findDiffLine(row) });
  const isRead = !!item && read.has(item);
  return row.kind === 'hunk' ? { progress: isRead ? READ : '' } : { isRead };
}

function paintRow({ review, rendered }: ReviewDocument, row: ReadingRow, index: number, paint: Paint): void {
  if (row.kind === 'file') return paint('file');
  const shift = (by: number, [start, end]: Stretch): Stretch => [start + by, end + by];
  const isGoneLine = rendered.gone.quoted.has(index);
  if (isGoneLine || rendered.gone.listed.has(index)) {
    paint('gone');
    return paint('bold', isGoneLine ? shift(rendered.margin, GONE_PREFIX) : undefined);
  }
  if (row.kind === 'hunk' || row.kind === 'envelope') paint('quiet');
  if (row.kind === 'note') paint(row.text.startsWith('⚠') ? 'warningRow' : 'noteRow');
  if (row.kind === 'marker') {
    paint('marker');
    paint('markerText');
  }
  if (row.kind !== 'line') return;

  const numbers = (rendered.side ? [rendered.side] : SIDES).map((side) =>
    isOnSide(row.row, side) ? String(row.row[side]) : '',
  );
  const padded = numbers.map((number) => number.padStart(rendered.numberWidth, NO_BREAK_SPACE) + NO_BREAK_SPACE);
  paint('numbers', [0, 0], { before: { contentText: padded.join('') } });

  const { hunk } = row.hunk;
  const { kind } = row.row;
  const skipMarker = (stretch: Stretch): Stretch => shift(rendered.margin + 1, stretch);
  for (const mark of displayLine(row.entry.file, hunk, row.row, row.text).marks) paint('invisible', skipMarker(mark));
  if (review.folding.expanded.includes(review.abridged.omissionAt(row.row)?.id ?? '') && !review.folding.full)
    paint('expanded');
  // The diff editor paints its own columns.
  if (kind === 'context' || rendered.side) return;
  paint(kind);
  if (row.text !== row.row.text) return;
  for (const stretch of changedWords(row.entry.file, hunk, row.row)) paint(`${kind}Words`, skipMarker(stretch));
}
