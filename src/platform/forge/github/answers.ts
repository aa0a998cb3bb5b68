// What GitHub's REST API answers, and the same in the forge's own words.
import * as z from 'zod';
import { groupBy } from '../../../core/common/collections.ts';
import type { Span } from '../../../core/diff/model.ts';
import { commitIdSchema, type ForgeReview, type ForgeThread, type ListedPull, type PullRequest } from '../forge.ts';

const id = z.union([z.number(), z.bigint()]).transform(String);
const text = z
  .string()
  .nullish()
  .transform((value) => value?.replaceAll('\r\n', '\n') ?? '');
const time = text.transform((value) => Date.parse(value) || 0);
const line = z.int().min(1).nullish().catch(null);
/** GitHub calls a deleted account `ghost`. */
const user = z
  .object({ login: z.string() })
  .nullish()
  .transform((value) => value?.login ?? 'ghost');

export const viewerSchema = user;

export const listedSchema = z
  .object({ number: z.int(), title: text, user })
  .transform(({ user: author, ...rest }): ListedPull => ({ ...rest, author }));

export const pullSchema = z
  .object({
    number: z.int(),
    node_id: z.string(),
    title: text,
    body: text,
    user,
    state: z.enum(['open', 'closed']),
    draft: z.boolean().optional(),
    merged_at: z.string().nullish(),
    base: z.object({ ref: z.string(), sha: commitIdSchema, label: text }),
    head: z.object({ ref: z.string(), sha: commitIdSchema, label: text }),
  })
  .transform(({ number, node_id: key, title, body, user: author, state, draft, merged_at: mergedAt, base, head }) => {
    const isFromFork = head.label !== '' && head.label.split(':')[0] !== base.label.split(':')[0];
    return {
      number,
      key,
      title,
      description: body,
      author,
      state: mergedAt ? 'merged' : state === 'open' && draft ? 'draft' : state,
      base: { branch: base.ref, commit: base.sha },
      head: { branch: head.ref, commit: head.sha, label: isFromFork ? head.label : head.ref },
    } satisfies Partial<PullRequest>;
  });

const REVIEW_STATES: Readonly<Record<string, ForgeReview['state']>> = {
  APPROVED: 'approve',
  CHANGES_REQUESTED: 'request-changes',
  PENDING: 'pending',
  DISMISSED: 'dismissed',
};

export const reviewSchema = z
  .object({
    id,
    node_id: z.string(),
    user,
    body: text,
    state: z.string(),
    commit_id: commitIdSchema.nullish(),
    submitted_at: time,
  })
  .transform((review): ForgeReview => ({
    id: review.id,
    key: review.node_id,
    author: review.user,
    body: review.body,
    at: review.submitted_at,
    state: REVIEW_STATES[review.state] ?? 'comment',
    commit: review.commit_id ?? null,
  }));

export const remarkSchema = z
  .object({ id, user, body: text, created_at: time })
  .transform((remark) => ({ id: remark.id, author: remark.user, body: remark.body, at: remark.created_at }));

type Check = PullRequest['checks'][number];
const CHECK_STATES: Readonly<Record<string, Check['state']>> = {
  success: 'passed',
  neutral: 'skipped',
  skipped: 'skipped',
  pending: 'running',
};

export const checkRunSchema = z
  .object({ name: z.string(), conclusion: z.string().nullish() })
  .transform(({ name, conclusion }): Check => ({ name, state: CHECK_STATES[conclusion ?? 'pending'] ?? 'failed' }));

export const statusSchema = z
  .object({ context: z.string(), state: z.string() })
  .transform(({ context, state }): Check => ({ name: context, state: CHECK_STATES[state] ?? 'failed' }));

export const fileSchema = z.object({ filename: z.string(), patch: z.string().nullish() });

/** Until its review is submitted, a comment may have no line number. */
export const pendingCommentSchema = z
  .object({ path: z.string(), body: text, line, diff_hunk: text })
  .transform(({ diff_hunk: hunk, ...comment }) => ({
    ...comment,
    line: comment.line ?? findLastLine(hunk, findLastSide(hunk)),
  }));

export const commentSchema = z.object({
  id,
  in_reply_to_id: id.nullish(),
  pull_request_review_id: id.nullish(),
  user,
  body: text,
  created_at: time,
  path: z.string(),
  diff_hunk: z.string(),
  original_commit_id: z.string(),
  side: z.string().nullish(),
  start_side: z.string().nullish(),
  subject_type: z.string().nullish(),
  line,
  start_line: line,
  original_line: line,
  original_start_line: line,
});
type LineComment = z.infer<typeof commentSchema>;

/** A reply names its thread's first comment. If that one was deleted, the oldest reply takes its place. */
export function toThreads(comments: readonly LineComment[]): ForgeThread[] {
  const oldestFirst = comments.toSorted((a, b) => a.created_at - b.created_at);
  return [...groupBy(oldestFirst, (comment) => comment.in_reply_to_id ?? comment.id).values()].map((group) => {
    const [first] = group;
    const side = first.side ? (first.side === 'LEFT' ? 'old' : 'new') : findLastSide(first.diff_hunk);
    const isOnFile = first.subject_type === 'file';
    // A range that starts on the other side has no first line on this one.
    const isOneSided = (first.start_side ?? first.side) === first.side;
    const toSpan = (start?: number | null, end?: number | null): Span | null =>
      end && !isOnFile ? { start: (isOneSided && start && start < end ? start : null) ?? end, end } : null;
    const lines = toSpan(first.start_line, first.line);
    const originalLines = toSpan(first.original_start_line, first.original_line ?? findLastLine(first.diff_hunk, side));
    return {
      id: first.id,
      key: null,
      review: first.pull_request_review_id ?? null,
      path: first.path,
      side,
      original: { commit: first.original_commit_id, lines: originalLines ?? lines, hunk: first.diff_hunk },
      lines,
      outdated: !lines && !isOnFile,
      resolved: false,
      comments: group.map((each) => ({ id: each.id, author: each.user, body: each.body, at: each.created_at })),
    };
  });
}

function findLastSide(hunk: string): 'old' | 'new' {
  return /\n-.*$/.test(hunk) ? 'old' : 'new';
}

/** Old comments have no line numbers, but a hunk always ends with the line that was commented on. */
function findLastLine(hunk: string, side: 'old' | 'new'): number | undefined {
  const [header = '', ...rows] = hunk.split('\n');
  const first = (side === 'old' ? /^@@ -(\d+)/ : /^@@ \S+ \+(\d+)/).exec(header)?.[1];
  const own = rows.filter((row) => !row.startsWith(side === 'old' ? '+' : '-') && !row.startsWith('\\'));
  return first === undefined ? undefined : Number(first) + own.length - 1;
}
