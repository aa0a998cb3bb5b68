import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { abridgeCommand } from '../../support/command.ts';
import { cleanEnv } from '../../support/scratch.ts';
import { Branch, changed, numbered } from './branch.ts';

const base = numbered(60);

function start() {
  const repo = Branch.of({ 'a.txt': [base, changed(base, { 10: 'one', 20: null })], 'lib/caller.txt': [base, base] });
  const env = cleanEnv();
  const run = (...args) => abridgeCommand([...args, '--json'], { cwd: repo.folder, env }).json;
  const comment = (at, ...more) => run('comment', '--at', at, '--message', 'Look', ...more);
  const places = (...selection) => run('comments', ...selection).threads.map(({ state, lines }) => [state, lines?.[0]]);
  return { repo, run, comment, places, env };
}

describe('a comment outside the diff', () => {
  it('goes on any line of either tree, quotes it and follows it', () => {
    const { repo, comment, places, env } = start();
    const { thread } = comment('lib/caller.txt:41-42');
    assert.deepEqual([thread.state, thread.original.quote], ['outside', ['   line 41', '   line 42']]);
    assert.equal(comment('a.txt:50', '--side', 'old').thread.state, 'outside');
    const below = { cwd: repo.path('lib'), env };
    const { json } = abridgeCommand(['comment', '--at', 'caller.txt', '--message', 'All of it', '--json'], below);
    assert.equal(json.thread.path, 'lib/caller.txt');
    repo.rebaseOver({ 'lib/caller.txt': `top\n${base}` });
    assert.deepEqual(places(), [
      ['outside', 50],
      ['outside', 42],
      ['outside', undefined],
    ]);
    repo.commit({ 'lib/caller.txt': `top\n${changed(base, { 41: 'mended' })}` });
    assert.deepEqual(
      places()
        .map(([state]) => state)
        .sort(),
      ['current', 'outdated', 'outside'],
    );
  });

  it('is refused where there is no such line', () => {
    const { comment } = start();
    assert.match(comment('lib/caller.txt:61').message, /has 60 lines/);
    assert.match(comment('lib/none.txt:1').message, /no file "lib\/none.txt" after this change/);
    assert.match(comment('lib').message, /no file "lib"/);
  });
});

describe('a comment in another view of its branch', () => {
  it('is not outdated on a removed line until the line is back', () => {
    const { repo, comment, places } = start();
    comment('a.txt:20', '--side', 'old');
    repo.write({ 'a.txt': changed(base, { 10: 'one', 20: null, 50: 'more' }) });
    assert.deepEqual(places('--worktree'), [['outside', undefined]]);
    repo.write({ 'a.txt': changed(base, { 10: 'one' }) });
    assert.deepEqual(places('--worktree'), [['outdated', undefined]]);
  });

  it('is on uncommitted work only while that is uncommitted', () => {
    const { repo, comment, places } = start();
    repo.write({ 'c.txt': 'first try\nkept line\n' });
    comment('c.txt:1', '--worktree');
    assert.deepEqual(places(), [['uncommitted', undefined]]);
    repo.commit({});
    assert.deepEqual(places(), [['current', 1]]);
    repo.commit({ 'c.txt': 'second try\nkept line\n' });
    assert.deepEqual(places(), [['outdated', undefined]]);
    repo.write({ 'c.txt': 'third try\nkept line\n' });
    assert.deepEqual(places(), [['outdated', undefined]]);
  });
});

describe('what is new since the last look', () => {
  it('keeps an unread hunk on show through two looks, and brings none back for its comment', () => {
    const { repo, run, comment } = start();
    run();
    run('mark', '--at', 'a.txt:10');
    comment('a.txt:10');
    for (const lines of [{ 40: 'two' }, { 40: 'two', 55: 'three' }]) {
      run();
      repo.commit({ 'a.txt': changed(base, { 10: 'one', 20: null, ...lines }) });
    }
    const { text, since } = run('--since-last');
    assert.deepEqual(
      since.changes.map(({ state }) => state),
      ['unread', 'unread', 'new'],
    );
    assert.deepEqual(text.match(/^[-+].*|● new$/gm), [
      '-  line 20',
      '-  line 40',
      '+two',
      '● new',
      '-  line 55',
      '+three',
    ]);
  });

  it("is not used up by a program's run", () => {
    const { repo, run, env } = start();
    const print = (...args) => abridgeCommand(args, { cwd: repo.folder, env }).stdout;
    print();
    repo.commit({ 'c.txt': 'news\n' });
    run();
    assert.match(print('--since-last'), /^\+news$/m);
    assert.equal(run('--since-last').text, '');
  });
});

describe('reviews that 0.1.0 stored', () => {
  it('are told apart for each detached HEAD, and follow a branch that was renamed since', () => {
    const repo = Branch.init({ 'a.txt': base });
    const [first, second] = ['first', 'second'].map((name) => {
      repo.git('checkout', '-q', '--detach', 'main');
      return repo.commit({ [`${name}.txt`]: `${name}\n` }, name);
    });
    repo.git('checkout', '-qb', 'topic', 'main');
    repo.commit({ 'third.txt': 'third\n' }, 'third');
    fs.cpSync(path.join(import.meta.dirname, '../../fixtures/names-v1'), repo.path('.git/abridge'), {
      recursive: true,
    });
    repo.git('branch', '-m', 'renamed');
    for (const [revision, name] of [
      [first, 'first'],
      [second, 'second'],
      ['renamed', 'third'],
    ]) {
      repo.git('checkout', '-q', revision);
      const { threads, progress } = abridgeCommand(['status', '--json'], { cwd: repo.folder }).json;
      assert.deepEqual([threads.map(({ comments }) => comments[0].body), progress.read], [[`On ${name}`], 1]);
    }
  });
});
