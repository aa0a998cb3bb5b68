import type * as vscode from 'vscode';
import { serialQueue } from '../../../core/common/async.ts';
import type { Editors } from '../../abridge/vscode/document/editors.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';
import { whileReviewing } from './polling.ts';

const EVERY_MS = 1500;

/** Brings in marks and comments from the store, whether this window, another or the command wrote them. */
export class Sync {
  private readonly inTurn = serialQueue();

  constructor(
    private readonly reviews: Reviews,
    private readonly editors: Editors,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  register(): vscode.Disposable {
    return whileReviewing(this.reviews, EVERY_MS, (review) => this.now(review), this.log);
  }

  /** Loads take turns, so that an earlier state never lands on a later one. */
  now(review: Review): Promise<void> {
    return this.inTurn(async () => {
      const state = await review.notebook.load();
      if (state !== review.state) await this.editors.update(review, { state });
    });
  }
}
