// The JSON of `gh pr view`, with whichever fields were asked for. No review's or description's text is kept.
import * as z from 'zod';
import {
  commitIdSchema,
  parseTime,
  shorten,
  type CheckResult,
  type ParsedResults,
  type PullRequestResults,
} from './attachment.ts';

const MAX_CHECKS = 100;
const MAX_REVIEWS = 50;
const MAX_COMMITS = 250;

const text = z.string().nullish();
const commit = z.object({ oid: commitIdSchema });
/** A check run has a name, a status and a conclusion. A commit status has a context and a state. */
const checkSchema = z.object({
  name: text,
  context: text,
  workflowName: text,
  status: text,
  conclusion: text,
  state: text,
  completedAt: text,
  startedAt: text,
});
const reviewSchema = z.object({
  author: z.object({ login: text }).nullish(),
  state: z.string(),
  submittedAt: text,
  commit: commit.nullable().catch(null),
});
const viewSchema = z
  .object({
    number: z.int().positive().optional(),
    url: text,
    title: text,
    headRefOid: commitIdSchema.optional(),
    commits: z.array(commit).optional(),
    statusCheckRollup: z.array(checkSchema).nullish(),
    reviews: z.array(reviewSchema).nullish(),
    latestReviews: z.array(reviewSchema).nullish(),
  })
  .refine((view) =>
    [view.headRefOid, view.statusCheckRollup, view.reviews, view.latestReviews].some((field) => field !== undefined),
  );

function classifyState(state: string): CheckResult {
  if (/^(?:SUCCESS|APPROVED)$/i.test(state)) return 'passed';
  return /^(?:FAILURE|ERROR|TIMED_OUT|STARTUP_FAILURE|CHANGES_REQUESTED)$/i.test(state) ? 'failed' : 'unknown';
}

function createVerdict(
  name: string,
  state: string,
  at: string | null | undefined,
): PullRequestResults['checks'][number] {
  return {
    name: shorten(name),
    state: shorten(state).toLowerCase().replaceAll('_', ' '),
    result: classifyState(state),
    at: parseTime(at),
  };
}

/** Returns undefined for any other JSON. */
export function readPullRequest(json: unknown): ParsedResults<PullRequestResults> | undefined {
  const view = viewSchema.safeParse(json).data;
  if (!view) return undefined;
  const checks = (view.statusCheckRollup ?? []).map((check) =>
    createVerdict(
      [check.workflowName, check.name ?? check.context].filter(Boolean).join(' / ') || 'A check',
      check.conclusion || check.state || check.status || 'unknown',
      check.completedAt ?? check.startedAt,
    ),
  );
  const reviews = (view.reviews ?? view.latestReviews ?? []).slice(-MAX_REVIEWS).map((review) => ({
    ...createVerdict(review.author?.login ?? 'someone', review.state, review.submittedAt),
    commit: review.commit?.oid ?? null,
  }));
  return {
    kind: 'pull-request',
    commit: view.headRefOid,
    number: view.number ?? (Number(/\/pull\/(\d{1,9})/.exec(view.url ?? '')?.[1]) || null),
    title: shorten(view.title ?? ''),
    commits: (view.commits ?? []).slice(-MAX_COMMITS).map(({ oid }) => oid),
    // Failures come first, so that the limit never hides one.
    checks: checks.sort((a, b) => Number(b.result === 'failed') - Number(a.result === 'failed')).slice(0, MAX_CHECKS),
    reviews,
  };
}
