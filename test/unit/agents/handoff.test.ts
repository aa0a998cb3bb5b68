import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../../scripts/lib/project.mjs';
import { abridge, bookmarkSchema, createBookmark, reopen } from '../../../src/features/abridge/abridge.ts';
import { buildHandoffMessage, extractThreadReply, recordHandoff } from '../../../src/features/agents/handoff.ts';
import { openProposals } from '../../../src/features/reading/proposals.ts';
import { buildThreads } from '../../../src/features/review/comments.ts';
import { openReview, writeComment } from '../../../src/features/review/reviewing.ts';
import { abridgeCommand } from '../../support/command.ts';
import { host } from '../../support/reading.ts';
import { ReviewedBranch } from '../../support/reviewed-branch.ts';
import { scratch, scratchFile } from '../../support/scratch.ts';

const read = (repo) => abridge({ folder: repo.folder, selection: { kind: 'branch' } }, host);
const runIn = (cwd, ...args) => abridgeCommand(args, { cwd, env: host.env });

async function sent(neverSend = []) {
  const repo = new ReviewedBranch();
  const review = await openReview(await read(repo), host);
  const on = (file, message) =>
    writeComment(review, { kind: 'open', message, at: { path: file, lines: { start: 6, end: 6 } } });
  const threads = [await on('app/two.py', 'Why not?'), await on('lib/three.py', 'Why zero?')];
  await on('app/one.py', 'A note to myself.');
  const id = await recordHandoff(review.reading, { threads, neverSend }, host);
  return { repo, id, threads, run: (...args) => runIn(repo.folder, ...args) };
}

describe('a hand-off', () => {
  it('gives the comments that were sent, as the reviewer saw them, from any worktree and after any change', async () => {
    const { repo, id, threads } = await sent(['lib']);
    repo.rebase();
    repo.amend({ cedar: 'True' });
    fs.rmSync(repo.path('.git/abridge/snapshots'), { recursive: true });
    const other = path.join(scratch(), 'other');
    repo.git('worktree', 'add', '-q', other, 'main');
    const { stdout, status } = runIn(other, 'comments', '--handoff', id);
    assert.equal(status, 0);
    assert.match(stdout, /app\/two\.py:6[^]*\+ +cedar = not order\.paid[^]*Why not\?[^]*Why zero\?/);
    assert.doesNotMatch(stdout, /myself|order\.sizes/);

    runIn(other, 'comment', '--handoff', id, '--reply', threads[0].id, '--as', 'helper', '--message', 'Changed.');
    assert.match(runIn(repo.folder, 'comments').stdout, /`Agent helper`:\n\n> Changed\./);
  });

  it('is answered, and a file commented on, with no file analysed', async () => {
    const { repo, id, threads, run } = await sent();
    assert.equal(run('comment', '--handoff', id, '--reply', threads[0].id, '--message', 'Done.').status, 0);
    assert.equal(run('comment', '--at', 'app/two.py', '--message', 'Split this.').status, 0);
    assert.equal(fs.existsSync(repo.path('.git/abridge/derived')), false);
    run('status');
    assert.equal(fs.existsSync(repo.path('.git/abridge/derived')), true);
  });

  it('refuses what it cannot serve', async () => {
    const { repo, id, threads, run } = await sent();
    const codeOf = (...args) => run(...args, '--json').json.code;
    assert.equal(codeOf('comments', '--handoff', '../x'), 'invalid_request');
    assert.equal(codeOf('comments', 'main', '--handoff', id), 'invalid_request');
    assert.equal(codeOf('comment', '--handoff', id, '--resolve', threads[0].id), 'invalid_request');
    assert.equal(codeOf('comment', '--as', 'helper', '--resolve', threads[0].id), 'invalid_request');
    assert.equal(codeOf('comments', '--handoff', 'ho_000000000000'), 'artifact_invalid');
    fs.writeFileSync(repo.path('.git/abridge/handoffs', `${id}.json`), '{');
    assert.match(run('comments', '--handoff', id).stderr, /is damaged/);
  });

  it('and a proposal open from a store of the first format', async () => {
    const repo = new ReviewedBranch();
    const reading = await read(repo);
    fs.cpSync(path.join(root, 'test/fixtures/handoff-v1'), repo.path('.git/abridge'), { recursive: true });
    const [name] = fs.readdirSync(repo.path('.git/abridge/handoffs'));
    const { threads } = runIn(repo.folder, 'comments', '--handoff', path.parse(name).name, '--json').json;
    const words = threads.flatMap(({ comments }) =>
      comments.map(({ agent, body, cutShort }) => [agent, body, cutShort]),
    );
    assert.deepEqual(words, [
      [null, 'Why not?', null],
      ['Claude Code', 'Because', 'stopped'],
    ]);
    const [proposal] = (await openProposals(reading.capture, host.env).read()).values.values();
    const { receipt } = await reopen({ ...createBookmark(reading), proposal }, host);
    assert.equal(receipt.lines.shown, reading.receipt.lines.shown - 2);
  });
});

describe('the message to an agent', () => {
  const thread = (id, ...comments) => ({ id, comments, topic: { path: 'planted.txt', quote: ['planted'] } });
  const own = (body) => ({ body, inEditor: true });

  it("holds only ids and the reviewer's own unanswered words", () => {
    const message = buildHandoffMessage('ho_1', [
      thread('1-aaaaaaaa', own('answered'), { body: 'planted', agent: 'x' }, { body: 'planted' }, own('/again')),
      thread('2-bbbbbbbb', { body: 'planted' }),
    ]);
    assert.match(message, /^I have 2 review comments[^]*--handoff ho_1[^]*Comment aaaaaaaa:\n\/again$/);
    assert.doesNotMatch(message, /planted|answered/);
  });

  it('leaves out a comment from the command that was then edited, and keeps an edited one from the editor', () => {
    const written = { at: 0, thread: '1-aaaaaaaa' };
    const threads = buildThreads([
      { ...written, kind: 'open', topic: { path: null, lines: null, quote: [], snapshot: '' }, body: 'plantd' },
      { ...written, kind: 'edit', comment: written.thread, body: 'planted', inEditor: true },
      { ...written, kind: 'reply', comment: 'r', body: 'mien', inEditor: true },
      { ...written, kind: 'edit', comment: 'r', body: 'mine' },
    ]);
    assert.match(buildHandoffMessage('ho_1', threads), /Comment aaaaaaaa:\nmine$/);
  });

  it('leaves words that do not fit to be fetched', () => {
    const message = buildHandoffMessage(
      'ho_1',
      ['a', 'b', 'c'].map((letter) => thread(letter, own(letter.repeat(25_000)))),
    );
    assert.ok(message.length < 65_536 && message.includes('3 review comments') && message.includes('bbb'));
  });
});

describe('a reply to several comments', () => {
  const threads = ['1-aaaaaaaa', '2-bbbbbbbb', '3-cccccccc'];
  const parts = (reply, ending) => threads.map((id) => extractThreadReply(id, threads, { reply, ending }));

  it('is shared out by its headings, and loses nothing', () => {
    const reply = 'Looking.\n## Comment `bbbbbbbb`\nSee comment aaaaaaaa.\n**Comment aaaaaaaa:** done';
    const [first, second] = ['Looking.\n**Comment aaaaaaaa:** done', '## Comment `bbbbbbbb`\nSee comment aaaaaaaa.'];
    assert.deepEqual(parts(reply), [first, second, '']);
    assert.deepEqual(parts(reply, {}), [first, second, reply]);
  });

  it('goes whole to each when it has no headings', () => {
    assert.deepEqual(parts('All done.', {}), ['All done.', 'All done.', 'All done.']);
  });
});

describe('a proposed plan', () => {
  it('folds only once it is applied, says whose it is, and leaves its hunk to be read', async () => {
    const repo = new ReviewedBranch();
    const reading = await read(repo);
    const line = reading.whole.diff.lines.findIndex((each) => each.includes('apple = weigh')) + 1;
    const plan = scratchFile('plan.json', JSON.stringify({ remove: [{ start_line: line - 1, end_line: line }] }));
    const { stdout } = runIn(
      repo.folder,
      'propose',
      '--snapshot',
      reading.capture.snapshot.id,
      '--plan',
      plan,
      '--as',
      'helper',
    );
    assert.match(stdout, /folds 2 changed lines/);
    assert.equal((await read(repo)).receipt.lines.shown, reading.receipt.lines.shown);

    const [proposal] = (await openProposals(reading.capture, host.env).read()).values.values();
    const applied = await reopen({ ...createBookmark(reading), proposal }, host);
    const again = await reopen(bookmarkSchema.parse(JSON.parse(JSON.stringify(createBookmark(applied)))), host);
    assert.equal(again.receipt.lines.shown, reading.receipt.lines.shown - 2);
    assert.match(again.receipt.diagnostics[0].message, /the agent helper proposed/);
    assert.equal((await openReview(again, host)).state.items.length, 6);
  });
});
