// `abridge.forecast/1`: what a refinement would send. It is public, so fields may be added but never removed.
import { sumBy } from '../../core/common/collections.ts';
import type { Note } from '../../core/common/errors.ts';
import { count, formatNumber } from '../../core/common/words.ts';
import type { Withheld } from '../../core/secrets/withheld.ts';
import type { Abilities, ModelRoute } from '../../platform/llm/backend.ts';
import { estimateTokens } from '../../platform/llm/conversation/budget.ts';
import type { BudgetAmounts } from '../../platform/llm/conversation/limits.ts';
import { computeCost, type Cost } from '../../platform/llm/rates.ts';
import type { CaptureScope } from '../snapshot/selection.ts';
import { listFiles, partitionId } from './account.ts';
import { containsLine } from './partitions.ts';
import type { PreparedRefinement } from './prepare.ts';

interface MoveEnd {
  readonly path: string;
  readonly diffLine: number;
  /** Null where the rules have left nothing to send, or the file is withheld. */
  readonly partition: string | null;
}

export interface Forecast extends ModelRoute {
  readonly schema: 'abridge.forecast/1';
  readonly snapshot: { readonly id: string };
  readonly scope: Pick<CaptureScope, 'kind' | 'title' | 'base' | 'head'>;
  readonly abilities: Abilities;
  readonly question: string | null;
  readonly partitions: readonly {
    readonly id: string;
    readonly files: readonly string[];
    readonly changedLines: number;
    readonly cached: boolean;
    readonly miss: string | null;
    readonly estimatedInputTokens: number;
  }[];
  readonly crossingMoves: readonly { readonly from: MoveEnd; readonly to: MoveEnd; readonly lines: number }[];
  readonly withheld: readonly Withheld[];
  /** The number of calls if every first plan is valid and no tool is used. */
  readonly calls: number;
  readonly tokens: { readonly basis: 'estimated'; readonly input: number; readonly output: number };
  readonly cost: (Cost & { readonly basis: 'estimated' }) | null;
  readonly budget: { readonly limits: BudgetAmounts; readonly spent: BudgetAmounts };
  readonly diagnostics: readonly Note[];
}

/** A guess at the size of a plan and of the thinking before it. No live model has been measured. */
const OUTPUT_TOKENS = { perCall: 1000, perTokenOfDiff: 0.25 };

export function buildForecast({ local, job, parts, limits, carried, notes }: PreparedRefinement): Forecast {
  const { backend, moves, exclusions, question } = job.request;
  const partitions = parts.map(({ partition, record }, index) => ({
    id: partitionId(index),
    files: listFiles([record]),
    changedLines: record.changedLines,
    cached: record.state === 'accepted',
    miss: record.miss,
    estimatedInputTokens: job.estimateTokensToSend(partition),
  }));
  const toMoveEnd = (diffLine: number): MoveEnd => ({
    path: local.abridged.fileAt(diffLine)?.file.path ?? '',
    diffLine,
    partition: partitions[parts.findIndex(({ partition }) => containsLine(partition, diffLine))]?.id ?? null,
  });
  const toSend = parts.filter(({ record }) => record.state !== 'accepted');
  const input = sumBy(partitions, ({ cached, estimatedInputTokens }) => (cached ? 0 : estimatedInputTokens));
  const output = sumBy(toSend, ({ partition }) => {
    const guess =
      OUTPUT_TOKENS.perCall + estimateTokens(job.createTask(partition).brief) * OUTPUT_TOKENS.perTokenOfDiff;
    return Math.min(backend.outputTokens, Math.round(guess));
  });
  const cost = computeCost(backend.route, { input, output, cacheRead: 0, cacheWrite: 0 });
  const callsLeft = Math.max(0, Math.min(limits.calls - carried.calls, limits.attempts - carried.attempts));
  const tokensLeft = Math.max(0, limits.tokens - carried.tokens);
  const budget = `${count(callsLeft, 'call')} and ${formatNumber(tokensLeft)} tokens`;
  const message = `The budget, ${budget}, is too small for all of it. The rest will keep its local reading.`;
  const isShort = toSend.length > callsLeft || input + output > tokensLeft;
  const { kind, title, base, head } = local.capture.scope;
  return {
    schema: 'abridge.forecast/1',
    snapshot: { id: local.capture.snapshot.id },
    scope: { kind, title, base, head },
    ...backend.route,
    abilities: backend.abilities,
    question,
    partitions,
    crossingMoves: moves
      .map(({ from, to, lines }) => ({ from: toMoveEnd(from), to: toMoveEnd(to), lines }))
      .filter(({ from, to }) => from.partition !== to.partition),
    withheld: exclusions.files,
    calls: toSend.length,
    tokens: { basis: 'estimated', input, output },
    cost: cost && { basis: 'estimated', ...cost },
    budget: { limits, spent: carried },
    diagnostics: [...local.receipt.diagnostics, ...notes, ...(isShort ? [{ code: 'budget_exhausted', message }] : [])],
  };
}
