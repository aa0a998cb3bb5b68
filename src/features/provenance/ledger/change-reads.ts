// Reports what the agents behind a change had read of its files.
import { groupBy } from '../../../core/common/collections.ts';
import type { LineRange, Session } from '../activity.ts';
import { Associations } from './associations.ts';
import { isLedgerPath, isSameFolder, joinKey, type LedgerEvent, type LedgerRead, type Observation } from './event.ts';
import { sessionToObservations } from './from-session.ts';
import { groupReadsByPath, sumReads } from './report.ts';
import { ledgerRoot, loadEvents, viewLedger } from './store.ts';

export interface FileReads {
  path: string;
  /** The number of reads, including inferred ones. */
  reads: number;
  inferredReads: number;
  rereads: number;
  /** `delivered` is false for lines that are only known to have been asked for. */
  ranges: { start: number; end: number | null; delivered: boolean }[];
  /** Of the `samples` that read this file, `support` read that one too. */
  readWith: { path: string; support: number; samples: number }[];
}

interface ChangeReadsRequest {
  /** Their paths are relative to the repository, or absolute if outside it. */
  readonly sessions: readonly Session[];
  readonly paths: readonly string[];
  readonly worktrees: readonly string[];
}

const MIN_SUPPORT = 2;
const MAX_COMPANIONS = 5;

export async function summarizeChangeReads(
  { sessions, paths, worktrees }: ChangeReadsRequest,
  env: NodeJS.ProcessEnv,
): Promise<FileReads[]> {
  const live = keepFullestCopies(sessions.map(observeSession));
  const known = new Set(live.map(getSessionKey));
  const imported = keepFullestCopies(await loadImportedRuns(worktrees, env)).filter(
    (event) => !known.has(getSessionKey(event)),
  );
  const associations = new Associations();
  associations.add(live);
  associations.add(imported);

  const byPath = groupReadsByPath(live);
  return paths.map((path) => {
    const counted = byPath.get(path) ?? [];
    const totals = sumReads(counted);
    return {
      path,
      reads: totals.reads,
      inferredReads: totals.reads - totals.recorded_exposures,
      rereads: totals.identical_reread_candidates,
      ranges: listRanges(counted.map(({ read }) => read)),
      readWith: associations
        .edgesFrom(path, MIN_SUPPORT, MAX_COMPANIONS)
        .map(({ target, support, source_samples }) => ({ path: target, support, samples: source_samples })),
    };
  });
}

function observeSession(session: Session): Observation[] {
  // The id is blank, so that it cannot be that of an imported run.
  const run = { id: '', task: session.id, complete: false };
  return [...sessionToObservations(session, run, (path) => (isLedgerPath(path) ? path : undefined))];
}

/** Runs that cannot be read are skipped here. `abridge reads status` reports them. */
async function loadImportedRuns(worktrees: readonly string[], env: NodeJS.ProcessEnv): Promise<LedgerEvent[][]> {
  const view = await viewLedger(ledgerRoot(env)).catch(() => undefined);
  const runs: LedgerEvent[][] = [];
  for (const run of view?.runs.values() ?? []) {
    if (worktrees.some((folder) => isSameFolder(folder, run.worktree)))
      runs.push(await loadEvents(run).catch(() => []));
  }
  return runs;
}

function getSessionKey({ agent_id, session_id }: Observation): string {
  return joinKey(agent_id, session_id);
}

/** One session may have been captured or imported several times as it grew. */
function keepFullestCopies(runs: readonly (readonly Observation[])[]): Observation[] {
  const fullest = new Map<string, Observation[]>();
  for (const run of runs) {
    const bySession = groupBy(run, (event) => (event.data.kind === 'run_end' ? undefined : getSessionKey(event)));
    for (const [key, events] of bySession) {
      if (events.length > (fullest.get(key)?.length ?? 0)) fullest.set(key, events);
    }
  }
  return [...fullest.values()].flat();
}

function listRanges(reads: readonly LedgerRead[]): FileReads['ranges'] {
  const delivered = mergeRanges(reads.flatMap((read) => read.delivered ?? []));
  const asked = mergeRanges(reads.flatMap((read) => (read.delivered ? [] : (read.requested ?? [])))).filter(
    (range) => !delivered.some((known) => known.start <= range.start && getEnd(range) <= getEnd(known)),
  );
  return [
    ...delivered.map((range) => ({ ...range, delivered: true })),
    ...asked.map((range) => ({ ...range, delivered: false })),
  ].sort((a, b) => a.start - b.start);
}

function mergeRanges(ranges: LineRange[]): LineRange[] {
  const result: LineRange[] = [];
  for (const range of ranges.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || range.start > getEnd(last) + 1) result.push(range);
    else if (getEnd(range) > getEnd(last)) result[result.length - 1] = { start: last.start, end: range.end };
  }
  return result;
}

function getEnd({ end }: LineRange): number {
  return end ?? Infinity;
}
