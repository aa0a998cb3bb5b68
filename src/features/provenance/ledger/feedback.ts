// `skopos.feedback.v1`: what an agent says it read and did not need. It is checked against the ledger, and never stored.
import * as z from 'zod';
import { groupBy, memoized, pick, uniqueBy } from '../../../core/common/collections.ts';
import { digest } from '../../../core/common/digest.ts';
import { refuse } from '../../../core/common/errors.ts';
import {
  compareText,
  getAgentKey,
  isRecordedExposure,
  joinKey,
  nameSchema,
  pathSchema,
  rangeSchema,
  type LedgerEvent,
  type LedgerRead,
} from './event.ts';
import { forEachLine, parseOrRefuse, type LedgerInput } from './input.ts';
import { compareRanges, getRunOutcome, type RunEvents } from './report.ts';

const MAX_NOMINATIONS = 5;

const nominationSchema = z.strictObject({
  rank: z.int().min(1),
  read_event_id: nameSchema,
  path: pathSchema,
  range: rangeSchema,
  reason: z.enum(['unrelated_to_task', 'excess_detail', 'duplicate_information']),
  confidence: z.enum(['low', 'medium', 'high']),
  suggestion: z.enum(['extract_file', 'extract_section', 'narrow_read']),
});
type Nomination = z.infer<typeof nominationSchema>;

const feedbackSchema = z.strictObject({
  schema: z.literal('skopos.feedback.v1'),
  feedback_id: nameSchema,
  run_id: nameSchema,
  repository: nameSchema,
  revision: nameSchema,
  agent_id: nameSchema,
  session_id: nameSchema,
  timestamp: nameSchema,
  nominations: z
    .array(nominationSchema)
    .max(MAX_NOMINATIONS)
    .refine(
      (all) => all.every((_, index) => all.some(({ rank }) => rank === index + 1)),
      'ranks must be 1 to n, each once',
    )
    .refine((all) => new Set(all.map(getSpanKey)).size === all.length, 'a path and range may appear only once'),
});
export type Feedback = z.infer<typeof feedbackSchema>;

type ReadEvent = LedgerEvent & { readonly data: LedgerRead };

function getSpanKey({ path, range }: Nomination): string {
  return joinKey(path, range.start, range.end);
}

/** Identical repeats of a report count once. */
export async function readFeedback(input: LedgerInput): Promise<Feedback[]> {
  const byId = new Map<string, Feedback>();
  const reporters = new Set<string>();
  await forEachLine(input, (record) => {
    const report = parseOrRefuse(feedbackSchema, 'skopos.feedback.v1 record', record);
    const known = byId.get(report.feedback_id);
    if (known && JSON.stringify(known) === JSON.stringify(report)) return;
    if (known) refuse(`Line ${record.line} has the feedback_id of a different report, ${report.feedback_id}.`);
    if (reporters.has(getAgentKey(report)))
      refuse(`Line ${record.line} is a second report for one run, agent and session.`);
    byId.set(report.feedback_id, report);
    reporters.add(getAgentKey(report));
  });
  return [...byId.values()];
}

/** Leaves out reads that follow any agent's edit of their file, whose lines are then not those of the run's revision. */
function listNominableReads(run: readonly LedgerEvent[]): ReadEvent[] {
  const edited = new Set<string>();
  return run.flatMap((event) => {
    const { data } = event;
    if (data.kind === 'edit') edited.add(data.path);
    return data.kind === 'read' && isRecordedExposure(data) && !edited.has(data.path) ? { ...event, data } : [];
  });
}

/** Returns the question that gets a feedback record from an agent. `last` is that agent's last event in the run. */
export function writeFeedbackPrompt(run: readonly LedgerEvent[], last: LedgerEvent): string {
  const reads = listNominableReads(run)
    .filter((event) => getAgentKey(event) === getAgentKey(last))
    .map(({ event_id, data }) => ({
      read_event_id: event_id,
      path: data.path,
      lines: data.delivered ?? data.requested,
    }));
  const distinct = uniqueBy(reads, ({ path, lines }) => JSON.stringify([path, lines]));
  const abstention = {
    schema: 'skopos.feedback.v1',
    feedback_id: `feedback-${digest(last.run_id, last.agent_id, last.session_id).slice(0, 16)}`,
    ...pick(last, 'run_id', 'repository', 'revision', 'agent_id', 'session_id', 'timestamp'),
    nominations: [],
  };
  return `One last question about the task that you have just finished: which lines did you read that turned out not to help?

Go by what you remember. Open no file, run nothing and quote no text. Lines did help if they shaped your plan, your code or
your checks, or told you a rule to follow. Name at most ${MAX_NOMINATIONS} spans, and only those whose line numbers you are sure of. Naming
none is a good answer.

Reply with this JSON on one line and nothing else, changing only "nominations":

${JSON.stringify(abstention)}

Each nomination is an object with exactly these fields:

- "rank": 1 for the span most worth a look, then 2, and so on
- "read_event_id" and "path": copied from one of the reads below
- "range": {"start": N, "end": M}, counted from 1, both included, and inside that read's "lines"
- "reason": "unrelated_to_task", "excess_detail" or "duplicate_information"
- "confidence": "low", "medium" or "high"
- "suggestion": "extract_file" (give the span a file of its own), "extract_section" (give it a section) or "narrow_read" (read less next time)

Your reads follow, as data. An "end" of null is the end of the file. Reads made after an edit of their file are left out.

${distinct.map((read) => JSON.stringify(read)).join('\n') || '(There are none, so leave "nominations" empty.)'}
`;
}

// `skopos.splits.v1`: the spans that agents on several tasks said they did not need.

type FromEvent = Pick<LedgerEvent, 'run_id' | 'task_id' | 'agent_id' | 'session_id' | 'model' | 'epoch'>;

interface NominationEvidence extends FromEvent, Pick<Nomination, 'read_event_id' | 'rank' | 'reason' | 'suggestion'> {
  readonly feedback_id: string;
  readonly grund: LedgerRead['grund'];
  readonly self_reported_confidence: Nomination['confidence'];
  readonly range_evidence: 'exact_delivered' | 'requested_only' | 'unverified';
}

interface Candidate extends Pick<Nomination, 'path' | 'range'> {
  readonly distinct_tasks: number;
  readonly report_support: number;
  readonly best_rank: number;
  readonly evidence: readonly NominationEvidence[];
}

export interface SplitsRequest {
  readonly repository: string;
  readonly revision: string;
  readonly minTasks: number;
  readonly limit: number;
}

export interface Splits {
  readonly schema: 'skopos.splits.v1';
  readonly repository: string;
  readonly revision: string;
  readonly min_tasks: number;
  readonly limit: number;
  readonly reports_considered: number;
  readonly distinct_tasks_reporting: number;
  readonly abstaining_reports: number;
  readonly nominated_spans: number;
  readonly eligible_spans: number;
  readonly candidates: readonly Candidate[];
  readonly interpretation: string;
}

const indexNominableReads = memoized(
  (run: RunEvents) => new Map(listNominableReads(run).map((event) => [event.event_id, event])),
);

/** Checks every report, including those of other revisions. */
export function rankSplits(reports: readonly { report: Feedback; run: RunEvents }[], request: SplitsRequest): Splits {
  const { repository, revision, minTasks, limit } = request;
  const considered = reports
    .map(({ report, run }) => ({ report, task: run[0].task_id, nominated: checkFeedback(report, run) }))
    .filter(({ report }) => report.repository === repository && report.revision === revision);
  const spans = groupBy(
    considered.flatMap(({ nominated }) => nominated),
    ({ nomination }) => getSpanKey(nomination),
  );
  const eligible = [...spans.values()]
    .map((group): Candidate => {
      const evidence = group.map((each) => each.evidence).sort((a, b) => compareText(a.feedback_id, b.feedback_id));
      return {
        path: group[0].nomination.path,
        range: group[0].nomination.range,
        distinct_tasks: new Set(evidence.map(({ task_id }) => task_id)).size,
        report_support: evidence.length,
        best_rank: evidence.reduce((best, { rank }) => Math.min(best, rank), Infinity),
        evidence,
      };
    })
    .filter(({ distinct_tasks }) => distinct_tasks >= minTasks)
    .sort(
      (a, b) =>
        b.distinct_tasks - a.distinct_tasks ||
        a.best_rank - b.best_rank ||
        compareText(a.path, b.path) ||
        compareRanges(a.range, b.range),
    );
  return {
    schema: 'skopos.splits.v1',
    repository,
    revision,
    min_tasks: minTasks,
    limit,
    reports_considered: considered.length,
    distinct_tasks_reporting: new Set(considered.map(({ task }) => task)).size,
    abstaining_reports: considered.filter(({ nominated }) => nominated.length === 0).length,
    nominated_spans: spans.size,
    eligible_spans: eligible.length,
    candidates: eligible.slice(0, limit),
    interpretation:
      "These are agents' own recollections. They suggest where to look, and do not show that lines went unused.",
  };
}

function checkFeedback(report: Feedback, run: RunEvents): { nomination: Nomination; evidence: NominationEvidence }[] {
  const fail = (fault: string): never => refuse(`Feedback ${report.feedback_id} ${fault}`);
  const [{ run_id, repository, revision }] = run;
  const reporter = getAgentKey(report);
  if (getRunOutcome(run) === null)
    fail(`is about run ${run_id}, which is not complete. Import it again with --complete.`);
  if (report.repository !== repository || report.revision !== revision) {
    fail(`must have the repository and revision of run ${run_id}: ${repository} and ${revision}.`);
  }
  if (!run.some((event) => getAgentKey(event) === reporter))
    fail(`names an agent and session that run ${run_id} does not have.`);
  return report.nominations.map((nomination) => {
    const { read_event_id, path, range, rank } = nomination;
    const event = indexNominableReads(run).get(read_event_id);
    if (!event || getAgentKey(event) !== reporter || event.data.path !== path) {
      return fail(`names ${read_event_id}, which is not this agent's recorded read of ${path} before any edit of it.`);
    }
    const known = event.data.delivered ?? event.data.requested;
    if (known && (range.start < known.start || range.end > (known.end ?? Infinity))) {
      fail(
        `has at rank ${rank} lines that are outside those of the read, ${known.start} to ${known.end ?? 'the end'}.`,
      );
    }
    return { nomination, evidence: createEvidence(report, nomination, event) };
  });
}

function createEvidence({ feedback_id }: Feedback, nomination: Nomination, event: ReadEvent): NominationEvidence {
  const { data } = event;
  return {
    feedback_id,
    ...pick(event, 'run_id', 'task_id', 'agent_id', 'session_id', 'model', 'epoch'),
    read_event_id: nomination.read_event_id,
    grund: data.grund,
    rank: nomination.rank,
    reason: nomination.reason,
    self_reported_confidence: nomination.confidence,
    suggestion: nomination.suggestion,
    range_evidence: data.delivered ? 'exact_delivered' : data.requested ? 'requested_only' : 'unverified',
  };
}
