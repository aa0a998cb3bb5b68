// The heavy part of a trace: the commits' own diffs, the transcripts, and the graph that joins them.
import { groupBy } from '../../../core/common/collections.ts';
import { errorMessage, type Note } from '../../../core/common/errors.ts';
import { count, listSome } from '../../../core/common/words.ts';
import type { Diff } from '../../../core/diff/model.ts';
import { withBlobStream, type FetchingHost } from '../../../platform/git/history-objects.ts';
import { GitError } from '../../../platform/git/run.ts';
import { listCommitRange } from '../../snapshot/history.ts';
import type { Session } from '../activity.ts';
import { findCheckpointTranscripts, HOW_TO_FETCH } from '../git/checkpoints.ts';
import { findCheckpointIds, readCommits, readWholeFiles } from '../git/history.ts';
import { buildTrace, type TraceInput } from '../graph/build.ts';
import { buildChange, type TracedChange } from '../graph/change.ts';
import { createRelevanceTest, type CheckpointSession } from '../graph/commit-links.ts';
import { findLocalTranscripts } from '../sources/find.ts';
import { mergeSessions } from '../sources/merge.ts';
import { readTranscript, readTranscriptFile } from '../sources/transcript.ts';
import type { Trace } from '../trace.ts';
import type { TraceSources } from './sources.ts';

const DAY_MS = 24 * 3_600_000;

export async function gatherTrace(sources: TraceSources, diff: Diff, host: FetchingHost): Promise<Trace> {
  const { head, branch, worktrees, results } = sources;
  const [{ change, notes }, baseTime] = await Promise.all([
    readChange(sources, diff, host),
    readBaseTime(sources, host),
  ]);
  // After a rebase, the base is newer than the work.
  const firstCommit = Math.min(...sources.commits.map(({ at }) => at));
  const since = Math.min(baseTime, firstCommit - DAY_MS);
  const read = await readSessions(sources, change, Number.isFinite(firstCommit) ? firstCommit : baseTime, host);
  host.signal?.throwIfAborted();
  const allNotes = [...sources.notes, ...notes, ...read.notes];
  return buildTrace({ ...read, change, head, branch, worktrees, since, results, notes: allNotes });
}

export async function readChange(
  { repository, objects, commits: logged, authorshipNotes }: TraceSources,
  diff: Diff,
  host: FetchingHost,
): Promise<{ change: TracedChange; notes: Note[] }> {
  const [{ commits, notes }, wholeFiles] = await Promise.all([
    repository ? readCommits(repository, host, logged, authorshipNotes) : { commits: [], notes: [] },
    objects ? readWholeFiles(objects, host, diff).catch(ignoreGitError) : undefined,
  ]);
  return { change: buildChange(diff, commits, wholeFiles ?? new Map()), notes };
}

/** Only the search for local transcripts needs this time. Without a base, any time will do. */
async function readBaseTime({ repository, base, searchesLocally }: TraceSources, host: FetchingHost): Promise<number> {
  if (!repository || !base || !searchesLocally) return 0;
  const logged = await listCommitRange(repository, host, { base: null, head: base, max: 1 }).catch(ignoreGitError);
  return logged?.[0]?.committedAt ?? 0;
}

function ignoreGitError(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
  return undefined;
}

/** Work may stay uncommitted for this long. A transcript that ended earlier is not opened. */
const LOOK_BACK_MS = 14 * 24 * 3_600_000;

/** Reads the transcripts one at a time, and keeps only the sessions that may be relevant to the change. */
async function readSessions(
  sources: TraceSources,
  change: TracedChange,
  began: number,
  host: FetchingHost,
): Promise<Pick<TraceInput, 'sessions' | 'given' | 'checkpointed' | 'notes'>> {
  const collector = new SessionCollector(host.signal);
  const given = new Set<string>();
  const keepAsGiven = (sessions: readonly Session[]): void => {
    for (const { id } of sessions) given.add(id);
    collector.keep(sessions);
  };
  for (const file of new Set(sources.files)) keepAsGiven(await readTranscriptFile(file, host.signal));
  for (const file of sources.attachedTranscripts.filter((each) => !sources.files.includes(each)))
    keepAsGiven(await collector.catchAsNote(file, readTranscriptFile(file, host.signal)));
  const checkpointed = await readCheckpoints(sources, collector, host);
  if (sources.searchesLocally) await readLocalTranscripts(sources, change, began, collector, host);
  return { sessions: mergeSessions([...collector.sessions.values()]), given, checkpointed, notes: collector.notes };
}

/** One session recurs in many checkpoints, so its copies are merged as they arrive. */
class SessionCollector {
  readonly sessions = new Map<string, Session>();
  readonly notes: Note[] = [];

  constructor(private readonly signal: AbortSignal | undefined) {}

  keep(sessions: readonly Session[]): void {
    for (const session of sessions) {
      const known = this.sessions.get(session.id);
      this.sessions.set(session.id, (known && mergeSessions([known, session])[0]) ?? session);
    }
  }

  catchAsNote<T>(source: string, reading: Promise<T[]>): Promise<T[]> {
    return reading.catch((error: unknown) => {
      this.signal?.throwIfAborted();
      const why = errorMessage(error);
      const message = why.includes(source) ? why : `${source} could not be read: ${why}`;
      this.notes.push({ code: 'transcript_unreadable', message });
      return [];
    });
  }
}

async function readCheckpoints(
  { repository, commits }: TraceSources,
  collector: SessionCollector,
  host: FetchingHost,
): Promise<CheckpointSession[]> {
  if (!repository) return [];
  const named = [...new Set(commits.flatMap(findCheckpointIds))];
  const stored = await collector.catchAsNote('The checkpoints', findCheckpointTranscripts(repository, host, named));
  const checkpointed: CheckpointSession[] = [];
  for (const copies of groupBy(stored, ({ blobs, source }) => blobs.join() || source).values()) {
    const [{ source, blobs }] = copies;
    const read = (): Promise<Session[]> =>
      withBlobStream(repository, host, blobs, (bytes) => readTranscript({ source, bytes }, host.signal));
    const sessions = blobs.length > 0 ? await collector.catchAsNote(source, read()) : [];
    collector.keep(sessions);
    for (const { checkpoint, source, session: declared } of copies) {
      const ids =
        sessions.length === 0 && declared
          ? [`${declared.agent}:${declared.nativeId}`]
          : sessions.flatMap(({ id, parent }) => (parent === null ? id : []));
      checkpointed.push(...ids.map((session) => ({ checkpoint, source, session })));
    }
  }
  const found = new Set(stored.map(({ checkpoint }) => checkpoint));
  const absent = named.filter((id) => !found.has(id));
  if (absent.length > 0) {
    const message = `Commits name ${count(absent.length, 'Entire checkpoint')} that this clone lacks: ${listSome(absent)}. ${HOW_TO_FETCH}`;
    collector.notes.push({ code: 'checkpoint_absent', message });
  }
  const unfetched = stored.flatMap(({ blobs, source }) => (blobs.length === 0 ? source : []));
  if (unfetched.length > 0) {
    const next = host.onFetch ? 'Check that "git fetch" works.' : 'In a partial clone, "abridge trace" fetches them.';
    const message = `This clone lacks the text of ${count(unfetched.length, 'transcript')}: ${listSome(unfetched)}. ${next}`;
    collector.notes.push({ code: 'transcript_absent', message });
  }
  return checkpointed;
}

async function readLocalTranscripts(
  sources: TraceSources,
  change: TracedChange,
  began: number,
  collector: SessionCollector,
  host: FetchingHost,
): Promise<void> {
  const { worktrees: folders, editorUserFolder } = sources;
  const since = began - LOOK_BACK_MS;
  const search = findLocalTranscripts({ folders, env: host.env, editorUserFolder, since }, host.signal);
  const named = new Set([...sources.files, ...sources.attachedTranscripts]);
  const read = (file: string): Promise<Session[]> => collector.catchAsNote(file, readTranscriptFile(file, host.signal));
  const isRelevant = createRelevanceTest(change, folders);
  const seen: { file: string; id: string; parent: string | null }[] = [];
  const passedOver = new Set<string>();
  for (const file of await collector.catchAsNote("The agents' folders", search)) {
    if (named.has(file)) continue;
    const sessions = await read(file);
    seen.push(...sessions.map(({ id, agent, parent }) => ({ file, id, parent: parent && `${agent}:${parent}` })));
    if (sessions.some((session) => collector.sessions.has(session.id) || isRelevant(session))) collector.keep(sessions);
    else passedOver.add(file);
  }
  // The prompt may be in a parent's file and the tests in a subagent's, though neither edited anything.
  for (;;) {
    const parents = new Set([...collector.sessions.values()].map(({ agent, parent }) => `${agent}:${parent}`));
    const relative = seen.find(
      ({ file, id, parent }) => passedOver.has(file) && (parents.has(id) || collector.sessions.has(parent ?? '')),
    );
    if (!relative) return;
    passedOver.delete(relative.file);
    collector.keep(await read(relative.file));
  }
}
