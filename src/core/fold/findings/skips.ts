// Tests that no longer run, or no longer count.
import { groupBy } from '../../common/collections.ts';
import { count, listSome } from '../../common/words.ts';
import { TEST_DECORATOR } from '../../languages/conventions.ts';
import type { Line } from '../../syntax/model.ts';
import { keyOf } from '../../syntax/queries.ts';
import { codeOf, skipsTest, titleOf } from '../../syntax/signals.ts';
import { ownerOf, type Changes } from './changes.ts';
import type { Fact } from './finding.ts';

/** Cheap, and true of every line that `skipsTest`. */
const MAY_SKIP =
  /skip|only|todo|fixme|fail|ignore|disabled|explicit|pending|incomplete|assume|\b[xf](?:it|test|describe|context|specify)\b/i;
/** The guard errs towards showing a line. These are paging, iterators and plain data. */
const LOOKALIKE =
  /(?<!\b(?:[tb]|it|test|describe|context|suite|this|self|pytest|mark|unittest|Assert|T\(\)|each\(.*\)|concurrent|serial))\.(?:[Ss]kip\w*|only|todo|fixme|failing)\b|\b[Ss]kip ?[=:] ?(?!true|True|"")\S/;
const WORDINGS: readonly (readonly [RegExp, string])[] = [
  [/\.only\b|\bf(?:it|describe)\b/, 'set to run alone'],
  [/xfail|expectedFailure|\.failing\b/, 'expected to fail'],
  [/skip_?(?:if|unless)|importorskip|assume|Disabled\w/i, 'skipped on a condition'],
];

export function skipFacts({ lines, moved }: Changes): Fact[] {
  return [...lines].flatMap(([file, changed]) => {
    const skipsAmong = (some: readonly Line[]): Line[] =>
      some.filter((line) => MAY_SKIP.test(line.row.text) && skipsTest(line) && !LOOKALIKE.test(codeOf(line)));
    const identity = (line: Line): string => `${testAt(line)} ${keyOf(line)}`;
    const before = new Set(skipsAmong(changed.old).map(identity));
    const skips = skipsAmong(changed.new).filter((line) => !moved.has(line) && !before.has(identity(line)));
    const marked = new Set(changed.new.filter(marksTest).map(testAt));
    const unmarked = changed.old.filter((line) => marksTest(line) && skipsTest(line) && !marked.has(testAt(line)));
    return [...groupBy([...unmarked, ...skips], wordingOf)].map(([wording, group]): Fact => {
      const names = [...new Set(group.flatMap((line) => testAt(line) ?? []))];
      const tests = names.length > 1 ? count(names.length, 'test') : 'test';
      const text = `${tests} ${wording}${names.length > 0 ? `: ${listSome(names)}` : ''}`;
      return { kind: 'skipped_test', file, row: group[0].row, text };
    });
  });
}

function marksTest(line: Line): boolean {
  return !!line.unit?.decorates && TEST_DECORATOR.test(codeOf(line));
}

function wordingOf(line: Line): string {
  if (line.passage.side === 'old') return 'no longer marked as one';
  const isConditional = line.scope?.kind === 'control' || /^if\b/.test(codeOf(line.parent ?? line));
  const wording = WORDINGS.find(([pattern]) => pattern.test(codeOf(line)))?.[1];
  return wording ?? (isConditional ? 'skipped on a condition' : 'skipped');
}

function testAt(line: Line): string | undefined {
  const { unit } = line;
  if (unit?.decorates) return titleOf(unit.decorates);
  const opensTest = unit && /^[xf]?(?:it|test|describe|context|suite|specify)\b/.test(codeOf(line));
  return (opensTest ? titleOf(unit) : undefined) ?? ownerOf(line);
}
