// Everything about a refinement that can be settled offline: what is sent, in which partitions, and what is reused.
import { groupBy } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import { Refusal } from '../../core/common/errors.ts';
import { count } from '../../core/common/words.ts';
import { isChange, type DiffFile } from '../../core/diff/model.ts';
import { toSpans } from '../../core/diff/spans.ts';
import type { Compiled } from '../../core/fold/compile.ts';
import { addressesModel } from '../../core/fold/guards/addressed.ts';
import type { Edit } from '../../core/plan/plan.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import type { Move } from '../../core/reading/folds.ts';
import type { Exclusions } from '../../core/secrets/withheld.ts';
import type { BackendFacts } from '../../platform/llm/backend.ts';
import { openingRequest, type Task } from '../../platform/llm/conversation/conversation.ts';
import { BYTES_PER_TOKEN, tokensInRequest } from '../../platform/llm/conversation/estimate.ts';
import type { Tool, ToolResult } from '../../platform/llm/conversation/tool.ts';
import { treeTools } from '../snapshot/tree-tools.ts';
import type { TreeReader } from '../snapshot/trees.ts';
import { pack, rowsIn, type Partition } from './partitions.ts';
import { piecesOf } from './pieces.ts';
import { readModelPlan, toStoredPlan } from './plans.ts';
import { Reuse } from './reuse.ts';
import { briefFor, PREVIEW_PLAN, RUBRIC, SUBMIT_PLAN } from './rubric.ts';
import type { Asking, PartitionRecord, RunRecord, StoredPlan } from './run-record.ts';

export interface JobRequest {
  /** The diff with only the mechanical rules applied. */
  readonly leftovers: AbridgedDiff;
  readonly moves: readonly Move[];
  readonly isAlwaysShown: (file: DiffFile) => boolean;
  readonly exclusions: Exclusions;
  readonly backend: BackendFacts;
  readonly question: string | null;
  readonly trees: (signal?: AbortSignal) => TreeReader;
  /** Compiles edits against some of the files alone. */
  readonly preview: (files: readonly number[], edits: readonly Edit[], signal?: AbortSignal) => Promise<Compiled>;
}

export interface History {
  /** Those whose plans may be used, newest first. */
  readonly runs: readonly RunRecord[];
  readonly resumed: RunRecord | undefined;
  readonly reuseIsOff: boolean;
}

export interface Part {
  readonly partition: Partition;
  /** As it stands before any call. */
  readonly record: PartitionRecord;
}

/** Raise it when a stored plan would come to mean something else, though the rubric and the tools read the same. */
const POLICY_VERSION = '1';
/** Small enough that one changed file costs little to send again, and that a model attends to every line. */
const MAX_PARTITION_BYTES = 24_000;
/** What is sent again may run over where that saves a call, since a full partition has no room for a file to grow. */
const MAX_RESENT_BYTES = 30_000;
const MIN_PARTITION_BYTES = 1500;
/** The rest of the context is left for the tools' answers. */
const SHARE_OF_CONTEXT = 0.6;

export class Job {
  readonly asking: Asking;

  constructor(readonly request: JobRequest) {
    const { system, tools } = openingRequest(this.taskFor([]));
    const hasTrees = String(request.trees().hasTrees);
    const wording = briefFor([], { question: '', hasTrees: false });
    const policy = digest(POLICY_VERSION, system, JSON.stringify(tools), wording, hasTrees).slice(0, 16);
    this.asking = { route: request.backend.route, policy, question: request.question };
  }

  async divide({ runs, resumed, reuseIsOff }: History, signal?: AbortSignal): Promise<Part[]> {
    const { leftovers, moves, isAlwaysShown, exclusions, backend, trees } = this.request;
    const room = backend.contextTokens - backend.outputTokens - this.tokensToSend([]);
    const fitting = Math.floor(room * BYTES_PER_TOKEN * SHARE_OF_CONTEXT);
    const mostBytes = Math.max(MIN_PARTITION_BYTES, Math.min(MAX_PARTITION_BYTES, fitting));
    const withheld = new Set(exclusions.files.map(({ path }) => path));
    const pieces = leftovers.files
      .filter(({ file }) => !withheld.has(file.path) && !isAlwaysShown(file))
      .flatMap((entry) => piecesOf(leftovers, entry, mostBytes));

    const reuse = new Reuse(runs, this.asking, treeTools(trees(signal), exclusions));
    const { kept, rest } = await reuse.keep(pieces);
    // A file that talks to the model goes apart, so that obeying it can fold no other file.
    const suspects = new Set([...new Set(rest.map(({ entry }) => entry.file))].filter(addressesModel));
    const groups = groupBy(rest, ({ entry }) => (suspects.has(entry.file) ? 'suspect' : 'plain'));
    const packedTo = (bytes: number): Partition[] => [...groups.values()].flatMap((group) => pack(group, moves, bytes));
    const usual = packedTo(mostBytes);
    const roomy = kept.length > 0 && !resumed ? packedTo(Math.min(fitting, MAX_RESENT_BYTES)) : usual;
    const packed = roomy.length < usual.length ? roomy : usual;
    return [
      ...kept.map(({ partition, plan, from }) =>
        toPart(partition, { state: 'accepted', plan, delivery: from === resumed ? 'resumed' : 'cache' }),
      ),
      ...packed.map((partition) =>
        toPart(partition, { miss: reuseIsOff && !resumed ? 'reuse is turned off' : reuse.whyMissed(partition) }),
      ),
    ].sort((a, b) => (a.partition[0]?.span.start ?? 0) - (b.partition[0]?.span.start ?? 0));
  }

  taskFor(partition: Partition, signal?: AbortSignal): Task<Omit<StoredPlan, 'consulted'>> {
    const { leftovers, exclusions, question } = this.request;
    const trees = this.request.trees(signal);
    const preview: Tool = {
      spec: PREVIEW_PLAN,
      readsContext: false,
      run: (input) => this.preview(input, partition, signal),
    };
    return {
      system: RUBRIC,
      brief: briefFor(partition, { question, hasTrees: trees.hasTrees }),
      tools: [...treeTools(trees, exclusions), preview],
      submit: SUBMIT_PLAN,
      accept: (input) => toStoredPlan(input, leftovers.diff, partition),
    };
  }

  tokensToSend(partition: Partition): number {
    return tokensInRequest(openingRequest(this.taskFor(partition)));
  }

  private async preview(input: unknown, partition: Partition, signal?: AbortSignal): Promise<ToolResult> {
    let plan;
    try {
      plan = readModelPlan(input, this.request.leftovers.diff, partition);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return {
        status: 'error',
        about: count(error.faults.length, 'fault'),
        note: 'It would be refused.',
        lines: error.faults,
      };
    }
    const files = [...new Set(partition.map(({ entry }) => entry.index))].sort((a, b) => a - b);
    const { restored } = await this.request.preview(files, plan.edits, signal);
    const asked = new Set(plan.edits.flatMap(({ lines }) => lines));
    const putBack = restored.filter(({ line }) => asked.has(line));
    const changed = rowsIn(partition).filter(isChange);
    const about = `folds ${changed.filter(({ line }) => asked.has(line)).length - putBack.length} of ${count(changed.length, 'changed line')}`;
    const guards = [...groupBy(putBack, ({ guard }) => guard)].map(
      ([guard, lines]) => `Put back, as ${guard}: ${lines.map(({ line }) => line).join(', ')}`,
    );
    const note = `It ${about}. More may be put back once the other parts are joined to it.`;
    return { status: 'complete', about, note, lines: [...guards, ...plan.repairs] };
  }
}

function toPart(partition: Partition, known: Partial<PartitionRecord>): Part {
  const rows = rowsIn(partition);
  const record: PartitionRecord = {
    pieces: partition.map(({ entry, digest: content, span }) => ({ path: entry.file.path, digest: content, span })),
    rows: toSpans(rows.map(({ line }) => line)),
    changedLines: rows.filter(isChange).length,
    state: 'waiting',
    delivery: 'fresh',
    miss: null,
    pause: null,
    calls: 0,
    attempts: 0,
    toolCalls: [],
    mayBeCut: false,
    plan: null,
    failure: null,
    ...known,
  };
  return { partition, record };
}
