// The rules `blank` and `context`: blank and unchanged lines that the visible changes do not need.
import { flatMap, memoized, runsWhere, splitRuns } from '../common/collections.ts';
import { isBlank, isChange, type Hunk, type Row } from '../diff/model.ts';
import { MIN_FOLDED_LINES, type Edit } from '../plan/plan.ts';
import type { FileSyntax, HunkSide, Line, Unit } from '../syntax/model.ts';
import {
  commentsAbove,
  everyLine,
  findUnits,
  firstLine,
  isChanged,
  mayBeInFunction,
  withAncestors,
} from '../syntax/queries.ts';
import { isDirective } from '../syntax/signals.ts';
import type { EditMap } from './edit-map.ts';
import type { RuleName, Settings } from './settings.ts';

/** Added or removed blank lines in a row, to which the language gives no meaning. */
interface Blanks {
  readonly rows: readonly Row[];
  /** The lines above and below, if they belong to two declarations. */
  readonly separates: readonly Line[];
}

/** `remarked` are diff lines that have to stay. */
export function findSpacing(
  syntax: FileSyntax,
  hidden: EditMap,
  settings: Settings,
  remarked: ReadonlySet<number>,
): Edit[] {
  if (settings.depth === 'none' || syntax.unparsed === 'too complex') return [];
  const isOn = (rule: RuleName): boolean => !settings.disabledRules.includes(rule);
  const toEdit = (reason: RuleName, detail: string, rows: readonly Row[]): Edit => {
    const lines = rows.map(({ line }) => line).filter((line) => !remarked.has(line));
    return { by: 'rule', reason, detail, mechanical: true, form: 'spacing', lines };
  };
  const blanks = (isOn('blank') ? syntax.found(findBlanks) : []).map(({ rows, separates }) => ({
    rows: rows.filter((row) => !hidden.get(row)),
    separates,
  }));
  const blankRows = new Set(flatMap(blanks, ({ rows }) => rows));
  const hunks = isOn('context') ? syntax.file.hunks : [];
  const contexts = hunks.map((hunk) => findSurplusContext(hunk, syntax, hidden, blankRows));
  const skipped = new Set(flatMap(contexts, (rows) => rows));
  // One blank line stays between two visible declarations. A marker or a heading sets code apart by itself.
  const keepsOne = ({ separates }: Blanks): boolean =>
    separates.some(isChanged) && separates.every(({ row }) => !hidden.get(row) && !skipped.has(row));
  const surplus = flatMap(blanks, (each) => each.rows.slice(keepsOne(each) ? 1 : 0));
  return [
    toEdit('blank', 'empty lines', surplus),
    ...contexts.map((rows) => toEdit('context', 'unchanged lines', rows)),
  ];
}

function findBlanks({ old, new: current }: FileSyntax): Blanks[] {
  const hunks = [old, current].flatMap((source) => (source.language ? source.hunks : []));
  return flatMap(hunks, ({ lines }) =>
    flatMap(
      runsWhere(lines, ({ kind }) => kind === 'blank'),
      (run): Blanks[] => {
        const [before, after] = [lines[run[0].index - 1], lines[run[0].index + run.length]];
        if (!run.some(isChanged) || (before ? hasMeaning(before, after) : run[0].number === 1)) return [];
        // In a patch, spacing within a larger change is folded even where its surroundings are a guess.
        const isInChange = !run[0].source.parsed && !!(before?.isChanged || after?.isChanged);
        const foldable = run.filter((line) => line.isChanged && (line.sure || isInChange) && !line.row.noNewline);
        const separates =
          before && after && run.every(isChanged) && areDeclarations(before, after) ? [before, after] : [];
        return [{ rows: foldable.map(({ row }) => row), separates }];
      },
    ),
  );
}

/** A blank line ends a continued line, is output after `?>`, and cuts a comment, a directive or Scala's call off from what follows. */
function hasMeaning(before: Line, after: Line | undefined): boolean {
  if (/(?:\\|\?>| `)\s*$/.test(before.row.text)) return true;
  if (before.source.language?.blocksInBrackets && /^\s*[{(]/.test(after?.row.text ?? '')) return true;
  if (before.kind !== 'comment') return false;
  return isDirective(before) || (!before.isChanged && !!after && !after.isChanged);
}

function areDeclarations(before: Line, after: Line): boolean {
  const above = withAncestors(before.unit).findLast((unit) => unit.last === before.index);
  const below = after.unit?.decorates ?? after.unit;
  return !!above && !!below && (isNamed(above) || isNamed(below) || !mayBeInFunction(below));
}

function isNamed({ isTest, declares }: Unit): boolean {
  return isTest || (declares?.kind ?? 'value') !== 'value';
}

/** Where a line comes or goes, the nearest line with text on each side says where. An edited line needs only its neighbours. */
function findSurplusContext(hunk: Hunk, syntax: FileSyntax, hidden: EditMap, blanks: ReadonlySet<Row>): Row[] {
  if (hunk.rows.every(isChange)) return [];
  const runs = splitRuns(hunk.rows, (previous, next) => isChange(previous) === isChange(next));
  const isVisible = (row: Row): boolean => {
    const edit = hidden.get(row);
    return edit ? edit.form === 'elide' || (edit.form === 'whole' && !edit.mechanical) : !blanks.has(row);
  };
  // Lines that are summarised elsewhere already cut a change off from its context.
  const isApart = (row: Row): boolean => hidden.get(row)?.form === 'apart';
  const changes = runs.map((run) => (isChange(run[0]) && !run.some(isApart) ? run.filter(isVisible) : []));
  /** `context` is the unchanged rows beside a change, nearest first. */
  const countNeeded = (change: readonly Row[], context: readonly Row[]): number => {
    if (change.every((row) => standsAlone(syntax.lineAt(row)))) return 0;
    const nearest = context.findIndex((row) => !isBlank(row)) + 1;
    const isEdit = change[0]?.kind !== change.at(-1)?.kind;
    return isEdit && nearest > 1 ? 0 : nearest;
  };
  return flatMap([...runs.entries()], ([index, run]) => {
    if (isChange(run[0])) return [];
    const [above = [], below = []] = [changes[index - 1], changes[index + 1]];
    const surplus = run.slice(countNeeded(above, run), run.length - countNeeded(below, run.toReversed()));
    return above.length > 0 && below.length > 0 && surplus.length < MIN_FOLDED_LINES ? [] : surplus;
  });
}

/** The line is part of a function, type or test that is added or removed whole, or of the comment above one. */
function standsAlone(line: Line | undefined): boolean {
  return !!line?.source.parsed && (line.kind === 'blank' || !!findWholeDeclarations(line.hunkSide)[line.index]);
}

/** Has an answer for each line of the hunk. */
const findWholeDeclarations = memoized(({ units, lines }: HunkSide): Uint8Array => {
  const isWhole = (unit: Unit): boolean =>
    unit.complete && isNamed(unit) && everyLine(unit, (line) => line.isChanged || line.kind === 'blank');
  const inside = new Uint8Array(lines.length);
  for (const unit of findUnits(units, isWhole))
    inside.fill(1, (commentsAbove(unit)[0] ?? firstLine(unit)).index, unit.last + 1);
  return inside;
});
