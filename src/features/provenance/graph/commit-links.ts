// Links sessions to the commits that they produced: by what a commit declares, or else by calls, content and time.
import { groupBy } from '../../../core/common/collections.ts';
import { count, listSome } from '../../../core/common/words.ts';
import { shortenCommitId } from '../../../platform/git/refs.ts';
import { failedOrCancelled, type AgentAction, type Session } from '../activity.ts';
import { getAuthorshipKeys, type Attestation } from '../git/authorship.ts';
import { findCheckpointIds, findSessionIds, type TracedCommit } from '../git/history.ts';
import { isObserved, type Attribution } from './attribution.ts';
import type { TracedChange } from './change.ts';
import { citeRecord, citeSource, formatUtc, uniqueLinks, type DraftEdge } from './edges.ts';
import { usedWorktree, withRelativePaths } from './roots.ts';

const CALL_SLACK_MS = 2_000;
const MAX_COMMIT_DELAY_MS = 45 * 60_000;
const MIN_ID_LENGTH = 7;

type LinkEvidence = Omit<DraftEdge, 'from' | 'relation' | 'to'>;

/** The parts of a session that are checked against every commit. */
interface SessionSummary {
  readonly session: Session;
  readonly committing: readonly AgentAction[];
  readonly edits: ReadonlyMap<string, AgentAction>;
  readonly timed: readonly AgentAction[];
}

export function linkCommits(
  session: Session,
  commits: readonly TracedCommit[],
  attributions: readonly Attribution[],
  worktrees: readonly string[],
): DraftEdge[] {
  const done = session.actions.filter((action) => !failedOrCancelled(action));
  const summary: SessionSummary = {
    session,
    committing: session.actions.filter(
      (action) => action.commits.length > 0 || (action.operation === 'commit' && !failedOrCancelled(action)),
    ),
    edits: new Map(done.flatMap((action) => action.edits.map(({ path }) => [path, action] as const)).reverse()),
    timed: session.actions.filter(({ at }) => at !== null),
  };
  const lines = attributions.flatMap((attribution) =>
    attribution.session === session && isObserved(attribution)
      ? attribution.lines.map(({ origin }) => ({ origin, attribution }))
      : [],
  );
  const written = groupBy(lines, ({ origin }) => origin?.commit);
  return commits.flatMap((commit): DraftEdge[] => {
    const shared = commit.files.flatMap(({ path }) => (summary.edits.has(path) ? path : []));
    const byCall = matchByCall(summary, commit, shared);
    const byContent = matchByContent(written.get(commit)?.map(({ attribution }) => attribution) ?? [], commit);
    const evidence =
      (byCall?.assertion === 'observed' ? byCall : (byContent ?? byCall)) ??
      matchByTime(summary, commit, shared, worktrees);
    return evidence ? [{ ...createProducedLink(session.id, commit), ...evidence }] : [];
  });
}

function createProducedLink(session: string, { id }: TracedCommit): Pick<DraftEdge, 'from' | 'relation' | 'to'> {
  return { from: { kind: 'session', id: session }, relation: 'produced', to: { kind: 'commit', id } };
}

/** A rebase changes the commit time but keeps the author time, so both are tried. */
function findTimeInRange({ at, committedAt }: TracedCommit, start: number, end: number): number | undefined {
  return [committedAt, at].find((time) => start <= time && time <= end);
}

function matchByCall(
  { committing }: SessionSummary,
  commit: TracedCommit,
  shared: readonly string[],
): LinkEvidence | undefined {
  const short = shortenCommitId(commit.id);
  const common = { confidence: 'high', resolver: 'commit-call' } as const;
  const naming = committing.find(({ commits }) =>
    commits.some((id) => id.length >= MIN_ID_LENGTH && commit.id.startsWith(id)),
  );
  if (naming) {
    const sources = [citeRecord(naming, `This call's result says that it made ${short}.`)];
    return { ...common, assertion: 'observed', basis: ['explicit-ref'], sources };
  }
  for (const call of committing) {
    if (call.at === null) continue;
    const time = findTimeInRange(commit, call.at - CALL_SLACK_MS, (call.endedAt ?? call.at) + CALL_SLACK_MS);
    if (time === undefined) continue;
    const during = citeRecord(call, `This call to commit was running at ${formatUtc(time)}, when ${short} was made.`);
    if (shared.length === 0) return { ...common, assertion: 'candidate', basis: ['time-window'], sources: [during] };
    const sources = [during, citeSource(commit.id, `It changes ${listSome(shared)}, which the session edited.`)];
    return { ...common, assertion: 'observed', basis: ['time-window', 'exact-path-overlap'], sources };
  }
  return undefined;
}

/** `attributions` has one entry for each line. */
function matchByContent(attributions: readonly Attribution[], commit: TracedCommit): LinkEvidence | undefined {
  const byEdit = [...groupBy(attributions, ({ edit }) => edit).values()].sort((a, b) => b.length - a.length);
  if (byEdit.length === 0) return undefined;
  const total = `The session's edits account for ${count(attributions.length, 'line')} that ${shortenCommitId(commit.id)} changes.`;
  const largest = byEdit.slice(0, 3).map((each) => {
    const [{ action, file }] = each;
    return citeRecord(action, `This call accounts for ${each.length} of them, in ${file.path}.`);
  });
  return {
    assertion: 'observed',
    basis: ['content-match'],
    confidence: attributions.some(({ reason }) => reason === 'distinctive') ? 'high' : 'medium',
    resolver: 'edit-content',
    sources: [citeSource(commit.id, total), ...largest],
  };
}

function matchByTime(
  { session, edits, timed }: SessionSummary,
  commit: TracedCommit,
  shared: readonly string[],
  worktrees: readonly string[],
): LinkEvidence | undefined {
  const first = timed[0];
  const last = timed.at(-1);
  if (!first || !last) return undefined;
  const start = first.at ?? 0;
  const end = last.endedAt ?? last.at ?? 0;
  const time = findTimeInRange(commit, start, end + MAX_COMMIT_DELAY_MS);
  if (time === undefined) return undefined;
  const edit = edits.get(shared[0] ?? '');
  return {
    assertion: 'candidate',
    basis: edit ? ['time-window', 'exact-path-overlap'] : ['time-window'],
    confidence: edit ? 'high' : usedWorktree(session, worktrees) ? 'medium' : 'low',
    resolver: 'session-window',
    sources: [
      citeRecord(first, `The session ran from ${formatUtc(start)} to ${formatUtc(end)}.`),
      citeSource(commit.id, `${shortenCommitId(commit.id)} was made at ${formatUtc(time)}.`),
      ...(edit ? [citeRecord(edit, `This call edited ${shared[0]}, which the commit changes.`)] : []),
    ],
  };
}

export interface CheckpointSession {
  readonly checkpoint: string;
  readonly source: string;
  /** `AGENT:NATIVE_ID`. */
  readonly session: string;
}

/** Returns every name that a trailer or a note may use for this session. */
function listSessionNames(session: Pick<Session, 'id' | 'agent' | 'nativeId'>): string[] {
  return [session.id, session.nativeId, ...getAuthorshipKeys(session)];
}

function collectNamedSessions(commits: readonly TracedCommit[]): Set<string> {
  const attested = commits.flatMap(({ authorship }) => authorship?.attestations ?? []);
  return new Set([
    ...commits.flatMap(findSessionIds),
    ...attested.flatMap(({ key, session }) => [key, session?.nativeId ?? key]),
  ]);
}

/** Resolves the sessions that commits name to the transcripts that were read, where there are any. */
export class SessionResolver {
  private readonly byName: ReadonlyMap<string, Session>;
  private readonly byCheckpoint: ReadonlyMap<string, readonly CheckpointSession[]>;

  constructor(sessions: readonly Session[], checkpointed: readonly CheckpointSession[]) {
    this.byName = new Map(sessions.flatMap((session) => listSessionNames(session).map((name) => [name, session])));
    this.byCheckpoint = groupBy(checkpointed, ({ checkpoint }) => checkpoint);
  }

  resolveAttestation({ key, session }: Attestation): string {
    const known = this.byName.get(key) ?? (session && this.byName.get(session.nativeId));
    return known?.id ?? (session ? `${session.agent}:${session.nativeId}` : `agent:${key}`);
  }

  /** Returns one link for each session that the commit names, however many times it does. */
  linkDeclared(commit: TracedCommit): DraftEdge[] {
    const short = shortenCommitId(commit.id);
    const declared = (id: string, rest: Pick<DraftEdge, 'resolver' | 'sources'> & Partial<DraftEdge>): DraftEdge => ({
      ...createProducedLink(id, commit),
      assertion: 'declared',
      confidence: 'explicit',
      basis: ['explicit-ref'],
      ...rest,
    });
    const byCheckpoint = findCheckpointIds(commit).flatMap((id) =>
      (this.byCheckpoint.get(id) ?? []).map(({ session, source }) =>
        declared(this.byName.get(session.slice(session.indexOf(':') + 1))?.id ?? session, {
          basis: ['provider-checkpoint'],
          resolver: 'entire-checkpoint',
          sources: [
            citeSource(commit.id, `The message of ${short} has "Entire-Checkpoint: ${id}".`),
            citeSource(source, 'That checkpoint holds this session.'),
          ],
        }),
      ),
    );
    const byTrailer = findSessionIds(commit).map((name) =>
      declared(this.byName.get(name)?.id ?? (name.includes(':') ? name : `agent:${name}`), {
        resolver: 'commit-trailer',
        sources: [citeSource(commit.id, `The message of ${short} has "Harness-Session: ${name}".`)],
      }),
    );
    const { source = '', attestations = [] } = commit.authorship ?? {};
    const byNote = attestations.map((attestation) =>
      declared(this.resolveAttestation(attestation), {
        resolver: 'git-ai-note',
        sources: [{ source, line: attestation.line, fact: `The note on ${short} gives lines to ${attestation.key}.` }],
      }),
    );
    return uniqueLinks([...byCheckpoint, ...byTrailer, ...byNote]);
  }
}

/** Returns a test of whether a session could be linked to the change. One that cannot need not be kept in memory. */
export function createRelevanceTest(change: TracedChange, worktrees: readonly string[]): (session: Session) => boolean {
  const named = collectNamedSessions(change.commits);
  const added = change.files.flatMap(({ status, hunks }) =>
    status === 'added' ? hunks.flatMap(({ lines }) => lines) : [],
  );
  const ofNewFiles = new Set(added.flatMap(({ hash, weight }) => (weight > 0 ? hash : [])));
  return (found) => {
    const session = withRelativePaths(found, change, worktrees);
    const edits = session.actions.flatMap((action) => action.edits);
    return (
      listSessionNames(session).some((name) => named.has(name)) ||
      edits.some(
        ({ path, kind, added }) =>
          change.byName.has(path) || (kind !== 'update' && added.some((hash) => ofNewFiles.has(hash))),
      ) ||
      linkCommits(session, change.commits, [], worktrees).some(({ confidence }) => confidence === 'high')
    );
  };
}
