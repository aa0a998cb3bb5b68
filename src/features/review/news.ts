// What is new, changed or gone in a diff since an earlier one. The two are compared as changes, so a moved base adds nothing.
import { diffArrays } from 'diff';
import { groupBy, splitRuns } from '../../core/common/collections.ts';
import { isChange, type Diff, type DiffFile, type Hunk, type Row } from '../../core/diff/model.ts';
import { describeFileFacts } from '../../core/reading/describe.ts';
import type { Gone, News } from '../../core/reading/news.ts';
import type { Since } from '../reading/reading.ts';
import { indexBlocks, shiftStart, type Block } from './blocks.ts';
import type { ReviewProgress } from './marks.ts';
import { NO_SHIFTS, type Shift } from './tracing.ts';

/** Tells what the reader cannot have seen of the earlier diff, though it is the same in both. */
interface Unseen {
  /** Whether a rule vouched for the row then, and does not now. */
  row(earlier: Row, now: Row): boolean;
  /** A hunk that has news is shown whole if this holds for an earlier block of it. */
  block(earlier: Block): boolean;
}

interface PlacedBlock {
  readonly block: Block;
  readonly isEarlier: boolean;
  /** The line that it starts at in the present diff's old file. */
  readonly start: number;
}

const ALL_SEEN: Unseen = { row: () => false, block: () => false };
const MAX_EDITS = 2000;

/** Without `shifts`, a file whose base has moved is matched by its context alone, and more of it is news. */
export function compareDiffs(diff: Diff, earlier: Diff, shifts = NO_SHIFTS, unseen = ALL_SEEN): News {
  const blocks = indexBlocks(diff);
  const same = new Set<Block>();
  const lost: Block[] = [];
  const rows = new Set<Row>();
  const owners = new Map<Hunk | DiffFile, 'new' | 'changed'>();
  const unread = new Set<Hunk | undefined>();
  for (const block of indexBlocks(earlier).all) {
    const found = blocks.find(block.print, shifts);
    if (!found || same.has(found)) {
      lost.push(block);
      continue;
    }
    same.add(found);
    if (unseen.block(block)) unread.add(found.hunk);
    for (const row of findUnfolded(block.rows, found.rows, unseen)) {
      rows.add(row);
      owners.set(found.hunk ?? found.file, 'changed');
    }
  }

  const gone: Gone[] = [];
  const fresh = blocks.all.filter((block) => !same.has(block));
  const hasSame = new Set([...same].map(({ hunk, file }) => hunk ?? file));
  for (const group of groupByPlace(lost, fresh, ({ print }) => blocks.findShift(print, shifts))) {
    const before = group.filter(({ isEarlier }) => isEarlier);
    const now = group.flatMap(({ isEarlier, block }) => (isEarlier ? [] : block));
    const compared = compareRows(before, now, unseen);
    for (const row of compared.rows) rows.add(row);
    for (const each of compared.gone) gone.push(each);
    for (const { hunk, file } of now) {
      const owner = hunk ?? file;
      const wasThere = before.length > 0 || owners.get(owner) === 'changed' || hasSame.has(owner);
      owners.set(owner, wasThere ? 'changed' : 'new');
      if (before.some(({ block }) => unseen.block(block))) unread.add(hunk);
    }
  }
  for (const hunk of unread) {
    if (hunk && owners.has(hunk)) for (const row of hunk.rows.filter(isChange)) rows.add(row);
  }
  return { rows, owners, gone };
}

/** Keeps unread items visible. Returns the same object if that adds nothing. */
export function withUnread(since: Since, { items, read }: ReviewProgress): Since {
  const { news } = since;
  const unread = items.filter((item) => !read.has(item)).map(({ hunk, entry }) => hunk?.hunk ?? entry.file);
  const added = unread.filter((owner) => !news.owners.has(owner)).map((owner) => [owner, 'unread'] as const);
  return added.length === 0 ? since : { ...since, news: { ...news, owners: new Map([...news.owners, ...added]) } };
}

/** The two lists are the same rows, as they were and as they are. */
function findUnfolded(before: readonly Row[], now: readonly Row[], unseen: Unseen): Row[] {
  return now.filter((row, index) => before[index] && unseen.row(before[index], row));
}

/** Groups the blocks that are at the same place in the two diffs. */
function groupByPlace(
  lost: readonly Block[],
  fresh: readonly Block[],
  findShift: (block: Block) => Shift | undefined,
): PlacedBlock[][] {
  const findRivals = indexByNeighbours(lost);
  const findPartners = indexByNeighbours(fresh);
  const guessStart = (block: Block): number | undefined => {
    const [partner, another] = findPartners(block);
    return findRivals(block).size === 1 && !another ? partner?.print.line : undefined;
  };
  const alone: PlacedBlock[][] = [];
  const placed = fresh.map((block) => ({ block, isEarlier: false, start: block.print.line }));
  for (const block of lost) {
    const shift = findShift(block);
    const start = shift ? shiftStart(block.print, shift)[0] : guessStart(block);
    if (start === undefined) alone.push([{ block, isEarlier: true, start: block.print.line }]);
    else placed.push({ block, isEarlier: true, start });
  }
  const byFile = groupBy(placed, ({ block }) => `${!block.hunk} ${block.file.path}`);
  return [...[...byFile.values()].flatMap(groupTouching), ...alone];
}

/** The lookup finds blocks with the same lines above or below, and stops at enough to tell one from several. */
function indexByNeighbours(blocks: readonly Block[]): (block: Block) => Set<Block> {
  const lookups = (['above', 'below'] as const).map((side) => {
    const toKey = ({ print }: Block): string => `${print.heading} ${print[side]} ${print.path}`;
    const groups = groupBy(blocks, toKey);
    return (block: Block) => groups.get(toKey(block))?.slice(0, 2) ?? [];
  });
  return (block) => new Set(lookups.flatMap((lookUp) => lookUp(block)));
}

function groupTouching(blocks: PlacedBlock[]): PlacedBlock[][] {
  let reach = 0;
  const sorted = blocks.sort((a, b) => a.start - b.start);
  return splitRuns(sorted, ({ start, block }, next) => {
    reach = Math.max(reach, start + block.rows.filter(({ kind }) => kind === 'removed').length);
    return next.start <= reach;
  });
}

function compareRows(
  before: readonly PlacedBlock[],
  now: readonly Block[],
  unseen: Unseen,
): { rows: readonly Row[]; gone: Gone[] } {
  const oldRows = before.flatMap(({ block, start }) =>
    block.rows.map((row) => ({ ...row, old: row.old + start - block.print.line })),
  );
  const newRows = now.flatMap(({ rows }) => rows);
  const file = before[0]?.block.file;
  if (!file) return { rows: newRows, gone: [] };
  const allGone = [{ file, rows: oldRows }];
  if (newRows.length === 0) return { rows: [], gone: now[0] && keepsFileChanges(file, now[0].file) ? [] : allGone };

  // Among several blocks, a row's old line number is part of it, so a row that slid past others is news.
  const isOneBlock = before.length === 1 && now.length === 1;
  const comparator = (a: Row, b: Row): boolean =>
    a.kind === b.kind && a.text === b.text && a.noNewline === b.noNewline && (isOneBlock || a.old === b.old);
  const parts = diffArrays(oldRows, newRows, { comparator, maxEditLength: MAX_EDITS });
  if (!parts) return { rows: newRows, gone: allGone };

  const addedRuns: Row[][] = [];
  const unfoldedRuns: Row[][] = [];
  const gone: Gone[] = [];
  const rowAbove = now[0]?.hunk?.rows.findLast(({ line }) => line < (newRows[0]?.line ?? 0));
  let oldAt = 0;
  let newAt = 0;
  for (const { added, removed, value, count } of parts) {
    if (added) addedRuns.push(value);
    else if (removed) gone.push({ file, rows: value, after: newRows[newAt - 1] ?? rowAbove ?? newRows[0] });
    else
      unfoldedRuns.push(findUnfolded(oldRows.slice(oldAt, oldAt + count), newRows.slice(newAt, newAt + count), unseen));
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  // The same lines among other neighbours have to be read again.
  return { rows: addedRuns.length + gone.length > 0 ? [...addedRuns, ...unfoldedRuns].flat() : newRows, gone };
}

/** Whether every earlier change to the file itself, such as its name or mode, is still made. */
function keepsFileChanges(earlier: DiffFile, file: DiffFile): boolean {
  const facts = describeFileFacts(file);
  const isSameRename = earlier.oldPath === null || earlier.oldPath === file.oldPath;
  return isSameRename && describeFileFacts(earlier).every((fact) => facts.includes(fact));
}
