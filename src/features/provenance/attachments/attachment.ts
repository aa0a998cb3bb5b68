// What is kept of an attached file: a transcript's path, or a bounded summary of results.
import * as z from 'zod';
import { truncate } from '../../../core/common/words.ts';
import { maskSecrets } from '../../../core/secrets/find.ts';

export const MAX_FAILURES = 20;
export const MAX_CHECKS = 100;
export const MAX_REVIEWS = 50;
export const MAX_COMMITS = 250;

export const commitIdSchema = z.string().regex(/^[0-9a-f]{7,64}$/);
const resultSchema = z.enum(['passed', 'failed', 'unknown']);
export type Result = z.infer<typeof resultSchema>;

const testsSchema = z.object({
  kind: z.literal('tests'),
  commit: commitIdSchema,
  /** Whether the file names the commit, or the user did. */
  namedBy: z.enum(['file', 'user']),
  at: z.number().nullable(),
  passed: z.number(),
  failed: z.number(),
  skipped: z.number(),
  /** The names of the first few that failed. */
  failures: z.array(z.string()),
});

const verdictSchema = z.object({
  name: z.string(),
  state: z.string(),
  result: resultSchema,
  at: z.number().nullable(),
});
const pullRequestSchema = z.object({
  kind: z.literal('pull-request'),
  commit: commitIdSchema,
  namedBy: z.enum(['file', 'user']),
  number: z.number().nullable(),
  title: z.string(),
  commits: z.array(commitIdSchema),
  checks: z.array(verdictSchema),
  /** A review is of the commit that its writer saw, which may not be the latest. */
  reviews: z.array(verdictSchema.extend({ commit: commitIdSchema.nullable() })),
});

export const attachmentSchema = z.object({
  /** The review that it was attached in. */
  subject: z.string(),
  file: z.string(),
  content: z.discriminatedUnion('kind', [z.object({ kind: z.literal('transcript') }), testsSchema, pullRequestSchema]),
});
export type Attachment = z.infer<typeof attachmentSchema>;
export type Tests = z.infer<typeof testsSchema>;
export type PullRequest = z.infer<typeof pullRequestSchema>;

/** As a file gives it, before its commit is settled. */
export type Unsettled<T> = Omit<T, 'commit' | 'namedBy'> & { readonly commit: string | undefined };

export function bounded(text: string): string {
  return truncate(maskSecrets(text.slice(0, 2000)).replace(/\s+/g, ' ').trim(), 200);
}

/** GitHub gives the year 1 for "not yet". */
export function timeIn(text: string | null | undefined): number | null {
  const at = Date.parse(text ?? '');
  return at > 0 ? at : null;
}

export function resultOfTests({ passed, failed }: Pick<Tests, 'passed' | 'failed'>): Result {
  return failed > 0 ? 'failed' : passed > 0 ? 'passed' : 'unknown';
}
