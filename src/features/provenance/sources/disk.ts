import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { pipeline, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { errorCode, errorMessage, Refusal, refuse } from '../../../core/common/errors.ts';
import type { Fields } from './fields.ts';
import { readRecords } from './records.ts';

const GZIP = Buffer.of(0x1f, 0x8b);
const ZSTD = Buffer.of(0x28, 0xb5, 0x2f, 0xfd);
const MAX_HEAD_BYTES = 32 << 20;

const REASONS = new Map([
  ['ENOENT', 'there is no such file'],
  ['EISDIR', 'it is a folder'],
  ['EACCES', 'permission is denied'],
]);

/** Unpacked, if its first bytes say that it is compressed. */
export async function* bytesOfFile(file: string, chunkBytes = 1 << 16): AsyncGenerator<Uint8Array> {
  const stream = createReadStream(file, { highWaterMark: chunkBytes });
  try {
    const chunks = stream[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
    const first = await chunks.next();
    if (first.done) return;
    const all = (async function* () {
      yield first.value;
      yield* chunks;
    })();
    const unpacker = unpackerFor(first.value, file);
    // A failure reaches the reader through the last stream.
    yield* unpacker ? (pipeline(all, unpacker, () => undefined) as AsyncIterable<Buffer>) : all;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    refuse(`${file} cannot be read: ${REASONS.get(errorCode(error) ?? '') ?? errorMessage(error)}.`);
  } finally {
    stream.destroy();
  }
}

function unpackerFor(head: Buffer, file: string): Transform | undefined {
  // A file that was cut short gives what it has.
  if (head.subarray(0, GZIP.length).equals(GZIP))
    return zlib.createGunzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH });
  if (!head.subarray(0, ZSTD.length).equals(ZSTD)) return undefined;
  const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };
  return (
    createZstdDecompress?.() ??
    refuse(`${file} is compressed with zstd, which needs Node 22.15 or later. Unpack it with "zstd -d" first.`)
  );
}

/** The first answer that a record gives, with no more of the file read than that takes. */
export async function firstIn<Answer>(
  file: string,
  pick: (record: Fields) => Answer | undefined,
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  let answer: Answer | undefined;
  async function* head(): AsyncGenerator<Uint8Array> {
    let size = 0;
    for await (const chunk of bytesOfFile(file, 1 << 14)) {
      yield chunk;
      size += chunk.length;
      if (answer !== undefined || size > MAX_HEAD_BYTES) return;
    }
  }
  try {
    await readRecords(
      head(),
      { take: (record) => void (answer ??= pick(record)), unreadable: () => undefined },
      signal,
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  return answer;
}

/** Sorted, and none if the folder cannot be listed. */
export async function entriesOf(folder: string): Promise<string[]> {
  const names = await fs.readdir(folder).catch(() => []);
  return names.sort().map((name) => path.join(folder, name));
}

export async function filesUnder(folder: string, pattern: RegExp, depth: number): Promise<string[]> {
  const found: string[][] = [];
  for (const entry of await entriesOf(folder)) {
    if (pattern.test(path.basename(entry))) found.push([entry]);
    else if (depth > 0) found.push(await filesUnder(entry, pattern, depth - 1));
  }
  return found.flat();
}
