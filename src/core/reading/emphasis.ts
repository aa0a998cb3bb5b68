import { diffArrays } from 'diff';
import { memoized } from '../common/collections.ts';
import type { Hunk, Row } from '../diff/model.ts';
import { findPairs, splitWords, type Pair } from '../diff/pairs.ts';
import { displayOf, type Stretch } from './display.ts';

const MAX_WORD_EDITS = 200;

const stretchesIn = memoized((hunk: Hunk) => new Map(findPairs(hunk).flatMap((pair) => compare(hunk, pair))));

/** The words of a row that differ from its counterpart's, as offsets into `displayOf(hunk, row)`. */
export function changedWords(hunk: Hunk, row: Row): readonly Stretch[] {
  return stretchesIn(hunk).get(row) ?? [];
}

function compare(hunk: Hunk, { removed, added }: Pair): [Row, Stretch[]][] {
  const [before, after] = [displayOf(hunk, removed).text, displayOf(hunk, added).text];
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
