// Every request to a model passes through here, so that retries, the budget and the journal agree.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Backend, ModelRequest, Reply } from '../backend.ts';
import { ModelError, type ModelErrorKind } from '../model-error.ts';
import type { Budget } from './budget.ts';
import { tokensInReply, tokensInRequest } from './estimate.ts';
import { describeWait, failureOf, Stop, type Failure } from './failure.ts';

export interface CallerParts {
  readonly backend: Backend;
  readonly budget: Budget;
  /** Aborted by a cancel and by the deadline. */
  readonly signal: AbortSignal;
  readonly quietMs: number;
  /** Awaited before each attempt, so that a killed run knows what it spent. */
  readonly journal: () => Promise<void>;
}

export interface CallWatcher {
  onAttempt(isRetry: boolean): void;
  onWait(why: string): void;
  onShortCount(): void;
}

const MAX_ATTEMPTS_PER_CALL = 3;
const MAX_SAME_REJECTIONS = 3;
/** Of the estimate. No tokenizer needs so few, but a server that cuts a request to its context counts what is left. */
const SUSPECT_SHARE_COUNTED = 0.4;
const FIRST_BACKOFF_MS = 500;
const LONGEST_WAIT_MS = 60_000;
const WORTH_RETRYING: ReadonlySet<ModelErrorKind> = new Set([
  'rate_limited',
  'unavailable',
  'unreachable',
  'cut',
  'stalled',
]);
/** Any other request would meet the same. */
const HALTING: ReadonlySet<ModelErrorKind> = new Set(['auth', 'not_found', 'unreachable', 'rate_limited']);

export class Caller {
  private readonly inFlight = new Set<Promise<unknown>>();
  private halted: Failure | undefined;
  private readonly rejections = new Map<string, number>();
  /** Set by a stall: a server with one slot is silent towards all that queue behind its first request. */
  private singleFile: Promise<unknown> | undefined;

  constructor(readonly parts: CallerParts) {}

  /** Throws a `Stop`, or the signal's reason. */
  async call(request: Omit<ModelRequest, 'outputTokens'>, watcher: CallWatcher): Promise<Reply> {
    const { budget, signal } = this.parts;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.inTurn(() => this.attempt(request, attempt > 1, watcher));
      } catch (error) {
        if (!(error instanceof ModelError) || signal.aborted) throw error;
        if (error.kind === 'stalled') this.singleFile ??= Promise.allSettled(this.inFlight);
        const wait = error.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 2);
        const isTooLong = wait > Math.min(LONGEST_WAIT_MS, budget.left('seconds') * 1000);
        const mayRetry =
          WORTH_RETRYING.has(error.kind) && attempt < MAX_ATTEMPTS_PER_CALL && budget.left('attempts') > 0;
        if (isTooLong || !mayRetry) {
          if (HALTING.has(error.kind) || this.isAlwaysRejected(error) || (isTooLong && error.retryAfterMs))
            this.halted ??= failureOf(error);
          throw new Stop(failureOf(error));
        }
        watcher.onWait(`${error.message} Trying again in ${describeWait(wait)}.`);
        await sleep(wait, undefined, { signal });
      }
    }
  }

  private inTurn(attempt: () => Promise<Reply>): Promise<Reply> {
    const reply = this.singleFile ? this.singleFile.then(attempt) : attempt();
    const ended: Promise<unknown> = Promise.allSettled([reply]).then(() => this.inFlight.delete(ended));
    this.inFlight.add(ended);
    this.singleFile &&= ended;
    return reply;
  }

  /** The same words for several requests are about the model, such as that it takes no tools. */
  private isAlwaysRejected({ kind, message }: ModelError): boolean {
    const times = kind === 'rejected' ? (this.rejections.get(message) ?? 0) + 1 : 0;
    this.rejections.set(message, times);
    return times >= MAX_SAME_REJECTIONS;
  }

  private async attempt(
    request: Omit<ModelRequest, 'outputTokens'>,
    isRetry: boolean,
    watcher: CallWatcher,
  ): Promise<Reply> {
    const { backend, budget, signal, quietMs, journal } = this.parts;
    this.throwIfHalted();
    const input = tokensInRequest(request);
    const reservation = await budget.reserve({ isRetry, input, output: backend.outputTokens }, signal);
    const { outputTokens } = reservation;
    try {
      await journal();
      signal.throwIfAborted();
      this.throwIfHalted();
    } catch (error) {
      reservation.release();
      throw error;
    }
    watcher.onAttempt(isRetry);
    try {
      const reply = await backend.send({ ...request, outputTokens }, { signal, quietMs });
      const estimatedOutput = reply.stop === 'truncated' ? outputTokens : tokensInReply(reply);
      reservation.settle(reply.tokens ? { reported: reply.tokens } : { estimatedOutput });
      const { input: fresh = Infinity, cacheRead = 0, cacheWrite = 0 } = reply.tokens ?? {};
      if (fresh + cacheRead + cacheWrite < input * SUSPECT_SHARE_COUNTED) watcher.onShortCount();
      return reply;
    } catch (error) {
      // Nobody knows how far the model got, so the whole reservation stays spent.
      reservation.settle(
        error instanceof ModelError && !error.mayBeBilled ? 'free' : { estimatedOutput: outputTokens },
      );
      throw error;
    }
  }

  private throwIfHalted(): void {
    if (this.halted) throw new Stop(this.halted);
  }
}
