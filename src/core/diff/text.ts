// Converts between bytes and strings with nothing lost. A byte that is not UTF-8 becomes the lone
// surrogate U+DC00 + byte; with U+FFFD in its place, two different lines would compare equal.
import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

const STRAY_BYTE_BASE = 0xdc00;
const STRAY_BYTE = /([\udc80-\udcff])/u;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function decodeText(input: Uint8Array): string {
  const bytes = asBuffer(input);
  if (isUtf8(bytes)) return bytes.toString('utf8');
  let text = '';
  let validFrom = 0;
  for (let at = 0; at < bytes.length;) {
    const lead = bytes.readUInt8(at);
    const size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (size === 1 || isUtf8(bytes.subarray(at, at + size))) {
      at += size;
    } else {
      text += bytes.toString('utf8', validFrom, at) + String.fromCharCode(STRAY_BYTE_BASE + lead);
      validFrom = ++at;
    }
  }
  return text + bytes.toString('utf8', validFrom);
}

export function encodeText(text: string): Buffer {
  if (!hasStrayBytes(text)) return Buffer.from(text);
  const parts = text.split(STRAY_BYTE);
  return Buffer.concat(parts.map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0)) : Buffer.from(part))));
}

export function hasStrayBytes(text: string): boolean {
  return STRAY_BYTE.test(text);
}

/** JSON needs this, because its readers often reject lone surrogates. */
export function toWellFormed(text: string): string {
  return hasStrayBytes(text) ? encodeText(text).toString('utf8') : text;
}

/** Decodes a file as editors and shells save it: in the encoding that its byte order mark names, or else UTF-8. */
export function decodeSavedFile(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}
