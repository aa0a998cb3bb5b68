// What there is to read, and how much of it is read.
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import { toSpans, type Row } from '../../core/diff/model.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { hasOwnChange } from '../../core/reading/describe.ts';
import type { FileEntry, HunkEntry } from '../../core/reading/inventory.ts';
import type { RecordFormat } from '../../platform/store/records.ts';
import type { Reading } from '../reading/reading.ts';
import { fingerprintSchema, indexBlocks, type Block } from './blocks.ts';
import { NO_SHIFTS } from './tracing.ts';

/** One hunk as it was read. The mark holds only while every one of its blocks is still there. */
const markSchema = z.object({
  prints: z.array(fingerprintSchema).min(1),
  /** The changed rows, counted from 0, that a rule had vouched for, so that the reader never saw them. */
  vouched: z.array(z.object({ start: z.int(), end: z.int() })).default([]),
  /** The base's tree, by which a file that the base renames is found again. */
  tree: z.string().nullable().default(null),
  /** The new file's blob, if the hunk was read as one step of a branch: uncommitted work or a commit. */
  blob: z.string().optional(),
});
export type ReadMark = z.infer<typeof markSchema> & { readonly isVersion1?: true };
export type NamedMark = readonly [name: string, mark: ReadMark];

export const MARK_FORMAT: RecordFormat<ReadMark> = {
  name: 'mark',
  version: 2,
  schema: markSchema,
  earlier: { 1: markSchema.transform((mark) => ({ ...mark, isVersion1: true })) },
};

/** A hunk, a rename, or a file whose change is in no hunk that is shown. */
export interface ReviewItem {
  /** The id of its hunk, or else of its file. */
  readonly id: string;
  readonly entry: FileEntry;
  readonly hunk: HunkEntry | undefined;
}

export interface ReviewProgress {
  /** The items are in reading order. */
  readonly items: readonly ReviewItem[];
  readonly read: ReadonlySet<ReviewItem>;
}

/** These folds rest on something outside the hunk, which can go while the hunk stays the same: a move becomes a deletion. */
const VOUCHING_REASONS: ReadonlySet<string> = new Set(['move', 'copy', 'repeat', 'generated']);

export function isVouched(abridged: AbridgedDiff, row: Row): boolean {
  const omission = abridged.omissionAt(row);
  return omission?.by === 'rule' && VOUCHING_REASONS.has(omission.reason);
}

/** Whether a row that a rule once vouched for still needs no reading. */
export function staysFolded(abridged: AbridgedDiff, row: Row): boolean {
  return !!abridged.omissionAt(row)?.mechanical || isVouched(abridged, row);
}

/** Lists all that mechanical rules did not wholly fold, in reading order. */
export function listReviewItems(abridged: AbridgedDiff): ReviewItem[] {
  return abridged.parts.flatMap(({ entry, hunks, place }): ReviewItem[] => {
    const needsReading = (hunk: HunkEntry): boolean => abridged.needsReading(hunk);
    const isFileAnItem = entry.hunks.some(needsReading) ? entry.file.status === 'renamed' : hasOwnChange(entry.file);
    const own = isFileAnItem && (place?.number ?? 1) === 1 ? [undefined] : [];
    return [...own, ...hunks.filter(needsReading)].map((hunk) => ({ id: (hunk ?? entry).id, entry, hunk }));
  });
}

/** The name depends on the content alone, so marking twice makes one mark. */
export function markItem({ whole, capture }: Reading, item: ReviewItem): NamedMark {
  const { prints, vouched } = markBlocks(listItemBlocks(whole, item), (row) => isVouched(whole, row));
  const blob = capture.scope.kind === 'branch' ? undefined : item.entry.file.new.blob;
  const name = digest(JSON.stringify({ prints, vouched })).slice(0, 32);
  return [name, { prints, vouched, tree: capture.snapshot.trees?.old ?? null, blob }];
}

export function markBlocks(blocks: readonly Block[], wasVouched: (row: Row, block: Block) => boolean): ReadMark {
  const flags = blocks.flatMap((block) => block.rows.map((row) => wasVouched(row, block)));
  const vouched = toSpans(flags.flatMap((flag, index) => (flag ? index : [])));
  return { prints: blocks.map(({ print }) => print), vouched, tree: null };
}

/** The marks that match the blocks of one diff. */
export class MatchedMarks {
  private readonly namesByBlock = new Map<Block, string[]>();
  private readonly read = new Set<Block>();

  constructor(
    private readonly abridged: AbridgedDiff,
    marks: Iterable<NamedMark>,
    shifts = NO_SHIFTS,
  ) {
    for (const [name, { prints, vouched }] of marks) {
      const found = prints.flatMap((print) => indexBlocks(abridged.diff).find(print, shifts) ?? []);
      if (new Set(found).size < prints.length) continue;
      const rows = found.flatMap((block) => block.rows);
      const holds = vouched.every(({ start, end }) =>
        rows.slice(start, end + 1).every((row) => staysFolded(abridged, row)),
      );
      for (const block of found) {
        this.namesByBlock.set(block, [...(this.namesByBlock.get(block) ?? []), name]);
        if (holds) this.read.add(block);
      }
    }
  }

  isRead(item: ReviewItem): boolean {
    const blocks = this.read.size > 0 ? listItemBlocks(this.abridged, item) : [];
    return blocks.length > 0 && blocks.every((block) => this.covers(block));
  }

  covers(block: Block): boolean {
    return this.read.has(block);
  }

  /** Lists the names of an item's marks. After a hunk is split, several items share one mark. */
  listNames(item: ReviewItem): string[] {
    return listItemBlocks(this.abridged, item).flatMap((block) => this.namesByBlock.get(block) ?? []);
  }
}

function listItemBlocks({ diff }: AbridgedDiff, { entry, hunk }: ReviewItem): readonly Block[] {
  return indexBlocks(diff).listOwned(hunk?.hunk ?? entry.file);
}
