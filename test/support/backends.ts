// Adapters connected to loopback servers that are closed after each test.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import * as anthropic from '../../src/platform/llm/anthropic.ts';
import { ModelError } from '../../src/platform/llm/backend.ts';
import * as openai from '../../src/platform/llm/openai.ts';
import { createProvider } from '../../src/platform/llm/providers.ts';
import { startModelServer } from './model-server.ts';

export const BACKENDS = ['anthropic', 'openai'] as const;
export const KEY = 'sk-dummy-0123456789';
export const FOLD = { name: 'fold', input: { lines: [1, 2, 3, 4], note: 'Ünïcode 🙂' } };
export const ASK = { role: 'user', text: 'Abridge this.' } as const;
const REQUEST = {
  system: 'You abridge diffs.',
  tools: [{ name: 'fold', description: 'Folds lines.', inputSchema: { type: 'object' } }],
  turns: [ASK],
  outputTokens: 500,
} as const;

/** Sends `REQUEST`, with any changes, through the real SDK. */
export function senderTo(backend, endpoint, key) {
  return async (changes = {}, options = {}) => {
    const connection = { ...createProvider({ backend, model: 'a-model', endpoint }), key };
    const signal = new AbortController().signal;
    return { anthropic, openai }[backend].send(
      connection,
      { ...REQUEST, ...changes },
      { signal, quietMs: 20_000, ...options },
    );
  };
}

export function followUp(reply, turns = [ASK]) {
  const answers = reply.calls.map((call) => ({ callId: call.id, text: `Did ${call.name}.`, isError: false }));
  const next = answers.length > 0 ? { role: 'tools', answers } : { role: 'user', text: 'Go on.' };
  return { turns: [...turns, { role: 'model', ...reply }, next] };
}

export async function failureOf(sending): Promise<ModelError> {
  const error = await sending.then(
    (reply) => assert.fail(`It answered ${JSON.stringify(reply)}`),
    (error) => error,
  );
  assert.ok(error instanceof ModelError, error);
  assert.match(error.message, /^[A-Z].*[.!?…]$/);
  return error;
}

/** Call it inside a `describe`. */
export function loopbackServers() {
  const closers = [];
  afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

  async function strict(backend, script, options?) {
    const server = await startModelServer(script, options);
    closers.push(server.close);
    return { server, send: senderTo(backend, server.endpoint(backend), server.key ?? undefined) };
  }

  /** For what no real API would send. */
  async function plain(backend, respond, query = '') {
    const bodies = [];
    const server = http.createServer(async (request, response) => {
      bodies.push(await text(request));
      respond(response, request);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    closers.push(() => server.close().closeAllConnections());
    const endpoint = `http://127.0.0.1:${server.address().port}`;
    return { bodies, endpoint, send: senderTo(backend, endpoint + query, KEY) };
  }

  async function replyTo(backend, events) {
    const { send } = await plain(backend, (response) => beginStream(response).end(events.map(eventOf).join('')));
    return send();
  }

  return { strict, plain, replyTo };
}

export function beginStream(response) {
  return response.writeHead(200, { 'content-type': 'text/event-stream' });
}

export function eventOf(data): string {
  return `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
}
