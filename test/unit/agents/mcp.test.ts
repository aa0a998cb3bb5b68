import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { cli, root } from '../../../scripts/lib/project.mjs';
import { toContribution, TOOLS } from '../../../src/features/agents/tools/index.ts';
import { loadSnapshot } from '../../../src/features/snapshot/snapshot-store.ts';
import { abridgeCommand } from '../../support/command.ts';
import { closeClients, mcpClient, overStdio } from '../../support/mcp-client.ts';
import { Repo } from '../../support/repository.ts';
import { ReviewedBranch } from '../../support/reviewed-branch.ts';
import { cleanEnv, scratch } from '../../support/scratch.ts';
import { text, times } from '../../support/text.ts';

async function served(repo, ...flags) {
  const options = { cwd: repo.folder, env: cleanEnv() };
  const run = (...args) => abridgeCommand(args, options);
  return { run, ...(await mcpClient(overStdio(options, ...flags))) };
}
const numberOf = (packet, words) =>
  Number(
    packet
      .split('\n')
      .find((row) => row.includes(words))
      .split('|')[0],
  );

describe('abridge mcp', () => {
  afterEach(closeClients);

  it('gives a client pages that rebuild the diff, from the snapshot and not the branch', async () => {
    const files = Object.fromEntries(
      Array.from({ length: 60 }, (_, index) => [`notes/${index}.txt`, [`old ${index}\n`, `new ${index}\n`]]),
    );
    const long = text(times(3000, (index) => `línea ${index * 7919}`));
    const repo = Repo.withBranch({
      ...files,
      'long.txt': [null, long],
      'latin.txt': [null, Buffer.from('caf\xe9\n', 'latin1')],
    });
    const { attempt, pages, call } = await served(repo);
    assert.ok(Buffer.byteLength((await attempt('inventory')).text) <= 4096);
    const listed = await pages('inventory', { kinds: ['file', 'envelope'] });
    const snapshot = listed[0].snapshot.id;
    const { bytes } = (await loadSnapshot(snapshot, undefined, { ABRIDGE_HOME: repo.path('.git/abridge') })).snapshot;
    repo.commit({ 'long.txt': 'gone\n' });

    const parts = [];
    for (const { id } of listed.flatMap(({ entries }) => entries)) {
      for (const page of await pages('evidence', { snapshot, id })) parts.push(Buffer.from(page.text, page.encoding));
    }
    assert.ok(listed.length > 1 && parts.length > 62);
    assert.deepEqual(Buffer.concat(parts), bytes);
    await assert.rejects(call('inventory', { kinds: ['file', 'envelope'], cursor: listed[0].next }), {
      code: 'source_changed',
    });

    const looked = await pages('look', { snapshot });
    assert.ok(
      looked.length > 1 &&
        looked
          .map((page) => page.text)
          .join('')
          .includes(long.replace(/^(?=.)/gm, '+')),
    );
    assert.deepEqual((await call('read_file', { snapshot, path: 'notes/3.txt', tree: 'before' })).lines, ['1: old 3']);
    assert.deepEqual((await call('search', { snapshot, text: 'new 59' })).lines, ['notes/59.txt:1: new 59']);
  });

  it('takes a plan as a proposal, which folds nothing', async () => {
    const repo = new ReviewedBranch();
    const { call, run } = await served(repo);
    const packet = await call('packet');
    assert.match(packet.text, /`propose_plan`/);
    const [snapshot, line] = [packet.snapshot.id, numberOf(packet.text, 'apple = weigh')];
    const faulty = { fold: [{ start_line: 0, end_line: 2 }], replace: [{ line, old: 'weigh', new: 'guess' }] };
    await assert.rejects(
      call('propose_plan', { snapshot, plan: faulty }),
      ({ code, faults }) => code === 'invalid_plan' && faults.length === 2,
    );

    const half = await call('check_plan', { snapshot, plan: { fold: [{ start_line: line, end_line: line }] } });
    assert.deepEqual([half.proposal, half.lines.folded, half.putBack[0].diffLines], [null, 0, [[line, line]]]);
    await assert.rejects(call('propose_plan', { snapshot, plan: {} }), /folds nothing/);
    assert.ok(!fs.existsSync(repo.path('.git/abridge/proposals')));

    const plan = { fold: [{ start_line: line - 1, end_line: line, reason: 'routine' }] };
    for (let round = 0; round < 12; round++)
      assert.equal((await call('propose_plan', { snapshot, plan })).lines.folded, 2);
    assert.equal(fs.readdirSync(repo.path('.git/abridge/proposals', snapshot)).length, 10);
    assert.match(run().stdout, /^\+ +apple = weigh/m);
  });

  it('lets a client read comments and reply under its name, but not mark, resolve or reopen', async () => {
    const repo = new ReviewedBranch();
    const { client, call, run } = await served(repo);
    const { shortId } = run('comment', '--at', 'app/two.py:6', '--message', 'Why not?', '--json').json.thread;
    const { threads, snapshot } = await call('comments');
    assert.deepEqual(
      [threads[0].comments[0].body, threads[0].original.quote],
      ['Why not?', ['+    cedar = not order.paid']],
    );
    assert.match(
      (await call('evidence', { snapshot: snapshot.id, id: threads[0].evidence })).text,
      /cedar = not order/,
    );

    run('comment', '--resolve', shortId);
    const { thread } = await call('reply', { comment: shortId, message: 'It is unpaid.' });
    assert.deepEqual([thread.resolved, thread.comments.map(({ agent }) => agent)], [true, [null, 'test-agent']]);
    run('comment', '--reopen', shortId);
    assert.match(run('comments').stdout, /`Agent test-agent`:\n\n> It is unpaid\./);
    assert.match(run('status').stdout, /> Agent test-agent: It is unpaid\./);
    assert.match(run('--html').stdout, /Agent test-agent<\/span><p>It is unpaid/);

    const { tools } = await client.listTools();
    const writing = tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);
    assert.deepEqual(writing, ['propose_plan', 'reply']);
    await assert.rejects(call('reply', { comment: shortId, message: 'Done', resolve: true }), {
      code: 'invalid_request',
    });
    assert.equal(run('status', '--json').json.progress.read, 0);
  });

  it('pages comments by whole threads', async () => {
    const { pages, run } = await served(new ReviewedBranch());
    for (const letter of 'abc') run('comment', '--message', letter.repeat(20_000));
    const all = await pages('comments');
    assert.deepEqual(
      all.map(({ threads }) => threads.map(({ comments }) => comments[0].body[0])),
      [['a'], ['b'], ['c']],
    );
  });

  it('lets no tool give away a line of a withheld file', async () => {
    const keys = (last) =>
      text(
        'TOKEN=hunter2',
        times(8, (index) => ` ${index}`),
        last,
      );
    const repo = Repo.withBranch({
      '.env': [keys('A=hunter2'), keys('A=hunter2b')],
      'private/plan.txt': [null, 'hunter2\n'],
      'open.txt': ['a\n', 'b\n'],
    });
    const { attempt, call, run } = await served(repo, '--never-send', repo.path('private'));
    const { shortId } = run('comment', '--at', 'private/plan.txt:1', '--message', 'Remove it.', '--json').json.thread;
    const {
      snapshot: { id: snapshot },
      entries,
    } = await call('inventory');
    const guess = (old) => ({ snapshot, plan: { replace: [{ line: entries[0].diffLines[1], old, new: '...' }] } });
    const answers = await Promise.all([
      attempt('inventory', { kinds: ['file', 'hunk', 'omission', 'move'] }),
      ...entries.map(({ id }) => attempt('evidence', { snapshot, id })),
      ...['look', 'packet', 'comments'].map((tool) => attempt(tool)),
      attempt('reply', { comment: shortId, message: 'Done.' }),
      attempt('read_file', { snapshot, path: 'private/plan.txt' }),
      attempt('search', { snapshot, text: 'hunter' }),
    ]);
    for (const answer of answers) assert.doesNotMatch(answer.text, /hunter2/);
    assert.deepEqual(
      entries.filter(({ kind }) => kind === 'file').map(({ withheld }) => !!withheld),
      [true, false, true],
    );
    assert.match((await call('look')).text, /\.env: .*withheld[^]*^\+b$/m);
    const [right, wrong] = await Promise.all(['hunter2', 'other'].map((old) => attempt('check_plan', guess(old))));
    assert.deepEqual([right.isError, right.json.faults], [true, wrong.json.faults]);
  });

  it('serves the repositories that it is given, and refuses what it cannot tell apart', async () => {
    const [first, second] = [new ReviewedBranch(), Repo.withBranch({ 'only.txt': ['a\n', 'b\n'] })];
    const { call } = await served({ folder: scratch() }, '--folder', first.folder, '--folder', second.folder);
    assert.equal((await call('inventory')).totals.files, 4);
    const snapshot = (await call('inventory', { repository: path.basename(second.folder) })).snapshot.id;
    assert.match((await call('evidence', { snapshot, id: 'f:0' })).text, /only\.txt/);
    second.write({ 'new.txt': 'c\n' });
    const uncommitted = (kind) => call('inventory', { repository: second.folder, uncommitted: kind });
    assert.deepEqual(
      (await Promise.all(['include', 'only', 'staged'].map(uncommitted))).map(({ totals }) => totals.files),
      [2, 1, 0],
    );
    for (const input of [
      { repository: scratch() },
      { branch: 'main' },
      { snapshot, revision: 'HEAD' },
      { uncommitted: 'only', base: 'main' },
      { revision: '--output=x' },
    ]) {
      await assert.rejects(call('inventory', input), { code: 'invalid_request' });
    }
  });

  it('starts outside a repository, and ends when its input does', async () => {
    const options = { cwd: scratch(), env: cleanEnv() };
    const { call } = await mcpClient(overStdio(options));
    assert.ok((await call('capabilities')).operations.some(({ name }) => name === 'mcp'));
    await assert.rejects(call('inventory'), /repository/);
    const { status, stdout } = spawnSync(process.execPath, [cli, 'mcp'], {
      ...options,
      input: 'not json\n',
      encoding: 'utf8',
    });
    assert.deepEqual([status, stdout], [0, '']);
  });
});

describe('the tools', () => {
  const contributions = TOOLS.map(toContribution);

  it('are listed for the editor as they are; "npm run manifest" renews that', () => {
    const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
    assert.deepEqual(manifest.contributes.languageModelTools, contributions);
  });

  it('survive being merged into one tool, as a connector does', () => {
    const parameters = new Map();
    for (const [name, schema] of contributions.flatMap(({ inputSchema }) => Object.entries(inputSchema.properties))) {
      assert.deepEqual(schema, parameters.get(name) ?? schema, name);
      parameters.set(name, schema);
    }
    assert.ok(!parameters.has('action') && !JSON.stringify(contributions).includes('$ref'));
    const openings = TOOLS.map(({ name, description }) => `${name}: ${description.split('. ')[0]}`);
    assert.ok(openings.every(({ length }) => length <= 160) && openings.join('\n').length <= 2048);
  });
});
