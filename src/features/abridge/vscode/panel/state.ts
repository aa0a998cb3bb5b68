// What the panel says. The webview only draws it.
import { count, formatNumber } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import { describeReason } from '../../../../core/reading/describe.ts';
import { describeProposal } from '../../../agents/text.ts';
import type { Receipt } from '../../../reading/receipt.ts';
import {
  describeEnd,
  describeExceptions,
  describeFilter,
  describeNotes,
  describeResult,
  describeTime,
} from '../../../reading/summary.ts';
import { describeUsage } from '../../../refine/text.ts';
import { describeExcludedThreads } from '../../../review/reviewing.ts';
import { describeComments, describeProgress, describeSince } from '../../../review/text/progress.ts';
import type { Scope } from '../../../snapshot/selection.ts';
import type { PanelState } from '../../panel-messages.ts';
import type { Review } from '../review.ts';
import type { Run } from '../runner.ts';

type Content = Omit<PanelState, 'actions' | 'model'>;

export const OUTCOMES = {
  complete: 'Complete',
  partial: 'Partial',
  failed: 'Not abridged',
  cancelled: 'Cancelled',
} as const;
const NOTHING: Content = {
  title: '',
  scope: [],
  stages: [],
  outcome: null,
  bar: [],
  notes: [],
  checked: [],
  unchecked: [],
  cost: '',
};

export function panelContent(run: Run | undefined, review: Review | undefined, hasModelRun: boolean): Content {
  const scope = review?.reading.capture.scope ?? run?.scope;
  const common = {
    ...NOTHING,
    title: escapeLabel(scope?.title ?? ''),
    scope: scopeRows(scope),
    stages: stageRows(run),
  };
  if (review) {
    const { receipt } = review.reading;
    const depth = {
      label: 'Depth',
      value: receipt.settings.depth,
      why: describeExceptions(receipt.settings).join('; '),
    };
    const { state, stale, reading } = review;
    const progress = {
      label: 'Review',
      value: describeProgress(state),
      why: state.threads.length > 0 ? describeComments(state.threads) : '',
    };
    const notes = [
      ...[stale ?? [], state.problems].flat().map(escapeLabel),
      ...(reading.since ? [describeSince(reading.since)] : []),
      ...(review.proposed ? [describeProposal(review.proposed)] : []),
      ...describeNotes(receipt),
      ...describeExcludedThreads(state),
    ];
    const scopeAndMore = [...common.scope, depth, ...(state.stops.length + state.threads.length > 0 ? [progress] : [])];
    return { ...common, scope: scopeAndMore, notes, ...receiptContent(receipt, hasModelRun) };
  }
  if (!run) return { ...common, title: 'Nothing abridged yet' };
  if (!run.stopped) return { ...common, outcome: { kind: 'running', label: 'Working', summary: '' } };
  const { outcome, diagnostics, elapsedMs, usage } = run.stopped;
  const summary = diagnostics.map((note) => escapeLabel(note.message)).join(' ');
  const cost = `Stopped after ${describeTime(elapsedMs)}. ${describeUsage(usage)}`;
  return { ...common, outcome: { kind: outcome, label: OUTCOMES[outcome], summary }, cost };
}

function scopeRows(scope: Scope | undefined): Content['scope'] {
  if (!scope) return [];
  const filter = scope.filter ? [{ label: 'Paths', value: escapeLabel(describeFilter(scope.filter)), why: '' }] : [];
  if (!scope.base || !scope.head) return [{ label: 'Source', value: 'a patch', why: 'not tied to any repository' }];
  return [
    { label: 'Head', value: describeEnd(scope.head), why: '' },
    { label: 'Base', value: describeEnd(scope.base), why: escapeLabel(scope.base.why) },
    ...filter,
  ];
}

function stageRows(run: Run | undefined): Content['stages'] {
  return (run?.stages ?? []).map(({ message, startedAt, endedAt }) =>
    endedAt === undefined
      ? { label: message, state: run?.stopped ? 'stopped' : 'running', time: '' }
      : { label: message, state: 'done', time: describeTime(endedAt - startedAt) },
  );
}

function receiptContent(receipt: Receipt, hasModelRun: boolean): Partial<Content> {
  const { outcome, lines, validation, guards } = receipt;
  const segment = (name: string, amount: number, shown: boolean): Content['bar'][number] => ({
    label: `${formatNumber(amount)} ${name}`,
    description: shown
      ? `Go to the ${count(amount, 'line')} shown`
      : `List the ${count(amount, 'line')} folded as ${name}`,
    lines: amount,
    shown,
  });
  const details = (passed: boolean): string[] =>
    validation.filter(({ state }) => (state === 'passed') === passed).map(({ detail }) => escapeLabel(detail));
  const keptFromRules = guards.filter(({ by }) => by === 'rule');
  return {
    outcome: { kind: outcome, label: OUTCOMES[outcome], summary: `${describeResult(receipt)}.` },
    bar:
      lines.changed > 0
        ? [
            segment('shown', lines.shown, true),
            ...lines.omitted.map((total) => segment(describeReason(total), total.lines, false)),
          ]
        : [],
    checked: [
      ...details(true),
      ...keptFromRules.map(({ guard, diffLines }) => `${count(diffLines.length, 'line')} kept visible: ${guard}.`),
    ],
    unchecked: details(false),
    cost: `Took ${describeTime(receipt.elapsedMs)}. ${hasModelRun ? `This is the ${receipt.model ? 'refined' : 'local'} reading.` : describeUsage(receipt.usage)}`,
  };
}
