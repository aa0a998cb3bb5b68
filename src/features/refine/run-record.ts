// The stored forms of a run. `abridge.run/1` is all that it asked, spent and got, and is the source of the receipt,
// of reuse and of resuming. `abridge.witness/2` is its replay record.
import * as z from 'zod';
import { noteSchema } from '../../core/common/errors.ts';
import { settingsSchema } from '../../core/fold/settings.ts';
import { authorSchema, formSchema, remarkKindSchema } from '../../core/plan/plan.ts';
import { factsSchema } from '../../core/reading/facts.ts';
import { findingSchema } from '../../core/reading/folds.ts';
import { abilitiesSchema, routeSchema } from '../../platform/llm/backend.ts';
import { tallySchema } from '../../platform/llm/conversation/budget.ts';
import { effortSchema } from '../../platform/llm/conversation/caller.ts';
import { failureSchema } from '../../platform/llm/conversation/failure.ts';
import { amountsSchema } from '../../platform/llm/conversation/limits.ts';
import { scopeSchema } from '../snapshot/selection.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';

export const runIdSchema = z.string().regex(/^\d{8}-\d{6}-[0-9a-f]{6}$/);

const position = z.int().min(0);
export const spanSchema = z.object({ start: position, end: position });
export const cutSchema = z.object({ start: position, end: position, placeholder: z.enum(['...', '…']) });

/** `rows` index the partition's own rows, from 0, so that the plan holds wherever they lie in another diff. */
const editSchema = z.object({
  form: z.enum(['remove', 'fold', 'elide']),
  reason: z.string(),
  rows: z.array(spanSchema),
  cuts: z.array(cutSchema).optional(),
  examples: z.array(spanSchema).optional(),
});

const planSchema = z.object({
  edits: z.array(editSchema),
  /** The plan leaves none, or next to none, of its partition's changed lines to read. */
  foldsAll: z.boolean(),
  summary: z.string().nullable(),
  notes: z.array(z.object({ row: position, text: z.string() })).optional(),
  chapters: z.array(z.object({ title: z.string(), summary: z.string(), rows: z.array(spanSchema) })).optional(),
  unfolded: z.array(position).optional(),
  repairs: z.array(z.string()),
  /** The reads and searches that the plan depends on, each with a digest of its result. */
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

/** `sections` count the chapters of all the plans in turn, from 1. `key` is a digest of what the model was asked. */
const outlineSchema = z.object({
  key: z.string(),
  summary: z.string(),
  chapters: z.array(z.object({ title: z.string(), summary: z.string(), sections: z.array(z.int()) })),
});
export type Outline = z.infer<typeof outlineSchema>;

export const runSchema = z.object({
  id: runIdSchema,
  /** A run that is stored as `running` but has no live process was killed. */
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
  /** It includes what the resumed runs had spent. */
  spent: amountsSchema,
  tally: tallySchema,
  partitions: z.array(partitionSchema),
  outline: outlineSchema.optional(),
  outlineFailure: failureSchema.optional(),
});
export type RunRecord = z.infer<typeof runSchema>;

/** Which model was asked, and what. A plan is reused only between runs that agree on all of this. */
export type RunIdentity = Pick<RunRecord, 'route' | 'policy' | 'question'>;

const line = z.int();
const links = z
  .array(z.object({ label: z.string(), line }))
  .readonly()
  .optional();
const omissionSchema = z.object({
  id: z.string(),
  by: authorSchema,
  reason: z.string(),
  detail: z.string().optional(),
  mechanical: z.boolean(),
  form: formSchema,
  cuts: z.array(cutSchema).optional(),
  links,
  file: z.int(),
  spans: z.array(spanSchema),
  added: z.int(),
  removed: z.int(),
  context: z.int(),
});
/** What the compiler made of a run's plans. With the snapshot it gives the same text again, even if the rules have changed. */
export const replaySchema = z.object({
  /** A digest of the reading diff's text. Null where the text is now laid out in another way. */
  text: z.string().nullable(),
  notes: z.array(noteSchema),
  elapsedMs: z.number(),
  omissions: z.array(omissionSchema),
  remarks: z.array(z.object({ line, kind: remarkKindSchema, text: z.string(), links })),
  restored: z.array(z.object({ guard: z.string(), by: authorSchema, line })),
  symbols: z.array(z.tuple([line, z.string().nullable()])),
  moves: z.array(z.object({ from: line, to: line, fromEnd: line, toEnd: line, lines: z.int() })),
  order: z.array(z.int()),
  findings: z.array(findingSchema),
  facts: factsSchema.optional(),
  kept: z.array(line),
  parsedFiles: z.int(),
  unparsed: z.array(z.object({ path: z.string(), why: z.enum(['no source', 'too complex', 'parse error']) })),
});
