// The shape of each step's answer. A faulty row is named, and costs only itself.
import * as z from 'zod';
import { errorMessage, Refusal } from '../../core/common/errors.ts';
import { truncate } from '../../core/common/words.ts';
import { decodeSavedFile } from '../../core/diff/text.ts';
import type { ToolSpec } from '../../platform/llm/backend.ts';
import { MAX_CLAIMS, statusSchema, treeSchema, verdictSchema } from './record.ts';

const MAX_PROSE = 2000;
const MAX_CITATIONS = 20;
export const MAX_CLAIM_LENGTH = 1000;

const words = z.string().trim().min(1, 'must not be empty');
const prose = words.overwrite((text) => truncate(text, MAX_PROSE));
const optionalProse = z
  .string()
  .trim()
  .overwrite((text) => truncate(text, MAX_PROSE))
  .nullish();
const line = z.int().min(1);
const quotation = { source: words.max(1000), quote: words.max(MAX_PROSE) };
const score = { id: words, status: statusSchema, evidence: prose, falsification_criterion: optionalProse };

export const listedSchema = z.object({
  description: words.max(MAX_CLAIM_LENGTH),
  headline: z.boolean(),
  ...quotation,
});
/** A person's claim needs no quotation. */
export const editedSchema = listedSchema.extend({
  headline: z.boolean().default(false),
  source: quotation.source.nullish(),
  quote: quotation.quote.nullish(),
});
export type Stub = z.infer<typeof editedSchema>;

export const visionRowSchema = z.object({
  ...score,
  citations: z.array(z.object(quotation)).max(MAX_CITATIONS).nullish(),
});
const citationSchema = z.object({
  path: words.max(1000),
  tree: treeSchema.nullish(),
  line,
  end_line: line.nullish(),
  quote: quotation.quote,
  against: z.boolean().nullish(),
});
export const codeRowSchema = z.object({
  ...score,
  citations: z.array(citationSchema).max(MAX_CITATIONS).nullish(),
  hunks: z.array(z.string()).nullish(),
});
export const remarkSchema = z.object({ hunk: words, does: prose });
export const rulingRowSchema = z.object({
  id: words,
  verdict: verdictSchema,
  rules_out_substitute: z.boolean().nullish(),
  reason: prose,
});

export function submitTool(description: string, lists: Record<string, z.ZodType>): ToolSpec {
  const arrays = Object.entries(lists).map(([name, row]) => [name, z.array(row)] as const);
  const { properties } = z.toJSONSchema(z.object(Object.fromEntries(arrays)), { io: 'input', override: simplify });
  return { name: 'submit', description, inputSchema: { type: 'object', properties, required: ['claims'] } };
}

/** Small models do better with no unions, and with no limits that they would never reach. */
function simplify({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
  const [first] = z.array(z.record(z.string(), z.unknown())).safeParse(jsonSchema.anyOf).data ?? [];
  Object.assign(jsonSchema, first);
  for (const keyword of ['anyOf', 'minLength', 'maxLength', 'minimum', 'maximum']) delete jsonSchema[keyword];
}

export function faultsOf({ issues }: z.ZodError, within: readonly PropertyKey[] = []): string[] {
  return issues.map(({ path, message }) => `${[...within, ...path].map(String).join('.') || 'the answer'}: ${message}`);
}

/** The valid rows of `claims`, or of a bare list. Undefined if there is no such list. */
export function rowsIn<T>(input: unknown, schema: z.ZodType<T>): { rows: T[] | undefined; faults: string[] } {
  const list = z.object({ claims: z.array(z.unknown()) }).safeParse(Array.isArray(input) ? { claims: input } : input);
  return list.success
    ? validRows(list.data.claims, schema, 'claims')
    : { rows: undefined, faults: faultsOf(list.error) };
}

/** What the code reader says that hunks do unannounced. */
export function remarksIn(input: unknown): { rows: z.infer<typeof remarkSchema>[]; faults: string[] } {
  const list = z.object({ unclaimed: z.array(z.unknown()).nullish() }).safeParse(Array.isArray(input) ? {} : input);
  return list.success
    ? validRows(list.data.unclaimed ?? [], remarkSchema, 'unclaimed')
    : { rows: [], faults: faultsOf(list.error) };
}

function validRows<T>(list: readonly unknown[], schema: z.ZodType<T>, name: string): { rows: T[]; faults: string[] } {
  const parsed = list.map((row) => schema.safeParse(row));
  return {
    rows: parsed.flatMap(({ data }) => (data === undefined ? [] : [data])),
    faults: parsed.flatMap(({ error }, index) => (error ? faultsOf(error, [name, index]) : [])),
  };
}

export function stubsIn<T extends Stub>(input: unknown, schema: z.ZodType<T>): ReturnType<typeof rowsIn<T>> {
  const { rows, faults } = rowsIn(input, schema);
  const excess =
    rows && rows.length > MAX_CLAIMS ? [`there are ${rows.length} claims, and ${MAX_CLAIMS} is the most`] : [];
  return { rows: rows?.slice(0, MAX_CLAIMS), faults: [...faults, ...excess] };
}

/** JSON as a person saves it, or as an agent writes it: in a fence, perhaps with words around that. */
export function parseSaved(bytes: Uint8Array, name: string): unknown {
  const text = decodeSavedFile(bytes).trim();
  const fenced = /^[{[]/.test(text) ? undefined : fencedJson(text);
  try {
    return JSON.parse(fenced ?? text);
  } catch (error) {
    const problem = text === '' ? 'is empty' : `is not JSON: ${errorMessage(error)}`;
    throw new Refusal('invalid_request', `${name} ${problem}.`);
  }
}

/** An agent may quote code in other fences before it answers, so this is the last one that opens an object or a list. */
function fencedJson(text: string): string | undefined {
  const blocks = text.matchAll(/^ *(`{3,}|~{3,})[\w ]*\r?\n([^]*?)^ *\1/gm);
  return [...blocks].map(([, , body = '']) => body).findLast((body) => /^\s*[{[]/.test(body));
}
