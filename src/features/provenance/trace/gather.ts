// The heavy part of a trace: the commits' own diffs, the transcripts, and the graph that joins them.
import type { Diff } from '../../../core/diff/model.ts';
import type { FetchingHost } from '../../../platform/git/history-objects.ts';
import { GitError } from '../../../platform/git/run.ts';
import { commitsBetween } from '../../snapshot/commit-log.ts';
import { readCommits, readWholeFiles } from '../git/history.ts';
import { buildTrace } from '../graph/build.ts';
import { changeOf, type Change } from '../graph/change.ts';
import type { Trace, TraceNote } from '../trace.ts';
import { readSessions } from './sessions.ts';
import type { TraceSources } from './sources.ts';

const DAY_MS = 24 * 3_600_000;

export async function gather(sources: TraceSources, diff: Diff, host: FetchingHost): Promise<Trace> {
  const { head, branch, worktrees, results } = sources;
  const [{ change, notes }, baseTime] = await Promise.all([readChange(sources, diff, host), timeOfBase(sources, host)]);
  // After a rebase, the base is newer than the work.
  const firstCommit = Math.min(...sources.commits.map(({ at }) => at));
  const since = Math.min(baseTime, firstCommit - DAY_MS);
  const read = await readSessions(sources, change, Number.isFinite(firstCommit) ? firstCommit : baseTime, host);
  host.signal?.throwIfAborted();
  return buildTrace({
    ...read,
    change,
    head,
    branch,
    worktrees,
    since,
    results,
    notes: [...sources.notes, ...notes, ...read.notes],
  });
}

export async function readChange(
  { repository, objects, commits: logged, authorshipNotes }: TraceSources,
  diff: Diff,
  host: FetchingHost,
): Promise<{ change: Change; notes: TraceNote[] }> {
  const [{ commits, notes }, wholeFiles] = await Promise.all([
    repository ? readCommits(repository, host, logged, authorshipNotes) : { commits: [], notes: [] },
    objects ? readWholeFiles(objects, host, diff).catch(unlessInGit) : undefined,
  ]);
  return { change: changeOf(diff, commits, wholeFiles ?? new Map()), notes };
}

/** Only a search for transcripts needs it. With no base, any time will do. */
async function timeOfBase({ repository, base, searchesLocally }: TraceSources, host: FetchingHost): Promise<number> {
  if (!repository || !base || !searchesLocally) return 0;
  const logged = await commitsBetween(repository, host, { base: null, head: base, most: 1 }).catch(unlessInGit);
  return logged?.[0]?.committedAt ?? 0;
}

function unlessInGit(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
  return undefined;
}
