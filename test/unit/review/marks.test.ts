import assert from 'node:assert/strict';
import path from 'node:path';
import { describeProgress } from '../../../src/features/review/text.ts';
import { readPatch } from '../../support/reading.ts';
import { cleanEnv, scratch } from '../../support/scratch.ts';
import { span, text, times } from '../../support/text.ts';
import { Branch, changed, numbered, Opened, twins } from './branch.ts';

const base = numbered(60);
const version = (lines) => ({ 'a.txt': changed(base, lines) });
const branch = (lines) => Branch.of({ 'a.txt': [base, changed(base, lines)] });
const progress = async (repo, ...rest) => (await repo.open(...rest)).progress();

async function allRead(repo) {
  await (await repo.open()).mark();
  return repo;
}

describe('read marks', () => {
  it('outlast a reload, and go when unmarked', async () => {
    const repo = branch({ 10: 'one', 30: 'two' });
    const first = await (await repo.open()).mark('+one');
    assert.deepEqual(await progress(repo), { read: ['+one'], unread: ['+two'] });
    assert.equal(describeProgress(await first.store.load()), '1 of 2 read');
    await (await repo.open()).mark('+one', false);
    assert.deepEqual((await first.progress()).read, []);
  });

  it('outlast a rebase that shifts the lines and edits all around them', async () => {
    const repo = await allRead(branch({ 10: 'one', 30: 'two' }));
    repo.rebaseOver(version({ 1: 'heading\n more\n more', 8: ' above', 12: ' below', 28: null }));
    assert.deepEqual(await progress(repo), { read: ['+one', '+two'], unread: [] });
  });

  it('hold for hunks that a rebase joins only if both were read', async () => {
    const repo = branch({ 10: 'one', 20: 'two', 40: 'three', 50: 'four' });
    await (await repo.open()).mark((_, index) => index !== 2);
    repo.rebaseOver(version(Object.fromEntries([12, 14, 16, 18, 42, 44, 46, 48].map((line) => [line, null]))));
    assert.deepEqual(await progress(repo), { read: ['+two'], unread: ['+four'] });
  });

  it('hold for both parts of a hunk that a rebase splits, and each can be unmarked', async () => {
    const repo = await allRead(branch({ 10: 'one', 14: 'two' }));
    repo.rebaseOver(version({ 12: times(9, (index) => `between${index}`).join('\n') }));
    const opened = await repo.open();
    assert.deepEqual((await opened.progress()).read, ['+one', '+two']);
    await opened.mark('+one', false);
    assert.deepEqual(await progress(repo), { read: ['+two'], unread: ['+one'] });
  });

  for (const [name, lines, unread] of [
    ['is amended', { 10: 'one', 13: 'other' }, '+other'],
    ['gains a block', { 10: 'one', 13: 'two', 16: 'more' }, '+more'],
    ['loses a block', { 10: 'one' }, '+one'],
    ['changes only in spacing', { 10: 'one', 13: 'two ' }, '+two'],
  ]) {
    it(`clear when the hunk ${name}, and no other`, async () => {
      const repo = await allRead(branch({ 10: 'one', 13: 'two', 40: 'far' }));
      repo.amend(version({ ...lines, 40: 'far' }));
      assert.deepEqual(await progress(repo), { read: ['+far'], unread: [unread] });
    });
  }

  it('clear when only folded lines change', async () => {
    const source = (...names) =>
      text(
        'import os',
        names.map((name) => `import ${name}`),
        '',
        names.length ? 'print(re, json, os)' : 'print(os)',
      );
    const repo = await allRead(Branch.of({ 'a.py': [source(), source('re')] }));
    repo.amend({ 'a.py': source('re', 'json') });
    const opened = await repo.open();
    assert.deepEqual(opened.reading.hidden(), ['+import re', '+import json']);
    assert.deepEqual((await opened.progress()).read, []);
  });

  it('do not follow the same lines to another place or file', async () => {
    const repo = await allRead(Branch.of({ 'a.txt': [twins(3), twins(3, [0])], 'b.txt': [twins(3), twins(3)] }));
    repo.amend({ 'a.txt': twins(3, [1]), 'b.txt': twins(3, [0]) });
    assert.deepEqual((await progress(repo)).read, []);
  });

  describe('on identical hunks', () => {
    const file = (edited, top = '') => ({ 'a.txt': top + twins(4, edited) });
    for (const [name, before, after, expected] of [
      ['are one each', [0, 1], [0, 1], [true, false]],
      ['do not pass to the one that is left', [0, 1], [1], [false]],
      ['stay when the other goes', [0, 1], [0], [true]],
      ['stay when a third comes above', [1, 2], [0, 1, 2], [false, true, false]],
      ['do not pass along when one goes and a third comes', [0, 1], [1, 2], [false, false]],
      ['do not follow a lone one to its like', [0], [2], [false]],
    ]) {
      it(`${name}, rebased or not`, async () => {
        const repo = Branch.of({ 'a.txt': [twins(4), twins(4, before)] });
        await (await repo.open()).mark((_, index) => index === 0);
        const flags = async () => {
          const { items, read } = await (await repo.open(undefined, { depth: 'none' })).store.load();
          return items.map((item) => read.has(item));
        };
        repo.amend(file(after));
        assert.deepEqual(await flags(), expected);
        repo.rebaseOver(file([], numbered(9)));
        assert.deepEqual(await flags(), expected);
      });
    }

    it('do not pass from one commit to the next', async () => {
      const repo = Branch.of({ 'a.txt': [twins(3), twins(3, [0])] });
      await (await repo.open('HEAD')).mark();
      repo.commit({ 'a.txt': twins(3, [0, 2]) });
      assert.deepEqual((await progress(repo, 'HEAD')).read, []);
    });

    it('can be set in a series that makes one change twice', async () => {
      const patch = (from, to) =>
        text(
          'diff --git a/a b/a',
          `index ${from}..${to} 100644`,
          '--- a/a',
          '+++ b/a',
          '@@ -1 +1 @@',
          `-${from}`,
          `+${to}`,
        );
      const reading = await readPatch(
        patch('aaaaaaa', 'bbbbbbb') + patch('bbbbbbb', 'aaaaaaa') + patch('aaaaaaa', 'bbbbbbb'),
        { depth: 'none' },
      );
      const opened = new Opened(reading, { gitPath: 'git', env: cleanEnv() });
      await opened.mark((_, index) => index === 2);
      assert.deepEqual(await opened.progress(), { read: ['+bbbbbbb'], unread: ['+bbbbbbb', '+aaaaaaa'] });
    });
  });

  it('clear when a file becomes executable, and can be set on that alone', async () => {
    const repo = await allRead(Branch.of({ 'a.txt': [base, changed(base, { 9: 'one' })], 'b.txt': ['b\n', 'b\n'] }));
    repo.chmod('a.txt', '+x');
    repo.chmod('b.txt', '+x');
    assert.deepEqual(await progress(repo), { read: [], unread: ['+one', 'b.txt'] });
    assert.deepEqual((await progress(await allRead(repo))).unread, []);
  });

  it('hold for a rename through a rebase, and clear with an edit or another name', async () => {
    const repo = await allRead(Branch.of({ 'a.txt': [base, null], 'b.txt': [null, base] }));
    repo.rebaseOver(version({ 5: 'main' }));
    assert.deepEqual(await progress(repo), { read: ['b.txt'], unread: [] });
    repo.amend({ 'b.txt': null, 'c.txt': changed(base, { 5: 'main' }) });
    assert.deepEqual(await progress(repo), { read: [], unread: ['c.txt'] });
    repo.amend({ 'c.txt': null, 'b.txt': changed(base, { 5: 'main', 30: 'one' }) });
    assert.deepEqual(await progress(repo), { read: ['b.txt'], unread: ['+one'] });
  });

  it('hold for a binary file until its bytes change', async () => {
    const repo = await allRead(Branch.of({ 'a.bin': ['\0a', '\0b'], 'b.bin': [null, '\0c'] }));
    repo.rebaseOver({ 'other.txt': 'other\n' });
    repo.amend({ 'b.bin': '\0d' });
    assert.deepEqual(await progress(repo), { read: ['a.bin'], unread: ['b.bin'] });
  });

  it('clear when the binary file that took the place of a link changes', async () => {
    const repo = Branch.of({ a: ['target', 'target'] });
    const blob = repo.git('rev-parse', 'HEAD:a').trim();
    repo.git('update-index', '--cacheinfo', `120000,${blob},a`);
    repo.git('commit', '-q', '-m', 'Link');
    repo.git('branch', '-f', 'main');
    repo.git('rm', '-q', '--cached', 'a');
    repo.commit({ a: '\0one' });
    assert.deepEqual((await progress(await allRead(repo))).unread, []);
    repo.amend({ a: '\0two' });
    assert.deepEqual((await progress(repo)).read, []);
  });

  it('tell line ends, a final newline and bytes that are not UTF-8 apart', async () => {
    const bytes = (byte) => Buffer.from([0x61, byte, 0x0a]);
    const files = { crlf: ['a\r\n', 'b\r\n'], end: ['a\n', 'c'], latin: ['a\n', bytes(0xe9)] };
    const repo = await allRead(Branch.of(files));
    assert.equal((await progress(repo)).read.length, 3);
    repo.amend({ crlf: 'b\n', end: 'c\n', latin: bytes(0xe8) });
    assert.deepEqual((await progress(repo)).read, []);
  });

  it('count a hunk that an outline rule or a plan folded, but not one that a mechanical rule did', async () => {
    const gone = text(
      'def unused(a):',
      times(12, (index) => `    a = step${index}(a, ${'x'.repeat(index + 1)})`),
    );
    const repo = Branch.of({
      'a.txt': [base, changed(base, { 30: '  line 30\n  one\n  two' })],
      'blank.py': ['a = 1\nb = 2\n', 'a = 1\n\nb = 2\n'],
      'gone.py': [gone, null],
    });
    const counted = async (options) => {
      const { reading, store } = await repo.open(undefined, options);
      const { items } = await store.load();
      return [items.length, items.map(({ hunk }) => reading.whole.shownInHunk(hunk)).sort()];
    };
    assert.equal((await counted({ depth: 'none' }))[0], 3);
    assert.deepEqual(await counted({ depth: 'mechanical' }), [2, [13, 2]]);
    const [items, shown] = await counted({});
    assert.deepEqual([items, shown.includes(13)], [2, false]);
    const line = (await repo.open()).reading.whole.diff.lines.indexOf('+  one') + 1;
    const plan = { remove: [span(line, line + 1)] };
    assert.deepEqual(await counted({ depth: 'mechanical', plan }), [2, [0, 13]]);
  });

  it('carry from uncommitted work to the branch that commits it', async () => {
    const repo = branch({ 10: 'one\nmore' });
    repo.write({ ...version({ 10: 'one\nmore', 30: 'two' }), 'new.txt': 'fresh\n' });
    await (await repo.open({ kind: 'worktree' })).mark();
    repo.commit({});
    assert.deepEqual(await progress(repo), { read: ['+two', '+fresh'], unread: ['+more'] });
  });

  it('go by context when git no longer has the old file', async () => {
    const repo = branch({ 10: 'one' });
    repo.write(version({ 10: 'one', 30: 'two' }));
    await (await repo.open({ kind: 'worktree' })).mark();
    repo.amend();
    repo.git('reflog', 'expire', '--expire=now', '--all');
    repo.git('prune');
    assert.deepEqual(await progress(repo), { read: ['+two'], unread: ['+one'] });
  });

  it('belong to one piece of work, in all its worktrees', async () => {
    const repo = await allRead(branch({ 10: 'one' }));
    repo.git('checkout', '-q', '-b', 'other');
    repo.commit({ 'more.txt': 'more\n' });
    assert.deepEqual((await progress(repo)).read, []);
    const worktree = new Branch(path.join(scratch(), 'tree'));
    repo.git('worktree', 'add', '-q', worktree.folder, 'topic');
    assert.deepEqual((await progress(worktree)).read, ['+one']);
  });
});
