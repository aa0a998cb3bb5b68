// `abridge.inventory/1`: what a change holds, in pages of a bounded size. Public: fields may be added, never removed.
import * as z from 'zod';
import { groupBy, sumBy } from '../../../core/common/collections.ts';
import type { Note } from '../../../core/common/note.ts';
import { truncate } from '../../../core/common/words.ts';
import { fileRows } from '../../../core/diff/model.ts';
import { countRows } from '../../../core/reading/inventory.ts';
import { toJson } from '../../reading/json.ts';
import { diagnose } from '../../reading/receipt.ts';
import { Cursors, cursorSchema } from './cursor.ts';
import { entriesOf, ENTRY_KINDS, entryKindSchema, type Entry, type EntryKind } from './entries.ts';
import type { Subject } from './subject.ts';

export const inventoryQuerySchema = z.object({
  kinds: z
    .array(entryKindSchema)
    .min(1)
    .default(['file', 'hunk', 'envelope'])
    .describe('Moves and omissions take longer.'),
  cursor: cursorSchema,
});

export interface ListedEntry extends Readonly<Record<string, unknown>> {
  readonly id: string;
  readonly kind: EntryKind;
}

export interface InventoryPage {
  readonly schema: 'abridge.inventory/1';
  readonly snapshot: { readonly id: string };
  readonly scope: { readonly title: string; readonly base: string | null; readonly head: string | null };
  readonly outcome: 'complete' | 'partial';
  readonly diagnostics: readonly Note[];
  /** `entries` counts the kinds that were asked for. */
  readonly totals: Record<'files' | 'hunks' | 'added' | 'removed' | 'bytes', number> & {
    readonly entries: Partial<Record<EntryKind, number>>;
  };
  readonly entries: readonly ListedEntry[];
  readonly next: string | null;
}

export const INVENTORY_BYTES = { firstPage: 4000, page: 16_000 };
/** As JSON. With these, the first page always has room for an entry. */
const MAX_TEXT_BYTES = { fact: 500, title: 200, note: 250 };
const MAX_NOTES = 4;

export async function inventory(subject: Subject, query: z.infer<typeof inventoryQuerySchema>): Promise<InventoryPage> {
  const {
    capture: { snapshot, scope },
    diff,
    settings,
  } = subject;
  const kinds = ENTRY_KINDS.filter((kind) => query.kinds.includes(kind));
  const cursors = new Cursors(snapshot.id, ['inventory', kinds, kinds.includes('omission') && settings]);
  const from = cursors.offsetOf(query.cursor);
  const all = await entriesOf(subject, kinds);
  const byKind = groupBy(all, ({ kind }) => kind);
  const notes = [...diagnose(diff.files), ...subject.notes].sort((a, b) => Number(!!b.partial) - Number(!!a.partial));
  const page: InventoryPage = {
    schema: 'abridge.inventory/1',
    snapshot: { id: snapshot.id },
    scope: {
      title: fitted(scope.title, MAX_TEXT_BYTES.title),
      base: scope.base?.commit ?? null,
      head: scope.head?.commit ?? null,
    },
    outcome: notes.some(({ partial }) => partial) ? 'partial' : 'complete',
    diagnostics: notes
      .slice(0, MAX_NOTES)
      .map((note) => ({ ...note, message: fitted(note.message, MAX_TEXT_BYTES.note) })),
    totals: {
      files: diff.files.length,
      hunks: sumBy(diff.files, ({ hunks }) => hunks.length),
      ...countRows(diff.files.flatMap(fileRows)),
      bytes: snapshot.bytes.length,
      entries: Object.fromEntries(kinds.map((kind) => [kind, byKind.get(kind)?.length ?? 0])),
    },
    entries: [],
    next: cursors.at(all.length),
  };
  const entries: ListedEntry[] = [];
  let room = INVENTORY_BYTES[from === 0 ? 'firstPage' : 'page'] - sizeOf(page);
  for (let entry; (entry = all[from + entries.length]);) {
    const listed = toListed(entry);
    if ((room -= sizeOf(listed)) < 0 && entries.length > 0) break;
    entries.push(listed);
  }
  const end = from + entries.length;
  return { ...page, entries, next: end < all.length ? cursors.at(end) : null };
}

/** A text that is cut is named in `cut`. The entry's evidence has all of it. */
function toListed({ id, kind, spans, facts }: Entry): ListedEntry {
  const short = Object.entries(facts).map(
    ([name, value]) => [name, typeof value === 'string' ? fitted(value, MAX_TEXT_BYTES.fact) : value] as const,
  );
  const cut = short.flatMap(([name, value]) => (value === facts[name] ? [] : name));
  const lines = spans.flatMap(({ start, end }) => [start, end]);
  const diffLines = lines.length > 0 && kind !== 'move' ? [lines[0], lines.at(-1)] : null;
  return { id, kind, ...Object.fromEntries(short), diffLines, ...(cut.length > 0 && { cut }) };
}

function fitted(text: string, mostBytes: number): string {
  let length = mostBytes;
  while (sizeOf([truncate(text, length)]) > mostBytes) length = Math.floor(length * 0.9);
  return truncate(text, length);
}

function sizeOf(value: object): number {
  return Buffer.byteLength(toJson(value));
}
