// What a session shows around an edit: whether the file was read before it, and what tests ran after.
import { getOrCreate, groupBy, memoized } from '../../../core/common/collections.ts';
import { failedOrCancelled, type AgentAction, type Session } from '../activity.ts';
import type { FactKind, HunkFact } from '../trace.ts';
import { isObserved, type Attribution } from './attribution.ts';
import type { TracedChange } from './change.ts';
import { isOutside, ranTestsInRepository } from './roots.ts';

/** Sessions in one folder share a work tree, so a test run by one covers the edits of another. */
export function createFactFinder(
  attributions: readonly Attribution[],
  change: TracedChange,
  branch: string | null,
): (attribution: Attribution) => HunkFact[] {
  const observed = attributions.filter(isObserved);
  const linked = new Set(observed.map(({ action }) => action));
  const authors = new Set(observed.map(({ session }) => session));
  const timelines = new Map<Session, readonly AgentAction[]>();
  for (const group of groupBy(authors, ({ folders }) => folders[0]).values()) {
    const actions = group.flatMap((session) => session.actions);
    if (group.length === 1 || actions.some(({ at }) => at === null)) continue;
    actions.sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
    for (const session of group) timelines.set(session, actions);
  }
  const known = new Map<Attribution['edit'], HunkFact[]>();
  return (attribution) =>
    getOrCreate(known, attribution.edit, () => {
      const { session, action } = attribution;
      const timeline = timelines.get(session) ?? session.actions;
      const later = keepActionsOnEditedTree(timeline.slice(timeline.indexOf(action)), linked, branch);
      const facts = findTestFacts(action, later, linked, change);
      return readOrCreatedFile(attribution) ? facts : [...facts, createFact('no_read', action.id)];
    });
}

function readOrCreatedFile({ session, action, edit, file }: Attribution): boolean {
  const isSameFile = ({ path }: { path: string }): boolean =>
    file.names.has(path) || path === edit.path || path === edit.movedFrom;
  const creates = ({ kind }: Attribution['edit']): boolean =>
    kind === 'create' || (kind === 'unknown' && file.status === 'added');
  const earlier = session.actions
    .slice(0, session.actions.indexOf(action) + 1)
    .filter((each) => !failedOrCancelled(each));
  return earlier.some(
    ({ reads, edits }) => reads.some(isSameFile) || edits.some((each) => isSameFile(each) && creates(each)),
  );
}

function findTestFacts(
  edit: AgentAction,
  later: readonly AgentAction[],
  linked: ReadonlySet<AgentAction>,
  change: TracedChange,
): HunkFact[] {
  const runs = later.slice(0, findEndOfWork(later, linked, change)).filter(ranTestsInRepository);
  const last = runs.at(-1);
  // A run on top of later work did follow the edit, but its result is not this change's.
  if (!last) return later.some(ranTestsInRepository) ? [] : [createFact('no_test_after', edit.id)];
  if (last.tests === 'failed') return [createFact('last_test_failed', last.id)];
  const lastProof = runs.findLast(({ tests }) => tests === 'passed' || tests === 'failed');
  if (lastProof?.tests === 'passed') return [];
  const fact = createFact('tests_unproven', last.id);
  return [last.tests === 'unknown' ? { ...fact, text: 'last test run has no known result' } : fact];
}

/** Finds where the session moves on: its first edit in the repository after the last one that can be in this change. */
function findEndOfWork(
  actions: readonly AgentAction[],
  linked: ReadonlySet<AgentAction>,
  change: TracedChange,
): number {
  const finished = (actions.findLast((action) => linked.has(action)) ?? actions[0])?.at ?? Infinity;
  const times = change.commits.flatMap(({ at, committedAt }) => [at, committedAt]);
  // Git drops a time's milliseconds.
  const committed = Math.min(...times.filter((at) => at + 1000 > finished));
  const edits = (action: AgentAction, isWanted: (path: string) => boolean): boolean =>
    !failedOrCancelled(action) && action.edits.some(({ path }) => isWanted(path));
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

const FACT_TEXTS: Readonly<Record<FactKind, string>> = {
  no_test_after: 'no test run recorded after this edit',
  tests_unproven: 'last test run was piped or backgrounded, which proves nothing',
  last_test_failed: 'last test run failed',
  no_read: 'no recorded read of this file',
  no_edit: 'no recorded edit made these lines',
};

export function createFact(kind: FactKind, action: string | null): HunkFact {
  return { kind, text: FACT_TEXTS[kind], action };
}

/** Matches a switch with one argument. Two arguments restore a file, and `-b` or `-c` takes the work along. */
const SWITCH =
  /\b(?:git (?:checkout|switch)|gh pr checkout) (?:-q |--quiet |--detach )*(-|\w[^\s;&|]*)(?= *(?:$|[;&|]|\d?>))/g;
const NO_BRANCH = /^HEAD$|\.[a-z]+$|\/$/;
const STASH = /\bgit stash(?! (?:list|show|drop|pop|apply|clear))/;
const UNSTASH = /\bgit stash (?:pop|apply)\b/;

const parseGitMoves = memoized((action: AgentAction) => {
  const isCommand = action.family !== 'inspect' && (!failedOrCancelled(action) || action.tests);
  const command = isCommand ? action.summary : '';
  const targets = [...command.matchAll(SWITCH)].map(([, target = '']) => target);
  return { stashes: STASH.test(command), unstashes: UNSTASH.test(command), targets };
});

/** Drops actions that ran on another branch, or with the work stashed. A linked edit shows that the session is back. */
function keepActionsOnEditedTree(
  actions: readonly AgentAction[],
  linked: ReadonlySet<AgentAction>,
  branch: string | null,
): AgentAction[] {
  let isAway = false;
  let wasAway = false;
  let isStashed = false;
  return actions.filter((action) => {
    if (linked.has(action)) {
      isAway = false;
      isStashed = false;
      return true;
    }
    const { stashes, unstashes, targets } = parseGitMoves(action);
    let leaves = stashes;
    if (stashes || unstashes) isStashed = !unstashes;
    for (const target of targets) {
      const isHome = branch === target || (branch?.endsWith(`/${target}`) ?? false);
      if (isHome || !NO_BRANCH.test(target)) {
        const goesAway = target === '-' ? wasAway : !isHome;
        wasAway = isAway;
        isAway = goesAway;
      }
      leaves ||= isAway;
    }
    return !isAway && !isStashed && !leaves;
  });
}
