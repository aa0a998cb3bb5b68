// What the panel says of a model's run: the one that is going, the one that waits to be shown, or the one on show.
import { count, formatNumber } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import { DIMENSIONS, LIMIT_NAMES } from '../../../../platform/llm/conversation/limits.ts';
import type { ModelAccount, PartitionAccount } from '../../../reading/model-account.ts';
import type { Receipt } from '../../../reading/receipt.ts';
import { describeNotes } from '../../../reading/summary.ts';
import {
  describeFiles,
  describeInabilities,
  describePartitions,
  describeRoute,
  describeState,
  describeUsage,
  describeWithheld,
  SUMMARIES_HEADING,
} from '../../../refine/text.ts';
import { describeCancelling } from '../../../refine/vscode/editor-backend.ts';
import type { Going } from '../../../refine/vscode/refiner.ts';
import type { ModelState } from '../../panel-messages.ts';
import { OUTCOMES } from './state.ts';

const MARKS = {
  waiting: 'waiting',
  running: 'running',
  accepted: 'done',
  fallback: 'stopped',
  unfinished: 'stopped',
} as const;

export function modelState(onShow: Receipt, going: Going | undefined, held: Receipt | undefined): ModelState | null {
  if (going) {
    const { account, controller } = going;
    const label = controller.signal.aborted ? 'Cancelling' : account ? 'Refining' : 'Preparing';
    const summary = account ? describePartitions(account) : 'Nothing has been sent.';
    return { ...ofAccount(account), outcome: { kind: 'running', label, summary } };
  }
  const receipt = held ?? onShow;
  const { model, outcome, lines, usage } = receipt;
  if (!model) return null;
  const offer = held
    ? ` The refined reading shows ${formatNumber(lines.shown)} of ${count(lines.changed, 'line')}.`
    : '';
  const said = new Set(describeNotes(onShow));
  return {
    ...ofAccount(model),
    outcome: {
      kind: outcome,
      label: outcome === 'complete' ? 'Refined' : OUTCOMES[outcome],
      summary: describePartitions(model) + offer,
    },
    notes: describeNotes(receipt).filter((note) => !said.has(note)),
    usage: describeUsage(usage),
  };
}

function ofAccount(account: ModelAccount | undefined): Omit<ModelState, 'outcome'> {
  const nothing = {
    route: '',
    partitions: [],
    meters: [],
    notes: [],
    usage: '',
    facts: [],
    summaryHeading: SUMMARIES_HEADING,
  };
  if (!account) return nothing;
  const { budget, question, withheld, abilities, resumes } = account;
  return {
    ...nothing,
    route: describeRoute(account),
    partitions: account.partitions.map(toRow),
    meters: DIMENSIONS.map((name) => {
      const [spent, limit] = [Math.round(budget.spent[name]), budget.limits[name]];
      return { label: LIMIT_NAMES[name].label, text: `${formatNumber(spent)} / ${formatNumber(limit)}`, spent, limit };
    }),
    facts: [
      ...(resumes === null ? [] : ['The meters include what was spent before resuming; the usage does not.']),
      ...(question === null ? [] : [`Your question: ${escapeLabel(question)}`]),
      ...describeWithheld(withheld),
      ...describeInabilities(abilities),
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
