// Finds the words that differ between removed and added rows, for views to emphasise.
import { diffArrays } from 'diff';
import { memoized, sumBy } from '../common/collections.ts';
import type { DiffFile, Hunk, Row } from '../diff/model.ts';
import { findChanges, findPairs, splitWords } from '../diff/pairs.ts';
import { isProsePath } from '../languages/paths.ts';
import { displayLine } from './display.ts';

/** Offsets into a line: the start, and the exclusive end. */
export type Stretch = readonly [number, number];

interface Word {
  readonly text: string;
  readonly row: Row;
  /** The row's displayed text, and the word's offset in it. */
  readonly line: string;
  readonly at: number;
}

const MAX_WORD_EDITS = 200;

/** The offsets are into the row's displayed text. */
export function changedWords(file: DiffFile, hunk: Hunk, row: Row): readonly Stretch[] {
  return compareHunk(file)(hunk).get(row) ?? [];
}

const compareHunk = memoized((file: DiffFile) =>
  memoized((hunk: Hunk): ReadonlyMap<Row, Stretch[]> => {
    const listWords = (row: Row): Word[] => {
      const line = displayLine(file, hunk, row).text;
      let end = 0;
      return splitWords(line).map((text) => {
        end += text.length;
        return { text, row, line, at: end - text.length };
      });
    };
    const byLine = findPairs(hunk).flatMap(({ removed, added }) => [
      ...markWords(findDifferences(listWords(removed), listWords(added)) ?? []),
    ]);
    // A paragraph's words may have moved to other lines, so it is compared as a whole if most of them live on.
    const byParagraph = (isProsePath(file.path) ? findChanges(hunk) : []).flatMap(({ removed, added }) => {
      const [old = [], current = []] = [removed, added].map((rows) =>
        rows.flatMap(listWords).filter(({ text }) => text.trim() !== ''),
      );
      const differences = findDifferences(old, current);
      const countLetters = (words: readonly Word[]): number => sumBy(words, ({ text }) => text.length);
      if (!differences?.length || countLetters(differences) > countLetters([...old, ...current]) / 2) return [];
      const marked = markWords(differences);
      return [...removed, ...added].map((row): [Row, Stretch[]] => [row, marked.get(row) ?? []]);
    });
    return new Map([...byLine, ...byParagraph]);
  }),
);

/** Returns undefined if there are too many. */
function findDifferences(old: Word[], current: Word[]): Word[] | undefined {
  const comparator = (a: Word, b: Word): boolean => a.text === b.text;
  const parts = diffArrays(old, current, { comparator, maxEditLength: MAX_WORD_EDITS });
  return parts?.flatMap(({ added, removed, value }) => (added || removed ? value : []));
}

function markWords(words: readonly Word[]): Map<Row, Stretch[]> {
  const marked = new Map<Row, [number, number][]>();
  for (const { text, row, line, at } of words) {
    const stretches = marked.get(row) ?? [];
    const last = stretches.at(-1);
    // One mark reads better than several with a space or a dot between.
    if (last && /^\W?$/.test(line.slice(last[1], at))) last[1] = at + text.length;
    else stretches.push([at, at + text.length]);
    marked.set(row, stretches);
  }
  return marked;
}
