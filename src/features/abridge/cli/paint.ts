import picocolors from 'picocolors';
import { escapeForTerminal } from '../../../core/diff/escape.ts';
import { sideOf } from '../../../core/diff/model.ts';
import type { AbridgedDiff } from '../../../core/reading/abridged-diff.ts';
import { hintText, remarkText, rowText } from '../../../core/reading/display.ts';
import { changedWords } from '../../../core/reading/emphasis.ts';
import { layOut, type ReadingRow } from '../../../core/reading/layout.ts';
import { toText } from '../../../core/reading/text.ts';

type Colours = ReturnType<typeof picocolors.createColors>;

const NUMBER_WIDTH = 5;

/** For pipes and files. */
export function plainText(abridged: AbridgedDiff): string {
  return [...toText(abridged).lines.map(escapeForTerminal), ''].join('\n');
}

/** For people: line numbers, hints, and changed words emphasised. */
export function paintedText(abridged: AbridgedDiff, coloured: boolean): string {
  const colours = picocolors.createColors(coloured);
  return layOut(abridged)
    .map((row, index) => {
      const number = row.kind === 'line' ? String(row.row[sideOf(row.row)]) : '';
      const gutter = row.kind === 'file' ? (index > 0 ? '\n' : '') : `${colours.dim(number.padStart(NUMBER_WIDTH))} `;
      const hint = hintText(row);
      const [odd, example] = [remarkText(row, 'odd', Infinity), remarkText(row, 'example', Infinity)];
      const remarks = [odd && colours.yellow(odd), example && colours.magenta(example)].filter(Boolean);
      const below = remarks.map((remark) => `${' '.repeat(NUMBER_WIDTH)} ${remark}\n`).join('');
      const label = row.kind === 'hunk' && abridged.asides.labels.get(row.hunk.hunk);
      return `${gutter}${paint(row, colours)}${label ? ` ${colours.yellow(label)}` : ''}${hint && `  ${colours.dim(hint)}`}\n${below}`;
    })
    .join('');
}

function paint(row: ReadingRow, colours: Colours): string {
  const text = rowText(row);
  if (row.kind !== 'line') {
    const { bold, cyan, yellow, dim, magenta } = colours;
    return { envelope: dim, file: bold, fact: yellow, raw: String, hunk: cyan, marker: magenta }[row.kind](text);
  }
  if (row.row.kind === 'context') return text;
  let painted = '';
  let from = 0;
  for (const [start, end] of row.text === row.row.text ? changedWords(row.hunk.hunk, row.row) : []) {
    painted += text.slice(from, start + 1) + colours.inverse(text.slice(start + 1, end + 1));
    from = end + 1;
  }
  return (row.row.kind === 'added' ? colours.green : colours.red)(painted + text.slice(from));
}
