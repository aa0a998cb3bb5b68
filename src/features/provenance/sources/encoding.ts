import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { asBuffer } from '../../../core/diff/text.ts';

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Enough to tell the encoding, and a document from a list of lines. */
const HEAD_BYTES = 4096;
const MAX_CHUNK_BYTES = 1 << 18;
const UTF8_MARK = Buffer.from('\ufeff');

/** Chunks of a moderate size, of which the first holds the whole head. */
async function* evened(bytes: Bytes): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const given of bytes) {
    for (let at = 0; at < given.length; at += MAX_CHUNK_BYTES) {
      let chunk = asBuffer(given).subarray(at, at + MAX_CHUNK_BYTES);
      if (head) {
        chunk = head = Buffer.concat([head, chunk]);
        if (head.length < HEAD_BYTES) continue;
        head = undefined;
      }
      yield chunk;
    }
  }
  if (head) yield head;
}

/** UTF-8 without a byte order mark, however an editor or a shell saved it. */
export async function* asUtf8(bytes: Bytes): AsyncGenerator<Buffer> {
  let convert: ((chunk: Buffer) => Buffer) | undefined;
  for await (const chunk of evened(bytes)) {
    const isMarked = !convert && chunk.subarray(0, UTF8_MARK.length).equals(UTF8_MARK);
    convert ??= converterFor(chunk);
    yield convert(isMarked ? chunk.subarray(UTF8_MARK.length) : chunk);
  }
}

function converterFor(head: Buffer): (chunk: Buffer) => Buffer {
  const order = ({ 'utf-16le': 'little', 'utf-16be': 'big', 'utf-8': undefined } as const)[
    getBOMEncoding(head) ?? 'utf-8'
  ];
  if (!order) return (chunk) => chunk;
  const decoder = new TextDecoder(order === 'little' ? 'utf-16le' : 'utf-16be');
  return (chunk) => Buffer.from(decoder.decode(chunk, { stream: true }));
}
