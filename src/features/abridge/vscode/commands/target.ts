// Where a command acts: on its argument, or else at the cursor.
import * as z from 'zod';
import { refuse } from '../../../../core/common/errors.ts';
import { fileRows, isChange, type Row } from '../../../../core/diff/model.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { Omission } from '../../../../core/reading/omission.ts';
import { findSourceRow, listGaps, type ReadingAnchor } from '../document/reading-document.ts';
import type { Editors } from '../reviews/editors.ts';
import type { Review } from '../reviews/review.ts';
import type { SharedServices } from '../services.ts';

/** The argument that a tree item or a hover link passes. */
const argumentSchema = z.object({
  target: z.object({
    review: z.string(),
    file: z.int(),
    line: z.int().optional(),
    hunks: z.array(z.string()).readonly().optional(),
    /** A line of the new file that is outside the diff. */
    outside: z.int().optional(),
    omissions: z.array(z.string()).optional(),
  }),
});
export type TargetArgument = z.infer<typeof argumentSchema>['target'];

export interface CursorTarget {
  readonly review: Review;
  readonly entry: FileEntry;
  /** Undefined for a file with no lines. */
  readonly row: Row | undefined;
  readonly omissions: readonly Omission[];
}

/** Unlike a cursor target, a position tells a file's heading from its first line. */
export interface ReviewPosition {
  readonly review: Review;
  /** Undefined above the first file. */
  readonly anchor: ReadingAnchor | undefined;
}

export async function resolveTarget(argument: unknown, { reviews, editors }: SharedServices): Promise<CursorTarget> {
  const target = argumentSchema.safeParse(argument).data?.target ?? (await readCursor(editors));
  const review = target && (await reviews.get(target.review));
  const entry = target && review?.abridged.files[target.file];
  if (!review || !entry) refuse('Put the cursor on a row of a reading diff first.');
  const rows = fileRows(entry.file);
  const laidOut = target.outside ? review.getDocument(entry) : undefined;
  const outside = laidOut && findSourceRow(laidOut.rows[laidOut.findRow({ ...target, entry })]);
  const row = outside ?? rows.find(({ line }) => line === target.line) ?? rows.find(isChange);
  return { review, entry, row, omissions: target.omissions?.flatMap((id) => review.abridged.omission(id) ?? []) ?? [] };
}

export async function resolvePosition(
  argument: unknown,
  { reviews, editors }: SharedServices,
): Promise<ReviewPosition> {
  const target = argumentSchema.safeParse(argument).data?.target;
  const review = target ? await reviews.get(target.review) : editors.activeReview();
  const entry = target && review.abridged.files[target.file];
  if (entry) return { review, anchor: { entry, line: target.line, hunks: target.hunks } };
  const editor = editors.findEditor(review);
  const open = editor && (await editors.lookUpSettled(editor.document));
  if (!open) return { review, anchor: undefined };
  const row = editor.selection.active.line;
  const anchor = row < open.rendered.rows.findIndex(Boolean) ? undefined : open.rendered.findAnchor(row);
  return { review: open.review, anchor };
}

async function readCursor(editors: Editors): Promise<TargetArgument | undefined> {
  const editor = await editors.settledEditor();
  const open = editor && editors.lookUp(editor.document);
  const anchor = editor && open?.rendered.findAnchor(editor.selection.active.line);
  if (!editor || !open || !anchor) return undefined;
  const row = open.rendered.rows[editor.selection.active.line];
  const around = row?.kind === 'line' ? open.review.abridged.omissionAt(row.row) : undefined;
  const gaps = listGaps(row);
  const omissions = gaps.length === 0 && around ? [around.id] : gaps.map((gap) => gap.omission.id);
  return {
    review: open.review.key,
    file: anchor.entry.index,
    line: findSourceRow(row)?.line,
    outside: anchor.outside,
    omissions,
  };
}
