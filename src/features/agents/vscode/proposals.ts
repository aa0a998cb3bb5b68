// Plans that agents propose for the snapshot on show. Only the reviewer's own command applies one.
import * as vscode from 'vscode';
import { memoized } from '../../../core/common/collections.ts';
import { refuse } from '../../../core/common/errors.ts';
import { bookmarkOf, reopen } from '../../abridge/abridge.ts';
import type { Editors } from '../../abridge/vscode/document/editors.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';
import { proposalsFor, type Proposal } from '../../reading/proposals.ts';
import { whileReviewing } from '../../review/vscode/polling.ts';

const EVERY_MS = 2000;

const ledgerOf = memoized((review: Review) => proposalsFor(review.reading.capture, process.env));

export function registerProposals(reviews: Reviews, log: vscode.LogOutputChannel): vscode.Disposable {
  return whileReviewing(reviews, EVERY_MS, (review) => lookForProposal(review, reviews), log);
}

/** The argument is the id of the one that the reviewer was shown, which a later one must not slip in for. */
export async function applyProposal(
  review: Review,
  argument: unknown,
  { hosts, editors }: { readonly hosts: Hosts; readonly editors: Editors },
): Promise<void> {
  const proposal = await proposalIn(review, argument);
  const bookmark = { ...bookmarkOf(review.reading), run: undefined, proposal };
  await editors.replace(review, await reopen(bookmark, hosts.for(review.folder)));
}

export async function discardProposal(review: Review, argument: unknown, reviews: Reviews): Promise<void> {
  await ledgerOf(review).remove((await proposalIn(review, argument)).id);
  await lookForProposal(review, reviews);
}

async function proposalIn(review: Review, id: unknown): Promise<Proposal> {
  const all = [...(await ledgerOf(review).read()).values.values()];
  const wanted = typeof id === 'string' ? id : review.proposed?.id;
  return (
    all.findLast((each) => wanted === undefined || each.id === wanted) ??
    refuse('No agent has proposed a plan for this snapshot. "Abridge: Copy Review Packet" gives one what it needs.')
  );
}

async function lookForProposal(review: Review, reviews: Reviews): Promise<void> {
  const latest = [...(await ledgerOf(review).read()).values.values()].at(-1);
  const proposed = latest?.id === review.reading.proposal?.id ? undefined : latest;
  if (proposed?.id === review.proposed?.id) return;
  review.proposed = proposed;
  reviews.noteProgress(review);
}
