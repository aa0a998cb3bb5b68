// Skopos's `skopos.event.v1`. It is closed, so that no prompt or file text can ride along in an extra field.
import * as z from 'zod';

const CONTROL = /\p{Cc}/u;
// Of any platform: a ledger is often imported on another machine than the one that wrote it.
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
export type Read = z.infer<typeof readSchema>;
