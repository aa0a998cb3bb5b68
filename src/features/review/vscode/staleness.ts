// Says when the branch or the working tree has moved. Only Refresh changes what is being read.
import type * as vscode from 'vscode';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';
import { whyStale } from '../../snapshot/staleness.ts';
import { whileReviewing } from './polling.ts';

const EVERY_MS = 3000;

export function registerStaleness(reviews: Reviews, hosts: Hosts, log: vscode.LogOutputChannel): vscode.Disposable {
  const check = async (review: Review): Promise<void> => {
    // These calls would drown the log.
    const host = { ...hosts.for(review.folder), log: undefined };
    const stale = await whyStale(review.reading.capture, review.selection, host);
    if (stale === review.stale) return;
    review.stale = stale;
    reviews.noteProgress(review);
  };
  return whileReviewing(reviews, EVERY_MS, check, log);
}
