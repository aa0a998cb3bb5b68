// The names that a change replaces with others, as shown by code that asserts nothing.
import { groupBy } from '../../common/collections.ts';
import { findPairs } from '../../diff/pairs.ts';
import type { Line } from '../../syntax/model.ts';
import { isPartOfAssertion } from '../../syntax/signals.ts';
import type { Changes } from './changes.ts';

const MIN_USES = 3;
const LITERAL = /^(?:true|false|nil|null|none|undefined|not)$/i;
/** A name, which may be qualified or have empty brackets, as `t.Dict` and `interface{}` do. */
const NAME = /^[A-Za-z_$][\w$]*(?: (?:\.|::) [\w$]+)*(?: \{ \})?$/;
const MAX_NAME_TOKENS = 5;

interface Rename {
  readonly from: readonly string[];
  readonly to: readonly string[];
  readonly declares: boolean;
}

type Words = readonly string[];

/** Returns whether renames explain all that differs. One counts where it is declared or assigned, or in several uses. */
export function renameTest({ lines, input: { syntax } }: Changes): (old: Words, current: Words) => boolean {
  const sites = [...lines.keys()]
    .flatMap(({ hunks }) => hunks.flatMap(findPairs))
    .flatMap(({ removed, added }) => {
      const [old, current] = [syntax.of(removed), syntax.of(added)];
      const found = old && current ? renamesBetween(old, current).filter(isOfNames) : [];
      return old && found.length > 0 && !isPartOfAssertion(old) ? found : [];
    });
  const proven = [...groupBy(sites, ({ from, to }) => `${from.join(' ')}\n${to.join(' ')}`).values()].filter(
    (same) => same.length >= MIN_USES || same.some(({ declares }) => declares),
  );
  const byFirstWord = groupBy(
    proven.map(([rename]) => rename),
    ({ from }) => from[0],
  );
  const startsAt = (words: Words, at: number, part: Words): boolean =>
    part.every((word, offset) => words[at + offset] === word);
  return (old, current) => {
    let [i, j] = [0, 0];
    while (i < old.length) {
      const rename = byFirstWord
        .get(old[i] ?? '')
        ?.find(({ from, to }) => startsAt(old, i, from) && startsAt(current, j, to));
      if (!rename && old[i] !== current[j]) return false;
      i += rename?.from.length ?? 1;
      j += rename?.to.length ?? 1;
    }
    return j === current.length;
  };
}

/** What is left of each once their common start and end are taken off. */
export function differingStretch(old: Words, current: Words): [Words, Words] {
  const shortest = Math.min(old.length, current.length);
  let [start, end] = [0, 0];
  while (start < shortest && old[start] === current[start]) start++;
  while (start + end < shortest && old.at(-1 - end) === current.at(-1 - end)) end++;
  return [old.slice(start, old.length - end), current.slice(start, current.length - end)];
}

function renamesBetween(old: Line, current: Line): Rename[] {
  const [before = [], after = []] = [old, current].map(({ code }) => code.map(({ text }) => text));
  if (before.length === after.length) {
    return before.flatMap((word, index) =>
      word === after[index] ? [] : { from: [word], to: [after[index] ?? ''], declares: declaresAt(current, index) },
    );
  }
  const [from, to] = differingStretch(before, after);
  return [{ from, to, declares: false }];
}

function isOfNames({ from, to }: Rename): boolean {
  return [from, to].every(
    (words) => words.length <= MAX_NAME_TOKENS && NAME.test(words.join(' ')) && !LITERAL.test(words.join(' ')),
  );
}

function declaresAt(line: Line, index: number): boolean {
  const declared = line.unit?.head === line ? line.unit.declares : undefined;
  if (declared && declared.kind !== 'value') return true;
  return index < line.code.findIndex(({ text }) => text === '=' || text === ':=');
}
