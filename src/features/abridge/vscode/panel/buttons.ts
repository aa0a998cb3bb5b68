// The panel's buttons.
import * as vscode from 'vscode';
import { findOwnReview } from '../../../pull-request/open.ts';
import type { Refiner } from '../../../refine/vscode/refiner.ts';
import { UNCOMMITTED_OFFER } from '../../../snapshot/resolve.ts';
import type { Review } from '../reviews/review.ts';
import type { Runner } from '../reviews/runner.ts';

interface PanelButton {
  readonly label: string;
  readonly primary?: boolean;
  /** It is among the details. */
  readonly isMinor?: boolean;
  readonly press: () => unknown;
}

/** A falsy entry is a button that is not offered at present. */
type Offers = (PanelButton | false | null | undefined)[];

const FILTER_PATHS = button('Filter paths…', 'abridge.filterPaths');
const SHOW_LOCAL = button('Show local reading', 'abridge.showLocal');

function button(label: string, command: string, ...args: unknown[]): PanelButton {
  return { label, press: () => vscode.commands.executeCommand(command, ...args) };
}

function primary(plain: PanelButton): PanelButton {
  return { ...plain, primary: true };
}

function minor(plain: PanelButton | undefined): PanelButton | undefined {
  return plain && { ...plain, isMinor: true };
}

export function listButtons(runner: Runner, refiner: Refiner): PanelButton[] {
  const review = runner.panelReview;
  return (review ? offerForReview(review, runner, refiner) : offerForRun(runner)).filter((offer) => !!offer);
}

function offerForRun(runner: Runner): Offers {
  if (!runner.current) return [primary(button('Abridge branch', 'abridge.branch'))];
  const { request, stopped, stopWaiting } = runner.current;
  if (!stopped && stopWaiting) return [{ label: 'Fold without waiting', press: stopWaiting }];
  if (!stopped) return [{ label: 'Cancel', press: () => runner.cancel() }];
  const retry = primary({ label: 'Try again', press: () => runner.run(request) });
  if (!vscode.workspace.isTrusted) return [retry, button('Manage workspace trust', 'workbench.trust.manage')];
  if (request.folder === null) return [retry];
  const code = stopped.diagnostics[0]?.code;
  if (code === 'auth_unconfirmed') return [primary(button('Sign in…', 'abridge.pullRequest'))];
  if (code === 'budget_exhausted') return [FILTER_PATHS, offerChangeBase(runner)];
  if (request.selection.kind !== 'branch' || code !== 'invalid_request') return [retry];
  const { label, selection } = UNCOMMITTED_OFFER;
  return [retry, offerChangeBase(runner), { label, press: () => runner.run({ ...request, selection }) }];
}

function offerForReview(review: Review, runner: Runner, refiner: Refiner): Offers {
  const { folder, narrowed, pendingProposal, provenance, reading } = review;
  const { scope } = reading.capture;
  const { settings } = reading.receipt;
  const reviewed = findOwnReview(reading.pull)?.commit;
  const { hasAgentCommits, searchesLocally } = provenance?.sources ?? {};
  return [
    review.isUnfolded && primary(button('Fold now', 'abridge.changeDepth', settings.depth)),
    !!review.staleReason && primary(button('Refresh', 'abridge.refresh')),
    (review.previousVisit ?? narrowed) &&
      button(narrowed ? 'Show the whole change' : 'Since I last looked', 'abridge.toggleSinceLastLook'),
    !narrowed && !!reviewed && reviewed !== scope.head?.commit && button('Since my review', 'abridge.sinceLastReview'),
    scope.pull && { ...button('Submit review…', 'abridge.submitReview'), primary: !review.staleReason },
    pendingProposal && primary(button('Apply proposed plan', 'abridge.applyProposal', pendingProposal.id)),
    pendingProposal && button('Discard plan', 'abridge.discardProposal', pendingProposal.id),
    reading.proposal && SHOW_LOCAL,
    ...offerForModel(review, refiner),
    provenance?.found
      ? button('Where it came from', 'abridge.trace')
      : hasAgentCommits && !searchesLocally && button('Find transcripts…', 'abridge.findTranscripts'),
    ...scope.offers.map(({ label, selection }) =>
      primary({ label, press: () => folder && runner.run({ folder, selection }, { replaces: review }) }),
    ),
    scope.filter && FILTER_PATHS,
    minor(offerChangeBase(runner)),
    minor(scope.kind === 'branch' && !scope.pull ? button('Pull request…', 'abridge.pullRequest') : undefined),
    minor(button('Change depth…', 'abridge.changeDepth')),
  ];
}

function offerChangeBase(runner: Runner): PanelButton | undefined {
  return runner.lastBranchRequest() && button('Change base…', 'abridge.changeBase');
}

function offerForModel(review: Review, refiner: Refiner): Offers {
  if (refiner.findActiveRun(review)) return [button('Cancel', 'abridge.cancel')];
  const pending = refiner.findPendingResult(review);
  const { model, lines, diagnostics } = (pending ?? review.reading).receipt;
  if (!model) return [lines.changed > 0 && button('Refine with model', 'abridge.refine')];

  const failures = model.partitions.flatMap(({ failure }) => failure?.code ?? []);
  const canShow = !!pending && failures.length < model.partitions.length;
  return [
    canShow && primary(button('Show refined reading', 'abridge.showRefined')),
    (failures.length > 0 || diagnostics.some(({ code }) => code === 'outline_missing')) && {
      ...button('Resume', 'abridge.resume'),
      primary: !canShow,
    },
    failures.includes('budget_exhausted') && button('Change limits…', 'workbench.action.openSettings', 'abridge.max'),
    failures.some((code) => code !== 'cancelled' && code !== 'budget_exhausted') &&
      button('Choose model…', 'abridge.chooseModel'),
    review.reading.receipt.model && SHOW_LOCAL,
    minor(button('Earlier runs…', 'abridge.openEarlierRun')),
  ];
}
