// Reads the transcripts one at a time, and keeps only the sessions that may bear on the change.
import { groupBy } from '../../../core/common/collections.ts';
import { errorMessage } from '../../../core/common/errors.ts';
import { count, listSome } from '../../../core/common/words.ts';
import { withBlobStream, type FetchingHost } from '../../../platform/git/history-objects.ts';
import type { Session } from '../activity.ts';
import { HOW_TO_FETCH, transcriptsOf } from '../git/checkpoints.ts';
import { checkpointsNamedBy } from '../git/trailers.ts';
import type { Evidence } from '../graph/build.ts';
import type { Change } from '../graph/change.ts';
import { relevanceTo } from '../graph/relevance.ts';
import type { CheckpointSession } from '../graph/roster.ts';
import { findLocalTranscripts } from '../sources/find.ts';
import { mergeSessions, readTranscript, readTranscriptFile } from '../sources/index.ts';
import type { TraceNote } from '../trace.ts';
import type { TraceSources } from './sources.ts';

type Read = Pick<Evidence, 'sessions' | 'given' | 'checkpointed' | 'notes'>;

/** Work may wait this long to be committed, and a transcript that ended earlier is not opened. */
const LOOK_BACK_MS = 14 * 24 * 3_600_000;

export async function readSessions(
  sources: TraceSources,
  change: Change,
  began: number,
  host: FetchingHost,
): Promise<Read> {
  const shelf = new SessionShelf(host.signal);
  const given = new Set<string>();
  const keepAsGiven = (sessions: readonly Session[]): void => {
    for (const { id } of sessions) given.add(id);
    shelf.keep(sessions);
  };
  for (const file of new Set(sources.files)) keepAsGiven(await readTranscriptFile(file, host.signal));
  for (const file of sources.attachedTranscripts.filter((each) => !sources.files.includes(each)))
    keepAsGiven(await shelf.orNoted(file, readTranscriptFile(file, host.signal)));
  const checkpointed = await readCheckpoints(sources, shelf, host);
  if (sources.searchesLocally) await readLocal(sources, change, began, shelf, host);
  return { sessions: mergeSessions([...shelf.sessions.values()]), given, checkpointed, notes: shelf.notes };
}

/** One session recurs in many checkpoints, so its copies are joined as they come. */
class SessionShelf {
  readonly sessions = new Map<string, Session>();
  readonly notes: TraceNote[] = [];

  constructor(private readonly signal: AbortSignal | undefined) {}

  keep(sessions: readonly Session[]): void {
    for (const session of sessions) {
      const known = this.sessions.get(session.id);
      this.sessions.set(session.id, (known && mergeSessions([known, session])[0]) ?? session);
    }
  }

  orNoted<T>(source: string, reading: Promise<T[]>): Promise<T[]> {
    return reading.catch((error: unknown) => {
      this.signal?.throwIfAborted();
      const why = errorMessage(error);
      this.notes.push({
        code: 'transcript_unreadable',
        message: why.includes(source) ? why : `${source} could not be read: ${why}`,
      });
      return [];
    });
  }
}

async function readCheckpoints(
  { repository, commits }: TraceSources,
  shelf: SessionShelf,
  host: FetchingHost,
): Promise<CheckpointSession[]> {
  if (!repository) return [];
  const named = [...new Set(commits.flatMap(checkpointsNamedBy))];
  const stored = await shelf.orNoted('The checkpoints', transcriptsOf(repository, host, named));
  const checkpointed: CheckpointSession[] = [];
  for (const copies of groupBy(stored, ({ blobs, source }) => blobs.join() || source).values()) {
    const [{ source, blobs }] = copies;
    const read = (): Promise<Session[]> =>
      withBlobStream(repository, host, blobs, (bytes) => readTranscript({ source, bytes }, host.signal));
    const sessions = blobs.length > 0 ? await shelf.orNoted(source, read()) : [];
    shelf.keep(sessions);
    for (const { checkpoint, source, session: said } of copies) {
      const ids =
        sessions.length === 0 && said
          ? [`${said.agent}:${said.nativeId}`]
          : sessions.flatMap(({ id, parent }) => (parent === null ? id : []));
      checkpointed.push(...ids.map((session) => ({ checkpoint, source, session })));
    }
  }
  const found = new Set(stored.map(({ checkpoint }) => checkpoint));
  const absent = named.filter((id) => !found.has(id));
  if (absent.length > 0) {
    const message = `Commits name ${count(absent.length, 'Entire checkpoint')} that this clone lacks: ${listSome(absent)}. ${HOW_TO_FETCH}`;
    shelf.notes.push({ code: 'checkpoint_absent', message });
  }
  const unfetched = stored.flatMap(({ blobs, source }) => (blobs.length === 0 ? source : []));
  if (unfetched.length > 0) {
    const next = host.onFetch ? 'Check that "git fetch" works.' : 'In a partial clone, "abridge trace" fetches them.';
    const message = `This clone lacks the text of ${count(unfetched.length, 'transcript')}: ${listSome(unfetched)}. ${next}`;
    shelf.notes.push({ code: 'transcript_absent', message });
  }
  return checkpointed;
}

async function readLocal(
  sources: TraceSources,
  change: Change,
  began: number,
  shelf: SessionShelf,
  host: FetchingHost,
): Promise<void> {
  const { worktrees: folders, editorUserFolder } = sources;
  const search = findLocalTranscripts(
    { folders, env: host.env, editorUserFolder, since: began - LOOK_BACK_MS },
    host.signal,
  );
  const named = new Set([...sources.files, ...sources.attachedTranscripts]);
  const read = (file: string): Promise<Session[]> => shelf.orNoted(file, readTranscriptFile(file, host.signal));
  const isRelevant = relevanceTo(change, folders);
  const seen: { file: string; id: string; parent: string | null }[] = [];
  const passedOver = new Set<string>();
  for (const file of await shelf.orNoted("The agents' folders", search)) {
    if (named.has(file)) continue;
    const sessions = await read(file);
    seen.push(...sessions.map(({ id, agent, parent }) => ({ file, id, parent: parent && `${agent}:${parent}` })));
    if (sessions.some((session) => shelf.sessions.has(session.id) || isRelevant(session))) shelf.keep(sessions);
    else passedOver.add(file);
  }
  // The prompt may be in a parent's file and the tests in a subagent's, though neither edited anything.
  for (;;) {
    const parents = new Set([...shelf.sessions.values()].map(({ agent, parent }) => `${agent}:${parent}`));
    const relative = seen.find(
      ({ file, id, parent }) => passedOver.has(file) && (parents.has(id) || shelf.sessions.has(parent ?? '')),
    );
    if (!relative) return;
    passedOver.delete(relative.file);
    shelf.keep(await read(relative.file));
  }
}
