// Marking what is read, and moving from one hunk to another.
import { serialQueue } from '../../../core/common/async.ts';
import { refuse } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import type { ReviewPosition } from '../../abridge/vscode/commands/target.ts';
import { listGoneChanges } from '../../abridge/vscode/document/reading-document.ts';
import type { Editors } from '../../abridge/vscode/reviews/editors.ts';
import { toAnchor, type Review } from '../../abridge/vscode/reviews/review.ts';
import { pollCurrentReview, type SharedServices } from '../../abridge/vscode/services.ts';
import { showStatus } from '../../abridge/vscode/workbench/window.ts';
import type { ReviewItem } from '../marks.ts';

const RELOAD_EVERY_MS = 1500;

/** Brings in marks and comments from the store, whether this window, another or the command wrote them. */
export class StoreSync {
  private readonly enqueue = serialQueue();

  constructor(private readonly services: SharedServices) {
    pollCurrentReview(services, RELOAD_EVERY_MS, (review) => this.reload(review));
  }

  /** Loads are queued, so that an earlier state never replaces a later one. */
  reload(review: Review): Promise<void> {
    return this.enqueue(async () => {
      const state = await review.store.load();
      if (state !== review.state) await this.services.editors.update(review, { state });
    });
  }

  async setRead(review: Review, items: readonly ReviewItem[], read: boolean): Promise<void> {
    await review.store.setRead(items, read).finally(() => this.reload(review));
  }
}

export async function toggleRead({ review, anchor }: ReviewPosition, sync: StoreSync): Promise<void> {
  const items = review.listItemsToMark(anchor ?? refuse("Put the cursor on a hunk or a file's heading first."));
  if (items.length === 0) return showStatus('the rules folded all of this, so it needs no mark.');
  await sync.setRead(review, items, !review.areRead(items));
}

/** Outside a hunk this only moves on, so that nothing is marked unseen. */
export async function markReadAndNext(position: ReviewPosition, sync: StoreSync, editors: Editors): Promise<void> {
  const { review, anchor } = position;
  const item = anchor && review.findItem(anchor);
  if (item) await sync.setRead(review, [item], true);
  await goToUnread(position, editors);
}

export async function goToUnread({ review, anchor }: ReviewPosition, editors: Editors): Promise<void> {
  const next = review.findNextUnread(anchor);
  if (next) {
    await editors.show(review, toAnchor(next), { atTop: true });
    return;
  }
  const gone = listGoneChanges(review.reading);
  if (!gone[0]) return showStatus('everything is read.');
  await editors.showGone(review, gone[0]);
  showStatus(`${count(gone.length, 'change is', 'changes are')} gone since you last looked.`);
}

export async function goToHunk(
  position: ReviewPosition,
  direction: 'next' | 'previous',
  editors: Editors,
): Promise<void> {
  const { before, after } = position.review.splitItems(position.anchor);
  const item = direction === 'next' ? after[0] : before.at(-1);
  if (item) await editors.show(position.review, toAnchor(item), { atTop: true });
  else showStatus(`there is no ${direction} hunk.`);
}

export async function toggleSinceLastVisit(review: Review, editors: Editors): Promise<void> {
  if (review.narrowed) return editors.narrow(review, undefined);
  if (!review.previousVisit) refuse('You have looked at no earlier version of this change, so all of it is new.');
  await editors.narrow(review, review.previousVisit);
  const [first] = review.visibleItems;
  const item = review.findNextUnread() ?? first;
  await editors.show(review, item && toAnchor(item), { rowsAbove: item === first ? Infinity : undefined });
}
