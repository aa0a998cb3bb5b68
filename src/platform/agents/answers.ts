// How each agent is asked for an answer that follows a schema, and how it gives one.
import * as z from 'zod';
import { tryParseJson } from '../../core/common/json.ts';
import type { TokenCounts } from '../llm/backend.ts';

export interface StructuredAnswer {
  /** Undefined if there is none, or it is not JSON. */
  readonly value: unknown;
  readonly tokens: TokenCounts | undefined;
  /** Why the agent says that it failed. */
  readonly error: string | undefined;
}

const amount = z.int().min(0).catch(0);

const claudeResultSchema = z.object({
  type: z.literal('result').optional(),
  is_error: z.boolean().optional(),
  subtype: z.string().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).optional(),
  structured_output: z.unknown().optional(),
  usage: z
    .object({
      input_tokens: amount,
      output_tokens: amount,
      cache_read_input_tokens: amount,
      cache_creation_input_tokens: amount,
    })
    .nullish(),
});

/** The result is the last line. With `verbose` in the user's settings, that is a list of messages that ends in it. */
export function readClaudeAnswer(stdout: string): StructuredAnswer {
  const result = claudeResultSchema.safeParse(
    [tryParseJson(stdout.trim().split('\n').at(-1) ?? '')].flat().at(-1),
  ).data;
  const { usage, structured_output: value } = result ?? {};
  const said = result?.result || result?.errors?.join(' ') || result?.subtype;
  const tokens = usage && {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
  };
  return {
    value: value ?? undefined,
    tokens: ifReported(tokens),
    error: result?.is_error ? (said ?? 'no cause') : undefined,
  };
}

const codexEventSchema = z.object({
  type: z.string(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  error: z.object({ message: z.string() }).optional(),
  usage: z.object({ input_tokens: amount, cached_input_tokens: amount, output_tokens: amount }).optional(),
});

export function readCodexAnswer(stdout: string): StructuredAnswer {
  const events = stdout.split('\n').flatMap((line) => codexEventSchema.safeParse(tryParseJson(line)).data ?? []);
  const last = (type: string): z.infer<typeof codexEventSchema> | undefined =>
    events.findLast((each) => each.type === type);
  const message = events.findLast(({ type, item }) => type === 'item.completed' && item?.type === 'agent_message');
  const usage = last('turn.completed')?.usage;
  const cacheRead = Math.min(usage?.cached_input_tokens ?? 0, usage?.input_tokens ?? 0);
  const tokens = usage && {
    input: usage.input_tokens - cacheRead,
    output: usage.output_tokens,
    cacheRead,
    cacheWrite: 0,
  };
  const value = dropNulls(tryParseJson(message?.item?.text ?? ''));
  return { value, tokens: ifReported(tokens), error: last('turn.failed')?.error?.message };
}

/** No request is free, so all zeros are no report. */
function ifReported(tokens: TokenCounts | null | undefined): TokenCounts | undefined {
  return tokens && Object.values(tokens).some(Boolean) ? tokens : undefined;
}

const nodeSchema = z.looseObject({
  properties: z.record(z.string(), z.unknown()).optional(),
  required: z.array(z.string()).default([]),
  items: z.unknown().optional(),
});

/** Returns a schema with no descriptions, whose text is then fit for any command line. A `strict` one requires every property. */
export function simplifySchema(schema: unknown, isStrict: boolean): object {
  const { type, enum: choices, properties, required, items } = nodeSchema.parse(schema);
  const simplify = ([name, node]: [string, unknown]): [string, object] => {
    const own = simplifySchema(node, isStrict);
    return [name, isStrict && !required.includes(name) ? { anyOf: [own, { type: 'null' }] } : own];
  };
  if (!properties) return { type, enum: choices, items: items && simplifySchema(items, isStrict) };
  return {
    type,
    properties: Object.fromEntries(Object.entries(properties).map(simplify)),
    required: isStrict ? Object.keys(properties) : required,
    additionalProperties: false,
  };
}

/** Under a strict schema, null stands for a property that is left out. */
function dropNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(dropNulls);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, each]) => (each === null ? [] : [[name, dropNulls(each)]])),
  );
}
