// Lines of the diff. Each is drawn once, and has its number in the diff as its id.
import { escapeLine, type Escaped } from '../../../core/diff/escape.ts';
import { isChange, isOnSide, MARKERS, SIDES, type Diff, type Hunk, type Row } from '../../../core/diff/model.ts';
import { displayOf, type Stretch } from '../../../core/reading/display.ts';
import { changedWords } from '../../../core/reading/emphasis.ts';
import { tag, type Content, type Markup } from './markup.ts';

export function idOfLine(line: number): string {
  return `L${line}`;
}

export function sourceRow(diff: Diff, hunk: Hunk, row: Row): Content {
  const text = emphasised(displayOf(hunk, row), isChange(row) ? changedWords(hunk, row) : []);
  return [
    tag(`div.row.${row.kind}`, [numbersOf(row), tag('code', [MARKERS[row.kind], text])], { id: idOfLine(row.line) }),
    row.noNewline && rawRow(diff, row.line + 1),
  ];
}

/** A header, a message, or any other line that is not source. */
export function rawRow({ lines }: Diff, line: number): Markup {
  return tag('div.row.raw', tag('code', emphasised(escapeLine(lines[line - 1] ?? ''), [])), { id: idOfLine(line) });
}

export function numbersOf(row: Row): Content {
  return SIDES.map((side) => tag('i', isOnSide(row, side) && String(row[side])));
}

/** A spelled-out character is set apart, so that it cannot be taken for source that reads the same. */
function emphasised({ text, marks }: Escaped, words: readonly Stretch[]): Content {
  if (marks.length + words.length === 0) return text;
  const cuts = [...new Set([0, ...marks.flat(), ...words.flat(), text.length])].sort((a, b) => a - b);
  const [isUnseen, isChanged] = [coverOf(marks, text.length), coverOf(words, text.length)];
  return cuts.slice(0, -1).map((start, index) => {
    const piece = text.slice(start, cuts[index + 1]);
    const marked = isUnseen[start] ? tag('span.unseen', piece) : piece;
    return isChanged[start] ? tag('mark', marked) : marked;
  });
}

function coverOf(stretches: readonly Stretch[], length: number): Uint8Array {
  const cover = new Uint8Array(length);
  for (const [start, end] of stretches) cover.fill(1, start, end);
  return cover;
}
