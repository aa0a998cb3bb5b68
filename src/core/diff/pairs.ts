// Works out which removed row became which added row.
import { flatMap, memoized, runsWhere, sumBy } from '../common/collections.ts';
import { isBlank, isChange, type Hunk, type Row } from './model.ts';

export interface RowPair {
  readonly removed: Row;
  readonly added: Row;
}

/** Changed rows with no unchanged row between them. */
export interface ChangeBlock {
  readonly removed: readonly Row[];
  readonly added: readonly Row[];
}

const WORD = /[\p{L}\p{N}_$]+|\s+|[^]/gu;
/** The same without the spaces, and far quicker for a line that needs no Unicode tables. */
const [SOLID_WORD, SOLID_ASCII_WORD] = [/[\p{L}\p{N}_$]+|\S/gu, /[\w$]+|\S/g];
/** A word counts for more than a bracket, but one long name cannot outweigh the rest of a line. */
const MAX_WEIGHT = 4;
const MIN_LIKENESS = 0.5;
/** Where one row replaces one row, they are paired on less evidence. */
const MIN_LIKENESS_ALONE = 0.3;
/** Bounds the alignment to a band around the diagonal, which keeps it linear. */
const BAND = 40;
const MAX_COMPARED_LENGTH = 2000;

export function splitWords(text: string): string[] {
  return text.match(WORD) ?? [];
}

export const findChanges = memoized((hunk: Hunk): readonly ChangeBlock[] =>
  runsWhere(hunk.rows, isChange).map((rows) => ({
    removed: rows.filter((row) => row.kind === 'removed'),
    added: rows.filter((row) => row.kind === 'added'),
  })),
);

export const findPairs = memoized((hunk: Hunk): readonly RowPair[] => flatMap(findChanges(hunk), alignRows));

interface Bag {
  readonly row: Row;
  /** Ascending. Each word is a number, whose remainder gives its weight. */
  readonly words: Int32Array;
  readonly weight: number;
}

interface Path {
  readonly score: number;
  readonly pair?: RowPair;
  readonly before?: Path;
}

/** Finds the in-order pairing with the most likeness in total. */
function alignRows(change: ChangeBlock): RowPair[] {
  if (change.removed.length === 0 || change.added.length === 0) return [];
  const numbers = new Map<string, number>();
  const removed = countWords(change.removed, numbers);
  const added = countWords(change.added, numbers);
  const least = removed.length === 1 && added.length === 1 ? MIN_LIKENESS_ALONE : MIN_LIKENESS;
  const reach = BAND + Math.ceil(added.length / Math.max(removed.length, 1));
  const nothing: Path = { score: 0 };
  // best[j] is the best pairing so far that uses only the first j added rows.
  const best: Path[] = [nothing];
  removed.forEach((left, index) => {
    const centre = Math.floor((index * added.length) / removed.length);
    const from = Math.max(0, centre - reach);
    const to = Math.min(added.length, centre + reach);
    while (best.length <= to) best.push(best.at(-1) ?? nothing);
    let diagonal = best[from] ?? nothing;
    for (let at = from; at < to; at++) {
      const right = added[at] as Bag;
      const skipRight = best[at] ?? nothing;
      const skipLeft = best[at + 1] ?? nothing;
      const score = likeness(left, right);
      let winner = skipLeft.score >= skipRight.score ? skipLeft : skipRight;
      if (score >= least && diagonal.score + score > winner.score) {
        winner = { score: diagonal.score + score, pair: { removed: left.row, added: right.row }, before: diagonal };
      }
      diagonal = skipLeft;
      best[at + 1] = winner;
    }
  });
  const pairs: RowPair[] = [];
  for (let path = best.at(-1); path?.pair; path = path.before) pairs.push(path.pair);
  return pairs.reverse();
}

function countWords(rows: readonly Row[], numbers: Map<string, number>): Bag[] {
  const numberOf = (word: string): number => {
    let number = numbers.get(word);
    if (number === undefined)
      numbers.set(word, (number = numbers.size * MAX_WEIGHT + Math.min(word.length, MAX_WEIGHT) - 1));
    return number;
  };
  return rows
    .filter((row) => !isBlank(row))
    .map((row) => {
      const text = row.text.slice(0, MAX_COMPARED_LENGTH);
      const words = text.match(/[^\0-\x7f]/.test(text) ? SOLID_WORD : SOLID_ASCII_WORD)?.map(numberOf) ?? [];
      return { row, words: new Int32Array(words).sort(), weight: sumBy(words, wordWeight) };
    });
}

function wordWeight(word: number): number {
  return (word % MAX_WEIGHT) + 1;
}

function likeness(left: Bag, right: Bag): number {
  let shared = 0;
  for (let i = 0, j = 0; i < left.words.length && j < right.words.length;) {
    const a = left.words[i] as number;
    const b = right.words[j] as number;
    if (a === b) shared += wordWeight(a);
    if (a <= b) i++;
    if (a >= b) j++;
  }
  return (2 * shared) / (left.weight + right.weight || 1);
}
