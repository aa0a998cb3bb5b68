// What the rules left of each file, as the model sees it. A piece's digest ignores where in the diff it lies.
import { splitRuns, sumBy } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import { truncate } from '../../core/common/words.ts';
import { escapeLabel, escapeLine } from '../../core/diff/escape.ts';
import { isBlank, isChange, MARKERS, type Row, type Span } from '../../core/diff/model.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { describeRemarks, describeStatus, signedCounts } from '../../core/reading/describe.ts';
import { countRows, type FileEntry, type HunkEntry } from '../../core/reading/inventory.ts';
import { MASK } from '../../core/secrets/find.ts';

export interface PieceLine {
  readonly text: string;
  /** The diff line at which it stands. */
  readonly at: number;
  /** Only a line that the model sees whole gets a number, and so can be folded. */
  readonly row?: Row;
}

export interface Piece {
  readonly entry: FileEntry;
  readonly heading: string;
  readonly lines: readonly PieceLine[];
  readonly span: Span;
  readonly bytes: number;
  readonly digest: string;
}

const MAX_LINE_LENGTH = 1000;
const SHOWN_OF_LONG_LINE = 200;
/** The same for every line, so that sizes do not depend on line numbers either. */
const NUMBER_BYTES = 7;

/** None for a file in which nothing is left to judge. */
export function piecesOf(leftovers: AbridgedDiff, entry: FileEntry, mostBytes: number): Piece[] {
  const { file } = entry;
  if (file.content !== 'text' || !file.span) return [];
  const status = describeStatus(file);
  const heading = `=== ${escapeLabel(file.path)}${status && ` (${status})`}`;
  const parts = split(
    entry.hunks.flatMap((hunk) => linesOfHunk(leftovers, hunk)),
    mostBytes - Buffer.byteLength(heading) - ' (in part)'.length,
  );
  const { start, end } = file.span;
  return parts.flatMap((lines, index) => {
    if (!lines.some(({ row }) => row && isJudged(row))) return [];
    const own = parts.length > 1 ? `${heading} (in part)` : heading;
    const span = {
      start: index === 0 ? start : (lines[0]?.at ?? start),
      end: (parts[index + 1]?.[0]?.at ?? end + 1) - 1,
    };
    const bytes = Buffer.byteLength(own) + sumBy(lines, bytesOf);
    return { entry, heading: own, lines, span, bytes, digest: digest(own, lines.map(({ text }) => text).join('\n')) };
  });
}

export function renderPiece({ heading, lines }: Piece): string {
  return [heading, ...lines.map(({ text, row }) => (row ? `${row.line}|${text}` : text))].join('\n');
}

export function isJudged(row: Row): boolean {
  return isChange(row) && !isBlank(row);
}

/** Reasons and remarks go without their details, which name lines and other files, withheld ones among them. */
function linesOfHunk(leftovers: AbridgedDiff, { hunk, symbol }: HunkEntry): PieceLine[] {
  if (!hunk.rows.some((row) => isJudged(row) && !leftovers.omissionAt(row))) return [];
  const runs = splitRuns(hunk.rows, (previous, next) => leftovers.omissionAt(previous) === leftovers.omissionAt(next));
  const lines = runs.flatMap((run, index): PieceLine[] => {
    const [omission, at] = [leftovers.omissionAt(run[0]), run[0].line];
    if (!omission) return run.flatMap((row) => shownLines(leftovers, row));
    if (omission.reason === 'blank') return [];
    if (run.some(isChange)) return [{ text: `~ ${signedCounts(countRows(run))} ${omission.reason}`, at }];
    return index === 0 || index === runs.length - 1 ? [] : [{ text: '~ unchanged', at }];
  });
  return [{ text: `@@ ${escapeLabel(truncate(symbol ?? '', 80))}`.trim(), at: hunk.span.start }, ...lines];
}

function shownLines(leftovers: AbridgedDiff, row: Row): PieceLine[] {
  const at = row.line;
  const text = MARKERS[row.kind] + escapeLine(row.text.slice(0, MAX_LINE_LENGTH + 1).replace(/\r$/, '')).text;
  if (text.length > MAX_LINE_LENGTH) return [{ text: `~ too long to fold: ${truncate(text, SHOWN_OF_LONG_LINE)}`, at }];
  if (text.includes(MASK)) return [{ text: `~ masked, so not to fold: ${text}`, at }];
  return [
    { text, at, row },
    ...describeRemarks(leftovers.remarksOn(row)).map((remark) => ({ text: remark, at: at + 1 })),
  ];
}

function bytesOf({ text }: PieceLine): number {
  return NUMBER_BYTES + Buffer.byteLength(text);
}

/** Cuts near the middle, at the outermost boundary. The text alone decides, so an edit elsewhere seldom moves a cut. */
function split(lines: readonly PieceLine[], mostBytes: number): (readonly PieceLine[])[] {
  if (lines.length < 2 || sumBy(lines, bytesOf) <= mostBytes) return [lines];
  let best = { index: lines.length >> 1, depth: Infinity, tie: '' };
  for (let index = Math.ceil(lines.length / 3); index <= (2 * lines.length) / 3; index++) {
    const { text = '', row } = lines[index] ?? {};
    const depth = text.startsWith('@@') ? -1 : row ? text.slice(1).search(/[^\s)\]}]|$/) : Infinity;
    if (depth > best.depth || (row && !/^.\s*[^\s)\]}]/.test(text))) continue;
    const tie = digest(text, lines[index + 1]?.text ?? '');
    if (depth < best.depth || tie < best.tie) best = { index, depth, tie };
  }
  return [...split(lines.slice(0, best.index), mostBytes), ...split(lines.slice(best.index), mostBytes)];
}
