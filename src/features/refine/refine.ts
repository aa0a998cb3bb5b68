// Sends a prepared job and compiles what comes back. A cancel or a model's failure still gives a reading.
import { isDeepStrictEqual } from 'node:util';
import { errorMessage } from '../../core/common/errors.ts';
import type { Backend } from '../../platform/llm/backend.ts';
import { Budget } from '../../platform/llm/conversation/budget.ts';
import { Journal } from '../../platform/llm/conversation/journal.ts';
import { DEFAULT_PARALLEL, DEFAULT_QUIET_SECONDS } from '../../platform/llm/conversation/limits.ts';
import type { Host } from '../reading/host.ts';
import type { ModelAccount } from '../reading/model-account.ts';
import { createReading, type Reading } from '../reading/reading.ts';
import type { Receipt } from '../reading/receipt.ts';
import { pin } from '../snapshot/pins.ts';
import { accountOf, withRun } from './account.ts';
import { plannedBy } from './plans.ts';
import type { Prepared } from './prepare.ts';
import { isWitnessed, saveWitness } from './replay-record.ts';
import type { RunRecord } from './run-record.ts';
import { newRunId } from './run-store.ts';
import { sendParts } from './run.ts';
import { holderOf } from './runs.ts';

export interface Sending {
  /** Not called when every plan can be reused. */
  readonly connect: () => Promise<Backend>;
  readonly quietSeconds?: number;
  readonly parallel?: number;
  /** When the request began, by `performance.now()`. Its time is counted from then. */
  readonly started: number;
  readonly onAccount?: (account: ModelAccount) => void;
}

export async function refine(prepared: Prepared, sending: Sending, host: Host): Promise<Reading> {
  const { local, job, parts, store } = prepared;
  const { started, quietSeconds = DEFAULT_QUIET_SECONDS, parallel = DEFAULT_PARALLEL } = sending;
  const budget = new Budget(prepared.limits, prepared.carried, started);
  let run = startRecord(prepared, budget);
  const current = (): RunRecord => ({ ...run, updatedAt: Date.now(), spent: budget.spent, tally: budget.tally });
  let pinned: Promise<void> | undefined;
  const journal = new Journal(async () => {
    // What was paid for is stored even if the snapshot cannot be kept, and a cancel stops neither.
    pinned ??= pin(local.capture, local.abridged.diff, holderOf(run.id), { ...host, signal: undefined });
    await pinned.finally(() => store.save(current()));
  });
  const onChange = (): void => sending.onAccount?.(accountOf(current()));

  try {
    onChange();
    if (parts.some(({ record }) => record.state === 'waiting')) {
      if (run.resumes) await store.claim(run.resumes, run.id);
      const backend = await sending.connect();
      const quietMs = quietSeconds * 1000;
      await sendParts(parts, {
        job,
        backend,
        budget,
        quietMs,
        parallel,
        cancel: host.signal,
        journal: () => journal.write(),
        onChange,
      });
    }
    const plans = plannedBy(run.partitions);
    const planned = plans.modelled.length > 0 && (await host.analyzer.fold({ ...prepared.analysis, ...plans }, {}));
    const commits = local.folds.remarks.filter(({ kind }) => kind === 'commit');
    const folds = planned ? { ...planned, remarks: [...planned.remarks, ...commits] } : local.folds;
    const ended: RunRecord = { ...current(), state: stateOf(run) };
    const notes = [...local.notes, ...prepared.notes];
    const elapsedMs = performance.now() - started;
    const readingAs = (id: string): Reading => {
      const amendReceipt = (receipt: Receipt): Receipt => withRun(receipt, { ...ended, id }, 'current');
      return createReading({ ...local, folds, notes, elapsedMs, amendReceipt });
    };
    const reading = readingAs(run.id);
    const twin = twinOf(run, prepared.latest);
    if (twin && (await isWitnessed(store, twin.id, reading))) return readingAs(twin.id);

    await saveWitness(store, run.id, reading).catch((error: unknown) => (journal.failure ??= error));
    run = ended;
    await journal.write();
    if (journal.failure === undefined) return reading;
    const message = `This run could not all be stored, so it may not replay or be reused: ${errorMessage(journal.failure)}`;
    return createReading({ ...reading, notes: [...notes, { code: 'store_unwritable', message }] });
  } finally {
    await journal.close();
  }
}

function startRecord({ local, job, parts, limits, neverSend, resumed }: Prepared, budget: Budget): RunRecord {
  const { snapshot, scope, repository } = local.capture;
  const now = Date.now();
  return {
    id: newRunId(now),
    state: 'running',
    startedAt: now,
    updatedAt: now,
    pid: process.pid,
    repository: repository?.commonDir ?? null,
    snapshot: snapshot.id,
    scope,
    settings: local.settings,
    ...job.asking,
    abilities: job.request.backend.abilities,
    neverSend: [...neverSend],
    withheld: [...job.request.exclusions.files],
    resumes: resumed?.id ?? null,
    limits,
    spent: budget.spent,
    tally: budget.tally,
    partitions: parts.map(({ record }) => record),
  };
}

function stateOf({ partitions }: RunRecord): RunRecord['state'] {
  if (partitions.some(({ state }) => state === 'unfinished')) return 'cancelled';
  return partitions.every(({ plan }) => plan) ? 'complete' : 'partial';
}

/** A run that sent nothing and only repeats the latest one needs no record of its own. */
function twinOf(run: RunRecord, latest: RunRecord | undefined): RunRecord | undefined {
  const gist = ({ snapshot, settings, route, policy, question, withheld, partitions }: RunRecord): unknown => [
    snapshot,
    settings,
    route,
    policy,
    question,
    withheld,
    partitions.map(({ rows, plan }) => [rows, plan]),
  ];
  const isRepeat = latest?.state === 'complete' && run.partitions.every(({ delivery }) => delivery === 'cache');
  return isRepeat && isDeepStrictEqual(gist(run), gist(latest)) ? latest : undefined;
}
