// Lists, reopens and forgets a model's earlier runs. None of this needs a key or a network.
import { isDeepStrictEqual } from 'node:util';
import { refuse } from '../../core/common/errors.ts';
import { findRepository, type Repository } from '../../platform/git/repository.ts';
import { readCommits } from '../reading/commits.ts';
import { readContext, resolveSettings, type SettingsRequest } from '../reading/context.ts';
import type { Host } from '../reading/host.ts';
import { toJson } from '../reading/json.ts';
import { createReading, readDiff, type Reading } from '../reading/reading.ts';
import type { Receipt } from '../reading/receipt.ts';
import { findStaleReferences } from '../reading/stale-references.ts';
import type { Capture } from '../snapshot/capture.ts';
import { unpin } from '../snapshot/pins.ts';
import { loadScopePull } from '../snapshot/pull-requests.ts';
import { loadSnapshot } from '../snapshot/snapshot-store.ts';
import { TreeReader } from '../snapshot/trees.ts';
import { addRunToReceipt, summarizeUsage } from './account.ts';
import { collectPlans } from './plans.ts';
import type { RunRecord } from './run-record.ts';
import { digestReadingText, RunStore, type RunList } from './run-store.ts';

export function runPinName(run: string): string {
  return `run-${run}`;
}

/** Outside a repository, or with a null folder, this still lists the runs of patches. */
export async function listRuns(folder: string | null, host: Host): Promise<RunList> {
  return new RunStore(await findOptionalRepository(folder, host), host.env).list();
}

/** Replays the latest run if no name is given. */
export async function replay(folder: string | null, name: string | undefined, host: Host): Promise<Reading> {
  const repository = await findOptionalRepository(folder, host);
  const store = new RunStore(repository, host.env);
  const run = await store.load(name === undefined ? await findLatestId(store) : await store.find(name));
  const open = await loadSnapshot(run.snapshot, run.repository === null ? undefined : repository, host.env);
  return rebuild(store, run, { ...open, scope: run.scope }, { inForce: run.settings }, host);
}

/** Returns undefined if the run has been forgotten. */
export async function reopenRun(
  id: string,
  capture: Capture,
  settings: SettingsRequest,
  host: Host,
): Promise<Reading | undefined> {
  const store = new RunStore(capture.repository, host.env);
  return (await store.has(id)) ? rebuild(store, await store.load(id), capture, settings, host) : undefined;
}

/** Returns the run's id. Its snapshot stays only if something else refers to it. */
export async function forgetRun(folder: string | null, name: string, host: Host): Promise<string> {
  const repository = await findOptionalRepository(folder, host);
  const store = new RunStore(repository, host.env);
  const id = await store.find(name);
  const run = await store.load(id).catch(() => undefined);
  if (run?.state === 'running') refuse(`Run ${id} is still going. Cancel it first.`);
  await store.remove(id);
  await unpin(runPinName(id), repository, host.env);
  return id;
}

async function findLatestId(store: RunStore): Promise<string> {
  const { runs, unreadable } = await store.list(1);
  // An unreadable run is reported, and not skipped in favour of an older one.
  return unreadable[0]?.id ?? runs[0]?.id ?? refuse('No model has been run here yet, so there is nothing to replay.');
}

/** Compiles the run's plans afresh if the settings differ from the run's, or if it has no replay record. */
async function rebuild(
  store: RunStore,
  run: RunRecord,
  capture: Capture,
  request: SettingsRequest,
  host: Host,
): Promise<Reading> {
  const { diff, notes: diffNotes } = readDiff(capture.snapshot);
  const amendReceipt = (receipt: Receipt): Receipt => addRunToReceipt(receipt, run, 'historic');
  const record = isDeepStrictEqual(request.inForce, run.settings) ? await store.loadReplay(run.id) : undefined;
  const readAround = async ({
    facts,
  }: Reading['folds']): Promise<Pick<Reading, 'commits' | 'pull' | 'staleReferences'>> => ({
    commits: await readCommits(capture, diff, host),
    pull: await loadScopePull(capture, host.env),
    staleReferences: await findStaleReferences(new TreeReader(capture, host), diff, facts?.declarations ?? []),
  });
  if (record) {
    const reading = createReading({
      ...record,
      ...(await readAround(record.folds)),
      capture,
      diff,
      settings: run.settings,
      amendReceipt,
    });
    const message =
      'This is not the text that the run gave: its record was edited, or this version lays it out otherwise.';
    if (record.text === null || digestReadingText(reading) === record.text) return reading;
    const note = { code: 'artifact_invalid', message, partial: true };
    return createReading({ ...reading, notes: [...reading.notes, note] });
  }
  const context = await readContext(capture, diff, host);
  const { settings, notes: settingsNotes } = resolveSettings(request, diff, context);
  const plans = collectPlans(diff, run);
  const folds = await host.analyzer.fold({ diff, context, settings, ...plans }, { signal: host.signal });
  const notes = [...capture.scope.notes, ...diffNotes, ...settingsNotes];
  const elapsedMs = run.updatedAt - run.startedAt;
  return createReading({
    ...(await readAround(folds)),
    capture,
    diff,
    folds,
    settings,
    amendReceipt,
    notes,
    elapsedMs,
  });
}

export async function findOptionalRepository(folder: string | null, host: Host): Promise<Repository | undefined> {
  return folder === null ? undefined : findRepository(folder, host);
}

/** `abridge.runs/1`, which is public: fields may be added, never removed. */
export function runsToJson({ runs, unreadable }: RunList): string {
  return toJson({
    schema: 'abridge.runs/1',
    runs: runs.map((run) => ({
      id: run.id,
      state: run.state,
      startedAt: new Date(run.startedAt).toISOString(),
      snapshot: { id: run.snapshot },
      title: run.scope.title,
      ...run.route,
      question: run.question,
      resumes: run.resumes,
      usage: summarizeUsage(run, 'historic'),
    })),
    unreadable,
  });
}
