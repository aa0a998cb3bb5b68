// Pull requests in the editor: opening one, noticing a push, and submitting the review.
import { refuse } from '../../../core/common/errors.ts';
import { parseLink } from '../../../platform/forge/github/address.ts';
import { shortenCommitId } from '../../../platform/git/refs.ts';
import { toAnchor, type Review } from '../../abridge/vscode/reviews/review.ts';
import { pollCurrentReview, registerCommands, type SharedServices } from '../../abridge/vscode/services.ts';
import { withCancel } from '../../abridge/vscode/workbench/window.ts';
import { captureEarlierHead } from '../../review/visits.ts';
import type { ReviewFeature } from '../../review/vscode/activate.ts';
import { connect } from '../connect.ts';
import { fetchReviewedCommit } from '../open.ts';
import { choosePull } from './choose.ts';
import { submitReview } from './submit.ts';

const CHECK_HEAD_EVERY_MS = 60_000;
/** Waking events, such as each save, ask no more often than this. With no token, GitHub allows 60 requests an hour. */
const MIN_REST_MS = { signedIn: 5000, anonymous: 600_000 };

export function activatePullRequests(services: SharedServices, { sync }: ReviewFeature): void {
  const { editors, hosts } = services;
  let restUntil = 0;
  pollCurrentReview(services, CHECK_HEAD_EVERY_MS, async (review) => {
    const { pull, head } = review.reading.capture.scope;
    const link = pull && parseLink(pull.url);
    if (!link || Date.now() < restUntil) return;
    const forge = await connect(link.project, hosts.forPolling(review.folder));
    restUntil = Date.now() + MIN_REST_MS[forge.isSignedIn ? 'signedIn' : 'anonymous'];
    const now = await forge.readHead(link.number);
    review.pushNotice = now === head?.commit ? undefined : `The pull request has moved to ${shortenCommitId(now)}.`;
  });
  registerCommands(services, {
    pullRequest: (argument) => choosePull(argument, services),
    submitReview: () => submitReview(editors.activeReview(), services, sync),
    sinceLastReview: () => showSinceLastReview(editors.activeReview(), services),
  });
}

async function showSinceLastReview(review: Review, { hosts, editors }: SharedServices): Promise<void> {
  const { reading, folder, state } = review;
  if (!reading.pull) refuse('Open a pull request first.');
  const earlier = await withCancel('Finding what you reviewed', hosts.for(folder), async (host) =>
    captureEarlierHead(reading.capture, await fetchReviewedCommit(reading.capture, host), host),
  );
  if (!earlier) return;
  const { snapshot, scope } = earlier;
  await editors.narrow(review, { snapshot: snapshot.id, scope, at: 0, in: 'editor', onForge: !state.isMarked });
  const [first] = review.visibleItems;
  await editors.show(review, first && toAnchor(first), { rowsAbove: Infinity });
}
