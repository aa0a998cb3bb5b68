// Cuts long answers into pages, for a caller that cannot take them at once.
import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import { toJson } from '../../reading/json.ts';
import type { Reading } from '../../reading/reading.ts';
import { buildReviewDocument, describeThread } from '../../review/json.ts';
import type { ReviewState } from '../../review/review-store.ts';

const CURSOR_FORMAT = /^([0-9a-f]{16})\.([0-9a-f]{8})\.(\d{1,15})\.([0-9a-f]{8})$/;

export const cursorSchema = z.string().optional().describe('The "next" of the page before.');

/** Makes and reads cursors into the answer to one query about one snapshot. Any other cursor is refused. */
export class Cursors {
  private readonly snapshot: string;
  private readonly query: string;

  constructor(snapshot: string, query: unknown) {
    this.snapshot = snapshot.slice(0, 16);
    this.query = digest(JSON.stringify(query)).slice(0, 8);
  }

  at(offset: number): string {
    return addChecksum(this.snapshot, this.query, String(offset));
  }

  parseOffset(cursor: string | undefined): number {
    if (cursor === undefined) return 0;
    const [, snapshot = '', query = '', offset = ''] = CURSOR_FORMAT.exec(cursor) ?? [];
    if (cursor !== addChecksum(snapshot, query, offset)) {
      refuse('This is not a cursor. Give the "next" of the page before, as it is.');
    }
    if (snapshot !== this.snapshot) {
      throw new Refusal(
        'source_changed',
        `The cursor is of snapshot ${snapshot}, not ${this.snapshot}. Name that snapshot, or start again.`,
      );
    }
    if (query !== this.query) refuse('The cursor is of another query. Repeat that one, or start again.');
    return Number(offset);
  }
}

function addChecksum(...parts: string[]): string {
  return [...parts, digest(...parts).slice(0, 8)].join('.');
}

interface TextPage {
  readonly text: string;
  readonly bytes: { readonly offset: number; readonly total: number };
  readonly next: string | null;
}

export const TEXT_PAGE_BYTES = 32_000;
const LINE_FEED = 0x0a;

export function getTextPage(snapshot: string, text: string, cursor: string | undefined): TextPage {
  const bytes = Buffer.from(text);
  const cursors = new Cursors(snapshot, digest(bytes));
  const offset = cursors.parseOffset(cursor);
  const end = findPageEnd(bytes, offset, TEXT_PAGE_BYTES);
  return {
    text: bytes.toString('utf8', offset, end),
    bytes: { offset, total: bytes.length },
    next: end < bytes.length ? cursors.at(end) : null,
  };
}

/** Ends the page after a line if one ends in its second half, and otherwise between two characters. */
export function findPageEnd(bytes: Buffer, offset: number, size: number): number {
  let end = offset + size;
  if (end >= bytes.length) return bytes.length;
  const afterLine = bytes.subarray(offset, end).lastIndexOf(LINE_FEED) + 1;
  if (afterLine > size / 2) return offset + afterLine;
  for (let steps = 0; steps < 3 && ((bytes[end] ?? 0) & 0xc0) === 0x80; steps++) end--;
  return end;
}

/** A page holds whole threads, and at least one. */
export function getCommentsPage(reading: Reading, state: ReviewState, cursor: string | undefined): object {
  const cursors = new Cursors(reading.capture.snapshot.id, ['comments', state.threads.map(({ id }) => id)]);
  const from = cursors.parseOffset(cursor);
  const threads = fillPage(state.threads.slice(from), TEXT_PAGE_BYTES, describeThread);
  const end = from + threads.length;
  const next = end < state.threads.length ? cursors.at(end) : null;
  return buildReviewDocument('abridge.comments/1', reading, state, { threads, next });
}

/** Returns the leading items whose JSON fits, and always at least one. */
export function fillPage<T, Listed extends object>(
  items: readonly T[],
  maxBytes: number,
  toListed: (item: T) => Listed,
): Listed[] {
  const page: Listed[] = [];
  let bytes = 0;
  for (const item of items) {
    const listed = toListed(item);
    bytes += measureJson(listed);
    if (bytes > maxBytes && page.length > 0) break;
    page.push(listed);
  }
  return page;
}

export function measureJson(value: object): number {
  return Buffer.byteLength(toJson(value));
}
