// Anthropic's Messages API. Its current models refuse a temperature, a forced tool and a prefilled answer.
import { Anthropic } from '@anthropic-ai/sdk';
import { AnthropicReader } from './anthropic-reader.ts';
import { attempt, type Transport } from './attempt.ts';
import type { Backend, ModelRequest, Turn } from './backend.ts';
import { keyOf, withoutVariable } from './credentials.ts';
import { replayableInput, wellFormed } from './json.ts';
import { ModelError } from './model-error.ts';
import { isBlank, neverBlank, NOTHING_SAID } from './placeholders.ts';
import type { Connection } from './providers.ts';

const CACHED = { type: 'ephemeral' } as const;

export function connect(connection: Connection): Backend {
  const { url, key, ...facts } = connection;
  return {
    ...facts,
    async send(request, options) {
      const apiKey = keyOf(connection);
      // With no key, the SDK would look for one in the environment and in the user's files.
      if (!apiKey) throw new ModelError('auth', 'The anthropic backend needs a key, and none was given.');
      return attempt(connection, options, new AnthropicReader(), (transport) =>
        clientFor(url, apiKey, transport).messages.create(wellFormed(bodyOf(facts.route.model, request))),
      );
    },
  };
}

function clientFor(url: URL, apiKey: string, transport: Transport): Anthropic {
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
  return withoutVariable('ANTHROPIC_CUSTOM_HEADERS', () => new Anthropic(options));
}

function bodyOf(model: string, request: ModelRequest): Anthropic.MessageCreateParamsStreaming {
  const { system, tools, turns, outputTokens } = request;
  return {
    model,
    max_tokens: outputTokens,
    stream: true,
    ...(!isBlank(system) && { system: [{ type: 'text', text: system, cache_control: CACHED }] }),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema })),
    }),
    messages: turns.map(messageOf),
    // Writing to the cache costs extra, which is wasted on a conversation that ends after one turn.
    ...(turns.length > 1 && { cache_control: CACHED }),
  };
}

function messageOf(turn: Turn): Anthropic.MessageParam {
  switch (turn.role) {
    case 'user':
      return { role: 'user', content: [{ type: 'text', text: neverBlank(turn.text) }] };
    case 'model':
      return { role: 'assistant', content: replayOf(turn) };
    case 'tools':
      return {
        role: 'user',
        content: turn.answers.map(({ callId, text, isError }) => ({
          type: 'tool_result',
          tool_use_id: callId,
          content: neverBlank(text),
          is_error: isError,
        })),
      };
  }
}

function replayOf({ text, calls, native }: Extract<Turn, { role: 'model' }>): Anthropic.ContentBlockParam[] {
  const blocks: Anthropic.ContentBlockParam[] = Array.isArray(native)
    ? (native as Anthropic.ContentBlockParam[])
    : [
        ...(isBlank(text) ? [] : [{ type: 'text', text } as const]),
        ...calls.map(({ id, name, input }) => ({ type: 'tool_use', id, name, input: replayableInput(input) }) as const),
      ];
  // A turn may neither be empty nor end in thinking.
  const last = blocks.at(-1)?.type;
  return last === 'text' || last === 'tool_use' ? blocks : [...blocks, { type: 'text', text: NOTHING_SAID }];
}
