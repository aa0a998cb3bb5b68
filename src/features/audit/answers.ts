// The shape of each step's answer, and what is kept of one. A faulty row is reported, and the other rows still count.
import * as z from 'zod';
import { groupBy } from '../../core/common/collections.ts';
import { errorMessage, Refusal, refuse } from '../../core/common/errors.ts';
import { truncate } from '../../core/common/words.ts';
import { decodeSavedFile } from '../../core/diff/text.ts';
import type { ToolSpec } from '../../platform/llm/backend.ts';
import { toToolSpec } from '../../platform/llm/tool.ts';
import { treeSchema } from '../agents/evidence/subject.ts';
import { MAX_CLAIMS, statusSchema, verdictSchema, type Claim } from './record.ts';

const MAX_PROSE = 2000;
const MAX_CITATIONS = 20;
export const MAX_CLAIM_LENGTH = 1000;

const nonEmpty = z.string().trim().min(1, 'must not be empty');
const prose = nonEmpty.overwrite((text) => truncate(text, MAX_PROSE));
const optionalProse = z
  .string()
  .trim()
  .overwrite((text) => truncate(text, MAX_PROSE))
  .nullish();
const line = z.int().min(1);
const quotation = { source: nonEmpty.max(1000), quote: nonEmpty.max(MAX_PROSE) };
const score = { id: nonEmpty, status: statusSchema, evidence: prose, falsification_criterion: optionalProse };

export const listedClaimSchema = z.object({
  description: nonEmpty.max(MAX_CLAIM_LENGTH),
  headline: z.boolean(),
  ...quotation,
});
/** A claim that the user writes needs no quotation. */
export const editedClaimSchema = listedClaimSchema.extend({
  headline: z.boolean().default(false),
  source: quotation.source.nullish(),
  quote: quotation.quote.nullish(),
});
export type ClaimDraft = z.infer<typeof editedClaimSchema>;

export const visionRowSchema = z.object({
  ...score,
  citations: z.array(z.object(quotation)).max(MAX_CITATIONS).nullish(),
});
const citationSchema = z.object({
  path: nonEmpty.max(1000),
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
export const remarkSchema = z.object({ hunk: nonEmpty, does: prose });
export const rulingRowSchema = z.object({
  id: nonEmpty,
  verdict: verdictSchema,
  rules_out_substitute: z.boolean().nullish(),
  reason: prose,
});

export function buildSubmitSpec(description: string, lists: Record<string, z.ZodType>): ToolSpec {
  const arrays = Object.entries(lists).map(([name, row]) => [name, z.array(row)] as const);
  const spec = toToolSpec({ name: 'submit', description, input: z.object(Object.fromEntries(arrays)) });
  return { ...spec, inputSchema: { ...spec.inputSchema, required: ['claims'] } };
}

export function listFaults({ issues }: z.ZodError, within: readonly PropertyKey[] = []): string[] {
  return issues.map(({ path, message }) => `${[...within, ...path].map(String).join('.') || 'the answer'}: ${message}`);
}

/** Returns the valid rows of `claims` or of a bare list. `rows` is undefined if there is no such list. */
function parseRows<T>(input: unknown, schema: z.ZodType<T>): { rows: T[] | undefined; faults: string[] } {
  const list = z.object({ claims: z.array(z.unknown()) }).safeParse(Array.isArray(input) ? { claims: input } : input);
  return list.success
    ? keepValidRows(list.data.claims, schema, 'claims')
    : { rows: undefined, faults: listFaults(list.error) };
}

/** Reads the code reader's remarks on what hunks do that no claim says. */
export function parseRemarks(input: unknown): { rows: z.infer<typeof remarkSchema>[]; faults: string[] } {
  const list = z.object({ unclaimed: z.array(z.unknown()).nullish() }).safeParse(Array.isArray(input) ? {} : input);
  return list.success
    ? keepValidRows(list.data.unclaimed ?? [], remarkSchema, 'unclaimed')
    : { rows: [], faults: listFaults(list.error) };
}

function keepValidRows<T>(
  list: readonly unknown[],
  schema: z.ZodType<T>,
  name: string,
): { rows: T[]; faults: string[] } {
  const parsed = list.map((row) => schema.safeParse(row));
  return {
    rows: parsed.flatMap(({ data }) => (data === undefined ? [] : [data])),
    faults: parsed.flatMap(({ error }, index) => (error ? listFaults(error, [name, index]) : [])),
  };
}

export function parseClaimDrafts<T extends ClaimDraft>(
  input: unknown,
  schema: z.ZodType<T>,
): ReturnType<typeof parseRows<T>> {
  const { rows, faults } = parseRows(input, schema);
  const excess =
    rows && rows.length > MAX_CLAIMS ? [`there are ${rows.length} claims, and ${MAX_CLAIMS} is the most`] : [];
  return { rows: rows?.slice(0, MAX_CLAIMS), faults: [...faults, ...excess] };
}

/** Parses JSON as a person saves it, or as an agent writes it: in a fence, perhaps with words around that. */
export function parseSavedJson(bytes: Uint8Array, name: string): unknown {
  const text = decodeSavedFile(bytes).trim();
  const fenced = /^[{[]/.test(text) ? undefined : findFencedJson(text);
  try {
    return JSON.parse(fenced ?? text);
  } catch (error) {
    const problem = text === '' ? 'is empty' : `is not JSON: ${errorMessage(error)}`;
    return refuse(`${name} ${problem}.`);
  }
}

/** An agent may quote code in other fences before it answers, so this is the last one that opens an object or a list. */
function findFencedJson(text: string): string | undefined {
  const blocks = text.matchAll(/^ *(`{3,}|~{3,})[\w ]*\r?\n([^]*?)^ *\1/gm);
  return [...blocks].map(([, , body = '']) => body).findLast((body) => /^\s*[{[]/.test(body));
}

interface Identified {
  readonly id: string;
}

/** Gathers one row for each claim, over an answer and its repair. */
export class Scorecard<Given extends Identified, Kept extends Identified> {
  private readonly taken = new Map<string, Given>();

  constructor(
    private readonly claims: readonly Claim[],
    /** The rows from an earlier answer to the same step. */
    private readonly earlier: readonly Kept[],
    private readonly schema: z.ZodType<Given>,
    /** Returns the field that the row lacks if its claim is a headline. */
    private readonly findMissingField: (row: Given) => string | undefined,
  ) {}

  get isComplete(): boolean {
    return this.listMissing().length === 0;
  }

  take(input: unknown): string[] {
    const { rows = [], faults } = parseRows(input, this.schema);
    for (const [id, [row, duplicate]] of groupBy(rows, (each) => each.id)) {
      const claim = this.claims.find((each) => each.id === id);
      const field = claim?.headline && this.findMissingField(row);
      if (!claim) faults.push(`${id} is not one of the claims`);
      else if (duplicate) faults.push(`${id} is answered more than once`);
      else this.taken.set(id, row);
      if (field) faults.push(`${id} is a headline claim, so it needs ${field}`);
    }
    return [...faults, ...this.listMissing().map(({ id }) => `${id} has no valid answer`)];
  }

  /** Returns undefined while there is no row at all. */
  async merge(keep: (row: Given, claim: Claim) => Kept | Promise<Kept>): Promise<Kept[] | undefined> {
    const rows: Kept[] = [];
    for (const claim of this.claims) {
      const given = this.taken.get(claim.id);
      const row = given ? await keep(given, claim) : this.earlier.find(({ id }) => id === claim.id);
      if (row) rows.push(row);
    }
    return rows.length > 0 ? rows : undefined;
  }

  private listMissing(): Claim[] {
    return this.claims.filter(({ id }) => !this.taken.has(id) && !this.earlier.some((row) => row.id === id));
  }
}

const TESTS = String.raw`(?:tests?(?: cases?)?|test_\w+|specs?|suites?|checks|assertions|CI|builds?|pipelines?|pytest|jest|mocha|vitest)`;
/** "The test passes a timeout to it" is about an argument. */
const OBJECT_START = String.raw`an?|the|it|its|them|this|that|their|to|into|through|as|null|true|false|\d`;
const NO_OBJECT = String.raw`(?!\s+(?:${OBJECT_START})\b|\s*[\x60'"]|\s+--?\w|\()`;
const AUXILIARIES =
  'all|now|still|also|both|do|does|did|is|are|was|were|has|have|been|will|should|ran|run|runs|and|continues? to';
const FILLER = String.raw`\x60?(?:\s+(?:in|for|of|under)\s+\S+)?(?:\s+(?:${AUXILIARIES}))*`;
/** "Deploys only when the tests pass" is about what the code does. */
const NO_CONDITION = String.raw`(?<!\b(?:if|when|unless|until|whether|once)\s+(?:[\w-]+\s+){0,2})`;
const SUCCEEDS = String.raw`pass(?:es|ed|ing)?\b${NO_OBJECT}|succeed(?:s|ed)?\b|successful(?:ly(?!\s+\w))?\b|green\b`;
const PASSED = new RegExp(
  [
    String.raw`\b(?=${TESTS})${NO_CONDITION}${TESTS}${FILLER}\s+(?:${SUCCEEDS})`,
    String.raw`\b\d+ passed\b${NO_OBJECT}`,
    String.raw`\b(?:passing|green)\s+(?:\w+\s+)?${TESTS}\b`,
    String.raw`\bpass(?:es|ed)\s+(?:(?:all|the|its|every|existing|new|unit|\d+)\s+)*${TESTS}\b(?!\s+(?:an?|the|name|data|case|id)\b)`,
  ].join('|'),
  'gi',
);

export const NOTHING_WAS_RUN = 'Nothing was run, so no test is known to pass.';

/** An audit runs nothing, so nothing in it may say that a test passed. */
export function saysTestsPass(text: string): boolean {
  return text.search(PASSED) >= 0;
}

export function withoutTestResults(text: string): string {
  return text.replace(PASSED, '[a test result, though nothing was run]');
}

/** Builds the refusal that lists every fault of a file. */
export function toFaultsRefusal(heading: string, faults: readonly string[]): Refusal {
  return new Refusal('invalid_request', [heading, ...faults].join('\n- '), faults);
}
