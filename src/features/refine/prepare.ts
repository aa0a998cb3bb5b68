// Settles all that needs no key or network: what a refinement sends, in which partitions, and which plans it reuses.
import { groupBy } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import { Refusal, refuse, type Note } from '../../core/common/errors.ts';
import { count } from '../../core/common/words.ts';
import { isChange, toSpans, type DiffFile } from '../../core/diff/model.ts';
import type { Compiled } from '../../core/fold/compile.ts';
import { addressesModel } from '../../core/fold/guards/addressed.ts';
import { alwaysShown } from '../../core/fold/rules/index.ts';
import type { Edit } from '../../core/plan/plan.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import type { Move } from '../../core/reading/folds.ts';
import { maskDiff } from '../../core/secrets/in-diff.ts';
import { Exclusions } from '../../core/secrets/withheld.ts';
import type { BackendInfo } from '../../platform/llm/backend.ts';
import { BYTES_PER_TOKEN, estimateRequestTokens } from '../../platform/llm/conversation/budget.ts';
import { emptyEffort } from '../../platform/llm/conversation/caller.ts';
import { buildFirstRequest } from '../../platform/llm/conversation/conversation.ts';
import type { ModelTask } from '../../platform/llm/conversation/task.ts';
import {
  DEFAULT_LIMITS,
  mergeLimits,
  NOTHING_SPENT,
  type BudgetAmounts,
} from '../../platform/llm/conversation/limits.ts';
import { defineTool, type ModelToolResult } from '../../platform/llm/tool.ts';
import type { FoldRequest } from '../../platform/workers/analyzer.ts';
import { readContext } from '../reading/context.ts';
import { readNeverSendSettings } from '../reading/exclusions.ts';
import type { Host } from '../reading/host.ts';
import { maskReading } from '../reading/masking.ts';
import type { Reading } from '../reading/reading.ts';
import { createTreeTools } from '../snapshot/tree-tools.ts';
import { TreeReader } from '../snapshot/trees.ts';
import { listNumbers, listRows, packPieces, splitIntoPieces, type Partition } from './partitions.ts';
import { describeDifference, PlanReuse, readModelPlan, toStoredPlan } from './plans.ts';
import { buildBrief, PREVIEW_PLAN, RUBRIC, SUBMIT_PLAN } from './rubric.ts';
import type { Outline, PartitionRecord, RunIdentity, RunRecord, StoredPlan } from './run-record.ts';
import { RunStore } from './run-store.ts';

export const MAX_QUESTION_LENGTH = 2000;

export interface RefineRequest {
  readonly backend: BackendInfo;
  /** A limit that is not given is the resumed run's, or the default. */
  readonly limits: Partial<BudgetAmounts>;
  readonly question?: string;
  readonly neverSend: readonly string[];
  /** The exclusions in this folder's settings, and in those of the folders above it, apply too. */
  readonly workingFolder?: string;
  readonly reuse: boolean;
  readonly resume: boolean;
}

export interface PreparedRefinement {
  readonly local: Reading;
  readonly job: RefineJob;
  readonly parts: readonly PreparedPartition[];
  readonly limits: BudgetAmounts;
  /** What the resumed run had spent. */
  readonly carried: BudgetAmounts;
  readonly neverSend: readonly string[];
  readonly resumed: RunRecord | undefined;
  readonly latest: RunRecord | undefined;
  /** The outlines of earlier runs that asked the same model. */
  readonly outlines: readonly Outline[];
  readonly store: RunStore;
  /** The request that folded the local reading. The model's plans are added to it. */
  readonly analysis: FoldRequest;
  readonly notes: readonly Note[];
}

/** Reading older runs would cost more time than their plans are likely to save. */
const MAX_RUNS_CONSULTED = 200;

export async function prepareRefinement(
  local: Reading,
  request: RefineRequest,
  host: Host,
): Promise<PreparedRefinement> {
  const { capture, diff } = local;
  const store = new RunStore(capture.repository, host.env);
  const [context, { runs, unreadable }] = await Promise.all([
    readContext(capture, diff, host),
    store.list(MAX_RUNS_CONSULTED),
  ]);
  const resumed = request.resume ? findRunToResume(runs, capture.snapshot.id, request) : undefined;
  // With another model the run starts anew, but it is still asked the same, and is kept from the same files.
  const latest = runs.find((run) => run.snapshot === capture.snapshot.id);
  const stopped = resumed ?? (request.resume && latest?.state !== 'complete' ? latest : undefined);
  const { workingFolder } = request;
  const fromRepository = await readNeverSendSettings(capture, { diff, context, workingFolder }, host);
  const neverSend = [...new Set([...request.neverSend, ...(stopped?.neverSend ?? []), ...fromRepository])];

  const analysis = { diff, context, settings: local.settings, planned: [] };
  const { settings } = local;
  const job = new RefineJob({
    leftovers: maskReading(local, maskDiff(diff, context.sources)).whole,
    moves: local.folds.moves,
    isAlwaysShown: alwaysShown(settings),
    exclusions: new Exclusions(neverSend, diff.files, context.sources),
    backend: request.backend,
    question: request.question ?? stopped?.question ?? null,
    trees: (signal) => new TreeReader(capture, { ...host, signal }),
    preview: (only, planned, signal) => host.analyzer.fold({ ...analysis, planned, only }, { signal }),
  });
  const usable = [...(resumed ? [resumed] : []), ...(request.reuse ? runs : [])];
  const parts = await job.divide({ runs: usable, resumed, reuseIsOff: !request.reuse }, host.signal);

  const notes = unreadable.map(({ id, why }) => ({
    code: 'artifact_invalid',
    message: `The record of run ${id} ${why}, so its plans are not reused. "abridge forget ${id}" deletes it.`,
  }));
  if (request.resume && !resumed) {
    const message = 'No stopped run of this change has this model, so this run has a new budget.';
    notes.push({ code: 'nothing_to_resume', message });
  }
  const limits = mergeLimits(resumed?.limits ?? DEFAULT_LIMITS, request.limits);
  const carried = resumed?.spent ?? NOTHING_SPENT;
  const outlines = usable.flatMap((run) => (!describeDifference(job.identity, run) && run.outline) || []);
  return { local, job, parts, limits, carried, neverSend, resumed, latest: runs[0], outlines, store, analysis, notes };
}

function findRunToResume(
  runs: readonly RunRecord[],
  snapshot: string,
  { backend, question }: RefineRequest,
): RunRecord | undefined {
  const last = runs.find(
    (run) =>
      run.snapshot === snapshot &&
      !describeDifference({ ...run, route: backend.route, question: question ?? run.question }, run),
  );
  if (last?.state === 'running') {
    refuse(`Run ${last.id} is still going, in process ${last.pid}. Wait for it, or cancel it.`);
  }
  return last?.state === 'complete' ? undefined : last;
}

interface JobRequest {
  /** The local reading, with its secrets masked. */
  readonly leftovers: AbridgedDiff;
  readonly moves: readonly Move[];
  readonly isAlwaysShown: (file: DiffFile) => boolean;
  readonly exclusions: Exclusions;
  readonly backend: BackendInfo;
  readonly question: string | null;
  readonly trees: (signal?: AbortSignal) => TreeReader;
  /** Compiles edits against some of the files alone. */
  readonly preview: (files: readonly number[], edits: readonly Edit[], signal?: AbortSignal) => Promise<Compiled>;
}

interface RunHistory {
  /** The runs whose plans may be used, newest first. */
  readonly runs: readonly RunRecord[];
  readonly resumed: RunRecord | undefined;
  readonly reuseIsOff: boolean;
}

export interface PreparedPartition {
  readonly partition: Partition;
  /** It is updated in place as the partition is sent. */
  readonly record: PartitionRecord;
}

/** Raise this when a stored plan comes to mean something else, even though the rubric and the tools read the same. */
const POLICY_VERSION = '2';
/** Small enough that one changed file costs little to send again, and that a model attends to every line. */
const MAX_PARTITION_BYTES = 24_000;
/** A resent partition may be larger where that saves a call, since a full one has no room for a file to grow. */
const MAX_RESENT_BYTES = 30_000;
const MIN_PARTITION_BYTES = 1500;
/** The rest of the context is left for the tools' answers. */
const SHARE_OF_CONTEXT = 0.6;

class RefineJob {
  readonly identity: RunIdentity;

  constructor(readonly request: JobRequest) {
    const { system, tools } = buildFirstRequest(this.createTask([]));
    const hasTrees = String(request.trees().hasTrees);
    const briefTemplate = buildBrief([], '', false);
    const policy = digest(POLICY_VERSION, system, JSON.stringify(tools), briefTemplate, hasTrees).slice(0, 16);
    this.identity = { route: request.backend.route, policy, question: request.question };
  }

  async divide({ runs, resumed, reuseIsOff }: RunHistory, signal?: AbortSignal): Promise<PreparedPartition[]> {
    const { leftovers, moves, isAlwaysShown, exclusions, backend, trees } = this.request;
    const room = backend.contextTokens - backend.outputTokens - this.estimateTokensToSend([]);
    const fitting = Math.floor(room * BYTES_PER_TOKEN * SHARE_OF_CONTEXT);
    const maxBytes = Math.max(MIN_PARTITION_BYTES, Math.min(MAX_PARTITION_BYTES, fitting));
    const withheld = new Set(exclusions.files.map(({ path }) => path));
    const pieces = leftovers.files
      .filter(({ file }) => !withheld.has(file.path) && !isAlwaysShown(file))
      .flatMap((entry) => splitIntoPieces(leftovers, entry, maxBytes));

    const reuse = new PlanReuse(runs, this.identity, createTreeTools(trees(signal), exclusions));
    const { kept, rest } = await reuse.match(pieces);
    // A file that addresses the model is sent apart, so that obeying it can fold no other file.
    const suspects = new Set([...new Set(rest.map(({ entry }) => entry.file))].filter(addressesModel));
    const groups = groupBy(rest, ({ entry }) => (suspects.has(entry.file) ? 'suspect' : 'plain'));
    const packWithin = (bytes: number): Partition[] =>
      [...groups.values()].flatMap((group) => packPieces(group, moves, bytes));
    const usual = packWithin(maxBytes);
    const roomy = kept.length > 0 && !resumed ? packWithin(Math.min(fitting, MAX_RESENT_BYTES)) : usual;
    const packed = roomy.length < usual.length ? roomy : usual;
    return [
      ...kept.map(({ partition, plan, from }) =>
        toPrepared(partition, { state: 'accepted', plan, delivery: from === resumed ? 'resumed' : 'cache' }),
      ),
      ...packed.map((partition) =>
        toPrepared(partition, { miss: reuseIsOff && !resumed ? 'reuse is turned off' : reuse.explainMiss(partition) }),
      ),
    ].sort((a, b) => (a.partition[0]?.span.start ?? 0) - (b.partition[0]?.span.start ?? 0));
  }

  createTask(partition: Partition, signal?: AbortSignal): ModelTask<Omit<StoredPlan, 'consulted'>> {
    const { leftovers, exclusions, question, backend } = this.request;
    const trees = this.request.trees(signal);
    const preview = defineTool({ ...PREVIEW_PLAN, run: (input) => this.preview(input, partition, signal) });
    return {
      system: RUBRIC,
      brief: buildBrief(partition, question, trees.hasTrees),
      tools: backend.abilities.takesTools ? [...createTreeTools(trees, exclusions), preview] : [],
      submit: SUBMIT_PLAN,
      accept: (input) => toStoredPlan(input, leftovers.diff, partition),
    };
  }

  estimateTokensToSend(partition: Partition): number {
    return estimateRequestTokens(buildFirstRequest(this.createTask(partition)));
  }

  private async preview(input: unknown, partition: Partition, signal?: AbortSignal): Promise<ModelToolResult> {
    let plan;
    try {
      plan = readModelPlan(input, this.request.leftovers.diff, partition);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const about = count(error.faults.length, 'fault');
      return { status: 'error', about, note: 'It would be refused.', lines: error.faults };
    }
    const files = [...new Set(partition.map(({ entry }) => entry.index))].sort((a, b) => a - b);
    const { restored } = await this.request.preview(files, plan.edits, signal);
    const asked = new Set(plan.edits.flatMap(({ lines }) => lines));
    const putBack = restored.filter(({ line }) => asked.has(line));
    const changed = listRows(partition).filter(isChange);
    const folded = changed.filter(({ line }) => asked.has(line)).length - putBack.length;
    const about = `folds ${folded} of ${count(changed.length, 'changed line')}`;
    const guards = [...groupBy(putBack, ({ guard }) => guard)].map(
      ([guard, lines]) => `Put back, as ${guard}: ${lines.map(({ line }) => line).join(', ')}`,
    );
    const note = `It ${about}. More may be put back once the other parts are joined to it.`;
    return { status: 'complete', about, note, lines: [...guards, ...plan.repairs] };
  }
}

function toPrepared(partition: Partition, known: Partial<PartitionRecord>): PreparedPartition {
  const rows = listRows(partition);
  const record: PartitionRecord = {
    pieces: partition.map(({ entry, digest: content, span }) => ({ path: entry.file.path, digest: content, span })),
    rows: toSpans(listNumbers(partition)),
    changedLines: rows.filter(isChange).length,
    state: 'waiting',
    delivery: 'fresh',
    miss: null,
    ...emptyEffort(),
    plan: null,
    failure: null,
    ...known,
  };
  return { partition, record };
}
