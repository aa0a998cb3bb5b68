import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Span } from './model.ts';
import { asBuffer, decodeText } from './text.ts';

/* eslint-disable no-control-regex -- colour codes start with ESC */
const COLOUR_CODE = /\x1b\[[0-9;]*m/g;
const COLOURED_HEADER = /(?:^|\n)(?:\x1b\[[0-9;]*m)+(?:diff |@@)/;
/* eslint-enable no-control-regex */
const PLAIN_HEADER = /(?:^|\n)(?:diff --git |@@ -\d)/;

export const UTF16 = ['utf-16le', 'utf-16be'] as const;
export type Utf16 = (typeof UTF16)[number];

export interface DecodedPatch {
  readonly text: string;
  /** Notes on the changes that were undone to read it. */
  readonly undone: readonly string[];
}

/** Undoes what saving or printing did to a patch. Line numbers do not change. */
export function decodePatch(bytes: Uint8Array, encoding = getBOMEncoding(bytes)): DecodedPatch {
  const isUtf16 = !!encoding?.startsWith('utf-16');
  const undone: string[] = isUtf16 ? ['UTF-16'] : [];
  // The bytes of any other patch have to come back exactly.
  let text = isUtf16 ? legacyHookDecode(bytes, encoding ?? undefined) : decodeText(bytes).replace(/^\ufeff/, '');
  // In a plain patch, escape codes are content and must stay.
  if (COLOURED_HEADER.test(text) && !PLAIN_HEADER.test(text)) {
    text = text.replace(COLOUR_CODE, '');
    undone.push('colour codes');
  }
  // Headers end in CRLF only when the whole patch was converted.
  if (text.includes('\r\n') && !/(?<!\r)\n/.test(text.trimEnd())) {
    text = text.replaceAll('\r\n', '\n');
    undone.push('CRLF line ends');
  }
  if (!text.includes('\n') && text.includes('\r')) {
    text = text.replaceAll('\r', '\n');
    undone.push('CR line ends');
  }
  return { text, undone };
}

/** The result gives the input's own bytes for any lines. A byte order mark goes with the first, and what trails with the last. */
export function byteReader(
  input: Uint8Array,
  lineCount: number,
  encoding = getBOMEncoding(input),
): (span: Span) => Buffer {
  const bytes = asBuffer(input);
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
