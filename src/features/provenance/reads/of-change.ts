// What the agents behind a change had read of its files. It runs in a worker, so it imports no transcript reader.
import { groupBy } from '../../../core/common/collections.ts';
import type { Lines, Session } from '../activity.ts';
import { Associations } from '../ledger/associations.ts';
import { isLedgerPath, type LedgerEvent, type Read } from '../ledger/event.ts';
import { sightingsOf } from '../ledger/from-session.ts';
import { keyOf, type Observation } from '../ledger/observation.ts';
import { isSameFolder } from '../ledger/paths.ts';
import { allEventsOf, ledgerRoot, viewLedger } from '../ledger/store.ts';
import { readsByPath, totalsOf } from '../ledger/totals.ts';

export interface FileReads {
  path: string;
  /** All of them, the inferred too. */
  reads: number;
  inferredReads: number;
  rereads: number;
  /** `delivered` is false for lines that are only known to have been asked for. */
  ranges: { start: number; end: number | null; delivered: boolean }[];
  /** Of the `samples` that read this file, `support` read that one too. */
  readWith: { path: string; support: number; samples: number }[];
}

export interface ChangeReadsRequest {
  /** With paths relative to the repository, and absolute ones for what is outside it. */
  readonly sessions: readonly Session[];
  readonly paths: readonly string[];
  readonly worktrees: readonly string[];
}

const MIN_SUPPORT = 2;
const MAX_COMPANIONS = 5;

export async function readsOfChange(
  { sessions, paths, worktrees }: ChangeReadsRequest,
  env: NodeJS.ProcessEnv,
): Promise<FileReads[]> {
  const live = fullestCopies(sessions.map(observationsOf));
  const known = new Set(live.map(sessionKeyOf));
  const imported = fullestCopies(await importedRuns(worktrees, env)).filter((event) => !known.has(sessionKeyOf(event)));
  const associations = new Associations();
  associations.add(live);
  associations.add(imported);

  const byPath = readsByPath(live);
  return paths.map((path) => {
    const counted = byPath.get(path) ?? [];
    const totals = totalsOf(counted);
    return {
      path,
      reads: totals.reads,
      inferredReads: totals.reads - totals.recorded_exposures,
      rereads: totals.identical_reread_candidates,
      ranges: rangesOf(counted.map(({ read }) => read)),
      readWith: associations
        .edgesFrom(path, MIN_SUPPORT, MAX_COMPANIONS)
        .map(({ target, support, source_samples }) => ({ path: target, support, samples: source_samples })),
    };
  });
}

function observationsOf(session: Session): Observation[] {
  // No imported run can have this name, which is blank.
  const run = { id: '', task: session.id, complete: false };
  return [...sightingsOf(session, run, (path) => (isLedgerPath(path) ? path : undefined))];
}

/** What cannot be read only thins the pool. `abridge reads status` reports it. */
async function importedRuns(worktrees: readonly string[], env: NodeJS.ProcessEnv): Promise<LedgerEvent[][]> {
  const view = await viewLedger(ledgerRoot(env)).catch(() => undefined);
  const runs: LedgerEvent[][] = [];
  for (const run of view?.runs.values() ?? []) {
    if (worktrees.some((folder) => isSameFolder(folder, run.worktree)))
      runs.push(await allEventsOf(run).catch(() => []));
  }
  return runs;
}

function sessionKeyOf({ agent_id, session_id }: Observation): string {
  return keyOf(agent_id, session_id);
}

/** One session may have been captured or imported several times as it grew. */
function fullestCopies(runs: readonly (readonly Observation[])[]): Observation[] {
  const fullest = new Map<string, Observation[]>();
  for (const run of runs) {
    for (const [key, events] of groupBy(run, (event) =>
      event.data.kind === 'run_end' ? undefined : sessionKeyOf(event),
    )) {
      if (events.length > (fullest.get(key)?.length ?? 0)) fullest.set(key, events);
    }
  }
  return [...fullest.values()].flat();
}

function rangesOf(reads: readonly Read[]): FileReads['ranges'] {
  const delivered = merged(reads.flatMap((read) => read.delivered ?? []));
  const asked = merged(reads.flatMap((read) => (read.delivered ? [] : (read.requested ?? [])))).filter(
    (range) => !delivered.some((known) => known.start <= range.start && endOf(range) <= endOf(known)),
  );
  return [
    ...delivered.map((range) => ({ ...range, delivered: true })),
    ...asked.map((range) => ({ ...range, delivered: false })),
  ].sort((a, b) => a.start - b.start);
}

function merged(ranges: Lines[]): Lines[] {
  const result: Lines[] = [];
  for (const range of ranges.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || range.start > endOf(last) + 1) result.push(range);
    else if (endOf(range) > endOf(last)) result[result.length - 1] = { start: last.start, end: range.end };
  }
  return result;
}

function endOf({ end }: Lines): number {
  return end ?? Infinity;
}
