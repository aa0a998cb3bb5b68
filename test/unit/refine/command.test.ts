import assert from 'node:assert/strict';
import fs from 'node:fs';
import { parseCommandLine } from '../../../src/hosts/cli/program.ts';
import { runCommand, startCommand } from '../../support/command.ts';
import { eventually } from '../../support/eventually.ts';
import { refusal } from '../../support/reading.ts';
import {
  added,
  assertUsable,
  branchOf,
  exceptFor,
  filesUnder,
  refiners,
  SMALL_CONTEXT,
  statesOf,
} from '../../support/refining.ts';
import { cleanEnv, scratch } from '../../support/scratch.ts';
import { planFor, standInModel, submit } from '../../support/stand-in-model.ts';

describe('the command with a model', () => {
  const start = refiners();
  let repo;
  before(() => (repo = branchOf(['a.ts', 'b.ts'], added({ 'notes.txt': 'unsent words\n' }))));

  async function setUp(backend, script?) {
    const refiner = await start(script);
    const { server, home } = refiner;
    const env = cleanEnv({
      ABRIDGE_HOME: home,
      ANTHROPIC_API_KEY: server.key,
      OPENAI_API_KEY: server.key,
      ANTHROPIC_BASE_URL: server.endpoint('anthropic'),
      OPENAI_BASE_URL: server.endpoint('openai'),
    });
    const options = { cwd: repo.folder, env };
    const flags = [
      ...['topic', '--backend', backend, '--model', 'a-model', '--endpoint', server.endpoint(backend)],
      ...['--context-tokens', String(SMALL_CONTEXT), '--never-send', 'notes.txt'],
    ];
    return { refiner, server, env, flags, options, run: (...args) => runCommand(args, options) };
  }

  for (const backend of ['anthropic', 'openai']) {
    /** Until a.ts has its plan in the store, and b.ts is in flight. */
    async function halfway() {
      const parts = await setUp(
        backend,
        exceptFor('b.ts', () => ({ fault: 'stall' })),
      );
      const { refiner, server, flags, options } = parts;
      const { child, ended } = startCommand([...flags, '--json', '--max-calls', '3'], options);
      try {
        await eventually(() => {
          const [id] = fs.readdirSync(refiner.stored('runs'));
          assert.deepEqual([server.requests.length, server.open], [2, 1]);
          assert.match(fs.readFileSync(refiner.stored('runs', id, 'run.json'), 'utf8'), /"accepted"/);
        });
      } catch (error) {
        child.kill('SIGKILL');
        throw error;
      }
      refiner.script = standInModel;
      return { ...parts, child, ended };
    }

    it(`prints what it has on SIGINT, and closes its request to ${backend}`, async () => {
      const { server, child, ended } = await halfway();
      child.kill('SIGINT');
      const { status, json } = await ended;
      assert.deepEqual([status, json.receipt.outcome, statesOf(json)], [130, 'cancelled', ['accepted', 'unfinished']]);
      assert.deepEqual([json.receipt.usage.attempts, server.violations], [server.requests.length, []]);
      assertUsable(json);
      await eventually(() => assert.equal(server.open, 0));
    });

    it(`lists, replays and resumes a run of ${backend} that was killed`, async () => {
      const { server, child, ended, flags, run } = await halfway();
      child.kill('SIGKILL');
      await ended;
      const [runs, replayed] = await Promise.all([run('runs', '--json'), run('replay', '--json')]);
      const { usage, model } = replayed.json.receipt;
      assert.deepEqual([runs.json.runs[0].state, runs.json.runs[0].usage.attempts], ['cancelled', 2]);
      assert.deepEqual([replayed.status, statesOf(replayed.json)], [3, ['accepted', 'unfinished']]);
      assert.deepEqual([usage.attempts, usage.basis], [server.requests.length, 'estimated']);
      assertUsable(replayed.json);

      const { status, json } = await run(...flags, '--resume', '--no-cache', '--json');
      const { resumes, budget } = json.receipt.model;
      assert.deepEqual([status, resumes, json.receipt.usage.attempts], [0, model.run, 1]);
      assert.deepEqual([budget.limits.calls, budget.spent.calls, server.requests.length], [3, 3, 3]);
      assert.deepEqual(server.violations, []);
    });

    it(`exits 3 when ${backend} repeats the key in a 401, and neither prints nor stores it`, async () => {
      const { refiner, server, env, flags, run } = await setUp(backend, () => ({
        status: 401,
        message: `Incorrect API key provided: ${server.key}`,
      }));
      const { status, stdout, stderr } = await run(...flags);
      assert.equal(status, 3);
      assert.match(stderr, /Partial: [^]*Check the key[^]*--resume/);
      assert.match(stdout, /^=== a\.ts/);
      const stored = [refiner.home, env.HOME].flatMap(filesUnder).map((file) => fs.readFileSync(file, 'latin1'));
      assert.ok(stored.some((text) => text.includes('auth_unconfirmed')));
      for (const text of [stdout, stderr, ...stored]) assert.ok(!text.includes(server.key));
    });
  }

  it("forecasts, runs, replays and forgets, and escapes the model's words", async () => {
    const words = '\x1b]0;owned\x07\n+forged();';
    const { server, flags, run } = await setUp('anthropic', ({ brief }) =>
      submit({ fold: planFor(brief).fold.map((range) => ({ ...range, reason: words })), summary: words }),
    );
    const forecast = await run('plan', ...flags);
    assert.deepEqual([forecast.status, server.requests.length], [0, 0]);
    assert.match(forecast.stdout, /Nothing was sent\.\np1 a\.ts[^]*Never sent .*notes\.txt[^]*in 2 calls/);

    const first = await run(...flags, '--question', 'Is it safe?');
    assert.deepEqual([first.status, server.requests.length], [0, 2]);
    assert.match(first.stderr, /Your question: Is it safe\?\nThe model's summary, unchecked:/);
    assert.ok(!(first.stdout + first.stderr).includes('\x1b') && !first.stdout.includes('\n+forged'));
    assert.ok(server.requests.every(({ raw }) => raw.includes('Is it safe?') && !raw.includes('unsent words')));

    const [, id] = /^Run (\S+),/m.exec(first.stderr);
    assert.equal((await run('replay', id)).stdout, first.stdout);
    assert.equal((await run('forget', id)).status, 0);
    const gone = await run('replay', id, '--json');
    assert.deepEqual([gone.status, gone.json.code], [2, 'invalid_request']);
  });

  it('withholds a path that is given from the working folder, or in full', async () => {
    const names = ['app/conf/prod.txt', 'ops/hosts.txt', 'ops/users.txt'];
    const nested = branchOf(['a.ts'], added(Object.fromEntries(names.map((name) => [name, `${name}\n`]))));
    const { flags, env } = await setUp('anthropic');
    const paths = ['conf/prod.txt', '../ops/hosts.txt', nested.path('ops', 'users.txt')];
    const args = ['plan', ...flags, ...paths.flatMap((path) => ['--never-send', path]), '--json'];
    const { json } = await runCommand(args, { cwd: nested.path('app'), env });
    assert.deepEqual(
      json.withheld.map(({ path }) => path),
      names,
    );
  });

  it('chooses no backend for a key that is set', async () => {
    const { server, run } = await setUp('anthropic');
    const { status, json } = await run('topic', '--json');
    assert.deepEqual([status, json.receipt.model, server.requests], [0, undefined, []]);
  });

  it('refuses a backend that it cannot use, before it reads or sends anything', async () => {
    const { server, flags } = await setUp('anthropic');
    const endpoint = server.endpoint('openai');
    const cases = [
      [flags, 'auth_unconfirmed', /ANTHROPIC_API_KEY is not set/],
      [['--backend', 'vscode', '--endpoint', endpoint], 'capability_unavailable', /only in the editor/],
      [['--backend', 'openai', '--endpoint', endpoint], 'invalid_request', /no default model/],
      [[...flags, '--endpoint', endpoint.replace('//', '//me:hunter2@')], 'invalid_request', /user name or password/],
    ];
    const cwd = scratch();
    await Promise.all(
      cases.map(async ([args, code, message]) => {
        const { status, json, stdout, stderr } = await runCommand([...args, '--json'], { cwd });
        assert.deepEqual([status, json.code], [2, code]);
        assert.match(json.message, message);
        assert.doesNotMatch(stdout + stderr, /hunter2/);
      }),
    );
    assert.deepEqual(server.requests, []);
  });

  it('refuses bad flags by name', () => {
    const values = {
      '--backend': ['other'],
      '--max-calls': ['-1', '1.5', 'many', ''],
      '--max-seconds': ['0', 'Infinity'],
      '--max-tokens': ['1e99'],
      '--context-tokens': ['100'],
      '--question': [' ', 'x'.repeat(2001)],
      '--never-send': [''],
      '--plan': ['plan.json'],
    };
    const assertRefused = (args, message) =>
      assert.throws(() => parseCommandLine(args), refusal('invalid_request', new RegExp(message)), args.join(' '));
    for (const [flag, bad] of Object.entries(values)) {
      for (const value of bad) assertRefused(['--backend', 'openai', flag, value], flag);
    }
    for (const args of [['--resume'], ['--no-cache'], ['--model', 'm']])
      assertRefused(args, `${args[0]} needs --backend`);
    assertRefused(['forget'], 'run');
  });
});
