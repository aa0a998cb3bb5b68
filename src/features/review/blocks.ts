// Recognises a change in another diff. The unit is the block of changed lines, since a rebase can join or split hunks.
import * as z from 'zod';
import { groupBy, memoized, splitRuns } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import {
  isChange,
  isOnSide,
  MARKERS,
  sliceLines,
  type Diff,
  type DiffFile,
  type Hunk,
  type Row,
} from '../../core/diff/model.ts';
import { encodeText } from '../../core/diff/text.ts';
import { describeFileFacts, hasOwnChange } from '../../core/reading/describe.ts';
import { NO_SHIFTS, toShiftKey, type Shift, type Shifts, type Versions } from './tracing.ts';

export const fingerprintSchema = z.object({
  path: z.string(),
  /** The file's path in the base, if the change renames it. */
  formerPath: z.string().optional(),
  /** A digest of its lines and the line on either side. Git cannot merge a change to those two without a conflict. */
  core: z.string(),
  /** Digests of git's heading for its hunk, and of three lines of the old file each way. */
  heading: z.string(),
  above: z.string(),
  below: z.string(),
  /** The old file's blob, and the block's line there. */
  base: z.string().nullable(),
  line: z.int(),
  /** Its position among its twins, which agree with it in core, heading, above and below, and their number. */
  twin: z.int(),
  twins: z.int(),
  /** Another block agreed with it in the core and in two of the other three. */
  hasRival: z.boolean(),
});
export type Fingerprint = z.infer<typeof fingerprintSchema>;

export interface Block {
  readonly file: DiffFile;
  /** Undefined for a change to the file itself: its name, its mode or its binary content. */
  readonly hunk: Hunk | undefined;
  readonly rows: readonly Row[];
  readonly print: Fingerprint;
}

const LINES_AROUND = 3;

/** The keys by which blocks are looked up. The `near` ones each ignore one part of the surroundings. */
const KEYS = {
  path: ({ path }: Fingerprint) => `path ${path}`,
  base: ({ base, path }: Fingerprint) => `base ${base} ${path}`,
  line: ({ base, line, core, path }: Fingerprint) => `line ${base} ${line} ${core} ${path}`,
  exact: ({ core, heading, above, below, path }: Fingerprint) => `${core} ${heading} ${above} ${below} ${path}`,
  nearHeading: ({ core, above, below, path }: Fingerprint) => `${core} * ${above} ${below} ${path}`,
  nearAbove: ({ core, heading, below, path }: Fingerprint) => `${core} ${heading} * ${below} ${path}`,
  nearBelow: ({ core, heading, above, path }: Fingerprint) => `${core} ${heading} ${above} * ${path}`,
};
const NEAR = ['nearHeading', 'nearAbove', 'nearBelow'] as const;

export const indexBlocks = memoized((diff: Diff): BlockIndex => new BlockIndex(diff));

export class BlockIndex {
  readonly all: readonly Block[];
  private readonly byKey = new Map<string, Block[]>();
  private readonly byOwner: ReadonlyMap<Hunk | DiffFile, readonly Block[]>;

  /** In marks of version 1, a rename is part of every block of its file. */
  constructor(diff: Diff, version: 1 | 2 = 2) {
    this.all = diff.files.flatMap((file) => splitBlocks(diff, file, version));
    this.byOwner = groupBy(this.all, ({ hunk, file }) => hunk ?? file);
    for (const block of this.all) {
      block.print.twin = this.lookUp('exact', block.print).length;
      for (const key of Object.values(KEYS).map((toKey) => toKey(block.print))) {
        const group = this.byKey.get(key);
        if (group) group.push(block);
        else this.byKey.set(key, [block]);
      }
    }
    for (const { print } of this.all) {
      print.twins = this.lookUp('exact', print).length;
      print.hasRival = NEAR.some((key) => this.lookUp(key, print).length > 1);
    }
  }

  listOwned(owner: Hunk | DiffFile): readonly Block[] {
    return this.byOwner.get(owner) ?? [];
  }

  /** Returns the two old files to compare, if the fingerprint's is not this diff's. `find` needs their shift. */
  findMovedBase(print: Fingerprint): Versions | undefined {
    const to = this.lookUp('path', print)[0]?.file.old.blob;
    return print.base && to && !this.hasSameBase(print) ? { from: print.base, to } : undefined;
  }

  /** Returns the shift from the fingerprint's old file to this diff's. */
  findShift(print: Fingerprint, shifts: Shifts): Shift | undefined {
    if (this.hasSameBase(print)) return (line) => line;
    const bases = this.findMovedBase(print);
    return bases && shifts.get(toShiftKey(bases));
  }

  /** Finds the same lines at the same place. When in doubt it finds none, so that nothing wrongly counts as read. */
  find(print: Fingerprint, shifts = NO_SHIFTS): Block | undefined {
    const shift = this.findShift(print, shifts);
    if (!shift) return this.findByNeighbours(print);
    const base = this.findMovedBase(print)?.to ?? print.base;
    const found = shiftStart(print, shift).flatMap((line) => this.lookUp('line', { ...print, base, line }));
    // A series of patches can make the very same change twice.
    return takeOnly(found) ?? takeOnly(found.filter((block) => base === print.base && block.print.twin === print.twin));
  }

  /** Twins in a file that has changed cannot be told apart, since one may have gone and another come. */
  private findByNeighbours(print: Fingerprint): Block | undefined {
    const exact = this.lookUp('exact', print);
    if (print.base === null && exact.length === print.twins) return exact[print.twin];
    if (exact.length > 0) return print.twins === 1 ? takeOnly(exact) : undefined;
    if (print.hasRival) return undefined;
    return takeOnly([...new Set(NEAR.flatMap((key) => this.lookUp(key, print).slice(0, 2)))]);
  }

  private hasSameBase(print: Fingerprint): boolean {
    return print.base !== null && this.lookUp('base', print).length > 0;
  }

  private lookUp(key: keyof typeof KEYS, print: Fingerprint): readonly Block[] {
    return this.byKey.get(KEYS[key](print)) ?? [];
  }
}

/** Lists where a block could start now, going by its own first line and by the one above. */
export function shiftStart({ line }: Fingerprint, shift: Shift): number[] {
  const above = shift(line - 1);
  return [...new Set([shift(line) ?? [], above === undefined ? [] : above + 1].flat())];
}

export function takeOnly<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

function splitBlocks(diff: Diff, file: DiffFile, version: 1 | 2): Block[] {
  // A link that became a binary file has hunks, and they say nothing of its content.
  const binary = file.content === 'binary' ? [file.old.blob ?? '', file.new.blob ?? ''] : [];
  const facts = [file.status, file.oldPath ?? '', ...describeFileFacts(file), ...binary];
  const hunkFacts = file.status === 'renamed' && version === 2 ? ['modified', '', ...facts.slice(2)] : facts;
  const common = { path: file.path, formerPath: file.oldPath ?? undefined, twin: 0, twins: 1, hasRival: false };
  const blocks = file.hunks.flatMap((hunk) => {
    const { rows } = hunk;
    const runs = splitRuns(rows.entries(), ([, previous], [, next]) => isChange(previous) === isChange(next));
    return runs.flatMap((run) => {
      const [[start, first]] = run;
      if (!isChange(first)) return [];
      const end = start + run.length;
      const texts = rows
        .slice(Math.max(0, start - 1), end + 1)
        .map((row) => formatRow(row) + (row.noNewline ? '\n\\' : ''));
      const print = {
        ...common,
        core: digestLines([...hunkFacts, ...texts]),
        heading: digestLines([hunk.heading]),
        above: digestLines(takeOldLines(rows, start - 1, -1)),
        below: digestLines(takeOldLines(rows, end, 1)),
        base: file.old.blob ?? null,
        line: first.old,
      };
      return { file, hunk, rows: rows.slice(start, end), print };
    });
  });
  if (!hasOwnChange(file)) return blocks;
  const content = file.hunks.length === 0 && file.content !== 'text' && file.span ? sliceLines(diff, file.span) : [];
  const core = digestLines([...facts, ...content]);
  const print = { ...common, core, heading: '', above: '', below: '', base: null, line: 0 };
  return [{ file, hunk: undefined, rows: [], print }, ...blocks];
}

export function formatRow({ kind, text }: Row): string {
  return MARKERS[kind] + text;
}

function takeOldLines(rows: readonly Row[], from: number, step: number): string[] {
  const texts: string[] = [];
  for (let index = from; texts.length < LINES_AROUND; index += step) {
    const row = rows[index];
    if (!row) break;
    if (isOnSide(row, 'old')) texts.push(row.text);
  }
  return texts;
}

function digestLines(lines: readonly string[]): string {
  return digest(encodeText(lines.map((line) => `${line}\n`).join(''))).slice(0, 24);
}
