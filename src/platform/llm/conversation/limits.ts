import * as z from 'zod';

/** What one request may spend, or what it has spent. This is public, in the receipt. */
export const amountsSchema = z.object({
  seconds: z.number(),
  calls: z.number(),
  attempts: z.number(),
  toolBytes: z.number(),
  tokens: z.number(),
});
export type BudgetAmounts = z.infer<typeof amountsSchema>;
export type LimitName = keyof BudgetAmounts;
export const LIMIT_KEYS = amountsSchema.keyof().options;

export const DEFAULT_LIMITS: BudgetAmounts = {
  seconds: 600,
  calls: 100,
  attempts: 150,
  toolBytes: 500_000,
  tokens: 2_000_000,
};
export const NOTHING_SPENT: BudgetAmounts = { seconds: 0, calls: 0, attempts: 0, toolBytes: 0, tokens: 0 };
export const DEFAULT_QUIET_SECONDS = 120;
export const DEFAULT_PARALLEL = 4;

const MAX_SECONDS = 86_400;
export const secondsSchema = z.number().positive().max(MAX_SECONDS);
export const limitSchema = z.int().min(0);
export const parallelSchema = z.int().min(1).max(16);
export const contextTokensSchema = z.int().min(4000);

/** How each limit is named to a person, and how it is set. */
export const LIMIT_NAMES: Readonly<Record<LimitName, { label: string; flag: string; setting: string }>> = {
  seconds: { label: 'seconds', flag: '--max-seconds', setting: 'maxSeconds' },
  calls: { label: 'calls', flag: '--max-calls', setting: 'maxCalls' },
  attempts: { label: 'attempts', flag: '--max-attempts', setting: 'maxAttempts' },
  toolBytes: { label: 'tool bytes', flag: '--max-tool-bytes', setting: 'maxToolBytes' },
  tokens: { label: 'tokens', flag: '--max-tokens', setting: 'maxTokens' },
};

export function mergeLimits(base: BudgetAmounts, overrides: Partial<BudgetAmounts>): BudgetAmounts {
  return amountsSchema.parse(Object.fromEntries(LIMIT_KEYS.map((name) => [name, overrides[name] ?? base[name]])));
}

/** Reads the limits from options, under the names that flags and settings share. */
export function pickLimits(options: {
  readonly [Name in LimitName as `max${Capitalize<Name>}`]?: number;
}): Partial<BudgetAmounts> {
  const { maxSeconds, maxCalls, maxAttempts, maxToolBytes, maxTokens } = options;
  return { seconds: maxSeconds, calls: maxCalls, attempts: maxAttempts, toolBytes: maxToolBytes, tokens: maxTokens };
}
