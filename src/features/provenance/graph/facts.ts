// What a session shows around an edit: whether the file was read before it, and what tests ran after.
import { groupBy } from '../../../core/common/collections.ts';
import type { Action, Session } from '../activity.ts';
import type { Fact } from '../trace.ts';
import { changedNothing } from './agreement.ts';
import type { Change } from './change.ts';
import { factOf } from './fact-words.ts';
import { isOutside, testsHere } from './roots.ts';
import { withEditInPlace } from './work-tree.ts';
import { isObserved, type Writing } from './writings.ts';

/** Sessions in one folder share a work tree, so a test run by one covers the edits of another. */
export function factFinder(
  writings: readonly Writing[],
  change: Change,
  branch: string | null,
): (writing: Writing) => Fact[] {
  const observed = writings.filter(isObserved);
  const linked = new Set(observed.map(({ action }) => action));
  const authors = new Set(observed.map(({ session }) => session));
  const timelines = new Map<Session, readonly Action[]>();
  for (const group of groupBy(authors, ({ folders }) => folders[0]).values()) {
    const actions = group.flatMap((session) => session.actions);
    if (group.length === 1 || actions.some(({ at }) => at === null)) continue;
    actions.sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
    for (const session of group) timelines.set(session, actions);
  }
  const known = new Map<Writing['edit'], Fact[]>();
  return (writing) => {
    const { session, action, edit } = writing;
    const timeline = timelines.get(session) ?? session.actions;
    const facts = known.get(edit) ?? [
      ...aboutTests(action, withEditInPlace(timeline.slice(timeline.indexOf(action)), linked, branch), linked, change),
      ...(knewFile(writing) ? [] : [factOf('no_read', action.id)]),
    ];
    known.set(edit, facts);
    return facts;
  };
}

function knewFile({ session, action, edit, file }: Writing): boolean {
  const isIt = ({ path }: { path: string }): boolean =>
    file.names.has(path) || path === edit.path || path === edit.movedFrom;
  const creates = ({ kind }: Writing['edit']): boolean =>
    kind === 'create' || (kind === 'unknown' && file.status === 'added');
  return session.actions
    .slice(0, session.actions.indexOf(action) + 1)
    .some(
      (each) => !changedNothing(each) && (each.reads.some(isIt) || each.edits.some((one) => isIt(one) && creates(one))),
    );
}

function aboutTests(edit: Action, later: readonly Action[], linked: ReadonlySet<Action>, change: Change): Fact[] {
  const runs = later.slice(0, endOfWork(later, linked, change)).filter(testsHere);
  const last = runs.at(-1);
  // A run on top of later work did follow the edit, but its result is not this change's.
  if (!last) return later.some(testsHere) ? [] : [factOf('no_test_after', edit.id)];
  if (last.tests === 'failed') return [factOf('last_test_failed', last.id)];
  const lastProof = runs.findLast(({ tests }) => tests === 'passed' || tests === 'failed');
  if (lastProof?.tests === 'passed') return [];
  const fact = factOf('tests_unproven', last.id);
  return [last.tests === 'unknown' ? { ...fact, text: 'last test run has no known result' } : fact];
}

/** Where the session moves on: its first edit in the repository after the last that can be part of this change. */
function endOfWork(actions: readonly Action[], linked: ReadonlySet<Action>, change: Change): number {
  const finished = (actions.findLast((action) => linked.has(action)) ?? actions[0])?.at ?? Infinity;
  const times = change.commits.flatMap(({ at, committedAt }) => [at, committedAt]);
  // Git drops a time's milliseconds.
  const committed = Math.min(...times.filter((at) => at + 1000 > finished));
  const edits = (action: Action, isWanted: (path: string) => boolean): boolean =>
    !changedNothing(action) && action.edits.some(({ path }) => isWanted(path));
  // A fix may leave no line to link, as when it takes out what an earlier edit put in.
  const last = actions.findLastIndex(
    (action) =>
      linked.has(action) || ((action.at ?? 0) <= committed && edits(action, (path) => change.byName.has(path))),
  );
  const next = actions.findIndex(
    (action, index) => index > Math.max(last, 0) && edits(action, (path) => !isOutside(path)),
  );
  return next < 0 ? actions.length : next;
}
