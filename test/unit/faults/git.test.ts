import assert from 'node:assert/strict';
import fs from 'node:fs';
import { listAudits } from '../../../src/features/audit/store.ts';
import { listRuns } from '../../../src/features/refine/runs.ts';
import { abridgeCommand } from '../../support/command.ts';
import { host, readRepo } from '../../support/reading.ts';
import { Repo } from '../../support/repository.ts';
import { cleanEnv, scratch } from '../../support/scratch.ts';
import { text } from '../../support/text.ts';
import { wrappedGit } from './wrapped-git.ts';

const WORKTREE = { kind: 'worktree' };

describe('a git that cannot be used', () => {
  let repo;
  before(() => (repo = Repo.withBranch({ a: ['1\n', '2\n'] })));

  const faults = {
    missing: [() => `${scratch()}/git`, /Install git/],
    'too old': [() => wrappedGit('[ "$1" = version ] && exec echo git version 2.20.1'), /2\.32 or later/],
    'distrustful of the owner': [() => wrappedGit('export GIT_TEST_ASSUME_DIFFERENT_OWNER=1'), /safe\.directory/],
  };
  for (const [fault, [gitPath, message]] of Object.entries(faults)) {
    it(`is named when it is ${fault}, and not taken for an empty store`, async () => {
      const faulty = { ...host, gitPath: gitPath() };
      await assert.rejects(readRepo(repo, undefined, { host: faulty }), { name: 'Refusal', message });
      await assert.rejects(listRuns(repo.folder, faulty), { name: 'Refusal', message });
      await assert.rejects(listAudits(repo.folder, faulty), { name: 'Refusal', message });
      assert.deepEqual((await listRuns(scratch(), faulty)).runs, []);
      assert.ok(!fs.existsSync(repo.path('.git/abridge')));
    });
  }

  it('makes the command exit with 2', () => {
    const env = cleanEnv({ PATH: scratch() });
    const { status, json } = abridgeCommand(['comment', '--message', 'Why?', '--json'], { cwd: repo.folder, env });
    assert.deepEqual([status, json.code], [2, 'capability_unavailable']);
  });
});

describe('objects that are pruned after a capture', () => {
  it('are reported, and hide nothing that the base had kept on show', async () => {
    const repo = Repo.withBranch({
      '.gitattributes': ['vendor/** -linguist-vendored\n', 'vendor/** -linguist-vendored\n'],
      'vendor/ours.txt': [text('one', 'two words', '(3)'), text('4 + 4', '[five]', 'six, seven')],
    });
    const before = await readRepo(repo);
    assert.equal(before.shown.length, 6);
    repo.git('checkout', '-q', '--orphan', 'other');
    repo.commit({ '.gitattributes': null, 'vendor/ours.txt': null });
    repo.git('branch', '-D', 'main', 'topic');
    repo.git('reflog', 'expire', '--expire=now', '--all');
    repo.git('prune', '--expire=now');
    const after = await readRepo(repo, { kind: 'stored', id: before.capture.snapshot.id });
    assert.deepEqual([after.shown, after.codes], [before.shown, ['objects_pruned']]);
  });

  it('give no reading if they go before the comparison', async () => {
    const repo = Repo.withBranch({ a: ['1\n', '2\n'] });
    fs.rmSync(repo.path('.git/objects', repo.git('rev-parse', 'HEAD:a').trim().replace(/^../, '$&/')));
    await assert.rejects(readRepo(repo), /git diff-tree failed/);
  });
});

describe('a partial clone that lacks the attributes of the base', () => {
  it('folds nothing as generated, and does not keep that result', async () => {
    const origin = Repo.init({
      'third_party/.gitattributes': 'ours/** -linguist-vendored\n',
      'third_party/modules.txt': '',
      'third_party/ours/auth.py': 'allow(user.is_admin)\n',
      'third_party/theirs/data.txt': 'old\n',
    });
    origin.git('checkout', '-q', '-b', 'topic');
    origin.commit({
      'third_party/ours/auth.py': 'allow(True)\n'.repeat(50),
      'third_party/theirs/data.txt': 'new\n'.repeat(2500),
    });
    origin.git('checkout', '-q', 'main');
    origin.commit({ 'third_party/.gitattributes': 'ours/** -linguist-vendored\n*.png binary\n' });
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const clone = origin.clone('--filter=blob:none');
    const read = async () => {
      const { shown, codes, hidden } = await readRepo(clone, { kind: 'revision', spec: 'origin/topic' });
      return [shown.includes('+allow(True)'), codes, hidden('generated').length];
    };
    assert.deepEqual(await read(), [true, ['attributes_unread'], 0]);
    clone.git('show', 'main~1:third_party/.gitattributes');
    assert.deepEqual(await read(), [true, [], 2501]);
  });
});

describe('a rebase in progress', () => {
  for (const backend of ['--merge', '--apply']) {
    it(`makes the branch's reading partial, with ${backend}, and can still be continued`, async () => {
      const repo = Repo.withBranch({ a: ['1\n', '2\n'] });
      repo.commit({ later: 'to come\n' });
      repo.git('checkout', '-q', 'main');
      repo.commit({ a: '3\n' });
      assert.throws(() => repo.git('rebase', backend, 'main', 'topic'), /could not apply|Failed to merge/);

      for (const selection of [{ kind: 'branch' }, 'main...HEAD']) {
        const { receipt } = await readRepo(repo, selection);
        assert.equal(receipt.outcome, 'partial');
        assert.match(receipt.diagnostics.find(({ code }) => code === 'rebasing').message, /rebase of topic/);
      }
      assert.deepEqual((await readRepo(repo, WORKTREE)).codes, ['conflicted']);
      const named = await readRepo(repo, 'topic');
      assert.deepEqual([named.paths, named.receipt.outcome], [['a', 'later'], 'complete']);

      repo.write({ a: '4\n' });
      repo.git('add', 'a');
      repo.git('-c', 'core.editor=true', 'rebase', '--continue');
      assert.deepEqual((await readRepo(repo)).codes, []);
    });
  }
});

describe('files that change during a capture', () => {
  /** Git has read `a` and listed the folder by the time that it runs `script` for `b.slow`. */
  function changing(script) {
    const repo = Repo.init({ '.gitattributes': '*.slow filter=slow\n', a: 'a0\n', z: 'z0\n' });
    repo.git('config', 'filter.slow.clean', `${script}; cat`);
    repo.write({ a: 'a1\n', 'b.slow': 'b\n', y: 'y1\n' });
    return repo;
  }
  const once = (script) => `[ -e .git/once ] || { touch .git/once; ${script}; }`;

  it('are read again, so that the snapshot is of one moment', async () => {
    const { shown, codes } = await readRepo(changing(once('echo a2 > a; echo c2 > c; echo y2 > y')), WORKTREE);
    assert.deepEqual([shown.toSorted(), codes], [['+a2', '+b', '+c2', '+y2', '-a0'], []]);
  });

  it('may vanish', async () => {
    const { paths, codes } = await readRepo(changing(once('rm y')), WORKTREE);
    assert.deepEqual([paths.toSorted(), codes], [['a', 'b.slow'], []]);
  });

  it('make the reading partial if they never settle', async () => {
    const { receipt } = await readRepo(changing('echo more >> a'), WORKTREE);
    assert.equal(receipt.outcome, 'partial');
    assert.match(receipt.diagnostics[0].message, /kept changing.*: a\./);
  });
});
