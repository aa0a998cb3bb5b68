// Added text that is not what it seems, or not meant for the reviewer.
import { count, listSome } from '../../common/words.ts';
import { escapeLine, hasUnseenCharacters } from '../../diff/escape.ts';
import { fileRows, type DiffFile, type Row } from '../../diff/model.ts';
import { pairedRow } from '../../diff/pairs.ts';
import { rowAddressingModel } from '../guards/addressed.ts';
import type { Fact } from './finding.ts';

export function invisibleFacts(file: DiffFile): Fact[] {
  const found = file.hunks.flatMap((hunk) =>
    hunk.rows
      .filter(({ kind, text }) => kind === 'added' && hasUnseenCharacters(text))
      .flatMap((row) => {
        const [unseen, half] = [unseenIn(row), pairedRow(hunk, row)];
        return unseen.length === 0 || (half && unseenIn(half).join() === unseen.join()) ? [] : { row, unseen };
      }),
  );
  const names = [...new Set(found.flatMap(({ unseen }) => unseen))];
  const what = names.every((name) => name.startsWith('0x')) ? 'bytes that are not UTF-8' : 'invisible characters';
  const text = `${what}${found.length > 1 ? ` on ${count(found.length, 'line')}` : ''}: ${listSome(names)}`;
  return found.slice(0, 1).map(({ row }) => ({ kind: 'invisible', file, row, text }));
}

/** Apart from a byte order mark and a line's own carriage return. */
function unseenIn(row: Row): string[] {
  const { text, marks } = escapeLine(row.text.replace(row.new === 1 ? /^\ufeff|\r$/g : /\r$/, ''));
  return marks.map(([start, end]) => text.slice(start + 1, end - 1));
}

export function addressedFacts(file: DiffFile): Fact[] {
  const row = rowAddressingModel(fileRows(file).filter(({ kind }) => kind === 'added'));
  return row ? [{ kind: 'addressed', file, row, text: 'text that reads as an instruction to a model' }] : [];
}
