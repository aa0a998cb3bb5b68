// Describes a model's run, and the forecast of one, in plain words. Outside text is escaped here.
import { isLoopback } from '../../core/common/addresses.ts';
import { groupBy, sumBy } from '../../core/common/collections.ts';
import { count, formatNumber, listSome } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import type { Withheld } from '../../core/secrets/withheld.ts';
import { AGENTS } from '../../platform/agents/agents.ts';
import { isAgentName } from '../../platform/llm/agent-backend.ts';
import type { Abilities, ModelRoute } from '../../platform/llm/backend.ts';
import type { Cost } from '../../platform/llm/rates.ts';
import type { ModelAccount, PartitionAccount, Usage } from '../reading/model-account.ts';
import type { Forecast } from './forecast.ts';
import type { RunRecord } from './run-record.ts';

export const SUMMARIES_HEADING = "The model's summary, unchecked";

export function describeRoute({ backend, model, endpoint }: ModelRoute): string {
  if (isAgentName(backend)) return `${AGENTS[backend].title} (${escapeLabel(model)} model), with its own login`;
  if (endpoint === null) return `${escapeLabel(model)}, through the editor`;
  return escapeLabel(`${model} at ${endpoint}${isLoopback(endpoint) ? ', a local server' : ''}`);
}

export function describeUsage({ calls, attempts, period, tokens, basis, cost }: Usage): string {
  if (period === undefined) return 'No model was used.';
  if (attempts === 0) return 'No call was made.';
  const made = `${count(calls, 'call')}${attempts === calls ? '' : ` in ${count(attempts, 'attempt')}`}`;
  const when = period === 'historic' ? ', when the run was made' : '';
  if (!tokens) return `${made}${when}. No usage was reported, so tokens and cost are unknown.`;
  const { input, output, cacheRead, cacheWrite } = tokens;
  const cached = cacheRead > 0 ? ` (${formatNumber(cacheRead)} from the provider's cache)` : '';
  const how = basis === 'reported' ? 'as reported' : 'estimated, as some attempts reported none';
  const used = `${formatNumber(input + cacheRead + cacheWrite)} tokens in${cached} and ${formatNumber(output)} out, ${how}.`;
  const unpriced = basis === 'reported' ? 'Cost unknown: no rate is known for this model.' : 'Cost unknown.';
  return `${made}${when}. ${used} ${cost ? `${describeCost(cost)}.` : unpriced}`;
}

function describeCost({ usd, rateDate }: Cost): string {
  return `${usd > 0 && usd < 0.01 ? 'Under $0.01' : `$${usd.toFixed(2)}`} at the list price of ${rateDate}`;
}

export function describeState({ state, delivery, pause, calls }: PartitionAccount): string {
  switch (state) {
    case 'waiting':
      return 'waiting';
    case 'running':
      return pause ? escapeLabel(pause) : `asking${calls > 1 ? `, call ${calls}` : ''}`;
    case 'accepted':
      return { fresh: 'planned', cache: 'reused', resumed: 'kept from the stopped run' }[delivery];
    case 'fallback':
      return 'fallback: the local reading';
    case 'unfinished':
      return 'unfinished: the local reading';
  }
}

export function describeFiles(files: readonly string[]): string {
  return escapeLabel(listSome(files));
}

/** Returns a sentence such as "3 partitions: 2 planned, 1 reused." */
export function describePartitions({ partitions }: ModelAccount): string {
  if (partitions.length === 0) return 'There was nothing to send.';
  const states = groupBy(partitions, (each) => (each.state === 'accepted' ? describeState(each) : each.state));
  const counts = [...states].map(([state, { length }]) => `${length} ${state}`);
  return `${count(partitions.length, 'partition')}: ${counts.join(', ')}.`;
}

export function describeWithheld(withheld: readonly Withheld[]): string[] {
  return [...groupBy(withheld, ({ why }) => why)].map(([why, files]) => {
    const paths = files.map(({ path }) => path);
    return escapeLabel(`Never sent (${why}): ${listSome(paths, 20)}.`);
  });
}

/** Says what the backend cannot do, which a reader of the budget should know. */
export function describeInabilities({ backend }: ModelRoute, abilities: Abilities): string[] {
  const { reportsUsage, limitsOutput, seesAttempts, takesTools } = abilities;
  const sentences = [
    reportsUsage === 'never' && 'This backend reports no usage, so the budget counts tokens by estimate.',
    !takesTools && 'This backend gets no tools, and a call to it may be several turns of its own.',
    !limitsOutput && "It cannot cap an answer's length.",
    !seesAttempts && 'It may retry unseen.',
    ...(isAgentName(backend)
      ? ['What it costs depends on your login, and is not known here.', ...AGENTS[backend].notEnforced]
      : []),
  ].filter(Boolean);
  return sentences.length > 0 ? [sentences.join(' ')] : [];
}

/** A run in which every partition fell back has left the local reading as it was. */
export function hasPlan(model: ModelAccount | undefined): boolean {
  return !!model?.partitions.some(({ state }) => state === 'accepted');
}

/** Says where a file's folds came from, if not from the model's plan. */
export function describeFileStanding(path: string, model: ModelAccount | undefined): string | undefined {
  if (model?.withheld.some((file) => file.path === path)) return 'not sent';
  const fellBack = model?.partitions.some(({ state, files }) => state !== 'accepted' && files.includes(path));
  return fellBack ? 'fallback' : undefined;
}

export function describeForecast({ partitions, calls, tokens, cost }: Forecast): string {
  if (partitions.length === 0) return 'There is nothing to send.';
  const cached = partitions.length - calls;
  if (calls === 0) return `Nothing has to be sent: ${count(cached, 'partition')} can be reused.`;
  const toSend = partitions.filter((each) => !each.cached);
  const changedLines = sumBy(toSend, (each) => each.changedLines);
  const files = count(new Set(toSend.flatMap((each) => each.files)).size, 'file');
  return [
    `${count(changedLines, 'changed line')} of ${files} would be sent, in ${count(calls, 'call')} if each first plan is valid.`,
    ...(partitions.length > 1 ? ['One more call may join their chapters.'] : []),
    ...(cached > 0 ? [`${count(cached, 'partition')} can be reused.`] : []),
    `Estimated: ${formatNumber(tokens.input)} tokens in and ${formatNumber(tokens.output)} out.`,
    cost ? `${describeCost(cost)}, by that estimate.` : 'No rate is known for this model.',
  ].join(' ');
}

export function describeLimits({ limits, spent }: Forecast['budget']): string {
  const left = (name: keyof typeof limits): number => Math.max(0, Math.round(limits[name] - spent[name]));
  const amounts = [count(left('seconds'), 'second'), count(left('calls'), 'call'), count(left('attempts'), 'attempt')];
  return `It stops at ${amounts.join(', ')} or ${count(left('tokens'), 'token')}.`;
}

export function describeRun(run: RunRecord): string {
  const asked = run.question === null ? '' : `, asked "${run.question}"`;
  return escapeLabel(`${run.state}, ${run.route.model}, ${count(run.tally.calls, 'call')}${asked}`);
}
