// Reports tests that were deleted, and assertions that were removed or changed.
import { groupBy } from '../../common/collections.ts';
import { count, listSome } from '../../common/words.ts';
import { isTestPath } from '../../languages/paths.ts';
import type { FileSyntax, Line, SourceFile, Unit } from '../../syntax/model.ts';
import { headedUnit, isWhollyChanged, unitLines, withAncestors } from '../../syntax/queries.ts';
import { testTitle } from '../../syntax/signals.ts';
import type { Moves } from '../moves.ts';
import { namesakeFinder } from '../order/order.ts';
import { findNewTests } from '../rules/tests/index.ts';
import { assertionWords, traceAssertions, type Fate } from './assertion-fates.ts';
import { changedCode, describeOwner, MAX_IN_FILE, type FileFinding, type FindingsByFile } from './finding.ts';
import { trimCommonEnds } from './renames.ts';

const MAX_QUOTED_LENGTH = 30;
const MIN_SHARE_KEPT = 0.7;

/** `removed` are the names of the declarations that the change removes. */
export function reportAssertions(
  files: readonly FileSyntax[],
  moves: Moves,
  removed: ReadonlySet<string>,
): FindingsByFile {
  const gone = new Set(files.flatMap(findGoneTests));
  const findGoneTest = (line: Line): Unit | undefined => withAncestors(line.unit).findLast((unit) => gone.has(unit));
  const fates = traceAssertions(files, moves, (line) => !!findGoneTest(line) || line.source.file.status === 'deleted');
  const byFile = groupBy(fates, ({ assertion }) => assertion.line.source.file);
  const byTest = groupBy(fates, ({ assertion }) => findGoneTest(assertion.line));
  const newTests =
    gone.size > 0 ? files.flatMap((file) => file.found(findNewTests).candidates.map(({ unit }) => unit)) : [];
  const newByFile = groupBy(newTests, ({ head }) => head.source.file);
  const livesOn = (test: Unit, own: readonly Fate[]): boolean =>
    !!newByFile.get(test.head.source.file)?.some((other) => isRetitled(test, other, own));
  // A test whose assertions mostly live on was renamed or merged.
  const isDeleted = (test: Unit): boolean => {
    const own = byTest.get(test) ?? [];
    if (findGoneTest(test.head) !== test || !isWhollyChanged(test) || livesOn(test, own)) return false;
    if (own.length === 0) return !unitLines(test).some((line) => moves.otherEnds.has(line));
    return own.filter(({ kind }) => kind === 'removed').length * 2 >= own.length;
  };
  const deletedByFile = groupBy([...gone].filter(isDeleted), ({ head }) => head.source.file);

  const newTitles = new Set(newTests.map((test) => testTitle(test)));
  const findDeletedSubjects = namesakeFinder(
    files.filter(({ file }) => file.status === 'deleted' && !isTestPath(file.path)),
    ({ file }) => file.path,
  );
  const report = ({ file }: FileSyntax): FileFinding[] => {
    const deleted = new Set(deletedByFile.get(file));
    const all = byFile.get(file) ?? [];
    const lost = all.filter(({ kind }) => kind !== 'kept');
    const isInside = ({ assertion }: Fate, matches: (unit: Unit) => boolean): boolean =>
      withAncestors(assertion.unit).some(matches);
    if (file.status === 'deleted') {
      const hadTests = deleted.size > 0 || lost.some((fate) => isInside(fate, ({ isTest }) => isTest));
      const rest = lost.length < all.length ? `; ${count(lost.length, 'assertion')} of ${all.length} not moved` : '';
      const titles = [...gone].filter(({ head }) => head.source.file === file).map((test) => testTitle(test));
      // Git missed a rename if most of its tests turn up in another file.
      const isRenamed = titles.filter((title) => newTitles.has(title)).length * 2 > titles.length;
      const wentWithSubject = findDeletedSubjects(file.path).length > 0;
      return hadTests && !isRenamed && !wentWithSubject
        ? [{ kind: 'assertion', text: `test file deleted${rest}` }]
        : [];
    }
    const isSettled = (unit: Unit): boolean =>
      deleted.has(unit) || (gone.has(unit) && livesOn(unit, byTest.get(unit) ?? []));
    const inOtherTests = lost.filter((fate) => !isInside(fate, isSettled));
    const testsRemovedCode = (test: Unit): boolean =>
      unitLines(test).some(({ code }) => code.some(({ text }) => removed.has(text)));
    return [
      ...reportDeletedTests([...deleted].filter((test) => !testsRemovedCode(test))),
      ...reportAlterations(inOtherTests),
    ];
  };
  return files.map((syntax) => [syntax, report(syntax)]);
}

/** The new test has all the assertions of the old one, and most of its other lines. */
function isRetitled(old: Unit, current: Unit, fates: readonly Fate[]): boolean {
  const keys = new Set(unitLines(current).map(({ key }) => key));
  const isKept = ({ key }: Line): boolean => keys.has(key);
  const lines = unitLines(old).filter((line) => line.kind === 'code' && !line.isTrivial);
  const keepsAssertions = fates.every(({ assertion }) => unitLines(assertion.unit).every(isKept));
  return keepsAssertions && lines.filter(isKept).length >= MIN_SHARE_KEPT * lines.length;
}

/** Finds the tests whose first line was removed, and whose name no added line brings back. */
function findGoneTests(syntax: FileSyntax): Unit[] {
  const listTests = (source: SourceFile): Unit[] =>
    changedCode(source)
      .filter((line) => line.kind === 'code' && headedUnit(line)?.isTest)
      .map(({ unit }) => unit as Unit);
  const removed = listTests(syntax.old);
  const back = new Set(removed.length > 0 ? listTests(syntax.new).map((test) => testTitle(test)) : []);
  return removed.filter((test) => testTitle(test) && !back.has(testTitle(test)));
}

function reportDeletedTests(tests: readonly Unit[]): FileFinding[] {
  const names = listSome(tests.flatMap((test) => testTitle(test) ?? []));
  const text = `${tests.length === 1 ? 'test' : count(tests.length, 'test')} deleted: ${names}`;
  return tests.slice(0, 1).map(({ head }) => ({ kind: 'assertion', line: head, text }));
}

/** Gives a finding for each test, or one of each kind for the file where that would be many. */
function reportAlterations(fates: readonly Fate[]): FileFinding[] {
  const inOrder = fates.toSorted((a, b) => a.assertion.line.row.line - b.assertion.line.row.line);
  const byOwner = groupBy(inOrder, ({ assertion }) => assertion.owner ?? '');
  const groups = byOwner.size > MAX_IN_FILE ? groupBy(inOrder, ({ kind }) => kind) : byOwner;
  return [...groups.values()].map((group) => {
    const owners = listSome([...new Set(group.flatMap(({ assertion }) => assertion.owner ?? []))], 2);
    const removed = group.filter(({ kind }) => kind === 'removed').length;
    const changed = group.length - removed;
    const many = (amount: number): string => (group.length === 1 ? 'assertion' : count(amount, 'assertion'));
    const what =
      removed === 0
        ? `${many(changed)} changed`
        : `${many(removed)} removed${changed ? ` and ${changed} changed` : ''}`;
    const [edit, ...others] = new Set(group.map(describeEdit));
    const text = `${what}${describeOwner(owners)}${edit && others.length === 0 ? `: ${edit}` : ''}`;
    return { kind: 'assertion', line: group[0].assertion.line, text };
  });
}

/** Returns "200 → 404", where one short stretch is all that differs. */
function describeEdit({ assertion, became }: Fate): string | undefined {
  if (!became) return undefined;
  const halves = trimCommonEnds(assertionWords(assertion.unit), assertionWords(became.unit)).map((words) =>
    words.join(' ').replace(/ ?([.([{]) ?| ([,:)\]}])/g, '$1$2'),
  );
  const readsAlone = (half: string): boolean =>
    half !== '' && half.length <= MAX_QUOTED_LENGTH && half.split(/[([{]/).length === half.split(/[)\]}]/).length;
  return halves.every(readsAlone) ? halves.join(' → ') : undefined;
}
