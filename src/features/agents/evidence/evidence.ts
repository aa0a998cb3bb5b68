// The diff's own text for an agent: the exact bytes of one entry, or the whole change.
import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import { count, truncate } from '../../../core/common/words.ts';
import { byteReader } from '../../../core/diff/decode.ts';
import { escapeForTerminal, escapeLabel } from '../../../core/diff/escape.ts';
import { sliceLines } from '../../../core/diff/model.ts';
import { encodeText } from '../../../core/diff/text.ts';
import { describeStatus, signedCounts } from '../../../core/reading/describe.ts';
import { toText } from '../../../core/reading/text.ts';
import type { Reading } from '../../reading/reading.ts';
import { describeNotes, describeResult, describeScope } from '../../reading/summary.ts';
import { listEntries, parseEntryKind } from './inventory.ts';
import { Cursors, cursorSchema, findPageEnd } from './paging.ts';
import type { EvidenceSubject } from './subject.ts';

export const evidenceQuerySchema = z.object({
  id: z.string().describe('An id from the inventory, such as f:0.'),
  cursor: cursorSchema,
});

/** `abridge.evidence/1`. It is public, so fields may be added but never removed. */
interface EvidencePage {
  readonly schema: 'abridge.evidence/1';
  readonly snapshot: { readonly id: string };
  readonly id: string;
  /** The encoding of this page alone. */
  readonly encoding: 'utf8' | 'base64';
  readonly text: string;
  /** Where this page starts in the entry, and the entry's size. */
  readonly bytes: { readonly offset: number; readonly total: number };
  readonly next: string | null;
}

export const EVIDENCE_PAGE_BYTES = 8192;

export async function getEvidencePage(
  subject: EvidenceSubject,
  { id, cursor }: z.infer<typeof evidenceQuerySchema>,
): Promise<EvidencePage> {
  const { snapshot } = subject.capture;
  const cursors = new Cursors(snapshot.id, ['evidence', id, parseEntryKind(id) === 'omission' && subject.settings]);
  const offset = cursors.parseOffset(cursor);
  const bytes = await readEntryBytes(subject, id);
  const page = bytes.subarray(offset, findPageEnd(bytes, offset, EVIDENCE_PAGE_BYTES));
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

async function readEntryBytes(subject: EvidenceSubject, id: string): Promise<Buffer> {
  const kind = parseEntryKind(id);
  const entry = kind && (await listEntries(subject, [kind])).find((each) => each.id === id);
  if (!entry) {
    const depends =
      kind === 'omission' ? ", with the same depth and rules, since an omission's id depends on them" : '';
    refuse(`This snapshot has no entry ${truncate(id, 40)}. Take an id from its inventory${depends}.`);
  }
  if (entry.facts.withheld) {
    const message = `${id} is of a file that is withheld from models. Ask the reviewer about it.`;
    throw new Refusal('context_unavailable', message);
  }
  if (subject.isMasked)
    return encodeText(entry.spans.flatMap((span) => sliceLines(subject.diff, span)).join('\n') + '\n');
  const { bytes, encoding } = subject.capture.snapshot;
  return Buffer.concat(entry.spans.map(byteReader(bytes, subject.diff.lines.length, encoding)));
}

/** Returns a summary of each file, and then the full diff. */
export function formatLook({ capture, whole, receipt }: Reading, withheld: ReadonlySet<string> = new Set()): string {
  const shape = whole.order.map((entry) => {
    const facts = [
      describeStatus(entry.file),
      signedCounts(entry),
      entry.hunks.length > 0 && count(entry.hunks.length, 'hunk'),
      withheld.has(entry.file.path) && 'withheld, so its lines are not below',
    ];
    return `${entry.id} ${escapeLabel(entry.file.path)}: ${facts.filter(Boolean).join(', ') || 'no lines'}`;
  });
  const head = [
    `${describeScope(capture.scope)}. ${describeResult(receipt)}.`,
    `Snapshot ${capture.snapshot.id}`,
    ...describeNotes(receipt),
    ...shape,
  ];
  const body = toText(whole, ({ file }) => !withheld.has(file.path)).lines.map(escapeForTerminal);
  // A patch's own text starts with # too, and no row of the body is empty.
  return [...head.map((line) => `# ${line}`), '', ...body].map((line) => `${line}\n`).join('');
}
