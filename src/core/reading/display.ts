// The words and characters that the editor and the terminal both show for a row.
import { diffArrays } from 'diff';
import { groupBy, memoized } from '../common/collections.ts';
import { formatNumber, truncate } from '../common/words.ts';
import { escapeLabel, escapeLine, type Escaped } from '../diff/escape.ts';
import { isChange, MARKERS, rowSide, type Hunk, type Row } from '../diff/model.ts';
import { findPairs, splitWords, type RowPair } from '../diff/pairs.ts';
import type { AbridgedDiff } from './abridged-diff.ts';
import { describeOmission, describeReason, describeStatus, signedCounts } from './describe.ts';
import { countChanged, type FileEntry, type HunkEntry } from './inventory.ts';
import type { Gap, ReadingRow } from './layout.ts';
import { describeGapSize, joinGaps } from './text.ts';

/** Offsets into a line: the start, and the exclusive end. */
export type Stretch = readonly [number, number];

const isAllCrlf = memoized(({ rows }: Hunk): boolean => rows.every((row) => row.noNewline || row.text.endsWith('\r')));

/** A carriage return is spelled out unless every line of the hunk ends in one. */
export function displayLine(hunk: Hunk, row: Row, text = row.text): Escaped {
  return escapeLine(isAllCrlf(hunk) && !row.noNewline ? text.replace(/\r$/, '') : text);
}

/** A row of the diff starts with +, - or a space, and no other row does, so neither can pass for the other. */
export function rowText(row: ReadingRow): string {
  switch (row.kind) {
    case 'envelope':
      // Only a patch's own text has a line. It is quoted, so that it cannot pass for one of Abridge's rows.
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
      return MARKERS[row.row.kind] + displayLine(row.hunk.hunk, row.row, row.text).text;
  }
}

export function hunkName({ symbol, hunk }: HunkEntry, first = hunk.rows.find(isChange)): string {
  if (symbol) return escapeLabel(truncate(symbol, 100));
  return `line ${first ? first[rowSide(first)] : 1}`;
}

export function gapSize(gap: Gap): string {
  const changed = gap.rows.filter(isChange).length;
  return changed > 0 && gap.omission.form !== 'elide'
    ? `${describeGapSize(gap)} ${changed === 1 ? 'line' : 'lines'}`
    : describeGapSize(gap);
}

/** Returns what goes at the end of a row: a plan's small omissions, and a missing line end. */
export function hintText(row: ReadingRow): string {
  if (row.kind === 'envelope') return '';
  const small = row.hints.filter(
    (gap) => gap.omission.form !== 'spacing' && (row.kind !== 'hunk' || gap.rows.some(isChange)),
  );
  const hints = [...groupBy(small, (gap) => `${gap.open} ${describeReason(gap.omission)}`).values()].map((gaps) => {
    const [{ omission, open }] = gaps;
    return `${open ? '▾' : '▸'} ${describeGapSize(joinGaps(gaps))} ${truncate(describeReason(omission), 60)}`;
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

const MAX_WORD_EDITS = 200;

const stretchesIn = memoized((hunk: Hunk) => new Map(findPairs(hunk).flatMap((pair) => compare(hunk, pair))));

/** Finds the words of a row that differ from its counterpart's, as offsets into its displayed text. */
export function changedWords(hunk: Hunk, row: Row): readonly Stretch[] {
  return stretchesIn(hunk).get(row) ?? [];
}

function compare(hunk: Hunk, { removed, added }: RowPair): [Row, Stretch[]][] {
  const [before, after] = [displayLine(hunk, removed).text, displayLine(hunk, added).text];
  const parts = diffArrays(splitWords(before), splitWords(after), { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const stretchesOf = (own: 'added' | 'removed', text: string): Stretch[] => {
    const stretches: [number, number][] = [];
    let at = 0;
    for (const part of parts.filter((each) => each[own] || (!each.added && !each.removed))) {
      const end = at + part.value.join('').length;
      const last = stretches.at(-1);
      // One mark reads better than several with a space or a dot between.
      if (part[own] && last && /^\W?$/.test(text.slice(last[1], at))) last[1] = end;
      else if (part[own]) stretches.push([at, end]);
      at = end;
    }
    return stretches;
  };
  return [
    [removed, stretchesOf('removed', before)],
    [added, stretchesOf('added', after)],
  ];
}
