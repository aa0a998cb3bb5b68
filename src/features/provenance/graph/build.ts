// Joins what was read into one graph. It does no I/O.
import { Multiset, sumBy, uniqueBy } from '../../../core/common/collections.ts';
import type { Note } from '../../../core/common/errors.ts';
import { shortenCommitId } from '../../../platform/git/refs.ts';
import { getStartTime, listGaps, type Session } from '../activity.ts';
import { toEntityKey } from '../lookup.ts';
import { labelExcerpt } from '../sources/excerpts.ts';
import type { Edge, Entity, HunkTrace, Trace } from '../trace.ts';
import { attributeLines } from './attribution.ts';
import { isCounted, type ChangedLine, type TracedChange } from './change.ts';
import { linkCommits, SessionResolver, type CheckpointSession } from './commit-links.ts';
import { applyDecisions } from './decide.ts';
import { citeSource, createEntity, structuralLink, toEdges, uniqueLinks, type DraftEdge } from './edges.ts';
import { groupEditsByFile, listEdits } from './edit-matches.ts';
import { createFactFinder } from './facts.ts';
import { linkAttribution, linkAuthorshipNotes } from './hunk-links.ts';
import { linkIntents, linkPullRequests } from './reference-links.ts';
import { linkResults, type AttachedResults } from './result-links.ts';
import { withRelativePaths } from './roots.ts';

export interface TraceInput {
  readonly change: TracedChange;
  readonly head: string;
  readonly branch: string | null;
  readonly worktrees: readonly string[];
  /** The earliest time at which work on the change can have begun. */
  readonly since: number;
  readonly sessions: readonly Session[];
  /** The ids of the sessions that the user named. */
  readonly given: ReadonlySet<string>;
  readonly checkpointed: readonly CheckpointSession[];
  readonly results: readonly AttachedResults[];
  readonly notes: readonly Note[];
}

export function buildTrace(input: TraceInput): Trace {
  const { change, worktrees, head, since } = input;
  const { commits } = change;
  const all = input.sessions.map((session) => withRelativePaths(session, change, worktrees));
  const resolver = new SessionResolver(all, input.checkpointed);
  const declaring = commits.flatMap((commit) => resolver.linkDeclared(commit));
  const declared = new Set(declaring.map(({ from }) => from.id));
  const among = (ids: ReadonlySet<string>): Set<Session> => new Set(all.filter(({ id }) => ids.has(id)));

  const attributions = attributeLines(all, change, { declared: among(declared), given: among(input.given), since });
  const produced = uniqueLinks([
    ...declaring,
    ...all.flatMap((session) => linkCommits(session, commits, attributions, worktrees)),
  ]);
  // A session that only ran at the same time is left out, unless someone named it.
  const relevant = new Set([
    ...input.given,
    ...attributions.map(({ session }) => session.id),
    ...produced.flatMap(({ from, confidence }) => (confidence === 'medium' || confidence === 'low' ? [] : from.id)),
  ]);
  const sessions = all.filter(({ id }) => relevant.has(id));
  const findFacts = createFactFinder(attributions, change, input.branch);
  const attested = linkAuthorshipNotes(change, resolver);
  const ids = commits.map(({ id }) => id);
  const attached = input.results.map((results) => linkResults(results, ids, head));
  const links = [
    ...attributions.map((attribution) => linkAttribution(attribution, findFacts(attribution))),
    ...attested,
    ...produced.filter(({ from }) => relevant.has(from.id)),
    ...linkChangedFiles(change),
    ...uniqueLinks([
      ...attached.flatMap((each) => each.links),
      ...linkPullRequests(commits, sessions, produced),
      ...linkIntents(commits, input.branch, sessions),
    ]),
  ];
  const edges = toEdges(links, commits);
  const hunks = createHunkTraces(change, sessions);
  const results = attached.flatMap((each) => each.entities);
  const gapNotes = sessions.flatMap(({ id, gaps }) => {
    const listed = listGaps(gaps);
    return listed ? { code: 'transcript_gaps', message: `Session ${id} has ${listed}.` } : [];
  });
  const trace: Trace = {
    sessions: sessions.map(dropHashes),
    entities: listEntities(change, sessions, results, edges),
    edges,
    hunks: sessions.length > 0 || attested.length > 0 ? hunks : [],
    coverage: { addedLines: sumBy(hunks, ({ addedLines }) => addedLines), linkedLines: 0 },
    notes: [...input.notes, ...attached.flatMap((each) => each.notes), ...gapNotes],
  };
  return applyDecisions(trace, new Map());
}

function linkChangedFiles({ files }: TracedChange): DraftEdge[] {
  return files.flatMap(({ path, revisions }) =>
    revisions.map(({ commit, file }) => {
      const source = citeSource(commit.id, `The diff of ${shortenCommitId(commit.id)} has ${file.path}.`);
      return structuralLink({ kind: 'commit', id: commit.id }, 'changes', { kind: 'file', id: path }, source);
    }),
  );
}

function createHunkTraces(change: TracedChange, sessions: readonly Session[]): HunkTrace[] {
  const edits = groupEditsByFile(listEdits(sessions), change);
  return change.files.flatMap((file) => {
    const { path, hunks } = file;
    const written = new Multiset(edits.get(file)?.flatMap(({ edit }) => edit.added) ?? []).counts;
    const needed = new Multiset(
      hunks.flatMap(({ side, lines }) => (side === 'new' ? lines.map(({ hash }) => hash) : [])),
    ).counts;
    const isRecorded = ({ hash, row }: ChangedLine): boolean =>
      row.kind === 'added' && isCounted(row.text) && (written.get(hash) ?? 0) >= (needed.get(hash) ?? 0);
    return hunks.map(({ id, lines, countedLines }) => ({
      hunk: id,
      path,
      edges: [],
      turns: [],
      facts: [],
      addedLines: countedLines.length,
      linkedLines: 0,
      countedLines,
      recordedLines: lines.filter(isRecorded).map(({ row }) => row.line),
      isBlank: lines.length === 0,
    }));
  });
}

function dropHashes(session: Session): Session {
  const actions = session.actions.map((action) => ({
    ...action,
    edits: action.edits.map((edit) => ({ ...edit, added: [], removed: [], kept: [] })),
  }));
  return { ...session, actions };
}

function listEntities(
  change: TracedChange,
  sessions: readonly Session[],
  attached: readonly Entity[],
  edges: readonly Edge[],
): Entity[] {
  const named = edges.flatMap(({ from, to }) => [from, to]).filter(({ kind }) => kind !== 'turn' && kind !== 'action');
  const entities = [
    ...sessions.map((session) => {
      const title = session.turns.find(({ prompt }) => prompt)?.prompt ?? session.nativeId;
      return createEntity('session', session.id, labelExcerpt(`${session.agent}: ${title}`), getStartTime(session));
    }),
    ...change.commits.map(({ id, subject, at }) =>
      createEntity('commit', id, labelExcerpt(`${shortenCommitId(id)} ${subject}`), at),
    ),
    ...change.files.flatMap(({ path, hunks }) => [
      createEntity('file', path),
      ...hunks.map(({ id, label }) => createEntity('hunk', id, label)),
    ]),
    ...attached,
    ...named.map(({ kind, id }) =>
      createEntity(
        kind,
        id,
        kind === 'commit' ? shortenCommitId(id) : kind === 'snapshot' ? 'The uncommitted work' : id,
      ),
    ),
  ];
  return uniqueBy(entities, toEntityKey);
}
