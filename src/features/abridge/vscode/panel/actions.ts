// The panel's buttons.
import * as vscode from 'vscode';
import { NOT_FOLDED_YET } from '../../../reading/folding.ts';
import type { Refiner } from '../../../refine/vscode/refiner.ts';
import { UNCOMMITTED } from '../../../snapshot/resolve.ts';
import type { Review } from '../review.ts';
import type { Runner } from '../runner.ts';

export interface Action {
  readonly label: string;
  readonly primary?: boolean;
  readonly act: () => unknown;
}

function command(label: string, id: string, primary = false): Action {
  return { label, primary, act: () => vscode.commands.executeCommand(id) };
}

export function actionsFor(runner: Runner, refiner: Refiner, review: Review | undefined): Action[] {
  const run = runner.current;
  if (run && !run.review && !run.stopped) {
    return [
      run.goOn ? { label: 'Fold without waiting', act: run.goOn } : { label: 'Cancel', act: () => runner.cancel() },
    ];
  }
  const changeBase = runner.lastBranchRequest() ? [command('Change base…', 'abridge.changeBase')] : [];
  const filterPaths = command('Filter paths…', 'abridge.filterPaths');

  if (review) {
    const { folder } = review;
    const offers = review.reading.capture.scope.offers.map(({ label, selection }) => ({
      label,
      primary: true,
      act: () => folder && runner.run({ folder, selection }),
    }));
    return [
      ...foldAction(review),
      ...(review.stale ? [command('Refresh', 'abridge.refresh', true)] : []),
      ...(review.earlierLook || review.narrowed
        ? [command(review.narrowed ? 'Show the whole change' : 'Since I last looked', 'abridge.toggleSinceLastLook')]
        : []),
      ...proposalActions(review),
      ...modelActions(refiner, review),
      ...provenanceActions(review),
      ...offers,
      ...changeBase,
      ...(review.reading.capture.scope.filter ? [filterPaths] : []),
      command('Change depth…', 'abridge.changeDepth'),
    ];
  }
  if (!run) return [command('Abridge branch', 'abridge.branch', true)];
  const { request } = run;
  const again = { label: 'Try again', primary: true, act: () => runner.run(request) };
  if (!vscode.workspace.isTrusted) return [again, command('Manage workspace trust', 'workbench.trust.manage')];
  if (request.folder !== null && run.stopped?.diagnostics[0]?.code === 'budget_exhausted')
    return [filterPaths, ...changeBase];
  if (
    request.folder === null ||
    request.selection.kind !== 'branch' ||
    run.stopped?.diagnostics[0]?.code !== 'invalid_request'
  ) {
    return [again];
  }
  const uncommitted = {
    label: UNCOMMITTED.label,
    act: () => runner.run({ ...request, selection: UNCOMMITTED.selection }),
  };
  return [again, ...changeBase, uncommitted];
}

/** For a large change whose run was stopped after it had opened unfolded. */
function foldAction({ reading: { receipt } }: Review): Action[] {
  const act = (): unknown => vscode.commands.executeCommand('abridge.changeDepth', receipt.settings.depth);
  return receipt.diagnostics.includes(NOT_FOLDED_YET) ? [{ label: 'Fold now', primary: true, act }] : [];
}

/** Nothing, unless there is evidence or the commits say that an agent had a part. */
function provenanceActions({ provenance }: Review): Action[] {
  if (provenance?.found) return [command('Where it came from', 'abridge.trace')];
  const { hasAgentCommits, searchesLocally } = provenance?.sources ?? {};
  return hasAgentCommits && !searchesLocally ? [command('Find transcripts…', 'abridge.findTranscripts')] : [];
}

function proposalActions({ proposed, reading }: Review): Action[] {
  const on = (label: string, id: string, primary = false): Action[] =>
    proposed ? [{ label, primary, act: () => vscode.commands.executeCommand(id, proposed.id) }] : [];
  return [
    ...on('Apply proposed plan', 'abridge.applyProposal', true),
    ...on('Discard plan', 'abridge.discardProposal'),
    ...(reading.proposal ? [command('Show local reading', 'abridge.showLocal')] : []),
  ];
}

function modelActions(refiner: Refiner, review: Review): Action[] {
  if (refiner.goingFor(review)) return [command('Cancel', 'abridge.cancel')];
  const held = refiner.resultFor(review);
  const { model, lines } = (held ?? review.reading).receipt;
  if (!model) return lines.changed > 0 ? [command('Refine with model', 'abridge.refine')] : [];

  const failures = model.partitions.flatMap(({ failure }) => failure?.code ?? []);
  const hasPlans = failures.length < model.partitions.length;
  const limits = {
    label: 'Change limits…',
    act: () => vscode.commands.executeCommand('workbench.action.openSettings', 'abridge.max'),
  };
  return [
    held && hasPlans && command('Show refined reading', 'abridge.showRefined', true),
    failures.length > 0 && command('Resume', 'abridge.resume', !held || !hasPlans),
    failures.includes('budget_exhausted') && limits,
    failures.some((code) => code !== 'cancelled' && code !== 'budget_exhausted') &&
      command('Choose model…', 'abridge.chooseModel'),
    review.reading.receipt.model && command('Show local reading', 'abridge.showLocal'),
    command('Earlier runs…', 'abridge.openEarlierRun'),
  ].filter((action) => !!action);
}
