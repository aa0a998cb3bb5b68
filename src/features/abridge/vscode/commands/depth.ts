import * as vscode from 'vscode';
import { Refusal } from '../../../../core/common/errors.ts';
import { DEPTHS, depthSchema, type Depth } from '../../../../core/fold/settings.ts';
import type { Refolder } from '../refolder.ts';
import type { Review } from '../review.ts';

const MEANINGS: Readonly<Record<Depth, string>> = {
  none: 'Fold nothing.',
  mechanical: 'Fold what can be checked: imports, formatting, moves, repeats, copies, lockfiles and generated files.',
  outline: 'Also fold test setup, the bodies of deleted declarations and the rest of long comments.',
};

/** For this review alone. The setting `abridge.depth` is where the next one starts. */
export async function changeDepth(review: Review, argument: unknown, refolder: Refolder): Promise<void> {
  const depth = typeof argument === 'string' ? depthSchema.safeParse(argument).data : await pickDepth(review);
  if (depth) return refolder.setDepth(review, depth);
  if (typeof argument === 'string') throw new Refusal('invalid_request', `The depths are ${DEPTHS.join(', ')}.`);
}

async function pickDepth({ reading }: Review): Promise<Depth | undefined> {
  const choices = DEPTHS.toReversed().map((label) => ({
    label,
    description: label === reading.receipt.settings.depth ? 'current' : '',
    detail: MEANINGS[label],
  }));
  return (await vscode.window.showQuickPick(choices, { placeHolder: 'How far to fold this review' }))?.label;
}
