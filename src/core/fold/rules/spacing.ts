// Blank lines and unchanged lines that the visible changes do not need.
import { flatMap, memoized, runsWhere, splitRuns } from '../../common/collections.ts';
import { isBlank, isChange, SIDES, type DiffFile, type Hunk, type Row } from '../../diff/model.ts';
import { MIN_FOLDED_LINES, type Edit, type Remark } from '../../plan/plan.ts';
import type { HunkSide, Line, Syntax, Unit } from '../../syntax/model.ts';
import {
  commentsAbove,
  everyLineOf,
  isChanged,
  linesOf,
  mayBeInFunction,
  numberOf,
  unitsAround,
  visitUnits,
} from '../../syntax/queries.ts';
import { isDirective, isTest } from '../../syntax/signals.ts';
import type { CompileRequest } from '../compile.ts';
import type { RuleName, Settings } from '../settings.ts';
import { alwaysShown } from './index.ts';

type EditOf = (row: Row) => Edit | undefined;

/** Added or removed blank lines in a row, to which the language gives no meaning. */
interface Blanks {
  readonly rows: readonly Row[];
  /** The two declarations' lines that it sets apart, if it does. */
  readonly parts: readonly Line[];
}

/** The rules `blank` and `context`, which run once it is known what else is shown. */
export function spacingFor(
  syntax: Syntax,
  settings: Settings,
  remarks: readonly Remark[],
): CompileRequest['spacingIn'] {
  const isShownWhole = alwaysShown(settings);
  const isOn = (rule: RuleName): boolean => !settings.disabledRules.includes(rule);
  const remarked = new Set(remarks.map(({ line }) => line));
  const toEdit = (reason: RuleName, detail: string, rows: readonly Row[]): Edit => {
    const lines = rows.map(({ line }) => line).filter((line) => !remarked.has(line));
    return { by: 'rule', reason, detail, mechanical: true, form: 'spacing', lines };
  };
  return (file, editOf) => {
    if (settings.depth === 'none' || isShownWhole(file) || syntax.isTooComplex(file)) return [];
    const blanks = isOn('blank') ? blanksIn(file, syntax, editOf) : [];
    const blankRows = new Set(flatMap(blanks, ({ rows }) => rows));
    const contexts = (isOn('context') ? file.hunks : []).map((hunk) => surplusContext(hunk, syntax, editOf, blankRows));
    const skipped = new Set(flatMap(contexts, (rows) => rows));
    // One blank line stays between two declarations on show. A marker or a heading sets code apart by itself.
    const isKept = ({ parts }: Blanks): boolean =>
      parts.some(isChanged) && parts.every(({ row }) => !editOf(row) && !skipped.has(row));
    const surplus = flatMap(blanks, (each) => each.rows.slice(isKept(each) ? 1 : 0));
    return [
      toEdit('blank', 'empty lines', surplus),
      ...contexts.map((rows) => toEdit('context', 'unchanged lines', rows)),
    ];
  };
}

function blanksIn(file: DiffFile, syntax: Syntax, editOf: EditOf): Blanks[] {
  const passages = SIDES.flatMap((side) => syntax.source(file, side).passages).filter(({ language }) => language);
  return flatMap(passages, ({ lines, parsed }) =>
    runsWhere(lines, ({ kind }) => kind === 'blank').flatMap((run): Blanks | [] => {
      const [before, after] = [lines[run[0].index - 1], lines[run[0].index + run.length]];
      if (!run.some(isChanged) || (before ? hasMeaning(before, after) : numberOf(run[0]) === 1)) return [];
      const neighbours = [before, after].flatMap((line) => line ?? []);
      // In a patch, spacing within a larger change is folded even where its surroundings are a guess.
      const isSure = (line: Line): boolean => line.sure || (!parsed && neighbours.some(isChanged));
      const rows = run.filter((line) => isChanged(line) && isSure(line)).map(({ row }) => row);
      const parts = before && after && run.every(isChanged) && areDeclarations(before, after) ? neighbours : [];
      return { rows: rows.filter((row) => !row.noNewline && !editOf(row)), parts };
    }),
  );
}

/** A blank line ends a continued line, is output after `?>`, and cuts a comment or directive off from what follows. */
function hasMeaning(before: Line, after: Line | undefined): boolean {
  if (/(?:\\|\?>)\s*$/.test(before.row.text)) return true;
  if (before.kind !== 'comment') return false;
  return isDirective(before) || (!isChanged(before) && !!after && !isChanged(after));
}

function areDeclarations(before: Line, after: Line): boolean {
  const above = unitsAround(before.unit).findLast((unit) => unit.last === before.index);
  const below = after.unit?.decorates ?? after.unit;
  if (!above || !below) return false;
  return [above, below].some(isNamed) || !mayBeInFunction(below);
}

function isNamed(unit: Unit): boolean {
  return isTest(unit) || (unit.declares?.kind ?? 'value') !== 'value';
}

/** Where a line comes or goes, the nearest line with text on each side says where. An edited line needs only its neighbours. */
function surplusContext(hunk: Hunk, syntax: Syntax, editOf: EditOf, blanks: ReadonlySet<Row>): Row[] {
  const runs = splitRuns(hunk.rows, (previous, next) => isChange(previous) === isChange(next));
  const isOnShow = (row: Row): boolean => {
    const edit = editOf(row);
    return edit ? edit.form === 'elide' || (edit.form === 'whole' && !edit.mechanical) : !blanks.has(row);
  };
  // Lines that are summarised elsewhere already cut a change off from its context.
  const isApart = (row: Row): boolean => editOf(row)?.form === 'apart';
  const changes = runs.map((run) => (isChange(run[0]) && !run.some(isApart) ? run.filter(isOnShow) : []));
  /** How many of these unchanged rows, nearest first, a change needs. */
  const needed = (rows: readonly Row[] = [], context: readonly Row[]): number => {
    if (rows.every((row) => standsAlone(syntax.of(row)))) return 0;
    const nearest = context.findIndex((row) => !isBlank(row)) + 1;
    const isEdit = rows[0]?.kind !== rows.at(-1)?.kind;
    return isEdit && nearest > 1 ? 0 : nearest;
  };
  return flatMap([...runs.entries()], ([index, run]) => {
    if (isChange(run[0])) return [];
    const [above, below] = [changes[index - 1], changes[index + 1]];
    const surplus = run.slice(needed(above, run), run.length - needed(below, run.toReversed()));
    return above?.length && below?.length && surplus.length < MIN_FOLDED_LINES ? [] : surplus;
  });
}

/** Part of a function, type or test that is added or removed whole, or of the comment above one. */
function standsAlone(line: Line | undefined): boolean {
  if (!line?.passage.parsed) return false;
  return line.kind === 'blank' || wholeDeclarationsIn(line.passage).has(line);
}

const wholeDeclarationsIn = memoized(({ units }: HunkSide): ReadonlySet<Line> => {
  const lines = new Set<Line>();
  visitUnits(units, (unit) => {
    const isWhole =
      unit.complete && isNamed(unit) && everyLineOf(unit, (line) => isChanged(line) || line.kind === 'blank');
    for (const line of isWhole ? [...commentsAbove(unit), ...linesOf(unit)] : []) lines.add(line);
    return isWhole;
  });
  return lines;
});
