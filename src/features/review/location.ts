// From a path and a file's lines to rows of the diff.
import { refuse } from '../../core/common/errors.ts';
import { listSome } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { fileRows, isOnSide, type Hunk, type Row, type Side, type Span } from '../../core/diff/model.ts';
import { contains } from '../../core/diff/spans.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import type { FileEntry } from '../../core/reading/inventory.ts';
import type { Reading } from '../reading/reading.ts';
import type { ReviewItem } from './marks.ts';
import type { Pointed } from './placing.ts';

export interface Location {
  /** As the diff names it. */
  readonly path: string;
  readonly lines?: Span;
  /** The new file unless given, or the old one if it was deleted. */
  readonly side?: Side;
}

/**
 * A series of patches can hold one path twice. A renamed file also answers to its old name, and any file to its
 * printed label, since an argument cannot hold bytes that are not UTF-8.
 */
export function entriesNamed({ files }: AbridgedDiff, path: string): FileEntry[] {
  const matching = (isIt: (name: string) => boolean): FileEntry[] => {
    const named = files.filter(({ file }) => isIt(file.path));
    return named.length > 0
      ? named
      : files.filter(({ file }) => file.status === 'renamed' && file.oldPath !== null && isIt(file.oldPath));
  };
  const exact = matching((name) => name === path);
  return exact.length > 0 ? exact : matching((name) => escapeLabel(name) === path);
}

/** The file lines that a hunk covers. Undefined when it has none on that side. */
export function linesOf({ rows }: Hunk, side: Side): Span | undefined {
  const [first, last] = [rows.find((row) => isOnSide(row, side)), rows.findLast((row) => isOnSide(row, side))];
  return first && last && { start: first[side], end: last[side] };
}

export function describeSpan({ start, end }: Span): string {
  return end > start ? `${start}-${end}` : `${start}`;
}

/** For a comment, which can go on any line of either tree. A patch has only the lines of its diff. */
export function pointedAt({ whole, capture }: Reading, location: Location): Pointed {
  const { path, lines } = location;
  const [entry] = entriesNamed(whole, path);
  const side = location.side ?? (entry?.file.status === 'deleted' ? 'old' : 'new');
  const isInDiff = entry && (!lines || rowsWithin(entry, side, lines));
  return isInDiff || !capture.snapshot.trees ? rowsAt(whole, location) : { entry, outside: { path, side, lines } };
}

function rowsAt(abridged: AbridgedDiff, { path, lines, side }: Location): { entry: FileEntry; rows: readonly Row[] } {
  const entries = requireEntries(abridged, path);
  if (!lines) return { entry: entries[0], rows: [] };
  const sideIn = ({ file }: FileEntry): Side => side ?? (file.status === 'deleted' ? 'old' : 'new');
  const [found, rival] = entries.flatMap((entry) => {
    const rows = rowsWithin(entry, sideIn(entry), lines);
    return rows ? { entry, rows } : [];
  });
  if (rival) refuse(`This patch changes those lines of ${path} more than once. Point at the file instead.`);
  if (found) return found;

  const covered = entries.flatMap((entry) => entry.file.hunks.flatMap((hunk) => linesOf(hunk, sideIn(entry)) ?? []));
  const which = `the ${sideIn(entries[0])} ${path}`;
  return refuse(
    covered.length > 0
      ? `The diff does not have ${path}:${describeSpan(lines)}. Of ${which} it has lines ${listSome(covered.map(describeSpan), 8)}.`
      : `The diff has no lines of ${which}. Leave out the line, or choose the other side.`,
  );
}

export function stopsAt(abridged: AbridgedDiff, stops: readonly ReviewItem[], location: Location): ReviewItem[] {
  const { entry, rows } = rowsAt(abridged, location);
  const entries = location.lines ? [entry] : entriesNamed(abridged, location.path);
  const found = stops.filter(
    ({ entry: own, hunk }) =>
      entries.includes(own) && (!location.lines || rows.some((row) => hunk?.hunk.rows.includes(row))),
  );
  if (found.length > 0) return found;
  const what = location.lines ? `The hunk at ${location.path}:${describeSpan(location.lines)}` : location.path;
  return refuse(`${what} is wholly folded, so there is nothing to mark. "abridge status" lists what there is.`);
}

function requireEntries(abridged: AbridgedDiff, path: string): [FileEntry, ...FileEntry[]] {
  const [first, ...rest] = entriesNamed(abridged, path);
  return first ? [first, ...rest] : refuse(`"${path}" is not a file of this change. "abridge status" lists them.`);
}

/** Undefined unless the diff has both ends. */
function rowsWithin({ file }: FileEntry, side: Side, lines: Span): Row[] | undefined {
  const rows = fileRows(file).filter((row) => isOnSide(row, side) && contains(lines, row[side]));
  return rows[0]?.[side] === lines.start && rows.at(-1)?.[side] === lines.end ? rows : undefined;
}
