// OpenAI's chat completions, with the rules of its reasoning models, except that `max_tokens` is accepted.
// A model named gemini or deepseek has that service's rule about its reasoning.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { bearerIn, firstIssue, piecesOf, toolName, toolSchema, type Dialect } from './dialect.ts';

const FINISH_REASONS = { end: 'stop', calls: 'tool_calls', limit: 'length', refusal: 'stop', thinking: 'length' };
export const REASONING_MODEL = /^gpt-5/;
const THOUGHT = 'Reading the change.';
const SIGNATURE = { google: { thought_signature: 'c2lnbmVk' } };
const ERROR_CODES = { 401: 'invalid_api_key', 404: 'model_not_found', 429: 'rate_limit_exceeded' };

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const toolCall = z.strictObject({
  id: z.string().min(1).max(40),
  type: z.literal('function'),
  extra_content: z.unknown().optional(),
  function: z.strictObject({ name: toolName, arguments: z.string().refine(isJson, 'Arguments must be JSON.') }),
});
const tool = z.strictObject({
  type: z.literal('function'),
  function: z.strictObject({ name: toolName, description: z.string().optional(), parameters: toolSchema }),
});
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.enum(['system', 'developer', 'user']), content: z.string().min(1) }),
  z.strictObject({ role: z.literal('tool'), tool_call_id: z.string(), content: z.string() }),
  z
    .strictObject({
      role: z.literal('assistant'),
      content: z.string().nullish(),
      reasoning_content: z.string().optional(),
      tool_calls: z.array(toolCall).min(1).optional(),
    })
    .refine((it) => it.content || it.tool_calls, 'An assistant message must have content or tool_calls.'),
]);

const requestSchema = z
  .strictObject({
    model: z.string().min(1),
    stream: z.literal(true),
    stream_options: z.strictObject({ include_usage: z.boolean() }).optional(),
    max_tokens: z.int().min(1).optional(),
    max_completion_tokens: z.int().min(1).optional(),
    messages: z.array(message).min(1),
    tools: z.array(tool).min(1).optional(),
    tool_choice: z.enum(['auto', 'none']).optional(),
    parallel_tool_calls: z.boolean().optional(),
  })
  .refine((body) => !body.max_tokens !== !body.max_completion_tokens, 'Set max_tokens or max_completion_tokens.');

function problemWithReasoning({ model, messages }): string | undefined {
  for (const { reasoning_content, tool_calls } of messages.filter(({ role }) => role === 'assistant')) {
    if (reasoning_content !== (model.startsWith('deepseek') ? THOUGHT : undefined))
      return 'The `reasoning_content` in the thinking mode must be passed back to the API, and only there.';
    if (
      tool_calls &&
      !isDeepStrictEqual(tool_calls[0].extra_content, model.startsWith('gemini') ? SIGNATURE : undefined)
    )
      return 'Function call is missing a thought_signature, or has one of another service.';
  }
  return undefined;
}

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

export const openai: Dialect = {
  path: '/v1/chat/completions',

  keyIn: bearerIn,

  problemWith(body) {
    const issue = firstIssue(requestSchema, body) ?? problemWithReasoning(body);
    if (issue) return issue;
    const unanswered = "An assistant message with 'tool_calls' must be followed by a tool message for each of them.";
    let waiting = new Set();
    for (const [index, { role, tool_call_id, tool_calls = [] }] of body.messages.entries()) {
      if (role === 'tool') {
        if (!waiting.delete(tool_call_id)) return `messages.${index}: A tool message must answer one of 'tool_calls'.`;
        continue;
      }
      if (waiting.size > 0) return `messages.${index}: ${unanswered}`;
      waiting = new Set(tool_calls.map((call) => call.id));
    }
    if (waiting.size > 0) return unanswered;
    return body.messages.at(-1).role === 'assistant' ? 'This model does not support prefill.' : undefined;
  },

  conversationOf({ messages }) {
    const lastOfModel = messages.findLastIndex(({ role }) => role === 'assistant');
    return {
      system: messages.find(({ role }) => role === 'system' || role === 'developer')?.content ?? '',
      brief: messages.find(({ role }) => role === 'user')?.content ?? '',
      turn: messages.filter(({ role }) => role === 'assistant').length,
      answers: messages
        .slice(lastOfModel + 1)
        .filter(({ role }) => role === 'tool' || role === 'user')
        .map(({ content }) => content),
    };
  },

  cachedPrefixOf: (body) => JSON.stringify([body.tools, openai.conversationOf(body).system]),

  errorOf: (status, message) => ({
    error: {
      message,
      type: status < 500 ? 'invalid_request_error' : 'server_error',
      param: null,
      code: ERROR_CODES[status] ?? null,
    },
  }),

  eventsOf(body, draft, usage) {
    const chunk = (fields: object) =>
      event({ id: 'chatcmpl-loopback', object: 'chat.completion.chunk', created: 0, model: body.model, ...fields });
    const delta = (delta: object, finish_reason: string | null = null) =>
      chunk({ choices: [{ index: 0, delta, finish_reason }], usage: null });
    const words =
      draft.stop === 'refusal'
        ? piecesOf(draft.text || 'I cannot help with that.').map((refusal) => delta({ refusal }))
        : piecesOf(draft.text).map((content) => delta({ content }));
    const signed = body.model.startsWith('gemini') && { extra_content: SIGNATURE };
    const thoughts = piecesOf(body.model.startsWith('deepseek') ? THOUGHT : '').map((piece) =>
      delta({ reasoning_content: piece }),
    );
    const calls = draft.calls.flatMap(({ id, name = body.tools?.[0].function.name ?? 'tool', json }, index) => [
      delta({
        tool_calls: [
          { index, id: `call_${id}`, type: 'function', function: { name, arguments: '' }, ...(index === 0 && signed) },
        ],
      }),
      ...piecesOf(json).map((piece) => delta({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]);
    // The protocol counts a write to the cache as plain input.
    const reported =
      usage && body.stream_options?.include_usage
        ? { ...usage, input: usage.input + usage.cacheWrite, cacheWrite: 0 }
        : undefined;
    const totals = reported && {
      prompt_tokens: reported.input + reported.cacheRead,
      completion_tokens: reported.output,
      total_tokens: reported.input + reported.cacheRead + reported.output,
      prompt_tokens_details: { cached_tokens: reported.cacheRead },
    };
    const usageChunk = totals ? chunk({ choices: [], usage: totals }) : '';
    return {
      opening: delta({ role: 'assistant', content: '', refusal: null }),
      content: [...thoughts, ...words, ...calls],
      closing: `${delta({}, FINISH_REASONS[draft.stop])}${usageChunk}data: [DONE]\n\n`,
      error: event(openai.errorOf(500, 'Overloaded')),
      reported,
    };
  },
};
