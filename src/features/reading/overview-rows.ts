// Lays an overview out as rows of text, with each group cut to its share of one screen.
import { formatNumber, truncate } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import type { AbridgedDiff, FilePart } from '../../core/reading/abridged-diff.ts';
import { nameChapter, type Overview, type OverviewGroup, type OverviewItem } from './overview.ts';

export interface OverviewRow {
  readonly text: string;
  readonly item?: OverviewItem;
  /** On the row that expands or collapses a group, its title. */
  readonly toggles?: string;
}

export const LABEL_WIDTH = 14;
/** With the summary and the two rows that a view puts above it, this makes 40. */
const MAX_ROWS = 37;
const MAX_WIDTH = 150;
/** Each group gets this many rows before any gets more. */
const SHARES: Readonly<Record<string, number>> = {
  'Pull request': 7,
  Summary: 4,
  Intent: 5,
  'Worth a look': 6,
  Contracts: 7,
  Logic: 4,
  Tests: 3,
  Mechanical: 2,
  Chapters: 10,
};
const MAX_GROUP_ROWS = 12;

/** The groups in `expanded` are listed in full. `width` cuts the rows whose ends matter least. */
export function layOutOverview(
  { summary, groups }: Overview,
  expanded: (title: string) => boolean = () => false,
  width = MAX_WIDTH,
): OverviewRow[] {
  const rooms = shareRows(groups);
  const rows = groups.flatMap(({ title, items }, index): OverviewRow[] => {
    const room = rooms[index] ?? 0;
    const isOpen = expanded(title);
    const shown = isOpen
      ? items.flatMap((item) => item.parts ?? item)
      : items.slice(0, items.length > room ? room - 1 : room);
    const own: OverviewRow[] = shown.map((item) => ({
      text: isOpen ? item.text : truncate(item.text, chooseLength(title, width)),
      item,
    }));
    if (isOpen) own.push({ text: '▾ fewer', toggles: title });
    else if (shown.length < items.length)
      own.push({ text: `▸ ${formatNumber(items.length - shown.length)} more`, toggles: title });
    // A view that wraps would put the rest of a long first row under the label.
    if (width < MAX_WIDTH && (own[0]?.text.length ?? 0) > width - LABEL_WIDTH) own.unshift({ text: '' });
    return own.map((row, at) => ({
      ...row,
      text: (at === 0 ? title : '').padEnd(LABEL_WIDTH) + row.text,
      // A row that stands for several opens its group, so that each can be reached.
      ...(row.item?.parts && { toggles: title }),
    }));
  });
  return [{ text: summary }, ...rows];
}

/** A view that is narrower than `MAX_WIDTH` wraps. There a finding may fill two rows, since its point is often at its end. */
function chooseLength(title: string, width: number): number {
  if (title === 'Logic' || title === 'Tests') return width - LABEL_WIDTH;
  return title === 'Worth a look' && width < MAX_WIDTH ? 2 * width : MAX_WIDTH - LABEL_WIDTH;
}

function shareRows(groups: readonly OverviewGroup[]): number[] {
  const rooms = groups.map(({ title, items }) => Math.min(items.length, SHARES[title] ?? 0));
  let spare = MAX_ROWS - rooms.reduce((sum, room) => sum + room, 0);
  for (; spare < 0; spare++) rooms[rooms.lastIndexOf(Math.max(...rooms))] = Math.max(...rooms) - 1;
  for (let round = 0; round < MAX_GROUP_ROWS; round++) {
    groups.forEach(({ items }, index) => {
      const room = rooms[index] ?? 0;
      if (spare <= 0 || room >= Math.min(items.length, MAX_GROUP_ROWS)) return;
      rooms[index] = room + 1;
      spare--;
    });
  }
  return rooms;
}

/** Returns "Chapter 2 of 5: charge, checkout". A change with one chapter needs no such words. */
export function describeChapter({ facts: { chapters } }: AbridgedDiff, { chapter = -1 }: FilePart): string | undefined {
  const own = chapters[chapter];
  if (!own || (chapters.length === 1 && !own.by)) return undefined;
  const sentence = own.summary ? ` · ${own.summary}` : '';
  return `Chapter ${chapter + 1} of ${chapters.length}: ${escapeLabel(nameChapter(own) + sentence)}`;
}
