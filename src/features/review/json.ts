// `abridge.status/1`, `abridge.comments/1`, `abridge.thread/1` and `abridge.marked/1`.
// These are public, so fields may be added, but never removed or given another meaning.
import { groupBy } from '../../core/common/collections.ts';
import type { Side, Span } from '../../core/diff/model.ts';
import { describeCapture, toJson } from '../reading/json.ts';
import type { Reading } from '../reading/reading.ts';
import { toAnchorSpan } from './anchor.ts';
import { findHunkSpan } from './location.ts';
import type { ReviewItem } from './marks.ts';
import type { PlacedThread, ReviewState } from './review-store.ts';
import { listReviewNotes, shortenThreadId } from './reviewing.ts';
import { formatReproduceCommand, listOpenThreads } from './text.ts';

export function statusToJson(reading: Reading, state: ReviewState): string {
  const itemsByFile = groupBy(state.items, ({ entry }) => entry.id);
  const files = reading.whole.order.map(({ id, file: { path, oldPath, status } }) => {
    return { id, path, oldPath, status, hunks: itemsByFile.get(id)?.map((item) => describeItem(item, state)) ?? [] };
  });
  const reproduce = formatReproduceCommand(reading.capture);
  const threads = listOpenThreads(state).map(describeThread);
  return toJson(
    buildReviewDocument('abridge.status/1', reading, state, {
      reproduce,
      progress: countProgress(state),
      files,
      threads,
    }),
  );
}

export function commentsToJson(reading: Reading, state: ReviewState): string {
  return toJson(
    buildReviewDocument('abridge.comments/1', reading, state, { threads: state.threads.map(describeThread) }),
  );
}

export function buildThreadDocument(reading: Reading, state: ReviewState, thread: PlacedThread): object {
  return buildReviewDocument('abridge.thread/1', reading, state, { thread: describeThread(thread) });
}

export function markedToJson(reading: Reading, state: ReviewState, items: readonly ReviewItem[]): string {
  const hunks = items.map((item) => ({ path: item.entry.file.path, ...describeItem(item, state) }));
  return toJson(buildReviewDocument('abridge.marked/1', reading, state, { hunks, progress: countProgress(state) }));
}

export function buildReviewDocument(
  schema: string,
  { capture, receipt }: Reading,
  state: ReviewState,
  fields: object,
): object {
  return {
    schema,
    ...describeCapture(capture),
    ...fields,
    diagnostics: [...receipt.diagnostics, ...listReviewNotes(state)],
  };
}

function countProgress(state: ReviewState): object {
  return { read: state.read.size, total: state.items.length };
}

function describeItem(item: ReviewItem, { read }: ReviewState): object {
  const { id, hunk } = item;
  const lines = (side: Side): number[] | null => toPair(hunk && findHunkSpan(hunk.hunk, side));
  return { id, symbol: hunk?.symbol ?? null, old: lines('old'), new: lines('new'), read: read.has(item) };
}

export function describeThread(thread: PlacedThread): object {
  const { id, resolved, topic, place, comments, forge } = thread;
  const anchor = topic.lines?.anchor;
  const line = (place.rows[0] ?? place.near)?.line;
  const evidence = place.entry?.hunks.find(({ hunk }) => hunk.rows.some((row) => row.line === line)) ?? place.entry;
  return {
    id,
    shortId: shortenThreadId(thread),
    resolved,
    state: place.state,
    forge,
    path: place.path,
    side: topic.lines?.side ?? null,
    lines: toPair(place.lines),
    evidence: evidence?.id ?? null,
    original: {
      snapshot: { id: topic.snapshot },
      path: topic.path,
      lines: toPair(anchor && toAnchorSpan(anchor)),
      quote: topic.quote,
    },
    comments: comments.map(({ id, body, at, edited, agent = null, cutShort = null, author, isPosted }) => {
      // `toJSON` gives null for a stored number that is no date, where `toISOString` would throw.
      return { id, body, createdAt: new Date(at).toJSON(), edited, agent, cutShort, author, posted: isPosted };
    }),
  };
}

function toPair(span: Span | undefined): number[] | null {
  return span ? [span.start, span.end] : null;
}
