// Finds code that was removed in one place and added in another.
import { flatMap, groupBy } from '../common/collections.ts';
import type { Side } from '../diff/model.ts';
import type { Move } from '../reading/folds.ts';
import type { FileSyntax, Line, LinePair, SourceFile, Unit } from '../syntax/model.ts';
import {
  alignLines,
  isTrivial,
  isWhollyChanged,
  linesWithComments,
  listUnits,
  mayBeInFunction,
  unitLines,
} from '../syntax/queries.ts';

/** A declaration at its old and its new place, with the lines that it kept. */
export interface MovedDeclaration {
  readonly from: Unit;
  readonly to: Unit;
  readonly pairs: readonly LinePair[];
}

export interface Moves {
  readonly declarations: readonly MovedDeclaration[];
  /** Any lines, wherever they stand, that recur in the same order and nesting. */
  readonly runs: readonly (readonly LinePair[])[];
  /** From each moved line to its other end. */
  readonly otherEnds: ReadonlyMap<Line, Line>;
}

const MIN_RUN_LINES = 3;
/** A line that is more common than this says nothing about where it went. */
const MAX_CANDIDATES = 8;
const MIN_SHARE_KEPT = 0.5;

export function findMoves(files: readonly FileSyntax[]): Moves {
  const sourcesOn = (side: Side): SourceFile[] => files.map((file) => file[side]).filter((each) => !each.isCopySource);
  const [old, current] = [sourcesOn('old'), sourcesOn('new')];
  const [declarations, runs] = [findMovedDeclarations(old, current), findMovedRuns(old, current)];
  const otherEnds = new Map<Line, Line>();
  for (const [from, to] of [...runs, ...declarations.map(({ pairs }) => pairs)].flat())
    otherEnds.set(from, to).set(to, from);
  return { declarations, runs, otherEnds };
}

/** A run within a moved declaration is not listed again. */
export function listMoves({ declarations, runs }: Moves): Move[] {
  const declared = new Set(declarations.flatMap(({ pairs }) => pairs.flat()));
  const others = runs.filter((run) => !run.some((pair) => pair.some((line) => declared.has(line))));
  return [...declarations.map(({ pairs }) => pairs), ...others].flatMap((run) => {
    const [first, last] = [run[0], run.at(-1)];
    if (!first || !last) return [];
    const [from, to, fromEnd, toEnd] = [first[0].row.line, first[1].row.line, last[0].row.line, last[1].row.line];
    return { from, to, fromEnd, toEnd, lines: run.length };
  });
}

function hasSameKeys([old, current]: LinePair): boolean {
  return old.key === current.key;
}

function findMovedDeclarations(old: readonly SourceFile[], current: readonly SourceFile[]): MovedDeclaration[] {
  const removed = listDeclarations(old);
  if (removed.length === 0) return [];
  const taken = new Set<Line>();
  const added = groupBy(listDeclarations(current), ({ head }) => head.source.language?.lexicon);
  const searches = new Map(
    [...added].map(([lexicon, units]) => [
      lexicon,
      [indexUnits(units, ({ declares }) => declares?.name, taken), indexUnits(units, hashBody, taken)],
    ]),
  );

  const moves: MovedDeclaration[] = [];
  for (const from of removed) {
    const lexicon = from.head.source.language?.lexicon;
    if (!lexicon || taken.has(from.head)) continue;
    const [best] = (searches.get(lexicon) ?? [])
      .flatMap((search) => search(from))
      .slice(0, MAX_CANDIDATES)
      .map((to) => ({ from, to, pairs: alignDeclarations(from, to) }))
      .sort((a, b) => b.pairs.length - a.pairs.length);
    const kept = best?.pairs.filter(([line]) => !line.isTrivial).length ?? 0;
    if (!best || kept < MIN_SHARE_KEPT * listContent(from).filter((line) => !line.isTrivial).length) continue;
    for (const line of [...unitLines(from), ...unitLines(best.to)]) taken.add(line);
    moves.push({ ...best, pairs: best.pairs.filter(hasSameKeys) });
  }
  return moves;
}

function listDeclarations(sources: readonly SourceFile[]): Unit[] {
  const roots = flatMap(sources, ({ hunks, language }) => (language ? flatMap(hunks, ({ units }) => units) : []));
  return listUnits(roots, ({ declares }) => declares?.kind === 'function').filter(
    (unit) => unit.declares && isWhollyChanged(unit) && !mayBeInFunction(unit),
  );
}

function listContent(unit: Unit): Line[] {
  return linesWithComments(unit).filter((line) => line.kind !== 'blank');
}

/** Pairs the lines that read the same at the same depth within their declaration. */
function alignDeclarations(from: Unit, to: Unit): LinePair[] {
  return alignLines(listContent(from), listContent(to), ({ source, startsIn, indent, hash }) => {
    const depth = indent - (source.side === 'old' ? from : to).head.indent;
    return `${startsIn === 'string' ? '' : depth} ${hash}`;
  });
}

function hashBody(unit: Unit): number | undefined {
  const body = unitLines(unit).filter((line) => line.kind === 'code' && line !== unit.head && !line.isTrivial);
  return body.length >= MIN_RUN_LINES ? body.reduce((sum, { hash }) => (Math.imul(sum, 31) + hash) | 0, 0) : undefined;
}

/** The result finds the first few units with another's key. It drops those that are taken, to pass over them only once. */
function indexUnits<Key>(
  units: readonly Unit[],
  keyOf: (unit: Unit) => Key | undefined,
  taken: ReadonlySet<Line>,
): (unit: Unit) => Unit[] {
  const stacks: Map<Key | undefined, Unit[]> = groupBy(units.toReversed(), keyOf);
  return (unit) => {
    const stack = stacks.get(keyOf(unit)) ?? [];
    const first: Unit[] = [];
    while (first.length < MAX_CANDIDATES && stack.length > 0) {
      const top = stack.pop() as Unit;
      if (!taken.has(top.head)) first.push(top);
    }
    stack.push(...first.toReversed());
    return first;
  };
}

function findMovedRuns(old: readonly SourceFile[], current: readonly SourceFile[]): LinePair[][] {
  const listChanged = (sources: readonly SourceFile[]): Line[] =>
    flatMap(sources, ({ changedLines }) => changedLines.filter((line) => line.kind !== 'blank'));
  const [removed, added] = [listChanged(old), listChanged(current)];
  const positions = new Map(removed.map((line): [number, number[]] => [line.hash, []]));
  added.forEach((line, index) => positions.get(line.hash)?.push(index));

  const taken = new Set<Line>();
  const followRun = (removedAt: number, addedAt: number): LinePair[] => {
    const run: LinePair[] = [];
    for (;;) {
      const [from, to] = [removed[removedAt + run.length], added[addedAt + run.length]];
      const last = run.at(-1);
      if (!from || !to || taken.has(to) || from.hash !== to.hash || from.key !== to.key) return run;
      if (last && !continuesRun(last, [from, to])) return run;
      run.push([from, to]);
    }
  };

  const runs: LinePair[][] = [];
  for (let index = 0; index < removed.length; index++) {
    const line = removed[index] as Line;
    const candidates = line.isTrivial ? [] : (positions.get(line.hash) ?? []);
    if (candidates.length === 0 || candidates.length > MAX_CANDIDATES) continue;
    const run = candidates
      .map((position) => followRun(index, position))
      .reduce((a, b) => (b.length > a.length ? b : a));
    const isComment = run.every(([{ kind }]) => kind === 'comment');
    const telling = run.filter(([each]) => !each.isTrivial && (isComment || each.kind === 'code'));
    if (telling.length < MIN_RUN_LINES) continue;
    for (const [, each] of run) taken.add(each);
    runs.push(run);
    index += run.length - 1;
  }
  return runs;
}

function continuesRun(last: LinePair, next: LinePair): boolean {
  const adjoin = (above: Line, below: Line): boolean =>
    above.hunkSide === below.hunkSide && below.hunkSide.lines.slice(above.index + 1, below.index).every(isTrivial);
  const keepsDepth = next[0].indent - last[0].indent === next[1].indent - last[1].indent;
  return keepsDepth && adjoin(last[0], next[0]) && adjoin(last[1], next[1]);
}
