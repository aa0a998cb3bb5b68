// Code that moved. Where that provably changes nothing, both ends fold. Otherwise it is shown once, at its new place.
import { groupBy, memoized, partitionPoint } from '../../../common/collections.ts';
import type { Hunk } from '../../../diff/model.ts';
import { MIN_FOLDED_LINES } from '../../../plan/plan.ts';
import type { Twins } from '../../../syntax/align.ts';
import type { Line, Unit } from '../../../syntax/model.ts';
import { isChanged, linesOf, symbolOf, withComments } from '../../../syntax/queries.ts';
import { wholeStatementsIn } from '../../../syntax/statements.ts';
import { Meanings } from '../../imports/meaning.ts';
import type { MovedDeclaration } from '../../moves.ts';
import { diffLines, linkTo, placeFrom, sizeOf, type Draft, type RuleInput } from '../rule.ts';
import { placeMatters } from './place.ts';

const MIN_LINES_IN_PLACE = 6;

export function moves({ diff, syntax, moves: found, imports }: RuleInput, draft: Draft): void {
  const meanings = new Meanings(diff, syntax);
  const imported = new Set(
    imports.flatMap(({ lines, bindings }) =>
      lines[0]?.passage.side === 'new' ? bindings.map(({ name }) => name) : [],
    ),
  );
  const routeOf = ({ from, to }: MovedDeclaration): string =>
    `${from.head.passage.file.path}\n${to.head.passage.file.path}`;
  for (const together of groupBy(found.declarations, routeOf).values()) {
    const brought = new Set(together.flatMap(({ to }) => (to.head.indent === 0 && to.declares?.name) || []));
    for (const move of together) {
      const { from, to, twins } = move;
      const isProved =
        isUnedited(move) &&
        !placeMatters(move, syntax, imported) &&
        meanings.agree(linesOf(from), to.head.passage, brought);
      if (!isProved || !foldBothEnds(move, draft)) showOnce(twins, [from.head, to.head], meanings, draft);
    }
  }
  for (const run of found.runs) if (run[0]) showOnce(run, run[0], meanings, draft);
}

function isUnedited({ from, to, twins }: MovedDeclaration): boolean {
  const paired = new Set(twins.flat());
  return [from, to].flatMap(withComments).every((line) => line.kind === 'blank' || paired.has(line));
}

function foldBothEnds({ from, to }: MovedDeclaration, draft: Draft): boolean {
  if (![from, to].flatMap(withComments).every((line) => draft.isFree(line) || !isChanged(line))) return false;
  const foldEnd = (end: Unit, verb: string, { head }: Unit): boolean =>
    draft.fold(withComments(end), {
      detail: `${end.declares?.name} ${verb} ${placeFrom(end.head, head)}`,
      repeats: true,
      links: [linkTo(head)],
    });
  return foldEnd(from, 'to', to) && foldEnd(to, 'from', from);
}

/** Folds the old end's statements that live on. Leaving a place can be the change, so that hunk stays unread. */
function showOnce(all: readonly Twins[], [from, to]: Twins, meanings: Meanings, draft: Draft): void {
  const twins = new Map(all.filter((pair) => pair.every((line) => draft.isFree(line) || !isChanged(line))));
  // Where code is rewritten in place, a few lines that it kept are what the rest is read against.
  const staysPut = isSameChange(from, to);
  const fewest = staysPut ? MIN_LINES_IN_PLACE : MIN_FOLDED_LINES;
  const pieces = wholeStatementsIn([...twins.keys()]).filter((lines) => sizeOf(lines) >= fewest);
  for (const lines of pieces) {
    const shown = lines.flatMap((line) => twins.get(line) ?? []);
    const [first, there = to] = [lines[0] as Line, shown[0]];
    const name =
      first.unit?.parent === from.unit?.parent && pieces.length === 1 ? from.unit?.declares?.name : undefined;
    const what = name ? `${name}, shown` : 'the same lines are shown';
    const owner = name || symbolOf(there)?.includes('(') ? undefined : symbolOf(there);
    draft.fold(lines, {
      detail: `${what} at ${placeFrom(first, there)}${owner && owner !== symbolOf(first) ? `, in ${owner}` : ''}`,
      mechanical: false,
      repeats: true,
      examples: diffLines(shown),
      links: [linkTo(there)],
    });
  }
  if (pieces.length === 0) return;
  draft.keepLines([...twins].flat());
  if (!staysPut)
    draft.remark(to, { kind: 'example', text: `moved from ${placeFrom(to, from)}`, links: [linkTo(from)] });
  const clashes = groupBy(twins, ([old]) => meanings.clashOn(old, to.passage));
  for (const [name, [[old, current]]] of clashes) {
    const isBrought = [...twins.values()].some(({ unit }) => unit?.declares?.name === name);
    if (!isBrought)
      draft.remark(current, { kind: 'odd', text: `${name} means something else in this file`, links: [linkTo(old)] });
  }
}

/** No unchanged code lies between the two. */
function isSameChange(from: Line, to: Line): boolean {
  const { hunk } = from.passage;
  const [start, end] = [Math.min(from.row.line, to.row.line), Math.max(from.row.line, to.row.line)];
  const unchanged = unchangedCodeIn(hunk);
  const next = unchanged[partitionPoint(unchanged, ({ line }) => line <= start)];
  return hunk === to.passage.hunk && (!next || next.line >= end);
}

const unchangedCodeIn = memoized(({ rows }: Hunk) =>
  rows.filter(({ kind, text }) => kind === 'context' && /\w/.test(text)),
);
