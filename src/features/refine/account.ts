// A run's part of the receipt. Public, as JSON.
import { groupBy } from '../../core/common/collections.ts';
import type { Note } from '../../core/common/note.ts';
import { count, formatNumber, listSome } from '../../core/common/words.ts';
import { CHECK_CONTEXT } from '../../platform/llm/conversation/failure.ts';
import { costOf } from '../../platform/llm/rates.ts';
import type { ModelAccount, PartitionAccount, Usage } from '../reading/model-account.ts';
import type { Check, Receipt } from '../reading/receipt.ts';
import type { PartitionRecord, RunRecord } from './run-record.ts';

export function partitionId(index: number): string {
  return `p${index + 1}`;
}

export function filesOf({ pieces }: Pick<PartitionRecord, 'pieces'>): string[] {
  return [...new Set(pieces.map(({ path }) => path))];
}

export function accountOf(run: RunRecord): ModelAccount {
  const { id, resumes, route, abilities, policy, question, withheld, limits, spent } = run;
  const partitions = run.partitions.map(({ pieces, rows, plan, ...rest }, index): PartitionAccount => ({
    id: partitionId(index),
    files: filesOf({ pieces }),
    ...structuredClone(rest),
    summary: plan?.summary ? { text: plan.summary, by: 'model', checked: false } : null,
  }));
  return { run: id, resumes, ...route, abilities, policy, question, withheld, budget: { limits, spent }, partitions };
}

export function usageOf({ route, tally }: Pick<RunRecord, 'route' | 'tally'>, period: 'current' | 'historic'): Usage {
  const { reported, unreported, ...counts } = tally;
  if (counts.attempts === 0) return { ...counts, period };
  if (!reported) return { ...counts, period, basis: 'unknown', tokens: null, cost: null };
  if (unreported.input === 0)
    return { ...counts, period, basis: 'reported', tokens: reported, cost: costOf(route, reported) };
  const tokens = { ...reported, input: reported.input + unreported.input, output: reported.output + unreported.output };
  return { ...counts, period, basis: 'estimated', tokens, cost: null };
}

export function notesOn({ partitions, spent, limits }: RunRecord): Note[] {
  const alike = groupBy(partitions, ({ failure }) => (failure ? JSON.stringify(failure) : undefined));
  const failures = [...alike.values()].flatMap((group) => {
    const { failure } = group[0];
    const files = [...new Set(group.flatMap(filesOf))];
    const kept = `The local reading is kept as a fallback for ${listSome(files)}.`;
    return failure ? { code: failure.code, message: `${failure.message} ${kept} ${failure.next}`, partial: true } : [];
  });
  const swept = [...new Set(partitions.filter(({ plan }) => plan?.foldsAll).flatMap(filesOf))];
  const message = `The model asked to fold every line, or nearly, of ${count(swept.length, 'file')}: ${listSome(swept)}. Each hunk keeps a row. Open them before you trust that.`;
  const open = partitions.filter(({ state }) => state === 'waiting' || state === 'running').flatMap(filesOf);
  const going = `The run is still going, so this is the local reading of ${listSome([...new Set(open)])}. Open it again when it has ended.`;
  const cut = [...new Set(partitions.filter(({ mayBeCut }) => mayBeCut).flatMap(filesOf))];
  const short = `The server counted far fewer tokens than were sent, so the model may not have seen all of ${listSome(cut)}. ${CHECK_CONTEXT} Then run again with no reuse.`;
  const overrun = `The run used ${formatNumber(spent.tokens)} tokens, past its limit of ${formatNumber(limits.tokens)}, since what is sent can only be estimated.`;
  return [
    ...failures,
    ...(cut.length > 0 ? [{ code: 'request_may_be_cut', message: short }] : []),
    ...(spent.tokens > limits.tokens ? [{ code: 'tokens_overrun', message: overrun }] : []),
    ...(open.length > 0 ? [{ code: 'run_in_progress', message: going, partial: true }] : []),
    ...(swept.length > 0 ? [{ code: 'model_folds_all', message }] : []),
  ];
}

/** Adds a run's outcome, cost and notes to the receipt of its reading. */
export function withRun(receipt: Receipt, run: RunRecord, period: 'current' | 'historic'): Receipt {
  const { partitions, resumes } = run;
  const notes = notesOn(run);
  const isCancelled = partitions.some(({ state }) => state === 'unfinished');
  const plans = partitions.flatMap(({ plan }) => plan ?? []);
  const isCached = plans.length > 0 && partitions.every(({ delivery }) => delivery === 'cache');
  const checks: Check[] = [
    { check: 'plan', state: 'passed', detail: "The model's plans only point at lines, and went through the guards." },
    { check: 'model', state: 'not_performed', detail: "The model's reasons and summaries." },
  ];
  return {
    ...receipt,
    outcome: isCancelled ? 'cancelled' : notes.some((note) => note.partial) ? 'partial' : receipt.outcome,
    delivery: resumes ? 'resumed' : isCached ? 'cache' : 'fresh',
    candidate: plans.length < partitions.length ? 'fallback' : plans.length > 0 ? 'accepted' : 'not_applicable',
    validation: [...receipt.validation, ...(plans.length > 0 ? checks : [])],
    repairs: partitions.flatMap(
      ({ plan }, index) => plan?.repairs.map((repair) => `${partitionId(index)} ${repair}`) ?? [],
    ),
    diagnostics: [...notes, ...receipt.diagnostics],
    usage: usageOf(run, period),
    model: accountOf(run),
  };
}
