// What the server's protocols share.
import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import type { TokenCounts } from '../../../src/platform/llm/backend.ts';

type Json = ReturnType<typeof JSON.parse>;

export interface Conversation {
  readonly system: string;
  /** The text of the first user message. */
  readonly brief: string;
  /** How many model turns the conversation already has. */
  readonly turn: number;
  /** The texts of the tool results in the last user turn, or else its own text. */
  readonly answers: string[];
}

export interface Received extends Conversation {
  readonly protocol: 'anthropic' | 'openai' | 'responses';
  /** The path and the query. */
  readonly url: string;
  readonly bytes: number;
  readonly raw: string;
  readonly body: Json;
  readonly headers: IncomingHttpHeaders;
}

export interface Answer {
  readonly text?: string;
  readonly calls?: readonly { readonly name: string; readonly input: unknown }[];
  readonly usage?: false;
  readonly status?: number;
  /** The header's value: seconds or a date. */
  readonly retryAfter?: number | string;
  readonly message?: string;
  readonly fault?: 'cut' | 'stall' | 'silence' | 'truncated' | 'malformed' | 'refusal' | 'error-event' | 'thinking';
}

export type Script = (request: Received, index: number) => Answer | Promise<Answer>;

/** An answer as it is to be streamed. */
export interface Draft {
  readonly text: string;
  readonly calls: readonly { readonly id: string; readonly name?: string; readonly json: string }[];
  readonly stop: 'end' | 'calls' | 'limit' | 'refusal' | 'thinking';
}

export interface Events {
  readonly opening: string;
  /** Stops short of whatever closes the last text or call. */
  readonly content: readonly string[];
  readonly closing: string;
  /** Sent in place of the closing. */
  readonly error: string;
  readonly reported: TokenCounts | undefined;
}

export interface Dialect {
  readonly path: string;
  keyIn(headers: IncomingHttpHeaders): string | undefined;
  problemWith(body: Json, headers: IncomingHttpHeaders): string | undefined;
  conversationOf(body: Json): Conversation;
  cachedPrefixOf(body: Json): string;
  errorOf(status: number, message: string): object;
  eventsOf(body: Json, draft: Draft, usage: TokenCounts | undefined): Events;
}

export function draftOf({ text = '', calls, fault }: Answer, requestIndex: number): Draft {
  const isHalved = fault === 'cut' || fault === 'truncated' || fault === 'malformed';
  // A call with no name is to the first tool on offer.
  const whole = calls ?? (isHalved ? [{ name: undefined, input: { unfinished: [1, 2, 3, 4, 5, 6, 7, 8] } }] : []);
  const drafted = whole.map(({ name, input }, index) => {
    const json = JSON.stringify(input ?? {});
    const isBroken = isHalved && index === whole.length - 1;
    return { id: `${requestIndex}_${index}`, name, json: isBroken ? firstHalf(json) : json };
  });
  if (fault === 'thinking') return { text: '', calls: [], stop: fault };
  if (fault === 'refusal') return { text, calls: drafted, stop: 'refusal' };
  if (fault === 'truncated') return { text, calls: drafted, stop: 'limit' };
  return { text, calls: drafted, stop: drafted.length > 0 ? 'calls' : 'end' };
}

function firstHalf(text: string): string {
  const characters = [...text];
  return characters.slice(0, characters.length / 2).join('');
}

export function piecesOf(text: string): string[] {
  return text.match(new RegExp(`.{1,${Math.ceil(text.length / 4) || 1}}`, 'gsu')) ?? [];
}

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}

export function bearerIn(headers: IncomingHttpHeaders): string | undefined {
  return /^Bearer (.+)$/.exec(headers.authorization ?? '')?.[1];
}

export function hasLoneSurrogate(value: unknown): boolean {
  if (typeof value === 'string') return /\p{Surrogate}/u.test(value);
  return typeof value === 'object' && value !== null && Object.entries(value).flat().some(hasLoneSurrogate);
}

export function firstIssue(schema: z.ZodType, body: unknown): string | undefined {
  const issue = schema.safeParse(body).error?.issues[0];
  return issue && `${issue.path.join('.') || 'body'}: ${issue.message}`;
}

export const toolName = z.string().regex(/^[\w-]{1,64}$/);

const typeName = z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
const subschema: z.ZodType = z.lazy(() => z.union([z.boolean(), keywords]));
const keywords = z.looseObject({
  type: z.union([typeName, z.array(typeName)]).optional(),
  properties: z.record(z.string().regex(/^[\w.-]{1,64}$/), subschema).optional(),
  required: z.array(z.string()).optional(),
  items: subschema.optional(),
  additionalProperties: subschema.optional(),
  anyOf: z.array(subschema).optional(),
  oneOf: z.array(subschema).optional(),
  allOf: z.array(subschema).optional(),
});

export const toolSchema = keywords
  .extend({ type: z.literal('object') })
  .refine((schema) => !schema.oneOf && !schema.anyOf && !schema.allOf, 'No oneOf, allOf or anyOf at the top level.');
