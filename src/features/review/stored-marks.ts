// Matches stored marks to one reading, whatever has been renamed, rebased or committed since they were made.
import { flatMap, groupBy } from '../../core/common/collections.ts';
import {
  isChange,
  isOnSide,
  rowSide,
  sidePath,
  SIDES,
  type Diff,
  type DiffFile,
  type Hunk,
  type Row,
  type Side,
} from '../../core/diff/model.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { BlockIndex, formatRow, indexBlocks, takeOnly, type Block, type Fingerprint } from './blocks.ts';
import { markBlocks, MatchedMarks, type NamedMark, type ReadMark } from './marks.ts';
import { toShiftKey, type Shift, type Shifts, type VersionTracer } from './tracing.ts';

/** Remembers git's answers, since the editor matches the marks again after every key. */
export class MarkMatcher {
  private readonly shifts = new Map<string, Shift>();
  private readonly renames = new Map<string | null, ReadonlyMap<string, string>>();
  private readonly blobDiffs = new Map<string, Promise<Diff | undefined>>();
  private myersDiff: Promise<Diff | undefined> | undefined;

  constructor(
    private readonly abridged: AbridgedDiff,
    private readonly tracer: VersionTracer,
  ) {}

  async match(stored: ReadonlyMap<string, ReadMark>): Promise<MatchedMarks> {
    const { diff } = this.abridged;
    const marks = await this.followRenames(stored);
    const bases = marks.flatMap(([, { prints }]) =>
      prints.flatMap((print) => indexBlocks(diff).findMovedBase(print) ?? []),
    );
    const unknown = bases.filter((pair) => !this.shifts.has(toShiftKey(pair)));
    for (const [key, shift] of await this.tracer.findShifts(unknown)) this.shifts.set(key, shift);
    const version1 = marks.filter(([, { isVersion1 }]) => isVersion1);
    if (this.hasUnmatched(version1)) {
      this.myersDiff ??= this.tracer.diffWithMyers();
      marks.push(...realignMarks(version1, (await this.myersDiff) ?? diff, diff, this.shifts));
    }
    const byPath = groupBy(marks, ([, { prints }]) => prints[0]?.path);
    for (const file of diff.files) marks.push(...(await this.combineSteps(file, byPath.get(file.path) ?? [])));
    return new MatchedMarks(this.abridged, marks, this.shifts);
  }

  private hasUnmatched(marks: readonly NamedMark[]): boolean {
    return marks.some(([, { prints }]) =>
      prints.some((print) => !indexBlocks(this.abridged.diff).find(print, this.shifts)),
    );
  }

  private async followRenames(marks: ReadonlyMap<string, ReadMark>): Promise<NamedMark[]> {
    const paths = new Set(this.abridged.diff.files.map(({ path }) => path));
    const followed: NamedMark[] = [];
    for (const [name, mark] of marks) {
      const [first] = mark.prints;
      let path = first?.path ?? '';
      if (first && !paths.has(path)) {
        const renames = this.renames.get(mark.tree) ?? (await this.tracer.findRenames(mark.tree, 'old'));
        this.renames.set(mark.tree, renames);
        path = renames.get(path) ?? this.findRenamedFile(first)?.path ?? path;
      }
      followed.push([name, { ...mark, prints: mark.prints.map((print) => ({ ...print, path })) }]);
    }
    return followed;
  }

  /** Finds the one file that starts from the same old file, or for a new file the one with the very same lines. */
  private findRenamedFile({ path, base, core, formerPath }: Fingerprint): DiffFile | undefined {
    const { diff } = this.abridged;
    if (base !== null) return takeOnly(diff.files.filter((file) => sidePath(file, 'old') === (formerPath ?? path)));
    return takeOnly(
      diff.files.filter(({ hunks: [hunk] }) => hunk && indexBlocks(diff).listOwned(hunk)[0]?.print.core === core),
    );
  }

  /** Follows a file through the versions that were read one step at a time, and returns the marks that this adds. */
  private async combineSteps(file: DiffFile, marks: readonly NamedMark[]): Promise<NamedMark[]> {
    const base = file.old.blob ?? null;
    const previousBlobs = new Map<string, string>();
    for (const [, { prints, blob }] of marks) {
      const from = prints[0]?.base;
      if (blob && from && from !== base) previousBlobs.set(blob, from);
    }
    if (previousBlobs.size === 0 || !this.hasUnmatched(marks)) return [];
    const combined: NamedMark[] = [];
    const follow = async (to: string): Promise<void> => {
      const from = previousBlobs.get(to);
      if (from === undefined) return;
      previousBlobs.delete(to);
      await follow(from);
      const [before, step, after] = await Promise.all([
        this.diffBlobs(file, base, from),
        this.diffBlobs(file, from, to),
        this.diffBlobs(file, base, to),
      ]);
      if (before && step && after) combined.push(...combineMarks([...marks, ...combined], before, step, after));
    };
    for (const to of [...previousBlobs.keys()]) await follow(to);
    return combined;
  }

  private diffBlobs(file: DiffFile, from: string | null, to: string): Promise<Diff | undefined> {
    const key = `${from} ${to} ${file.path}`;
    const diff = this.blobDiffs.get(key) ?? this.tracer.diffBlobs(file, from, to);
    this.blobDiffs.set(key, diff);
    return diff;
  }
}

/**
 * A hunk that was read as uncommitted work, or as one commit, can join the branch's earlier lines in a larger hunk.
 * The diffs are of one file: from the base to a version, from that to the next, and from the base to the next.
 * Each hunk of `after` whose every part was read gets a mark with the name of the step's, so that both are removed together.
 */
function combineMarks(marks: readonly NamedMark[], before: Diff, step: Diff, after: Diff): NamedMark[] {
  const names = new Map<Block, string>();
  for (const [name, { prints, vouched }] of marks) {
    if (vouched.length > 0) continue;
    for (const diff of [before, step]) {
      const found = prints.flatMap((print) => indexBlocks(diff).find(print) ?? []);
      if (found.length === prints.length) for (const block of found) names.set(block, name);
    }
  }
  return flatMap(after.files, ({ hunks }) => hunks).flatMap((hunk): NamedMark[] => {
    const added = indexBlocks(step).all.filter((block) => touches(block, hunk, 'new'));
    const parts = [...added, ...indexBlocks(before).all.filter((block) => touches(block, hunk, 'old'))];
    const name = added[0] && names.get(added[0]);
    if (!name || !parts.every((block) => names.has(block))) return [];
    // Git may align the whole differently from its parts, and a row that is in neither was never shown.
    const shown = new Set(parts.flatMap(({ rows }) => rows.map(formatRow)));
    const isRead = hunk.rows.every((row) => !isChange(row) || shown.has(formatRow(row)));
    return isRead ? [[name, markBlocks(indexBlocks(after).listOwned(hunk), () => false)]] : [];
  });
}

function touches({ rows }: Block, hunk: Hunk, side: Side): boolean {
  const start = hunk.rows[0]?.[side] ?? 0;
  const end = hunk.rows.at(-1)?.[side] ?? 0;
  return rows.some((row) => start <= row[side] && row[side] <= end + Number(!isOnSide(row, side)));
}

/**
 * Marks of version 1 were made on git's default alignment, whose hunks are not always today's.
 * `earlier` is the same change as `diff`, aligned as it was then. Each mark keeps its name, so that it can be removed.
 */
function realignMarks(marks: readonly NamedMark[], earlier: Diff, diff: Diff, shifts: Shifts): NamedMark[] {
  const toLineKey = (file: DiffFile, row: Row, side = rowSide(row)): string =>
    `${side} ${row[side]} ${sidePath(file, side)}`;
  const toFileKey = (file: DiffFile, side: Side): string => `${side} ${sidePath(file, side)}`;
  const then = new BlockIndex(earlier, 1);
  const names = new Map<Block | undefined, string>();
  const unseen = new Set<string>();
  for (const [name, { prints, vouched }] of marks) {
    const found = prints.flatMap((print) => then.find(print, shifts) ?? []);
    if (found.length < prints.length) continue;
    const keys = flatMap(found, ({ file, rows }) => rows.map((row) => toLineKey(file, row)));
    for (const key of vouched.flatMap(({ start, end }) => keys.slice(start, end + 1))) unseen.add(key);
    // A hunk's mark covered its file's rename too.
    for (const block of found.flatMap((each) => [each, ...then.listOwned(each.file)])) names.set(block, name);
  }

  // This holds the name of the mark that covers each line, each whole file, and each change to a file itself.
  const read = new Map<string, string>();
  const addIfMarked = (owners: readonly (Hunk | DiffFile)[], keys: readonly string[]): void => {
    const blocks = owners.flatMap((owner) => then.listOwned(owner));
    const name = blocks.every((block) => names.has(block)) && names.get(blocks[0]);
    if (name) for (const key of keys) read.set(key, name);
  };
  for (const file of earlier.files) {
    addIfMarked([file, ...file.hunks], [toFileKey(file, 'old'), toFileKey(file, 'new')]);
    addIfMarked([file], [`own ${file.path}`]);
    for (const hunk of file.hunks) {
      const keys = SIDES.flatMap((side) =>
        hunk.rows.flatMap((row) => (isOnSide(row, side) ? toLineKey(file, row, side) : [])),
      );
      addIfMarked([hunk], keys);
    }
  }

  const covered = groupBy(indexBlocks(diff).all, ({ file, rows }) => {
    const covering =
      rows.length === 0
        ? SIDES.map((side) => read.get(`own ${file.path}`) ?? read.get(toFileKey(file, side)))
        : rows.map((row) => read.get(toLineKey(file, row)) ?? read.get(toFileKey(file, rowSide(row))));
    return covering.every(Boolean) ? covering[0] : undefined;
  });
  return [...covered].map(([name, blocks]) => [
    name,
    markBlocks(blocks, (row, { file }) => unseen.has(toLineKey(file, row))),
  ]);
}
