// What to ask an agent, once its task is done, to get a `skopos.feedback.v1` record from it.
import { groupBy } from '../../../core/common/collections.ts';
import { digest } from '../../../core/common/digest.ts';
import type { LedgerEvent } from './event.ts';
import { MAX_NOMINATIONS, nominableReads } from './feedback.ts';
import { agentKeyOf } from './observation.ts';

/** `last` is the agent's last event in the run. */
export function feedbackPromptOf(run: readonly LedgerEvent[], last: LedgerEvent): string {
  const { run_id, repository, revision, agent_id, session_id, timestamp } = last;
  const reads = nominableReads(run)
    .filter((event) => agentKeyOf(event) === agentKeyOf(last))
    .map(({ event_id, data }) => ({
      read_event_id: event_id,
      path: data.path,
      lines: data.delivered ?? data.requested,
    }));
  const distinct = groupBy(reads, ({ path, lines }) => JSON.stringify([path, lines]));
  const feedback_id = `feedback-${digest(run_id, agent_id, session_id).slice(0, 16)}`;
  const abstention = {
    schema: 'skopos.feedback.v1',
    feedback_id,
    run_id,
    repository,
    revision,
    agent_id,
    session_id,
    timestamp,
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

${[...distinct.values()].map(([read]) => JSON.stringify(read)).join('\n') || '(There are none, so leave "nominations" empty.)'}
`;
}
