// A run's part of the receipt. It is public, as JSON.
import { groupBy } from '../../core/common/collections.ts';
import type { Note } from '../../core/common/errors.ts';
import { count, formatNumber, listSome } from '../../core/common/words.ts';
import { CHECK_CONTEXT } from '../../platform/llm/conversation/failure.ts';
import { computeCost } from '../../platform/llm/rates.ts';
import type { ModelAccount, PartitionAccount, Usage } from '../reading/model-account.ts';
import type { Receipt, ReceiptCheck } from '../reading/receipt.ts';
import type { PartitionRecord, RunRecord } from './run-record.ts';

export function partitionId(index: number): string {
  return `p${index + 1}`;
}

export function listFiles(partitions: readonly Pick<PartitionRecord, 'pieces'>[]): string[] {
  return [...new Set(partitions.flatMap(({ pieces }) => pieces.map(({ path }) => path)))];
}

export function toModelAccount(run: RunRecord): ModelAccount {
  const { id, resumes, route, abilities, policy, question, withheld, limits, spent } = run;
  const partitions = run.partitions.map(({ pieces, rows, plan, ...rest }, index): PartitionAccount => ({
    id: partitionId(index),
    files: listFiles([{ pieces }]),
    ...structuredClone(rest),
    summary: plan?.summary ? { text: plan.summary, by: 'model', checked: false } : null,
  }));
  return { run: id, resumes, ...route, abilities, policy, question, withheld, budget: { limits, spent }, partitions };
}

export function summarizeUsage(
  { route, tally }: Pick<RunRecord, 'route' | 'tally'>,
  period: 'current' | 'historic',
): Usage {
  const { reported, unreported, ...counts } = tally;
  if (counts.attempts === 0) return { ...counts, period };
  if (!reported) return { ...counts, period, basis: 'unknown', tokens: null, cost: null };
  if (unreported.input === 0)
    return { ...counts, period, basis: 'reported', tokens: reported, cost: computeCost(route, reported) };
  const tokens = { ...reported, input: reported.input + unreported.input, output: reported.output + unreported.output };
  return { ...counts, period, basis: 'estimated', tokens, cost: null };
}

function collectNotes({ partitions, spent, limits, outlineFailure }: RunRecord): Note[] {
  const notes: Note[] = [];
  if (outlineFailure) {
    const { message, next } = outlineFailure;
    notes.push({
      code: 'outline_missing',
      message: `The parts' chapters could not be joined, so each is shown alone. ${message} ${next}`,
      partial: true,
    });
  }
  for (const group of groupBy(partitions, ({ failure }) => JSON.stringify(failure)).values()) {
    const { failure } = group[0];
    const kept = `The local reading is kept as a fallback for ${listSome(listFiles(group))}.`;
    if (failure)
      notes.push({
        code: failure.code,
        message: `${failure.message} ${kept} ${failure.next}`.trimEnd(),
        partial: true,
      });
  }
  const cut = listFiles(partitions.filter(({ mayBeCut }) => mayBeCut));
  if (cut.length > 0) {
    const message = `The server counted far fewer tokens than were sent, so the model may not have seen all of ${listSome(cut)}.`;
    notes.push({ code: 'request_may_be_cut', message: `${message} ${CHECK_CONTEXT} Then run again with no reuse.` });
  }
  if (spent.tokens > limits.tokens) {
    const used = `The run used ${formatNumber(spent.tokens)} tokens, past its limit of ${formatNumber(limits.tokens)}`;
    notes.push({ code: 'tokens_overrun', message: `${used}, since what is sent can only be estimated.` });
  }
  const pending = listFiles(partitions.filter(({ state }) => state === 'waiting' || state === 'running'));
  if (pending.length > 0) {
    const message = `The run is still going, so this is the local reading of ${listSome(pending)}. Open it again when it has ended.`;
    notes.push({ code: 'run_in_progress', message, partial: true });
  }
  const folded = listFiles(partitions.filter(({ plan }) => plan?.foldsAll));
  if (folded.length > 0) {
    const message = `The model asked to fold every line, or nearly, of ${count(folded.length, 'file')}: ${listSome(folded)}.`;
    notes.push({
      code: 'model_folds_all',
      message: `${message} Each hunk keeps a row. Open them before you trust that.`,
    });
  }
  return notes;
}

/** Adds a run's outcome, cost and notes to the receipt of its reading. */
export function addRunToReceipt(receipt: Receipt, run: RunRecord, period: 'current' | 'historic'): Receipt {
  const { partitions, resumes } = run;
  const notes = collectNotes(run);
  const isCancelled = partitions.some(({ state }) => state === 'unfinished');
  const plans = partitions.flatMap(({ plan }) => plan ?? []);
  const isCached = plans.length > 0 && partitions.every(({ delivery }) => delivery === 'cache');
  const checks: ReceiptCheck[] = [
    { check: 'plan', state: 'passed', detail: "The model's plans only point at lines, and went through the guards." },
    { check: 'model', state: 'not_performed', detail: "The model's reasons, notes, chapters and summaries." },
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
    usage: summarizeUsage(run, period),
    model: toModelAccount(run),
  };
}
