// `skopos.feedback.v1`: what an agent says it read and did not need. It is checked against the ledger, and never stored.
import * as z from 'zod';
import { refuse } from '../../../core/common/errors.ts';
import { nameSchema, pathSchema, rangeSchema, type LedgerEvent, type Read } from './event.ts';
import { agentKeyOf, isRecordedExposure, keyOf } from './observation.ts';
import { forEachLine, strictly, type Input } from './records.ts';

export const MAX_NOMINATIONS = 5;

const nominationSchema = z.strictObject({
  rank: z.int().min(1),
  read_event_id: nameSchema,
  path: pathSchema,
  range: rangeSchema,
  reason: z.enum(['unrelated_to_task', 'excess_detail', 'duplicate_information']),
  confidence: z.enum(['low', 'medium', 'high']),
  suggestion: z.enum(['extract_file', 'extract_section', 'narrow_read']),
});
export type Nomination = z.infer<typeof nominationSchema>;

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
    .refine((all) => new Set(all.map(spanKeyOf)).size === all.length, 'a path and range may appear only once'),
});
export type Feedback = z.infer<typeof feedbackSchema>;

export type ReadEvent = LedgerEvent & { readonly data: Read };

export function spanKeyOf({ path, range }: Nomination): string {
  return keyOf(path, range.start, range.end);
}

/** Without identical repeats. */
export async function readFeedback(input: Input): Promise<Feedback[]> {
  const byId = new Map<string, Feedback>();
  const reporters = new Set<string>();
  await forEachLine(input, (record) => {
    const report = strictly(feedbackSchema, 'skopos.feedback.v1 record', record);
    const known = byId.get(report.feedback_id);
    if (known && JSON.stringify(known) === JSON.stringify(report)) return;
    if (known) refuse(`Line ${record.line} has the feedback_id of a different report, ${report.feedback_id}.`);
    if (reporters.has(agentKeyOf(report)))
      refuse(`Line ${record.line} is a second report for one run, agent and session.`);
    byId.set(report.feedback_id, report);
    reporters.add(agentKeyOf(report));
  });
  return [...byId.values()];
}

/** After any agent's edit, a file's lines are no longer those of the run's revision. */
export function nominableReads(run: readonly LedgerEvent[]): ReadEvent[] {
  const edited = new Set<string>();
  return run.flatMap((event) => {
    const { data } = event;
    if (data.kind === 'edit') edited.add(data.path);
    return data.kind === 'read' && isRecordedExposure(data) && !edited.has(data.path) ? { ...event, data } : [];
  });
}
