import assert from 'node:assert/strict';
import fs from 'node:fs';
import { findWhatMoved } from '../../../src/features/snapshot/staleness.ts';
import { host, readPatch, readRepo } from '../../support/reading.ts';
import { Branch } from './branch.ts';

const branch = () => Branch.of({ a: ['a\n', 'b\n'] });
const revision = (spec) => ({ kind: 'revision', spec });

function contentsOf(repo) {
  const files = fs
    .readdirSync(repo.folder, { recursive: true })
    .filter((name) => fs.statSync(repo.path(name)).isFile());
  return new Map(files.map((name) => [name, fs.readFileSync(repo.path(name), 'latin1')]));
}

describe('what has moved since a capture', () => {
  const selections = {
    branch: { kind: 'branch' },
    withWork: { kind: 'branch', include: 'worktree' },
    staged: { kind: 'staged' },
    worktree: { kind: 'worktree' },
    last: revision('HEAD'),
    range: revision('main..topic'),
    fromMergeBase: revision('main...topic'),
  };
  const heads = { branch: 'head', last: 'head', range: 'head', fromMergeBase: 'head' };
  let repo, captures;

  before(async () => {
    repo = branch();
    const all = { ...selections, fixed: revision(repo.git('rev-parse', 'HEAD').trim()) };
    captures = [];
    for (const [name, selection] of Object.entries(all))
      captures.push([name, selection, (await readRepo(repo, selection)).capture]);
    repo.git('tag', 'start');
    repo.git('tag', 'base', 'main');
  });

  afterEach(() => {
    repo.git('reset', '-q', '--hard', 'start');
    repo.git('clean', '-qf');
    repo.git('branch', '-f', 'main', 'base');
  });

  const stage = () => {
    repo.write({ a: 'c\n' });
    repo.git('add', 'a');
  };
  for (const [name, move, expected] of [
    ['nothing, after a save of the same text', () => repo.write({ a: 'b\n' }), {}],
    ['the files, after a new one', () => repo.write({ fresh: 'c\n' }), { withWork: 'files', worktree: 'files' }],
    ['the files, after staging', stage, { withWork: 'files', staged: 'files', worktree: 'files' }],
    [
      'the head, after a commit',
      () => repo.commit({ a: 'c\n' }),
      { ...heads, withWork: 'files', staged: 'files', worktree: 'files' },
    ],
    [
      'only a range that starts there, when main goes its own way',
      () => repo.moveMain({ b: 'b\n' }),
      { range: 'base' },
    ],
    [
      'the base, when main takes the branch in',
      () => repo.git('branch', '-f', 'main', 'topic'),
      { branch: 'base', withWork: 'base', range: 'base', fromMergeBase: 'base' },
    ],
  ]) {
    it(`is ${name}, and the repository is left as found`, async () => {
      move();
      const before = contentsOf(repo);
      const moved = await Promise.all(
        captures.map(async ([key, selection, capture]) => [key, await findWhatMoved(capture, selection, host)]),
      );
      assert.deepEqual(Object.fromEntries(moved.filter(([, what]) => what)), expected);
      assert.deepEqual(contentsOf(repo), before);
    });
  }

  it('is the files, when a conflict is settled for our side', async () => {
    const merging = branch();
    merging.moveMain({ a: 'c\n' });
    assert.throws(() => merging.git('merge', 'main'));
    const { capture } = await readRepo(merging, selections.staged);
    assert.equal(await findWhatMoved(capture, selections.staged, host), undefined);
    merging.git('checkout', '--ours', 'a');
    merging.git('add', 'a');
    assert.equal(await findWhatMoved(capture, selections.staged, host), 'files');
  });

  it('is nothing for a patch', async () => {
    const { capture } = await readPatch(repo.git('diff', 'main'));
    assert.equal(await findWhatMoved(capture, selections.branch, host), undefined);
  });
});
