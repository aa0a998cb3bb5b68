// Earlier runs of a model: listed, opened again and forgotten. None of this needs a key or a network.
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../core/common/errors.ts';
import { findRepository, type Repository } from '../../platform/git/repository.ts';
import { readContext, settingsFor, type SettingsRequest } from '../reading/context.ts';
import type { Host } from '../reading/host.ts';
import { toJson } from '../reading/json.ts';
import { createReading, readDiff, type Reading } from '../reading/reading.ts';
import type { Receipt } from '../reading/receipt.ts';
import type { Capture } from '../snapshot/capture.ts';
import { unpin } from '../snapshot/pins.ts';
import { loadSnapshot } from '../snapshot/snapshot-store.ts';
import { usageOf, withRun } from './account.ts';
import { plannedBy } from './plans.ts';
import { digestOfText, loadWitness } from './replay-record.ts';
import type { RunRecord } from './run-record.ts';
import { RunStore, type Runs } from './run-store.ts';

export function holderOf(run: string): string {
  return `run-${run}`;
}

/** Outside a repository, and for a null folder, there are still the runs of patches. */
export async function listRuns(folder: string | null, host: Host): Promise<Runs> {
  return new RunStore(await repositoryAt(folder, host), host.env).list();
}

/** With no name, the latest. */
export async function replay(folder: string | null, name: string | undefined, host: Host): Promise<Reading> {
  const here = await repositoryAt(folder, host);
  const store = new RunStore(here, host.env);
  const run = await store.load(name === undefined ? await latestIn(store) : await store.find(name));
  const open = await loadSnapshot(run.snapshot, run.repository === null ? undefined : here, host.env);
  return rebuild(store, run, { ...open, scope: run.scope }, { inForce: run.settings }, host);
}

/** Undefined when the run has been forgotten. */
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
  const repository = await repositoryAt(folder, host);
  const store = new RunStore(repository, host.env);
  const id = await store.find(name);
  const run = await store.load(id).catch(() => undefined);
  if (run?.state === 'running') throw new Refusal('invalid_request', `Run ${id} is still going. Cancel it first.`);
  await store.remove(id);
  await unpin(holderOf(id), repository, host.env);
  return id;
}

async function latestIn(store: RunStore): Promise<string> {
  const { runs, unreadable } = await store.list(1);
  // One that cannot be read is reported, and not passed over for an older one.
  const id = unreadable[0]?.id ?? runs[0]?.id;
  if (!id) throw new Refusal('invalid_request', 'No model has been run here yet, so there is nothing to replay.');
  return id;
}

/** Under other settings than the run's, or with no witness, its plans are compiled afresh. */
async function rebuild(
  store: RunStore,
  run: RunRecord,
  capture: Capture,
  request: SettingsRequest,
  host: Host,
): Promise<Reading> {
  const { diff, notes } = readDiff(capture.snapshot);
  const amendReceipt = (receipt: Receipt): Receipt => withRun(receipt, run, 'historic');
  const witness = isDeepStrictEqual(request.inForce, run.settings) ? await loadWitness(store, run.id) : undefined;
  if (witness) {
    const reading = createReading({ ...witness, capture, diff, settings: run.settings, amendReceipt });
    const message =
      'This is not the text that the run gave: its record was edited, or this version lays it out otherwise.';
    if (witness.text === null || digestOfText(reading) === witness.text) return reading;
    return createReading({
      ...reading,
      notes: [...reading.notes, { code: 'artifact_invalid', message, partial: true }],
    });
  }
  const context = await readContext(capture, diff, host);
  const { settings, notes: aboutSettings } = settingsFor(request, diff, context);
  const folds = await host.analyzer.fold(
    { diff, context, settings, ...plannedBy(run.partitions) },
    { signal: host.signal },
  );
  const all = [...capture.scope.notes, ...notes, ...aboutSettings];
  return createReading({
    capture,
    diff,
    folds,
    settings,
    amendReceipt,
    notes: all,
    elapsedMs: run.updatedAt - run.startedAt,
  });
}

export async function repositoryAt(folder: string | null, host: Host): Promise<Repository | undefined> {
  return folder === null ? undefined : findRepository(folder, host);
}

/** `abridge.runs/1`, which is public: fields may be added, never removed. */
export function runsToJson({ runs, unreadable }: Runs): string {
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
      usage: usageOf(run, 'historic'),
    })),
    unreadable,
  });
}
