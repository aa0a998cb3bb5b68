// Reads transcript files and lists their folders.
import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream';
import zlib from 'node:zlib';
import { Decompress } from 'fzstd';
import { errorCode, errorMessage, Refusal, refuse } from '../../../core/common/errors.ts';
import type { JsonRecord } from './fields.ts';
import { peekBytes, readRecords, type ByteStream } from './records.ts';

const GZIP = Buffer.of(0x1f, 0x8b);
const ZSTD = Buffer.of(0x28, 0xb5, 0x2f, 0xfd);
const ZSTD_STEP = 1024;
const MAX_HEAD_BYTES = 32 << 20;

const REASONS = new Map([
  ['ENOENT', 'there is no such file'],
  ['EISDIR', 'it is a folder'],
  ['EACCES', 'permission is denied'],
]);

/** Streams a file, and decompresses it if its first bytes say that it is compressed. */
export async function* streamFile(file: string, chunkBytes = 1 << 16): AsyncGenerator<Uint8Array> {
  const stream = createReadStream(file, { highWaterMark: chunkBytes });
  try {
    const { head, bytes } = await peekBytes(stream, ZSTD.length);
    const startsWith = (magic: Buffer): boolean => head.subarray(0, magic.length).equals(magic);
    yield* startsWith(GZIP) ? gunzip(bytes) : startsWith(ZSTD) ? unzstd(bytes) : bytes;
  } catch (error) {
    refuse(`${file} cannot be read: ${REASONS.get(errorCode(error) ?? '') ?? errorMessage(error)}.`);
  } finally {
    stream.destroy();
  }
}

function gunzip(bytes: ByteStream): AsyncIterable<Buffer> {
  // With this flag, a file that was cut short gives what it has.
  const unpacker = zlib.createGunzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH });
  // An error reaches the reader through the last stream, so the callback has nothing to do.
  return pipeline(bytes, unpacker, () => undefined);
}

/** Node 20 has no zstd of its own. A few bytes can stand for a whole block, so they are fed in small steps. */
async function* unzstd(bytes: ByteStream): AsyncGenerator<Uint8Array> {
  const blocks: Uint8Array[] = [];
  const unpacker = new Decompress((block) => blocks.push(block));
  for await (const chunk of bytes) {
    for (let at = 0; at < chunk.length; at += ZSTD_STEP) {
      unpacker.push(chunk.subarray(at, at + ZSTD_STEP));
      yield* blocks.splice(0);
    }
  }
  unpacker.push(new Uint8Array(), true);
  yield* blocks;
}

/** Returns the first value that `pick` finds in a record, reading no more of the file than it must. */
export async function findInRecords<Answer>(
  file: string,
  pick: (record: JsonRecord) => Answer | undefined,
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  let answer: Answer | undefined;
  async function* head(): AsyncGenerator<Uint8Array> {
    let size = 0;
    for await (const chunk of streamFile(file, 1 << 14)) {
      yield chunk;
      size += chunk.length;
      if (answer !== undefined || size > MAX_HEAD_BYTES) return;
    }
  }
  const take = (record: JsonRecord): void => {
    answer ??= pick(record);
  };
  try {
    await readRecords(head(), { take }, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  return answer;
}

/** Returns sorted paths, or none if the folder cannot be listed. */
export async function listFolder(folder: string): Promise<string[]> {
  const names = await fs.readdir(folder).catch(() => []);
  return names.sort().map((name) => path.join(folder, name));
}

export async function findFiles(folder: string, pattern: RegExp, depth: number): Promise<string[]> {
  const found: string[][] = [];
  for (const entry of await listFolder(folder)) {
    if (pattern.test(path.basename(entry))) found.push([entry]);
    else if (depth > 0) found.push(await findFiles(entry, pattern, depth - 1));
  }
  return found.flat();
}
