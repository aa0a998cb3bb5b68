// Every request to a model passes through here, so that retries, the budget and the journal agree.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { errorMessage } from '../../../core/common/errors.ts';
import { ModelError, type Backend, type ModelErrorKind, type ModelReply, type ModelRequest } from '../backend.ts';
import { toolStatusSchema } from '../tool.ts';
import { estimateReplyTokens, estimateRequestTokens, type Budget } from './budget.ts';
import {
  CANCELLED,
  describeWait,
  ONLY_THOUGHT,
  RunStopped,
  toLimitFailure,
  toModelFailure,
  type RunFailure,
} from './failure.ts';
import { DEFAULT_QUIET_SECONDS } from './limits.ts';

/** What one task has used so far. */
export const effortSchema = z.object({
  /** Why the task is waiting to try again. */
  pause: z.string().nullable(),
  calls: z.number(),
  attempts: z.number(),
  toolCalls: z.array(z.object({ tool: z.string(), about: z.string(), status: toolStatusSchema })),
  /** The server counted so few tokens that it may have dropped part of a request. */
  mayBeCut: z.boolean().default(false),
});
export type Effort = z.infer<typeof effortSchema>;

export function emptyEffort(): Effort {
  return { pause: null, calls: 0, attempts: 0, toolCalls: [], mayBeCut: false };
}

/** A task's effort, which is updated in place, and who to tell of each update. */
export interface EffortTracker {
  readonly effort: Effort;
  readonly onChange: () => void;
}

interface CallerOptions {
  readonly backend: Backend;
  readonly budget: Budget;
  readonly quietSeconds?: number;
  /** It is written before each attempt, so that a killed run knows what it spent. */
  readonly journal: Journal;
  readonly cancel: AbortSignal | undefined;
}

type PendingRequest = Omit<ModelRequest, 'outputTokens'>;

const HEARTBEAT_MS = 2000;
const MAX_ATTEMPTS_PER_CALL = 3;
const MAX_SAME_REJECTIONS = 3;
/** No tokenizer counts so small a share of our estimate, but a server that cuts a request to its context does. */
const MIN_SHARE_COUNTED = 0.35;
const FIRST_BACKOFF_MS = 500;
const MAX_WAIT_MS = 60_000;
const RETRYABLE = new Set<ModelErrorKind>(['rate_limited', 'unavailable', 'unreachable', 'cut', 'stalled']);
/** Any other request would fail in the same way. */
const HALTING = new Set<ModelErrorKind>(['auth', 'not_found', 'unreachable', 'rate_limited']);

/** Gives `work` a caller whose signal is aborted by a cancel or by the budget's deadline. */
export async function withCaller<T>(options: CallerOptions, work: (caller: Caller) => Promise<T>): Promise<T> {
  const { budget, cancel } = options;
  const controller = new AbortController();
  const onCancel = (): void => controller.abort(new RunStopped(CANCELLED));
  const onDeadline = (): void => controller.abort(new RunStopped(toLimitFailure('seconds', budget.limits.seconds)));
  const deadline = setTimeout(onDeadline, budget.left('seconds') * 1000);
  cancel?.addEventListener('abort', onCancel);
  if (cancel?.aborted) onCancel();
  if (budget.left('seconds') === 0) onDeadline();
  try {
    return await work(new Caller(options, controller.signal));
  } finally {
    clearTimeout(deadline);
    cancel?.removeEventListener('abort', onCancel);
  }
}

export class Caller {
  private readonly inFlight = new Set<Promise<unknown>>();
  private readonly rejectionCounts = new Map<string, number>();
  private halted: RunFailure | undefined;
  /** After a stall, attempts go one at a time, since a server with one slot is silent to the requests in its queue. */
  private queueTail: Promise<unknown> | undefined;

  constructor(
    readonly options: CallerOptions,
    readonly signal: AbortSignal,
  ) {}

  /** Throws a `RunStopped`, or the signal's reason. */
  async call(request: PendingRequest, tracker: EffortTracker): Promise<ModelReply> {
    const { budget } = this.options;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.schedule(() => this.attempt(request, attempt > 1, tracker));
      } catch (error) {
        if (!(error instanceof ModelError) || this.signal.aborted) throw error;
        if (error.kind === 'stalled') this.queueTail ??= Promise.allSettled(this.inFlight);
        const wait = error.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 2);
        const isTooLong = wait > Math.min(MAX_WAIT_MS, budget.left('seconds') * 1000);
        const mayRetry =
          RETRYABLE.has(error.kind) && !error.isFinal && attempt < MAX_ATTEMPTS_PER_CALL && budget.left('attempts') > 0;
        if (isTooLong || !mayRetry) {
          const isAlwaysRejected = error.kind === 'rejected' && this.countRejection(error) >= MAX_SAME_REJECTIONS;
          if (HALTING.has(error.kind) || isAlwaysRejected || (isTooLong && error.retryAfterMs)) {
            this.halted ??= toModelFailure(error);
          }
          throw new RunStopped(toModelFailure(error));
        }
        tracker.effort.pause = `${error.message} Trying again in ${describeWait(wait)}.`;
        tracker.onChange();
        await sleep(wait, undefined, { signal: this.signal });
      }
    }
  }

  /** Even a bug of ours becomes one task's failure, so that the answers that were paid for are kept. */
  toFailure(error: unknown): RunFailure {
    const cause: unknown = this.signal.aborted && !(error instanceof RunStopped) ? this.signal.reason : error;
    if (cause instanceof RunStopped) return cause.failure;
    return { code: 'failed', message: errorMessage(cause), next: 'Resume the run.' };
  }

  private schedule(attempt: () => Promise<ModelReply>): Promise<ModelReply> {
    const reply = this.queueTail ? this.queueTail.then(attempt) : attempt();
    const ended: Promise<unknown> = Promise.allSettled([reply]).then(() => this.inFlight.delete(ended));
    this.inFlight.add(ended);
    this.queueTail &&= ended;
    return reply;
  }

  /** The same rejection of several requests is about the model, for example that it takes no tools. */
  private countRejection({ message }: ModelError): number {
    const times = (this.rejectionCounts.get(message) ?? 0) + 1;
    this.rejectionCounts.set(message, times);
    return times;
  }

  private async attempt(
    request: PendingRequest,
    isRetry: boolean,
    { effort, onChange }: EffortTracker,
  ): Promise<ModelReply> {
    const { backend, budget, journal } = this.options;
    const { quietSeconds = backend.isSilent ? budget.limits.seconds : DEFAULT_QUIET_SECONDS } = this.options;
    const { signal } = this;
    this.throwIfHalted();
    const input = estimateRequestTokens(request);
    const reservation = await budget.reserve({ isRetry, input, output: backend.outputTokens }, signal);
    const { outputTokens } = reservation;
    try {
      await journal.write();
      signal.throwIfAborted();
      this.throwIfHalted();
    } catch (error) {
      reservation.release();
      throw error;
    }
    effort.pause = null;
    effort.attempts++;
    if (!isRetry) effort.calls++;
    onChange();
    try {
      const reply = await backend.send({ ...request, outputTokens }, { signal, quietMs: quietSeconds * 1000 });
      const { tokens } = reply;
      const estimatedOutput =
        reply.stop === 'truncated' || reply.stop === 'thinking' ? outputTokens : estimateReplyTokens(reply);
      reservation.settle({ reported: tokens, estimatedOutput });
      const counted = tokens ? tokens.input + tokens.cacheRead + tokens.cacheWrite : Infinity;
      if (counted < input * MIN_SHARE_COUNTED && backend.abilities.takesTools) effort.mayBeCut = true;
      // The other tasks would cost as much, and bring as little.
      if (reply.stop === 'thinking' && outputTokens === backend.outputTokens) this.halted ??= ONLY_THOUGHT;
      return reply;
    } catch (error) {
      // If the attempt may be billed, nobody knows how far the model got, so the whole reservation stays spent.
      const { tokens: reported, mayBeBilled = true } = error instanceof ModelError ? error : {};
      reservation.settle({ reported, estimatedOutput: mayBeBilled ? outputTokens : undefined });
      throw error;
    }
  }

  private throwIfHalted(): void {
    if (this.halted) throw new RunStopped(this.halted);
  }
}

/** Keeps a run's record on disk while it runs. Writes go one at a time, and each stores the latest state. */
export class Journal {
  /** The first error in writing. The run goes on without a record, and says so. */
  failure: unknown;
  private writing: Promise<void> | undefined;
  private queued: Promise<void> | undefined;
  private heartbeat: NodeJS.Timeout | undefined;

  constructor(private readonly save: () => Promise<void>) {}

  /** Resolves once the state as of this call is stored. */
  write(): Promise<void> {
    this.heartbeat ??= setInterval(() => void this.write(), HEARTBEAT_MS).unref();
    this.queued ??= this.writeNext();
    return this.queued;
  }

  async close(): Promise<void> {
    clearInterval(this.heartbeat);
    await (this.queued ?? this.writing);
  }

  private async writeNext(): Promise<void> {
    await this.writing;
    this.queued = undefined;
    this.writing = this.save().catch((error: unknown) => {
      this.failure ??= error;
    });
    await this.writing;
  }
}
