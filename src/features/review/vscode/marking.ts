// Marking what is read, and moving from one hunk to another.
import * as vscode from 'vscode';
import { Refusal } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import type { Editors } from '../../abridge/vscode/document/editors.ts';
import { goneChanges } from '../../abridge/vscode/document/gone.ts';
import type { Anchor } from '../../abridge/vscode/document/reading-document.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { ReviewItem } from '../marks.ts';
import { anchorOf, nextUnread, stopAt, stopsAround, stopsIn } from './stops.ts';
import type { Sync } from './sync.ts';

const STATUS_MS = 5000;

export interface Position {
  readonly review: Review;
  /** Undefined above the first file. */
  readonly anchor: Anchor | undefined;
}

export class Marking {
  constructor(
    private readonly editors: Editors,
    private readonly sync: Sync,
  ) {}

  async setRead(review: Review, stops: readonly ReviewItem[], read: boolean): Promise<void> {
    await review.notebook.setRead(stops, read).finally(() => this.sync.now(review));
  }

  /** On a file's heading, all of the file. */
  async toggle({ review, anchor }: Position): Promise<void> {
    if (!anchor) throw new Refusal('invalid_request', "Put the cursor on a hunk or a file's heading first.");
    const here = stopAt(review, anchor);
    const stops = anchor.line === undefined ? stopsIn(review, anchor.entry) : here ? [here] : [];
    if (stops.length === 0) return say('the rules folded all of this, so it needs no mark.');
    await this.setRead(review, stops, !stops.every((stop) => review.state.read.has(stop)));
  }

  /** Anywhere but in a hunk it only moves on, so that nothing is marked unseen. */
  async markAndGoOn(position: Position): Promise<void> {
    const { review, anchor } = position;
    const here = anchor && stopAt(review, anchor);
    if (here) await this.setRead(review, [here], true);
    await this.goToUnread(position);
  }

  async goToUnread({ review, anchor }: Position): Promise<void> {
    const next = nextUnread(review, anchor);
    if (next) return this.goTo(review, next);
    const gone = goneChanges(review.reading);
    if (!gone[0]) return say('everything is read.');
    await this.editors.showGone(review, gone[0]);
    say(`${count(gone.length, 'change is', 'changes are')} gone since you last looked.`);
  }

  async step({ review, anchor }: Position, direction: 'next' | 'previous'): Promise<void> {
    const { before, after } = stopsAround(review, anchor);
    const stop = direction === 'next' ? after[0] : before.at(-1);
    return stop ? this.goTo(review, stop) : say(`there is no ${direction} hunk.`);
  }

  private async goTo(review: Review, stop: ReviewItem): Promise<void> {
    await this.editors.show(review, anchorOf(stop), { atTop: true });
  }
}

function say(message: string): void {
  vscode.window.setStatusBarMessage(`Abridge: ${message}`, STATUS_MS);
}
