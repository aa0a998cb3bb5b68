// OpenAI's Responses API, which its current models need for tools. Nothing is stored there, so each request holds every turn.
import type { OpenAI } from 'openai';
import * as z from 'zod';
import { orPlaceholder, parseToolInput, type ReplyReader } from './adapter.ts';
import type { ModelReply, ModelRequest, ModelTurn } from './backend.ts';

/** The others refuse the fields about reasoning. */
const REASONING_MODEL = /^(?:o\d|gpt-(?:[5-9]|\d\d))(?!.*-chat)/;

export function buildResponsesBody(
  model: string,
  request: ModelRequest,
): OpenAI.Responses.ResponseCreateParamsStreaming {
  const { system, tools, turns, outputTokens } = request;
  return {
    model,
    instructions: system,
    input: turns.flatMap(toItems),
    // Strict is the default here, and would make every optional property required.
    tools: tools.map(({ name, description, inputSchema }) => ({
      type: 'function',
      name,
      description,
      parameters: inputSchema,
      strict: false,
    })),
    max_output_tokens: outputTokens,
    store: false,
    stream: true,
    ...(REASONING_MODEL.test(model) && { include: ['reasoning.encrypted_content'] }),
  };
}

function toItems(turn: ModelTurn): OpenAI.Responses.ResponseInputItem[] {
  if (turn.role === 'user') return [{ role: 'user', content: orPlaceholder(turn.text) }];
  if (turn.role === 'tools')
    return turn.answers.map(({ callId, text }) => ({
      type: 'function_call_output',
      call_id: callId,
      output: orPlaceholder(text),
    }));
  if (Array.isArray(turn.native)) return turn.native as OpenAI.Responses.ResponseInputItem[];
  return [{ role: 'assistant', content: orPlaceholder(turn.text) }];
}

const amount = z.int().nonnegative();
const itemSchema = z.looseObject({
  type: z.string(),
  call_id: z.string().optional(),
  name: z.string().optional(),
  arguments: z.string().optional(),
  encrypted_content: z.string().nullish(),
  content: z.array(z.looseObject({ type: z.string(), text: z.string().optional() })).nullish(),
});
const responseSchema = z.object({
  output: z.array(itemSchema).nullish(),
  error: z.unknown().optional(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  usage: z
    .object({
      input_tokens: amount,
      output_tokens: amount,
      input_tokens_details: z.object({ cached_tokens: amount }).nullish(),
    })
    .nullish()
    .catch(undefined),
});
const eventSchema = z.looseObject({
  type: z.string(),
  item: itemSchema.optional(),
  response: responseSchema.optional(),
});

/** Reads whole items, and none of the deltas that lead up to them. */
export class ResponsesReader implements ReplyReader {
  isOver = false;
  private readonly items: z.infer<typeof itemSchema>[] = [];
  private response: z.infer<typeof responseSchema> | undefined;
  private isComplete = false;

  take(data: unknown): void {
    const event = eventSchema.parse(data);
    const { type, item, response } = event;
    if (type === 'response.output_item.done' && item) this.items.push(item);
    if (type === 'error' || type === 'response.failed')
      throw Object.assign(new Error('The response failed.'), { error: response?.error ?? event });
    if (type !== 'response.completed' && type !== 'response.incomplete') return;
    this.response = response;
    this.isComplete = type === 'response.completed';
    this.isOver = true;
  }

  reply(): ModelReply | undefined {
    if (!this.response) return undefined;
    const { output, usage, incomplete_details: details } = this.response;
    const items = output?.length ? output : this.items;
    const parts = items.flatMap(({ type, content }) => (type === 'message' && content) || []);
    const isRefused = details?.reason === 'content_filter' || parts.some(({ type }) => type === 'refusal');
    const onlyThought = items.length > 0 && items.every(({ type }) => type === 'reasoning');
    const stop = isRefused ? 'refused' : this.isComplete ? 'finished' : onlyThought ? 'thinking' : 'truncated';
    const calls = items.flatMap(({ type, call_id: id = '', name = '', arguments: json = '' }) =>
      stop === 'finished' && type === 'function_call' ? { id, name, input: parseToolInput(json) } : [],
    );
    const cacheRead = Math.min(usage?.input_tokens_details?.cached_tokens ?? 0, usage?.input_tokens ?? 0);
    const tokens = usage
      ? { input: usage.input_tokens - cacheRead, output: usage.output_tokens, cacheRead, cacheWrite: 0 }
      : undefined;
    // With an id, an item would be looked for in the store. Reasoning goes back only in its encrypted form.
    const native = items.flatMap(({ id, ...item }) =>
      item.type !== 'reasoning' ? item : item.encrypted_content ? { id, ...item } : [],
    );
    return { stop, text: parts.map(({ text = '' }) => text).join(''), calls, tokens, native };
  }
}
