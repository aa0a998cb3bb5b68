import * as vscode from 'vscode';
import * as z from 'zod';
import { Refusal } from '../../../../core/common/errors.ts';
import { fileRows, isChange, type Row } from '../../../../core/diff/model.ts';
import { countChanged, type FileEntry } from '../../../../core/reading/inventory.ts';
import type { Omission } from '../../../../core/reading/omission.ts';
import type { Position } from '../../../review/vscode/marking.ts';
import type { Editors } from '../document/editors.ts';
import { gapsOn, sourceRowOf } from '../document/reading-document.ts';
import type { Review } from '../review.ts';
import type { Reviews } from '../reviews.ts';

/** What a tree item or a hover link points at. */
const targetSchema = z.object({
  review: z.string(),
  file: z.int(),
  line: z.int().optional(),
  omissions: z.array(z.string()).optional(),
});
export type Target = z.infer<typeof targetSchema>;

const argumentSchema = z.object({ target: targetSchema });

export interface CursorTarget {
  readonly review: Review;
  readonly entry: FileEntry;
  /** Undefined for a file with no lines. */
  readonly row: Row | undefined;
  readonly omissions: readonly Omission[];
}

/** Where a command acts: on its argument, or else at the cursor. */
export async function spotOf(argument: unknown, reviews: Reviews, editors: Editors): Promise<CursorTarget> {
  const target = argumentSchema.safeParse(argument).data?.target ?? (await targetAtCursor(editors));
  const review = target && (await reviews.get(target.review));
  const entry = target && review?.abridged.files[target.file];
  if (!review || !entry) throw new Refusal('invalid_request', 'Put the cursor on a row of a reading diff first.');
  const rows = fileRows(entry.file);
  return {
    review,
    entry,
    row: rows.find((row) => row.line === target.line) ?? rows.find(isChange),
    omissions: target.omissions?.flatMap((id) => review.abridged.omission(id) ?? []) ?? [],
  };
}

/** Like a spot, but it tells a file's heading from its first line, and may lie above the first file. */
export async function positionOf(argument: unknown, reviews: Reviews, editors: Editors): Promise<Position> {
  const target = argumentSchema.safeParse(argument).data?.target;
  const review = target ? await reviews.get(target.review) : reviewInView(reviews, editors);
  const entry = target && review.abridged.files[target.file];
  if (entry) return { review, anchor: { entry, line: target.line } };
  const editor = editors.editorOf(review);
  const open = editor && (await editors.settled(editor.document));
  const row = editor?.selection.active.line ?? 0;
  if (!open) return { review, anchor: undefined };
  return { review: open.review, anchor: row <= open.rendered.preambleLength ? undefined : open.rendered.anchorAt(row) };
}

export function reviewInView(reviews: Reviews, editors: Editors): Review {
  const document = vscode.window.activeTextEditor?.document;
  const review = (document && editors.reviewOf(document)) ?? reviews.current;
  if (!review) throw new Refusal('invalid_request', 'There is no reading diff yet. Run "Abridge branch" first.');
  return review;
}

/** The largest, where a row has several. */
export function mainOmissionOf({ omissions }: CursorTarget): Omission {
  const omission = omissions.toSorted((a, b) => countChanged(b) - countChanged(a))[0];
  if (!omission) throw new Refusal('invalid_request', 'Nothing is omitted at this row. Rows with an omission show ▸.');
  return omission;
}

async function targetAtCursor(editors: Editors): Promise<Target | undefined> {
  const editor = await editors.settledEditor();
  const open = editor && editors.lookUp(editor.document);
  const anchor = editor && open?.rendered.anchorAt(editor.selection.active.line);
  if (!editor || !open || !anchor) return undefined;
  const row = open.rendered.rows[editor.selection.active.line];
  const around = row?.kind === 'line' ? open.review.abridged.omissionAt(row.row) : undefined;
  const gaps = row?.kind === 'marker' ? [row.gap] : gapsOn(row);
  const omissions = gaps.length > 0 ? gaps.map((gap) => gap.omission) : around ? [around] : [];
  return {
    review: open.review.key,
    file: anchor.entry.index,
    line: sourceRowOf(row)?.line,
    omissions: omissions.map(({ id }) => id),
  };
}
