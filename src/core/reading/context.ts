// Unchanged lines from beyond a diff, which the reader has asked to see around a hunk.
import { contains, type Row, type Span } from '../diff/model.ts';
import type { FileEntry, HunkEntry } from './inventory.ts';

export interface FileContext {
  /** Lines of the new file. */
  readonly spans: readonly Span[];
  /** The whole new file. It is empty if only the hunks are known. */
  readonly lines: readonly string[];
}

export function isInContext(row: Pick<Row, 'new'>, context: FileContext | undefined): boolean {
  return !!context?.spans.some((span) => contains(span, row.new));
}

export function nextNewLine(row: Row): number {
  return row.new + Number(row.kind !== 'removed');
}

/** Gives nothing unless `first` begins its hunk. */
export function listLinesAbove(entry: FileEntry, hunk: HunkEntry, first: Row, context?: FileContext): Row[] {
  if (!context || first !== hunk.hunk.rows[0]) return [];
  const end = entry.hunks[entry.hunks.indexOf(hunk) - 1]?.hunk.rows.at(-1);
  const limit = end ? nextNewLine(end) : 1;
  return listLines(hunk, context, first.old - first.new, first.new - 1, -1, (line) => line >= limit).reverse();
}

/** Gives nothing unless `last` ends its hunk. */
export function listLinesBelow(entry: FileEntry, hunk: HunkEntry, last: Row, context?: FileContext): Row[] {
  if (!context || last !== hunk.hunk.rows.at(-1)) return [];
  const limit = entry.hunks[entry.hunks.indexOf(hunk) + 1]?.hunk.rows[0]?.new ?? Infinity;
  const shift = last.old + Number(last.kind !== 'added') - nextNewLine(last);
  return listLines(hunk, context, shift, nextNewLine(last), 1, (line) => line < limit);
}

function listLines(
  { hunk }: HunkEntry,
  context: FileContext,
  shift: number,
  from: number,
  step: 1 | -1,
  isFree: (line: number) => boolean,
): Row[] {
  const rows: Row[] = [];
  for (let line = from; isFree(line) && isInContext({ new: line }, context); line += step) {
    const text = context.lines[line - 1];
    if (text === undefined) break;
    rows.push({ kind: 'context', line: hunk.span.start, old: line + shift, new: line, text, noNewline: false });
  }
  return rows;
}
