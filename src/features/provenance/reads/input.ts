// A file or a pipe as a stream, and the format that its start shows.
import { addAbortSignal, type Readable } from 'node:stream';
import { bytesOfFile } from '../sources/disk.ts';
import type { Fields } from '../sources/fields.ts';
import { readRecords } from '../sources/records.ts';

export interface Source {
  /** `-` for standard input. */
  readonly file: string;
  readonly stdin: () => Readable;
  readonly signal: AbortSignal;
}

/** The formats that Skopos defines. Any other is left to the transcript readers. */
type Format = 'events' | 'feedback' | 'pi';

/** The first has no number. */
const OLDER_PI = new Set<unknown>([undefined, 1, 2]);

const HEAD_BYTES = 1 << 16;

export async function* bytesOf({ file, stdin, signal }: Source): AsyncGenerator<Uint8Array> {
  yield* file === '-' ? (addAbortSignal(signal, stdin()) as AsyncIterable<Buffer>) : bytesOfFile(file);
}

/** `bytes` starts again from the beginning, which a pipe alone could not. */
export async function peek(
  stream: AsyncGenerator<Uint8Array>,
): Promise<{ format: Format | undefined; bytes: AsyncIterable<Uint8Array> }> {
  const head: Uint8Array[] = [];
  for (let size = 0; size < HEAD_BYTES;) {
    const next = await stream.next();
    if (next.done) break;
    head.push(next.value);
    size += next.value.length;
  }
  async function* again(): AsyncGenerator<Uint8Array> {
    yield* head;
    yield* stream;
  }
  // Not the first record alone, or a stray one would get a strict format past its own reader.
  let format: Format | undefined;
  await readRecords(head, { take: (record) => void (format ??= formatOf(record)), unreadable: () => undefined });
  return { format, bytes: again() };
}

function formatOf(record: Fields): Format | undefined {
  if (record.schema === 'skopos.feedback.v1') return 'feedback';
  if (record.schema === 'skopos.event.v1' || ('event_id' in record && 'run_id' in record)) return 'events';
  return record.type === 'session' && !OLDER_PI.has(record.version) ? 'pi' : undefined;
}
