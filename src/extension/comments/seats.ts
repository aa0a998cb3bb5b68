// From a comment's place in the diff to its ranges in our documents.
import * as vscode from 'vscode';
import { numbersIn } from '../../diff/spans.ts';
import type { PlacedThread } from '../../operations/notebook.ts';
import type { Place } from '../../review/placing.ts';
import type { Review } from '../review.ts';
import { fromUri } from '../uris.ts';
import { capturedPath } from './pointing.ts';

export interface Seat {
  readonly uri: vscode.Uri;
  /** The range holds for as long as this is the same. */
  readonly rendering: object | undefined;
  readonly range: () => vscode.Range;
}

type Placed = Pick<PlacedThread, 'topic' | 'place'>;

/** In the reading diff, and in any of the visible documents that is an omission or a captured file with its lines. */
export function seatsOf(review: Review, placed: Placed, visible: readonly vscode.Uri[]): Seat[] {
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

function inCapturedFile(review: Review, { topic, place: { path, lines } }: Placed, uri: vscode.Uri): Seat | undefined {
  const address = fromUri(uri);
  if (address?.kind !== 'captured' || address.review !== review.key || !lines) return undefined;
  if (address.side !== topic.lines?.side || capturedPath(review, address) !== path) return undefined;
  return { uri, rendering: undefined, range: () => new vscode.Range(lines.start - 1, 0, lines.end - 1, 0) };
}

function inReading(review: Review, { entry, rows, near }: Place): Seat {
  const rendering = review.documentFor(entry);
  const range = (): vscode.Range => {
    const [first = 0, last = 0] = [rows[0] ?? near, rows.at(-1) ?? near].map(
      (row) => entry && rendering.indexOf({ entry, line: row?.line }),
    );
    return new vscode.Range(first, 0, last, 0);
  };
  return { uri: review.uriFor(entry), rendering, range };
}

function inOmission(review: Review, { rows }: Place, uri: vscode.Uri): Seat | undefined {
  const address = fromUri(uri);
  if (address?.kind !== 'omission' || address.review !== review.key) return undefined;
  const own = new Set(rows.map(({ line }) => line));
  const lines = review.omittedAs(address.omission)?.spans.flatMap(numbersIn) ?? [];
  const [first, last] = [lines.findIndex((line) => own.has(line)), lines.findLastIndex((line) => own.has(line))];
  return first < 0 ? undefined : { uri, rendering: undefined, range: () => new vscode.Range(first, 0, last, 0) };
}
