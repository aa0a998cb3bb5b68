// New code that says what other new code has said: word for word, or with one name in place of another.
import { flatMap, groupBy, splitRuns } from '../../common/collections.ts';
import { fileRole } from '../../languages/paths.ts';
import type { HunkSide, Line, Unit } from '../../syntax/model.ts';
import { everyLineOf, isChanged, isTrivial, keyOf, linesOf, symbolOf, visitUnits } from '../../syntax/queries.ts';
import { isInTest } from '../../syntax/signals.ts';
import { isEntry } from '../../syntax/statements.ts';
import { Meanings } from '../imports/meaning.ts';
import { diffLines, linkTo, placeFrom, type Draft, type RuleInput } from './rule.ts';

type IsNew = (unit: Unit) => boolean;

const MIN_COPIED_LINES = 5;
const MIN_NEIGHBOURS = 4;
/** A longer list is harder to check than the lines themselves. */
const MAX_LISTED_LENGTH = 100;
const MAX_CANDIDATES = 6;

export function copies({ diff, syntax }: RuleInput, draft: Draft): void {
  const passages = syntax.passages.filter(
    ({ side, language, file }) => side === 'new' && language && ['source', 'types'].includes(fileRole(file.path)),
  );
  const isNew: IsNew = (unit) =>
    draft.isFree(unit.head) &&
    unit.complete &&
    !isInTest(unit.head) &&
    everyLineOf(unit, (line) => draft.isFree(line) || (isTrivial(line) && !isChanged(line)));
  const siblings = flatMap(passages, siblingsIn);
  for (const units of siblings) foldNeighbours(units, isNew, draft);
  foldVerbatim(siblings, isNew, new Meanings(diff, syntax), draft);
}

/** The statements of each block, outer blocks first. */
function siblingsIn({ units }: HunkSide): Unit[][] {
  const blocks = [units];
  visitUnits(units, ({ children }) => void (children.length > 0 && blocks.push(children)));
  return flatMap(blocks, (block) =>
    splitRuns(
      block.filter(({ decorates }) => !decorates),
      (previous, next) => previous.head.parent === next.head.parent,
    ),
  );
}

function contentOf(unit: Unit): Line[] {
  return linesOf(unit).filter(({ kind }) => kind !== 'blank');
}

function foldNeighbours(units: readonly Unit[], isNew: IsNew, draft: Draft): void {
  for (let index = 0, example; (example = units[index]) && index + MIN_NEIGHBOURS <= units.length; index++) {
    const swaps: Swap[] = [];
    for (let next, swap; isNew(example) && (next = units[index + 1]) && isNew(next); index++) {
      swap = onlySwapIn(example, next);
      if (!swap || swap.places !== (swaps[0] ?? swap).places) break;
      swaps.push(swap);
    }
    const [first] = swaps;
    const values = swaps.map(({ to }) => to);
    const isListable = new Set(values).size === values.length && values.join(', ').length <= MAX_LISTED_LENGTH;
    if (!first || swaps.length + 1 < MIN_NEIGHBOURS || !isListable) continue;
    const lines = example.head.passage.lines.slice(example.last + 1, (units[index] as Unit).last + 1);
    draft.keepLines(linesOf(example));
    draft.fold(lines, {
      detail: `the same as above, with ${values.join(', ')} in place of ${first.from}`,
      examples: diffLines(contentOf(example)),
      links: [linkTo(example.head)],
    });
  }
}

interface Swap {
  readonly from: string;
  readonly to: string;
  /** The positions of the tokens that differ. */
  readonly places: string;
}

/** The one name or value that tells two statements apart, if it is in more of them than a list's own row. */
function onlySwapIn(example: Unit, other: Unit): Swap | undefined {
  if (example.last - example.head.index !== other.last - other.head.index) return undefined;
  const [was = [], is = []] = [example, other].map((unit) =>
    flatMap(contentOf(unit), ({ indent, tokens }) => [{ kind: 'symbol', text: `${indent}` }, ...tokens]),
  );
  const places = was.flatMap(({ text }, at) => (text === is[at]?.text ? [] : at));
  const [from, to] = [was[places[0] ?? -1], is[places[0] ?? -1]];
  if (was.length !== is.length || !from || !to || from.kind !== to.kind || !/^(?:word|string)$/.test(from.kind))
    return undefined;
  const isOneSwap = places.every((at) => was[at]?.text === from.text && is[at]?.text === to.text);
  const saysMore = places.length > 1 || other.last > other.head.index;
  return isOneSwap && saysMore ? { from: from.text, to: to.text, places: places.join() } : undefined;
}

/** Statements in a row that an earlier part of the change added too. */
function foldVerbatim(siblings: readonly (readonly Unit[])[], isNew: IsNew, meanings: Meanings, draft: Draft): void {
  const starts = flatMap(siblings, (units) =>
    units.flatMap((unit, index) => (isEntry(unit) ? [] : { unit, units, index })),
  );
  const alike = groupBy(starts, ({ unit }) => (draft.isFree(unit.head) ? keyOf(unit.head) : undefined));
  const examples = new Set<Line>();
  const isShown: IsNew = (unit) =>
    isNew(unit) || everyLineOf(unit, (line) => examples.has(line) || line.kind === 'blank');
  for (const { unit, units, index } of starts.sort((a, b) => a.unit.head.row.line - b.unit.head.row.line)) {
    for (const earlier of alike.get(keyOf(unit.head))?.slice(0, MAX_CANDIDATES) ?? []) {
      const pairs: [Unit, Unit][] = [];
      for (let step = 0, a, b; (a = earlier.units[earlier.index + step]) && (b = units[index + step]); step++) {
        if (a.head.row.line >= unit.head.row.line || !isShown(a) || !isNew(b) || textOf(a) !== textOf(b)) break;
        pairs.push([a, b]);
      }
      const [original, last] = [pairs.flatMap(([a]) => contentOf(a)), pairs.at(-1)?.[1]];
      if (!last || original.filter((line) => !isTrivial(line)).length < MIN_COPIED_LINES) continue;
      const isComment = original.every(({ kind }) => kind === 'comment');
      if (original.includes(unit.head) || (!isComment && !meanings.agree(original, unit.head.passage))) continue;
      const owner = symbolOf(unit.head);
      for (const line of original) examples.add(line);
      draft.keepLines(original);
      draft.fold(unit.head.passage.lines.slice((unit.decorators[0] ?? unit).head.index, last.last + 1), {
        detail: `the same ${isComment ? 'comment' : 'lines'} as at ${placeFrom(unit.head, earlier.unit.head)}${owner ? `, in ${owner}` : ''}`,
        repeats: true,
        examples: diffLines(original),
        links: [linkTo(earlier.unit.head)],
      });
      break;
    }
  }
}

function textOf(unit: Unit): string {
  return contentOf(unit)
    .map((line) => `${line.indent - unit.head.indent} ${keyOf(line)}`)
    .join('\n');
}
