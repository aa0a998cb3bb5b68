// Plans that agents propose for the snapshot under review. Only the reviewer's own command applies one.
import { memoized } from '../../../core/common/collections.ts';
import { refuse } from '../../../core/common/errors.ts';
import { createBookmark, reopen } from '../../abridge/abridge.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import type { Reviews } from '../../abridge/vscode/reviews/reviews.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import { openProposals, type Proposal } from '../../reading/proposals.ts';

const getLedger = memoized((review: Review) => openProposals(review.reading.capture, process.env));

export async function checkProposals(review: Review, reviews: Reviews): Promise<void> {
  const latest = (await listProposals(review)).at(-1);
  const pending = latest?.id === review.reading.proposal?.id ? undefined : latest;
  if (pending?.id === review.pendingProposal?.id) return;
  review.pendingProposal = pending;
  reviews.notifyUpdated(review);
}

export async function applyProposal(review: Review, id: unknown, { hosts, editors }: SharedServices): Promise<void> {
  const proposal = await findProposal(review, id);
  const bookmark = { ...createBookmark(review.reading), run: undefined, proposal };
  await editors.replace(review, await reopen(bookmark, hosts.for(review.folder)));
}

export async function discardProposal(review: Review, id: unknown, reviews: Reviews): Promise<void> {
  await getLedger(review).remove((await findProposal(review, id)).id);
  await checkProposals(review, reviews);
}

async function listProposals(review: Review): Promise<Proposal[]> {
  return [...(await getLedger(review).read()).values.values()];
}

/** The id names the proposal that the reviewer was shown, so that a later one cannot slip in for it. */
async function findProposal(review: Review, id: unknown): Promise<Proposal> {
  const all = await listProposals(review);
  const wanted = typeof id === 'string' ? id : review.pendingProposal?.id;
  return (
    all.findLast((each) => wanted === undefined || each.id === wanted) ??
    refuse(
      'No agent has proposed a plan for this snapshot. "Copy Review Packet", in the tree\'s menu, gives one what it needs.',
    )
  );
}
