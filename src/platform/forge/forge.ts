// What Abridge needs of a forge, in words that belong to none. Every text in it is untrusted.
import * as z from 'zod';
import { Refusal } from '../../core/common/errors.ts';
import type { Diff, Side } from '../../core/diff/model.ts';

/** A repository on a forge. `host` is as in a link, with its port if it has one. */
export interface Project {
  readonly host: string;
  readonly owner: string;
  readonly name: string;
}

export const commitIdSchema = z.string().regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/);
const sideSchema = z.enum(['old', 'new']);
const written = { id: z.string(), author: z.string(), body: z.string(), at: z.number() };
const spanSchema = z.object({ start: z.int().min(1), end: z.int().min(1) });

const threadSchema = z.object({
  /** That of its first comment. */
  id: z.string(),
  /** What the forge resolves it by. Null if the forge did not say, and then `resolved` is not known either. */
  key: z.string().nullable(),
  /** The review that it was opened in. */
  review: z.string().nullable(),
  path: z.string(),
  side: sideSchema,
  /** Where it was written. `lines` is null for a whole file, and `hunk` ends with the last of them. */
  original: z.object({ commit: z.string(), lines: spanSchema.nullable(), hunk: z.string() }),
  /** Where the forge has it at the head. */
  lines: spanSchema.nullable(),
  outdated: z.boolean(),
  resolved: z.boolean(),
  comments: z.array(z.object(written)).min(1),
});
export type ForgeThread = z.infer<typeof threadSchema>;

export const verdictSchema = z.enum(['comment', 'approve', 'request-changes']);
export type Verdict = z.infer<typeof verdictSchema>;

const reviewSchema = z.object({
  ...written,
  key: z.string(),
  state: z.enum([...verdictSchema.options, 'pending', 'dismissed']),
  commit: commitIdSchema.nullable(),
});
export type ForgeReview = z.infer<typeof reviewSchema>;

export const pullRequestSchema = z.object({
  number: z.int(),
  key: z.string(),
  title: z.string(),
  description: z.string(),
  author: z.string(),
  state: z.enum(['open', 'draft', 'merged', 'closed']),
  base: z.object({ branch: z.string(), commit: commitIdSchema }),
  head: z.object({ branch: z.string(), commit: commitIdSchema, label: z.string() }),
  checks: z.array(z.object({ name: z.string(), state: z.enum(['passed', 'failed', 'running', 'skipped']) })),
  threads: z.array(threadSchema),
  reviews: z.array(reviewSchema),
  /** The comments that are on no line and in no review. */
  conversation: z.array(z.object(written)),
  /** Who is signed in. */
  viewer: z.string().nullable(),
  /** Sentences about what could not be read. */
  gaps: z.array(z.string()),
});
export type PullRequest = z.infer<typeof pullRequestSchema>;

export interface ListedPull {
  readonly number: number;
  readonly title: string;
  readonly author: string;
}

export interface LinePlace {
  readonly side: Side;
  readonly line: number;
}

export interface InlineComment {
  readonly path: string;
  readonly start?: LinePlace;
  readonly end: LinePlace;
  readonly body: string;
}

export interface NewReview {
  readonly verdict: Verdict;
  readonly commit: string;
  readonly body: string;
  readonly comments: readonly InlineComment[];
}

export interface PendingComment {
  readonly path: string;
  readonly line: number | undefined;
  readonly body: string;
}

export interface Forge {
  readonly isSignedIn: boolean;
  listWaiting(): Promise<ListedPull[]>;
  listForBranch(owner: string, branch: string): Promise<ListedPull[]>;
  readHead(number: number): Promise<string>;
  read(number: number): Promise<PullRequest>;
  /** The forge's own diff. A file that is too large for it has no hunks. */
  readDiff(number: number): Promise<Diff>;
  listPendingComments(number: number, review: ForgeReview): Promise<PendingComment[]>;
  /** With `pending`, the review that the user began on the forge is completed, since there can be only one. */
  submit(number: number, review: NewReview, pending?: ForgeReview): Promise<void>;
  reply(number: number, thread: string, body: string): Promise<void>;
  resolve(threadKey: string, resolved: boolean): Promise<void>;
  markViewed(pullKey: string, paths: readonly string[]): Promise<void>;
}

/** `unanswered` means that the forge may or may not have acted on the request. */
export class ForgeError extends Refusal {
  constructor(
    readonly kind: 'sign-in' | 'refused' | 'unanswered',
    message: string,
  ) {
    super(kind === 'sign-in' ? 'auth_unconfirmed' : 'provider_failure', message);
  }
}
