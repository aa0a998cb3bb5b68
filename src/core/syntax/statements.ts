// Statements, as a reader takes them in: a call with all its arguments, a declaration with all its body.
import { splitRuns } from '../common/collections.ts';
import type { Line, Unit } from './model.ts';
import { everyLineOf, isChanged, isTrivial } from './queries.ts';

const LEADS_ON = /^(?:[(,=+?]|=>|\?\?)$/;
const FOLLOWS_ON = /^(?:[.?:+]|\?\.|\?\?|->)$/;

/** The unit itself, unless it is an argument or a link in a chain of calls. */
export function statementOf(unit: Unit): Unit {
  let statement = unit;
  while (statement.parent && continuesParent(statement)) statement = statement.parent;
  return statement;
}

function continuesParent({ head }: Unit): boolean {
  return LEADS_ON.test(head.parent?.code.at(-1)?.text ?? '') || FOLLOWS_ON.test(head.code[0]?.text ?? '');
}

/** An argument, or a field or row of a literal. */
export function isEntry(unit: Unit): boolean {
  const { head, last } = unit;
  const opener = head.parent?.code.at(-1)?.text;
  return (
    continuesParent(unit) ||
    opener === '[' ||
    head.passage.lines[last]?.code.at(-1)?.text === ',' ||
    (opener === '{' && /^(?::|=>)$/.test(head.code[1]?.text ?? ''))
  );
}

/** The lines of each run of neighbouring statements whose changed lines are all among these, of one passage. */
export function wholeStatementsIn(lines: readonly Line[]): Line[][] {
  const own = new Set(lines);
  const isOwn = (line: Line): boolean => own.has(line) || !isChanged(line) || line.kind === 'blank';
  let end = -1;
  const whole = lines.filter((line) => {
    const unit = line.index > end && line.unit?.head === line ? (line.unit.decorates ?? line.unit) : undefined;
    if (unit && statementOf(unit) === unit && everyLineOf(unit, isOwn)) end = unit.last;
    return line.index <= end;
  });
  const adjoin = (previous: Line, next: Line): boolean =>
    next.passage.lines.slice(previous.index + 1, next.index).every((line) => isTrivial(line) && isOwn(line));
  return splitRuns(whole, adjoin).map((run) =>
    run[0].passage.lines.slice(run[0].index, (run.at(-1) as Line).index + 1),
  );
}
