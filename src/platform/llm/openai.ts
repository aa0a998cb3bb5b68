// Chat completions, which most gateways and local servers speak, and the choice between them and the Responses API.
import { OpenAI } from 'openai';
import * as z from 'zod';
import { tryParseJson } from '../../core/common/json.ts';
import {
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
import { buildResponsesBody, ResponsesReader } from './responses.ts';

const HOSTED_BY_OPENAI_OR_AZURE =
  /(?:^|\.)(?:api\.openai\.com|(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)|api\.cognitive\.microsoft\.com)$/;

export async function send(
  connection: ProviderConnection,
  request: ModelRequest,
  options: SendOptions,
): Promise<ModelReply> {
  const apiKey = validateKey(connection);
  if (connection.needsResponses ?? speaksResponses(connection.url)) {
    const body = fixLoneSurrogates(buildResponsesBody(connection.route.model, request));
    return streamReply(connection, options, new ResponsesReader(), (transport) =>
      createClient(connection.url, apiKey, transport).responses.create(body),
    );
  }
  const body = fixLoneSurrogates(buildBody(connection, request));
  return streamReply(connection, options, new OpenAiReader(request.turns), (transport) =>
    createClient(connection.url, apiKey, transport).chat.completions.create(body),
  ).catch((error: unknown) => {
    // A gateway passes on OpenAI's refusal. The next attempt then uses the other API.
    if (!(error instanceof ModelError) || !/v1\/responses|Responses API/i.test(error.message)) throw error;
    connection.needsResponses = true;
    throw new ModelError('unavailable', error.message, { retryAfterMs: 0 });
  });
}

/** Azure has the Responses API only on its paths that name no deployment. */
export function speaksResponses(url: URL): boolean {
  return HOSTED_BY_OPENAI_OR_AZURE.test(url.hostname) && !url.pathname.includes('/deployments/');
}

/** OpenAI's reasoning models refuse the older name, and many other servers ignore the newer one. */
export function outputLimitField(url: URL): 'max_completion_tokens' | 'max_tokens' {
  return HOSTED_BY_OPENAI_OR_AZURE.test(url.hostname) ? 'max_completion_tokens' : 'max_tokens';
}

function createClient(url: URL, apiKey: string | undefined, transport: Transport): OpenAI {
  const options = {
    ...transport,
    baseURL: url.origin + url.pathname.replace(/\/+$/, ''),
    // The SDK insists on a key even when it is told not to send one.
    ...(apiKey ? { apiKey } : { apiKey: 'unused', defaultHeaders: { Authorization: null } }),
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
  };
  return withoutEnvVariable('OPENAI_CUSTOM_HEADERS', () => new OpenAI(options));
}

function buildBody(
  { route, url }: ProviderConnection,
  request: ModelRequest,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const { system, tools, turns, outputTokens } = request;
  return {
    model: route.model,
    [outputLimitField(url)]: outputTokens,
    stream: true,
    stream_options: { include_usage: true },
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, inputSchema }) => ({
        type: 'function',
        function: { name, description, parameters: inputSchema },
      })),
    }),
    messages: [
      ...(system.trim() === '' ? [] : [{ role: 'system', content: system } as const]),
      ...turns.flatMap(toMessages),
    ],
  };
}

function toMessages(turn: ModelTurn): OpenAI.ChatCompletionMessageParam[] {
  switch (turn.role) {
    case 'user':
      return [{ role: 'user', content: orPlaceholder(turn.text) }];
    case 'model': {
      const own = {
        role: 'assistant' as const,
        ...(turn.reasoning !== undefined && { reasoning_content: turn.reasoning }),
      };
      if (turn.calls.length === 0) return [{ ...own, content: orPlaceholder(turn.text) }];
      const calls = turn.calls.map(({ id, name, input, extra }) => ({
        ...(extra !== undefined && { extra_content: extra }),
        id,
        type: 'function' as const,
        function: { name, arguments: JSON.stringify(toReplayableInput(input)) },
      }));
      return [{ ...own, content: turn.text.trim() === '' ? null : turn.text, tool_calls: calls }];
    }
    case 'tools':
      return turn.answers.map(({ callId, text }) => ({
        role: 'tool',
        tool_call_id: callId,
        content: orPlaceholder(text),
      }));
  }
}

const STOP_REASONS = new Map<string, ModelReply['stop']>([
  ['stop', 'finished'],
  ['tool_calls', 'finished'],
  ['function_call', 'finished'],
  ['eos', 'finished'],
  ['eos_token', 'finished'],
  ['length', 'truncated'],
  ['model_length', 'overflow'],
  ['content_filter', 'refused'],
]);

const tokenCount = z.int().nonnegative();
const usageSchema = z.object({
  prompt_tokens: tokenCount,
  completion_tokens: tokenCount,
  prompt_tokens_details: z.object({ cached_tokens: tokenCount.nullish() }).nullish(),
});

const argumentsSchema = z.union([z.string(), z.looseObject({}).transform((input) => JSON.stringify(input))]);
const callDeltaSchema = z.object({
  index: z.int().nullish(),
  id: z.string().nullish(),
  extra_content: z.unknown().optional(),
  function: z.object({ name: z.string().nullish(), arguments: argumentsSchema.nullish() }).nullish(),
});
type CallDelta = z.infer<typeof callDeltaSchema>;

const choiceSchema = z.object({
  delta: z
    .object({
      content: z.string().nullish(),
      refusal: z.string().nullish(),
      reasoning_content: z.string().nullish(),
      reasoning: z.unknown().optional(),
      tool_calls: z.array(callDeltaSchema).nullish(),
    })
    .nullish(),
  finish_reason: z.string().nullish(),
});

const chunkSchema = z.object({
  choices: z.array(choiceSchema).nullish(),
  usage: usageSchema.nullish().catch(undefined),
});

interface PartialCall {
  readonly index: CallDelta['index'];
  id: string;
  name: string;
  json: string;
  extra?: unknown;
}

/** Reads the chunks of a completion, as OpenAI sends them and as local servers approximate them. */
export class OpenAiReader implements ReplyReader {
  /** Usage comes with the finish reason or after it. */
  isOver = false;
  private readonly calls: PartialCall[] = [];
  private text = '';
  private reasoning: string | undefined;
  private hasThought = false;
  private hasRefused = false;
  private finishReason: string | undefined;
  private tokens: TokenCounts | undefined;

  constructor(private readonly earlierTurns: readonly ModelTurn[]) {}

  take(data: unknown): void {
    const { choices, usage } = chunkSchema.parse(data);
    if (usage) this.tokens = toTokenCounts(usage);
    const { delta, finish_reason } = choices?.[0] ?? {};
    this.text += (delta?.content ?? '') + (delta?.refusal ?? '');
    if (delta?.refusal) this.hasRefused = true;
    if (typeof delta?.reasoning_content === 'string') this.reasoning = (this.reasoning ?? '') + delta.reasoning_content;
    this.hasThought ||= !!(delta?.reasoning_content ?? delta?.reasoning);
    for (const callDelta of delta?.tool_calls ?? []) {
      const call = this.findOrStartCall(callDelta);
      call.id ||= callDelta.id ?? '';
      call.name ||= callDelta.function?.name ?? '';
      call.json += callDelta.function?.arguments ?? '';
      call.extra ??= callDelta.extra_content ?? undefined;
    }
    if (finish_reason) this.finishReason = finish_reason;
    // Some servers count as they go, and give the whole count only in a last chunk with no choice.
    this.isOver = !!this.finishReason && !!usage && !choices?.length;
  }

  reply(): ModelReply | undefined {
    // Gateways finish with `error` when the model behind them fails.
    if (!this.finishReason || this.finishReason === 'error') return undefined;
    // A reply that stopped for an unknown reason counts as truncated.
    const stop = this.hasRefused ? 'refused' : (STOP_REASONS.get(this.finishReason) ?? 'truncated');
    const { text, tokens, reasoning } = this;
    const onlyThought = stop === 'truncated' && this.hasThought && text === '' && this.calls.length === 0;
    const calls = stop === 'finished' ? this.finishCalls() : [];
    return {
      stop: onlyThought ? 'thinking' : stop,
      text,
      calls,
      tokens,
      ...(reasoning !== undefined && { reasoning }),
    };
  }

  /** Some servers number no call, or number every call 0. */
  private findOrStartCall(callDelta: CallDelta): PartialCall {
    const { index, id } = callDelta;
    const open =
      typeof index === 'number'
        ? this.calls.findLast((call) => call.index === index)
        : (this.calls.findLast((call) => id && call.id === id) ?? this.calls.at(-1));
    if (open && !startsNewCall(callDelta, open)) return open;
    const call = { index, id: '', name: '', json: '' };
    this.calls.push(call);
    return call;
  }

  /** A result is matched to its call by id, so an id that is missing or already taken is replaced. */
  private finishCalls(): ToolCall[] {
    const earlier = this.earlierTurns.flatMap((turn) => (turn.role === 'model' ? turn.calls : []));
    const taken = new Set(['', ...earlier.map((call) => call.id)]);
    return this.calls.map(({ id, name, json, extra }) => {
      for (let serial = taken.size; taken.has(id); serial++) id = `call_${serial}`;
      taken.add(id);
      return { id, name: name || 'unnamed', input: parseToolInput(json), ...(extra !== undefined && { extra }) };
    });
  }
}

function startsNewCall({ id, function: called }: CallDelta, open: PartialCall): boolean {
  if (!called?.name || !open.name) return false;
  if (called.name !== open.name || (id && open.id && id !== open.id)) return true;
  // The name may also be repeated on every delta of one call.
  return (
    Boolean(called.arguments?.trim()) && open.json.trimEnd().endsWith('}') && tryParseJson(open.json) !== undefined
  );
}

function toTokenCounts(usage: z.infer<typeof usageSchema>): TokenCounts | undefined {
  // No request is free, so all zeros mean that the server did not report usage.
  if (usage.prompt_tokens + usage.completion_tokens === 0) return undefined;
  const cacheRead = Math.min(usage.prompt_tokens_details?.cached_tokens ?? 0, usage.prompt_tokens);
  return { input: usage.prompt_tokens - cacheRead, output: usage.completion_tokens, cacheRead, cacheWrite: 0 };
}
