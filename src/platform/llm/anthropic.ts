// Anthropic's Messages API. Its current models refuse a temperature, a forced tool and a prefilled answer.
import { Anthropic } from '@anthropic-ai/sdk';
import * as z from 'zod';
import {
  EMPTY_PLACEHOLDER,
  fixLoneSurrogates,
  orPlaceholder,
  parseToolInput,
  streamReply,
  toReplayableInput,
  validateKey,
  withoutEnvVariable,
  type ReplyReader,
  type Transport,
} from './adapter.ts';
import {
  ModelError,
  type ModelReply,
  type ModelRequest,
  type ModelTurn,
  type ProviderConnection,
  type SendOptions,
  type TokenCounts,
  type ToolCall,
} from './backend.ts';

/** Earlier models refuse the field, and think only when asked to. */
const TAKES_EFFORT = /claude-(?:[a-z]+-(?:[5-9]|\d\d)\b|opus-4-[5-9]\b|sonnet-4-[6-9]\b)/;
const CACHED = { type: 'ephemeral' } as const;

export async function send(
  connection: ProviderConnection,
  request: ModelRequest,
  options: SendOptions,
): Promise<ModelReply> {
  const { url } = connection;
  const apiKey = validateKey(connection);
  // With no key, the SDK would look for one in the environment and in the user's files.
  if (!apiKey) throw new ModelError('auth', 'The anthropic backend needs a key, and none was given.');
  return streamReply(connection, options, new AnthropicReader(), (transport) =>
    createClient(url, apiKey, transport).messages.create(fixLoneSurrogates(buildBody(connection, request))),
  );
}

function createClient(url: URL, apiKey: string, transport: Transport): Anthropic {
  const options = {
    ...transport,
    // The SDK adds the version to the path.
    baseURL: url.origin + url.pathname.replace(/(?:\/v1)?\/*$/, ''),
    apiKey,
    authToken: null,
    webhookKey: null,
    openTelemetry: false,
    streamIdleTimeout: null,
  } as const;
  return withoutEnvVariable('ANTHROPIC_CUSTOM_HEADERS', () => new Anthropic(options));
}

function buildBody(
  { route: { model }, workspaceId }: ProviderConnection,
  request: ModelRequest,
): Anthropic.MessageCreateParamsStreaming {
  const { system, tools, turns, outputTokens } = request;
  return {
    model,
    max_tokens: outputTokens,
    stream: true,
    // Thinking counts towards the limit, and at the default effort it can take all of it.
    ...(TAKES_EFFORT.test(model) && { output_config: { effort: 'low' } }),
    ...(workspaceId && { workspace_id: workspaceId }),
    ...(system.trim() !== '' && { system: [{ type: 'text', text: system, cache_control: CACHED }] }),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema })),
    }),
    messages: turns.map(toMessage),
    // Writing to the cache costs extra, which is wasted on a conversation that ends after one turn.
    ...(turns.length > 1 && { cache_control: CACHED }),
  };
}

function toMessage(turn: ModelTurn): Anthropic.MessageParam {
  switch (turn.role) {
    case 'user':
      return { role: 'user', content: [{ type: 'text', text: orPlaceholder(turn.text) }] };
    case 'model':
      return { role: 'assistant', content: toAssistantContent(turn) };
    case 'tools':
      return {
        role: 'user',
        content: turn.answers.map(({ callId, text, isError }) => ({
          type: 'tool_result',
          tool_use_id: callId,
          content: orPlaceholder(text),
          is_error: isError,
        })),
      };
  }
}

function toAssistantContent({
  text,
  calls,
  native,
}: Extract<ModelTurn, { role: 'model' }>): Anthropic.ContentBlockParam[] {
  const blocks: Anthropic.ContentBlockParam[] = Array.isArray(native)
    ? (native as Anthropic.ContentBlockParam[])
    : [
        ...(text.trim() === '' ? [] : [{ type: 'text', text } as const]),
        ...calls.map(
          ({ id, name, input }) => ({ type: 'tool_use', id, name, input: toReplayableInput(input) }) as const,
        ),
      ];
  // A turn may neither be empty nor end in thinking.
  const last = blocks.at(-1)?.type;
  return last === 'text' || last === 'tool_use' ? blocks : [...blocks, { type: 'text', text: EMPTY_PLACEHOLDER }];
}

const STOP_REASONS = new Map<string, ModelReply['stop']>(
  Object.entries({
    end_turn: 'finished',
    stop_sequence: 'finished',
    tool_use: 'finished',
    pause_turn: 'truncated',
    max_tokens: 'truncated',
    schema_enforcement_failed: 'truncated',
    model_context_window_exceeded: 'overflow',
    refusal: 'refused',
  } satisfies Record<Anthropic.StopReason, ModelReply['stop']>),
);

const tokenCount = z.int().nonnegative().nullish();
const usageSchema = z
  .object({
    input_tokens: tokenCount,
    output_tokens: tokenCount,
    cache_read_input_tokens: tokenCount,
    cache_creation_input_tokens: tokenCount,
  })
  .nullish()
  .catch(undefined);
type ReportedUsage = z.infer<typeof usageSchema>;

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

// The protocol may gain kinds of event and of block, which a client must ignore.
const EVENT_TYPES = new Set<string>(eventSchema.options.map((option) => option.shape.type.value));
const BLOCK_TYPES = new Set<string>(blockSchema.options.map((option) => option.shape.type.value));

interface PartialBlock {
  readonly block: Block;
  json: string;
}

/** Reads the raw events of a stream, because the SDK's own reader repairs tool input that was cut short. */
export class AnthropicReader implements ReplyReader {
  isOver = false;
  private readonly blocks = new Map<number, PartialBlock>();
  private stopReason: string | undefined;
  private usageAtStart: ReportedUsage;
  private usageAtEnd: ReportedUsage;

  take(data: unknown): void {
    if (!EVENT_TYPES.has(typedSchema.parse(data).type)) return;
    const event = eventSchema.parse(data);
    switch (event.type) {
      case 'message_start':
        this.usageAtStart = event.message.usage;
        break;
      case 'content_block_start':
        if (BLOCK_TYPES.has(event.content_block.type)) {
          this.blocks.set(event.index, { block: blockSchema.parse(event.content_block), json: '' });
        }
        break;
      case 'content_block_delta':
        appendDelta(this.blocks.get(event.index), event.delta);
        break;
      case 'message_delta':
        this.stopReason = event.delta.stop_reason ?? this.stopReason;
        this.usageAtEnd = event.usage ?? this.usageAtEnd;
        break;
      case 'message_stop':
        this.isOver = true;
    }
  }

  reply(): ModelReply | undefined {
    if (!this.isOver || !this.stopReason) return undefined;
    const calls: ToolCall[] = [];
    const native: Block[] = [];
    let text = '';
    for (const { block, json } of this.blocks.values()) {
      if (block.type === 'text') text += block.text;
      if (block.type !== 'tool_use') {
        if (isReplayable(block)) native.push(block);
      } else if (this.stopReason === 'tool_use') {
        // A gateway may give the whole input at the start of the block.
        const input = json === '' ? (block.input ?? {}) : parseToolInput(json);
        calls.push({ id: block.id, name: block.name, input });
        native.push({ ...block, input: toReplayableInput(input) });
      }
    }
    const types = [...this.blocks.values()].map(({ block }) => block.type);
    const onlyThought =
      this.stopReason === 'max_tokens' && types.length > 0 && types.every((type) => type.endsWith('thinking'));
    // A reply that stopped for an unknown reason counts as truncated.
    const stop = onlyThought ? 'thinking' : (STOP_REASONS.get(this.stopReason) ?? 'truncated');
    return { stop, text, calls, tokens: this.tokens(), native };
  }

  private tokens(): TokenCounts | undefined {
    const latest = (name: keyof NonNullable<ReportedUsage>): number | undefined =>
      this.usageAtEnd?.[name] ?? this.usageAtStart?.[name] ?? undefined;
    const input = latest('input_tokens');
    // The count at the start is of the first token only.
    const output = this.usageAtEnd?.output_tokens ?? undefined;
    if (input === undefined || output === undefined) return undefined;
    const cacheRead = latest('cache_read_input_tokens') ?? 0;
    const cacheWrite = latest('cache_creation_input_tokens') ?? 0;
    // No request is free, so all zeros mean that a gateway did not report usage.
    return input + output + cacheRead + cacheWrite === 0 ? undefined : { input, output, cacheRead, cacheWrite };
  }
}

function appendDelta(partial: PartialBlock | undefined, delta: z.infer<typeof deltaSchema>): void {
  if (!partial) return;
  partial.json += delta.partial_json;
  if (partial.block.type === 'text') partial.block.text += delta.text;
  if (partial.block.type === 'thinking') {
    partial.block.thinking += delta.thinking;
    partial.block.signature = delta.signature || partial.block.signature;
  }
}

/** The API refuses blank text, and thinking that was cut off before its signature. */
function isReplayable(block: Block): boolean {
  if (block.type === 'text') return block.text.trim() !== '';
  return block.type !== 'thinking' || block.signature !== '';
}
