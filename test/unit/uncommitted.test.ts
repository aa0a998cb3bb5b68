import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createBookmark, reopen } from '../../src/features/abridge/abridge.ts';
import { readCapturedFile } from '../../src/features/snapshot/trees.ts';
import { host, readRepo } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';

const [STAGED, WORKTREE] = [{ kind: 'staged' }, { kind: 'worktree' }];

function busyRepo() {
  const repo = Repo.withBranch({
    '.gitignore': ['*.log\n', '*.log\n'],
    committed: [null, 'c\n'],
    edited: ['1\n', '1\n'],
  });
  repo.write({ edited: '2\n', staged: 's\n' });
  repo.git('add', '-A');
  repo.write({ edited: '3\n', 'new/untracked': 'u\n', 'noise.log': 'n\n' });
  return repo;
}

function filesOf(repo) {
  const names = fs.readdirSync(repo.folder, { recursive: true }).filter((name) => !/^\.git.abridge/.test(name));
  return names
    .sort()
    .map((name) => [name, fs.statSync(repo.path(name)).isFile() && fs.readFileSync(repo.path(name), 'hex')]);
}

describe('uncommitted work', () => {
  it('is selected as staged, as the working tree, or with its branch', async () => {
    const repo = busyRepo();
    assert.deepEqual((await readRepo(repo, STAGED)).shown, ['-1', '+2', '+s']);
    assert.deepEqual((await readRepo(repo, WORKTREE)).shown, ['-1', '+3', '+u', '+s']);
    assert.deepEqual((await readRepo(repo, { kind: 'branch', include: 'worktree' })).shown, [
      '+c',
      '-1',
      '+3',
      '+u',
      '+s',
    ]);
  });

  it('is counted and offered when a branch leaves it out', async () => {
    const { scope } = await readRepo(busyRepo());
    assert.deepEqual(
      scope.notes.map((note) => note.message),
      ['Uncommitted work in 3 files is left out.'],
    );
    assert.deepEqual(scope.offers[0].selection, { kind: 'branch', include: 'worktree' });
  });

  it('is captured without touching the work tree, index, refs or objects, or running hooks', async () => {
    const repo = busyRepo();
    repo.git('config', 'core.splitIndex', 'true');
    repo.git('update-index', '--split-index');
    repo.write({ '.git/hooks/post-index-change': '#!/bin/sh\ntouch hook-ran\n' });
    fs.chmodSync(repo.path('.git/hooks/post-index-change'), 0o755);
    const before = filesOf(repo);
    for (const selection of [STAGED, WORKTREE, { kind: 'branch' }]) await readRepo(repo, selection);
    assert.deepEqual(filesOf(repo), before);
  });

  for (const [selection, content] of [
    [STAGED, '2\n'],
    [WORKTREE, '3\n'],
  ]) {
    it(`keeps its ${selection.kind} files after they are discarded and pruned`, async () => {
      const repo = busyRepo();
      const bookmark = createBookmark(await readRepo(repo, selection));
      repo.git('reset', '-q', '--hard');
      repo.git('gc', '-q', '--prune=now');
      const { capture, abridged } = await reopen(bookmark, host);
      const { bytes, whole } = await readCapturedFile(capture, abridged.files[0].file, 'new', host);
      assert.deepEqual([bytes.toString(), whole], [content, true]);
    });
  }

  it("follows the user's line-end and filter settings", async () => {
    const repo = Repo.init({ '.gitattributes': '*.up filter=upper\n', 'a.txt': 'one\ntwo\n' });
    repo.git('config', 'core.autocrlf', 'true');
    repo.git('config', 'filter.upper.clean', 'tr a-z A-Z');
    repo.write({ 'a.txt': 'one\r\n2\r\n', 'b.up': 'shout\n' });
    assert.deepEqual((await readRepo(repo, WORKTREE)).shown, ['-two', '+2', '+SHOUT']);
  });

  it('includes an edit of the same size, made in the instant the index was written', async () => {
    const repo = Repo.init({ a: 'one\n' });
    repo.git('config', 'core.trustctime', 'false');
    const backdate = (name) => fs.utimesSync(repo.path(name), 1_700_000_000, 1_700_000_000);
    backdate('a');
    repo.git('add', 'a');
    repo.write({ a: 'two\n' });
    ['a', '.git/index'].forEach(backdate);
    assert.deepEqual((await readRepo(repo, WORKTREE)).shown, ['-one', '+two']);
  });

  it('works before the first commit', async () => {
    const repo = Repo.init(null);
    repo.write({ a: 'a\n' });
    assert.deepEqual([(await readRepo(repo, STAGED)).paths, (await readRepo(repo, WORKTREE)).paths], [[], ['a']]);
  });

  it('lists unmerged paths as conflicted, and is partial', async () => {
    const repo = Repo.withBranch({ both: ['base\n', 'topic\n'] });
    repo.git('checkout', '-q', 'main');
    repo.commit({ both: 'main\n', clean: 'c\n' });
    repo.git('checkout', '-q', 'topic');
    assert.throws(() => repo.git('merge', 'main'));
    for (const selection of [STAGED, WORKTREE]) {
      const { json } = await readRepo(repo, selection);
      assert.deepEqual(Object.fromEntries(json.files.map((file) => [file.path, file.status])), {
        both: 'conflicted',
        clean: 'added',
      });
      assert.equal(json.receipt.outcome, 'partial');
    }
  });

  it('says what git could not capture or was told not to look at', async () => {
    const repo = Repo.init({ a: '1\n', trusted: '1\n' });
    repo.git('update-index', '--assume-unchanged', 'trusted');
    repo.git('init', '-q', 'nested');
    repo.write({ a: '2\n', trusted: '2\n', 'nested/file': 'x\n' });
    const { codes, paths, receipt } = await readRepo(repo, WORKTREE);
    assert.deepEqual([paths, codes, receipt.outcome], [['a'], ['paths_unexamined', 'paths_unreadable'], 'partial']);
  });

  it('says when a submodule holds work of its own', async () => {
    const repo = Repo.init();
    repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', Repo.init().folder, 'dep');
    repo.commit({});
    repo.write({ 'dep/readme.txt': 'edited\n' });
    assert.deepEqual((await readRepo(repo, WORKTREE)).codes, ['submodule_dirty']);
  });
});
