// What is new, changed or gone in a diff since an earlier one. The two are compared as changes, so a moved base adds nothing.
import { diffArrays } from 'diff';
import { groupBy, splitRuns } from '../../core/common/collections.ts';
import { isChange, type Diff, type DiffFile, type Hunk, type Row } from '../../core/diff/model.ts';
import { describeFileFacts } from '../../core/reading/describe.ts';
import type { Gone, News } from '../../core/reading/news.ts';
import type { Since } from '../reading/reading.ts';
import { blocksOf, linesFor, type Block } from './blocks.ts';
import type { ReviewItem } from './marks.ts';
import { NO_SHIFTS, type Shift } from './shift.ts';

/** What the reader cannot have seen of the earlier diff, though it is the same in both. */
export interface Unseen {
  /** A row that a rule vouched for then, and does not now. */
  row(earlier: Row, now: Row): boolean;
  /** A hunk that has news is shown whole if this holds for an earlier block of it. */
  block(earlier: Block): boolean;
}

const ALL_SEEN: Unseen = { row: () => false, block: () => false };
const MAX_EDITS = 2000;

/** Without `shifts`, a file whose base has moved is matched by its context alone, and more of it is news. */
export function newsIn(diff: Diff, earlier: Diff, shifts = NO_SHIFTS, unseen = ALL_SEEN): News {
  const blocks = blocksOf(diff);
  const same = new Set<Block>();
  const rows = new Set<Row>();
  const owners = new Map<Hunk | DiffFile, 'new' | 'changed'>();
  const unread = new Set<Hunk | undefined>();
  const lost = blocksOf(earlier).all.filter((block) => {
    const found = blocks.find(block.print, shifts);
    if (!found || same.has(found)) return true;
    same.add(found);
    if (unseen.block(block)) unread.add(found.hunk);
    for (const row of uncovered(block.rows, found.rows, unseen)) {
      rows.add(row);
      owners.set(found.hunk ?? found.file, 'changed');
    }
    return false;
  });
  const gone: Gone[] = [];
  const fresh = blocks.all.filter((block) => !same.has(block));
  const hasSame = new Set([...same].map(({ hunk, file }) => hunk ?? file));

  for (const group of groupsOf(lost, fresh, ({ print }) => blocks.shiftFor(print, shifts))) {
    const before = group.filter(({ isEarlier }) => isEarlier);
    const now = group.flatMap(({ isEarlier, block }) => (isEarlier ? [] : block));
    const compared = compare(before, now, unseen);
    for (const row of compared.rows) rows.add(row);
    for (const each of compared.gone) gone.push(each);
    for (const { hunk, file } of now) {
      const owner = hunk ?? file;
      const wasThere = before.length > 0 || owners.get(owner) === 'changed' || hasSame.has(owner);
      owners.set(owner, wasThere ? 'changed' : 'new');
      if (before.some(({ block }) => unseen.block(block))) unread.add(hunk);
    }
  }
  for (const hunk of unread)
    for (const row of hunk && owners.has(hunk) ? hunk.rows.filter(isChange) : []) rows.add(row);
  return { rows, owners, gone };
}

/** Keeps unread items visible. Returns the same object if that adds nothing. */
export function withUnread(
  since: Since,
  { stops, read }: { readonly stops: readonly ReviewItem[]; readonly read: ReadonlySet<ReviewItem> },
): Since {
  const { news } = since;
  const added = stops
    .filter((item) => !read.has(item))
    .map(({ hunk, entry }) => hunk?.hunk ?? entry.file)
    .filter((owner) => !news.owners.has(owner));
  if (added.length === 0) return since;
  const owners = new Map([...news.owners, ...added.map((owner) => [owner, 'unread'] as const)]);
  return { ...since, news: { ...news, owners } };
}

/** The two lists are the same rows, as they were and as they are. */
function uncovered(was: readonly Row[], is: readonly Row[], unseen: Unseen): Row[] {
  return is.filter((row, index) => was[index] && unseen.row(was[index], row));
}

/** A block, and the line of this diff's old file that it starts at. */
interface Standing {
  readonly block: Block;
  readonly isEarlier: boolean;
  readonly start: number;
}

/** Groups the blocks that stand at the same place in the two diffs. */
function groupsOf(
  lost: readonly Block[],
  fresh: readonly Block[],
  shiftOf: (block: Block) => Shift | undefined,
): Standing[][] {
  const [lostAbove, lostBelow, freshAbove, freshBelow] = [lost, fresh].flatMap((blocks) =>
    (['above', 'below'] as const).map((side) => groupBy(blocks, (block) => neighboursOf(block, side))),
  );
  const startByNeighbours = (block: Block): number | undefined => {
    const [above, below] = [neighboursOf(block, 'above'), neighboursOf(block, 'below')];
    const rivals = new Set([lostAbove?.get(above) ?? [], lostBelow?.get(below) ?? []].flatMap(firstTwo));
    const partners = new Set([freshAbove?.get(above) ?? [], freshBelow?.get(below) ?? []].flatMap(firstTwo));
    return rivals.size === 1 && partners.size === 1 ? [...partners][0]?.print.line : undefined;
  };
  const alone: Standing[][] = [];
  const placed = fresh.map((block) => ({ block, isEarlier: false, start: block.print.line }));
  for (const block of lost) {
    const shift = shiftOf(block);
    const start = shift ? linesFor(block.print, shift)[0] : startByNeighbours(block);
    if (start === undefined) alone.push([{ block, isEarlier: true, start: block.print.line }]);
    else placed.push({ block, isEarlier: true, start });
  }
  const byFile = groupBy(placed, ({ block }) => `${!block.hunk} ${block.file.path}`);
  return [...[...byFile.values()].flatMap(touching), ...alone];
}

function neighboursOf({ print }: Block, side: 'above' | 'below'): string {
  return `${print.heading} ${print[side]} ${print.path}`;
}

function firstTwo(blocks: readonly Block[]): Block[] {
  return blocks.slice(0, 2);
}

function touching(blocks: Standing[]): Standing[][] {
  let reach = 0;
  const sorted = blocks.sort((a, b) => a.start - b.start);
  return splitRuns(sorted, ({ start, block }, next) => {
    reach = Math.max(reach, start + block.rows.filter(({ kind }) => kind === 'removed').length);
    return next.start <= reach;
  });
}

function compare(
  before: readonly Standing[],
  now: readonly Block[],
  unseen: Unseen,
): { rows: readonly Row[]; gone: Gone[] } {
  const was = before.flatMap(({ block, start }) =>
    block.rows.map((row) => ({ ...row, old: row.old + start - block.print.line })),
  );
  const is = now.flatMap(({ rows }) => rows);
  const file = before[0]?.block.file;
  if (!file) return { rows: is, gone: [] };
  if (is.length === 0) return { rows: [], gone: now[0] && stillHolds(file, now[0].file) ? [] : [{ file, rows: was }] };

  // Among several blocks, the old line that a row stands at is part of it, so a row that slid past others is news.
  const isOneBlock = before.length === 1 && now.length === 1;
  const comparator = (a: Row, b: Row): boolean =>
    a.kind === b.kind && a.text === b.text && a.noNewline === b.noNewline && (isOneBlock || a.old === b.old);
  const parts = diffArrays(was, is, { comparator, maxEditLength: MAX_EDITS });
  if (!parts) return { rows: is, gone: [{ file, rows: was }] };

  const rows: Row[] = [];
  const gone: Gone[] = [];
  const rowAbove = now[0]?.hunk?.rows.findLast(({ line }) => line < (is[0]?.line ?? 0));
  const bared: Row[] = [];
  let [earlierPosition, position] = [0, 0];
  for (const { added, removed, value } of parts) {
    if (removed) gone.push({ file, rows: value, after: is[position - 1] ?? rowAbove ?? is[0] });
    const [then, here] = [
      was.slice(earlierPosition, earlierPosition + value.length),
      is.slice(position, position + value.length),
    ];
    for (const row of added ? value : []) rows.push(row);
    for (const row of added || removed ? [] : uncovered(then, here, unseen)) bared.push(row);
    if (!added) earlierPosition += value.length;
    if (!removed) position += value.length;
  }
  // The same lines among other neighbours have to be read again.
  return { rows: rows.length + gone.length > 0 ? [...rows, ...bared] : is, gone };
}

/** Whether all that changed about a file itself still does. */
function stillHolds(earlier: DiffFile, file: DiffFile): boolean {
  const facts = describeFileFacts(file);
  const isSameRename = earlier.oldPath === null || earlier.oldPath === file.oldPath;
  return isSameRename && describeFileFacts(earlier).every((fact) => facts.includes(fact));
}
