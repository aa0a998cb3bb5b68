// A pull request's threads, as they are kept beside the reviewer's own comments and joined with them.
import * as z from 'zod';
import { buildThreads, topicSchema, type CommentEvent, type Thread } from './comments.ts';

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
  /** The local comments that have been posted. */
  posted: z.array(z.string()),
  /** The local comments and events that the forge's threads now stand for. */
  replaced: z.array(z.string()),
});
export type ForgeCopy = z.infer<typeof forgeCopySchema>;

/** What is local comes after what the forge has, since it is a draft. */
export function joinThreads(events: ReadonlyMap<string, CommentEvent>, copies: readonly ForgeCopy[]): Thread[] {
  const replaced = new Set(copies.flatMap((copy) => copy.replaced));
  const posted = new Set(copies.flatMap((copy) => copy.posted));
  const local = [...events].flatMap(([name, event]) => {
    const id = event.kind === 'resolve' ? name : event.kind === 'open' ? event.thread : event.comment;
    return replaced.has(id) ? [] : event;
  });
  const shared = copies.flatMap(({ threads }) =>
    threads.map(({ comments, ...thread }) => ({
      ...thread,
      resolved: thread.forge.resolved,
      comments: comments.map((comment) => ({ ...comment, id: `forge-${comment.id}`, edited: false })),
    })),
  );
  return buildThreads(local, shared).map((thread) => ({
    ...thread,
    comments: thread.comments.map((comment) => (posted.has(comment.id) ? { ...comment, isPosted: true } : comment)),
  }));
}
