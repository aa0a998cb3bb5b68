// The record of what was posted. A post is recorded before it is sent, so that after a lost answer it can be looked for.
import path from 'node:path';
import * as z from 'zod';
import { Refusal } from '../../core/common/errors.ts';
import { verdictSchema } from '../../platform/forge/forge.ts';
import { createTimedName, Ledger } from '../../platform/store/ledger.ts';
import { listReviewFolders } from '../review/ledgers.ts';
import type { Capture } from '../snapshot/capture.ts';
import { toPullKey, type StoredPull } from '../snapshot/pull-requests.ts';

/** Some of a local thread's comments, as one text. */
const partSchema = z.object({
  thread: z.string(),
  comments: z.array(z.string()),
  body: z.string(),
  /** The file that it opens a thread in, or the forge's thread that it answers. With neither, it is in a review's body. */
  path: z.string().optional(),
  replyTo: z.string().optional(),
  /** The id of the forge's copy, once that has been found. */
  twin: z.string().optional(),
});
export type PostPart = z.infer<typeof partSchema>;

const postSchema = z.object({
  at: z.number(),
  isConfirmed: z.boolean(),
  /** It arrived, but its answer was lost, and the user has not been told since. */
  isUnreported: z.boolean().optional(),
  /** The ids of the submitted reviews, or of a thread's comments, that were there before. */
  known: z.array(z.string()),
  review: z.object({ verdict: verdictSchema, commit: z.string(), body: z.string() }).optional(),
  parts: z.array(partSchema),
  /** The local events that resolved or reopened a thread. */
  events: z.array(z.string()),
});
export type Post = z.infer<typeof postSchema>;
export type NewPost = Omit<Post, 'at' | 'isConfirmed'>;

export class Posts {
  private readonly ledger: Ledger<Post>;

  constructor(capture: Capture, url: string, env: NodeJS.ProcessEnv) {
    const folders = listReviewFolders(capture, env).map((folder) => path.join(folder, 'posts', toPullKey(url)));
    this.ledger = new Ledger(folders, { name: 'post', version: 1, schema: postSchema });
  }

  /** Returns the posts that have reached the forge, also those whose answer was lost, and finds their parts there. */
  async settle(pull: StoredPull): Promise<Post[]> {
    const all = [...(await this.ledger.read()).values].filter(([, post]) => post.isConfirmed || isOnForge(post, pull));
    const taken = new Set(all.flatMap(([, { parts }]) => parts.map(({ twin }) => twin)));
    const landed: Post[] = [];
    for (const [name, post] of all) {
      const parts = post.parts.map((part) => {
        const twin = part.twin ?? findTwin(post, part, pull, taken);
        taken.add(twin);
        return twin === part.twin ? part : { ...part, twin };
      });
      const settled = { ...post, parts, ...(!post.isConfirmed && { isUnreported: true }) };
      landed.push(settled);
      if (!post.isConfirmed || parts.some((part, at) => part !== post.parts[at])) await this.confirm(name, settled);
    }
    return landed.sort((a, b) => a.at - b.at);
  }

  async markReported(): Promise<void> {
    for (const [name, { isUnreported, ...post }] of (await this.ledger.read()).values)
      if (isUnreported) await this.confirm(name, post);
  }

  async requireReadable(): Promise<void> {
    const [problem] = (await this.ledger.read()).problems;
    if (problem) throw new Refusal('artifact_invalid', `What was posted before is not known: ${problem} Move it away.`);
  }

  /** Records the post, sends it, and records that it arrived. */
  async send(post: NewPost, send: () => Promise<void>, isLost: (error: unknown) => boolean): Promise<void> {
    const name = createTimedName();
    const unconfirmed = { ...post, at: Date.now(), isConfirmed: false };
    await this.ledger.add(name, unconfirmed);
    await send().catch(async (error: unknown) => {
      if (!isLost(error)) await this.ledger.remove(name);
      throw error;
    });
    await this.confirm(name, unconfirmed);
  }

  async record(events: readonly string[]): Promise<void> {
    await this.ledger.add(createTimedName(), {
      at: Date.now(),
      isConfirmed: true,
      known: [],
      parts: [],
      events: [...events],
    });
  }

  private async confirm(name: string, post: Post): Promise<void> {
    await this.ledger.add(createTimedName(), { ...post, isConfirmed: true });
    await this.ledger.remove(name);
  }
}

export function isOnForge(post: NewPost, pull: StoredPull): boolean {
  const { review, known, parts } = post;
  const hasReview = pull.reviews.some(
    ({ id, author, state, body }) =>
      !known.includes(id) &&
      author === (pull.viewer ?? author) &&
      (state === review?.verdict || state === 'dismissed') &&
      isSameText(body, review?.body ?? ''),
  );
  return (!review || hasReview) && parts.every((part) => !(part.path ?? part.replyTo) || findTwin(post, part, pull));
}

/** Returns the id of the forge's copy of a part. `taken` holds the comments that are other parts' copies. */
function findTwin(
  post: NewPost,
  { path: file, replyTo, body }: PostPart,
  { threads, viewer }: StoredPull,
  taken: ReadonlySet<string | undefined> = new Set(),
): string | undefined {
  for (const thread of threads) {
    const isNewThread = thread.path === file && !post.known.includes(thread.review ?? '');
    const candidates = thread.id === replyTo ? thread.comments : thread.comments.slice(0, Number(isNewThread));
    const twin = candidates.find(
      ({ id, author, body: text }) =>
        !taken.has(id) && !post.known.includes(id) && author === (viewer ?? author) && isSameText(text, body),
    );
    if (twin) return twin.id;
  }
  return undefined;
}

/** GitHub may trim a text, and change its line ends. */
export function isSameText(one: string, other: string): boolean {
  const normalize = (text: string): string => text.replaceAll('\r\n', '\n').trim();
  return normalize(one) === normalize(other);
}
