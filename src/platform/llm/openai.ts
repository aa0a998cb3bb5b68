// OpenAI's chat completions, which most gateways and local servers speak too.
import { OpenAI } from 'openai';
import { attempt, type Transport } from './attempt.ts';
import type { Backend, ModelRequest, Turn } from './backend.ts';
import { keyOf, withoutVariable } from './credentials.ts';
import { replayableInput, wellFormed } from './json.ts';
import { OpenAiReader } from './openai-reader.ts';
import { isBlank, neverBlank } from './placeholders.ts';
import type { Connection } from './providers.ts';

const HOSTED_BY_OPENAI_OR_AZURE =
  /(?:^|\.)(?:api\.openai\.com|(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)|api\.cognitive\.microsoft\.com)$/;

export function connect(connection: Connection): Backend {
  const { url, key, ...facts } = connection;
  return {
    ...facts,
    async send(request, options) {
      const apiKey = keyOf(connection);
      return attempt(connection, options, new OpenAiReader(request.turns), (transport) =>
        clientFor(url, apiKey, transport).chat.completions.create(wellFormed(bodyOf(connection, request))),
      );
    },
  };
}

/** OpenAI's reasoning models refuse the older name, and many other servers ignore the newer one. */
export function outputLimitField(url: URL): 'max_completion_tokens' | 'max_tokens' {
  return HOSTED_BY_OPENAI_OR_AZURE.test(url.hostname) ? 'max_completion_tokens' : 'max_tokens';
}

function clientFor(url: URL, apiKey: string | undefined, transport: Transport): OpenAI {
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
  return withoutVariable('OPENAI_CUSTOM_HEADERS', () => new OpenAI(options));
}

function bodyOf({ route, url }: Connection, request: ModelRequest): OpenAI.ChatCompletionCreateParamsStreaming {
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
      ...(isBlank(system) ? [] : [{ role: 'system', content: system } as const]),
      ...turns.flatMap(messagesOf),
    ],
  };
}

function messagesOf(turn: Turn): OpenAI.ChatCompletionMessageParam[] {
  switch (turn.role) {
    case 'user':
      return [{ role: 'user', content: neverBlank(turn.text) }];
    case 'model': {
      if (turn.calls.length === 0) return [{ role: 'assistant', content: neverBlank(turn.text) }];
      const calls = turn.calls.map(({ id, name, input }) => ({
        id,
        type: 'function' as const,
        function: { name, arguments: JSON.stringify(replayableInput(input)) },
      }));
      return [{ role: 'assistant', content: isBlank(turn.text) ? null : turn.text, tool_calls: calls }];
    }
    case 'tools':
      return turn.answers.map(({ callId, text }) => ({
        role: 'tool',
        tool_call_id: callId,
        content: neverBlank(text),
      }));
  }
}
