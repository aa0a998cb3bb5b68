// All that an inventory can list. Each entry is some lines of the diff, under an id that holds within its snapshot.
import * as z from 'zod';
import { isChange, sideOf, type Diff, type Row, type Span } from '../../../core/diff/model.ts';
import { contains } from '../../../core/diff/spans.ts';
import { buildInventory, countChanged } from '../../../core/reading/inventory.ts';
import type { Reading } from '../../reading/reading.ts';
import type { Subject } from './subject.ts';

export const ENTRY_KINDS = ['file', 'hunk', 'envelope', 'move', 'omission'] as const;
export const entryKindSchema = z.enum(ENTRY_KINDS);
export type EntryKind = z.infer<typeof entryKindSchema>;

export interface Entry {
  readonly id: string;
  readonly kind: EntryKind;
  /** Empty for a conflicted path that the diff has no section for. */
  readonly spans: readonly Span[];
  readonly facts: Readonly<Record<string, unknown>>;
}

const FROM_SOURCE: ReadonlySet<EntryKind> = new Set(['move', 'omission']);

export function kindOfId(id: string): EntryKind | undefined {
  return ENTRY_KINDS.find((kind) => id.startsWith(`${kind[0]}:`));
}

/** In the diff's order, each file before what is in it. */
export async function entriesOf(subject: Subject, kinds: readonly EntryKind[]): Promise<Entry[]> {
  const computed = kinds.some((kind) => FROM_SOURCE.has(kind)) ? computedEntries(await subject.read()) : [];
  const startOf = ({ spans }: Entry): number => spans[0]?.start ?? subject.diff.lines.length + 1;
  return [...plainEntries(subject.diff), ...computed]
    .filter(({ kind }) => kinds.includes(kind))
    .map(withoutWithheld(subject))
    .sort((a, b) => startOf(a) - startOf(b));
}

/** A hunk's heading is a line of its file, and any omission's detail can quote another file. */
function withoutWithheld({ diff, withheld }: Subject): (entry: Entry) => Entry {
  const closed = diff.files.flatMap(({ path, span }) => (withheld.has(path) && span ? span : []));
  return (entry) => {
    if (closed.length === 0) return entry;
    const isWithheld = entry.spans.some(({ start }) => closed.some((span) => contains(span, start)));
    const quoting =
      entry.kind === 'omission' ? { detail: null } : isWithheld && entry.kind === 'hunk' && { heading: null };
    return { ...entry, facts: { ...entry.facts, ...quoting, ...(isWithheld && { withheld: true }) } };
  };
}

function plainEntries(diff: Diff): Entry[] {
  const files = buildInventory(diff, new Map()).flatMap(({ id, file, hunks, added, removed }): Entry[] => {
    const { path, oldPath, status, content, span } = file;
    return [
      {
        id,
        kind: 'file',
        spans: span ? [span] : [],
        facts: { path, oldPath, status, content, added, removed, hunks: hunks.length },
      },
      ...hunks.map(({ hunk, symbol, ...counts }): Entry => {
        const facts = { file: id, heading: symbol ?? null, oldLine: hunk.rows[0]?.old, newLine: hunk.rows[0]?.new };
        return {
          id: counts.id,
          kind: 'hunk',
          spans: [hunk.span],
          facts: { ...facts, added: counts.added, removed: counts.removed },
        };
      }),
    ];
  });
  return [
    ...files,
    ...diff.envelopes.map((span): Entry => ({ id: `e:${span.start}`, kind: 'envelope', spans: [span], facts: {} })),
  ];
}

function computedEntries({ whole, folds }: Reading): Entry[] {
  const placeOf = (line: number): object => {
    const entry = whole.fileAt(line);
    const hunk = entry?.hunks.find((each) => contains(each.hunk.span, line));
    const row: Row | undefined = hunk?.hunk.rows.find((each) => each.line === line && isChange(each));
    return { file: entry?.id, hunk: hunk?.id, line: row?.[sideOf(row)] };
  };
  const moves = folds.moves.map(({ from, to, fromEnd, toEnd, lines }): Entry => {
    const spans = [
      { start: from, end: fromEnd },
      { start: to, end: toEnd },
    ];
    return { id: `m:${from}:${to}`, kind: 'move', spans, facts: { from: placeOf(from), to: placeOf(to), lines } };
  });
  const omissions = whole.omissions
    .filter((omission) => countChanged(omission) > 0)
    .map(({ id, spans, file, by, reason, detail = null, mechanical, added, removed }): Entry => ({
      id,
      kind: 'omission',
      spans,
      facts: { file: whole.files[file]?.id, by, reason, detail, mechanical, added, removed },
    }));
  return [...moves, ...omissions];
}
