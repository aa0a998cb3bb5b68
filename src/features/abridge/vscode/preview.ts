// Shows a large change unfolded while the rules work on it.
import { setTimeout as delay } from 'node:timers/promises';
import type { Reading } from '../../reading/reading.ts';
import { isWritingComment } from '../../review/vscode/comments/boxes.ts';
import type { GitSelection } from '../../snapshot/selection.ts';
import type { Editors } from './document/editors.ts';
import type { Review } from './review.ts';
import { keyOf, type Reviews } from './reviews.ts';

/** Text that is replaced at once would only flicker, and opening it would hold up the drawing of the tree. */
const MS_FROM_TREE_TO_TEXT = 400;
const MS_BETWEEN_LOOKS_AT_COMMENT = 250;

export class Preview {
  private hasEnded = false;
  private added: Promise<Review | undefined> | undefined;
  private opened: Promise<unknown> | undefined;

  constructor(
    private readonly reviews: Reviews,
    private readonly editors: Editors,
    private readonly selection: GitSelection | null,
  ) {}

  /** The same change, already folded, is better to look at. */
  begin(unfolded: Reading): void {
    if (this.reviews.hasTab(keyOf(unfolded))) return;
    // What fails here fails for the finished reading too, and is reported there.
    this.added = this.reviews.add(unfolded, this.selection).catch(() => undefined);
    void this.added.then(async (review) => {
      await delay(MS_FROM_TREE_TO_TEXT);
      if (review && !this.hasEnded) this.opened = this.editors.reveal(review).catch(() => undefined);
    });
  }

  /** Resolves to the review, if its text is on show. */
  async end(): Promise<Review | undefined> {
    this.hasEnded = true;
    const [review] = await Promise.all([this.added, this.opened]);
    return review && this.reviews.hasTab(review.key) ? review : undefined;
  }

  /** New text would move under a comment that is being written. `onWait` is given a way to go on regardless. */
  async untilCommentSaved(signal: AbortSignal, onWait: (goOn: () => void) => void): Promise<void> {
    let isReleased = false;
    const mustWait = async (): Promise<boolean> => {
      const review = await this.end();
      return !isReleased && !!review && isWritingComment(this.reviews.ifLoaded(review.key) ?? review);
    };
    if (await mustWait()) onWait(() => (isReleased = true));
    while (await mustWait()) await delay(MS_BETWEEN_LOOKS_AT_COMMENT, undefined, { signal });
  }
}
