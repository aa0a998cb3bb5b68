// Questions to the read ledger. Each answer is a Skopos document, whose fields are public.
import { groupBy } from '../../../core/common/collections.ts';
import { refuse } from '../../../core/common/errors.ts';
import { formatNumber, listSome } from '../../../core/common/words.ts';
import { Associations, byStrength, type Edge } from '../ledger/associations.ts';
import { isLedgerPath, type LedgerEvent } from '../ledger/event.ts';
import { feedbackPromptOf } from '../ledger/feedback-prompt.ts';
import { readFeedback } from '../ledger/feedback.ts';
import { byText } from '../ledger/observation.ts';
import type { LedgerReader } from '../ledger/reader.ts';
import type { Input } from '../ledger/records.ts';
import { outcomeOf, type Report } from '../ledger/report.ts';
import { splitsOf, type RunFeedback, type Splits, type SplitsRequest } from '../ledger/splits.ts';

export interface RunReads {
  readonly schema: 'skopos.reads.v1';
  readonly run_id: string;
  readonly events: readonly LedgerEvent[];
}

type RunStatus = Pick<Report, 'run_id' | 'repository' | 'revision' | 'complete' | 'asserted_outcome'> & {
  readonly reads: number;
};

export interface Status {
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

export interface Graph {
  readonly schema: 'skopos.graph.v1';
  readonly repository: string;
  readonly revision: string;
  readonly sample_unit: string;
  readonly evidence: string;
  readonly samples: number;
  readonly distinct_tasks: number;
  readonly min_support: number;
  readonly edges: readonly Edge[];
}

export interface FeedbackPrompt extends Pick<LedgerEvent, 'run_id' | 'agent_id' | 'session_id'> {
  readonly schema: 'abridge.feedback-prompt/1';
  readonly prompt: string;
}

/** Edges grow with the square of the files in a sample. */
const MAX_EDGES = 500_000;

export async function readsOf(ledger: LedgerReader, run: string): Promise<RunReads> {
  return { schema: 'skopos.reads.v1', run_id: run, events: await ledger.run(run) };
}

export async function statusOf(ledger: LedgerReader): Promise<Status> {
  const runs: RunStatus[] = [];
  let total = 0;
  for await (const events of ledger.runs(() => true)) {
    const [{ run_id, repository, revision }] = events;
    const outcome = outcomeOf(events);
    const reads = events.filter(({ data }) => data.kind === 'read').length;
    runs.push({ run_id, repository, revision, complete: outcome !== null, asserted_outcome: outcome, reads });
    total += events.length;
  }
  return { schema: 'skopos.status.v1', events: total, runs: runs.sort((a, b) => byText(a.run_id, b.run_id)) };
}

export async function graphOf(
  ledger: LedgerReader,
  { repository, revision, minSupport, source }: GraphRequest,
): Promise<Graph> {
  if (source !== undefined && !isLedgerPath(source)) {
    refuse(`Give ${source} as a path from the repository's root, with forward slashes and no "." or "..".`);
  }
  const associations = new Associations();
  for await (const events of ledger.runs((run) => run.repository === repository && run.revision === revision)) {
    if (outcomeOf(events) !== null) associations.add(events);
  }
  const edges: Edge[] = [];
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
    edges: edges.sort(byStrength),
  };
}

/** For the agent whose event ends the run, unless another is named. */
export async function feedbackPromptFor(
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
  const { agent_id, session_id } = last;
  return {
    schema: 'abridge.feedback-prompt/1',
    run_id: run,
    agent_id,
    session_id,
    prompt: feedbackPromptOf(events, last),
  };
}

export async function splitCandidates(ledger: LedgerReader, feedback: Input, request: SplitsRequest): Promise<Splits> {
  const joined: RunFeedback[] = [];
  for (const [id, reports] of groupBy(await readFeedback(feedback), (report) => report.run_id)) {
    const run = await ledger.run(id);
    for (const report of reports) joined.push({ report, run });
  }
  return splitsOf(joined, request);
}
