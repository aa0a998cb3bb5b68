// How far a review has come, and what is new in it, in plain words.
import { count, formatNumber } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Since } from '../../reading/reading.ts';
import { describeEnd } from '../../reading/summary.ts';
import type { Topic } from '../comments.ts';
import type { Place } from '../placing.ts';
import type { PlacedThread, ReviewState } from '../review-store.ts';

export function describeProgress({ stops, read }: Pick<ReviewState, 'stops' | 'read'>): string {
  return `${formatNumber(read.size)} of ${formatNumber(stops.length)} read`;
}

export function describeComments(threads: readonly PlacedThread[]): string {
  const open = threads.filter(({ resolved }) => !resolved);
  const outdated = open.filter(({ place }) => place.state === 'outdated').length;
  return count(open.length, 'open comment') + (outdated > 0 ? `, ${formatNumber(outdated)} outdated` : '');
}

/** "src/a.ts:12-14", with the lines as they are now, or as they were if they are gone. */
export function describePlace({ topic, place }: { topic: Topic; place: Pick<Place, 'path' | 'lines'> }): string {
  if (place.path === null) return 'The whole change';
  if (!topic.lines) return escapeLabel(place.path);
  const { anchor, side } = topic.lines;
  const { start, end } = place.lines ?? { start: anchor.start, end: anchor.start + anchor.lines.length - 1 };
  return `${escapeLabel(place.path)}:${start}${end > start ? `-${end}` : ''}${side === 'old' ? ' (before the change)' : ''}`;
}

export function describeSince({ snapshot, head, lookedAt, news }: Since): string {
  const version = head?.commit ? describeEnd(head) : `snapshot ${snapshot.slice(0, 8)}`;
  const start = lookedAt === null ? `Since ${version}` : `Since you last looked, at ${version}`;
  const kinds = [...news.owners.values()];
  const amounts = {
    new: kinds.filter((kind) => kind === 'new').length,
    changed: kinds.filter((kind) => kind === 'changed').length,
    gone: news.gone.filter(({ after }) => !after).length,
  };
  const parts = Object.entries(amounts).flatMap(([kind, amount]) =>
    amount > 0 ? `${count(amount, 'hunk')} ${kind}` : [],
  );
  const unread = kinds.filter((kind) => kind === 'unread').length;
  const older = unread > 0 ? ` ${count(unread, 'older hunk is', 'older hunks are')} shown as unread.` : '';
  return `${start}: ${parts.join(', ') || 'nothing is new, changed or gone'}.${older} The rest is left out.`;
}
