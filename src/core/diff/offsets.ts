// From a diff's lines back to the input's own bytes, however a patch was saved.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type { Span } from './model.ts';
import { asBuffer } from './text.ts';

/** Gives the bytes of any lines. A byte order mark goes with the first line, and whatever trails with the last. */
export function byteReader(input: Uint8Array, lineCount: number): (span: Span) => Buffer {
  const bytes = asBuffer(input);
  const encoding = getBOMEncoding(bytes);
  const startsAfter = (code: number): number[] => {
    const ending = Buffer.from(encoding === 'utf-16le' ? [code, 0] : encoding === 'utf-16be' ? [0, code] : [code]);
    const starts = [0];
    for (let at = bytes.indexOf(ending); at >= 0; at = bytes.indexOf(ending, at + 1)) {
      if (at % ending.length === 0) starts.push(at + ending.length);
    }
    return starts;
  };
  const byLineFeed = startsAfter(0x0a);
  const starts = byLineFeed.length > 1 ? byLineFeed : startsAfter(0x0d);
  return ({ start, end }) => bytes.subarray(starts[start - 1], end < lineCount ? starts[end] : undefined);
}
