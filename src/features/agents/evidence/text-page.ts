// A long text in pages, for a caller that cannot take it at once.
import { digest } from '../../../core/common/digest.ts';
import { Cursors } from './cursor.ts';

export interface TextPage {
  readonly text: string;
  readonly bytes: { readonly offset: number; readonly total: number };
  readonly next: string | null;
}

export const TEXT_PAGE_BYTES = 32_000;
const LINE_FEED = 0x0a;

export function pageOfText(snapshot: string, text: string, cursor: string | undefined): TextPage {
  const bytes = Buffer.from(text);
  const cursors = new Cursors(snapshot, digest(bytes));
  const offset = cursors.offsetOf(cursor);
  const end = endOfPage(bytes, offset, TEXT_PAGE_BYTES);
  return {
    text: bytes.toString('utf8', offset, end),
    bytes: { offset, total: bytes.length },
    next: end < bytes.length ? cursors.at(end) : null,
  };
}

/** After a line if one ends in the page's second half, and otherwise between two characters. */
export function endOfPage(bytes: Buffer, offset: number, size: number): number {
  let end = offset + size;
  if (end >= bytes.length) return bytes.length;
  const afterLine = bytes.subarray(offset, end).lastIndexOf(LINE_FEED) + 1;
  if (afterLine > size / 2) return offset + afterLine;
  for (let steps = 0; steps < 3 && ((bytes[end] ?? 0) & 0xc0) === 0x80; steps++) end--;
  return end;
}
