import { flatMap } from '../common/collections.ts';

/** Lines of the diff or of a file: 1-based and inclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export type Side = 'old' | 'new';
export const SIDES: readonly Side[] = ['old', 'new'];

export type RowKind = 'context' | 'added' | 'removed';

/** One source line inside a hunk. */
export interface Row {
  readonly kind: RowKind;
  /** Its line in the diff. */
  readonly line: number;
  /** Its line in each file. On the side that lacks it, the line that it comes before. */
  readonly old: number;
  readonly new: number;
  /** Without the marker and the line feed. A carriage return stays. */
  readonly text: string;
  /** The diff's next line is `\ No newline at end of file`. */
  readonly noNewline: boolean;
}

export interface Hunk {
  /** Its diff lines, from the `@@` header on. */
  readonly span: Span;
  /** What the header says after the second `@@`. */
  readonly heading: string;
  readonly rows: readonly Row[];
}

export type FileStatus = 'added' | 'deleted' | 'modified' | 'renamed' | 'copied' | 'typechange' | 'conflicted';

export interface FileSide {
  readonly mode?: string;
  /** A git object id, which a patch may abbreviate. */
  readonly blob?: string;
  /** Set if the blob is not UTF-8, and the rows were decoded from this encoding. */
  readonly encoding?: string;
}

export interface DiffFile {
  /** Null for a conflicted path that the diff has no section for. */
  readonly span: Span | null;
  readonly path: string;
  /** Null unless the file was renamed or copied. */
  readonly oldPath: string | null;
  readonly status: FileStatus;
  readonly old: FileSide;
  readonly new: FileSide;
  readonly content: 'text' | 'binary' | 'submodule' | 'summary' | 'unsupported';
  /** Why the section cannot be abridged. */
  readonly problem?: string;
  readonly hunks: readonly Hunk[];
}

export interface Diff {
  /** Every line, without its line feed. `encodeText` gives its bytes back. */
  readonly lines: readonly string[];
  readonly endsWithNewline: boolean;
  readonly files: readonly DiffFile[];
  /** Text outside any file, such as a commit message. */
  readonly envelopes: readonly Span[];
}

/** Whole files, by blob id. */
export type Sources = ReadonlyMap<string, Uint8Array>;

export const MARKERS: Readonly<Record<RowKind, string>> = { context: ' ', added: '+', removed: '-' };

export function isChange(row: Row): boolean {
  return row.kind !== 'context';
}

export function isBlank(row: Row): boolean {
  return /^[ \t]*\r?$/.test(row.text);
}

/** Returns the side that a row is read on, which is the old one only for a removed row. */
export function rowSide(row: Row): Side {
  return row.kind === 'removed' ? 'old' : 'new';
}

export function isOnSide(row: Row, side: Side): boolean {
  return row.kind === 'context' || rowSide(row) === side;
}

export function fileRows(file: DiffFile): Row[] {
  return flatMap(file.hunks, (hunk) => hunk.rows);
}

export function sidePath(file: DiffFile, side: Side): string {
  return side === 'old' ? (file.oldPath ?? file.path) : file.path;
}

/** False for a symbolic link or a submodule, whose "lines" are not source. */
export function isRegularFile(file: DiffFile): boolean {
  return SIDES.every((side) => file[side].mode?.startsWith('100') ?? true);
}

export function sliceLines(diff: Diff, span: Span): string[] {
  return diff.lines.slice(span.start - 1, span.end);
}

export function diffText({ lines, endsWithNewline }: Diff): string {
  return lines.join('\n') + (endsWithNewline ? '\n' : '');
}

/** Joins ascending line numbers into spans. */
export function toSpans(lines: Iterable<number>): Span[] {
  const spans: { start: number; end: number }[] = [];
  for (const line of lines) {
    const last = spans.at(-1);
    if (last?.end === line - 1) last.end = line;
    else spans.push({ start: line, end: line });
  }
  return spans;
}

export function contains(span: Span, line: number): boolean {
  return span.start <= line && line <= span.end;
}

export function spanLines({ start, end }: Span): number[] {
  return Array.from({ length: end - start + 1 }, (_, offset) => start + offset);
}
