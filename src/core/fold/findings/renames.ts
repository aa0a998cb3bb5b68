// Finds the names that a change replaces with others, as shown by code that asserts nothing.
import { groupBy } from '../../common/collections.ts';
import { isProsePath } from '../../languages/paths.ts';
import type { FileSyntax, Line } from '../../syntax/model.ts';
import { headedUnit } from '../../syntax/queries.ts';
import { isPartOfAssertion } from '../../syntax/signals.ts';

type Words = readonly string[];

interface Rename {
  readonly from: Words;
  readonly to: Words;
  /** The line declares or assigns the name. */
  readonly declares: boolean;
}

const MIN_USES = 3;
const LITERAL = /^(?:true|false|nil|null|none|undefined|not)$/i;
/** A name, which may be qualified or have empty brackets, as `t.Dict` and `interface{}` do. */
const NAME = /^[A-Za-z_$][\w$]*(?: (?:\.|::) [\w$]+)*(?: \{ \})?$/;
const MAX_NAME_TOKENS = 5;

/** The result says whether renames explain all that differs. A rename counts if it is declared, or has several uses. */
export function renameMatcher(files: readonly FileSyntax[]): (old: Words, current: Words) => boolean {
  const sites = files.flatMap((file) => file.found(findRenames));
  const proven = [...groupBy(sites, ({ from, to }) => `${from.join(' ')}\n${to.join(' ')}`).values()]
    .filter((same) => same.length >= MIN_USES || same.some(({ declares }) => declares))
    .map(([rename]) => rename);
  const byFirstWord = groupBy(proven, ({ from }) => from[0]);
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

export function findRenames({ old, file }: FileSyntax): Rename[] {
  const edited = isProsePath(file.path) ? [] : old.changedLines.filter((line) => line.similarLine);
  return edited
    .filter((line) => !isPartOfAssertion(line))
    .flatMap((line) => compareLines(line, line.similarLine as Line));
}

/** Returns what is left of each once their common start and end are taken off. */
export function trimCommonEnds(old: Words, current: Words): [Words, Words] {
  const shortest = Math.min(old.length, current.length);
  let [start, end] = [0, 0];
  while (start < shortest && old[start] === current[start]) start++;
  while (start + end < shortest && old.at(-1 - end) === current.at(-1 - end)) end++;
  return [old.slice(start, old.length - end), current.slice(start, current.length - end)];
}

function compareLines(old: Line, current: Line): Rename[] {
  const [before = [], after = []] = [old, current].map(({ code }) => code.map(({ text }) => text));
  const isName = (words: Words): boolean =>
    words.length <= MAX_NAME_TOKENS && NAME.test(words.join(' ')) && !LITERAL.test(words.join(' '));
  if (before.length !== after.length) {
    const [from, to] = trimCommonEnds(before, after);
    return isName(from) && isName(to) ? [{ from, to, declares: false }] : [];
  }
  const isDeclaration = (headedUnit(current)?.declares?.kind ?? 'value') !== 'value';
  const assigns = current.code.findIndex(({ text }) => text === '=' || text === ':=');
  return [...before.keys()]
    .filter((at) => before[at] !== after[at])
    .map((at) => ({
      from: before.slice(at, at + 1),
      to: after.slice(at, at + 1),
      declares: isDeclaration || at < assigns,
    }))
    .filter(({ from, to }) => isName(from) && isName(to));
}
