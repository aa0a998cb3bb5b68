// Earlier runs of a model: listed, opened again and forgotten. None of this needs a key or a network.
import { isDeepStrictEqual } from 'node:util';
import { plannedBy } from '../engine/plans.ts';
import type { RunRecord } from '../engine/run-record.ts';
import { RunStore, type Runs } from '../engine/run-store.ts';
import { Refusal } from '../errors.ts';
import type { Capture } from '../snapshot/capture.ts';
import { unpin } from '../snapshot/pins.ts';
import { findRepository, type Repository } from '../snapshot/repository.ts';
import { loadSnapshot } from '../snapshot/snapshot-store.ts';
import { readContext, settingsFor, type SettingsRequest } from './context.ts';
import type { Host } from './host.ts';
import { readDiff, toReading, type Reading } from './reading.ts';
import { digestOfText, loadWitness } from './witness.ts';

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
  const model = { run, period: 'historic' } as const;
  const witness = isDeepStrictEqual(request.inForce, run.settings) ? await loadWitness(store, run.id) : undefined;
  if (witness) {
    const facts = { ...witness, settings: run.settings, model };
    const reading = toReading(capture, diff, facts);
    const message =
      'This is not the text that the run gave: its record was edited, or this version lays it out otherwise.';
    if (witness.text === null || digestOfText(reading) === witness.text) return reading;
    return toReading(capture, diff, {
      ...facts,
      notes: [...facts.notes, { code: 'artifact_invalid', message, partial: true }],
    });
  }
  const context = await readContext(capture, diff, host);
  const { settings, notes: aboutSettings } = settingsFor(request, diff, context);
  const analysis = await host.analyst.analyze(
    { diff, context, settings, ...plannedBy(run.partitions) },
    { signal: host.signal },
  );
  const all = [...capture.scope.notes, ...notes, ...aboutSettings];
  return toReading(capture, diff, { analysis, settings, model, notes: all, elapsedMs: run.updatedAt - run.startedAt });
}

export async function repositoryAt(folder: string | null, host: Host): Promise<Repository | undefined> {
  return folder === null ? undefined : findRepository(folder, host);
}
