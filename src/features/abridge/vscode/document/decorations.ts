import * as vscode from 'vscode';
import { isOnSide, SIDES } from '../../../../core/diff/model.ts';
import { displayOf, hintText, remarkText, type Stretch } from '../../../../core/reading/display.ts';
import { changedWords } from '../../../../core/reading/emphasis.ts';
import type { ReadingRow } from '../../../../core/reading/layout.ts';
import { GONE_LABEL } from '../../../../core/reading/news.ts';
import { diffLineOf } from '../../../../core/reading/text.ts';
import { factsOn } from '../../../provenance/vscode/hover.ts';
import type { ReviewState } from '../../../review/review-store.ts';
import { describeProgress } from '../../../review/text/progress.ts';
import { stopAt, stopsIn } from '../../../review/vscode/stops.ts';
import type { Review } from '../review.ts';
import type { Reviews } from '../reviews.ts';
import type { Editors, OpenDocument } from './editors.ts';
import type { ReadingDocument } from './reading-document.ts';
import { createStyles, type StyleName } from './styles.ts';

/** Each line number costs the editor a style rule, so only rows near the screen are painted. */
const ROWS_AROUND_SCREEN = 150;
const ROWS_BEFORE_REPAINT = 50;
const READ = '✓ read';
const GONE_PREFIX: Stretch = [0, `! ${GONE_LABEL}`.length];
const NO_BREAK_SPACE = '\u00a0';

type Paint = (style: StyleName, stretch?: Stretch, renderOptions?: vscode.DecorationInstanceRenderOptions) => void;

interface Painted {
  readonly rendered: ReadingDocument;
  readonly state: ReviewState;
  readonly provenance: Review['provenance'];
  readonly rows: ReadonlySet<number>;
}

export function registerDecorations(editors: Editors, reviews: Reviews): vscode.Disposable {
  const styles = createStyles();
  const painted = new WeakMap<vscode.TextEditor, Painted>();

  const update = (editor: vscode.TextEditor): void => {
    const open = editors.lookUp(editor.document);
    if (!open) return;
    const before = painted.get(editor);
    const isCovered = (row: number): boolean =>
      before?.rendered === open.rendered &&
      before.state === open.review.state &&
      before.provenance === open.review.provenance &&
      before.rows.has(row);
    if (before && [...rowsNearScreen(editor, ROWS_BEFORE_REPAINT)].every(isCovered)) return;
    const rows = rowsNearScreen(editor, ROWS_AROUND_SCREEN);
    painted.set(editor, {
      rendered: open.rendered,
      state: open.review.state,
      provenance: open.review.provenance,
      rows,
    });
    const decorations = decorate(open, editor.document, rows);
    for (const [name, style] of Object.entries(styles)) editor.setDecorations(style, decorations.get(name) ?? []);
  };
  const updateAll = (): void => vscode.window.visibleTextEditors.forEach(update);

  updateAll();
  return vscode.Disposable.from(
    ...Object.values(styles),
    reviews.onDidProgress(updateAll),
    vscode.window.onDidChangeVisibleTextEditors(updateAll),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => update(textEditor)),
    vscode.workspace.onDidChangeTextDocument(updateAll),
  );
}

function rowsNearScreen({ visibleRanges, document }: vscode.TextEditor, margin: number): Set<number> {
  const rows = new Set<number>();
  for (const { start, end } of visibleRanges.length > 0 ? visibleRanges : [new vscode.Range(0, 0, 0, 0)]) {
    const last = Math.min(end.line + margin, document.lineCount - 1);
    for (let row = Math.max(0, start.line - margin); row <= last; row++) rows.add(row);
  }
  return rows;
}

function decorate(
  open: OpenDocument,
  document: vscode.TextDocument,
  rows: Iterable<number>,
): Map<string, vscode.DecorationOptions[]> {
  const decorations = new Map<string, vscode.DecorationOptions[]>();
  for (const index of rows) {
    const { length } = document.lineAt(index).text;
    const paint: Paint = (style, [start, end] = [0, length], renderOptions) => {
      const decoration = { range: new vscode.Range(index, start, index, end), renderOptions };
      if (!decorations.get(style)?.push(decoration)) decorations.set(style, [decoration]);
    };
    const row = open.rendered.rows[index];
    if (row) paintRow(open, row, index, paint);
    else if (open.rendered.dividers.has(index)) paint('divider');
    else if (index < open.rendered.preambleLength) paint('quiet');
    const { progress, isRead } = progressAt(open.review, row);
    if (isRead) paint('read');
    const endings = { progress, ...(row && remarksAt(open.review, row)) };
    for (const style of ['progress', 'odd', 'example', 'hint'] as const) {
      const contentText = endings[style];
      if (contentText) paint(style, [length, length], { after: { contentText } });
    }
  }
  return decorations;
}

function remarksAt(review: Review, row: ReadingRow): Partial<Record<'odd' | 'example' | 'hint', string>> {
  if (row.kind !== 'hunk') {
    const odd = [remarkText(row, 'odd'), row.kind === 'line' && citedAt(review, row.row.line)].filter(Boolean);
    return { odd: odd.join('  '), example: remarkText(row, 'example'), hint: hintText(row) };
  }
  const [grave, mild] = [factsOn(review, row.hunk, 'grave'), factsOn(review, row.hunk, 'mild')];
  const odd = [review.abridged.asides.labels.get(row.hunk.hunk) ?? [], grave.map((fact) => `⚠ ${fact}`)].flat();
  return { odd: odd.join(' '), example: mild.join(' · '), hint: hintText(row) };
}

/** Only where a citation starts. */
function citedAt({ state: { cited } }: Review, line: number): string | undefined {
  const claims = cited.get(line)?.filter((claim) => !cited.get(line - 1)?.includes(claim));
  return claims?.length ? `⚠ cited by a model against ${claims.join(', ')}` : undefined;
}

/** A heading says how much is read, and the rows under it grow fainter. */
function progressAt(review: Review, row: ReadingRow | undefined): { progress?: string; isRead?: boolean } {
  const { read } = review.state;
  if (!row || row.kind === 'envelope' || read.size === 0) return {};
  if (row.kind === 'file') {
    const stops = stopsIn(review, row.entry);
    const done = new Set(stops.filter((stop) => read.has(stop)));
    return {
      progress: done.size === 0 ? '' : done.size === stops.length ? READ : describeProgress({ stops, read: done }),
    };
  }
  const stop = stopAt(review, { entry: row.entry, line: diffLineOf(row) });
  const isRead = !!stop && read.has(stop);
  return row.kind === 'hunk' ? { progress: isRead ? READ : '' } : { isRead };
}

function paintRow({ review, rendered }: OpenDocument, row: ReadingRow, index: number, paint: Paint): void {
  if (row.kind === 'file') return paint('file');
  const numbers = SIDES.map((side) => (row.kind === 'line' && isOnSide(row.row, side) ? String(row.row[side]) : ''));
  const contentText = numbers
    .map((number) => number.padStart(rendered.numberWidth, NO_BREAK_SPACE) + NO_BREAK_SPACE)
    .join('');
  paint('numbers', [0, 0], { before: { contentText } });

  const isGoneLine = rendered.gone.quoted.has(index);
  if (isGoneLine || rendered.gone.listed.has(index)) {
    paint('gone');
    return paint('goneText', isGoneLine ? GONE_PREFIX : undefined);
  }
  if (row.kind === 'hunk' || row.kind === 'envelope') paint('quiet');
  if (row.kind === 'marker') {
    paint('marker');
    paint('markerText');
  }
  if (row.kind !== 'line') return;

  const { hunk } = row.hunk;
  const { kind } = row.row;
  const afterMarker = ([start, end]: Stretch): Stretch => [start + 1, end + 1];
  for (const mark of displayOf(hunk, row.row, row.text).marks) paint('unseen', afterMarker(mark));
  if (review.abridged.omissionAt(row.row) && !review.folding.full) paint('expanded');
  if (kind === 'context') return;
  paint(kind);
  for (const words of row.text === row.row.text ? changedWords(hunk, row.row) : [])
    paint(`${kind}Words`, afterMarker(words));
}
