// Knowing a change again in another diff. The unit is the block of changed lines, since a rebase can join or split hunks.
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
import type { Versions } from '../../platform/git/versions.ts';
import { NO_SHIFTS, shiftKey, type Shift, type Shifts } from './shift.ts';

/** All but the path, the blob and the numbers are digests. */
export const printSchema = z.object({
  path: z.string(),
  /** What the base calls its file, if the change renames it. */
  formerPath: z.string().optional(),
  /** Its lines, folded or not, and the line on either side. Git cannot merge a change to those two without a conflict. */
  core: z.string(),
  /** Where it is: git's heading for its hunk, and three lines of the old file each way. */
  heading: z.string(),
  above: z.string(),
  below: z.string(),
  /** The old file's blob, and its line there. */
  base: z.string().nullable(),
  line: z.int(),
  /** Its position among the blocks that agree with it in all of core, heading, above and below, and their number. */
  twin: z.int(),
  twins: z.int(),
  /** Another block agreed with it in the core and in two of the other three. */
  hasRival: z.boolean(),
});
export type Print = z.infer<typeof printSchema>;

export interface Block {
  readonly file: DiffFile;
  /** Undefined for what changed about the file itself: its name, its mode or its binary content. */
  readonly hunk: Hunk | undefined;
  readonly rows: readonly Row[];
  readonly print: Print;
}

const LINES_AROUND = 3;

export const blocksOf = memoized((diff: Diff): Blocks => new Blocks(diff));

export class Blocks {
  readonly all: readonly Block[];
  private readonly byKey = new Map<string, Block[]>();
  private readonly byOwner: ReadonlyMap<Hunk | DiffFile, readonly Block[]>;

  /** In marks of version 1, a rename is part of every block of its file. */
  constructor(diff: Diff, version: 1 | 2 = 2) {
    this.all = diff.files.flatMap((file) => blocksIn(diff, file, version));
    this.byOwner = groupBy(this.all, ({ hunk, file }) => hunk ?? file);
    for (const block of this.all) {
      const { print } = block;
      print.twin = this.at(exactKey(print)).length;
      for (const key of [pathKey(print), baseKey(print), lineKey(print), exactKey(print), ...nearKeys(print)]) {
        if (!this.byKey.get(key)?.push(block)) this.byKey.set(key, [block]);
      }
    }
    for (const { print } of this.all) {
      print.twins = this.at(exactKey(print)).length;
      print.hasRival = nearKeys(print).some((key) => this.at(key).length > 1);
    }
  }

  of(owner: Hunk | DiffFile): readonly Block[] {
    return this.byOwner.get(owner) ?? [];
  }

  /** The old files to compare, so that `find` knows where these prints' places have gone. */
  basesToCompare(prints: Iterable<Print>): Versions[] {
    return [...prints].flatMap((print) => this.basesOf(print) ?? []);
  }

  /** From the lines of a print's old file to those of this diff's. */
  shiftFor(print: Print, shifts: Shifts): Shift | undefined {
    if (this.hasBaseOf(print)) return (line) => line;
    const bases = this.basesOf(print);
    return bases && shifts.get(shiftKey(bases));
  }

  /** The same lines at the same place. When in doubt there is none, so that nothing passes for read. */
  find(print: Print, shifts = NO_SHIFTS): Block | undefined {
    const shift = this.shiftFor(print, shifts);
    if (!shift) return this.findByNeighbours(print);
    const base = this.basesOf(print)?.to ?? print.base;
    const there = linesFor(print, shift).flatMap((line) => this.at(lineKey({ ...print, base, line })));
    // A series of patches can make the very same change twice.
    return only(there) ?? only(there.filter((block) => base === print.base && block.print.twin === print.twin));
  }

  /** Twins in a file that has changed cannot be told apart: one may have gone and another come. */
  private findByNeighbours(print: Print): Block | undefined {
    const exact = this.at(exactKey(print));
    if (print.base === null && exact.length === print.twins) return exact[print.twin];
    if (exact.length > 0) return print.twins === 1 ? only(exact) : undefined;
    return print.hasRival ? undefined : only([...new Set(nearKeys(print).flatMap((key) => this.at(key).slice(0, 2)))]);
  }

  private hasBaseOf(print: Print): boolean {
    return print.base !== null && this.at(baseKey(print)).length > 0;
  }

  private basesOf(print: Print): Versions | undefined {
    const to = this.at(pathKey(print))[0]?.file.old.blob;
    return print.base && to && !this.hasBaseOf(print) ? { from: print.base, to } : undefined;
  }

  private at(key: string): readonly Block[] {
    return this.byKey.get(key) ?? [];
  }
}

/** Where a block would start now, going by its own first line and by the one above. */
export function linesFor({ line }: Print, shift: Shift): number[] {
  const above = shift(line - 1);
  return [...new Set([shift(line) ?? [], above === undefined ? [] : above + 1].flat())];
}

function blocksIn(diff: Diff, file: DiffFile, version: 1 | 2): Block[] {
  // A link that became a binary file has hunks, and they say nothing of its content.
  const binary = file.content === 'binary' ? [file.old.blob ?? '', file.new.blob ?? ''] : [];
  const facts = [file.status, file.oldPath ?? '', ...describeFileFacts(file), ...binary];
  const isRenamed = file.status === 'renamed' && version === 2;
  const aroundLines = isRenamed ? ['modified', '', ...facts.slice(2)] : facts;
  const common = { path: file.path, formerPath: file.oldPath ?? undefined, twin: 0, twins: 1, hasRival: false };
  const ofLines = file.hunks.flatMap((hunk) => {
    const { rows } = hunk;
    const runs = splitRuns(rows.entries(), ([, previous], [, next]) => isChange(previous) === isChange(next));
    return runs.flatMap((run) => {
      const [[from, first]] = run;
      const to = from + run.length;
      if (!isChange(first)) return [];
      const own = rows
        .slice(Math.max(0, from - 1), to + 1)
        .map((row) => MARKERS[row.kind] + row.text + (row.noNewline ? '\n\\' : ''));
      const print = {
        ...common,
        core: short([...aroundLines, ...own]),
        heading: short([hunk.heading]),
        above: short(oldLines(rows, from - 1, -1)),
        below: short(oldLines(rows, to, 1)),
        base: file.old.blob ?? null,
        line: first.old,
      };
      return { file, hunk, rows: run.map(([, row]) => row), print };
    });
  });
  if (!hasOwnChange(file)) return ofLines;
  const content = file.hunks.length === 0 && file.content !== 'text' && file.span ? sliceLines(diff, file.span) : [];
  const print = {
    ...common,
    core: short([...facts, ...content]),
    heading: '',
    above: '',
    below: '',
    base: null,
    line: 0,
  };
  return [{ file, hunk: undefined, rows: [], print }, ...ofLines];
}

function oldLines(rows: readonly Row[], from: number, step: number): string[] {
  const texts: string[] = [];
  for (let index = from, row; texts.length < LINES_AROUND && (row = rows[index]); index += step) {
    if (isOnSide(row, 'old')) texts.push(row.text);
  }
  return texts;
}

function short(lines: readonly string[]): string {
  return digest(encodeText(lines.map((line) => `${line}\n`).join(''))).slice(0, 24);
}

function only(blocks: readonly Block[]): Block | undefined {
  return blocks.length === 1 ? blocks[0] : undefined;
}

function pathKey({ path }: Print): string {
  return `path ${path}`;
}

function baseKey({ base, path }: Print): string {
  return `base ${base} ${path}`;
}

function lineKey({ base, line, core, path }: Print): string {
  return `line ${base} ${line} ${core} ${path}`;
}

function exactKey({ core, heading, above, below, path }: Print): string {
  return `${core} ${heading} ${above} ${below} ${path}`;
}

function nearKeys(print: Print): string[] {
  return (['heading', 'above', 'below'] as const).map((free) => exactKey({ ...print, [free]: '*' }));
}
