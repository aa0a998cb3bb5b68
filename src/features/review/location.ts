// Finds the rows of the diff that a path and a file's line numbers refer to.
import { refuse } from '../../core/common/errors.ts';
import { listSome } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { contains, fileRows, isOnSide, type Hunk, type Row, type Side, type Span } from '../../core/diff/model.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import type { FileEntry } from '../../core/reading/inventory.ts';
import type { Reading } from '../reading/reading.ts';
import type { ReviewItem } from './marks.ts';
import type { CommentTarget } from './placing.ts';

export interface Location {
  /** The path as the diff names it. */
  readonly path: string;
  readonly lines?: Span;
  /** By default it is the new file, or the old one if the file was deleted. */
  readonly side?: Side;
}

/**
 * A series of patches can hold one path twice. A renamed file is also found by its old name, and any file by its
 * printed label, since an argument cannot hold bytes that are not UTF-8.
 */
export function findFileEntries({ files }: AbridgedDiff, path: string): FileEntry[] {
  const matches = [(name: string): string => name, escapeLabel].flatMap((spell) => [
    files.filter(({ file }) => spell(file.path) === path),
    files.filter(({ file }) => file.status === 'renamed' && file.oldPath !== null && spell(file.oldPath) === path),
  ]);
  return matches.find(({ length }) => length > 0) ?? [];
}

/** Returns the file lines that a hunk covers, or undefined if it has none on that side. */
export function findHunkSpan({ rows }: Hunk, side: Side): Span | undefined {
  const first = rows.find((row) => isOnSide(row, side));
  const last = rows.findLast((row) => isOnSide(row, side));
  return first && last && { start: first[side], end: last[side] };
}

export function describeSpan({ start, end }: Span): string {
  return end > start ? `${start}-${end}` : `${start}`;
}

/** A comment can go on any line of either tree, but a patch has only the lines of its diff. */
export function resolveLocation({ whole, capture }: Reading, location: Location): CommentTarget {
  const { path, lines } = location;
  const [entry] = findFileEntries(whole, path);
  const side = chooseSide(location, entry);
  const isInDiff = entry && (!lines || findRows(entry, side, lines));
  return isInDiff || !capture.snapshot.trees ? requireRows(whole, location) : { entry, outside: { path, side, lines } };
}

export function findItems(abridged: AbridgedDiff, items: readonly ReviewItem[], location: Location): ReviewItem[] {
  const { path, lines } = location;
  const { entry, rows } = requireRows(abridged, location);
  const entries = lines ? [entry] : findFileEntries(abridged, path);
  const inFile = items.filter((item) => entries.includes(item.entry));
  const found = lines ? inFile.filter(({ hunk }) => rows.some((row) => hunk?.hunk.rows.includes(row))) : inFile;
  if (found.length > 0) return found;
  const what = lines ? `The hunk at ${path}:${describeSpan(lines)}` : path;
  refuse(`${what} is wholly folded, so there is nothing to mark. "abridge status" lists what there is.`);
}

function requireRows(abridged: AbridgedDiff, location: Location): { entry: FileEntry; rows: readonly Row[] } {
  const { path, lines } = location;
  const entries = findFileEntries(abridged, path);
  const first = entries[0] ?? refuse(`"${path}" is not a file of this change. "abridge status" lists them.`);
  if (!lines) return { entry: first, rows: [] };
  const [found, rival] = entries.flatMap((entry) => {
    const rows = findRows(entry, chooseSide(location, entry), lines);
    return rows ? { entry, rows } : [];
  });
  if (rival) refuse(`This patch changes those lines of ${path} more than once. Point at the file instead.`);
  if (found) return found;

  const spans = entries.flatMap((entry) =>
    entry.file.hunks.flatMap((hunk) => findHunkSpan(hunk, chooseSide(location, entry)) ?? []),
  );
  const which = `the ${chooseSide(location, first)} ${path}`;
  if (spans.length === 0) refuse(`The diff has no lines of ${which}. Leave out the line, or choose the other side.`);
  const present = listSome(spans.map(describeSpan), 8);
  refuse(`The diff does not have ${path}:${describeSpan(lines)}. Of ${which} it has lines ${present}.`);
}

function chooseSide({ side }: Location, entry: FileEntry | undefined): Side {
  return side ?? (entry?.file.status === 'deleted' ? 'old' : 'new');
}

/** Returns undefined unless the diff has both ends. */
function findRows({ file }: FileEntry, side: Side, lines: Span): Row[] | undefined {
  const rows = fileRows(file).filter((row) => isOnSide(row, side) && contains(lines, row[side]));
  return rows[0]?.[side] === lines.start && rows.at(-1)?.[side] === lines.end ? rows : undefined;
}
