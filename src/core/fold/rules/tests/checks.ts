// Finds what a test checks, and the signs that it may check nothing.
import { flatMap, groupBy, memoized } from '../../../common/collections.ts';
import { findEnclosingLines } from '../../../diff/enclosing.ts';
import { BRANCH, CATCHES, LOOP } from '../../../languages/spelling.ts';
import * as testing from '../../../languages/testing.ts';
import type { Line, SourceFile, Unit } from '../../../syntax/model.ts';
import {
  findUnits,
  listUnits,
  matchDeclaration,
  shortName,
  unitLines,
  withAncestors,
} from '../../../syntax/queries.ts';
import { asserts, isErrorCheck, skipsTest } from '../../../syntax/signals.ts';
import { bindingsByName } from '../../imports/bindings.ts';

/** Finds the statements that assert, by themselves or through a helper that does. Stopping when a step fails is not one. */
export function findChecks(test: Unit, checkers: ReadonlySet<string>): Unit[] {
  const isCheck = (line: Line): boolean =>
    (asserts(line) && !/^(?:\w+ )?\$?(?:expected|want)\w* ?:?=/.test(line.codeText)) ||
    (checkers.size > 0 && listCalls(line).some((name) => checkers.has(name)));
  const inBody = findUnits(test.children, (unit) => isErrorCheck(unit) || (!unit.isTest && unit.own.some(isCheck)));
  return [...test.decorators.filter(({ own }) => own.some(asserts)), ...inBody.filter((unit) => !isErrorCheck(unit))];
}

function listCalls({ code }: Line): string[] {
  return code.filter((_, at) => code[at + 1]?.text === '(').map(({ text }) => text);
}

/** The test asserts nothing, or could pass without reaching an assertion that can fail. */
export function isDoubtful(test: Unit, checks: readonly Unit[]): boolean {
  const countFunctions = ({ scope }: Line): number =>
    withAncestors(scope).filter(({ kind }) => kind === 'function').length;
  const depth = countFunctions(test.children[0]?.head ?? test.head);
  const leavesEarly = (line: Line): boolean =>
    line.index < (checks.at(-1)?.head.index ?? 0) &&
    testing.LEAVES_TEST.test(line.codeText) &&
    countFunctions(line) === depth;
  return (
    unitLines(test).some((line) => skipsTest(line) || leavesEarly(line) || testing.CANNOT_FAIL.test(line.codeText)) ||
    !checks.some((check) => isAlwaysReached(check, test))
  );
}

function isAlwaysReached(check: Unit, test: Unit): boolean {
  const own = check.head.codeText;
  const governsItself = BRANCH.test(own) || LOOP.test(own.split(/\b(?:expect|assert)/)[0] ?? '');
  if (CATCHES.test(own) || (governsItself && !/\bfail|\.(?:Error|Fatal)/.test(own))) return false;
  const around = withAncestors(check.parent);
  const inside = around.slice(0, Math.max(0, around.indexOf(test)));
  // In `if got != want { t.Error() }` the condition is the check itself.
  const isOwnCondition = testing.FAILS.test(own) && BRANCH.test((inside[0] ?? test).head.codeText);
  return inside.slice(isOwnCondition ? 1 : 0).every((unit) => {
    const code = unit.head.codeText;
    if (BRANCH.test(code) || unit.own.some((line) => CATCHES.test(line.codeText))) return false;
    return !LOOP.test(code) || loopsOverTable(unit, test);
  });
}

/** A loop over what the test itself lists runs at least once, where a loop over a result may not. */
function loopsOverTable({ head }: Unit, test: Unit): boolean {
  if (/\b(?:in|of|range) (?:[[(]|range\(|\d)|^\[|:= 0;|= 0;/.test(head.codeText)) return true;
  const table = /(\$?\w+)(?:: [^=]+)? :?= (?:vec!|&)?(?:[[({]|map\[)(?![\])}];?$)/;
  const names = unitLines(test).map(({ codeText }) => codeText.includes('= ') && table.exec(codeText)?.[1]);
  return head.code.some(({ text }) => names.includes(text));
}

/** Counts a test's subtests, or the rows of its longest table. */
export function countCases(test: Unit): number {
  const units = listUnits([...test.decorators, ...test.children]);
  const isTable = ({ head, children }: Unit): boolean =>
    children.length > 0 &&
    /\bstruct\b|\b(?:test|case|scenario)s?\w* :?=|parametrize|\.each\b|^\[$/i.test(head.codeText);
  const isRow = ({ head, isEntry }: Unit): boolean => head.kind === 'code' && isEntry && /[[({]/.test(head.codeText);
  return units
    .filter(isTable)
    .reduce(
      (most, table) => Math.max(most, table.children.filter(isRow).length),
      Math.max(
        units.filter(({ isTest }) => isTest).length,
        test.decorators.filter(({ head }) => testing.CASE_DECORATOR.test(head.codeText)).length,
      ),
    );
}

/** Finds what a unit puts stand-ins in the place of, and whether it then calls one of them itself. */
export function findMockedNames(unit: Unit): { mocked: string[]; callsMocked: boolean } {
  const lines = groupBy(unitLines(unit), (line) => testing.MOCKS.test(line.codeText));
  const target = /(\w+)['"]\s*[,)]|(\w+)\)?(?:\.mock[A-Z]| ?= ?(?:\w*Mock|\w+\.fn)\()/;
  const mocked = (lines.get(true) ?? []).map(({ row }) => target.exec(row.text)?.slice(1).find(Boolean) ?? '');
  const calls = mocked.length > 0 ? flatMap(lines.get(false) ?? [], listCalls) : [];
  return { mocked, callsMocked: calls.some((name) => mocked.includes(name)) };
}

/** The unit is a hook, hides another of its name, or sets state that outlives it. */
export function affectsOtherTests(unit: Unit): boolean {
  const { source } = unit.head;
  const setsSharedState = ({ codeText }: Line): boolean =>
    testing.SHARED_STATE.test(codeText) ||
    bindingsByName(source).has(/^(\w+)[.[][^=(]*=(?!=)/.exec(codeText)?.[1] ?? '?');
  return (
    (!!source.language?.runsInOrder && findDeclaredTwice(source).has(unit.declares?.name ?? '')) ||
    [unit, ...unit.children].some((each) => testing.HOOK.test(shortName(each))) ||
    unit.decorators.some(({ head }) => testing.HOOK_DECORATOR.test(head.codeText)) ||
    unitLines(unit).some(setsSharedState)
  );
}

/** Of two declarations with one name and one owner, only the later runs. */
const findDeclaredTwice = memoized(({ textLines, language }: SourceFile): ReadonlySet<string> => {
  const declared = textLines.flatMap((text, index) => {
    const name = matchDeclaration(language, text)?.name;
    return name ? { name, place: [name, ...findEnclosingLines(textLines, index + 1)].join() } : [];
  });
  return new Set([...groupBy(declared, ({ place }) => place).values()].flatMap(([, second]) => second?.name ?? []));
});
