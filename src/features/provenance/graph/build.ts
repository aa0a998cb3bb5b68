// Joins what was read into one graph. It does no I/O.
import { groupBy, sumBy } from '../../../core/common/collections.ts';
import { shortId } from '../../../platform/git/refs.ts';
import type { Session } from '../activity.ts';
import type { Edge, Entity, EntityRef, HunkTrace, Trace, TraceNote } from '../trace.ts';
import { authorshipLinks } from './authorship-links.ts';
import type { Change } from './change.ts';
import { commitLinks } from './commit-links.ts';
import { decided } from './decide.ts';
import { atSource, labelOf, toEdges, type Link } from './edges.ts';
import { linkOf } from './edit-links.ts';
import { factFinder } from './facts.ts';
import { gapNotes } from './gaps.ts';
import { intentLinks } from './intents.ts';
import { pullRequestLinks } from './pull-requests.ts';
import { resultLinks, type AttachedResults } from './result-links.ts';
import { withRelativePaths } from './roots.ts';
import { Roster, type CheckpointSession } from './roster.ts';
import { writingsOf } from './writings.ts';

export interface Evidence {
  readonly change: Change;
  /** Null for a patch or uncommitted work, which no commit's results can speak for. */
  readonly head: string | null;
  readonly branch: string | null;
  readonly worktrees: readonly string[];
  /** When work on the change can have begun. */
  readonly since: number;
  readonly sessions: readonly Session[];
  /** The ids of those that the user named. */
  readonly given: ReadonlySet<string>;
  readonly checkpointed: readonly CheckpointSession[];
  readonly results: readonly AttachedResults[];
  readonly notes: readonly TraceNote[];
}

export function buildTrace(evidence: Evidence): Trace {
  const { change, worktrees, head, since } = evidence;
  const { commits } = change;
  const all = evidence.sessions.map((session) => withRelativePaths(session, change, worktrees));
  const roster = new Roster(all, evidence.checkpointed);
  const declaring = commits.flatMap((commit) => roster.linksTo(commit));
  const declared = new Set(declaring.map(({ from }) => from.id));
  const among = (ids: ReadonlySet<string>): Set<Session> => new Set(all.filter(({ id }) => ids.has(id)));

  const writings = writingsOf(all, change, { declared: among(declared), given: among(evidence.given), since });
  const produced = firstOfEach([
    ...declaring,
    ...all.flatMap((session) => commitLinks(session, commits, writings, worktrees)),
  ]);
  // A session that merely ran at the same time is not worth the room, unless someone named it.
  const bearing = new Set([
    ...evidence.given,
    ...writings.map(({ session }) => session.id),
    ...produced.flatMap(({ from, confidence }) => (confidence === 'medium' || confidence === 'low' ? [] : from.id)),
  ]);
  const sessions = all.filter(({ id }) => bearing.has(id));
  const factsOf = factFinder(writings, change, evidence.branch);
  const attested = authorshipLinks(change, roster);
  const ids = commits.map(({ id }) => id);
  const attached = evidence.results.map((results) => resultLinks(results, ids, head));
  const links = [
    ...writings.map((writing) => linkOf(writing, factsOf(writing))),
    ...attested,
    ...produced.filter(({ from }) => bearing.has(from.id)),
    ...changeLinks(change),
    ...firstOfEach([
      ...attached.flatMap((each) => each.links),
      ...pullRequestLinks(commits, sessions, produced),
      ...intentLinks(commits, evidence.branch, sessions),
    ]),
  ];
  const edges = toEdges(links, commits);
  const hunks = hunksOf(change);
  const trace: Trace = {
    sessions: sessions.map(withoutPrints),
    entities: entitiesOf(
      change,
      sessions,
      attached.flatMap((each) => each.entities),
      edges,
    ),
    edges,
    hunks: sessions.length > 0 || attested.length > 0 ? hunks : [],
    coverage: { addedLines: sumBy(hunks, ({ addedLines }) => addedLines), linkedLines: 0 },
    notes: [...evidence.notes, ...attached.flatMap((each) => each.notes), ...gapNotes(sessions)],
  };
  return decided(trace, new Map());
}

function firstOfEach(links: readonly Link[]): Link[] {
  return [...groupBy(links, ({ from, to }) => `${from.id}\n${to.id}`).values()].map(([first]) => first);
}

function changeLinks({ files }: Change): Link[] {
  return files.flatMap(({ path, revisions }) =>
    revisions.map(({ commit, file }): Link => ({
      from: { kind: 'commit', id: commit.id },
      relation: 'changes',
      to: { kind: 'file', id: path },
      assertion: 'observed',
      basis: ['explicit-ref'],
      confidence: 'explicit',
      resolver: 'structure',
      sources: [atSource(commit.id, `The diff of ${shortId(commit.id)} has ${file.path}.`)],
    })),
  );
}

function hunksOf({ files }: Change): HunkTrace[] {
  return files.flatMap(({ path, hunks }) =>
    hunks.map(({ id, lines, countedLines }) => ({
      hunk: id,
      path,
      edges: [],
      turns: [],
      facts: [],
      addedLines: countedLines.length,
      linkedLines: 0,
      countedLines,
      isBlank: lines.length === 0,
    })),
  );
}

function withoutPrints(session: Session): Session {
  const actions = session.actions.map((action) => ({
    ...action,
    edits: action.edits.map((edit) => ({ ...edit, added: [], removed: [], kept: [] })),
  }));
  return { ...session, actions };
}

function entitiesOf(
  change: Change,
  sessions: readonly Session[],
  attached: readonly Entity[],
  edges: readonly Edge[],
): Entity[] {
  const described: Entity[] = [
    ...sessions.map(({ id, agent, nativeId, turns, actions }): Entity => ({
      kind: 'session',
      id,
      label: labelOf(`${agent}: ${turns.find(({ prompt }) => prompt)?.prompt ?? nativeId}`),
      at: turns[0]?.at ?? actions[0]?.at ?? null,
    })),
    ...change.commits.map(({ id, subject, at }): Entity => ({
      kind: 'commit',
      id,
      label: labelOf(`${shortId(id)} ${subject}`),
      at,
    })),
    ...change.files.flatMap(({ path, hunks }): Entity[] => [
      { kind: 'file', id: path, label: path, at: null },
      ...hunks.map(({ id, label }): Entity => ({ kind: 'hunk', id, label, at: null })),
    ]),
    ...attached,
  ];
  const named = edges.flatMap(({ from, to }) => [from, to]).filter(({ kind }) => kind !== 'turn' && kind !== 'action');
  const plain = ({ kind, id }: EntityRef): Entity => ({
    kind,
    id,
    label: kind === 'commit' ? shortId(id) : id,
    at: null,
  });
  return [...groupBy([...described, ...named.map(plain)], ({ kind, id }) => `${kind} ${id}`).values()].map(
    ([first]) => first,
  );
}
