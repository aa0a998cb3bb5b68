// From a range of one of our documents to what a comment there is about.
import type * as vscode from 'vscode';
import { fileRows, isChange, type Row } from '../../../../core/diff/model.ts';
import { spanLines } from '../../../../core/diff/spans.ts';
import type { ReadingRow } from '../../../../core/reading/layout.ts';
import type { Review } from '../../../abridge/vscode/review.ts';
import type { Address } from '../../../abridge/vscode/uris.ts';
import { pointedAt as pointedAtLines } from '../../location.ts';
import type { Pointed } from '../../placing.ts';

export function pointedAt(review: Review, address: Address, range: vscode.Range | undefined): Pointed {
  if (!range) return {};
  const { start, end } = range;
  if (address.kind === 'captured') {
    const lines = { start: start.line + 1, end: end.line + 1 };
    return pointedAtLines(review.reading, { path: capturedPath(review, address), side: address.side, lines });
  }
  if (address.kind === 'omission') {
    const omission = review.omittedAs(address.omission);
    const entry = omission && review.abridged.files[omission.file];
    const lines = omission?.spans.flatMap(spanLines) ?? [];
    const [from = 0, to = 0] = [start, end].map(({ line }) => lines[Math.min(line, lines.length - 1)]);
    return {
      entry,
      rows:
        entry && fileRows(entry.file).filter(({ line, noNewline }) => from <= line + Number(noNewline) && line <= to),
    };
  }
  const rendered = review.documentFor(
    address.kind === 'reading' ? review.abridged.files[address.file ?? 0] : undefined,
  );
  const covered = rendered.rows
    .slice(start.line, end.line + 1)
    .flatMap((row) => (row && row.kind !== 'envelope' ? row : []));
  // The thread stands at the range's last row, so a range across files is about the last of them.
  const entry = covered.at(-1)?.entry;
  const own = covered.filter((row) => row.entry === entry);
  const shown = own.flatMap((row) => (row.kind === 'line' ? row.row : []));
  const ends = shown.length > 0 ? shown : own.flatMap(firstChangeOf).slice(0, 1);
  const [first, last] = [ends[0], ends.at(-1)];
  return {
    entry,
    rows: entry && first && last && fileRows(entry.file).filter(({ line }) => first.line <= line && line <= last.line),
  };
}

/** As the diff names it, if it is changed. */
export function capturedPath(
  { abridged }: Review,
  { file = -1, path = '' }: Extract<Address, { kind: 'captured' }>,
): string {
  return abridged.files[file]?.file.path ?? path;
}

/** A comment on a hunk's heading or an omission goes on its first change, and does not unfold the rest. */
function firstChangeOf(row: ReadingRow): Row[] {
  const rows = row.kind === 'marker' ? row.gap.rows : row.kind === 'hunk' ? row.rows : [];
  const first = rows.find(isChange) ?? rows[0];
  return first ? [first] : [];
}
