import picocolors from 'picocolors';
import type { Abridged } from '../compiler/abridged.ts';
import { layOut, type ReadingRow } from '../compiler/layout.ts';
import { toText } from '../compiler/text.ts';
import { inertLine } from '../diff/escape.ts';
import { sideOf } from '../diff/model.ts';
import { hintText, remarkText, rowText } from '../view/display.ts';
import { changedWords } from '../view/emphasis.ts';

type Colours = ReturnType<typeof picocolors.createColors>;

const NUMBER_WIDTH = 5;

/** For pipes and files. */
export function plainText(abridged: Abridged): string {
  return [...toText(abridged).lines.map(inertLine), ''].join('\n');
}

/** For people: line numbers, hints, and changed words emphasised. */
export function paintedText(abridged: Abridged, coloured: boolean): string {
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
