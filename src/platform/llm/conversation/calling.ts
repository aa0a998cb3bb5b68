// A spell of calls to one model, which a cancel or the budget's deadline ends.
import { errorMessage } from '../../../core/common/errors.ts';
import { Caller, type CallerParts } from './caller.ts';
import { CANCELLED, exhausted, Stop, type Failure } from './failure.ts';

export interface Calling extends Omit<CallerParts, 'signal'> {
  readonly cancel: AbortSignal | undefined;
}

export async function withCaller<T>(calling: Calling, work: (caller: Caller) => Promise<T>): Promise<T> {
  const { budget, cancel } = calling;
  const stopping = new AbortController();
  const onCancel = (): void => stopping.abort(new Stop(CANCELLED));
  const onDeadline = (): void => stopping.abort(new Stop(exhausted('seconds', budget.limits.seconds)));
  const deadline = setTimeout(onDeadline, budget.left('seconds') * 1000);
  cancel?.addEventListener('abort', onCancel);
  if (cancel?.aborted) onCancel();
  if (budget.left('seconds') === 0) onDeadline();
  try {
    return await work(new Caller({ ...calling, signal: stopping.signal }));
  } finally {
    clearTimeout(deadline);
    cancel?.removeEventListener('abort', onCancel);
  }
}

/** A fault of our own costs one task, not the answers that were paid for. */
export function failureFrom(error: unknown, signal: AbortSignal): Failure {
  const cause: unknown = signal.aborted && !(error instanceof Stop) ? signal.reason : error;
  return cause instanceof Stop
    ? cause.failure
    : { code: 'failed', message: errorMessage(cause), next: 'Resume the run.' };
}
