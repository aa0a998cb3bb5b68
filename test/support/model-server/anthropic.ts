// Anthropic's Messages API, with the rules of the models that always think.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import { bearerIn, firstIssue, piecesOf, toolName, toolSchema, type Dialect } from './dialect.ts';

const VERSIONS = ['2023-06-01', '2026-10-21'];
const MAX_BREAKPOINTS = 4;
const STOP_REASONS = {
  end: 'end_turn',
  calls: 'tool_use',
  limit: 'max_tokens',
  refusal: 'refusal',
  thinking: 'max_tokens',
};
const ERROR_TYPES = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const cache_control = z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() }).nullish();
const visibleText = z.string().regex(/\S/, 'Text content blocks must contain non-whitespace text.');
const callId = z.string().regex(/^[\w-]+$/);
const text = z.strictObject({ type: z.literal('text'), text: visibleText, cache_control });
const toolUse = z.strictObject({
  type: z.literal('tool_use'),
  id: callId,
  name: toolName,
  input: z.record(z.string(), z.unknown()),
  caller: z.strictObject({ type: z.literal('direct') }).optional(),
  cache_control,
});
const toolResult = z.strictObject({
  type: z.literal('tool_result'),
  tool_use_id: callId,
  content: z.union([z.string(), z.array(text)]).optional(),
  is_error: z.boolean().optional(),
  cache_control,
});
const thinking = z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() });

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
const contentOf = (...blocks) =>
  z.preprocess(blocksOf, z.array(z.discriminatedUnion('type', [text, ...blocks])).min(1));

const requestSchema = z.strictObject({
  model: z.string().min(1),
  max_tokens: z.int().min(1).max(128_000),
  stream: z.literal(true),
  system: contentOf().optional(),
  messages: z
    .array(
      z.discriminatedUnion('role', [
        z.strictObject({ role: z.literal('user'), content: contentOf(toolResult) }),
        z.strictObject({ role: z.literal('assistant'), content: contentOf(toolUse, thinking) }),
      ]),
    )
    .min(1),
  tools: z
    .array(
      z.strictObject({ name: toolName, description: z.string().optional(), input_schema: toolSchema, cache_control }),
    )
    .refine((tools) => new Set(tools.map((tool) => tool.name)).size === tools.length, 'Tool names must be unique.')
    .optional(),
  tool_choice: z
    .looseObject({ type: z.enum(['auto', 'none'], 'This model cannot be forced to use a tool.') })
    .optional(),
  thinking: z.looseObject({ type: z.literal('adaptive') }).optional(),
  output_config: z.looseObject({}).optional(),
  metadata: z.looseObject({}).optional(),
  stop_sequences: z.array(z.string()).optional(),
  cache_control,
});

const ofType = (message, type) => blocksOf(message?.content).filter((block) => block.type === type);
const textOf = (content) =>
  blocksOf(content)
    .map((block) => block.text ?? '')
    .join('');

/** Binds a thought to everything before it. Cache breakpoints may move. */
function signatureOf(body, turns: number, thought: string): string {
  const earlier = body.messages.slice(0, turns).map(({ role, content }) => [role, blocksOf(content)]);
  const bound = JSON.stringify([blocksOf(body.system), body.tools, earlier, thought], (name, value) =>
    name === 'cache_control' ? undefined : value,
  );
  return createHash('sha256').update(bound).digest('base64');
}

function problemWithMessage(body, index: number): string | undefined {
  const [before, message, after] = [index - 1, index, index + 1].map((at) => body.messages[at]);
  const blocks = blocksOf(message.content);
  const results = ofType(message, 'tool_result');
  const answered = ofType(after, 'tool_result').map((result) => result.tool_use_id);
  const asked = ofType(before, 'tool_use').map((call) => call.id);
  if (index === 0 && message.role !== 'user') return 'The first message must use the user role.';
  if (!after && message.role !== 'user') return 'This model does not support assistant message prefill.';
  if (ofType(message, 'tool_use').some((call) => !answered.includes(call.id))) {
    return 'tool_use ids were found without tool_result blocks immediately after.';
  }
  if (results.some((result) => !asked.includes(result.tool_use_id))) {
    return 'Each tool_result block must have a corresponding tool_use block in the previous message.';
  }
  if (results.length > asked.length) return 'Each tool_use must have a single result.';
  if (results.some((result, at) => blocks[at] !== result)) return 'tool_result blocks must come first.';
  if (results.some((result) => result.is_error && !textOf(result.content))) {
    return 'The content of a tool_result cannot be empty if is_error is true.';
  }
  if (blocks.at(-1).type === 'thinking') return 'The final block in an assistant message cannot be thinking.';
  if (ofType(message, 'thinking').some((block) => block.signature !== signatureOf(body, index, block.thinking))) {
    return 'Invalid signature in thinking block: it, or something before it, was changed.';
  }
  return undefined;
}

const event = (type: string, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

export const anthropic: Dialect = {
  path: '/v1/messages',

  keyIn: (headers) => bearerIn(headers) ?? headers['x-api-key']?.toString(),

  problemWith(body, headers) {
    if (!VERSIONS.includes(String(headers['anthropic-version']))) return 'anthropic-version: header is required.';
    const issue = firstIssue(requestSchema, body);
    if (issue) return issue;
    if (body.output_config?.effort && /haiku-4-5|sonnet-4-5/.test(body.model))
      return 'This model does not support the effort parameter.';
    const blocks = body.messages.flatMap((message) => blocksOf(message.content));
    const marked = [body, ...blocksOf(body.system), ...(body.tools ?? []), ...blocks].filter((it) => it.cache_control);
    if (marked.length > MAX_BREAKPOINTS) return `A maximum of ${MAX_BREAKPOINTS} blocks may have cache_control.`;
    const ids = blocks.filter((block) => block.type === 'tool_use').map((call) => call.id);
    if (new Set(ids).size < ids.length) return 'tool_use ids must be unique.';
    for (const index of body.messages.keys()) {
      const problem = problemWithMessage(body, index);
      if (problem) return `messages.${index}: ${problem}`;
    }
    return undefined;
  },

  conversationOf({ system, messages }) {
    const last = messages.at(-1);
    const results = ofType(last, 'tool_result');
    return {
      system: textOf(system),
      brief: textOf(messages[0].content),
      turn: messages.filter((message) => message.role === 'assistant').length,
      answers: (results.length > 0 ? results : [last]).map(({ content }) => textOf(content)),
    };
  },

  cachedPrefixOf: ({ tools, system }) =>
    blocksOf(system).some((block) => block.cache_control) ? JSON.stringify([tools, system]) : '',

  errorOf: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error'), message },
    request_id: 'req_loopback',
  }),

  eventsOf(body, draft, usage) {
    const thought = 'Reading the change.';
    const blocks: [object, object[]][] = [
      [
        { type: 'thinking', thinking: '', signature: '' },
        [
          ...piecesOf(thought).map((thinking) => ({ type: 'thinking_delta', thinking })),
          { type: 'signature_delta', signature: signatureOf(body, body.messages.length, thought) },
        ],
      ],
      // The real API also sends text blocks that stay empty, and refuses them when they are replayed.
      [{ type: 'text', text: '' }, piecesOf(draft.text).map((text) => ({ type: 'text_delta', text }))],
    ];
    for (const { id, name = body.tools?.[0]?.name ?? 'tool', json } of draft.calls) {
      const pieces = ['', ...piecesOf(json === '{}' ? '' : json)];
      blocks.push([
        { type: 'tool_use', id: `toolu_${id}`, name, input: {}, caller: { type: 'direct' } },
        pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ]);
    }
    if (draft.stop === 'thinking') blocks.length = 1;
    const content = blocks.flatMap(([content_block, deltas], index) => [
      event('content_block_start', { index, content_block }),
      ...deltas.map((delta) => event('content_block_delta', { index, delta })),
      event('content_block_stop', { index }),
    ]);
    const message = {
      id: 'msg_loopback',
      type: 'message',
      role: 'assistant',
      model: body.model,
      content: [],
      stop_reason: null,
      usage: usage && {
        input_tokens: usage.input,
        cache_creation_input_tokens: usage.cacheWrite,
        cache_read_input_tokens: usage.cacheRead,
        output_tokens: 1,
      },
    };
    const ending = event('message_delta', {
      delta: { stop_reason: STOP_REASONS[draft.stop], stop_sequence: null },
      usage: usage && { output_tokens: usage.output },
    });
    return {
      opening: event('message_start', { message }) + event('ping'),
      content: content.slice(0, -1),
      closing: content.at(-1) + ending + event('message_stop'),
      error: event('error', anthropic.errorOf(529, 'Overloaded')),
      reported: usage,
    };
  },
};
