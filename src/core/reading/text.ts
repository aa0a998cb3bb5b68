// Writes the reading diff as plain text. Rows of the diff start with +, - or a space, and Abridge's own never do.
import { sumBy } from '../common/collections.ts';
import { count, keepEnd } from '../common/words.ts';
import { escapeLabel } from '../diff/escape.ts';
import { isChange, isOnSide, MARKERS, type Row, type Side } from '../diff/model.ts';
import type { AbridgedDiff, FilePart } from './abridged-diff.ts';
import { describeOmission, describePart, describeStatus, signedCounts } from './describe.ts';
import { countRows, type FileEntry } from './inventory.ts';
import { layOut, type Gap, type ReadingRow } from './layout.ts';

/** A run of text rows and the run of diff lines that they show, one for one. Both are 1-based. */
export type Origin = readonly [row: number, diffLine: number, length: number];

export interface ReadingText {
  readonly lines: readonly string[];
  readonly origin: readonly Origin[];
}

const MAX_SYMBOL_LENGTH = 60;

export function toText(abridged: AbridgedDiff, includes: (entry: FileEntry) => boolean = () => true): ReadingText {
  const lines: string[] = [];
  const origin: [number, number, number][] = [];
  const add = (text: string, diffLine?: number): void => {
    lines.push(text);
    if (diffLine === undefined) return;
    const last = origin.at(-1);
    if (last && last[0] + last[2] === lines.length && last[1] + last[2] === diffLine) last[2]++;
    else origin.push([lines.length, diffLine, 1]);
  };
  let symbolAbove: string | undefined;
  for (const row of layOut(abridged)) {
    if (row.kind !== 'envelope' && !includes(row.entry)) continue;
    if (row.kind === 'file') symbolAbove = undefined;
    add(renderRow(abridged, row, symbolAbove), findDiffLine(row));
    if (row.kind === 'hunk') symbolAbove = row.symbol;
    if (row.kind !== 'line') continue;
    if (row.row.noNewline) add(abridged.diff.lines[row.row.line] ?? '', row.row.line + 1);
    for (const { text } of row.remarks) add(`^ ${escapeLabel(text)}`);
  }
  return { lines, origin };
}

export function joinGaps([first, ...rest]: readonly [Gap, ...Gap[]]): Gap {
  return { ...first, rows: [...first.rows, ...rest.flatMap(({ rows }) => rows)] };
}

export function findDiffLine(row: ReadingRow): number | undefined {
  if (row.kind === 'line' || row.kind === 'note') return row.row.line;
  if (row.kind === 'marker') return row.gap.rows[0].line;
  if (row.kind === 'hunk') return row.hunk.hunk.span.start;
  if (row.kind === 'envelope' || row.kind === 'raw') return row.line;
  return row.entry.file.span?.start;
}

function renderRow(abridged: AbridgedDiff, row: ReadingRow, symbolAbove: string | undefined): string {
  switch (row.kind) {
    case 'envelope':
      return `# ${row.text}`;
    case 'file':
      return fileHeading(abridged, row.part);
    case 'fact':
      return `! ${row.text}`;
    case 'raw':
    case 'note':
      return row.text;
    case 'hunk': {
      const { symbol } = row;
      const name = symbol && symbol !== symbolAbove ? ` ${escapeLabel(keepEnd(symbol, MAX_SYMBOL_LENGTH))}` : '';
      const label = abridged.asides.labels.get(row.hunk.hunk);
      return `@@ -${renderRange(row.rows, 'old')} +${renderRange(row.rows, 'new')} @@${name}${label ? ` ${label}` : ''}`;
    }
    case 'marker':
      return `~ ${describeGapSize(row.gap)} ${describeOmission(row.gap.omission)}`;
    case 'line':
      return MARKERS[row.row.kind] + row.text;
  }
}

function fileHeading(abridged: AbridgedDiff, part: FilePart): string {
  const { entry, hunks, place } = part;
  const isSpacing = (row: Row): boolean => isChange(row) && abridged.omissionAt(row)?.form === 'spacing';
  const blanks = sumBy(hunks, ({ hunk }) => hunk.rows.filter(isSpacing).length);
  const parts = [
    describeStatus(entry.file),
    signedCounts(part),
    blanks > 0 && `${blanks} blank folded`,
    describePart(place),
  ].filter(Boolean);
  return `=== ${escapeLabel(entry.file.path)}${parts.length > 0 ? ` (${parts.join(', ')})` : ''}`;
}

/** As in a unified diff: an empty range names the line before it, and a count of one is implied. */
function renderRange(rows: readonly Row[], side: Side): string {
  const length = rows.filter((row) => isOnSide(row, side)).length;
  const start = rows[0]?.[side] ?? 1;
  return length === 1 ? `${start}` : `${length === 0 ? start - 1 : start},${length}`;
}

export function describeGapSize({ omission, rows }: Gap): string {
  if (omission.form === 'elide') return 'shortened';
  return rows.some(isChange) ? signedCounts(countRows(rows)) : count(rows.length, 'line');
}
