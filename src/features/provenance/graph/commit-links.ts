// Which session produced a commit that does not say.
import { groupBy, sumBy } from '../../../core/common/collections.ts';
import { count, listSome } from '../../../core/common/words.ts';
import { shortId } from '../../../platform/git/refs.ts';
import type { Action, Session } from '../activity.ts';
import type { TracedCommit } from '../git/history.ts';
import { changedNothing } from './agreement.ts';
import { atAction, atSource, timeOf, type Link } from './edges.ts';
import { workedIn } from './roots.ts';
import { isObserved, type Writing } from './writings.ts';

const CALL_SLACK_MS = 2_000;
const AFTERMATH_MS = 45 * 60_000;
const SHORTEST_ID = 7;

type Ground = Omit<Link, 'from' | 'relation' | 'to'>;

/** What is asked of a session for every commit. */
interface Outline {
  readonly session: Session;
  readonly committing: readonly Action[];
  readonly edits: ReadonlyMap<string, Action>;
  readonly timed: readonly Action[];
}

export function commitLinks(
  session: Session,
  commits: readonly TracedCommit[],
  writings: readonly Writing[],
  worktrees: readonly string[],
): Link[] {
  const done = session.actions.filter((action) => !changedNothing(action));
  const outline: Outline = {
    session,
    committing: session.actions.filter(
      (action) => action.commits.length > 0 || (action.operation === 'commit' && !changedNothing(action)),
    ),
    edits: new Map(done.flatMap((action) => action.edits.map(({ path }) => [path, action] as const)).reverse()),
    timed: session.actions.filter(({ at }) => at !== null),
  };
  const lines = writings.flatMap((writing) =>
    writing.session === session && isObserved(writing) ? writing.lines.map(({ origin }) => ({ origin, writing })) : [],
  );
  const written = groupBy(lines, ({ origin }) => origin?.commit);
  return commits.flatMap((commit): Link[] => {
    const shared = commit.files.flatMap(({ path }) => (outline.edits.has(path) ? path : []));
    const byCall = fromCall(outline, commit, shared);
    const byContent = fromContent(written.get(commit)?.map(({ writing }) => writing) ?? [], commit);
    const ground =
      (byCall?.assertion === 'observed' ? byCall : (byContent ?? byCall)) ??
      fromWindow(outline, commit, shared, worktrees);
    return ground
      ? [
          {
            from: { kind: 'session', id: session.id },
            relation: 'produced',
            to: { kind: 'commit', id: commit.id },
            ...ground,
          },
        ]
      : [];
  });
}

/** The time that it was authored outlasts a rebase, so both are tried. */
function timeWithin({ at, committedAt }: TracedCommit, start: number, end: number): number | undefined {
  return [committedAt, at].find((time) => start <= time && time <= end);
}

function fromCall({ committing }: Outline, commit: TracedCommit, shared: readonly string[]): Ground | undefined {
  const short = shortId(commit.id);
  const common = { confidence: 'high', resolver: 'commit-call' } as const;
  const naming = committing.find(({ commits }) =>
    commits.some((id) => id.length >= SHORTEST_ID && commit.id.startsWith(id)),
  );
  if (naming) {
    const sources = [atAction(naming, `This call's result says that it made ${short}.`)];
    return { ...common, assertion: 'observed', basis: ['explicit-ref'], sources };
  }
  for (const call of committing) {
    const time =
      call.at === null
        ? undefined
        : timeWithin(commit, call.at - CALL_SLACK_MS, (call.endedAt ?? call.at) + CALL_SLACK_MS);
    if (time === undefined) continue;
    const during = atAction(call, `This call to commit was running at ${timeOf(time)}, when ${short} was made.`);
    if (shared.length === 0) return { ...common, assertion: 'candidate', basis: ['time-window'], sources: [during] };
    const sources = [during, atSource(commit.id, `It changes ${listSome(shared)}, which the session edited.`)];
    return { ...common, assertion: 'observed', basis: ['time-window', 'exact-path-overlap'], sources };
  }
  return undefined;
}

/** `writings` has one entry for each line. */
function fromContent(writings: readonly Writing[], commit: TracedCommit): Ground | undefined {
  const byEdit = [...groupBy(writings, ({ edit }) => edit).values()].sort((a, b) => b.length - a.length);
  if (byEdit.length === 0) return undefined;
  const total = sumBy(byEdit, (each) => each.length);
  return {
    assertion: 'observed',
    basis: ['content-match'],
    confidence: writings.some(({ ground }) => ground === 'distinctive') ? 'high' : 'medium',
    resolver: 'edit-content',
    sources: [
      atSource(
        commit.id,
        `The session's edits account for ${count(total, 'line')} that ${shortId(commit.id)} changes.`,
      ),
      ...byEdit
        .slice(0, 3)
        .map((each) =>
          atAction(each[0].action, `This call accounts for ${each.length} of them, in ${each[0].file.path}.`),
        ),
    ],
  };
}

function fromWindow(
  { session, edits, timed }: Outline,
  commit: TracedCommit,
  shared: readonly string[],
  worktrees: readonly string[],
): Ground | undefined {
  const [first, last] = [timed[0], timed.at(-1)];
  if (!first || !last) return undefined;
  const [start, end] = [first.at ?? 0, last.endedAt ?? last.at ?? 0];
  const time = timeWithin(commit, start, end + AFTERMATH_MS);
  if (time === undefined) return undefined;
  const edit = edits.get(shared[0] ?? '');
  return {
    assertion: 'candidate',
    basis: edit ? ['time-window', 'exact-path-overlap'] : ['time-window'],
    confidence: edit ? 'high' : workedIn(session, worktrees) ? 'medium' : 'low',
    resolver: 'session-window',
    sources: [
      atAction(first, `The session ran from ${timeOf(start)} to ${timeOf(end)}.`),
      atSource(commit.id, `${shortId(commit.id)} was made at ${timeOf(time)}.`),
      ...(edit ? [atAction(edit, `This call edited ${shared[0]}, which the commit changes.`)] : []),
    ],
  };
}
