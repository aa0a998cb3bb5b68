// From rows of one diff to a topic, and from a topic to rows of another.
import { memoized } from '../../core/common/collections.ts';
import { fileRows, isOnSide, MARKERS, type Row, type Side, type Span } from '../../core/diff/model.ts';
import { contains } from '../../core/diff/spans.ts';
import type { FileEntry } from '../../core/reading/inventory.ts';
import { anchorAt, follow, formerPlace, type FileLines } from './anchor.ts';
import type { Topic } from './comments.ts';
import type { Shift } from './shift.ts';

/** What a reviewer points at: the whole change, a file, some of its rows in order, or any lines of either tree. */
export interface Pointed {
  readonly entry?: FileEntry;
  readonly rows?: readonly Row[];
  readonly outside?: { readonly path: string; readonly side: Side; readonly lines?: Span };
}

export interface Place {
  /**
   * `outside`: the lines are there, but are no part of this change. `outdated`: they are gone.
   * `uncommitted`: they are only in uncommitted work, and commits are selected.
   */
  readonly state: 'current' | 'outside' | 'outdated' | 'uncommitted';
  /** As the file is named now. */
  readonly path: string | null;
  readonly entry?: FileEntry;
  /** The file's lines, unless they are gone. */
  readonly lines?: Span;
  /** Those that it is on. Empty unless it is current. */
  readonly rows: readonly Row[];
  /** Otherwise, the row nearest to where they were. */
  readonly near?: Row;
}

const rowsIn = memoized(fileRows);

export function sideFor(rows: readonly Row[]): Side {
  return rows.some((row) => row.kind === 'added') || rows.every((row) => row.kind === 'context') ? 'new' : 'old';
}

/** For when the whole file is not to be had. */
export function linesInHunks({ file }: FileEntry, side: Side): FileLines {
  const lines: string[] = [];
  for (const row of fileRows(file)) if (isOnSide(row, side)) lines[row[side] - 1] = row.text;
  return lines;
}

/** `file` is the side that `sideFor` names. */
export function topicOf({ entry, rows = [] }: Pointed, file: FileLines, snapshot: string): Topic {
  const side = sideFor(rows);
  const own = rows.filter((row) => isOnSide(row, side));
  const [start, end] = [own[0]?.[side], own.at(-1)?.[side]];
  return {
    path: entry?.file.path ?? null,
    lines: start && end ? { side, blob: entry?.file[side].blob ?? null, anchor: anchorAt(file, { start, end }) } : null,
    quote: rows.map((row) => MARKERS[row.kind] + row.text),
    snapshot,
  };
}

/** A series of patches can hold one path twice, which the blob tells apart. */
export function entryFor({ path, lines }: Topic, files: readonly FileEntry[]): FileEntry | undefined {
  const named = files.filter(({ file }) => file.path === path);
  const renamed = files.find(({ file }) => file.status === 'renamed' && file.oldPath === path);
  return named.find(({ file }) => lines?.blob && file[lines.side].blob === lines.blob) ?? named[0] ?? renamed;
}

/** `files` are the topic's file as it is now on each side, and undefined where there is no such file. */
export function place(
  topic: Topic,
  entry: FileEntry | undefined,
  files: Readonly<Record<Side, FileLines | undefined>>,
  snapshot: string,
  shift?: Shift,
): Place {
  const file = files[topic.lines?.side ?? 'new'];
  const path = entry?.file.path ?? topic.path;
  if (!topic.lines) {
    return { state: entry || path === null ? 'current' : file ? 'outside' : 'outdated', path, entry, rows: [] };
  }
  const { side, blob, anchor } = topic.lines;
  const isUnchanged = topic.snapshot === snapshot || (blob !== null && blob === entry?.file[side].blob);
  const lines = isUnchanged
    ? { start: anchor.start, end: anchor.start + anchor.lines.length - 1 }
    : file && follow(file, anchor, shift);
  const all = entry ? rowsIn(entry.file) : [];
  const own = all.filter((row) => lines && isOnSide(row, side) && contains(lines, row[side]));
  // A comment on a removal holds until the lines are back, even where this diff starts after it.
  const isOnRemoval = side === 'old' && topic.quote.some((text) => text.startsWith(MARKERS.removed));
  const isBack = (): boolean =>
    lines ? !own.some((row) => row.kind === 'removed') : !!files.new && !!follow(files.new, anchor);
  const isGone = isOnRemoval ? isBack() : !lines;
  const [first, last] = [own[0], own.at(-1)];
  if (!isGone && first && last) {
    const quote = side === 'new' ? topic.quote : [];
    const from = withRemovals(all, all.indexOf(first), -1, quote);
    const to = withRemovals(all, all.indexOf(last), 1, quote.toReversed());
    return { state: 'current', path, entry, lines, rows: all.slice(from, to + 1) };
  }
  const target = lines?.start ?? (file ? formerPlace(file, anchor) : anchor.start);
  const distance = (row: Row): number => Math.abs(row[side] - target) + (isOnSide(row, side) ? 0 : 0.5);
  const near = all.reduce<Row | undefined>(
    (best, row) => (best && distance(best) <= distance(row) ? best : row),
    undefined,
  );
  return isGone
    ? { state: 'outdated', path, entry, rows: [], near }
    : { state: 'outside', path, entry, lines, rows: [], near };
}

/** A range can begin or end in removed rows, which its lines leave out. `quote` starts from that end. */
function withRemovals(rows: readonly Row[], from: number, step: number, quote: readonly string[]): number {
  const removals = quote.findIndex((text) => !text.startsWith(MARKERS.removed));
  let index = from;
  for (const text of quote.slice(0, removals).reverse()) {
    const row = rows[index + step];
    if (!row || MARKERS[row.kind] + row.text !== text) break;
    index += step;
  }
  return index;
}
