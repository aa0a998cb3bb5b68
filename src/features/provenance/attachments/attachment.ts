// What is stored for an attached file: a transcript's path, or a bounded summary of results.
import * as z from 'zod';
import { count, formatNumber } from '../../../core/common/words.ts';
import { shortenCommitId } from '../../../platform/git/refs.ts';
import type { Capture } from '../../snapshot/capture.ts';
import { labelExcerpt } from '../sources/excerpts.ts';

export const commitIdSchema = z.string().regex(/^[0-9a-f]{7,64}$/);
const resultSchema = z.enum(['passed', 'failed', 'unknown']);
export type CheckResult = z.infer<typeof resultSchema>;

const testsSchema = z.object({
  kind: z.literal('tests'),
  commit: commitIdSchema,
  /** Whether the file names the commit, or the user did. With `snapshot`, `commit` is the id of uncommitted work. */
  namedBy: z.enum(['file', 'user', 'snapshot']),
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
export type TestResults = z.infer<typeof testsSchema>;
export type PullRequestResults = z.infer<typeof pullRequestSchema>;

/** Results as parsed from a file, which may not name their commit. */
export type ParsedResults<T> = Omit<T, 'commit' | 'namedBy'> & { readonly commit: string | undefined };

export const shorten = (text: string): string => labelExcerpt(text, 200);

/** Returns null for the year 1, which GitHub uses to mean "not yet". */
export function parseTime(text: string | null | undefined): number | null {
  const at = Date.parse(text ?? '');
  return at > 0 ? at : null;
}

export function summarizeTests({ passed, failed }: Pick<TestResults, 'passed' | 'failed'>): CheckResult {
  return failed > 0 ? 'failed' : passed > 0 ? 'passed' : 'unknown';
}

export function isSameCommit(named: string, commit: string): boolean {
  return named !== '' && commit.startsWith(named);
}

/** Returns "for 1a2b3c4d", with a warning if that commit is not the one under review. */
export function describeCommit(commit: string, head: string): string {
  return `for ${shortenCommitId(commit)}${isSameCommit(commit, head) ? '' : ', which is not the head of this change'}`;
}

export function describeTested({ commit, namedBy }: TestResults | PullRequestResults, head: string): string {
  if (namedBy !== 'snapshot') return describeCommit(commit, head);
  return commit === head ? 'for this snapshot' : 'for another snapshot than this';
}

/** Returns what results have to be for, if they are to speak for the change: its head, or else the snapshot itself. */
export function getHeadId({ scope, snapshot }: Capture): string {
  return scope.head?.commit ?? snapshot.id;
}

function describeTests({ passed, failed, skipped }: TestResults): string {
  const parts = Object.entries({ failed, passed, skipped }).flatMap(([word, amount]) =>
    amount > 0 ? `${formatNumber(amount)} ${word}` : [],
  );
  return `Tests: ${parts.join(', ') || 'none ran'}`;
}

export function describeResults(results: TestResults | PullRequestResults, head: string): string {
  if (results.kind === 'tests') return `${describeTests(results)}, ${describeTested(results, head)}`;
  const { number, checks, reviews, commit } = results;
  const failed = checks.filter(({ result }) => result === 'failed').length;
  const held = `${count(checks.length, 'check')}${failed > 0 ? ` (${failed} failed)` : ''} and ${count(reviews.length, 'review')}`;
  return `Pull request${number === null ? '' : ` #${number}`}: ${held}, ${describeCommit(commit, head)}`;
}
