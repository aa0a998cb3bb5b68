// `abridge.inventory/1`: what a change holds, in pages of a bounded size. It is public, so fields may be added but never removed.
import * as z from 'zod';
import { groupBy, sumBy } from '../../../core/common/collections.ts';
import type { Note } from '../../../core/common/errors.ts';
import { truncate } from '../../../core/common/words.ts';
import {
  contains,
  fileRows,
  isChange,
  rowSide,
  type Diff,
  type DiffFile,
  type Row,
  type Span,
} from '../../../core/diff/model.ts';
import { buildInventory, countChanged, countRows } from '../../../core/reading/inventory.ts';
import type { Host } from '../../reading/host.ts';
import type { Reading } from '../../reading/reading.ts';
import { diagnose } from '../../reading/receipt.ts';
import { Cursors, cursorSchema, fillPage, measureJson } from './paging.ts';
import { maskSubject, type EvidenceSubject, type ExclusionOptions } from './subject.ts';

export const ENTRY_KINDS = ['file', 'hunk', 'envelope', 'move', 'omission'] as const;
export const entryKindSchema = z.enum(ENTRY_KINDS);
export type EntryKind = z.infer<typeof entryKindSchema>;

/** Some lines of the diff, under an id that is valid within its snapshot. */
interface InventoryEntry {
  readonly id: string;
  readonly kind: EntryKind;
  /** Empty for a conflicted path that the diff has no section for. */
  readonly spans: readonly Span[];
  readonly facts: Readonly<Record<string, unknown>>;
}

const KINDS_FROM_RULES: ReadonlySet<EntryKind> = new Set(['move', 'omission']);

export function parseEntryKind(id: string): EntryKind | undefined {
  return ENTRY_KINDS.find((kind) => id.startsWith(`${kind[0]}:`));
}

/** Lists the entries in the diff's order, with each file before its contents. */
export async function listEntries(subject: EvidenceSubject, kinds: readonly EntryKind[]): Promise<InventoryEntry[]> {
  const computed = kinds.some((kind) => KINDS_FROM_RULES.has(kind)) ? listRuleEntries(await subject.read()) : [];
  const firstLine = ({ spans }: InventoryEntry): number => spans[0]?.start ?? subject.diff.lines.length + 1;
  const entries = [...listDiffEntries(subject.diff), ...computed].filter(({ kind }) => kinds.includes(kind));
  return hideWithheld(entries, subject).sort((a, b) => firstLine(a) - firstLine(b));
}

/** A hunk's heading is a line of its file, and any omission's detail can quote another file. */
function hideWithheld(entries: InventoryEntry[], { diff, withheld }: EvidenceSubject): InventoryEntry[] {
  const withheldSpans = diff.files.flatMap(({ path, span }) => (withheld.has(path) && span ? span : []));
  if (withheldSpans.length === 0) return entries;
  return entries.map((entry) => {
    const isWithheld = entry.spans.some(({ start }) => withheldSpans.some((span) => contains(span, start)));
    const facts = { ...entry.facts };
    if (entry.kind === 'omission') facts.detail = null;
    if (isWithheld && entry.kind === 'hunk') facts.heading = null;
    if (isWithheld) facts.withheld = true;
    return { ...entry, facts };
  });
}

function listDiffEntries(diff: Diff): InventoryEntry[] {
  const files = buildInventory(diff).flatMap(({ id: fileId, file, hunks, added, removed }): InventoryEntry[] => {
    const hunkEntries = hunks.map(({ id, hunk: { span, rows }, symbol = null, added, removed }): InventoryEntry => {
      const facts = { file: fileId, heading: symbol, oldLine: rows[0]?.old, newLine: rows[0]?.new, added, removed };
      return { id, kind: 'hunk', spans: [span], facts };
    });
    const { path, oldPath, status, content, span } = file;
    const facts = { path, oldPath, status, content, added, removed, hunks: hunks.length };
    return [{ id: fileId, kind: 'file', spans: span ? [span] : [], facts }, ...hunkEntries];
  });
  const envelopes = diff.envelopes.map((span): InventoryEntry => ({
    id: `e:${span.start}`,
    kind: 'envelope',
    spans: [span],
    facts: {},
  }));
  return [...files, ...envelopes];
}

function listRuleEntries({ whole, folds }: Reading): InventoryEntry[] {
  const locate = (line: number): object => {
    const entry = whole.fileAt(line);
    const hunk = entry?.hunks.find((each) => contains(each.hunk.span, line));
    const row: Row | undefined = hunk?.hunk.rows.find((each) => each.line === line && isChange(each));
    return { file: entry?.id, hunk: hunk?.id, line: row?.[rowSide(row)] };
  };
  const moves = folds.moves.map(({ from, to, fromEnd, toEnd, lines }): InventoryEntry => {
    const spans = [
      { start: from, end: fromEnd },
      { start: to, end: toEnd },
    ];
    return { id: `m:${from}:${to}`, kind: 'move', spans, facts: { from: locate(from), to: locate(to), lines } };
  });
  const omissions = whole.omissions
    .filter((omission) => countChanged(omission) > 0)
    .map(({ id, spans, file, by, reason, detail = null, mechanical, added, removed }): InventoryEntry => ({
      id,
      kind: 'omission',
      spans,
      facts: { file: whole.files[file]?.id, by, reason, detail, mechanical, added, removed },
    }));
  return [...moves, ...omissions];
}

export const inventoryQuerySchema = z.object({
  kinds: z
    .array(entryKindSchema)
    .min(1)
    .default(['file', 'hunk', 'envelope'])
    .describe('Moves and omissions take longer.'),
  cursor: cursorSchema,
});

type InventoryQuery = z.infer<typeof inventoryQuerySchema>;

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
/** Sizes as JSON. With these limits, the first page always has room for an entry. */
const MAX_TEXT_BYTES = { fact: 500, title: 200, note: 250 };
const MAX_NOTES = 4;

/** Returns a page for a model. Unless the page needs the rules, it reads and masks only the files that can be on it. */
export async function getMaskedInventoryPage(
  subject: EvidenceSubject,
  query: InventoryQuery,
  excluding: ExclusionOptions,
  host: Host,
): Promise<InventoryPage> {
  const files = query.kinds.some((kind) => KINDS_FROM_RULES.has(kind))
    ? undefined
    : await findFilesOnPage(subject, query);
  return getInventoryPage(await maskSubject(subject, excluding, host, files), query);
}

/** Masking drops headings, which lets more entries onto a page. So this lays the page out with the shortest headings. */
async function findFilesOnPage(subject: EvidenceSubject, query: InventoryQuery): Promise<DiffFile[]> {
  const { diff } = subject;
  const files = diff.files.map((file) => ({ ...file, hunks: file.hunks.map((hunk) => ({ ...hunk, heading: '-' })) }));
  const { entries } = await getInventoryPage({ ...subject, diff: { ...diff, files } }, query);
  const fileIds = new Set(entries.map((entry) => entry.file ?? entry.id));
  return diff.files.filter((_, index) => fileIds.has(`f:${index}`));
}

export async function getInventoryPage(subject: EvidenceSubject, query: InventoryQuery): Promise<InventoryPage> {
  const { capture, diff, settings } = subject;
  const { snapshot, scope } = capture;
  const kinds = ENTRY_KINDS.filter((kind) => query.kinds.includes(kind));
  const cursors = new Cursors(snapshot.id, ['inventory', kinds, kinds.includes('omission') && settings]);
  const from = cursors.parseOffset(query.cursor);
  const all = await listEntries(subject, kinds);
  const byKind = groupBy(all, ({ kind }) => kind);
  const notes = [...diagnose(diff.files), ...subject.notes].sort((a, b) => Number(!!b.partial) - Number(!!a.partial));
  const page: InventoryPage = {
    schema: 'abridge.inventory/1',
    snapshot: { id: snapshot.id },
    scope: {
      title: truncateToBytes(scope.title, MAX_TEXT_BYTES.title),
      base: scope.base?.commit ?? null,
      head: scope.head?.commit ?? null,
    },
    outcome: notes.some(({ partial }) => partial) ? 'partial' : 'complete',
    diagnostics: notes
      .slice(0, MAX_NOTES)
      .map((note) => ({ ...note, message: truncateToBytes(note.message, MAX_TEXT_BYTES.note) })),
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
  const room = INVENTORY_BYTES[from === 0 ? 'firstPage' : 'page'] - measureJson(page);
  const entries = fillPage(all.slice(from), room, toListed);
  const end = from + entries.length;
  return { ...page, entries, next: end < all.length ? cursors.at(end) : null };
}

/** A fact that is cut short is named in `cut`. The entry's evidence has all of it. */
function toListed({ id, kind, spans, facts }: InventoryEntry): ListedEntry {
  const short = Object.entries(facts).map(
    ([name, value]) => [name, typeof value === 'string' ? truncateToBytes(value, MAX_TEXT_BYTES.fact) : value] as const,
  );
  const cut = short.flatMap(([name, value]) => (value === facts[name] ? [] : name));
  const lines = spans.flatMap(({ start, end }) => [start, end]);
  const diffLines = lines.length > 0 && kind !== 'move' ? [lines[0], lines.at(-1)] : null;
  return { id, kind, ...Object.fromEntries(short), diffLines, ...(cut.length > 0 && { cut }) };
}

function truncateToBytes(text: string, maxBytes: number): string {
  let length = maxBytes;
  while (measureJson([truncate(text, length)]) > maxBytes) length = Math.floor(length * 0.9);
  return truncate(text, length);
}
