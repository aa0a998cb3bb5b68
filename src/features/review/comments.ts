// Comments are stored as a log of events, so that two writers never overwrite each other.
import * as z from 'zod';
import { anchorSchema } from './anchor.ts';

export const MAX_COMMENT_LENGTH = 65_000;

/** What a thread is about. With no path it is the whole change, and with no lines the whole file. */
export const topicSchema = z.object({
  path: z.string().nullable(),
  lines: z.object({ side: z.enum(['old', 'new']), blob: z.string().nullable(), anchor: anchorSchema }).nullable(),
  /** The rows as the reviewer saw them, each with its +, - or space. */
  quote: z.array(z.string()),
  snapshot: z.string(),
  /** That snapshot had staged or working-tree changes. */
  uncommitted: z.boolean().optional(),
  /** That snapshot was of a pull request, so its code is on the forge. */
  onPull: z.boolean().optional(),
});
export type Topic = z.infer<typeof topicSchema>;

const common = { at: z.number(), thread: z.string() };
/** With neither `agent` nor `inEditor`, a person or a program wrote it with the command. */
const writerSchema = z.object({
  /** The name that the agent gave itself. */
  agent: z.string().optional(),
  inEditor: z.boolean().optional(),
  /** Why an agent's reply may not be all that it meant to say. */
  cutShort: z.string().optional(),
});
export type Writer = z.infer<typeof writerSchema>;
const written = { ...common, ...writerSchema.shape, body: z.string() };
/** The text that the writer started from. If it is not the stored one, they missed someone else's edit. */
const was = z.string().optional();
export const commentEventSchema = z.discriminatedUnion('kind', [
  /** A thread's first comment has the thread's id. */
  z.object({ ...written, kind: z.literal('open'), topic: topicSchema }),
  z.object({ ...written, kind: z.literal('reply'), comment: z.string() }),
  z.object({ ...written, kind: z.literal('edit'), comment: z.string(), was }),
  z.object({ ...common, kind: z.literal('delete'), comment: z.string(), was }),
  z.object({ ...common, kind: z.literal('resolve'), resolved: z.boolean() }),
]);
export type CommentEvent = z.infer<typeof commentEventSchema>;

export interface Comment extends Readonly<Writer> {
  readonly id: string;
  readonly body: string;
  readonly at: number;
  readonly edited: boolean;
  /** Who wrote it on the forge, if that is where it came from. */
  readonly author?: string;
  /** It was written here and has been posted, but the forge has no thread for it. */
  readonly isPosted?: boolean;
}

export interface Thread {
  readonly id: string;
  readonly topic: Topic;
  readonly resolved: boolean;
  readonly comments: readonly Comment[];
  /** The same thread on the forge, as it stands there. */
  readonly forge?: { readonly id: string; readonly resolved: boolean; readonly outdated: boolean };
}

interface ThreadDraft {
  topic?: Topic;
  resolved: boolean;
  readonly forge?: Thread['forge'];
  readonly comments: Map<string, Comment & { readonly deleted?: boolean }>;
}

/** A reply whose thread's first event cannot be read is kept, as a comment on the whole change. */
const NO_TOPIC: Topic = { path: null, lines: null, quote: [], snapshot: '' };

/** The events must be oldest first. They may go on with threads that began elsewhere. */
export function buildThreads(events: Iterable<CommentEvent>, begun: readonly Thread[] = []): Thread[] {
  const drafts = new Map<string, ThreadDraft>(
    begun.map((thread) => [
      thread.id,
      { ...thread, comments: new Map(thread.comments.map((each) => [each.id, each])) },
    ]),
  );
  for (const event of events) {
    const draft: ThreadDraft = drafts.get(event.thread) ?? { resolved: false, comments: new Map() };
    drafts.set(event.thread, draft);
    applyEvent(event, draft);
  }
  return [...drafts].flatMap(([id, { topic = NO_TOPIC, resolved, comments, forge }]) => {
    const remaining = [...comments.values()].flatMap(({ deleted, ...comment }) => (deleted ? [] : comment));
    return remaining.length > 0 ? { id, topic, resolved, comments: remaining, ...(forge && { forge }) } : [];
  });
}

/** Whether it is the reviewer's own, and still only on this machine. */
export function isDraft({ agent, author, isPosted }: Comment): boolean {
  return agent === undefined && author === undefined && !isPosted;
}

export function listDrafts({ comments }: Thread): Comment[] {
  return comments.filter(isDraft);
}

function applyEvent(event: CommentEvent, draft: ThreadDraft): void {
  if (event.kind === 'resolve') {
    draft.resolved = event.resolved;
    return;
  }
  if (event.kind === 'open') draft.topic = event.topic;
  const id = event.kind === 'open' ? event.thread : event.comment;
  const earlier = draft.comments.get(id);
  const missedEdit = !!earlier && !earlier.deleted && 'was' in event && (event.was ?? earlier.body) !== earlier.body;
  if (event.kind === 'delete') {
    if (earlier && !missedEdit) draft.comments.set(id, { ...earlier, deleted: true });
    return;
  }
  if (missedEdit && earlier.body !== event.body) {
    // Of two edits at once, the earlier stays as a comment of its own.
    const copy = `${id}-${draft.comments.size}`;
    draft.comments.set(copy, { ...earlier, id: copy });
  }
  const { body, at, kind } = event;
  // An edit keeps the comment's first writer, and brings the comment back if it was deleted meanwhile.
  const writer = writerSchema.parse((kind === 'edit' && earlier) || event);
  draft.comments.set(id, { ...writer, id, body, at: earlier?.at ?? at, edited: kind === 'edit' });
  // A person's reply reopens a resolved thread, though not on a forge.
  if (kind === 'reply' && event.agent === undefined && !draft.forge) draft.resolved = false;
}
