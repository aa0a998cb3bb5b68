// Finds tests that no longer run, or no longer count.
import { groupBy } from '../../common/collections.ts';
import { count, listSome } from '../../common/words.ts';
import { fileRows } from '../../diff/model.ts';
import { NOT_SKIP, SKIP_KINDS, TEST_DECORATOR } from '../../languages/testing.ts';
import type { FileSyntax, Line } from '../../syntax/model.ts';
import { isWhollyChanged, withAncestors } from '../../syntax/queries.ts';
import { skipsTest, testTitle } from '../../syntax/signals.ts';
import type { Moves } from '../moves.ts';
import { changedCode, findOwner, type FileFinding } from './finding.ts';

const CONDITIONAL = 'skipped on a condition';

export function reportSkips(syntax: FileSyntax, { otherEnds }: Moves): FileFinding[] {
  const skips = syntax.found(findSkips).filter((line) => line.source.side === 'old' || !otherEnds.has(line));
  return [...groupBy(skips, describeSkip)].map(([how, group]) => {
    const names = [...new Set(group.flatMap((line) => findTestName(line) ?? []))];
    const tests = names.length > 1 ? count(names.length, 'test') : 'test';
    return {
      kind: 'skipped_test',
      line: group[0],
      text: `${tests} ${how}${names.length > 0 ? `: ${listSome(names)}` : ''}`,
    };
  });
}

/** Finds removed decorators that made a function a test, and new skips. */
export function findSkips(syntax: FileSyntax): Line[] {
  const [old, current] = [changedCode(syntax.old), changedCode(syntax.new)];
  const isSkip = (line: Line): boolean => skipsTest(line) && !NOT_SKIP.test(line.codeText);
  const marksTest = (line: Line): boolean => !!line.unit?.decorates && TEST_DECORATOR.test(line.codeText);
  const identify = (line: Line): string => `${findTestName(line)} ${line.key}`;
  const before = new Set(old.filter(isSkip).map(identify));
  const marked = new Set(current.filter(marksTest).map(findTestName));
  return [
    ...old.filter((line) => marksTest(line) && skipsTest(line) && !marked.has(findTestName(line))),
    ...current.filter((line) => isSkip(line) && !before.has(identify(line)) && !limitsNewTest(line)),
  ];
}

/** A new test that runs only where it can takes nothing away. */
function limitsNewTest(line: Line): boolean {
  const test = withAncestors(line.unit?.decorates ?? line.unit).find(({ isTest }) => isTest);
  const title = (test && testTitle(test, Infinity)?.replaceAll('"', '')) ?? '';
  const stoodBefore = fileRows(line.source.file).some(({ kind, text }) => kind === 'removed' && text.includes(title));
  return !!test && isWhollyChanged(test) && !stoodBefore && describeSkip(line) === CONDITIONAL;
}

function describeSkip(line: Line): string {
  if (line.source.side === 'old') return 'no longer marked as one';
  const isConditional = line.scope?.kind === 'control' || /^if\b/.test((line.parent ?? line).codeText);
  const how = SKIP_KINDS.find(([pattern]) => pattern.test(line.codeText))?.[1];
  return how ?? (isConditional ? CONDITIONAL : 'skipped');
}

function findTestName(line: Line): string | undefined {
  const { unit } = line;
  if (unit?.decorates) return testTitle(unit.decorates);
  const opensTest = unit && /^[xf]?(?:it|test|describe|context|suite|specify)\b/.test(line.codeText);
  return (opensTest ? testTitle(unit) : undefined) ?? findOwner(line);
}
