// Reads the chunks of a chat completion, as OpenAI sends them and as local servers approximate them.
import * as z from 'zod';
import type { ReplyReader } from './attempt.ts';
import type { Reply, Tokens, ToolCall, Turn } from './backend.ts';
import { parseJson, parseToolInput } from './json.ts';

const STOPS = new Map<string, Reply['stop']>([
  ['stop', 'finished'],
  ['tool_calls', 'finished'],
  ['function_call', 'finished'],
  ['eos', 'finished'],
  ['eos_token', 'finished'],
  ['length', 'truncated'],
  ['model_length', 'overflow'],
  ['content_filter', 'refused'],
]);

const amount = z.int().nonnegative();
const usageSchema = z.object({
  prompt_tokens: amount,
  completion_tokens: amount,
  prompt_tokens_details: z.object({ cached_tokens: amount.nullish() }).nullish(),
});

const argumentsSchema = z.union([z.string(), z.looseObject({}).transform((input) => JSON.stringify(input))]);
const pieceSchema = z.object({
  index: z.int().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: argumentsSchema.nullish() }).nullish(),
});
type Piece = z.infer<typeof pieceSchema>;

const choiceSchema = z.object({
  delta: z
    .object({
      content: z.string().nullish(),
      refusal: z.string().nullish(),
      tool_calls: z.array(pieceSchema).nullish(),
    })
    .nullish(),
  finish_reason: z.string().nullish(),
});

const chunkSchema = z.object({
  choices: z.array(choiceSchema).nullish(),
  usage: usageSchema.nullish().catch(undefined),
});

interface PartialCall {
  readonly index: Piece['index'];
  id: string;
  name: string;
  json: string;
}

export class OpenAiReader implements ReplyReader {
  /** Usage comes with the finish reason or after it. */
  isOver = false;
  private readonly earlierTurns: readonly Turn[];
  private readonly calls: PartialCall[] = [];
  private text = '';
  private hasRefused = false;
  private finishReason: string | undefined;
  private tokens: Tokens | undefined;

  constructor(earlierTurns: readonly Turn[]) {
    this.earlierTurns = earlierTurns;
  }

  take(data: unknown): void {
    const { choices, usage } = chunkSchema.parse(data);
    if (usage) this.tokens = tokensOf(usage);
    const { delta, finish_reason } = choices?.[0] ?? {};
    this.text += (delta?.content ?? '') + (delta?.refusal ?? '');
    if (delta?.refusal) this.hasRefused = true;
    for (const piece of delta?.tool_calls ?? []) {
      const call = this.callFor(piece);
      call.id ||= piece.id ?? '';
      call.name ||= piece.function?.name ?? '';
      call.json += piece.function?.arguments ?? '';
    }
    if (finish_reason) this.finishReason = finish_reason;
    // Some servers count as they go, and give the whole count only in a last chunk with no choice.
    this.isOver = !!this.finishReason && !!usage && !choices?.length;
  }

  reply(): Reply | undefined {
    // Gateways finish with `error` when the model behind them fails.
    if (!this.finishReason || this.finishReason === 'error') return undefined;
    // An answer that stopped for an unknown reason is not taken to be whole.
    const stop = this.hasRefused ? 'refused' : (STOPS.get(this.finishReason) ?? 'truncated');
    return { stop, text: this.text, calls: stop === 'finished' ? this.wholeCalls() : [], tokens: this.tokens };
  }

  /** Some servers number no call, or number every call 0. */
  private callFor(piece: Piece): PartialCall {
    const { index, id } = piece;
    const open =
      typeof index === 'number'
        ? this.calls.findLast((call) => call.index === index)
        : (this.calls.findLast((call) => id && call.id === id) ?? this.calls.at(-1));
    if (open && !startsAnother(piece, open)) return open;
    const call = { index, id: '', name: '', json: '' };
    this.calls.push(call);
    return call;
  }

  /** An answer is matched to its call by id, so an id that is missing or already taken is replaced. */
  private wholeCalls(): ToolCall[] {
    const earlier = this.earlierTurns.flatMap((turn) => (turn.role === 'model' ? turn.calls : []));
    const taken = new Set(['', ...earlier.map((call) => call.id)]);
    return this.calls.map(({ id, name, json }) => {
      for (let serial = taken.size; taken.has(id); serial++) id = `call_${serial}`;
      taken.add(id);
      return { id, name: name || 'unnamed', input: parseToolInput(json) };
    });
  }
}

function startsAnother({ id, function: called }: Piece, open: PartialCall): boolean {
  if (!called?.name || !open.name) return false;
  if (called.name !== open.name || (id && open.id && id !== open.id)) return true;
  // The name may also be repeated on every piece of one call.
  return Boolean(called.arguments?.trim()) && open.json.trimEnd().endsWith('}') && parseJson(open.json) !== undefined;
}

function tokensOf(usage: z.infer<typeof usageSchema>): Tokens | undefined {
  // No request is free: zeros are a server's way of not saying.
  if (usage.prompt_tokens + usage.completion_tokens === 0) return undefined;
  const cacheRead = Math.min(usage.prompt_tokens_details?.cached_tokens ?? 0, usage.prompt_tokens);
  return { input: usage.prompt_tokens - cacheRead, output: usage.completion_tokens, cacheRead, cacheWrite: 0 };
}
