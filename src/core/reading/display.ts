// The words and characters that the editor and the terminal both show for a row.
import { groupBy, memoized } from '../common/collections.ts';
import { formatNumber, truncate } from '../common/words.ts';
import { escapeLabel, escapeLine, type Escaped } from '../diff/escape.ts';
import { isChange, MARKERS, sideOf, type Hunk, type Row } from '../diff/model.ts';
import type { AbridgedDiff } from './abridged-diff.ts';
import { describeOmission, describeReason, describeStatus, signedCounts } from './describe.ts';
import { countChanged, type FileEntry, type HunkEntry } from './inventory.ts';
import type { Gap, ReadingRow } from './layout.ts';
import { joinGaps, sizeOf } from './text.ts';

/** Offsets into a line: the start, and the exclusive end. */
export type Stretch = readonly [number, number];

const isAllCrlf = memoized(({ rows }: Hunk): boolean => rows.every((row) => row.noNewline || row.text.endsWith('\r')));

/** A carriage return is spelled out unless every line of the hunk ends in one. */
export function displayOf(hunk: Hunk, row: Row, text = row.text): Escaped {
  return escapeLine(isAllCrlf(hunk) && !row.noNewline ? text.replace(/\r$/, '') : text);
}

/** A row of the diff starts with +, - or a space, and no other row does, so neither can pass for the other. */
export function rowText(row: ReadingRow): string {
  switch (row.kind) {
    case 'envelope':
      // A patch's own text has a line. It is quoted, so that it cannot pass for a note or for what is gone.
      return `${row.line === undefined ? '!' : '│'} ${escapeLine(row.text).text}`;
    case 'file': {
      const parts = [escapeLabel(row.entry.file.path), describeStatus(row.entry.file), signedCounts(row.entry)];
      return `■ ${parts.filter(Boolean).join(' · ')}`;
    }
    case 'fact':
      return `! ${row.text}`;
    case 'raw':
      return `│ ${escapeLine(row.text).text}`;
    case 'hunk':
      return `@@ ${hunkName(row.hunk, row.rows[0])}`;
    case 'marker':
      return `${row.gap.open ? '▾' : '▸'} ${gapSize(row.gap)} · ${describeOmission(row.gap.omission)}`;
    case 'line':
      return MARKERS[row.row.kind] + displayOf(row.hunk.hunk, row.row, row.text).text;
  }
}

export function hunkName({ symbol, hunk }: HunkEntry, first = hunk.rows.find(isChange)): string {
  if (symbol) return escapeLabel(truncate(symbol, 100));
  return `line ${first ? first[sideOf(first)] : 1}`;
}

export function gapSize(gap: Gap): string {
  const changed = gap.rows.filter(isChange).length;
  return changed > 0 && gap.omission.form !== 'elide'
    ? `${sizeOf(gap)} ${changed === 1 ? 'line' : 'lines'}`
    : sizeOf(gap);
}

/** What goes at the end of a row: a plan's small omissions, and a missing line end. */
export function hintText(row: ReadingRow): string {
  if (row.kind === 'envelope') return '';
  const small = row.hints.filter(
    (gap) => gap.omission.form !== 'spacing' && (row.kind !== 'hunk' || gap.rows.some(isChange)),
  );
  const hints = [...groupBy(small, (gap) => `${gap.open} ${describeReason(gap.omission)}`).values()].map((gaps) => {
    const [{ omission, open }] = gaps;
    return `${open ? '▾' : '▸'} ${sizeOf(joinGaps(gaps))} ${truncate(describeReason(omission), 60)}`;
  });
  if (row.kind === 'line' && row.row.noNewline) hints.push('no newline at end of file');
  return hints.join('  ');
}

export function remarkText(row: ReadingRow, kind: 'odd' | 'example', longest = 120): string {
  const remarks =
    row.kind === 'line' ? row.remarks.filter((remark) => (remark.kind === 'odd') === (kind === 'odd')) : [];
  return remarks.map(({ text }) => `${kind === 'odd' ? '⚠' : '◂'} ${escapeLabel(truncate(text, longest))}`).join('  ');
}

/** "12/30": changed lines shown, of all. */
export function shownOfTotal(abridged: AbridgedDiff, entry: FileEntry | HunkEntry): string {
  const shown = 'file' in entry ? abridged.shownInFile(entry) : abridged.shownInHunk(entry);
  return `${formatNumber(shown)}/${formatNumber(countChanged(entry))}`;
}
