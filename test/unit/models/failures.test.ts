import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { Readable } from 'node:stream';
import { parseRetryAfter } from '../../../src/platform/llm/http-errors.ts';
import {
  BACKENDS,
  beginStream,
  eventOf,
  failureOf,
  FOLD,
  KEY,
  loopbackServers,
  senderTo,
} from '../../support/backends.ts';
import { eventually } from '../../support/eventually.ts';

const STATUSES = {
  auth: [401, 402, 403],
  not_found: [404, 405],
  rate_limited: [429],
  unavailable: [408, 409, 500, 503, 529],
  rejected: [400, 413, 421, 422],
};
const OPENINGS = {
  anthropic: eventOf({ type: 'message_start', message: {} }),
  openai: eventOf({ choices: [{ delta: { content: 'Hel' } }] }),
};

const timers = () => process.getActiveResourcesInfo().filter((name) => name === 'Timeout').length;

function* forever(text) {
  for (;;) yield text;
}

for (const backend of BACKENDS) {
  describe(`a failed attempt over the ${backend} protocol`, () => {
    const { strict, plain } = loopbackServers();

    for (const [kind, statuses] of Object.entries(STATUSES)) {
      it(`is ${kind} after one request at ${statuses.join(', ')}`, async () => {
        const script = (_, index) => ({ status: statuses[index], retryAfter: 2, message: 'Not now' });
        const { server, send } = await strict(backend, script);
        for (const status of statuses) {
          const error = await failureOf(send());
          assert.deepEqual([error.kind, error.retryAfterMs, error.mayBeBilled], [kind, 2000, false]);
          assert.ok(error.message.endsWith(`(HTTP ${status}). It said: Not now.`), error.message);
        }
        assert.equal(server.requests.length, statuses.length);
      });
    }

    for (const [fault, kind, options] of [
      ['cut', 'cut'],
      ['error-event', 'unavailable'],
      ['stall', 'stalled', { quietMs: 50 }],
      ['silence', 'stalled', { quietMs: 50 }],
    ]) {
      it(`is ${kind}, and may be billed, at the fault "${fault}"`, async () => {
        const { server, send } = await strict(backend, () => ({ fault, calls: [FOLD] }));
        const error = await failureOf(send({}, options));
        assert.deepEqual([error.kind, error.mayBeBilled], [kind, true]);
        if (fault === 'error-event') assert.match(error.message, /It said: Overloaded\.$/);
        await eventually(() => assert.equal(server.open, 0));
        assert.ok(server.requests.length <= 1);
      });
    }

    const page = { 'content-type': 'text/html' };
    const quota = JSON.stringify({ error: { message: 'No credit.', code: 'insufficient_quota' } });
    for (const [name, kind, message, respond] of [
      ['a redirect', 'not_found', /redirect \(HTTP 307\)/, (to) => to.writeHead(307, { location: '/else' }).end()],
      ['a web page', 'not_found', /HTTP 200/, (to) => to.writeHead(200, page).end('<html>\n\n<p>Sign in</p>')],
      ['no content', 'not_found', /HTTP 204/, (to) => to.writeHead(204).end()],
      ['another protocol', 'not_found', /not speak HTTP/, (to) => to.socket.end('SSH-2.0\r\n')],
      ['an error page', 'unavailable', /\(HTTP 502\)\.$/, (to) => to.writeHead(502, page).end('<html>')],
      ['an empty account', 'auth', /HTTP 429.*No credit/, (to) => to.writeHead(429).end(quota)],
      ['a hang-up before the headers', 'cut', /closed/, (to) => to.destroy()],
      ['an early end', 'cut', /closed/, (to) => beginStream(to).end(OPENINGS[backend])],
      [
        'a broken event',
        'cut',
        /cannot be read/,
        (to) => beginStream(to).end(`${OPENINGS[backend]}event: a\ndata: {\n\n`),
      ],
      ['an endless line', 'cut', /more than/, (to) => Readable.from(forever('x'.repeat(1e5))).pipe(beginStream(to))],
      [
        'an endless error',
        'rejected',
        /^.{300,420}$/,
        (to) => Readable.from(forever('no '.repeat(1e4))).pipe(to.writeHead(400)),
      ],
      ['an error that is cut', 'auth', /HTTP 401/, (to) => to.writeHead(401).write('{', () => to.destroy())],
    ]) {
      it(`is ${kind} after one request at ${name}`, async () => {
        const { bodies, send } = await plain(backend, respond);
        const error = await failureOf(send());
        assert.deepEqual([error.kind, bodies.length], [kind, 1]);
        assert.match(error.message, message);
      });
    }

    it('gives up on endless events', async () => {
      const event = eventOf({ type: 'filler', filler: 'x'.repeat(20_000) });
      const { send } = await plain(backend, (to) => Readable.from(forever(event)).pipe(beginStream(to)));
      assert.match((await failureOf(send())).message, /more than any answer/);
    });

    it('is unreachable when nothing listens, or TLS fails', async () => {
      const { server, send } = await strict(backend, () => ({}));
      const overTls = await failureOf(senderTo(backend, server.endpoint(backend).replace('http:', 'https:'), KEY)());
      await server.close();
      for (const error of [overTls, await failureOf(send())]) {
        assert.deepEqual([error.kind, error.mayBeBilled], ['unreachable', false]);
      }
    });

    it('takes comments and pings as signs of life', async () => {
      const quietMs = 400;
      const ping = backend === 'anthropic' ? eventOf({ type: 'ping' }) : ': ping\n\n';
      const { send } = await plain(backend, (response) => {
        const beat = setInterval(() => response.write(ping), 10);
        beginStream(response).on('close', () => clearInterval(beat));
        setTimeout(() => response.destroy(), quietMs + 100);
      });
      assert.equal((await failureOf(send({}, { quietMs }))).kind, 'cut');
    });

    it('repeats neither the key nor the query when the server echoes them', async () => {
      const echo = (request) => `${request.url} ${request.headers.authorization} s3cret/token sk-dum****6789 of 100`;
      const complaint = (request) => ({ type: 'error', error: { message: echo(request) } });
      for (const respond of [
        (to, request) => to.writeHead(400).end(JSON.stringify(complaint(request))),
        (to, request) => to.writeHead(500).end(`${echo(request)} ${'.'.repeat(195)}${KEY}`),
        (to, request) => beginStream(to).end(eventOf(complaint(request))),
      ]) {
        const { send } = await plain(backend, respond, '?token=s3cret%2Ftoken&v=1');
        const { message } = await failureOf(send());
        assert.doesNotMatch(message, /sk-|s3cret|v=1/);
        assert.match(message, /Bearer \[redacted\].* of 100/);
      }
    });

    for (const fault of ['silence', 'stall']) {
      it(`rejects with the signal's reason during ${fault}, and leaves nothing behind`, async () => {
        const { server, send } = await strict(backend, () => ({ fault }));
        const timersBefore = timers();
        const controller = new AbortController();
        const reason = new Error('Stopped.');
        const sending = send({}, { signal: controller.signal });
        await eventually(() => assert.equal(server.requests.length, 1));
        controller.abort(reason);
        await assert.rejects(sending, (error) => error === reason);
        await eventually(() => assert.equal(server.open, 0));
        assert.ok(timers() <= timersBefore);
        assert.deepEqual(getEventListeners(controller.signal, 'abort'), []);
      });
    }

    it('sends nothing when the signal is already aborted', async () => {
      const { server, send } = await strict(backend, () => ({}));
      await assert.rejects(send({}, { signal: AbortSignal.abort('stopped') }), (reason) => reason === 'stopped');
      assert.equal(server.requests.length, 0);
    });
  });
}

describe('the wait that a server asks for', () => {
  const now = Date.parse('2026-01-01T00:00:00Z');
  for (const [headers, expected] of [
    [{ 'retry-after': '1.5' }, 1500],
    [{ 'retry-after': '0' }, 0],
    [{ 'retry-after': '9', 'retry-after-ms': '250' }, 250],
    [{ 'retry-after': 'Thu, 01 Jan 2026 00:00:30 GMT' }, 30_000],
    [{ 'retry-after': 'Wed, 31 Dec 2025 00:00:00 GMT' }, 0],
    [{ 'retry-after': '-1' }, undefined],
    [{}, undefined],
  ]) {
    it(`is ${expected} for ${JSON.stringify(headers)}`, () => assert.equal(parseRetryAfter(headers, now), expected));
  }
});
