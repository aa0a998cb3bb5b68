// Reads the raw events of a Messages stream, because the SDK's own reader repairs tool input that was cut short.
import type { Anthropic } from '@anthropic-ai/sdk';
import * as z from 'zod';
import type { ReplyReader } from './attempt.ts';
import type { Reply, Tokens, ToolCall } from './backend.ts';
import { parseToolInput, replayableInput } from './json.ts';
import { isBlank } from './placeholders.ts';

const STOPS = new Map<string, Reply['stop']>(
  Object.entries({
    end_turn: 'finished',
    stop_sequence: 'finished',
    tool_use: 'finished',
    pause_turn: 'truncated',
    max_tokens: 'truncated',
    schema_enforcement_failed: 'truncated',
    model_context_window_exceeded: 'overflow',
    refusal: 'refused',
  } satisfies Record<Anthropic.StopReason, Reply['stop']>),
);

const amount = z.int().nonnegative().nullish();
const usageSchema = z
  .object({
    input_tokens: amount,
    output_tokens: amount,
    cache_read_input_tokens: amount,
    cache_creation_input_tokens: amount,
  })
  .nullish()
  .catch(undefined);
type Usage = z.infer<typeof usageSchema>;

const blockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string().default('') }),
  z.object({ type: z.literal('thinking'), thinking: z.string().default(''), signature: z.string().default('') }),
  z.object({ type: z.literal('redacted_thinking'), data: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string().min(1), name: z.string(), input: z.unknown().optional() }),
]);
type Block = z.infer<typeof blockSchema>;

const deltaSchema = z.object({
  text: z.string().default(''),
  thinking: z.string().default(''),
  signature: z.string().default(''),
  partial_json: z.string().default(''),
});

const typedSchema = z.looseObject({ type: z.string() });
const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_start'), message: z.object({ usage: usageSchema }) }),
  z.object({ type: z.literal('content_block_start'), index: z.int(), content_block: typedSchema }),
  z.object({ type: z.literal('content_block_delta'), index: z.int(), delta: deltaSchema }),
  z.object({
    type: z.literal('message_delta'),
    delta: z.object({ stop_reason: z.string().nullish() }),
    usage: usageSchema,
  }),
  z.object({ type: z.literal('message_stop') }),
]);

// The protocol may gain kinds of event and of block, which a client is to pass over.
const EVENT_TYPES = new Set<string>(eventSchema.options.map((option) => option.shape.type.value));
const BLOCK_TYPES = new Set<string>(blockSchema.options.map((option) => option.shape.type.value));

interface Part {
  readonly block: Block;
  json: string;
}

export class AnthropicReader implements ReplyReader {
  isOver = false;
  private readonly parts = new Map<number, Part>();
  private stopReason: string | undefined;
  private usageAtStart: Usage;
  private usageAtEnd: Usage;

  take(data: unknown): void {
    if (!EVENT_TYPES.has(typedSchema.parse(data).type)) return;
    const event = eventSchema.parse(data);
    switch (event.type) {
      case 'message_start':
        this.usageAtStart = event.message.usage;
        break;
      case 'content_block_start':
        if (BLOCK_TYPES.has(event.content_block.type)) {
          this.parts.set(event.index, { block: blockSchema.parse(event.content_block), json: '' });
        }
        break;
      case 'content_block_delta':
        extend(this.parts.get(event.index), event.delta);
        break;
      case 'message_delta':
        this.stopReason = event.delta.stop_reason ?? this.stopReason;
        this.usageAtEnd = event.usage ?? this.usageAtEnd;
        break;
      case 'message_stop':
        this.isOver = true;
    }
  }

  reply(): Reply | undefined {
    if (!this.isOver || !this.stopReason) return undefined;
    const calls: ToolCall[] = [];
    const native: Block[] = [];
    let text = '';
    for (const { block, json } of this.parts.values()) {
      if (block.type === 'text') text += block.text;
      if (block.type !== 'tool_use') {
        if (isReplayable(block)) native.push(block);
      } else if (this.stopReason === 'tool_use') {
        // A gateway may give the whole input at the start of the block.
        const input = json === '' ? (block.input ?? {}) : parseToolInput(json);
        calls.push({ id: block.id, name: block.name, input });
        native.push({ ...block, input: replayableInput(input) });
      }
    }
    // An answer that stopped for an unknown reason is not taken to be whole.
    return { stop: STOPS.get(this.stopReason) ?? 'truncated', text, calls, tokens: this.tokens(), native };
  }

  private tokens(): Tokens | undefined {
    const latest = (name: keyof NonNullable<Usage>): number | undefined =>
      this.usageAtEnd?.[name] ?? this.usageAtStart?.[name] ?? undefined;
    const input = latest('input_tokens');
    // The count at the start is of the first token only.
    const output = this.usageAtEnd?.output_tokens ?? undefined;
    if (input === undefined || output === undefined) return undefined;
    const cacheRead = latest('cache_read_input_tokens') ?? 0;
    const cacheWrite = latest('cache_creation_input_tokens') ?? 0;
    // No request is free: zeros are a gateway's way of not saying.
    return input + output + cacheRead + cacheWrite === 0 ? undefined : { input, output, cacheRead, cacheWrite };
  }
}

function extend(part: Part | undefined, delta: z.infer<typeof deltaSchema>): void {
  if (!part) return;
  part.json += delta.partial_json;
  if (part.block.type === 'text') part.block.text += delta.text;
  if (part.block.type === 'thinking') {
    part.block.thinking += delta.thinking;
    part.block.signature = delta.signature || part.block.signature;
  }
}

/** The API refuses blank text, and thinking that was cut off before its signature. */
function isReplayable(block: Block): boolean {
  if (block.type === 'text') return !isBlank(block.text);
  return block.type !== 'thinking' || block.signature !== '';
}
