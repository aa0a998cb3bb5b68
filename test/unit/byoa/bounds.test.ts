import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { BODY_BYTES, LIMITS } from '../../../src/features/agents/byoa/api.ts';
import { eventually } from '../../support/eventually.ts';
import { times } from '../../support/text.ts';
import { atEnd, Bench, cleanUpAfterEach, declaration, delta, errorOf, refusal } from './bench.ts';

function socketTo(bench) {
  const socket = net.connect(bench.port, '127.0.0.1').on('error', () => socket.destroy());
  atEnd(() => socket.destroy());
  return socket.resume();
}
const closing = (socket) => new Promise((resolve) => socket.on('close', resolve));

describe('the bounds of the BYOA app', () => {
  cleanUpAfterEach();

  it('takes a body up to the limit of its route, with or without a stated length', async () => {
    const bench = await Bench.start();
    const { id, token } = await bench.byHand();
    const routes = {
      '/byoa/pair/start': BODY_BYTES.pairStart,
      '/byoa/pair/poll': BODY_BYTES.pairPoll,
      '/byoa/sessions': BODY_BYTES.register,
      [`/byoa/sessions/${id}/poll`]: BODY_BYTES.poll,
      [`/byoa/sessions/${id}/events`]: BODY_BYTES.events,
      '/mcp': BODY_BYTES.tools,
    };
    for (const [route, most] of Object.entries(routes)) {
      assert.equal(errorOf(await bench.call(route, { token, body: 'x'.repeat(most) })), '400 invalid_request');
      for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
        const answer = await bench.call(route, { token, headers, body: 'x'.repeat(most + 1) });
        assert.equal(errorOf(answer), '413 validation_error');
      }
    }
  });

  it('bounds grants that are not collected, and connections', async () => {
    const bench = await Bench.start();
    for (let made = 0; made < LIMITS.grants; made++) assert.equal((await bench.startPairing()).status, 200);
    assert.equal(errorOf(await bench.startPairing()), '429 slow_down');
    bench.now += 600_000;
    for (let made = 0; made < LIMITS.connections; made++) await bench.pair();
    assert.equal(errorOf(await bench.startPairing()), '429 too_many_connections');
  });

  it('bounds live sessions, gives the places of gone ones away, and forgets those after a day', async () => {
    const bench = await Bench.start();
    const token = await bench.pair();
    const register = (name) => bench.call('/byoa/sessions', { token, body: declaration(name) });
    await Promise.all(times(LIMITS.sessionsPerConnection, (index) => register(`s${index}`)));
    assert.equal(errorOf(await register('extra')), '429 too_many_sessions');
    assert.equal((await register('s0')).status, 200);
    await bench.pass(60_000);
    assert.equal((await register('extra')).status, 200);
    assert.equal(bench.sessions().length, LIMITS.sessionsPerConnection);
    await bench.pass(24 * 3_600_000);
    assert.deepEqual(
      bench.sessions().map(({ hostSessionId }) => hostSessionId),
      ['extra'],
    );
  });

  it('bounds the messages that wait for a session, and those that are kept', async () => {
    const bench = await Bench.start();
    const token = await bench.pair();
    for (let filled = 0; filled < LIMITS.messages / LIMITS.openMessagesPerSession; filled++) {
      const { id } = await bench.byHand(token, declaration(`s${filled}`));
      await Promise.all(times(LIMITS.openMessagesPerSession, () => bench.send(id)));
      await assert.rejects(bench.send(id), refusal(/Too many messages wait/));
    }
    const { id } = await bench.byHand(token);
    await assert.rejects(bench.send(id), refusal(/Dismiss some/));
    await bench.app.dismiss(bench.app.messages()[0].id);
    assert.equal(bench.message(await bench.send(id)).phase, 'waiting');
  });

  it('bounds a batch, a delta and the text that waits for an earlier event', async () => {
    const bench = await Bench.start();
    const session = await bench.byHand();
    const id = await session.take();
    assert.equal(errorOf(await session.emit(id, ...times(257, (seq) => delta(seq)))), '422 validation_error');
    assert.equal(errorOf(await session.emit(id, delta(0, 'x'.repeat(16_385)))), '422 validation_error');
    assert.equal((await session.emit(id, ...times(16, (index) => delta(index + 1, 'x'.repeat(16_384))))).status, 204);
    assert.equal(errorOf(await session.emit(id, delta(17))), '422 seq_gap');
  });

  for (const [what, batches, each, text] of [
    ['many events', 16, 256, 'x'],
    ['much text', 2, 32, 'x'.repeat(16_384)],
  ]) {
    it(`leaves a reply with too ${what} to the terminal, and keeps what fitted`, async () => {
      const bench = await Bench.start();
      const session = await bench.byHand();
      const id = await session.take();
      for (let batch = 0; batch < batches; batch++)
        await session.emit(id, ...times(each, (index) => delta(batch * each + index, text)));
      assert.equal(bench.message(id).phase, 'running');
      await session.emit(id, delta(batches * each));
      const { reply, incomplete, ending } = bench.message(id);
      assert.deepEqual([reply.length, incomplete], [batches * each * text.length, true]);
      assert.deepEqual(ending, { type: 'gone', reason: 'continues_in_terminal' });
    });
  }

  it('bounds the tool calls that run at once, and gives a revoked caller no result', async () => {
    const running = [];
    const bench = await Bench.start({ serveTools: () => new Promise((resolve) => running.push(resolve)) });
    const token = await bench.pair();
    const calls = times(LIMITS.toolCalls, () => bench.call('/mcp', { token, body: {} }));
    await eventually(() => assert.equal(running.length, LIMITS.toolCalls));
    assert.equal(errorOf(await bench.call('/mcp', { token, body: {} })), '429 slow_down');
    await bench.call('/byoa/revoke', { token });
    for (const finish of running) finish(Response.json({}));
    assert.deepEqual(new Set((await Promise.all(calls)).map(errorOf)), new Set(['401 unauthorized']));
  });

  it('drops a socket that says nothing or never finishes its request', async () => {
    const bench = await Bench.start({ timing: { requestMs: 30 } });
    const head = `POST /byoa/pair/start HTTP/1.1\r\nHost: 127.0.0.1:${bench.port}\r\n`;
    const sockets = ['', head, `${head}Content-Length: 9\r\n\r\n{`].map((sent) => {
      const socket = socketTo(bench);
      socket.write(sent);
      return socket;
    });
    await Promise.all(sockets.map(closing));
    assert.deepEqual([bench.prompts, bench.problems], [[], []]);
  });

  it('drops sockets beyond its limit, and closes with all the others open', async () => {
    const bench = await Bench.start({ timing: { requestMs: 600_000 } });
    const sockets = [];
    while (sockets.length < LIMITS.sockets) {
      sockets.push(socketTo(bench));
      await once(sockets.at(-1), 'connect');
    }
    await closing(socketTo(bench));
    assert.ok(sockets.every((socket) => !socket.destroyed));
    await Promise.all([...sockets.map(closing), bench.app.close()]);
  });
});
