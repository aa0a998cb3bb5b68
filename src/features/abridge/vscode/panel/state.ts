// What the panel says. The webview only draws it.
import { count, formatNumber, shortenIds } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import { describeReason } from '../../../../core/reading/describe.ts';
import { describeProposal } from '../../../agents/text.ts';
import type { Receipt } from '../../../reading/receipt.ts';
import {
  describeEnd,
  describeFilter,
  describeNotes,
  describeResult,
  describeSettings,
  describeTime,
} from '../../../reading/summary.ts';
import { describeUsage, hasPlan } from '../../../refine/text.ts';
import { describeExcludedThreads } from '../../../review/reviewing.ts';
import { describeComments, describeProgress, describeSince } from '../../../review/text.ts';
import type { CaptureScope } from '../../../snapshot/selection.ts';
import type { PanelState } from '../../panel-messages.ts';
import type { Review } from '../reviews/review.ts';
import type { AbridgeRun } from '../reviews/runner.ts';

type PanelContent = Omit<PanelState, 'actions' | 'model'>;

export const OUTCOME_LABELS = {
  complete: 'Complete',
  partial: 'Partial',
  failed: 'Not abridged',
  cancelled: 'Cancelled',
} as const;

export function buildPanelContent(
  run: AbridgeRun | undefined,
  review: Review | undefined,
  hasModelRun: boolean,
): PanelContent {
  const scope = review?.reading.capture.scope ?? run?.scope;
  const empty = { outcome: null, progress: '', bar: [], notes: [], checked: [], unchecked: [], cost: '' };
  const base = scope?.base ? `against ${escapeLabel(shortenIds(`${scope.base.label}: ${scope.base.why}`))}` : '';
  const pull = review?.reading.pull;
  const common = {
    ...empty,
    title: escapeLabel(pull ? `#${pull.number} ${pull.title}` : shortenIds(scope?.title ?? '')),
    base,
    scope: listScope(scope),
    stages: listStages(run),
  };
  if (review) {
    const { state, staleReason, pendingProposal } = review;
    const { receipt, since } = review.reading;
    const { settings } = receipt;
    common.scope.push({ label: 'Depth', value: settings.depth });
    const progress = [
      state.items.length > 0 && describeProgress(state),
      state.threads.length > 0 && describeComments(state.threads),
    ];
    common.progress = progress.filter(Boolean).join(' · ');
    const notes = [
      ...[staleReason ?? [], state.problems].flat().map(escapeLabel),
      ...(since ? [describeSince(since)] : []),
      ...(pendingProposal ? [describeProposal(pendingProposal)] : []),
      ...describeSettings(settings),
      ...describeNotes(receipt),
      ...describeExcludedThreads(state),
    ];
    return { ...common, notes, ...buildReceipt(receipt, hasModelRun) };
  }
  if (!run) return { ...common, title: 'Nothing abridged yet' };
  if (!run.stopped) return { ...common, outcome: { kind: 'running', label: 'Working', summary: '' } };
  const { outcome, diagnostics, elapsedMs, usage } = run.stopped;
  const summary = diagnostics.map((note) => escapeLabel(note.message)).join(' ');
  const cost = `Stopped after ${describeTime(elapsedMs)}. ${describeUsage(usage)}`;
  return { ...common, outcome: { kind: outcome, label: OUTCOME_LABELS[outcome], summary }, cost };
}

function listScope(scope: CaptureScope | undefined): PanelState['scope'] {
  if (!scope) return [];
  if (!scope.base || !scope.head) return [{ label: 'Source', value: 'a patch, not tied to any repository' }];
  return [
    { label: 'Head', value: describeEnd(scope.head) },
    { label: 'Base', value: describeEnd(scope.base) },
    ...(scope.filter ? [{ label: 'Paths', value: escapeLabel(describeFilter(scope.filter)) }] : []),
  ];
}

function listStages(run: AbridgeRun | undefined): PanelState['stages'] {
  return (run?.stages ?? []).map(({ message, startedAt, endedAt }) =>
    endedAt === undefined
      ? { label: message, state: run?.stopped ? 'stopped' : 'running', time: '' }
      : { label: message, state: 'done', time: describeTime(endedAt - startedAt) },
  );
}

function buildReceipt(receipt: Receipt, hasModelRun: boolean): Partial<PanelContent> {
  const { outcome, lines, validation, guards, model } = receipt;
  const segment = (name: string, amount: number, shown: boolean): PanelState['bar'][number] => {
    const size = count(amount, 'line');
    const description = shown ? `Go to the ${size} shown` : `List the ${size} folded as ${name}`;
    return { label: `${formatNumber(amount)} ${name}`, description, lines: amount, shown };
  };
  const omitted = lines.omitted.map((total) => segment(describeReason(total), total.lines, false));
  const listChecks = (passed: boolean): string[] =>
    validation.filter(({ state }) => (state === 'passed') === passed).map(({ detail }) => escapeLabel(detail));
  const keptVisible = guards
    .filter(({ by }) => by === 'rule')
    .map(({ guard, diffLines }) => `${count(diffLines.length, 'line')} kept visible: ${guard}.`);
  const usage = hasModelRun
    ? `This is the ${hasPlan(model) ? 'refined' : 'local'} reading.`
    : describeUsage(receipt.usage);
  return {
    outcome: { kind: outcome, label: OUTCOME_LABELS[outcome], summary: `${describeResult(receipt)}.` },
    bar: lines.changed > 0 ? [segment('shown', lines.shown, true), ...omitted] : [],
    checked: [...listChecks(true), ...keptVisible],
    unchecked: listChecks(false),
    cost: `Took ${describeTime(receipt.elapsedMs)}. ${usage}`,
  };
}
