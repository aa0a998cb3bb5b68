// `abridge.status/1`, `abridge.comments/1`, `abridge.thread/1` and `abridge.marked/1`.
// Public: fields may be added, never removed or given another meaning.
import { groupBy } from '../../core/common/collections.ts';
import type { Side, Span } from '../../core/diff/model.ts';
import { describeCapture, toJson } from '../reading/json.ts';
import type { Reading } from '../reading/reading.ts';
import type { Capture } from '../snapshot/capture.ts';
import { filterFlags } from '../snapshot/selection.ts';
import { linesOf } from './location.ts';
import type { ReviewItem } from './marks.ts';
import type { PlacedThread, ReviewState } from './review-store.ts';
import { notesOn, shortIdOf } from './reviewing.ts';

/** A command that captures this snapshot in any clone, and checks that it has. Null for uncommitted work. */
export function reproductionOf({ snapshot, scope: { kind, base, head, filter } }: Capture): string | null {
  const commits = head?.commit && (base?.commit ? `${base.commit}..${head.commit}` : head.commit);
  const selection = kind === 'patch' ? '--patch -' : commits;
  return selection ? ['abridge status', selection, ...filterFlags(filter), '--snapshot', snapshot.id].join(' ') : null;
}

export function statusToJson(reading: Reading, state: ReviewState): string {
  const stopsIn = groupBy(state.stops, ({ entry }) => entry.id);
  const files = reading.whole.order.map(({ id, file: { path, oldPath, status } }) => {
    const stops = stopsIn.get(id) ?? [];
    return { id, path, oldPath, status, hunks: stops.map((stop) => describeStop(stop, state)) };
  });
  return toJson(
    documentOf('abridge.status/1', reading, state, {
      reproduce: reproductionOf(reading.capture),
      progress: progressOf(state),
      files,
      threads: state.threads.filter(({ resolved }) => !resolved).map(describeThread),
    }),
  );
}

export function commentsToJson(reading: Reading, state: ReviewState): string {
  return toJson(documentOf('abridge.comments/1', reading, state, { threads: state.threads.map(describeThread) }));
}

export function threadDocument(reading: Reading, state: ReviewState, thread: PlacedThread): object {
  return documentOf('abridge.thread/1', reading, state, { thread: describeThread(thread) });
}

export function markedToJson(reading: Reading, state: ReviewState, stops: readonly ReviewItem[]): string {
  const hunks = stops.map((stop) => ({ path: stop.entry.file.path, ...describeStop(stop, state) }));
  return toJson(documentOf('abridge.marked/1', reading, state, { hunks, progress: progressOf(state) }));
}

export function documentOf(schema: string, { capture, receipt }: Reading, state: ReviewState, fields: object): object {
  const diagnostics = [...receipt.diagnostics, ...notesOn(state)];
  return { schema, ...describeCapture(capture), ...fields, diagnostics };
}

function progressOf({ stops, read }: ReviewState): object {
  return { read: read.size, total: stops.length };
}

function describeStop(stop: ReviewItem, { read }: ReviewState): object {
  const { id, hunk } = stop;
  const on = (side: Side): number[] | null => toPair(hunk && linesOf(hunk.hunk, side));
  return { id, symbol: hunk?.symbol ?? null, old: on('old'), new: on('new'), read: read.has(stop) };
}

export function describeThread(thread: PlacedThread): object {
  const { id, resolved, topic, place, comments } = thread;
  const anchor = topic.lines?.anchor;
  const line = (place.rows[0] ?? place.near)?.line;
  return {
    id,
    shortId: shortIdOf(thread),
    resolved,
    state: place.state,
    path: place.path,
    side: topic.lines?.side ?? null,
    lines: toPair(place.lines),
    evidence:
      (place.entry?.hunks.find(({ hunk }) => hunk.rows.some((row) => row.line === line)) ?? place.entry)?.id ?? null,
    original: {
      snapshot: { id: topic.snapshot },
      path: topic.path,
      lines: toPair(anchor && { start: anchor.start, end: anchor.start + anchor.lines.length - 1 }),
      quote: topic.quote,
    },
    comments: comments.map(({ id, body, at, edited, agent = null, cutShort = null }) => ({
      id,
      body,
      createdAt: timeOf(at),
      edited,
      agent,
      cutShort,
    })),
  };
}

/** Null for a stored number that is no date. */
function timeOf(at: number): string | null {
  return new Date(at).toJSON();
}

function toPair(span: Span | undefined): number[] | null {
  return span ? [span.start, span.end] : null;
}
