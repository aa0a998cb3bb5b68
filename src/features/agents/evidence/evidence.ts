// `abridge.evidence/1`: an entry's exact bytes, in pages. Public: fields may be added, never removed.
import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { Refusal } from '../../../core/common/errors.ts';
import { truncate } from '../../../core/common/words.ts';
import { sliceLines } from '../../../core/diff/model.ts';
import { byteReader } from '../../../core/diff/offsets.ts';
import { encodeText } from '../../../core/diff/text.ts';
import { Cursors, cursorSchema } from './cursor.ts';
import { entriesOf, kindOfId } from './entries.ts';
import type { Subject } from './subject.ts';
import { endOfPage } from './text-page.ts';

export const evidenceQuerySchema = z.object({
  id: z.string().describe('An id from the inventory, such as f:0.'),
  cursor: cursorSchema,
});

export interface EvidencePage {
  readonly schema: 'abridge.evidence/1';
  readonly snapshot: { readonly id: string };
  readonly id: string;
  /** Of this page alone. */
  readonly encoding: 'utf8' | 'base64';
  readonly text: string;
  /** Where this page starts in the entry, and the entry's size. */
  readonly bytes: { readonly offset: number; readonly total: number };
  readonly next: string | null;
}

export const EVIDENCE_PAGE_BYTES = 8192;

export async function evidence(
  subject: Subject,
  { id, cursor }: z.infer<typeof evidenceQuerySchema>,
): Promise<EvidencePage> {
  const { snapshot } = subject.capture;
  const cursors = new Cursors(snapshot.id, ['evidence', id, kindOfId(id) === 'omission' && subject.settings]);
  const offset = cursors.offsetOf(cursor);
  const bytes = await bytesOf(subject, id);
  const page = bytes.subarray(offset, endOfPage(bytes, offset, EVIDENCE_PAGE_BYTES));
  const encoding = isUtf8(page) ? 'utf8' : 'base64';
  const end = offset + page.length;
  return {
    schema: 'abridge.evidence/1',
    snapshot: { id: snapshot.id },
    id,
    encoding,
    text: page.toString(encoding),
    bytes: { offset, total: bytes.length },
    next: end < bytes.length ? cursors.at(end) : null,
  };
}

async function bytesOf(subject: Subject, id: string): Promise<Buffer> {
  const kind = kindOfId(id);
  const entry = kind && (await entriesOf(subject, [kind])).find((each) => each.id === id);
  if (!entry) {
    const depends =
      kind === 'omission' ? ", with the same depth and rules, since an omission's id depends on them" : '';
    throw new Refusal(
      'invalid_request',
      `This snapshot has no entry ${truncate(id, 40)}. Take an id from its inventory${depends}.`,
    );
  }
  if (entry.facts.withheld) {
    throw new Refusal(
      'context_unavailable',
      `${id} is of a file that is withheld from models. Ask the reviewer about it.`,
    );
  }
  if (subject.isMasked)
    return encodeText(entry.spans.flatMap((span) => sliceLines(subject.diff, span)).join('\n') + '\n');
  return Buffer.concat(entry.spans.map(byteReader(subject.capture.snapshot.bytes, subject.diff.lines.length)));
}
