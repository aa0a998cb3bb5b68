// Skopos's `skopos.event.v1`, and its keys and paths. The schema is strict, so that no extra field can carry a prompt or file text.
import path from 'node:path';
import * as z from 'zod';
import { sha256 } from '../hash.ts';

const CONTROL = /\p{Cc}/u;
// This matches absolute paths of any platform, since events are often imported on another machine.
const ABSOLUTE = /^(?:\/|[A-Za-z]:[\\/]|\\\\)/;

export function isName(text: string): boolean {
  return text.trim() !== '' && !CONTROL.test(text);
}

export function isAbsolute(folder: string): boolean {
  return ABSOLUTE.test(folder);
}

export function isLedgerPath(path: string): boolean {
  return !/[\\:\p{Cc}]|(?:^|\/)\.{0,2}(?:\/|$)/u.test(path);
}

export const nameSchema = z.string().refine(isName, 'must not be blank or hold a control character');
export const pathSchema = z.string().refine(isLedgerPath, 'must be relative to the repository, with forward slashes');
const countSchema = z.int().min(0);
const ordinalSchema = z.int().min(1);

/** Absent and null mean the same, and must compare as equal. */
function orNull<T extends z.ZodType>(schema: T): z.ZodDefault<z.ZodNullable<T>> {
  return schema.nullable().default(null);
}

const BACKWARDS = 'must not end before it starts';
export const rangeSchema = z
  .strictObject({ start: ordinalSchema, end: ordinalSchema })
  .refine(({ start, end }) => start <= end, BACKWARDS);
const requestedSchema = z
  .strictObject({ start: ordinalSchema, end: orNull(ordinalSchema) })
  .refine(({ start, end }) => end === null || start <= end, BACKWARDS);

const provenanceSchema = z
  .strictObject({
    method: z.enum(['runtime', 'native_transcript', 'shell_inference', 'os_trace']),
    exposure: z.enum(['tool_returned', 'model_submitted', 'filesystem_only']),
    confidence: z.enum(['recorded', 'inferred']),
  })
  .refine(
    ({ method, exposure, confidence }) =>
      method !== 'os_trace' || (exposure === 'filesystem_only' && confidence === 'inferred'),
    'os_trace needs filesystem_only and inferred',
  )
  .refine(
    ({ method, exposure, confidence }) =>
      method !== 'shell_inference' || (exposure !== 'model_submitted' && confidence === 'inferred'),
    'shell_inference needs inferred, and cannot be model_submitted',
  );

const readSchema = z
  .strictObject({
    kind: z.literal('read'),
    path: pathSchema,
    requested: orNull(requestedSchema),
    delivered: orNull(rangeSchema),
    grund: orNull(z.strictObject({ id: nameSchema, section: orNull(nameSchema) })),
    bytes: orNull(countSchema),
    output_sha256: orNull(z.string().regex(/^[0-9a-f]{64}$/, 'must be 64 lowercase hex digits')),
    estimated_tokens: orNull(countSchema),
    truncated: orNull(z.boolean()),
    provenance: provenanceSchema,
  })
  .refine((read) => read.delivered === null || read.truncated === false, 'delivered needs truncated to be false')
  .refine(
    (read) =>
      read.provenance.exposure !== 'filesystem_only' ||
      (read.bytes ?? read.estimated_tokens ?? read.output_sha256 ?? read.delivered) === null,
    'filesystem_only cannot have bytes, estimated_tokens, output_sha256 or delivered',
  );

export const eventSchema = z.strictObject({
  schema: z.literal('skopos.event.v1'),
  event_id: nameSchema,
  run_id: nameSchema,
  task_id: nameSchema,
  repository: nameSchema,
  worktree: nameSchema.refine(isAbsolute, 'must be absolute'),
  revision: orNull(nameSchema),
  agent_id: nameSchema,
  session_id: nameSchema,
  model: orNull(nameSchema),
  epoch: countSchema,
  sequence: ordinalSchema,
  step: ordinalSchema,
  timestamp: nameSchema,
  data: z.discriminatedUnion('kind', [
    readSchema,
    z.strictObject({ kind: z.literal('edit'), path: pathSchema }),
    z.strictObject({ kind: z.literal('context_reset') }),
    z.strictObject({
      kind: z.literal('import_summary'),
      selected_entries: countSchema,
      recognized_reads: countSchema,
      unsupported_tool_results: countSchema,
      failed_tool_results: countSchema,
    }),
    z.strictObject({ kind: z.literal('run_end'), outcome: z.enum(['unknown', 'passed', 'failed', 'cancelled']) }),
  ]),
});

export type LedgerEvent = z.infer<typeof eventSchema>;
export type EventData = LedgerEvent['data'];
export type LedgerRead = z.infer<typeof readSchema>;

/** The part of an event that the analyses need, so that they also work on sessions that were never imported. */
export type Observation = Pick<
  LedgerEvent,
  'run_id' | 'task_id' | 'agent_id' | 'session_id' | 'model' | 'epoch' | 'step' | 'data'
>;

/** Whether a tool is recorded to have returned the text. Guesses and bare file accesses are not exposures. */
export function isRecordedExposure({ provenance }: LedgerRead): boolean {
  return provenance.confidence === 'recorded' && provenance.exposure !== 'filesystem_only';
}

/** Names hold no control character, so a line feed keeps them apart. */
export function joinKey(...parts: readonly (string | number | null)[]): string {
  return parts.join('\n');
}

export function getAgentKey(event: Pick<Observation, 'run_id' | 'agent_id' | 'session_id'>): string {
  return joinKey(event.run_id, event.agent_id, event.session_id);
}

/** Compares by code point, as Skopos does. The `<` operator would compare UTF-16 units. */
export function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

const ON_WINDOWS = /^(?:[A-Za-z]:[\\/]|\\\\|\/\/)/;

/**
 * Returns the path as the ledger spells it, or undefined if it is outside `worktree` or not valid there. Only the text is
 * used, since the file may be gone or on another machine.
 */
export function toLedgerPath(worktree: string, file: string, from = worktree): string | undefined {
  const rules = ON_WINDOWS.test(worktree) ? path.win32 : path.posix;
  // Pi expands `~` to the home folder, which a transcript does not name.
  if (/^~(?:[\\/]|$)/.test(file) || !rules.isAbsolute(from)) return undefined;
  const relative = rules.relative(worktree, rules.resolve(from, file)).replaceAll(rules.sep, '/');
  return isLedgerPath(relative) ? relative : undefined;
}

export function isSameFolder(a: string, b: string): boolean {
  return isAbsolute(a) && isAbsolute(b) && (ON_WINDOWS.test(a) ? path.win32 : path.posix).relative(a, b) === '';
}

/** One imported transcript. The caller describes the run, since the transcript does not. */
export interface ImportedRun {
  readonly id: string;
  readonly task: string;
  readonly repository: string;
  /** The repository's revision at the time of the run. */
  readonly revision: string;
  /** Takes the place of the transcript's working folder as the root of paths. */
  readonly worktree?: string;
  readonly complete: boolean;
}

type RunFields = Pick<LedgerEvent, 'schema' | 'run_id' | 'task_id' | 'repository' | 'worktree' | 'revision'>;

export function getRunFields({ id, task, repository, revision }: ImportedRun, worktree: string): RunFields {
  return { schema: 'skopos.event.v1', run_id: id, task_id: task, repository, worktree, revision };
}

/** A record of a run always gets the same id, which makes an import safe to repeat. */
export function createEventId(agent: string, run: string, session: string, entry: string, tag: string): string {
  return `${agent}:${sha256(JSON.stringify([run, session, entry, tag]))}`;
}
