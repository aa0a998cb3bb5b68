// OpenAI's Responses API, with nothing stored between requests.
import * as z from 'zod';
import { bearerIn, firstIssue, piecesOf, toolName, toolSchema, type Dialect } from './dialect.ts';
import { openai, REASONING_MODEL } from './openai.ts';

const status = z.string().optional();
const NOT_STORED = 'Items are not persisted when `store` is set to false.';
const noId = z.never(NOT_STORED).optional();
const item = z.union([
  z.strictObject({ role: z.enum(['user', 'assistant']), content: z.string().min(1) }),
  z.looseObject({ type: z.literal('message'), id: noId, role: z.literal('assistant'), content: z.array(z.unknown()) }),
  z.looseObject({ type: z.literal('reasoning'), id: z.string(), encrypted_content: z.string(NOT_STORED) }),
  z.strictObject({
    type: z.literal('function_call'),
    id: noId,
    call_id: z.string(),
    name: toolName,
    arguments: z.string(),
    status,
  }),
  z.strictObject({ type: z.literal('function_call_output'), call_id: z.string(), output: z.string() }),
]);

const requestSchema = z.strictObject({
  model: z.string().min(1),
  instructions: z.string(),
  input: z.array(item).min(1),
  tools: z.array(
    z.strictObject({
      type: z.literal('function'),
      name: toolName,
      description: z.string(),
      parameters: toolSchema,
      strict: z.literal(false, 'A strict schema must require every property.'),
    }),
  ),
  max_output_tokens: z.int().min(16),
  store: z.literal(false),
  stream: z.literal(true),
  include: z.array(z.literal('reasoning.encrypted_content')).optional(),
});

const event = (type: string, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const idsOf = (input, type) => input.filter((each) => each.type === type).map((each) => each.call_id);

export const responses: Dialect = {
  path: '/v1/responses',
  keyIn: bearerIn,
  errorOf: openai.errorOf,
  cachedPrefixOf: ({ tools, instructions }) => JSON.stringify([tools, instructions]),

  problemWith(body) {
    const issue = firstIssue(requestSchema, body);
    if (issue) return issue;
    if (body.include && !REASONING_MODEL.test(body.model)) return 'Encrypted content is not supported with this model.';
    const isAnswered = String(idsOf(body.input, 'function_call')) === String(idsOf(body.input, 'function_call_output'));
    return isAnswered ? undefined : 'No tool output found for function call.';
  },

  conversationOf({ instructions, input }) {
    const isOwn = ({ role, type }) => role === 'user' || type === 'function_call_output';
    return {
      system: instructions,
      brief: input[0].content,
      turn: input.filter((each, index) => !isOwn(each) && isOwn(input[index - 1])).length,
      answers: input.slice(input.findLastIndex((each) => !isOwn(each)) + 1).map((each) => each.output ?? each.content),
    };
  },

  eventsOf(body, draft, usage) {
    const part =
      draft.stop === 'refusal' ? { type: 'refusal', refusal: 'No.' } : { type: 'output_text', text: draft.text };
    const reasoning = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: body.include ? 'sealed' : null };
    const output = [
      ...(REASONING_MODEL.test(body.model) ? [reasoning] : []),
      ...(draft.text || draft.stop === 'refusal'
        ? [{ type: 'message', id: 'msg_1', role: 'assistant', content: [part] }]
        : []),
      ...draft.calls.map(({ id, name = body.tools[0].name, json }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: `call_${id}`,
        name,
        arguments: json,
        status: 'completed',
      })),
    ];
    const reported = usage && { ...usage, input: usage.input + usage.cacheWrite, cacheWrite: 0 };
    const totals = reported && {
      input_tokens: reported.input + reported.cacheRead,
      output_tokens: reported.output,
      input_tokens_details: { cached_tokens: reported.cacheRead },
    };
    const isCut = draft.stop === 'limit' || draft.stop === 'thinking';
    const response = { output, usage: totals, incomplete_details: isCut ? { reason: 'max_output_tokens' } : null };
    return {
      opening: event('response.created', { response: { output: [], usage: null } }),
      content: [
        ...piecesOf(draft.text).map((delta) => event('response.output_text.delta', { delta })),
        ...output.map((item) => event('response.output_item.done', { item })),
      ],
      closing: event(isCut ? 'response.incomplete' : 'response.completed', { response }),
      error: event('response.failed', { response: { error: { code: 'server_error', message: 'Overloaded' } } }),
      reported,
    };
  },
};
