import * as vscode from 'vscode';
import { showError } from '../../abridge/vscode/inert.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Runner } from '../../abridge/vscode/runner.ts';
import type { Refiner } from './refiner.ts';
import { refinesAutomatically } from './settings.ts';

/** Follows each local reading with a model's. Once the reader declines, this window asks no more for that repository. */
export function registerAutomaticRefining(runner: Runner, refiner: Refiner): vscode.Disposable {
  const declined = new Set<string | null>();
  let latest: Review | undefined;
  return runner.onDidRead((review) => {
    const isWanted = refinesAutomatically() && review.reading.receipt.lines.changed > 0;
    if (!isWanted || declined.has(review.folder) || refiner.goingFor(review)) return;
    latest = review;
    // A run that is being paid for goes on, and of the readings that wait for it only the last is refined.
    refiner
      .idle()
      .then(() => latest !== review || refiner.refine(review))
      .then((wasRun) => wasRun || declined.add(review.folder), showError);
  });
}
