import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { isSetUp, listRememberedPorts, PortTaken } from '../../../src/features/agents/byoa/port.ts';
import { scratch } from '../../support/scratch.ts';
import { atEnd, Bench, cleanUpAfterEach, errorOf } from './bench.ts';

/** Starts three windows on one folder at once, and returns the only one that may have started. */
async function race(folder, options = {}) {
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => new Bench(folder).start(options)));
  const [winner, ...others] = outcomes.flatMap(({ value }) => value ?? []);
  assert.deepEqual(others, []);
  const reasons = outcomes.flatMap(({ reason }) => reason ?? []);
  assert.deepEqual(reasons, Array(2).fill(new PortTaken(winner.port, true)));
  return winner;
}

describe("a workspace's port", () => {
  cleanUpAfterEach();

  it('is its own among several workspaces, and the same in whatever order they open', async () => {
    const parent = scratch();
    const benches = await Promise.all(['a', 'b', 'c'].map((name) => Bench.start({}, path.join(parent, name))));
    const ports = benches.map(({ port }) => port);
    assert.equal(new Set(ports.filter((port) => port >= 20_000 && port < 30_000)).size, 3);
    const token = await benches[0].pair();
    assert.equal(errorOf(await benches[1].call('/mcp', { token, body: {} })), '401 unauthorized');
    for (const bench of benches) await bench.app.close();
    assert.deepEqual(await listRememberedPorts(path.join(parent, 'new')), new Set(ports));
    for (const bench of benches.toReversed()) await bench.start();
    assert.deepEqual(
      benches.map(({ port }) => port),
      ports,
    );
  });

  it('is held by one window on the same workspace, and the other writes nothing', async () => {
    const first = await Bench.start();
    await first.pair();
    const files = first.files();
    const second = new Bench(first.folder);
    await assert.rejects(second.start(), new PortTaken(first.port, true));
    await assert.rejects(second.start({ newPort: true }), new PortTaken(first.port, true));
    assert.deepEqual(first.files(), files);
    await first.app.close();
    await second.start();
    assert.deepEqual([second.port, second.app.connections().length], [first.port, 1]);
  });

  it('goes to one of several windows that start at the same moment: first, again, and for a new port', async () => {
    const folder = path.join(scratch(), 'workspace');
    const ports = [];
    for (const options of [{}, {}, { newPort: true }, {}]) {
      const winner = await race(folder, options);
      ports.push(winner.port);
      await winner.app.close();
    }
    assert.deepEqual(ports, [ports[0], ports[0], ports[2], ports[2]]);
    assert.notEqual(ports[0], ports[2]);
    assert.deepEqual(fs.readdirSync(folder).sort(), ['port-1.json', 'port-2.json']);
  });

  it('is said to be taken by another program, which is not contacted, and can be given up', async () => {
    const bench = await Bench.start({ timing: { portWaitMs: 0 } });
    const session = await bench.byHand();
    const id = await bench.send(session.id);
    const { port } = bench;
    await bench.app.close();
    let contacts = 0;
    const program = net.createServer(() => contacts++).listen(port, '127.0.0.1');
    atEnd(() => program.close());
    await once(program, 'listening');
    await assert.rejects(bench.start(), new PortTaken(port, false));

    await bench.start({ newPort: true });
    assert.notEqual(bench.port, port);
    assert.deepEqual([contacts, bench.app.connections()], [0, []]);
    assert.deepEqual(bench.message(id).ending, { type: 'gone', reason: 'disconnected' });
  });

  it('never answers a paired agent with 401 while it starts', async () => {
    const bench = await Bench.start();
    const session = await bench.byHand();
    await Promise.all([...'abcdefgh'].map(() => bench.send(session.id)));
    await bench.app.close();
    let isStarting = true;
    const starting = bench.start().finally(() => (isStarting = false));
    let answer;
    while (!answer && isStarting) answer = await session.register().catch(() => undefined);
    await starting;
    assert.equal((answer ?? (await session.register())).status, 200);
  });

  it('is remembered when the app is turned off, which revokes every agent', async () => {
    const bench = new Bench();
    assert.equal(await isSetUp(bench.folder), false);
    const { port } = await bench.start();
    await bench.app.close();
    assert.equal(await isSetUp(bench.folder), true);
    await bench.start();
    const session = await bench.byHand();
    const held = session.poll({ state: 'busy' });
    await bench.untilState('busy');
    await bench.app.turnOff();
    assert.equal(errorOf(await held), '401 unauthorized');
    assert.equal(await isSetUp(bench.folder), false);
    await bench.start();
    assert.deepEqual([bench.port, bench.app.connections(), await isSetUp(bench.folder)], [port, [], true]);
  });

  it('is chosen anew, with a report, when its record is damaged', async () => {
    const bench = await Bench.start();
    await bench.app.close();
    fs.writeFileSync(path.join(bench.folder, 'port-1.json'), '{');
    assert.equal(await isSetUp(bench.folder), true);
    await bench.start();
    await bench.reload();
    assert.equal(bench.problems.length, 1);
    assert.match(bench.problems[0], /port-1.json is damaged, and is kept/);
    assert.equal(bench.files()['port-1.json'], '{');
  });
});
