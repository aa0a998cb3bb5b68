// What a connector may send and what it is told, under the names that BYOA 0.1 gives them.
import * as z from 'zod';

// eslint-disable-next-line no-control-regex -- these are the characters to keep out
const UNPRINTABLE = /[\u0000-\u001f\u007f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]/;

function label(longest: number): z.ZodString {
  return z
    .string()
    .refine((text) => text.length <= longest, `must have at most ${longest} characters`)
    .refine((text) => text.trim() !== '', 'must not be blank')
    .refine((text) => !UNPRINTABLE.test(text), 'must have no control or invisible characters');
}

const id = label(128);
const version = label(64);
const location = label(4096);
const timestamp = label(40).refine((text) => !Number.isNaN(Date.parse(text)), 'must be a date');

export const displayName = label(255);
export const MESSAGE_LENGTH = 65_536;
const DELTA_LENGTH = 16_384;

export const pairStart = z.object({
  client: z.object({
    host: id,
    connector: displayName,
    connector_version: version,
    host_version: version.optional(),
    machine_name: displayName.optional(),
  }),
});
export type Client = z.infer<typeof pairStart>['client'];

export const pairPoll = z.object({ device_code: z.string().min(1).max(128) });

const setting = z.object({
  id,
  name: displayName,
  value: displayName.nullable(),
  choices: z.array(z.object({ value: displayName, name: displayName })).max(64),
});
export type Setting = z.infer<typeof setting>;
const settings = z.array(setting).max(16);

export const registration = z.object({
  host_session_id: id,
  host: id,
  host_version: version.optional(),
  connector_version: version,
  started_at: timestamp,
  workspace: z
    .object({
      folder_name: displayName.optional(),
      path: location.optional(),
      git_remote: location.optional(),
      branch: displayName.optional(),
    })
    .default({}),
  capabilities: z.object({ interrupt: z.boolean(), stream: z.boolean(), settings: settings.default([]) }),
});
export type Registration = z.infer<typeof registration>;

export const presence = z.object({
  state: z.enum(['ready', 'busy', 'blocked']),
  cause: z.literal('permission').optional(),
  idle_since: timestamp.optional(),
  settings: settings.optional(),
});
export type Presence = z.infer<typeof presence>;

const numbered = z.object({ message_id: id, seq: z.int().nonnegative() });
export const turnEvent = z.discriminatedUnion('type', [
  numbered.extend({ type: z.literal('queued') }),
  numbered.extend({ type: z.literal('started') }),
  numbered.extend({
    type: z.literal('delta'),
    text: z.string().refine((text) => text.length <= DELTA_LENGTH, `must have at most ${DELTA_LENGTH} characters`),
  }),
  numbered.extend({ type: z.literal('tool'), name: displayName, title: displayName }),
  numbered.extend({ type: z.literal('done') }),
  numbered.extend({ type: z.literal('error'), reason: displayName }),
  numbered.extend({ type: z.literal('interrupted'), reason: displayName }),
  numbered.extend({ type: z.literal('withdrawn'), reason: displayName.optional() }),
]);
export type TurnEvent = z.infer<typeof turnEvent>;
export const eventBatch = z.object({ events: z.array(turnEvent).max(256) });

export const messageCommand = z.object({
  type: z.literal('message'),
  message_id: z.string(),
  kind: z.enum(['chat', 'task', 'reply', 'notice']),
  from: z.object({ display_name: z.string() }),
  text: z.string(),
  interrupt_first: z.boolean(),
  stream: z.boolean(),
  set: z.record(z.string(), z.string()).optional(),
});
export type MessageCommand = z.infer<typeof messageCommand>;
export type Command = MessageCommand | { type: 'interrupt'; message_id: string };

/** An answer other than success. Choose the status with care: 401 and 403 stop a connector for good. */
export class WireError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    description: string,
    readonly extra: { fields?: Record<string, unknown>; headers?: Record<string, string> } = {},
  ) {
    super(description);
    this.name = 'WireError';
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

export function parsed<T>(schema: z.ZodType<T>, json: unknown, status: 400 | 422 = 422): T {
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const [fault] = result.error.issues;
  const code = status === 400 ? 'invalid_request' : 'validation_error';
  throw new WireError(status, code, `${fault?.path.join('.') || 'body'}: ${fault?.message}`);
}
