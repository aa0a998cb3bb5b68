// From a comment's place in the diff to its ranges in our documents.
import * as vscode from 'vscode';
import { spanLines } from '../../../../core/diff/spans.ts';
import type { Review } from '../../../abridge/vscode/review.ts';
import { fromUri } from '../../../abridge/vscode/uris.ts';
import type { Place } from '../../placing.ts';
import type { PlacedThread } from '../../review-store.ts';
import { capturedPath } from './pointing.ts';

export interface CommentLocation {
  readonly uri: vscode.Uri;
  /** The range holds for as long as this is the same. */
  readonly rendering: object | undefined;
  readonly range: () => vscode.Range;
}

type Placed = Pick<PlacedThread, 'topic' | 'place'>;

/** In the reading diff, and in any of the visible documents that is an omission or a captured file with its lines. */
export function seatsOf(review: Review, placed: Placed, visible: readonly vscode.Uri[]): CommentLocation[] {
  const { place } = placed;
  // Since the last look, a file with no news is left out with its comments.
  const isLeftOut = !!place.entry && !review.abridged.order.includes(place.entry);
  const others = visible.flatMap((uri) => inOmission(review, place, uri) ?? inCapturedFile(review, placed, uri) ?? []);
  return [...(isLeftOut ? [] : [inReading(review, place)]), ...others];
}

export function moveThread(view: vscode.CommentThread, range: vscode.Range): void {
  // The editor has dragged the thread along with the text, and hears of a range only if it differs from the last.
  view.range = undefined;
  view.range = range;
}

function inCapturedFile(
  review: Review,
  { topic, place: { path, lines } }: Placed,
  uri: vscode.Uri,
): CommentLocation | undefined {
  const address = fromUri(uri);
  if (address?.kind !== 'captured' || address.review !== review.key || !lines) return undefined;
  if (address.side !== topic.lines?.side || capturedPath(review, address) !== path) return undefined;
  return { uri, rendering: undefined, range: () => new vscode.Range(lines.start - 1, 0, lines.end - 1, 0) };
}

function inReading(review: Review, { entry, rows, near }: Place): CommentLocation {
  const rendering = review.documentFor(entry);
  const range = (): vscode.Range => {
    const [first = 0, last = 0] = [rows[0] ?? near, rows.at(-1) ?? near].map(
      (row) => entry && rendering.indexOf({ entry, line: row?.line }),
    );
    return new vscode.Range(first, 0, last, 0);
  };
  return { uri: review.uriFor(entry), rendering, range };
}

function inOmission(review: Review, { rows }: Place, uri: vscode.Uri): CommentLocation | undefined {
  const address = fromUri(uri);
  if (address?.kind !== 'omission' || address.review !== review.key) return undefined;
  const own = new Set(rows.map(({ line }) => line));
  const lines = review.omittedAs(address.omission)?.spans.flatMap(spanLines) ?? [];
  const [first, last] = [lines.findIndex((line) => own.has(line)), lines.findLastIndex((line) => own.has(line))];
  return first < 0 ? undefined : { uri, rendering: undefined, range: () => new vscode.Range(first, 0, last, 0) };
}
