// `abridge.run/1`: all that a run asked, spent and got. The receipt, reuse and resume are all read from it.
import * as z from 'zod';
import { settingsSchema } from '../../core/fold/settings.ts';
import { abilitiesSchema, routeSchema } from '../../platform/llm/backend.ts';
import { tallySchema } from '../../platform/llm/conversation/budget.ts';
import { effortSchema } from '../../platform/llm/conversation/effort.ts';
import { failureSchema } from '../../platform/llm/conversation/failure.ts';
import { amountsSchema } from '../../platform/llm/conversation/limits.ts';
import { scopeSchema } from '../snapshot/selection.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';

export const runIdSchema = z.string().regex(/^\d{8}-\d{6}-[0-9a-f]{6}$/);

const position = z.int().min(0);
export const spanSchema = z.object({ start: position, end: position });
export const cutSchema = z.object({ start: position, end: position, placeholder: z.enum(['...', '…']) });

/** `rows` count among the partition's own rows, from 0, so that the plan holds wherever they lie in another diff. */
const editSchema = z.object({
  form: z.enum(['remove', 'fold', 'elide']),
  reason: z.string(),
  rows: z.array(spanSchema),
  cuts: z.array(cutSchema).optional(),
});

const planSchema = z.object({
  edits: z.array(editSchema),
  /** It leaves none of its partition's changed lines to read, or next to none. */
  foldsAll: z.boolean(),
  summary: z.string().nullable(),
  repairs: z.array(z.string()),
  /** The reads and searches that it rests on, each with a digest of what was found. */
  consulted: z.array(z.object({ tool: z.string(), about: z.string(), input: z.unknown(), digest: z.string() })),
});
export type StoredPlan = z.infer<typeof planSchema>;

const partitionSchema = z.object({
  pieces: z.array(z.object({ path: z.string(), digest: z.string(), span: spanSchema })),
  /** The diff lines of its rows, in the order in which a plan counts them. */
  rows: z.array(spanSchema),
  changedLines: z.number(),
  state: z.enum(['waiting', 'running', 'accepted', 'fallback', 'unfinished']),
  delivery: z.enum(['fresh', 'cache', 'resumed']),
  /** Why no earlier plan could be used. */
  miss: z.string().nullable(),
  ...effortSchema.shape,
  plan: planSchema.nullable(),
  failure: failureSchema.nullable(),
});
export type PartitionRecord = z.infer<typeof partitionSchema>;

export const runSchema = z.object({
  id: runIdSchema,
  /** A run that is found `running` with nobody running it was killed. */
  state: z.enum(['running', 'complete', 'partial', 'cancelled']),
  startedAt: z.number(),
  updatedAt: z.number(),
  pid: z.int().positive(),
  /** Git's common directory, for a store that serves several repositories. Null for a patch. */
  repository: z.string().nullable(),
  snapshot: snapshotIdSchema,
  scope: scopeSchema,
  settings: settingsSchema,
  route: routeSchema,
  abilities: abilitiesSchema,
  /** A digest of the rubric, the tools and the version of their rules. */
  policy: z.string(),
  question: z.string().nullable(),
  neverSend: z.array(z.string()),
  withheld: z.array(z.object({ path: z.string(), why: z.string() })),
  resumes: runIdSchema.nullable(),
  limits: amountsSchema,
  /** With what the runs that it resumes had spent. */
  spent: amountsSchema,
  tally: tallySchema,
  partitions: z.array(partitionSchema),
});
export type RunRecord = z.infer<typeof runSchema>;

/** Who was asked, and what. */
export type Asking = Pick<RunRecord, 'route' | 'policy' | 'question'>;
