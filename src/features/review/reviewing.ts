// A review as a caller with no cursor works on it: by path, line and id.
import { Refusal } from '../../core/common/errors.ts';
import type { Note } from '../../core/common/note.ts';
import { count, listSome } from '../../core/common/words.ts';
import { sliceLines, type Diff } from '../../core/diff/model.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { Host } from '../reading/host.ts';
import { createReading, readDiff, type Reading } from '../reading/reading.ts';
import { loadSnapshot } from '../snapshot/snapshot-store.ts';
import type { Comparison } from './comparison.ts';
import { entriesNamed, pointedAt, stopsAt, type Location } from './location.ts';
import type { ReviewItem } from './marks.ts';
import { withUnread } from './news.ts';
import { ReviewStore, type PlacedThread, type ReviewState } from './review-store.ts';
import { Tracer } from './tracing.ts';
import { looksAt, newsSince, type Reader } from './visits.ts';

export interface OpenReview {
  /** With the lines on show that comments and audits keep. */
  readonly reading: Reading;
  readonly state: ReviewState;
  readonly notebook: ReviewStore;
}

export type CommentRequest =
  /** With no location it is about the whole change. */
  | { readonly kind: 'open'; readonly message: string; readonly at?: Location; readonly agent?: string }
  | { readonly kind: 'reply'; readonly message: string; readonly thread: string; readonly agent?: string }
  | { readonly kind: 'resolve' | 'reopen'; readonly thread: string };

const SHORT_ID_LENGTH = 8;

export async function openReview(local: Reading, host: GitHost): Promise<OpenReview> {
  const notebook = new ReviewStore(local, host);
  const state = await notebook.load();
  return { reading: state.kept.length > 0 ? createReading({ ...local, kept: state.kept }) : local, state, notebook };
}

/** Applied last, so that a model's stored run holds neither the narrowing nor notes that will stop being true. */
export function asReviewed(reading: Reading, state: ReviewState, comparison?: Comparison): Reading {
  const added = [...(comparison?.notes ?? []), ...notesOn(state)];
  if (added.length === 0 && !comparison?.since) return reading;
  // For a reader of the command who marks nothing, what was printed is what was read.
  const since = comparison?.since && state.isMarked ? withUnread(comparison.since, state) : comparison?.since;
  return createReading({ ...reading, notes: [...reading.notes, ...added], since });
}

export function notesOn(state: ReviewState): Note[] {
  const unreadable = state.problems.map((problem) => ({
    code: 'review_unreadable',
    message: `A mark or comment may be missing: ${problem}`,
  }));
  return [...unreadable, ...describeExcludedThreads(state).map((message) => ({ code: 'comments_excluded', message }))];
}

export function describeExcludedThreads({ excludedThreads }: ReviewState): string[] {
  return excludedThreads > 0 ? [`The path filter leaves out ${count(excludedThreads, 'open comment')}.`] : [];
}

/** `id` may be the start of one. */
export function requireSnapshot({ capture: { snapshot, scope } }: Reading, id: string): void {
  if (snapshot.id.startsWith(id)) return;
  throw new Refusal(
    'source_changed',
    `${scope.title} is now snapshot ${snapshot.id.slice(0, 12)}, not ${id.slice(0, 12)}. ` +
      'Read what is new with "abridge --since-last", or select the earlier commits.',
  );
}

/** A path and a line mean what the latest look showed there. With no look, there is nothing to hold them to. */
export async function requireSeen(reading: Reading, at: Location, reader: Reader, host: Host): Promise<void> {
  const { capture, whole } = reading;
  const file = entriesNamed(whole, at.path)[0]?.file;
  const [look] = await looksAt(capture, host.env, reader);
  if (!file || !look || look.snapshot === capture.snapshot.id) return;
  const changed = (message: string): Refusal =>
    new Refusal('source_changed', `${message}, or give --snapshot ${capture.snapshot.id.slice(0, 12)} to go ahead.`);
  const earlier = await loadSnapshot(look.snapshot, capture.repository, host.env).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    throw changed('The change has moved since your last look, which is no longer stored. Read it with "abridge"');
  });
  const then = await new Tracer(capture, host, earlier).recaptured(earlier);
  if (sectionOf(readDiff(then.snapshot).diff, file.path) === sectionOf(whole.diff, file.path)) return;
  // A rebase that brings no news still moves lines, so only the file as a whole outlasts one.
  if (!at.lines) {
    const { owners, gone } = await newsSince(reading, earlier, host);
    const hasNews = [file, ...file.hunks].some((owner) => owners.has(owner));
    if (!hasNews && !gone.some((each) => each.file.path === file.path)) return;
  }
  throw changed(`${at.path} has changed since you last looked. Read what is new with "abridge --since-last"`);
}

function sectionOf(diff: Diff, path: string): string {
  return diff.files.flatMap((file) => (file.path === path && file.span ? sliceLines(diff, file.span) : [])).join('\n');
}

export function shortIdOf(thread: { readonly id: string }): string {
  return thread.id.slice(-SHORT_ID_LENGTH);
}

/** Returns the thread as it then stands. */
export async function writeComment(review: OpenReview, request: CommentRequest): Promise<PlacedThread> {
  const { reading, state, notebook } = review;
  if (request.kind === 'open') {
    const pointed = request.at ? pointedAt(reading, request.at) : {};
    const id = await notebook.comment(pointed, request.message, { agent: request.agent });
    return threadNamed(await notebook.load(), id);
  }
  // The caller's own topic and comments, since an agent's are masked.
  const { id, topic, comments: known } = threadNamed(state, request.thread);
  if (request.kind === 'reply') await notebook.reply(id, request.message, { agent: request.agent });
  else await notebook.resolve(id, request.kind === 'resolve');
  const now = threadNamed(await notebook.load(), id);
  return { ...now, topic, comments: now.comments.map((each) => known.find((one) => one.id === each.id) ?? each) };
}

export async function writeMarks(
  { reading, state, notebook }: OpenReview,
  at: Location,
  read: boolean,
): Promise<{ stops: readonly ReviewItem[]; state: ReviewState }> {
  const stops = stopsAt(reading.whole, state.stops, at);
  await notebook.setRead(stops, read);
  return { stops, state: await notebook.load() };
}

function threadNamed({ threads }: ReviewState, end: string): PlacedThread {
  const found = threads.filter(({ id }) => end !== '' && id.endsWith(end));
  if (found[0] && found.length === 1) return found[0];
  throw new Refusal(
    'invalid_request',
    found.length > 1
      ? `More than one comment's id ends in "${end}": ${listSome(found.map(({ id }) => id))}. Give more of it.`
      : `No comment on this change has an id that ends in "${end}". Check the selection, and see "abridge comments".`,
  );
}
