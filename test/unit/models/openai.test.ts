import assert from 'node:assert/strict';
import { outputLimitField } from '../../../src/platform/llm/openai.ts';
import { beginStream, eventOf, failureOf, FOLD, followUp, loopbackServers } from '../../support/backends.ts';

const piece = (name, json, more = {}) => ({
  choices: [{ delta: { tool_calls: [{ ...more, function: { name, arguments: json } }] } }],
});
const finish = (finish_reason) => ({ choices: [{ finish_reason }] });

describe('the openai adapter', () => {
  const { strict, plain, replyTo } = loopbackServers();

  it('sends no Authorization header when it has no key', async () => {
    const { server, send } = await strict('openai', () => ({ text: 'Done.' }), { key: null });
    await send();
    const [{ headers, body }] = server.requests;
    assert.deepEqual([headers.authorization, body.max_tokens], [undefined, 500]);
  });

  it('names the output limit as each host needs it', () => {
    const fieldAt = (host) => outputLimitField(new URL(`https://${host}/v1`));
    for (const host of ['api.openai.com', 'eu.api.openai.com', 'ours.openai.azure.com', 'ours.services.ai.azure.com']) {
      assert.equal(fieldAt(host), 'max_completion_tokens');
    }
    for (const host of ['localhost', 'api.openai.com.example', 'ours.cloudapp.azure.com']) {
      assert.equal(fieldAt(host), 'max_tokens');
    }
  });

  it('replays malformed arguments as an empty object', async () => {
    const { server, send } = await strict('openai', () => ({ fault: 'malformed', calls: [FOLD] }));
    await send(followUp(await send()));
    assert.equal(server.requests[1].body.messages[2].tool_calls[0].function.arguments, '{}');
  });

  for (const [quirk, pieces] of Object.entries({
    'no ids or indexes': [piece('fold', '{"a":'), piece(undefined, '1}'), piece('fold', '{"a":2}')],
    'one index for all': [
      piece('fold', '{"a":1}', { index: 0, id: 'x' }),
      piece('fold', '{"a":2}', { index: 0, id: 'y' }),
    ],
    'one id for all': [
      piece('fold', '{"a":1}', { index: 0, id: 'x' }),
      piece('fold', '{"a":2}', { index: 1, id: 'x' }),
    ],
    'arguments as objects': [piece('fold', { a: 1 }), piece('fold', { a: 2 })],
    'interleaved pieces that repeat the name': [
      piece('fold', '{"a":', { index: 0 }),
      piece('fold', '{"a":', { index: 1 }),
      piece('fold', '1}', { index: 0 }),
      piece('fold', '2}', { index: 1 }),
    ],
  })) {
    it(`tells calls apart with ${quirk}`, async () => {
      const { calls } = await replyTo('openai', [...pieces, finish('stop')]);
      assert.deepEqual(
        calls.map(({ name, input }) => [name, input]),
        [1, 2].map((a) => ['fold', { a }]),
      );
      assert.ok(calls[0].id && calls[1].id && calls[0].id !== calls[1].id);
    });
  }

  it('makes up no id that an earlier turn has', async () => {
    const stream = [piece('fold', ''), finish('tool_calls')].map(eventOf).join('');
    const { send } = await plain('openai', (response) => beginStream(response).end(stream));
    const first = await send();
    assert.deepEqual(first.calls[0].input, {});
    assert.notEqual((await send(followUp(first))).calls[0].id, first.calls[0].id);
  });

  for (const [reason, stop] of Object.entries({ length: 'truncated', content_filter: 'refused', novel: 'truncated' })) {
    it(`takes ${reason} as ${stop}, and gives no calls`, async () => {
      const reply = await replyTo('openai', [piece('fold', '{}'), finish(reason)]);
      assert.deepEqual([reply.stop, reply.calls], [stop, []]);
    });
  }

  it('needs a finish reason, even when the stream says that it is done', async () => {
    const stream = `${eventOf(piece('fold', '{}'))}data: [DONE]\n\n`;
    const { send } = await plain('openai', (response) => beginStream(response).end(stream));
    assert.equal((await failureOf(send())).kind, 'cut');
  });

  it('keeps a finished answer whose connection is lost before the usage', async () => {
    const stream = [piece('fold', '{}'), finish('tool_calls')].map(eventOf).join('');
    const { send } = await plain('openai', (response) => beginStream(response).write(stream, () => response.destroy()));
    const { calls, tokens } = await send();
    assert.deepEqual([calls.length, tokens], [1, undefined]);
  });

  it('takes usage that is all zeros, or is not numbers, as unreported', async () => {
    for (const tokens of [0, 'many']) {
      const usage = { prompt_tokens: tokens, completion_tokens: tokens };
      assert.equal((await replyTo('openai', [finish('stop'), { usage }])).tokens, undefined);
    }
  });
});
