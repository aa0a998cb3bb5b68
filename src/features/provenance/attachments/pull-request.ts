// The JSON of `gh pr view`, with whichever fields were asked for. No review's or description's text is kept.
import * as z from 'zod';
import {
  bounded,
  commitIdSchema,
  MAX_CHECKS,
  MAX_COMMITS,
  MAX_REVIEWS,
  timeIn,
  type PullRequest,
  type Result,
  type Unsettled,
} from './attachment.ts';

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

function resultOf(state: string): Result {
  if (/^(?:SUCCESS|APPROVED)$/i.test(state)) return 'passed';
  return /^(?:FAILURE|ERROR|TIMED_OUT|STARTUP_FAILURE|CHANGES_REQUESTED)$/i.test(state) ? 'failed' : 'unknown';
}

function verdict(name: string, state: string, at: string | null | undefined): PullRequest['checks'][number] {
  return {
    name: bounded(name),
    state: bounded(state).toLowerCase().replaceAll('_', ' '),
    result: resultOf(state),
    at: timeIn(at),
  };
}

/** Undefined for any other JSON. */
export function readPullRequest(json: unknown): Unsettled<PullRequest> | undefined {
  const view = viewSchema.safeParse(json).data;
  if (!view) return undefined;
  const checks = (view.statusCheckRollup ?? []).map((check) =>
    verdict(
      [check.workflowName, check.name ?? check.context].filter(Boolean).join(' / ') || 'A check',
      check.conclusion || check.state || check.status || 'unknown',
      check.completedAt ?? check.startedAt,
    ),
  );
  const reviews = (view.reviews ?? view.latestReviews ?? []).slice(-MAX_REVIEWS).map((review) => ({
    ...verdict(review.author?.login ?? 'someone', review.state, review.submittedAt),
    commit: review.commit?.oid ?? null,
  }));
  return {
    kind: 'pull-request',
    commit: view.headRefOid,
    number: view.number ?? (Number(/\/pull\/(\d{1,9})/.exec(view.url ?? '')?.[1]) || null),
    title: bounded(view.title ?? ''),
    commits: (view.commits ?? []).slice(-MAX_COMMITS).map(({ oid }) => oid),
    // The limit must never be what hides a failure.
    checks: checks.sort((a, b) => Number(b.result === 'failed') - Number(a.result === 'failed')).slice(0, MAX_CHECKS),
    reviews,
  };
}
