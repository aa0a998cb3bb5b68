// A pull request's threads, as they are kept beside the reviewer's own comments and joined with them.
import * as z from 'zod';
import { buildThreads, topicSchema, type CommentEvent, type Thread } from './comments.ts';

export const FORGE_ID_PREFIX = 'forge-';

export const forgeCopySchema = z.object({
  pull: z.string(),
  threads: z.array(
    z.object({
      id: z.string(),
      topic: topicSchema,
      forge: z.object({ id: z.string(), resolved: z.boolean(), outdated: z.boolean() }),
      comments: z.array(z.object({ id: z.string(), author: z.string(), body: z.string(), at: z.number() })),
    }),
  ),
  /** When each local comment was posted. */
  posted: z.record(z.string(), z.number()),
  /** The local comments and events that the forge's threads now stand for. */
  replaced: z.array(z.string()),
});
export type ForgeCopy = z.infer<typeof forgeCopySchema>;

/** What is local comes after what the forge has, since it is a draft. */
export function joinThreads(events: ReadonlyMap<string, CommentEvent>, copies: readonly ForgeCopy[]): Thread[] {
  const replaced = new Set(copies.flatMap((copy) => copy.replaced));
  const posted = new Map(copies.flatMap((copy) => Object.entries(copy.posted)));
  const local = [...events].flatMap(([name, stored]) => {
    // While an answer is lost a posted comment can still be edited, and the new text is then a draft of its own.
    const isLate = stored.kind === 'edit' && stored.at > (posted.get(stored.comment) ?? Infinity);
    const event = isLate ? { ...stored, comment: `${stored.comment}-edited`, was: undefined } : stored;
    const id = event.kind === 'resolve' ? name : event.kind === 'open' ? event.thread : event.comment;
    return replaced.has(id) ? [] : event;
  });
  const shared = copies.flatMap(({ threads }) =>
    threads.map(({ comments, ...thread }) => ({
      ...thread,
      resolved: thread.forge.resolved,
      comments: comments.map((comment) => ({ ...comment, id: FORGE_ID_PREFIX + comment.id, edited: false })),
    })),
  );
  return buildThreads(local, shared).map((thread) => ({
    ...thread,
    comments: thread.comments.map((comment) => (posted.has(comment.id) ? { ...comment, isPosted: true } : comment)),
  }));
}
