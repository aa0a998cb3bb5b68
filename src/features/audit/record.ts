// `abridge.audit/1` in the store: what was read, asked and answered. Findings are computed from it, never stored.
import * as z from 'zod';
import { noteSchema } from '../../core/common/errors.ts';
import { abilitiesSchema, routeSchema } from '../../platform/llm/backend.ts';
import { tallySchema } from '../../platform/llm/conversation/budget.ts';
import { effortSchema, emptyEffort } from '../../platform/llm/conversation/caller.ts';
import { failureSchema } from '../../platform/llm/conversation/failure.ts';
import { amountsSchema } from '../../platform/llm/conversation/limits.ts';
import { treeSchema } from '../agents/evidence/subject.ts';
import { runIdSchema, spanSchema } from '../refine/run-record.ts';
import { gitSelectionSchema, scopeSchema } from '../snapshot/selection.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';

export const MAX_CLAIMS = 20;

export const statusSchema = z.enum(['done', 'partial', 'not-started', 'contradicted', 'cannot-tell']);
export type ClaimStatus = z.infer<typeof statusSchema>;
export const verdictSchema = z.enum(['holds', 'fails', 'cannot-tell']);

const sourceSchema = z.object({
  kind: z.enum(['description', 'pull', 'commit', 'document']),
  /** It is unique in its audit. A document's name is its path. */
  name: z.string(),
  /** Runs of lines. A context passage is text that a changed document already had. */
  passages: z.array(z.object({ line: z.int(), text: z.string(), isContext: z.boolean() })),
});
export type AuditSource = z.infer<typeof sourceSchema>;

const quotationSchema = z.object({
  source: z.string(),
  quote: z.string(),
  line: z.int().nullable(),
  /** Why it is unverified. */
  problem: z.string().nullable(),
});
export type Quotation = z.infer<typeof quotationSchema>;

const citationSchema = z.object({
  path: z.string(),
  tree: treeSchema,
  line: z.int(),
  endLine: z.int(),
  /** Null for a place that the evidence only names in passing. */
  quote: z.string().nullable(),
  against: z.boolean(),
  /** Why it is unverified. */
  problem: z.string().nullable(),
  /** What the snapshot has there, with a few lines around it. */
  excerpt: z.string().nullable(),
  /** The cited lines that are in the diff. */
  diffLines: z.array(spanSchema),
});
export type Citation = z.infer<typeof citationSchema>;

const claimSchema = z.object({
  id: z.string(),
  description: z.string(),
  headline: z.boolean(),
  /** Null for a claim that the user added. */
  quotation: quotationSchema.nullable(),
});
export type Claim = z.infer<typeof claimSchema>;

const scoreSchema = z.object({
  id: z.string(),
  status: statusSchema,
  evidence: z.string(),
  criterion: z.string().nullable(),
});
const visionScoreSchema = scoreSchema.extend({ citations: z.array(quotationSchema) });
export type VisionScore = z.infer<typeof visionScoreSchema>;
const codeScoreSchema = scoreSchema.extend({
  citations: z.array(citationSchema),
  /** The hunks that the code reader was shown and attributes to this claim. */
  hunks: z.array(z.string()),
});
export type CodeScore = z.infer<typeof codeScoreSchema>;

const rulingSchema = z.object({
  id: z.string(),
  verdict: verdictSchema,
  rulesOutSubstitute: z.boolean().nullable(),
  reason: z.string(),
});
export type Ruling = z.infer<typeof rulingSchema>;

const unclaimedSchema = z.object({
  /** The id of a hunk, or of a file for a change that no line shows. */
  id: z.string(),
  path: z.string(),
  symbol: z.string().nullable(),
  added: z.int(),
  removed: z.int(),
  /** Its first changed line. */
  at: z.object({ tree: treeSchema, line: z.int(), diffLine: z.int() }).nullable(),
  /** `document` and `mechanical` are listed, but do not count as findings. */
  why: z.enum(['no claim', 'not shown', 'document', 'mechanical']),
  /** What the change does, in the code reader's words. */
  does: z.string().nullable(),
});
export type Unclaimed = z.infer<typeof unclaimedSchema>;

const stepNameSchema = z.enum(['claims', 'vision', 'implementation', 'adjudication']);
export type StepName = z.infer<typeof stepNameSchema>;
export const STEPS = stepNameSchema.options;

const stepSchema = effortSchema.extend({
  /** A `short` step ended with part of an answer, and a `stopped` one can be resumed. */
  state: z.enum(['waiting', 'done', 'short', 'stopped']),
  by: z.enum(['model', 'packet', 'user']).nullable(),
  route: routeSchema.nullable(),
  isolation: z.enum(['enforced', 'unobserved']).nullable(),
  /** What was wrong with the last answer, if that was refused. */
  faults: z.array(z.string()),
  failure: failureSchema.nullable(),
});
export type AuditStep = z.infer<typeof stepSchema>;

export const auditSchema = z.object({
  id: runIdSchema,
  startedAt: z.number(),
  /** Git's common directory, for a store that serves several repositories. Null for a patch. */
  repository: z.string().nullable(),
  snapshot: snapshotIdSchema,
  subject: z.enum(['change', 'project']),
  scope: scopeSchema,
  /** What to capture again to know whether it is stale. */
  selection: gitSelectionSchema.nullable(),
  sources: z.array(sourceSchema),
  leftOut: z.array(z.object({ name: z.string(), why: z.enum(['size', 'cut', 'withheld', 'unreadable']) })),
  /** Globs of the files, besides prose, that are kept from the code reader. */
  documents: z.array(z.string()),
  neverSend: z.array(z.string()),
  notes: z.array(noteSchema),
  steps: z.record(stepNameSchema, stepSchema),
  claims: z.array(claimSchema),
  vision: z.array(visionScoreSchema),
  implementation: z.array(codeScoreSchema),
  /** Null until the code has been read. */
  unclaimed: z.array(unclaimedSchema).nullable(),
  rulings: z.array(rulingSchema),
  limits: amountsSchema,
  spent: amountsSchema,
  spending: z.array(z.object({ route: routeSchema, abilities: abilitiesSchema, tally: tallySchema })),
});
export type Audit = z.infer<typeof auditSchema>;

function newStep(): AuditStep {
  return { ...emptyEffort(), state: 'waiting', by: null, route: null, isolation: null, faults: [], failure: null };
}

/** Returns the fields of an audit in which nothing has been asked or answered. */
export function emptyProgress(): Pick<
  Audit,
  'steps' | 'claims' | 'vision' | 'implementation' | 'unclaimed' | 'rulings'
> {
  const steps = { claims: newStep(), vision: newStep(), implementation: newStep(), adjudication: newStep() };
  return { steps, claims: [], vision: [], implementation: [], unclaimed: null, rulings: [] };
}

export function nextStep({ steps }: Audit): StepName | undefined {
  return STEPS.find((name) => steps[name].state === 'waiting' || steps[name].state === 'stopped');
}
