// What there is to read, and how much of it is read.
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import type { Row } from '../../core/diff/model.ts';
import { toSpans } from '../../core/diff/spans.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { hasOwnChange } from '../../core/reading/describe.ts';
import type { FileEntry, HunkEntry } from '../../core/reading/inventory.ts';
import type { RecordFormat } from '../../platform/store/records.ts';
import type { Capture } from '../snapshot/capture.ts';
import { blocksOf, printSchema, type Block } from './blocks.ts';
import { NO_SHIFTS } from './shift.ts';

/** One hunk as it was read. It holds only while every one of its blocks is still there. */
const markSchema = z.object({
  prints: z.array(printSchema).min(1),
  /** Its changed rows, counted from 0, that a rule had vouched for, so that the reader never saw them. */
  vouched: z.array(z.object({ start: z.int(), end: z.int() })).default([]),
  /** The base's tree, by which a file that the base renames is found again. */
  tree: z.string().nullable().default(null),
  /** The new file's blob, if the hunk was read as one step of a branch: uncommitted work or a commit. */
  blob: z.string().optional(),
});
export type Mark = z.infer<typeof markSchema> & { readonly isEarlier?: true };

export const MARK_FORMAT: RecordFormat<Mark> = {
  name: 'mark',
  version: 2,
  schema: markSchema,
  earlier: { 1: markSchema.transform((mark) => ({ ...mark, isEarlier: true })) },
};

/** A hunk, a rename, or a file whose change is in no hunk that is shown. */
export interface ReviewItem {
  /** Its hunk's or its file's. */
  readonly id: string;
  readonly entry: FileEntry;
  readonly hunk: HunkEntry | undefined;
}

/** These rest on something outside the hunk, which can go while the hunk stays the same: a move becomes a deletion. */
const VOUCHING: ReadonlySet<string> = new Set(['move', 'copy', 'repeat', 'generated']);

export function isVouchedFor(abridged: AbridgedDiff, row: Pick<Row, 'line'>): boolean {
  const omission = abridged.omissionAt(row);
  return omission?.by === 'rule' && VOUCHING.has(omission.reason);
}

/** A row that a rule vouched for still needs no reading. */
export function staysFolded(abridged: AbridgedDiff, row: Pick<Row, 'line'>): boolean {
  return !!abridged.omissionAt(row)?.mechanical || isVouchedFor(abridged, row);
}

/** In reading order: all that mechanical rules did not wholly fold. */
export function stopsOf(abridged: AbridgedDiff): ReviewItem[] {
  return abridged.order.flatMap((entry): ReviewItem[] => {
    const hunks = entry.hunks.filter((hunk) => abridged.needsReading(hunk));
    const isOwnStop = hunks.length > 0 ? entry.file.status === 'renamed' : hasOwnChange(entry.file);
    const own = isOwnStop ? [{ id: entry.id, entry, hunk: undefined }] : [];
    return [...own, ...hunks.map((hunk) => ({ id: hunk.id, entry, hunk }))];
  });
}

/** The name depends on the content alone, so marking twice makes one mark. */
export function markFor(
  { whole, capture }: { whole: AbridgedDiff; capture: Capture },
  stop: ReviewItem,
): { name: string; mark: Mark } {
  const mark = markOn(blocksAt(whole, stop), (row) => isVouchedFor(whole, row));
  const blob = capture.scope.kind === 'branch' ? undefined : stop.entry.file.new.blob;
  return {
    name: digest(JSON.stringify(mark)).slice(0, 32),
    mark: { ...mark, tree: capture.snapshot.trees?.old ?? null, blob },
  };
}

export function markOn(blocks: readonly Block[], isVouched: (row: Row, block: Block) => boolean): Omit<Mark, 'tree'> {
  const vouched = blocks.flatMap((block) => block.rows.map((row) => isVouched(row, block)));
  return {
    prints: blocks.map(({ print }) => print),
    vouched: toSpans(vouched.flatMap((is, index) => (is ? index : []))),
  };
}

export class Marks {
  private readonly namesOn = new Map<Block, string[]>();
  private readonly read = new Set<Block>();

  constructor(
    private readonly abridged: AbridgedDiff,
    marks: Iterable<readonly [name: string, mark: Mark]>,
    shifts = NO_SHIFTS,
  ) {
    for (const [name, { prints, vouched }] of marks) {
      const found = prints.flatMap((print) => blocksOf(abridged.diff).find(print, shifts) ?? []);
      const rows = found.flatMap((block) => block.rows);
      const holds = vouched.every(({ start, end }) =>
        rows.slice(start, end + 1).every((row) => staysFolded(abridged, row)),
      );
      for (const block of new Set(found).size === prints.length ? found : []) {
        this.namesOn.set(block, [...(this.namesOn.get(block) ?? []), name]);
        if (holds) this.read.add(block);
      }
    }
  }

  isRead(stop: ReviewItem): boolean {
    const blocks = this.namesOn.size > 0 ? blocksAt(this.abridged, stop) : [];
    return blocks.length > 0 && blocks.every((block) => this.covers(block));
  }

  covers(block: Block): boolean {
    return this.read.has(block);
  }

  /** The marks that bear on a stop. After a split, one bears on several. */
  namesAt(stop: ReviewItem): string[] {
    return blocksAt(this.abridged, stop).flatMap((block) => this.namesOn.get(block) ?? []);
  }
}

function blocksAt({ diff }: AbridgedDiff, { entry, hunk }: ReviewItem): readonly Block[] {
  return blocksOf(diff).of(hunk?.hunk ?? entry.file);
}
