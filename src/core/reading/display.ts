// The words and characters that the editor and the terminal both show for a row.
import { memoized } from '../common/collections.ts';
import { tryParseJson } from '../common/json.ts';
import { formatNumber, keepEnd } from '../common/words.ts';
import { escapeLabel, escapeLine, type Escaped } from '../diff/escape.ts';
import { isChange, MARKERS, rowSide, type DiffFile, type Hunk, type Row } from '../diff/model.ts';
import { isNotebookPath } from '../languages/paths.ts';
import type { AbridgedDiff, FilePart } from './abridged-diff.ts';
import { describeOmission, describePart, describeStatus, signedCounts } from './describe.ts';
import { countChanged, type HunkEntry } from './inventory.ts';
import type { Gap, ReadingRow } from './layout.ts';
import { describeGapSize } from './text.ts';

const MAX_NAME_LENGTH = 90;

const isAllCrlf = memoized(({ rows }: Hunk): boolean => rows.every((row) => row.noNewline || row.text.endsWith('\r')));

/** A carriage return is spelled out unless every line of the hunk ends in one. */
export function displayLine(file: DiffFile, hunk: Hunk, row: Row, text = row.text): Escaped {
  const line = isAllCrlf(hunk) && !row.noNewline ? text.replace(/\r$/, '') : text;
  return escapeLine(isNotebookPath(file.path) ? decodeCellLine(line) : line);
}

/** A notebook keeps each line of a cell as a JSON string. One that runs into the next is left as it is written. */
function decodeCellLine(text: string): string {
  const json = /^\s*(".*"),?$/s.exec(text)?.[1];
  const line = json && tryParseJson(json);
  if (typeof line !== 'string' || (text.endsWith(',') && !line.endsWith('\n'))) return text;
  return line.replace(/\n$/, '');
}

/** A row of the diff starts with +, - or a space, and no other row does, so neither can pass for the other. */
export function rowText(row: ReadingRow): string {
  switch (row.kind) {
    case 'envelope':
      // Only a patch's own text has a line. It is quoted, so that it cannot pass for one of Abridge's rows.
      return `${row.line === undefined ? '!' : '│'} ${escapeLine(row.text).text}`;
    case 'file': {
      const parts = [
        escapeLabel(row.entry.file.path),
        describeStatus(row.entry.file),
        signedCounts(row.part),
        describePart(row.part.place),
      ];
      return `■ ${parts.filter(Boolean).join(' · ')}`;
    }
    case 'fact':
      return `! ${row.text}`;
    case 'raw':
      return `│ ${escapeLine(row.text).text}`;
    case 'hunk':
      return row.continues ? '⋯' : `@@ ${headingName(row)}`;
    case 'note':
      return row.text;
    case 'marker':
      return `${row.gap.open ? '▾' : '▸'} ${gapSize(row.gap)} · ${describeOmission(row.gap.omission)}`;
    case 'line':
      return MARKERS[row.row.kind] + displayLine(row.entry.file, row.hunk.hunk, row.row, row.text).text;
  }
}

export function headingName({ hunk, symbol }: ReadingRow & { kind: 'hunk' }): string {
  return hunkName({ hunk: hunk.hunk, symbol });
}

export function hunkName({ symbol, hunk }: Pick<HunkEntry, 'symbol' | 'hunk'>): string {
  if (symbol) return escapeLabel(keepEnd(symbol, MAX_NAME_LENGTH));
  const first = hunk.rows.find(isChange);
  return `line ${first ? first[rowSide(first)] : 1}`;
}

export function gapSize(gap: Gap): string {
  const changed = gap.rows.filter(isChange).length;
  return changed > 0 && gap.omission.form !== 'elide'
    ? `${describeGapSize(gap)} ${changed === 1 ? 'line' : 'lines'}`
    : describeGapSize(gap);
}

/** "12/30": changed lines shown, of all. */
export function shownOfTotal(abridged: AbridgedDiff, of: FilePart | HunkEntry): string {
  const shown = 'hunks' in of ? abridged.shownInPart(of) : abridged.shownInHunk(of);
  return `${formatNumber(shown)}/${formatNumber(countChanged(of))}`;
}
