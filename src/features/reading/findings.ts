import { memoized } from '../../core/common/collections.ts';
import { fileRows, sideOf, type Side } from '../../core/diff/model.ts';
import type { Finding } from '../../core/reading/folds.ts';
import type { FileEntry } from '../../core/reading/inventory.ts';
import type { Reading } from './reading.ts';

export interface LocatedFinding extends Pick<Finding, 'kind' | 'text'> {
  readonly entry: FileEntry;
  readonly diffLine: number | null;
  /** Both are null for a fact about the whole file. */
  readonly side: Side | null;
  readonly line: number | null;
}

const rowsByLine = memoized(({ file }: FileEntry) => new Map(fileRows(file).map((row) => [row.line, row])));

/** In reading order. */
export function locateFindings({ whole, folds }: Reading): LocatedFinding[] {
  const ranks = new Map(whole.order.map((entry, rank) => [entry, rank]));
  const located = folds.findings.flatMap(({ kind, text, file, line: diffLine }) => {
    const entry = whole.files[file];
    if (!entry) return [];
    const row = diffLine === null ? undefined : rowsByLine(entry).get(diffLine);
    return { kind, text, entry, diffLine, side: row ? sideOf(row) : null, line: row ? row[sideOf(row)] : null };
  });
  return located.sort((a, b) => (ranks.get(a.entry) ?? 0) - (ranks.get(b.entry) ?? 0));
}

/** Without those that a reading narrowed to its news leaves out as seen. */
export function visibleFindings(reading: Reading): LocatedFinding[] {
  const { abridged, since } = reading;
  const onShow = new Set(abridged.order);
  const isSeen = (line: number | null): boolean => {
    const omission = since && line !== null ? abridged.omissionAt({ line }) : undefined;
    return omission?.by === 'rule' && omission.reason === 'seen';
  };
  return locateFindings(reading).filter(({ entry, diffLine }) => onShow.has(entry) && !isSeen(diffLine));
}
