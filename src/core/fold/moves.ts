// Code that was removed in one place and added in another.
import { flatMap, groupBy } from '../common/collections.ts';
import type { Side } from '../diff/model.ts';
import type { Lexicon } from '../languages/language.ts';
import type { Move } from '../reading/folds.ts';
import { alignLines, type Twins } from '../syntax/align.ts';
import type { Line, Syntax, Unit } from '../syntax/model.ts';
import {
  isChanged,
  isCopySource,
  isTrivial,
  isWhollyChanged,
  keyOf,
  linesOf,
  mayBeInFunction,
  visitUnits,
  withComments,
} from '../syntax/queries.ts';

/** A declaration at its old and its new place, with the lines that it kept. */
export interface MovedDeclaration {
  readonly from: Unit;
  readonly to: Unit;
  readonly twins: readonly Twins[];
}

export interface Moves {
  readonly declarations: readonly MovedDeclaration[];
  /** Any lines, wherever they stand, that recur in the same order and nesting. */
  readonly runs: readonly (readonly Twins[])[];
}

const MIN_RUN_LINES = 3;
/** A line more common than this says nothing about where it went. */
const MAX_CANDIDATES = 8;
const MIN_SHARE_KEPT = 0.5;

export function findMoves(syntax: Syntax): Moves {
  return { declarations: movedDeclarations(syntax), runs: movedRuns(syntax) };
}

/** A run within a moved declaration is not listed again. */
export function listMoves({ declarations, runs }: Moves): Move[] {
  const declared = new Set(declarations.flatMap(({ twins }) => twins.flat()));
  const others = runs.filter((run) => !run.some((twins) => twins.some((line) => declared.has(line))));
  return [...declarations.map(({ twins }) => twins), ...others].flatMap((run) => {
    const [before = [], after = []] = [0, 1].map((end) =>
      run.flatMap((twins) => twins[end]?.row.line ?? []).sort((a, b) => a - b),
    );
    const [from, to] = [before[0], after[0]];
    return from && to ? { from, to, fromEnd: before.at(-1) ?? from, toEnd: after.at(-1) ?? to, lines: run.length } : [];
  });
}

/** Equal for lines that read the same at the same depth within their declaration. */
function keyWithin(unit: Unit, line: Line): string {
  return `${line.startsIn === 'string' ? '' : line.indent - unit.head.indent} ${keyOf(line)}`;
}

function contentOf(unit: Unit): Line[] {
  return withComments(unit).filter((line) => line.kind !== 'blank');
}

function bodyKey(unit: Unit): string | undefined {
  const body = linesOf(unit).filter((line) => line.kind === 'code' && line !== unit.head && !isTrivial(line));
  return body.length >= MIN_RUN_LINES ? body.map(keyOf).join('\n') : undefined;
}

function declarationsOn(side: Side, syntax: Syntax): Unit[] {
  const found: Unit[] = [];
  for (const passage of syntax.passages.filter((each) => each.side === side && !isCopySource(each))) {
    visitUnits(passage.units, (unit) => {
      if (unit.declares && isWhollyChanged(unit) && !mayBeInFunction(unit)) found.push(unit);
      return unit.declares?.kind === 'function';
    });
  }
  return found;
}

/** Returns the first few with a unit's key. Those that are taken are dropped, so as to be passed over only once. */
function alikeAmong(
  units: readonly Unit[],
  keyOf: (unit: Unit) => string | undefined,
  taken: ReadonlySet<Line>,
): (unit: Unit) => Unit[] {
  const stacks = groupBy(units.toReversed(), keyOf);
  return (unit) => {
    const stack: Unit[] = stacks.get(keyOf(unit) ?? '') ?? [];
    const first: Unit[] = [];
    for (let top; first.length < MAX_CANDIDATES && (top = stack.pop());) if (!taken.has(top.head)) first.push(top);
    stack.push(...first.toReversed());
    return first;
  };
}

function movedDeclarations(syntax: Syntax): MovedDeclaration[] {
  const taken = new Set<Line>();
  const lexiconOf = ({ head }: Unit): Lexicon | undefined => head.passage.language?.lexicon;
  const added = groupBy(declarationsOn('new', syntax), lexiconOf);
  const finders = new Map(
    [...added].map(([lexicon, units]) => [
      lexicon,
      [(unit: Unit) => unit.declares?.name, bodyKey].map((keyOf) => alikeAmong(units, keyOf, taken)),
    ]),
  );
  const moves: MovedDeclaration[] = [];
  for (const from of declarationsOn('old', syntax)) {
    const lexicon = lexiconOf(from);
    if (!lexicon || taken.has(from.head)) continue;
    const [best] = (finders.get(lexicon) ?? [])
      .flatMap((find) => find(from))
      .slice(0, MAX_CANDIDATES)
      .map((to) => {
        const key = (line: Line): string => keyWithin(line.passage.side === 'old' ? from : to, line);
        return { from, to, twins: alignLines(contentOf(from), contentOf(to), key) };
      })
      .sort((a, b) => b.twins.length - a.twins.length);
    const telling = (lines: readonly Line[]): number => lines.filter((line) => !isTrivial(line)).length;
    if (!best || telling(best.twins.map(([line]) => line)) < MIN_SHARE_KEPT * telling(contentOf(from))) continue;
    for (const line of [...linesOf(from), ...linesOf(best.to)]) taken.add(line);
    moves.push(best);
  }
  return moves;
}

function movedRuns(syntax: Syntax): Twins[][] {
  const changed = (side: Side): Line[] =>
    flatMap(syntax.passages, (passage) =>
      passage.side === side && !isCopySource(passage)
        ? passage.lines.filter((line) => isChanged(line) && line.kind !== 'blank')
        : [],
    );
  const [removed, added] = [changed('old'), changed('new')];
  const positions = new Map(removed.map((line): [string, number[]] => [keyOf(line), []]));
  added.forEach((line, index) => positions.get(keyOf(line))?.push(index));
  const adjoins = (previous: Line | undefined, next: Line): boolean =>
    !previous ||
    (previous.passage === next.passage && next.passage.lines.slice(previous.index + 1, next.index).every(isTrivial));
  const taken = new Set<Line>();
  const runFrom = (i: number, j: number): Twins[] => {
    const run: Twins[] = [];
    for (let old, current; (old = removed[i++]) && (current = added[j++]); run.push([old, current])) {
      const last = run.at(-1);
      if (
        taken.has(current) ||
        keyOf(old) !== keyOf(current) ||
        (last && old.indent - last[0].indent !== current.indent - last[1].indent) ||
        !adjoins(last?.[0], old) ||
        !adjoins(last?.[1], current)
      )
        break;
    }
    return run;
  };

  const runs: Twins[][] = [];
  for (let index = 0, line; (line = removed[index]); index++) {
    const candidates = isTrivial(line) ? [] : (positions.get(keyOf(line)) ?? []);
    if (candidates.length === 0 || candidates.length > MAX_CANDIDATES) continue;
    const run = candidates.map((position) => runFrom(index, position)).reduce((a, b) => (b.length > a.length ? b : a));
    const isComment = run.every(([{ kind }]) => kind === 'comment');
    if (run.filter(([each]) => !isTrivial(each) && (isComment || each.kind === 'code')).length < MIN_RUN_LINES)
      continue;
    for (const [, each] of run) taken.add(each);
    runs.push(run);
    index += run.length - 1;
  }
  return runs;
}
