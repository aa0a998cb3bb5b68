// JSON Lines for readers that refuse what the transcript readers would count as a gap.
import type * as z from 'zod';
import { refuse } from '../../../core/common/errors.ts';
import { truncate } from '../../../core/common/words.ts';
import type { Bytes } from '../sources/encoding.ts';
import type { Fields } from '../sources/fields.ts';
import { MAX_RECORD_BYTES } from '../sources/pending.ts';
import { readRecords } from '../sources/records.ts';

export interface JsonLine {
  readonly line: number;
  readonly json: Fields;
}

export interface Input {
  readonly bytes: Bytes;
  readonly signal?: AbortSignal;
}

/** Refuses a line that is no JSON object, apart from the last where there is an `onCutOff`. */
export async function forEachLine(
  { bytes, signal }: Input,
  take: (record: JsonLine) => void,
  onCutOff?: () => void,
): Promise<void> {
  let lastGood = 0;
  await readRecords(
    bytes,
    {
      take: (json, line) => take({ json, line: (lastGood = line) }),
      unreadable(isCutOff) {
        if (isCutOff && onCutOff) return onCutOff();
        const which = lastGood === 0 ? 'The first line' : `The line after line ${lastGood}`;
        refuse(`${which} is not a JSON object of up to ${MAX_RECORD_BYTES >> 20} MB. Mend or remove it.`);
      },
    },
    signal,
  );
}

export function strictly<T>(schema: z.ZodType<T>, what: string, { line, json }: JsonLine): T {
  const parsed = schema.safeParse(json);
  return parsed.success ? parsed.data : refuse(`Line ${line} is not a valid ${what}: ${faultIn(parsed.error)}.`);
}

export function faultIn({ issues: [issue] }: z.ZodError): string {
  return truncate([issue?.path.join('.'), issue?.message].filter(Boolean).join(': '), 200);
}
