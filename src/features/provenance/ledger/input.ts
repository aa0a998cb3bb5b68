// The ledger's input: a file or a pipe of JSON Lines. It refuses what the transcript readers would count as a gap.
import { addAbortSignal, type Readable } from 'node:stream';
import type * as z from 'zod';
import { refuse } from '../../../core/common/errors.ts';
import { truncate } from '../../../core/common/words.ts';
import { streamFile } from '../sources/disk.ts';
import type { JsonRecord } from '../sources/fields.ts';
import { MAX_RECORD_BYTES, peekBytes, readRecords, UTF16_HINT, type ByteStream } from '../sources/records.ts';

export interface JsonLine {
  readonly line: number;
  readonly json: JsonRecord;
}

export interface LedgerInput {
  readonly bytes: ByteStream;
  readonly signal?: AbortSignal;
}

/** Refuses a line that is not a JSON object. If `onCutOff` is given, it is called for a bad last line instead. */
export async function forEachLine(
  { bytes, signal }: LedgerInput,
  take: (record: JsonLine) => void,
  onCutOff?: () => void,
): Promise<void> {
  let lastGood = 0;
  await readRecords(
    bytes,
    {
      take(json, line) {
        lastGood = line;
        take({ json, line });
      },
      unreadable(isCutOff) {
        if (isCutOff && onCutOff) return onCutOff();
        const which = lastGood === 0 ? 'The first line' : `The line after line ${lastGood}`;
        const hint = lastGood === 0 ? ` ${UTF16_HINT}` : '';
        refuse(`${which} is not a JSON object of up to ${MAX_RECORD_BYTES >> 20} MB. Mend or remove it.${hint}`);
      },
    },
    signal,
  );
}

export function parseOrRefuse<T>(schema: z.ZodType<T>, what: string, { line, json }: JsonLine): T {
  const parsed = schema.safeParse(json);
  return parsed.success ? parsed.data : refuse(`Line ${line} is not a valid ${what}: ${describeIssue(parsed.error)}.`);
}

export function describeIssue({ issues: [issue] }: z.ZodError): string {
  return truncate([issue?.path.join('.'), issue?.message].filter(Boolean).join(': '), 200);
}

export interface InputSource {
  /** `-` for standard input. */
  readonly file: string;
  readonly stdin: () => Readable;
  readonly signal: AbortSignal;
}

/** The formats that Skopos defines. Any other is left to the transcript readers. */
type SkoposFormat = 'events' | 'feedback' | 'pi';

/** The first version of Pi's format has no number. */
const OLDER_PI = new Set<unknown>([undefined, 1, 2]);

const HEAD_BYTES = 1 << 16;

export async function* streamInput({ file, stdin, signal }: InputSource): AsyncGenerator<Uint8Array> {
  yield* file === '-' ? (addAbortSignal(signal, stdin()) as AsyncIterable<Buffer>) : streamFile(file);
}

/** Also returns the whole stream again, from its start. */
export async function detectFormat(
  stream: ByteStream,
): Promise<{ format: SkoposFormat | undefined; bytes: ByteStream }> {
  const { head, bytes } = await peekBytes(stream, HEAD_BYTES);
  // Every record in the head is tried. Otherwise one stray first line would let a strict format skip its own reader.
  const records: JsonRecord[] = [];
  await readRecords([head], { take: (record) => records.push(record) });
  return { format: records.map(identifyRecord).find(Boolean), bytes };
}

function identifyRecord(record: JsonRecord): SkoposFormat | undefined {
  if (record.schema === 'skopos.feedback.v1') return 'feedback';
  if (record.schema === 'skopos.event.v1' || ('event_id' in record && 'run_id' in record)) return 'events';
  return record.type === 'session' && !OLDER_PI.has(record.version) ? 'pi' : undefined;
}
