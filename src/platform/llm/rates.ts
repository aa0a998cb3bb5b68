import type { ModelRoute, TokenCounts } from './backend.ts';

export interface Cost {
  readonly usd: number;
  /** The day on which the list price was read. */
  readonly rateDate: string;
}

const RATE_DATE = '2026-12-25';

/** Anthropic's list prices, in dollars for a million tokens. A cache write is the five-minute one. */
const RATES: ReadonlyMap<string, TokenCounts> = new Map([
  ['claude-sonnet-5-6', { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 }],
  ['claude-sonnet-5-5', { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.2 }],
  ['claude-sonnet-5', { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.2 }],
  ['claude-opus-5-6', { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 }],
  ['claude-opus-5-5', { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 }],
  ['claude-opus-5', { input: 5, output: 25, cacheWrite: 6.25, cacheRead: 0.5 }],
  ['claude-haiku-4-5', { input: 1, output: 5, cacheWrite: 1.25, cacheRead: 0.1 }],
]);

/** Returns the cost at list price, which a gateway or a contract may not charge, or null if no rate is known. */
export function computeCost({ backend, model }: ModelRoute, tokens: TokenCounts): Cost | null {
  const rate = backend === 'anthropic' ? RATES.get(model) : undefined;
  if (!rate) return null;
  const kinds = ['input', 'output', 'cacheWrite', 'cacheRead'] as const;
  const microdollars = kinds.reduce((sum, kind) => sum + tokens[kind] * rate[kind], 0);
  return { usd: Math.round(microdollars) / 1e6, rateDate: RATE_DATE };
}
