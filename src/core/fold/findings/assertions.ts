// Tests that were deleted, and assertions that were removed or changed.
import { flatMap, groupBy } from '../../common/collections.ts';
import { count, listSome } from '../../common/words.ts';
import type { DiffFile } from '../../diff/model.ts';
import type { Line, Unit } from '../../syntax/model.ts';
import { isWhollyChanged, linesOf, unitsAround } from '../../syntax/queries.ts';
import { isTest, titleOf } from '../../syntax/signals.ts';
import { within, type Changes } from './changes.ts';
import { fatesOf, type Fate } from './checks.ts';
import { MAX_IN_FILE, type Fact } from './finding.ts';
import { differingStretch } from './renames.ts';

const MAX_QUOTED_LENGTH = 30;

export function assertionFacts(changes: Changes): Fact[] {
  const gone = testsGone(changes);
  const goneAround = (line: Line): Unit | undefined => unitsAround(line.unit).findLast((unit) => gone.has(unit));
  const fates = fatesOf(changes, (line) => !!goneAround(line) || line.passage.file.status === 'deleted');
  const byFile = groupBy(fates, ({ check }) => check.unit.head.passage.file);
  const byTest = groupBy(fates, ({ check }) => goneAround(check.changed[0]));
  // One whose assertions mostly live on was renamed or merged.
  const isDeleted = (test: Unit): boolean => {
    const own = byTest.get(test) ?? [];
    if (goneAround(test.head) !== test || !isWhollyChanged(test)) return false;
    if (own.length === 0) return !linesOf(test).some((line) => changes.moved.has(line));
    return own.filter(({ kind }) => kind === 'removed').length * 2 >= own.length;
  };
  const deletedIn = groupBy([...gone].filter(isDeleted), ({ head }) => head.passage.file);

  return changes.files.flatMap((file): Fact[] => {
    const deleted = new Set(deletedIn.get(file));
    const all = byFile.get(file) ?? [];
    const lost = all.filter(({ kind }) => kind !== 'kept');
    if (file.status === 'deleted') {
      const hadTests = deleted.size > 0 || lost.some(({ check }) => unitsAround(check.unit).some(isTest));
      const rest = lost.length < all.length ? `; ${count(lost.length, 'assertion')} of ${all.length} not moved` : '';
      return hadTests ? [{ kind: 'assertion', file, text: `test file deleted${rest}` }] : [];
    }
    const inOthers = lost.filter(({ check }) => !unitsAround(check.unit).some((unit) => deleted.has(unit)));
    return [...deletions(file, [...deleted]), ...alterations(file, inOthers)];
  });
}

/** Tests whose first line was removed, and whose name no added line brings back. */
function testsGone({ lines }: Changes): Set<Unit> {
  const testsAmong = (some: readonly Line[]): Unit[] =>
    flatMap(some, (line) => (line.kind === 'code' && line.unit?.head === line && isTest(line.unit) ? [line.unit] : []));
  const removed = [...lines.values()].flatMap(({ old }) => testsAmong(old));
  return new Set(
    [...groupBy(removed, ({ head }) => head.passage.file)].flatMap(([file, tests]) => {
      const back = new Set(testsAmong(lines.get(file)?.new ?? []).map((test) => titleOf(test)));
      return tests.filter((test) => titleOf(test) && !back.has(titleOf(test)));
    }),
  );
}

function deletions(file: DiffFile, tests: readonly Unit[]): Fact[] {
  const names = listSome(tests.flatMap((test) => titleOf(test) ?? []));
  const text = `${tests.length === 1 ? 'test' : count(tests.length, 'test')} deleted: ${names}`;
  return tests.slice(0, 1).map(({ head }) => ({ kind: 'assertion', file, row: head.row, text }));
}

/** One fact for each test, or one for the file where that would be many. */
function alterations(file: DiffFile, fates: readonly Fate[]): Fact[] {
  const inOrder = fates.toSorted((a, b) => a.check.changed[0].row.line - b.check.changed[0].row.line);
  const byOwner = groupBy(inOrder, ({ check }) => check.owner ?? '');
  const groups = byOwner.size > MAX_IN_FILE ? groupBy(inOrder, ({ kind }) => kind) : byOwner;
  return [...groups.values()].map((group) => {
    const [first] = group;
    const owners = listSome([...new Set(group.flatMap(({ check }) => check.owner ?? []))], 2);
    const removed = group.filter(({ kind }) => kind === 'removed').length;
    const changed = group.length - removed;
    const many = (amount: number): string => (group.length === 1 ? 'assertion' : count(amount, 'assertion'));
    const what =
      removed === 0
        ? `${many(changed)} changed`
        : `${many(removed)} removed${changed ? ` and ${changed} changed` : ''}`;
    const [edit, ...others] = new Set(group.map(editIn));
    const text = `${what}${within(owners)}${edit && others.length === 0 ? `: ${edit}` : ''}`;
    return { kind: 'assertion', file, row: first.check.changed[0].row, text };
  });
}

/** "200 → 404", where one short stretch is all that differs. */
function editIn({ check: { words: old }, became }: Fate): string | undefined {
  if (!became) return undefined;
  const halves = differingStretch(old, became.words).map((each) =>
    each.join(' ').replace(/ ?([.([{]) ?| ([,:)\]}])/g, '$1$2'),
  );
  const readsAlone = (half: string): boolean =>
    half !== '' && half.length <= MAX_QUOTED_LENGTH && half.split(/[([{]/).length === half.split(/[)\]}]/).length;
  return halves.every(readsAlone) ? halves.join(' → ') : undefined;
}
