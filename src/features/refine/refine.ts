// Sends a prepared job and compiles what comes back. A cancel or a model's failure still gives a reading.
import { isDeepStrictEqual } from 'node:util';
import { errorMessage } from '../../core/common/errors.ts';
import { truncate } from '../../core/common/words.ts';
import type { Backend, ToolCall } from '../../platform/llm/backend.ts';
import { Budget } from '../../platform/llm/conversation/budget.ts';
import { emptyEffort, Journal, withCaller, type Caller } from '../../platform/llm/conversation/caller.ts';
import { runTask } from '../../platform/llm/conversation/run-task.ts';
import { DEFAULT_PARALLEL } from '../../platform/llm/conversation/limits.ts';
import type { ModelToolResult } from '../../platform/llm/tool.ts';
import type { Host } from '../reading/host.ts';
import type { ModelAccount } from '../reading/model-account.ts';
import { createReading, type Reading } from '../reading/reading.ts';
import type { Receipt } from '../reading/receipt.ts';
import { pin } from '../snapshot/pins.ts';
import { addRunToReceipt, toModelAccount } from './account.ts';
import { createOutlineTask } from './outline.ts';
import { collectPlans, digestToolResult } from './plans.ts';
import type { PreparedPartition, PreparedRefinement } from './prepare.ts';
import { PREVIEW_PLAN } from './rubric.ts';
import type { Outline, RunRecord, StoredPlan } from './run-record.ts';
import { digestReadingText, newRunId } from './run-store.ts';
import { runPinName } from './runs.ts';

interface RefineOptions {
  /** It is not called when every plan can be reused. */
  readonly connect: () => Promise<Backend>;
  readonly quietSeconds?: number;
  readonly parallel?: number;
  /** When the request began, by `performance.now()`. Its time is counted from then. */
  readonly started: number;
  readonly onAccount?: (account: ModelAccount) => void;
}

export async function refine(prepared: PreparedRefinement, options: RefineOptions, host: Host): Promise<Reading> {
  const { local, parts, store } = prepared;
  const { started, quietSeconds, parallel = DEFAULT_PARALLEL } = options;
  const budget = new Budget(prepared.limits, prepared.carried, started);
  let run = startRecord(prepared, budget);
  const current = (): RunRecord => ({ ...run, updatedAt: Date.now(), spent: budget.spent, tally: budget.tally });
  let pinned: Promise<void> | undefined;
  const journal = new Journal(async () => {
    // What was paid for is stored even if the snapshot cannot be kept, and a cancel stops neither.
    pinned ??= pin(local.capture, local.abridged.diff, runPinName(run.id), { ...host, signal: undefined });
    await pinned.finally(() => store.save(current()));
  });
  const onChange = (): void => options.onAccount?.(toModelAccount(current()));

  try {
    onChange();
    const recallOutline = (): Outline | undefined => {
      const key = createOutlineTask(run.partitions, run.question)?.key;
      return prepared.outlines.find((outline) => outline.key === key);
    };
    const isWaiting = parts.some(({ record }) => record.state === 'waiting');
    if (isWaiting || (createOutlineTask(run.partitions, run.question) && !recallOutline())) {
      if (run.resumes) await store.claim(run.resumes, run.id);
      const backend = await options.connect();
      await withCaller({ backend, budget, quietSeconds, journal, cancel: host.signal }, async (caller) => {
        await sendPartitions(prepared, caller, parallel, onChange);
        if (!recallOutline()) run = { ...run, ...(await askForOutline(run, caller, onChange)) };
      });
    }
    run = { ...run, outline: run.outline ?? recallOutline() };
    const hasPlan = run.partitions.some(({ plan }) => plan);
    const planned =
      hasPlan && (await host.analyzer.fold({ ...prepared.analysis, ...collectPlans(local.diff, run) }, {}));
    const commits = local.folds.remarks.filter(({ kind }) => kind === 'commit');
    const folds = planned ? { ...planned, remarks: [...planned.remarks, ...commits] } : local.folds;
    const ended: RunRecord = { ...current(), state: finalState(run) };
    const notes = [...local.notes, ...prepared.notes];
    const elapsedMs = performance.now() - started;
    const buildReading = (id: string): Reading => {
      const amendReceipt = (receipt: Receipt): Receipt => addRunToReceipt(receipt, { ...ended, id }, 'current');
      return createReading({ ...local, folds, notes, elapsedMs, amendReceipt });
    };
    const reading = buildReading(run.id);
    const repeated = findRepeatedRun(run, prepared.latest);
    // The same plans give another text once the rules have changed.
    const replayed = repeated && (await store.loadReplay(repeated.id).catch(() => undefined));
    if (repeated && replayed?.text === digestReadingText(reading)) return buildReading(repeated.id);

    await store.saveReplay(run.id, reading).catch((error: unknown) => {
      journal.failure ??= error;
    });
    run = ended;
    await journal.write();
    if (journal.failure === undefined) return reading;
    const message = `This run could not all be stored, so it may not replay or be reused: ${errorMessage(journal.failure)}`;
    return createReading({ ...reading, notes: [...notes, { code: 'store_unwritable', message }] });
  } finally {
    await journal.close();
  }
}

/** Sends the waiting partitions, several at a time. However that ends, each one's record is given a state. */
async function sendPartitions(
  { job, parts }: PreparedRefinement,
  caller: Caller,
  parallel: number,
  onChange: () => void,
): Promise<void> {
  const waiting = parts.filter(({ record }) => record.state === 'waiting').values();
  const work = async (): Promise<void> => {
    // The workers share one iterator, so each partition goes to one of them.
    for (const part of waiting) {
      await sendPartition(job, part, caller, onChange);
      if (part.record.attempts > 0) await caller.options.journal.write();
      onChange();
    }
  };
  await Promise.all(Array.from({ length: parallel }, work));
}

async function askForOutline(
  { partitions, question }: RunRecord,
  caller: Caller,
  onChange: () => void,
): Promise<Pick<RunRecord, 'outline' | 'outlineFailure'>> {
  const task = createOutlineTask(partitions, question);
  try {
    return { outline: task && (await runTask(task, caller, { effort: emptyEffort(), onChange })) };
  } catch (error) {
    return { outlineFailure: caller.toFailure(error) };
  }
}

async function sendPartition(
  job: PreparedRefinement['job'],
  { partition, record }: PreparedPartition,
  caller: Caller,
  onChange: () => void,
): Promise<void> {
  const consulted: StoredPlan['consulted'] = [];
  const onToolResult = ({ name, input }: ToolCall, result: ModelToolResult): void => {
    // The other tools read the repository, so the plan holds only while their results stay the same.
    if (name === PREVIEW_PLAN.name) return;
    consulted.push({ tool: name, about: truncate(result.about, 200), input, digest: digestToolResult(result) });
  };
  const onProgress = (): void => {
    record.state = 'running';
    onChange();
  };
  try {
    caller.signal.throwIfAborted();
    const task = { ...job.createTask(partition, caller.signal), onToolResult };
    const plan = await runTask(task, caller, { effort: record, onChange: onProgress });
    record.plan = { ...plan, consulted };
    record.state = 'accepted';
  } catch (error) {
    record.failure = caller.toFailure(error);
    record.state = record.failure.code === 'cancelled' ? 'unfinished' : 'fallback';
  }
  record.pause = null;
}

function startRecord({ local, job, parts, limits, neverSend, resumed }: PreparedRefinement, budget: Budget): RunRecord {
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
    ...job.identity,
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

function finalState({ partitions, outlineFailure }: RunRecord): RunRecord['state'] {
  if (partitions.some(({ state }) => state === 'unfinished')) return 'cancelled';
  return partitions.every(({ plan }) => plan) && !outlineFailure ? 'complete' : 'partial';
}

/** A run that sent nothing and only repeats the latest one needs no record of its own. */
function findRepeatedRun(run: RunRecord, latest: RunRecord | undefined): RunRecord | undefined {
  const essentials = ({ snapshot, settings, route, policy, question, withheld, partitions }: RunRecord): unknown => [
    snapshot,
    settings,
    route,
    policy,
    question,
    withheld,
    partitions.map(({ rows, plan }) => [rows, plan]),
  ];
  const isRepeat =
    latest?.state === 'complete' &&
    isDeepStrictEqual(run.outline, latest.outline) &&
    !run.outlineFailure &&
    run.partitions.every(({ delivery }) => delivery === 'cache');
  return isRepeat && isDeepStrictEqual(essentials(run), essentials(latest)) ? latest : undefined;
}
