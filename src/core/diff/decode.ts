import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { decodeSavedFile, decodeText } from './text.ts';

/* eslint-disable no-control-regex -- colour codes start with ESC */
const COLOUR_CODE = /\x1b\[[0-9;]*m/g;
const COLOURED_HEADER = /(?:^|\n)(?:\x1b\[[0-9;]*m)+(?:diff |@@)/;
/* eslint-enable no-control-regex */
const PLAIN_HEADER = /(?:^|\n)(?:diff --git |@@ -\d)/;

export interface DecodedPatch {
  readonly text: string;
  /** What was undone to read it. */
  readonly undone: readonly string[];
}

/** Undoes what saving or printing did to a patch. Line numbers do not change. */
export function decodePatch(bytes: Uint8Array): DecodedPatch {
  const isUtf16 = !!getBOMEncoding(bytes)?.startsWith('utf-16');
  const undone: string[] = isUtf16 ? ['UTF-16'] : [];
  // The bytes of any other patch have to come back exactly.
  let text = isUtf16 ? decodeSavedFile(bytes) : decodeText(bytes).replace(/^\ufeff/, '');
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
