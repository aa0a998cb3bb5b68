// Marks of format version 1 were made on git's default alignment, whose hunks are not always today's.
import { flatMap } from '../../core/common/collections.ts';
import {
  isOnSide,
  pathOn,
  sideOf,
  SIDES,
  type Diff,
  type DiffFile,
  type Row,
  type Side,
} from '../../core/diff/model.ts';
import { Blocks, blocksOf, type Block } from './blocks.ts';
import { markOn, type Mark } from './marks.ts';
import type { Shifts } from './shift.ts';

/** `earlier` is the same change as `diff`, aligned as it was then. Each mark keeps its name, so that it can be taken off. */
export function realignMarks(
  marks: ReadonlyMap<string, Mark>,
  earlier: Diff,
  diff: Diff,
  shifts: Shifts,
): Map<string, Mark> {
  const then = new Blocks(earlier, 1);
  const namesOn = new Map<Block, string>();
  const unseen = new Set<string>();
  for (const [name, { prints, vouched }] of marks) {
    const found = prints.flatMap((print) => then.find(print, shifts) ?? []);
    if (found.length < prints.length) continue;
    const places = flatMap(found, ({ file, rows }) => rows.map((row) => placeOf(file, row, sideOf(row))));
    for (const { start, end } of vouched) for (const place of places.slice(start, end + 1)) unseen.add(place);
    // A hunk's mark covered its file's rename too.
    for (const block of found.flatMap((each) => [each, ...then.of(each.file)])) namesOn.set(block, name);
  }

  // By line, and by file where all of it was read.
  const read = new Map<string, string>();
  const nameFor = (blocks: readonly Block[]): string | undefined =>
    blocks.every((block) => namesOn.has(block)) ? namesOn.get(blocks[0] as Block) : undefined;
  for (const file of earlier.files) {
    const whole = nameFor([file, ...file.hunks].flatMap((owner) => then.of(owner)));
    const own = nameFor(then.of(file));
    for (const side of SIDES) {
      if (whole) read.set(`${side} ${pathOn(file, side)}`, whole);
      if (own) read.set(`own ${file.path}`, own);
      for (const hunk of file.hunks) {
        const name = nameFor(then.of(hunk));
        for (const row of name ? hunk.rows : [])
          if (isOnSide(row, side)) read.set(placeOf(file, row, side), name as string);
      }
    }
  }

  const covered = new Map<string, Block[]>();
  for (const block of blocksOf(diff).all) {
    const { file, rows } = block;
    const wholeOn = (side: Side): string | undefined => read.get(`${side} ${pathOn(file, side)}`);
    const names =
      rows.length === 0
        ? SIDES.map((side) => read.get(`own ${file.path}`) ?? wholeOn(side))
        : rows.map((row) => read.get(placeOf(file, row, sideOf(row))) ?? wholeOn(sideOf(row)));
    const [name] = names;
    if (name && names.every(Boolean)) covered.set(name, [...(covered.get(name) ?? []), block]);
  }
  const isUnseen = (row: Row, { file }: Block): boolean => unseen.has(placeOf(file, row, sideOf(row)));
  return new Map([...covered].map(([name, blocks]) => [name, { ...markOn(blocks, isUnseen), tree: null }]));
}

function placeOf(file: DiffFile, row: Row, side: Side): string {
  return `${side} ${row[side]} ${pathOn(file, side)}`;
}
