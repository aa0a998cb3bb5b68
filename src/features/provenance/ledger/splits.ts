// `skopos.splits.v1`: the spans that agents on several tasks said they did not need.
import { groupBy, memoized } from '../../../core/common/collections.ts';
import { refuse } from '../../../core/common/errors.ts';
import type { LedgerEvent, Read } from './event.ts';
import { nominableReads, spanKeyOf, type Feedback, type Nomination, type ReadEvent } from './feedback.ts';
import { agentKeyOf, byText } from './observation.ts';
import { byLines, outcomeOf, type RunEvents } from './report.ts';

type FromEvent = Pick<LedgerEvent, 'run_id' | 'task_id' | 'agent_id' | 'session_id' | 'model' | 'epoch'>;

interface Evidence extends FromEvent, Pick<Nomination, 'read_event_id' | 'rank' | 'reason' | 'suggestion'> {
  readonly feedback_id: string;
  readonly grund: Read['grund'];
  readonly self_reported_confidence: Nomination['confidence'];
  readonly range_evidence: 'exact_delivered' | 'requested_only' | 'unverified';
}

interface Candidate extends Pick<Nomination, 'path' | 'range'> {
  readonly distinct_tasks: number;
  readonly report_support: number;
  readonly best_rank: number;
  readonly evidence: readonly Evidence[];
}

export interface RunFeedback {
  readonly report: Feedback;
  readonly run: RunEvents;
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

const nominableById = memoized(
  (run: RunEvents) => new Map(nominableReads(run).map((event) => [event.event_id, event])),
);

/** Every report is checked, those of other revisions too. */
export function splitsOf(reports: readonly RunFeedback[], request: SplitsRequest): Splits {
  const { repository, revision, minTasks, limit } = request;
  const considered = reports
    .map(({ report, run }) => ({ report, task: run[0].task_id, nominated: checked(report, run) }))
    .filter(({ report }) => report.repository === repository && report.revision === revision);
  const spans = groupBy(
    considered.flatMap(({ nominated }) => nominated),
    ({ nomination }) => spanKeyOf(nomination),
  );
  const eligible = [...spans.values()]
    .map((group): Candidate => {
      const evidence = group.map((each) => each.evidence).sort((a, b) => byText(a.feedback_id, b.feedback_id));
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
        byText(a.path, b.path) ||
        byLines(a.range, b.range),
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

function checked(report: Feedback, run: RunEvents): { nomination: Nomination; evidence: Evidence }[] {
  const fail = (fault: string): never => refuse(`Feedback ${report.feedback_id} ${fault}`);
  const [{ run_id, repository, revision }] = run;
  const reporter = agentKeyOf(report);
  if (outcomeOf(run) === null) fail(`is about run ${run_id}, which is not complete. Import it again with --complete.`);
  if (report.repository !== repository || report.revision !== revision) {
    fail(`must have the repository and revision of run ${run_id}: ${repository} and ${revision}.`);
  }
  if (!run.some((event) => agentKeyOf(event) === reporter))
    fail(`names an agent and session that run ${run_id} does not have.`);
  return report.nominations.map((nomination) => {
    const { read_event_id, path, range, rank } = nomination;
    const event = nominableById(run).get(read_event_id);
    if (!event || agentKeyOf(event) !== reporter || event.data.path !== path) {
      return fail(`names ${read_event_id}, which is not this agent's recorded read of ${path} before any edit of it.`);
    }
    const known = event.data.delivered ?? event.data.requested;
    if (known && (range.start < known.start || range.end > (known.end ?? Infinity))) {
      fail(
        `has at rank ${rank} lines that are outside those of the read, ${known.start} to ${known.end ?? 'the end'}.`,
      );
    }
    return { nomination, evidence: evidenceOf(report, nomination, event) };
  });
}

function evidenceOf({ feedback_id }: Feedback, nomination: Nomination, event: ReadEvent): Evidence {
  const { run_id, task_id, agent_id, session_id, model, epoch, data } = event;
  return {
    feedback_id,
    run_id,
    task_id,
    agent_id,
    session_id,
    model,
    epoch,
    read_event_id: nomination.read_event_id,
    grund: data.grund,
    rank: nomination.rank,
    reason: nomination.reason,
    self_reported_confidence: nomination.confidence,
    suggestion: nomination.suggestion,
    range_evidence: data.delivered ? 'exact_delivered' : data.requested ? 'requested_only' : 'unverified',
  };
}
