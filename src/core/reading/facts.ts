// What syntax says about a change as a whole. Outside text in it is not yet escaped.
import * as z from 'zod';
import { authorSchema } from '../plan/plan.ts';

/** An index into the diff's files, and a diff line. The line is null for a fact about the whole file. */
const place = { file: z.int(), line: z.int().nullable() };

const parameterSchema = z.object({ name: z.string(), isOptional: z.boolean(), isRest: z.boolean() });
export type Parameter = z.infer<typeof parameterSchema>;

const declarationSchema = z.object({
  ...place,
  /** The first and last diff line that it changes. */
  extent: z.tuple([z.int(), z.int()]),
  /** Qualified, as in `Order.total`. */
  name: z.string(),
  kind: z.enum(['function', 'type', 'value']),
  change: z.enum(['added', 'removed', 'renamed', 'moved', 'signature', 'body']),
  isPublic: z.boolean(),
  /** Its earlier name, if it was renamed. */
  oldName: z.string().optional(),
  /** The index of the file that it moved from. */
  oldFile: z.int().optional(),
  /** How its signature, fields or value differ, such as "charge(order, +currency)". */
  difference: z.string().optional(),
  /** Set if a call that fitted before may no longer. */
  parameters: z.object({ old: z.array(parameterSchema), new: z.array(parameterSchema) }).optional(),
  /** Its changed lines of code that are not proved to be noise. */
  size: z.int(),
  /** The changed tests that mention it. */
  tests: z.array(z.string()),
});
export type ChangedDeclaration = z.infer<typeof declarationSchema>;

/** A fact that `leads` comes before the changed signatures. */
const factSchema = z.object({ ...place, text: z.string(), leads: z.boolean().optional() });
export type Fact = z.infer<typeof factSchema>;

const testSchema = z.object({ ...place, name: z.string(), change: z.enum(['new', 'changed', 'removed']) });
export type ChangedTest = z.infer<typeof testSchema>;

const chapterSchema = z.object({
  title: z.string(),
  /** Set if a plan or a model wrote it. */
  by: authorSchema.optional(),
  summary: z.string().optional(),
  kind: z.enum(['code', 'tests', 'configuration', 'docs', 'mechanical']),
  /** In reading order: the index of a file, and those of its hunks if another chapter has the rest. */
  parts: z.array(z.object({ file: z.int(), hunks: z.array(z.int()).optional() })),
});
export type Chapter = z.infer<typeof chapterSchema>;

export const factsSchema = z.object({
  declarations: z.array(declarationSchema),
  /** Routes, flags, variables of the environment, migrations, dependencies and keys of configuration, in that order. */
  surface: z.array(factSchema),
  tests: z.array(testSchema),
  mechanical: z.array(factSchema),
  /** Each hunk is in exactly one. */
  chapters: z.array(chapterSchema),
  summary: z.object({ text: z.string(), by: authorSchema }).optional(),
});
export type ChangeFacts = z.infer<typeof factsSchema>;

export function noFacts(order: readonly number[]): ChangeFacts {
  const chapters: Chapter[] =
    order.length > 0 ? [{ title: 'The change', kind: 'code', parts: order.map((file) => ({ file })) }] : [];
  return { declarations: [], surface: [], tests: [], mechanical: [], chapters };
}

/** Returns "total" for `Order.total`. */
export function lastName(name: string): string {
  return name.replace(/^.*(?:\.|::)/, '');
}
