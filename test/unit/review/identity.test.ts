import assert from 'node:assert/strict';
import path from 'node:path';
import { setBase } from '../../../src/features/snapshot/history.ts';
import { explainStaleness, fixSelectionBranch } from '../../../src/features/snapshot/staleness.ts';
import { abridgeCommand } from '../../support/command.ts';
import { host, readRepo } from '../../support/reading.ts';
import { cleanEnv, scratch } from '../../support/scratch.ts';
import { Branch, changed, numbered } from './branch.ts';

const base = numbered(60);
const version = (lines) => ({ 'a.txt': changed(base, lines) });
const WORKTREE = { kind: 'worktree' };

function onMain() {
  return new Branch(Branch.init({ 'a.txt': base, 'b.txt': base }).folder);
}

async function review(repo, selection, row = '+one', body = 'Why?') {
  const opened = await repo.open(selection);
  await opened.mark();
  await opened.comment(row, { body });
  return opened;
}

async function reviewed() {
  const repo = Branch.of({ 'a.txt': [base, changed(base, { 10: 'one', 40: 'two' })], 'b.txt': [base, base] });
  await review(repo);
  return repo;
}

async function stateOf(repo, selection) {
  const opened = await repo.open(selection);
  const { read, threads } = await opened.store.load();
  const offered = opened.reading.scope.offers.filter((offer) => offer.selection.continues).length;
  return { read: read.size, comments: threads.map(({ comments }) => comments[0].body), offered };
}
const KEPT = { read: 2, comments: ['Why?'], offered: 0 };
const EMPTY = { read: 0, comments: [], offered: 0 };

describe('a review follows its work', () => {
  const moves = {
    'a rename': (repo) => repo.git('branch', '-m', 'feature/other'),
    'two renames and a reworded amend': (repo) => {
      repo.git('branch', '-m', 'second');
      repo.git('commit', '-q', '--amend', '-m', 'Other words');
      repo.git('branch', '-m', 'third');
    },
    'a squash by reset': (repo) => {
      repo.git('reset', '-q', '--soft', 'main');
      repo.commit({}, 'Squashed');
    },
    'a new branch in place of the old one': (repo) => {
      repo.git('checkout', '-qb', 'next-try');
      repo.git('branch', '-qD', 'topic');
      repo.commit({ 'c.txt': '' }, 'More');
    },
    'a detached HEAD at its tip': (repo) => repo.git('checkout', '-q', '--detach'),
  };
  for (const [name, move] of Object.entries(moves)) {
    it(`through ${name}`, async () => {
      const repo = await reviewed();
      move(repo);
      assert.deepEqual(await stateOf(repo), KEPT);
    });
  }

  it('through an amend that rewrites every line and the message', async () => {
    const repo = await reviewed();
    repo.write({ 'a.txt': base, 'b.txt': 'quite else\n' });
    repo.git('commit', '-qa', '--amend', '-m', 'Another way');
    assert.deepEqual(await stateOf(repo), { ...KEPT, read: 0 });
  });

  it('through a reset and a new commit of the same line', async () => {
    const repo = Branch.of({ 'a.txt': [base, changed(base, { 10: 'one' })] });
    await review(repo);
    repo.git('reset', '-q', '--soft', 'HEAD~');
    repo.commit(version({ 10: 'mended' }), 'Mended');
    assert.deepEqual(await stateOf(repo), { ...KEPT, read: 0 });
  });

  it('from a remote branch to its checkout and back, and through a force-push', async () => {
    const server = Branch.of({ 'a.txt': [base, changed(base, { 10: 'one', 40: 'two' })] });
    server.git('checkout', '-q', 'main');
    const repo = new Branch(server.clone().folder);
    await review(repo, 'origin/topic');
    repo.git('checkout', '-q', 'topic');
    await (await repo.open()).comment('+two', { body: 'And this?' });
    server.git('checkout', '-q', 'topic');
    server.rebaseOver({ 'z.txt': 'z\n' });
    repo.git('fetch', '-q');
    assert.deepEqual(await stateOf(repo, 'origin/topic'), { ...KEPT, comments: ['Why?', 'And this?'] });
  });

  it('from uncommitted work on main to a new branch, and leaves main clean for the next', async () => {
    const repo = onMain();
    repo.write(version({ 10: 'one', 40: 'two' }));
    await review(repo, WORKTREE);
    repo.git('checkout', '-qb', 'first');
    repo.commit({});
    repo.git('checkout', '-q', 'main');
    repo.write(version({ 20: 'three' }));
    assert.deepEqual((await stateOf(repo, WORKTREE)).comments, []);
    await review(repo, WORKTREE, '+three', 'Second');
    repo.git('checkout', '-qb', 'second');
    repo.commit({}, 'Second');
    assert.deepEqual(await stateOf(repo), { read: 1, comments: ['Second'], offered: 0 });
    assert.deepEqual(await stateOf(repo, 'first'), KEPT);
  });

  it('while uncommitted work on main is rewritten, stashed and committed there', async () => {
    const repo = onMain();
    repo.write(version({ 10: 'one' }));
    await review(repo, WORKTREE);
    repo.write(version({ 10: 'other' }));
    repo.git('stash', '-q');
    repo.git('stash', 'pop', '-q');
    assert.deepEqual((await stateOf(repo, WORKTREE)).comments, ['Why?']);
    repo.commit({});
    assert.deepEqual((await stateOf(repo, 'HEAD')).comments, ['Why?']);
  });

  it('on a detached HEAD that another tool rewrites, with no log', async () => {
    const repo = onMain();
    repo.git('config', 'core.logAllRefUpdates', 'false');
    repo.git('checkout', '-q', '--detach');
    repo.git('reflog', 'expire', '--expire=now', '--all');
    repo.commit(version({ 10: 'one', 40: 'two' }));
    await review(repo);
    repo.git('commit', '-q', '--amend', '-m', 'Described');
    repo.git('reflog', 'expire', '--expire=now', '--all');
    assert.deepEqual(await stateOf(repo), KEPT);
  });

  it('so that Refresh and a chosen base outlast a rename', async () => {
    const repo = await reviewed();
    repo.git('branch', 'release', 'main');
    await setBase(repo.folder, { branch: 'topic', base: 'release' }, host);
    for (const selection of [{ kind: 'branch' }, { kind: 'revision', spec: 'topic' }]) {
      const { capture } = await readRepo(repo, selection);
      repo.git('branch', '-m', 'topic', 'renamed');
      assert.equal(await explainStaleness(capture, selection, host), undefined);
      const { scope } = await readRepo(repo, fixSelectionBranch(selection, capture.scope));
      assert.deepEqual([scope.title, scope.base.label], ['renamed', 'release']);
      repo.git('branch', '-m', 'renamed', 'topic');
    }
  });
});

describe('a review stays apart from', () => {
  for (const [how, commands] of Object.entries({
    'deleted and made again': [
      ['checkout', '-q', 'main'],
      ['branch', '-qD', 'topic'],
      ['checkout', '-qb', 'topic'],
    ],
    'reset by checkout -B': [['checkout', '-qB', 'topic', 'main']],
    'reset to main': [['reset', '-q', '--hard', 'main']],
  })) {
    it(`other work on a branch that was ${how}`, async () => {
      const repo = await reviewed();
      for (const command of commands) repo.git(...command);
      repo.commit({ 'b.txt': changed(base, { 5: 'else' }) });
      assert.deepEqual(await stateOf(repo), EMPTY);
    });
  }

  it('another detached HEAD, even one from the same unmerged commit', async () => {
    const repo = onMain();
    repo.git('checkout', '-q', '--detach');
    const parent = repo.commit({ 'c.txt': numbered(30) }, 'Shared');
    const first = repo.commit(version({ 10: 'one' }), 'First');
    await review(repo);
    repo.git('checkout', '-q', parent);
    repo.commit({ 'b.txt': changed(base, { 5: 'else' }) }, 'Second');
    assert.deepEqual((await stateOf(repo)).comments, []);
    repo.git('checkout', '-q', 'main');
    repo.git('checkout', '-q', '--detach');
    repo.commit({ 'd.txt': 'new\n' }, 'Third');
    assert.deepEqual(await stateOf(repo), EMPTY);
    repo.git('checkout', '-q', first);
    assert.deepEqual((await stateOf(repo)).comments, ['Why?']);
  });

  it('the next task on main, though it is in the same file', async () => {
    const repo = onMain();
    repo.write(version({ 10: 'one' }));
    await review(repo, WORKTREE);
    repo.commit({});
    repo.write(version({ 10: 'one', 50: 'next' }));
    assert.deepEqual(await stateOf(repo, WORKTREE), { ...EMPTY, offered: 1 });
  });

  it('the layer above it, though the two began at one commit and it was renamed', async () => {
    const repo = Branch.of({ 'a.txt': [base, changed(base, { 10: 'one', 40: 'two' })] });
    repo.git('checkout', '-qb', 'upper');
    await repo.open();
    await review(repo, 'topic');
    const shared = await repo.open();
    await shared.store.reply((await shared.threads())[0].id, 'Because');
    repo.git('branch', '-m', 'topic', 'lower');
    repo.commit({ 'c.txt': 'upper\n' }, 'Upper');
    await (await repo.open()).comment('+upper', { body: 'Above' });
    assert.deepEqual((await stateOf(repo)).comments, ['Above']);
    assert.deepEqual(await stateOf(repo, 'lower'), KEPT);
    assert.equal((await (await repo.open('lower')).threads())[0].comments.length, 2);
  });

  it('the same uncommitted edit in another worktree', async () => {
    const repo = onMain();
    const [one, other] = ['one', 'other'].map((name) => {
      const tree = new Branch(path.join(scratch(), name));
      repo.git('worktree', 'add', '-qb', name, tree.folder);
      tree.write(version({ 10: 'one' }));
      return tree;
    });
    await review(one, WORKTREE);
    assert.deepEqual(await stateOf(other, WORKTREE), { ...EMPTY, offered: 1 });
  });

  it('a wide range that holds its merged lines', async () => {
    const repo = await reviewed();
    repo.git('tag', 'v1', 'main');
    repo.git('checkout', '-q', 'main');
    repo.git('merge', '-q', 'topic');
    repo.git('branch', '-qD', 'topic');
    repo.git('checkout', '-qb', 'later');
    repo.commit({ 'c.txt': 'new\n' }, 'Later');
    assert.deepEqual(await stateOf(repo, { kind: 'branch', base: 'v1' }), EMPTY);
  });

  it('a branch that grew out of it, which is offered it and can take it', async () => {
    const repo = await reviewed();
    repo.git('checkout', '-qb', 'on-top');
    repo.commit({ 'c.txt': 'new\n' }, 'On top');
    assert.deepEqual(await stateOf(repo), { ...EMPTY, offered: 1 });
    const run = (...args) => abridgeCommand(args, { cwd: repo.folder, env: cleanEnv() });
    const [, id] = /^Continue the review of topic: abridge --continue (\w+)$/m.exec(run().stderr);
    assert.match(run('--continue', 'abcd').stderr, /No earlier review has the id abcd/);
    assert.equal(run('--continue', id).status, 0);
    assert.deepEqual(await stateOf(repo), KEPT);
  });
});

describe('lines stay read', () => {
  const unread = async (repo, selection) => (await (await repo.open(selection)).progress()).unread;

  it('when their file is renamed, and only the rename is left to read', async () => {
    const repo = await reviewed();
    for (const [from, to] of [
      ['a.txt', 'moved.txt'],
      ['moved.txt', 'again.txt'],
    ]) {
      repo.git('mv', from, to);
      repo.commit({}, 'Rename');
      assert.deepEqual(await unread(repo), [to]);
      await (await repo.open()).mark();
    }
    repo.git('mv', 'again.txt', 'a.txt');
    repo.commit({}, 'Back');
    assert.deepEqual(await unread(repo), []);
  });

  it('when a new file is renamed, but not in a copy of it', async () => {
    const repo = Branch.of({ 'a.txt': [base, base], 'new.txt': [null, 'fresh\n'] });
    await (await repo.open()).mark();
    repo.git('mv', 'new.txt', 'newer.txt');
    repo.commit({}, 'Rename');
    assert.deepEqual(await unread(repo), []);
    repo.commit({ 'copy.txt': 'fresh\n' });
    assert.equal((await unread(repo)).length, 2);
  });

  for (const [name, versions] of Object.entries({
    'a file that the branch adds': [null, 'a\nb\n', 'a\nb\nc\n', 'a\nB\nc\n'],
    'lines that the branch has changed': [
      base,
      ...[{ 10: 'one' }, { 10: 'one', 11: 'two' }, { 10: 'won', 11: 'two' }].map((lines) => changed(base, lines)),
    ],
  })) {
    it(`once uncommitted work on ${name} is committed, if the rest was read`, async () => {
      for (const isRestRead of [true, false]) {
        const repo = Branch.of({ 'f.txt': versions.slice(0, 2), 'b.txt': [base, base] });
        if (isRestRead) await (await repo.open()).mark();
        for (const text of versions.slice(2)) {
          repo.write({ 'f.txt': text });
          await (await repo.open(WORKTREE)).mark();
          repo.commit({});
          assert.equal((await unread(repo)).length, isRestRead ? 0 : 1);
        }
        await (await repo.open()).mark(undefined, false);
        assert.equal((await unread(repo)).length, 1);
      }
    });
  }

  it('but not across a step that was never read', async () => {
    const repo = Branch.of({ 'f.txt': [null, 'a\nguard\nb\n'], 'b.txt': [base, base] });
    await (await repo.open()).mark();
    repo.commit({ 'f.txt': 'a\nb\n' });
    repo.write({ 'f.txt': 'a\nb\nc\n' });
    await (await repo.open(WORKTREE)).mark();
    repo.commit({});
    assert.deepEqual(await unread(repo), ['+c']);
  });
});
