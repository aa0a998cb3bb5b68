import assert from 'node:assert/strict';
import fc from 'fast-check';
import * as z from 'zod';
import { AnthropicReader } from '../../../src/platform/llm/anthropic.ts';
import { OpenAiReader } from '../../../src/platform/llm/openai.ts';
import { Bench, cleanUpAfterEach, CLIENT, declaration, delta, MODEL } from '../byoa/bench.ts';
import { mangledJson, mangledText } from './mangled.ts';
import { seeded } from './seeded.ts';

describe("a model's stream, mangled,", () => {
  const call = { index: 0, id: 'c', function: { name: 'submit', arguments: '{"a":' } };
  const STREAMS = {
    anthropic: [
      () => new AnthropicReader(),
      { type: 'message_start', message: { usage: { input_tokens: 5, cache_read_input_tokens: 1 } } },
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: 'Hm' } },
      { type: 'content_block_start', index: 1, content_block: { type: 'tool_use', id: 'c', name: 'submit' } },
      { type: 'content_block_delta', index: 1, delta: { partial_json: '{"a":1}' } },
      { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 2 } },
      { type: 'message_stop' },
    ],
    openai: [
      () => new OpenAiReader([]),
      { choices: [{ delta: { content: 'Hm', tool_calls: [call] } }] },
      {
        choices: [
          { delta: { tool_calls: [{ index: 0, function: { arguments: '1}' } }] }, finish_reason: 'tool_calls' },
        ],
      },
      { choices: [], usage: { prompt_tokens: 5, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 1 } } },
    ],
  };
  const replySchema = z.object({
    text: z.string(),
    calls: z.array(z.object({ id: z.string().min(1), name: z.string() })),
    tokens: z.record(z.string(), z.int().nonnegative()).optional(),
  });
  for (const [protocol, [newReader, ...events]] of Object.entries(STREAMS)) {
    it(`is unreadable, unfinished or a sound reply of ${protocol}`, () => {
      const property = fc.property(mangledJson(events), (mangled) => {
        const reader = newReader();
        try {
          for (const event of mangled) reader.take(event);
        } catch (error) {
          assert.ok(error instanceof z.ZodError, error);
        }
        replySchema.optional().parse(reader.reply());
      });
      fc.assert(property, seeded(300));
    });
  }
});

describe("a connector's request, mangled,", () => {
  cleanUpAfterEach();

  it("is served or refused as the caller's fault, and leaves a state that loads again", async () => {
    const bench = await Bench.start({ timing: { holdMs: 0 } });
    const { id, token, take } = await bench.byHand();
    const message_id = await take();
    const events = [{ seq: 0, type: 'started' }, delta(1), { seq: 2, type: 'tool', name: 'read', title: 'Read' }];
    const SAMPLES = {
      '/byoa/pair/start': { client: CLIENT },
      '/byoa/pair/poll': { device_code: 'none' },
      '/byoa/sessions': declaration('one', { workspace: { path: '/shop' } }),
      [`/byoa/sessions/${id}/poll`]: { state: 'busy', idle_since: '2026-01-02T03:04:05Z', settings: [MODEL] },
      [`/byoa/sessions/${id}/events`]: { events: events.map((event) => ({ message_id, ...event })) },
    };
    for (const [route, sample] of Object.entries(SAMPLES)) {
      const bodies = fc.oneof(mangledJson(sample), mangledText(JSON.stringify(sample)));
      const property = fc.asyncProperty(bodies, async (body) => {
        const { status, text } = await bench.call(route, { token, body });
        assert.ok(status < 500 && status !== 401, `${route}: ${status} ${text}`);
      });
      await fc.assert(property, { ...seeded(25), endOnFailure: true });
    }
    await bench.reload();
    assert.deepEqual([bench.problems, bench.message(message_id)?.id], [[], message_id]);
  });
});
