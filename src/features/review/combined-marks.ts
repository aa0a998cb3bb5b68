// A hunk that was read as uncommitted work, or as one commit, can join the branch's earlier lines in a larger hunk.
import { isChange, isOnSide, MARKERS, type Diff, type Hunk, type Row, type Side } from '../../core/diff/model.ts';
import { blocksOf, type Block } from './blocks.ts';
import { markOn, type Mark } from './marks.ts';

type Named = readonly [name: string, mark: Mark];

/** Three diffs of one file: from the base to a version, from that to the next, and from the base to the next. */
export interface Step {
  readonly before: Diff;
  readonly step: Diff;
  readonly after: Diff;
}

/** Marks for the hunks of `after` whose every part was read. Each has its step's mark's name, to be taken off with it. */
export function combineMarks(marks: readonly Named[], { before, step, after }: Step): Named[] {
  const names = new Map<Block, string>();
  for (const [name, { prints, vouched }] of marks) {
    for (const diff of vouched.length === 0 ? [before, step] : []) {
      const found = prints.flatMap((print) => blocksOf(diff).find(print) ?? []);
      if (found.length === prints.length) for (const block of found) names.set(block, name);
    }
  }
  return after.files
    .flatMap(({ hunks }) => hunks)
    .flatMap((hunk): Named[] => {
      const added = blocksOf(step).all.filter((block) => touches(block, hunk, 'new'));
      const parts = [...added, ...blocksOf(before).all.filter((block) => touches(block, hunk, 'old'))];
      const read = new Set(parts.flatMap(({ rows }) => rows.map(textOf)));
      const name = added[0] && names.get(added[0]);
      // Git may align the whole otherwise than its parts, and a row that is in neither was never shown.
      const isRead =
        parts.every((block) => names.has(block)) && hunk.rows.every((row) => !isChange(row) || read.has(textOf(row)));
      return name && isRead ? [[name, { ...markOn(blocksOf(after).of(hunk), () => false), tree: null }]] : [];
    });
}

function touches({ rows }: Block, hunk: Hunk, side: Side): boolean {
  const [start = 0, end = 0] = [hunk.rows[0]?.[side], hunk.rows.at(-1)?.[side]];
  return rows.some((row) => start <= row[side] && row[side] <= end + Number(!isOnSide(row, side)));
}

function textOf({ kind, text }: Row): string {
  return MARKERS[kind] + text;
}
