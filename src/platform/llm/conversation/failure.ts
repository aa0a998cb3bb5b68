// Why a model's work stopped, and what the user can do about it.
import * as z from 'zod';
import { formatNumber } from '../../../core/common/words.ts';
import type { ModelError, ModelErrorKind } from '../backend.ts';
import { LIMIT_NAMES, type LimitName } from './limits.ts';

export const failureSchema = z.object({
  code: z.enum(['auth_unconfirmed', 'provider_failure', 'invalid_plan', 'budget_exhausted', 'cancelled', 'failed']),
  message: z.string(),
  next: z.string(),
});
export type RunFailure = z.infer<typeof failureSchema>;

export class RunStopped extends Error {
  override name = 'RunStopped';

  constructor(readonly failure: RunFailure) {
    super(failure.message);
  }
}

export const CANCELLED: RunFailure = {
  code: 'cancelled',
  message: 'The run was cancelled.',
  next: 'Resume it to finish.',
};
export const INTERRUPTED: RunFailure = { ...CANCELLED, message: 'The run ended before it had finished.' };
export const ONLY_THOUGHT: RunFailure = {
  code: 'provider_failure',
  message: 'The model spent its whole output limit on thinking, and gave no answer.',
  next: 'Choose a model that thinks less.',
};
export const TRY_ANOTHER_MODEL = 'Read it as it is, or try another model.';
export const CHECK_CONTEXT = "Check the model's context size (--context-tokens, abridge.contextTokens).";

const RESUME_LATER = 'Resume the run later.';
const NEXT_STEPS: Readonly<Record<ModelErrorKind, string>> = {
  auth: 'Check the key and the account, then resume.',
  not_found: 'Check the names of the model and the endpoint.',
  unreachable: 'Check the endpoint and the network, then resume.',
  rate_limited: RESUME_LATER,
  unavailable: RESUME_LATER,
  rejected: 'Mend what the server names, or try another model.',
  cut: RESUME_LATER,
  stalled: 'Resume the run. A slow model needs longer (--max-quiet-seconds, abridge.maxQuietSeconds).',
};

export function toModelFailure({ kind, message, retryAfterMs, advice }: ModelError): RunFailure {
  const next = retryAfterMs ? `The provider asks for a wait of ${describeWait(retryAfterMs)}. Resume after that.` : '';
  return {
    code: kind === 'auth' ? 'auth_unconfirmed' : 'provider_failure',
    message,
    next: next || (advice ?? NEXT_STEPS[kind]),
  };
}

export function toLimitFailure(dimension: LimitName, limit: number): RunFailure {
  const { label, flag, setting } = LIMIT_NAMES[dimension];
  return {
    code: 'budget_exhausted',
    message: `The limit on ${label}, ${formatNumber(limit)}, leaves no room to go on.`,
    next: `Raise it (${flag}, abridge.${setting}) and resume.`,
  };
}

export function describeWait(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  return seconds < 120 ? `${seconds} s` : `${formatNumber(Math.ceil(seconds / 60))} minutes`;
}
