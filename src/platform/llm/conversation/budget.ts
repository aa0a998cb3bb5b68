// One allowance for a whole request. Everything is reserved before it is sent, so parallel work cannot overdraw it.
import * as z from 'zod';
import { tokensSchema, type Tokens } from '../backend.ts';
import { exhausted, Stop } from './failure.ts';
import type { Amounts, Dimension } from './limits.ts';

/** What one invocation used, apart from what an earlier one left it. */
export const tallySchema = z.object({
  calls: z.number(),
  attempts: z.number(),
  toolCalls: z.number(),
  toolBytes: z.number(),
  /** Null until a provider reports some. */
  reported: tokensSchema.nullable(),
  /** For attempts that may be billed and have no report, those in flight among them. */
  unreported: z.object({ input: z.number(), output: z.number() }),
});
export type Tally = z.infer<typeof tallySchema>;

export interface Reservation {
  readonly outputTokens: number;
  /** With what the provider reported, with an estimate of the answer, or as refused before any work was done. */
  settle(outcome: { reported: Tokens } | { estimatedOutput: number } | 'free'): void;
  /** Nothing was sent after all. */
  release(): void;
}

/** Less than this is no room for a useful answer. */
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
    readonly limits: Amounts,
    private readonly carried: Amounts,
    private readonly startedAt: number,
  ) {}

  get tally(): Tally {
    return structuredClone(this.own);
  }

  get spent(): Amounts {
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

  left(dimension: Dimension): number {
    return Math.max(0, this.limits[dimension] - this.spent[dimension]);
  }

  /** Waits where other attempts hold the tokens, since they mostly give some back. Throws a `Stop`. */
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

    const count = (step: number): void => {
      this.own.calls += isRetry ? 0 : step;
      this.own.attempts += step;
    };
    count(1);
    this.addUnreported(input, output);
    let done = (): void => undefined;
    const flight = new Promise<void>((resolve) => (done = resolve));
    this.inFlight.add(flight);
    const settle: Reservation['settle'] = (outcome) => {
      this.addUnreported(-input, -output);
      if (outcome !== 'free' && 'reported' in outcome) this.own.reported = sum(this.own.reported, outcome.reported);
      else if (outcome !== 'free') this.addUnreported(input, outcome.estimatedOutput);
      this.inFlight.delete(flight);
      done();
    };
    const release = (): void => {
      count(-1);
      settle('free');
    };
    return { outputTokens: output, settle, release };
  }

  /** The caller has cut the answer to what is `left`. */
  spendOnTool(bytes: number): void {
    this.own.toolCalls++;
    this.own.toolBytes += bytes;
  }

  private addUnreported(input: number, output: number): void {
    this.own.unreported.input += input;
    this.own.unreported.output += output;
  }

  private refuse(dimension: Dimension): never {
    throw new Stop(exhausted(dimension, this.limits[dimension]));
  }
}

export function addTallies(one: Tally, other: Tally): Tally {
  return {
    calls: one.calls + other.calls,
    attempts: one.attempts + other.attempts,
    toolCalls: one.toolCalls + other.toolCalls,
    toolBytes: one.toolBytes + other.toolBytes,
    reported: other.reported ? sum(one.reported, other.reported) : one.reported,
    unreported: {
      input: one.unreported.input + other.unreported.input,
      output: one.unreported.output + other.unreported.output,
    },
  };
}

function sum(earlier: Tokens | null, { input, output, cacheRead, cacheWrite }: Tokens): Tokens {
  return {
    input: input + (earlier?.input ?? 0),
    output: output + (earlier?.output ?? 0),
    cacheRead: cacheRead + (earlier?.cacheRead ?? 0),
    cacheWrite: cacheWrite + (earlier?.cacheWrite ?? 0),
  };
}
