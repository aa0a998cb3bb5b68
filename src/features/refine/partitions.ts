// What the rules left of each file, cut into pieces as the model sees them, and which pieces are sent together.
import { groupBy, splitRuns, sumBy } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import { truncate } from '../../core/common/words.ts';
import { escapeLabel, escapeLine } from '../../core/diff/escape.ts';
import { contains, isBlank, isChange, MARKERS, type Row, type Span } from '../../core/diff/model.ts';
import { namesakeFinder } from '../../core/fold/order/order.ts';
import { isTestPath } from '../../core/languages/paths.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { describeOmission, describeRemarks, describeStatus, signedCounts } from '../../core/reading/describe.ts';
import type { Move } from '../../core/reading/folds.ts';
import { countRows, type FileEntry, type HunkEntry } from '../../core/reading/inventory.ts';
import { MASK } from '../../core/secrets/find.ts';

interface PieceLine {
  readonly text: string;
  /** Its line in the diff. */
  readonly at: number;
  /** Only a line that the model sees whole gets a number, and so can be folded. */
  readonly row?: Row;
  /** It stands for lines that a rule folded, which a plan can unfold by `at`. */
  readonly isMarker?: boolean;
}

export interface FilePiece {
  readonly entry: FileEntry;
  readonly heading: string;
  readonly lines: readonly PieceLine[];
  readonly span: Span;
  readonly bytes: number;
  /** It does not depend on where in the diff the piece lies. */
  readonly digest: string;
}

const MAX_LINE_LENGTH = 1000;
const LONG_LINE_PREFIX = 200;
/** Every line number counts as this size, so that sizes do not depend on line numbers. */
const NUMBER_BYTES = 7;

/** Returns no pieces for a file in which nothing is left to judge. */
export function splitIntoPieces(leftovers: AbridgedDiff, entry: FileEntry, maxBytes: number): FilePiece[] {
  const { file } = entry;
  if (file.content !== 'text' || !file.span) return [];
  const status = describeStatus(file);
  const heading = `=== ${escapeLabel(file.path)}${status && ` (${status})`}`;
  const parts = splitAtBoundaries(
    entry.hunks.flatMap((hunk) => renderHunk(leftovers, hunk)),
    maxBytes - Buffer.byteLength(heading) - ' (in part)'.length,
  );
  const { start, end } = file.span;
  return parts.flatMap((lines, index) => {
    if (!lines.some(({ row, isMarker }) => isMarker ?? (row && isNonBlankChange(row)))) return [];
    const own = parts.length > 1 ? `${heading} (in part)` : heading;
    const span = {
      start: index === 0 ? start : (lines[0]?.at ?? start),
      end: (parts[index + 1]?.[0]?.at ?? end + 1) - 1,
    };
    const bytes = Buffer.byteLength(own) + sumBy(lines, measureLine);
    return { entry, heading: own, lines, span, bytes, digest: digest(own, lines.map(({ text }) => text).join('\n')) };
  });
}

export function renderPiece({ heading, lines }: FilePiece): string {
  const render = ({ text, at, row, isMarker }: PieceLine): string =>
    row ? `${at}|${text}` : isMarker ? `${text} (o:${at})` : text;
  return [heading, ...lines.map(render)].join('\n');
}

export function isNonBlankChange(row: Row): boolean {
  return isChange(row) && !isBlank(row);
}

/** Only formatting and a fold by judgement are sent with their details. The others' name lines and other files, including withheld ones. */
function renderHunk(leftovers: AbridgedDiff, { hunk, symbol }: HunkEntry): PieceLine[] {
  if (!hunk.rows.some((row) => isNonBlankChange(row) && !leftovers.omissionAt(row)?.mechanical)) return [];
  const runs = splitRuns(hunk.rows, (previous, next) => leftovers.omissionAt(previous) === leftovers.omissionAt(next));
  const lines = runs.flatMap((run, index): PieceLine[] => {
    const omission = leftovers.omissionAt(run[0]);
    const at = run[0].line;
    if (!omission) return run.flatMap((row) => renderRow(leftovers, row));
    if (omission.reason === 'blank') return [];
    const what = omission.mechanical && omission.reason !== 'formatting' ? omission.reason : describeOmission(omission);
    const first = run.find(isChange);
    if (first) return [{ text: `~ ${signedCounts(countRows(run))} ${what}`, at: first.line, isMarker: true }];
    return index === 0 || index === runs.length - 1 ? [] : [{ text: '~ unchanged', at }];
  });
  return [{ text: `@@ ${escapeLabel(truncate(symbol ?? '', 80))}`.trim(), at: hunk.span.start }, ...lines];
}

function renderRow(leftovers: AbridgedDiff, row: Row): PieceLine[] {
  const at = row.line;
  const text = MARKERS[row.kind] + escapeLine(row.text.slice(0, MAX_LINE_LENGTH + 1).replace(/\r$/, '')).text;
  if (text.length > MAX_LINE_LENGTH) return [{ text: `~ too long to fold: ${truncate(text, LONG_LINE_PREFIX)}`, at }];
  if (text.includes(MASK)) return [{ text: `~ masked, so not to fold: ${text}`, at }];
  return [
    { text, at, row },
    ...describeRemarks(leftovers.remarksOn(row)).map((remark) => ({ text: remark, at: at + 1 })),
  ];
}

function measureLine({ text }: PieceLine): number {
  return NUMBER_BYTES + Buffer.byteLength(text);
}

/** Cuts near the middle, at the outermost boundary. The text alone decides, so an edit elsewhere seldom moves a cut. */
function splitAtBoundaries(lines: readonly PieceLine[], maxBytes: number): (readonly PieceLine[])[] {
  if (lines.length < 2 || sumBy(lines, measureLine) <= maxBytes) return [lines];
  let best = { index: lines.length >> 1, depth: Infinity, tie: '' };
  for (let index = Math.ceil(lines.length / 3); index <= (2 * lines.length) / 3; index++) {
    const { text = '', row } = lines[index] ?? {};
    const depth = text.startsWith('@@') ? -1 : row ? text.slice(1).search(/[^\s)\]}]|$/) : Infinity;
    if (depth > best.depth || (row && !/^.\s*[^\s)\]}]/.test(text))) continue;
    const tie = digest(text, lines[index + 1]?.text ?? '');
    if (depth < best.depth || tie < best.tie) best = { index, depth, tie };
  }
  return [
    ...splitAtBoundaries(lines.slice(0, best.index), maxBytes),
    ...splitAtBoundaries(lines.slice(best.index), maxBytes),
  ];
}

export type Partition = readonly FilePiece[];

/** Lists the diff lines that a plan may name. A stored plan indexes this list, so its order must not depend on the diff's. */
export function listNumbers(partition: Partition): number[] {
  return partition.flatMap(({ lines }) => lines.flatMap(({ at, row, isMarker }) => ((row ?? isMarker) ? at : [])));
}

/** Lists the rows that a plan may fold. */
export function listRows(partition: Partition): Row[] {
  return partition.flatMap(({ lines }) => lines.flatMap(({ row }) => row ?? []));
}

export function listPaths(partition: Partition): string[] {
  return [...new Set(partition.map(({ entry }) => entry.file.path))];
}

export function containsLine(partition: Partition, line: number): boolean {
  return partition.some(({ span }) => contains(span, line));
}

/** Related files stay together where they fit, and neighbours in the tree fill the room that is left. */
export function packPieces(pieces: readonly FilePiece[], moves: readonly Move[], maxBytes: number): Partition[] {
  const measure = (group: Partition): number => sumBy(group, ({ bytes }) => bytes);
  const units = groupRelatedPieces(pieces, moves).flatMap((group) =>
    measure(group) <= maxBytes ? [group] : group.map((piece) => [piece]),
  );
  const bins: { pieces: FilePiece[]; bytes: number }[] = [];
  for (const unit of units) {
    const bytes = measure(unit);
    const bin = bins.findLast((each) => each.bytes + bytes <= maxBytes);
    if (bin) {
      bin.pieces.push(...unit);
      bin.bytes += bytes;
    } else bins.push({ pieces: [...unit], bytes });
  }
  return bins.map((bin) => bin.pieces.sort((a, b) => a.span.start - b.span.start));
}

/** Groups the pieces of one file, a source with its tests or its header, and the two ends of a move. */
function groupRelatedPieces(pieces: readonly FilePiece[], moves: readonly Move[]): FilePiece[][] {
  const leaders = new Map<FilePiece, FilePiece>();
  const findLeader = (piece: FilePiece): FilePiece => {
    let leader = piece;
    while (leaders.has(leader)) leader = leaders.get(leader) ?? leader;
    if (leader !== piece) leaders.set(piece, leader);
    return leader;
  };
  const join = (one: FilePiece | undefined, other: FilePiece | undefined): void => {
    if (one && other && findLeader(one) !== findLeader(other)) leaders.set(findLeader(other), findLeader(one));
  };
  const getPath = ({ entry }: FilePiece): string => entry.file.path;
  const isTest = (piece: FilePiece): boolean => isTestPath(getPath(piece));

  for (const [first, ...rest] of groupBy(pieces, (piece) => getPath(piece).replace(/(?<=[^/])\.\w+$/, '')).values()) {
    for (const piece of rest) join(first, piece);
  }
  const sources = pieces.filter((piece) => !isTest(piece));
  const findNamesakes = namesakeFinder(sources, getPath);
  for (const test of pieces.filter(isTest)) join(findNamesakes(getPath(test))[0], test);
  const findPiece = (line: number): FilePiece | undefined => pieces.find(({ span }) => contains(span, line));
  for (const { from, to } of moves) join(findPiece(from), findPiece(to));

  const sourcesFirst = [...sources, ...pieces.filter(isTest)];
  return [...groupBy(sourcesFirst, findLeader).values()];
}
