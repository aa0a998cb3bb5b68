// What a connector may send and what it is told, under the names that BYOA 0.1 gives them.
import * as z from 'zod';
import { tryParseJson } from '../../../core/common/json.ts';

// eslint-disable-next-line no-control-regex -- these are the characters to keep out
const UNPRINTABLE = /[\u0000-\u001f\u007f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]/;

function label(maxLength: number): z.ZodString {
  return z
    .string()
    .refine((text) => text.length <= maxLength, `must have at most ${maxLength} characters`)
    .refine((text) => text.trim() !== '', 'must not be blank')
    .refine((text) => !UNPRINTABLE.test(text), 'must have no control or invisible characters');
}

const id = label(128);
const version = label(64);
const location = label(4096);
const timestamp = label(40).refine((text) => !Number.isNaN(Date.parse(text)), 'must be a date');

export const displayNameSchema = label(255);
export const MAX_WIRE_MESSAGE_LENGTH = 65_536;
const MAX_DELTA_LENGTH = 16_384;

export const pairStartSchema = z.object({
  client: z.object({
    host: id,
    connector: displayNameSchema,
    connector_version: version,
    host_version: version.optional(),
    machine_name: displayNameSchema.optional(),
  }),
});
export type PairingClient = z.infer<typeof pairStartSchema>['client'];

export const pairPollSchema = z.object({ device_code: z.string().min(1).max(128) });

const setting = z.object({
  id,
  name: displayNameSchema,
  value: displayNameSchema.nullable(),
  choices: z.array(z.object({ value: displayNameSchema, name: displayNameSchema })).max(64),
});
export type AgentSetting = z.infer<typeof setting>;
const settings = z.array(setting).max(16);

export const registrationSchema = z.object({
  host_session_id: id,
  host: id,
  host_version: version.optional(),
  connector_version: version,
  started_at: timestamp,
  workspace: z
    .object({
      folder_name: displayNameSchema.optional(),
      path: location.optional(),
      git_remote: location.optional(),
      branch: displayNameSchema.optional(),
    })
    .default({}),
  capabilities: z.object({ interrupt: z.boolean(), stream: z.boolean(), settings: settings.default([]) }),
});
export type Registration = z.infer<typeof registrationSchema>;

export const presenceSchema = z.object({
  state: z.enum(['ready', 'busy', 'blocked']),
  cause: z.literal('permission').optional(),
  idle_since: timestamp.optional(),
  settings: settings.optional(),
});
export type Presence = z.infer<typeof presenceSchema>;

const numbered = z.object({ message_id: id, seq: z.int().nonnegative() });
export const turnEventSchema = z.discriminatedUnion('type', [
  numbered.extend({ type: z.literal('queued') }),
  numbered.extend({ type: z.literal('started') }),
  numbered.extend({
    type: z.literal('delta'),
    text: z
      .string()
      .refine((text) => text.length <= MAX_DELTA_LENGTH, `must have at most ${MAX_DELTA_LENGTH} characters`),
  }),
  numbered.extend({ type: z.literal('tool'), name: displayNameSchema, title: displayNameSchema }),
  numbered.extend({ type: z.literal('done') }),
  numbered.extend({ type: z.literal('error'), reason: displayNameSchema }),
  numbered.extend({ type: z.literal('interrupted'), reason: displayNameSchema }),
  numbered.extend({ type: z.literal('withdrawn'), reason: displayNameSchema.optional() }),
]);
export type TurnEvent = z.infer<typeof turnEventSchema>;
export const eventBatchSchema = z.object({ events: z.array(turnEventSchema).max(256) });

export const messageCommandSchema = z.object({
  type: z.literal('message'),
  message_id: z.string(),
  kind: z.enum(['chat', 'task', 'reply', 'notice']),
  from: z.object({ display_name: z.string() }),
  text: z.string(),
  interrupt_first: z.boolean(),
  stream: z.boolean(),
  set: z.record(z.string(), z.string()).optional(),
});
export type MessageCommand = z.infer<typeof messageCommandSchema>;
export type WireCommand = MessageCommand | { type: 'interrupt'; message_id: string };

/** An answer other than success. Choose the status with care: 401 and 403 stop a connector for good. */
export class WireError extends Error {
  override name = 'WireError';

  constructor(
    readonly status: number,
    readonly code: string,
    description: string,
    readonly extra: { fields?: Record<string, unknown>; headers?: Record<string, string> } = {},
  ) {
    super(description);
  }
}

export function tooMany(code: string, description: string, retryAfterSeconds = 30): WireError {
  return new WireError(429, code, description, { headers: { 'retry-after': String(retryAfterSeconds) } });
}

export function sessionNotFound(): WireError {
  return new WireError(404, 'session_not_found', 'This connection has no such session. Register it.');
}

export function unauthorized(): WireError {
  const headers = { 'www-authenticate': 'Bearer' };
  return new WireError(401, 'unauthorized', 'The token is missing, unknown or revoked.', { headers });
}

/** A connector backs off from this and tries again. */
export function closingError(): WireError {
  return new WireError(503, 'server_error', 'The editor window is closing.');
}

export function parseBody<T>(schema: z.ZodType<T>, body: string, status: 400 | 422 = 422): T {
  const json = tryParseJson(body);
  if (json === undefined) throw new WireError(400, 'invalid_request', 'The body is not JSON.');
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const [fault] = result.error.issues;
  const code = status === 400 ? 'invalid_request' : 'validation_error';
  throw new WireError(status, code, `${fault?.path.join('.') || 'body'}: ${fault?.message}`);
}
