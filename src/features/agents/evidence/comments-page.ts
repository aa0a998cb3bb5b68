import { toJson } from '../../reading/json.ts';
import type { Reading } from '../../reading/reading.ts';
import { describeThread, documentOf } from '../../review/json.ts';
import type { ReviewState } from '../../review/review-store.ts';
import { Cursors } from './cursor.ts';
import { TEXT_PAGE_BYTES } from './text-page.ts';

/** Whole threads, and at least one. */
export function commentsPage(reading: Reading, state: ReviewState, cursor: string | undefined): object {
  const cursors = new Cursors(reading.capture.snapshot.id, ['comments', state.threads.map(({ id }) => id)]);
  const from = cursors.offsetOf(cursor);
  const threads: object[] = [];
  let room = TEXT_PAGE_BYTES;
  for (const thread of state.threads.slice(from).map(describeThread)) {
    if ((room -= Buffer.byteLength(toJson(thread))) < 0 && threads.length > 0) break;
    threads.push(thread);
  }
  const end = from + threads.length;
  const next = end < state.threads.length ? cursors.at(end) : null;
  return documentOf('abridge.comments/1', reading, state, { threads, next });
}
