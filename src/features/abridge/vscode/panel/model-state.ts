// What the panel says of a model's run.
import { count, formatNumber } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import { LIMIT_KEYS, LIMIT_NAMES } from '../../../../platform/llm/conversation/limits.ts';
import type { ModelAccount, PartitionAccount } from '../../../reading/model-account.ts';
import { describeNotes } from '../../../reading/summary.ts';
import {
  describeFiles,
  describeInabilities,
  hasPlan,
  describePartitions,
  describeRoute,
  describeState,
  describeUsage,
  describeWithheld,
  SUMMARIES_HEADING,
} from '../../../refine/text.ts';
import { describeCancelling } from '../../../refine/vscode/editor-backend.ts';
import type { Refiner } from '../../../refine/vscode/refiner.ts';
import type { ModelState } from '../../panel-messages.ts';
import type { Review } from '../reviews/review.ts';
import { OUTCOME_LABELS } from './state.ts';

const MARKS = {
  waiting: 'waiting',
  running: 'running',
  accepted: 'done',
  fallback: 'stopped',
  unfinished: 'stopped',
} as const;

/** Describes the active run, or else the result that waits to be shown, or else the run that the review shows. */
export function buildModelState(review: Review, refiner: Refiner): ModelState | null {
  const active = refiner.findActiveRun(review);
  if (active) {
    const { account, controller } = active;
    const label = controller.signal.aborted ? 'Cancelling' : account ? 'Refining' : 'Preparing';
    const summary = account ? describePartitions(account) : 'Nothing has been sent.';
    return { ...buildAccount(account), outcome: { kind: 'running', label, summary } };
  }
  const pending = refiner.findPendingResult(review);
  const { receipt } = pending ?? review.reading;
  const { model, outcome, lines, usage } = receipt;
  if (!model) return null;
  const size = `${formatNumber(lines.shown)} of ${count(lines.changed, 'line')}`;
  const summary = describePartitions(model) + (pending && hasPlan(model) ? ` The refined reading shows ${size}.` : '');
  const shownNotes = new Set(describeNotes(review.reading.receipt));
  return {
    ...buildAccount(model),
    outcome: {
      kind: outcome,
      label: outcome === 'complete' && hasPlan(model) ? 'Refined' : OUTCOME_LABELS[outcome],
      summary,
    },
    notes: describeNotes(receipt).filter((note) => !shownNotes.has(note)),
    usage: describeUsage(usage),
  };
}

function buildAccount(account: ModelAccount | undefined): Omit<ModelState, 'outcome'> {
  const common = { notes: [], usage: '', summaryHeading: SUMMARIES_HEADING };
  if (!account) return { ...common, route: '', partitions: [], meters: [], facts: [] };
  const { budget, question, withheld, abilities, resumes } = account;
  return {
    ...common,
    route: describeRoute(account),
    partitions: account.partitions.map(toRow),
    meters: LIMIT_KEYS.map((name) => {
      const spent = Math.round(budget.spent[name]);
      const limit = budget.limits[name];
      return { label: LIMIT_NAMES[name].label, text: `${formatNumber(spent)} / ${formatNumber(limit)}`, spent, limit };
    }),
    facts: [
      ...(resumes === null ? [] : ['The meters include what was spent before resuming; the usage does not.']),
      ...(question === null ? [] : [`Your question: ${escapeLabel(question)}`]),
      ...describeWithheld(withheld),
      ...describeInabilities(account, abilities),
      ...describeCancelling(account),
    ],
  };
}

function toRow(partition: PartitionAccount): ModelState['partitions'][number] {
  const { id, files, state, miss, toolCalls, summary, failure, changedLines, attempts } = partition;
  return {
    id,
    files: describeFiles(files),
    mark: MARKS[state],
    state: describeState(partition) + (toolCalls.length > 0 ? `, ${count(toolCalls.length, 'tool call')}` : ''),
    summary: escapeLabel(summary?.text ?? ''),
    details: [
      ...(failure ? [`${failure.message} ${failure.next}`] : []),
      ...toolCalls.map(({ tool, about, status }) => `${tool} ${about}: ${status}`),
      `${count(changedLines, 'changed line')} in ${files.join(', ')}`,
      ...(miss ? [`Not reused, as ${miss}. ${count(attempts, 'attempt')}.`] : []),
    ].map(escapeLabel),
  };
}
