// Where the reader is among the things to read, and what comes next.
import { groupBy, memoized } from '../../../core/common/collections.ts';
import { contains } from '../../../core/diff/spans.ts';
import type { FileEntry } from '../../../core/reading/inventory.ts';
import type { Anchor } from '../../abridge/vscode/document/reading-document.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { ReviewItem } from '../marks.ts';

const byFile = memoized((stops: readonly ReviewItem[]) => groupBy(stops, ({ entry }) => entry));

/** Since the last look, only those that have news or were unread. */
export function stopsOnShow({ state, narrowed }: Review): readonly ReviewItem[] {
  const { owners } = narrowed?.since.news ?? {};
  return owners ? state.stops.filter(({ entry, hunk }) => owners.has(hunk?.hunk ?? entry.file)) : state.stops;
}

export function stopsIn({ state }: Review, entry: FileEntry): ReviewItem[] {
  return byFile(state.stops).get(entry) ?? [];
}

/** A file's heading is a stop where the file is renamed, or has no hunk to read. */
export function stopAt(review: Review, { entry, line }: Anchor): ReviewItem | undefined {
  const stops = stopsIn(review, entry);
  const isOnHeading = line === undefined || line === entry.file.span?.start || stops.length === 1;
  return stops.find(({ hunk }) => (hunk ? line !== undefined && contains(hunk.hunk.span, line) : isOnHeading));
}

export function anchorOf({ entry, hunk }: ReviewItem): Anchor {
  return { entry, line: hunk?.hunk.span.start };
}

/** With no anchor, the reader is above them all. */
export function stopsAround(review: Review, anchor: Anchor | undefined): { before: ReviewItem[]; after: ReviewItem[] } {
  const ranks = new Map(review.reading.whole.order.map((entry, rank) => [entry, rank]));
  const here = anchor && stopAt(review, anchor);
  const isBefore = ({ entry, hunk }: ReviewItem): boolean =>
    !!anchor &&
    (entry === anchor.entry
      ? (hunk?.hunk.span.start ?? 0) < (anchor.line ?? 0)
      : (ranks.get(entry) ?? 0) < (ranks.get(anchor.entry) ?? 0));
  const others = stopsOnShow(review).filter((stop) => stop !== here);
  return { before: others.filter(isBefore), after: others.filter((stop) => !isBefore(stop)) };
}

/** Goes round to the start. */
export function nextUnread(review: Review, anchor?: Anchor): ReviewItem | undefined {
  const { before, after } = stopsAround(review, anchor);
  const here = anchor && stopAt(review, anchor);
  return [...after, ...before, ...(here ? [here] : [])].find((stop) => !review.state.read.has(stop));
}
