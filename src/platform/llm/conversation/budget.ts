// One allowance for a whole request. Everything is reserved before it is sent, so parallel work cannot overdraw it.
import * as z from 'zod';
import { tokensSchema, type ModelReply, type ModelRequest, type TokenCounts } from '../backend.ts';
import { RunStopped, toLimitFailure } from './failure.ts';
import type { BudgetAmounts, LimitName } from './limits.ts';

/** What one invocation used, not counting what an earlier one spent. */
export const tallySchema = z.object({
  calls: z.number(),
  attempts: z.number(),
  toolCalls: z.number(),
  toolBytes: z.number(),
  /** Null until a provider reports some. */
  reported: tokensSchema.nullable(),
  /** Estimates for the attempts that may be billed and have no report, including those in flight. */
  unreported: z.object({ input: z.number(), output: z.number() }),
});
type Tally = z.infer<typeof tallySchema>;

interface Reservation {
  readonly outputTokens: number;
  /** Replaces the reservation with what the provider reported, with an estimate, or with nothing if no work was done. */
  settle(outcome: { reported?: TokenCounts; estimatedOutput?: number }): void;
  /** Undoes the reservation when nothing was sent after all. */
  release(): void;
}

/** A smaller output limit leaves no room for a useful answer. */
const MIN_OUTPUT_TOKENS = 1000;

export class Budget {
  private readonly own: Tally = {
    calls: 0,
    attempts: 0,
    toolCalls: 0,
    toolBytes: 0,
    reported: null,
    unreported: { input: 0, output: 0 },
  };
  private readonly inFlight = new Set<Promise<void>>();

  constructor(
    readonly limits: BudgetAmounts,
    private readonly carried: BudgetAmounts,
    private readonly startedAt: number,
  ) {}

  get tally(): Tally {
    return structuredClone(this.own);
  }

  get spent(): BudgetAmounts {
    const { carried } = this;
    const { calls, attempts, toolBytes, reported, unreported } = this.own;
    const tokens = [...Object.values(reported ?? {}), unreported.input, unreported.output];
    return {
      seconds: Math.round(carried.seconds * 1000 + performance.now() - this.startedAt) / 1000,
      calls: carried.calls + calls,
      attempts: carried.attempts + attempts,
      toolBytes: carried.toolBytes + toolBytes,
      tokens: tokens.reduce((sum, amount) => sum + amount, carried.tokens),
    };
  }

  left(limit: LimitName): number {
    return Math.max(0, this.limits[limit] - this.spent[limit]);
  }

  /** Waits while other attempts hold the tokens, since they usually give some back. Throws a `RunStopped`. */
  async reserve(
    wanted: { readonly isRetry: boolean; readonly input: number; readonly output: number },
    signal: AbortSignal,
  ): Promise<Reservation> {
    const { isRetry, input } = wanted;
    while (this.left('tokens') < input + wanted.output && this.inFlight.size > 0) await Promise.race(this.inFlight);
    signal.throwIfAborted();
    const output = Math.min(wanted.output, this.left('tokens') - input);
    if (!isRetry && this.left('calls') < 1) this.refuse('calls');
    if (this.left('attempts') < 1) this.refuse('attempts');
    if (output < Math.min(wanted.output, MIN_OUTPUT_TOKENS)) this.refuse('tokens');

    const countAttempts = (amount: number): void => {
      this.own.calls += isRetry ? 0 : amount;
      this.own.attempts += amount;
    };
    countAttempts(1);
    this.addUnreported(input, output);
    let onSettled = (): void => undefined;
    const settled = new Promise<void>((resolve) => {
      onSettled = resolve;
    });
    this.inFlight.add(settled);
    const settle: Reservation['settle'] = ({ reported, estimatedOutput }) => {
      this.addUnreported(-input, -output);
      if (reported) this.own.reported = addTokens(this.own.reported, reported);
      else if (estimatedOutput !== undefined) this.addUnreported(input, estimatedOutput);
      this.inFlight.delete(settled);
      onSettled();
    };
    const release = (): void => {
      countAttempts(-1);
      settle({});
    };
    return { outputTokens: output, settle, release };
  }

  /** The caller has already cut the result to what is left. */
  spendOnTool(bytes: number): void {
    this.own.toolCalls++;
    this.own.toolBytes += bytes;
  }

  private addUnreported(input: number, output: number): void {
    this.own.unreported.input += input;
    this.own.unreported.output += output;
  }

  private refuse(limit: LimitName): never {
    throw new RunStopped(toLimitFailure(limit, this.limits[limit]));
  }
}

export function addTallies(one: Tally, other: Tally): Tally {
  return {
    calls: one.calls + other.calls,
    attempts: one.attempts + other.attempts,
    toolCalls: one.toolCalls + other.toolCalls,
    toolBytes: one.toolBytes + other.toolBytes,
    reported: other.reported ? addTokens(one.reported, other.reported) : one.reported,
    unreported: {
      input: one.unreported.input + other.unreported.input,
      output: one.unreported.output + other.unreported.output,
    },
  };
}

function addTokens(earlier: TokenCounts | null, { input, output, cacheRead, cacheWrite }: TokenCounts): TokenCounts {
  return {
    input: input + (earlier?.input ?? 0),
    output: output + (earlier?.output ?? 0),
    cacheRead: cacheRead + (earlier?.cacheRead ?? 0),
    cacheWrite: cacheWrite + (earlier?.cacheWrite ?? 0),
  };
}

/** This is the rate of Claude's current tokenizer. For most others, estimates err high. */
export const BYTES_PER_TOKEN = 2.5;
/** What a provider adds around messages and tools. */
const FRAMING_TOKENS = 300;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function estimateRequestTokens({ system, tools, turns }: Omit<ModelRequest, 'outputTokens'>): number {
  const texts = turns.map((turn) => {
    if (turn.role === 'tools') return turn.answers.map(({ text }) => text).join('');
    return turn.role === 'user' ? turn.text : JSON.stringify(turn.native ?? [turn.text, turn.calls, turn.reasoning]);
  });
  return FRAMING_TOKENS + estimateTokens(system + JSON.stringify(tools) + texts.join(''));
}

export function estimateReplyTokens({ text, calls }: ModelReply): number {
  return estimateTokens(text + JSON.stringify(calls));
}
