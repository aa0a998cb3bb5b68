// A review as the command and agents work on it, by path, line and id.
import { Refusal, refuse, type Note } from '../../core/common/errors.ts';
import { count, listSome } from '../../core/common/words.ts';
import { sliceLines, type Diff } from '../../core/diff/model.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { Host } from '../reading/host.ts';
import { createReading, readDiff, type Reading } from '../reading/reading.ts';
import { loadIfStored } from '../snapshot/snapshot-store.ts';
import { findFileEntries, findItems, resolveLocation, type Location } from './location.ts';
import type { ReviewItem } from './marks.ts';
import { withUnread } from './news.ts';
import { ReviewStore, type PlacedThread, type ReviewState } from './review-store.ts';
import { VersionTracer } from './tracing.ts';
import { findNews, listVisits, type VisitComparison, type VisitReader } from './visits.ts';

export interface OpenReview {
  /** It shows the lines that comments and audits keep from being folded. */
  readonly reading: Reading;
  readonly state: ReviewState;
  readonly store: ReviewStore;
}

export type CommentRequest =
  /** With no location it is about the whole change. */
  | { readonly kind: 'open'; readonly message: string; readonly at?: Location; readonly agent?: string }
  | { readonly kind: 'reply'; readonly message: string; readonly thread: string; readonly agent?: string }
  | { readonly kind: 'resolve' | 'reopen'; readonly thread: string };

export async function openReview(local: Reading, host: GitHost): Promise<OpenReview> {
  const store = new ReviewStore(local, host);
  const state = await store.load();
  const reading = state.kept.length > 0 ? createReading({ ...local, kept: state.kept }) : local;
  return { reading, state, store };
}

/** This is applied last, so that a model's stored run holds neither the narrowing nor notes that will stop being true. */
export function applyReview(reading: Reading, state: ReviewState, comparison?: VisitComparison): Reading {
  const added = [...(comparison?.notes ?? []), ...listReviewNotes(state)];
  if (added.length === 0 && !comparison?.since) return reading;
  // For a user of the command who marks nothing, whatever was printed counts as read.
  const since = comparison?.since && state.isMarked ? withUnread(comparison.since, state) : comparison?.since;
  return createReading({ ...reading, notes: [...reading.notes, ...added], since });
}

export function listReviewNotes(state: ReviewState): Note[] {
  return [
    ...state.problems.map((why) => ({
      code: 'review_unreadable',
      message: `A mark or comment may be missing: ${why}`,
    })),
    ...describeExcludedThreads(state).map((message) => ({ code: 'comments_excluded', message })),
  ];
}

export function describeExcludedThreads({ excludedThreads }: ReviewState): string[] {
  return excludedThreads > 0 ? [`The path filter leaves out ${count(excludedThreads, 'open comment')}.`] : [];
}

/** `id` may be only the start of an id. */
export function requireSnapshot({ capture: { snapshot, scope } }: Reading, id: string): void {
  if (snapshot.id.startsWith(id)) return;
  const problem = `${scope.title} is now snapshot ${snapshot.id.slice(0, 12)}, not ${id.slice(0, 12)}.`;
  const next = 'Read what is new with "abridge --since-last", or select the earlier commits.';
  throw new Refusal('source_changed', `${problem} ${next}`);
}

/**
 * Refuses a location whose file has changed since the reader's latest visit, if there was one. `fold` is called only if
 * the folds decide it: a line that was folded then and is not now is news.
 */
export async function requireSeen(
  reading: Reading,
  at: Location,
  reader: VisitReader,
  host: Host,
  fold = (): Promise<Reading> => Promise.resolve(reading),
): Promise<void> {
  const { capture, whole } = reading;
  const file = findFileEntries(whole, at.path)[0]?.file;
  const [visit] = await listVisits(capture, host.env, reader);
  if (!file || !visit || visit.snapshot === capture.snapshot.id) return;
  const toRefusal = (message: string): Refusal =>
    new Refusal('source_changed', `${message}, or give --snapshot ${capture.snapshot.id.slice(0, 12)} to go ahead.`);
  const earlier = await loadIfStored(visit.snapshot, capture.repository, host.env);
  if (!earlier)
    throw toRefusal('The change has moved since your last look, which is no longer stored. Read it with "abridge"');
  const then = await new VersionTracer(capture, host, earlier).recapture(earlier.snapshot);
  if (extractSection(readDiff(then).diff, file.path) === extractSection(whole.diff, file.path)) return;
  // A rebase that brings no news still moves lines, so only a location without lines stays valid.
  if (!at.lines) {
    const folded = await fold();
    const { owners, gone } = await findNews(folded, earlier, host);
    const own = findFileEntries(folded.whole, at.path).flatMap((entry) => [entry.file, ...entry.file.hunks]);
    const hasNews = own.some((owner) => owners.has(owner));
    if (!hasNews && !gone.some((each) => each.file.path === file.path)) return;
  }
  throw toRefusal(`${at.path} has changed since you last looked. Read what is new with "abridge --since-last"`);
}

function extractSection(diff: Diff, path: string): string {
  return diff.files.flatMap((file) => (file.path === path && file.span ? sliceLines(diff, file.span) : [])).join('\n');
}

export function shortenThreadId(thread: { readonly id: string }): string {
  return thread.id.slice(-8);
}

/** Returns the thread as it is after the write. */
export async function writeComment(
  { reading, state, store }: OpenReview,
  request: CommentRequest,
): Promise<PlacedThread> {
  if (request.kind === 'open') {
    const id = await store.comment(request.at ? resolveLocation(reading, request.at) : {}, request.message, {
      agent: request.agent,
    });
    return requireThread(await store.load(), id);
  }
  // The answer reuses the caller's topic and comments, which are masked for an agent.
  const { id, topic, comments: known } = requireThread(state, request.thread);
  if (request.kind === 'reply') await store.reply(id, request.message, { agent: request.agent });
  else await store.resolve(id, request.kind === 'resolve');
  const now = requireThread(await store.load(), id);
  return { ...now, topic, comments: now.comments.map((each) => known.find((one) => one.id === each.id) ?? each) };
}

export async function writeMarks(
  { reading, state, store }: OpenReview,
  at: Location,
  read: boolean,
): Promise<{ items: readonly ReviewItem[]; state: ReviewState }> {
  const items = findItems(reading.whole, state.items, at);
  await store.setRead(items, read);
  return { items, state: await store.load() };
}

function requireThread({ threads }: ReviewState, suffix: string): PlacedThread {
  const found = threads.filter(({ id }) => suffix !== '' && id.endsWith(suffix));
  const ids = listSome(found.map(({ id }) => id));
  if (found.length > 1) refuse(`More than one comment's id ends in "${suffix}": ${ids}. Give more of it.`);
  const next = 'Check the selection, and see "abridge comments".';
  return found[0] ?? refuse(`No comment on this change has an id that ends in "${suffix}". ${next}`);
}
