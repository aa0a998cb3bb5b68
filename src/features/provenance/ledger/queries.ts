// Queries on the read ledger. Each answer is a Skopos document, whose fields are public.
import { groupBy, pick } from '../../../core/common/collections.ts';
import { refuse } from '../../../core/common/errors.ts';
import { formatNumber, listSome } from '../../../core/common/words.ts';
import { Associations, compareStrength, type Association } from './associations.ts';
import { compareText, isLedgerPath, type LedgerEvent } from './event.ts';
import { rankSplits, readFeedback, writeFeedbackPrompt, type Splits, type SplitsRequest } from './feedback.ts';
import type { LedgerInput } from './input.ts';
import { getRunOutcome, type RunReport } from './report.ts';
import type { LedgerReader } from './store.ts';

export interface RunReads {
  readonly schema: 'skopos.reads.v1';
  readonly run_id: string;
  readonly events: readonly LedgerEvent[];
}

type RunStatus = Pick<RunReport, 'run_id' | 'repository' | 'revision' | 'complete' | 'asserted_outcome'> & {
  readonly reads: number;
};

export interface LedgerStatus {
  readonly schema: 'skopos.status.v1';
  readonly events: number;
  readonly runs: readonly RunStatus[];
}

export interface GraphRequest {
  readonly repository: string;
  readonly revision: string;
  readonly minSupport: number;
  /** Keeps only the edges from this file. */
  readonly source?: string;
}

export interface AssociationGraph {
  readonly schema: 'skopos.graph.v1';
  readonly repository: string;
  readonly revision: string;
  readonly sample_unit: string;
  readonly evidence: string;
  readonly samples: number;
  readonly distinct_tasks: number;
  readonly min_support: number;
  readonly edges: readonly Association[];
}

export interface FeedbackPrompt extends Pick<LedgerEvent, 'run_id' | 'agent_id' | 'session_id'> {
  readonly schema: 'abridge.feedback-prompt/1';
  readonly prompt: string;
}

/** Edges grow with the square of the files in a sample. */
const MAX_EDGES = 500_000;

export async function listRunEvents(ledger: LedgerReader, run: string): Promise<RunReads> {
  return { schema: 'skopos.reads.v1', run_id: run, events: await ledger.run(run) };
}

export async function getLedgerStatus(ledger: LedgerReader): Promise<LedgerStatus> {
  const runs: RunStatus[] = [];
  let total = 0;
  for await (const events of ledger.runs(() => true)) {
    const [{ run_id, repository, revision }] = events;
    const outcome = getRunOutcome(events);
    const reads = events.filter(({ data }) => data.kind === 'read').length;
    runs.push({ run_id, repository, revision, complete: outcome !== null, asserted_outcome: outcome, reads });
    total += events.length;
  }
  return { schema: 'skopos.status.v1', events: total, runs: runs.sort((a, b) => compareText(a.run_id, b.run_id)) };
}

export async function buildAssociationGraph(
  ledger: LedgerReader,
  { repository, revision, minSupport, source }: GraphRequest,
): Promise<AssociationGraph> {
  if (source !== undefined && !isLedgerPath(source)) {
    refuse(`Give ${source} as a path from the repository's root, with forward slashes and no "." or "..".`);
  }
  const associations = new Associations();
  for await (const events of ledger.runs((run) => run.repository === repository && run.revision === revision)) {
    if (getRunOutcome(events) !== null) associations.add(events);
  }
  const edges: Association[] = [];
  for (const path of source === undefined ? associations.paths : [source]) {
    for (const edge of associations.edgesFrom(path, minSupport)) edges.push(edge);
    if (edges.length > MAX_EDGES) {
      refuse(
        `The graph has over ${formatNumber(MAX_EDGES)} edges. Raise --min-support, or ask what is related to one file.`,
      );
    }
  }
  return {
    schema: 'skopos.graph.v1',
    repository,
    revision,
    sample_unit: 'run/agent/session/model/epoch',
    evidence: 'Recorded reads in complete runs. Being read together does not make one file depend on another.',
    samples: associations.sampleCount,
    distinct_tasks: associations.taskCount,
    min_support: minSupport,
    edges: edges.sort(compareStrength),
  };
}

/** The prompt is for the agent whose event ends the run, unless another is named. */
export async function getFeedbackPrompt(
  ledger: LedgerReader,
  run: string,
  { agent, session }: { readonly agent?: string; readonly session?: string },
): Promise<FeedbackPrompt> {
  const events = await ledger.run(run);
  const last = events.findLast(
    ({ agent_id, session_id }) => agent_id === (agent ?? agent_id) && session_id === (session ?? session_id),
  );
  if (!last) {
    const agents = new Set(events.map(({ agent_id, session_id }) => `${agent_id} in session ${session_id}`));
    refuse(`Run ${run} has no such agent. It has ${listSome([...agents], 10)}.`);
  }
  if (last.revision === null) refuse(`Run ${run} has no revision, so feedback on its lines could not be placed.`);
  const prompt = writeFeedbackPrompt(events, last);
  return { schema: 'abridge.feedback-prompt/1', ...pick(last, 'run_id', 'agent_id', 'session_id'), prompt };
}

export async function findSplitCandidates(
  ledger: LedgerReader,
  feedback: LedgerInput,
  request: SplitsRequest,
): Promise<Splits> {
  const joined = [];
  for (const [id, reports] of groupBy(await readFeedback(feedback), (report) => report.run_id)) {
    const run = await ledger.run(id);
    for (const report of reports) joined.push({ report, run });
  }
  return rankSplits(joined, request);
}
