import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../../scripts/lib/project.mjs';
import { abridgeCommand } from '../../support/command.ts';
import { Repo } from '../../support/repository.ts';
import { FILES } from './realigned.ts';

function reviewWith(sample) {
  const repo = Repo.withBranch(FILES);
  fs.cpSync(path.join(root, 'test/fixtures', sample), repo.path('.git/abridge'), { recursive: true });
  const run = (...args) => abridgeCommand([...args, '--json'], { cwd: repo.folder }).json;
  const readFiles = () =>
    run('status')
      .files.flatMap(({ path, hunks }) => (hunks.every(({ read }) => read) ? path : []))
      .sort();
  return { run, readFiles };
}

describe('a stored review', () => {
  for (const sample of ['realigned-v1', 'marks-v2']) {
    it(`keeps its marks from ${sample}, which can be taken off`, () => {
      const { run, readFiles } = reviewWith(sample);
      assert.deepEqual(readFiles(), ['read.c', 'v2.xml']);
      run('mark', '--unread', '--at', 'read.c');
      assert.deepEqual(readFiles(), ['v2.xml']);
    });
  }

  it('finds no news in a change that is only aligned otherwise', () => {
    const { since } = reviewWith('realigned-v1').run('--since-last');
    const news = since.changes.filter(({ state }) => state !== 'unread');
    assert.deepEqual([since.snapshot.id.slice(0, 8), news, since.gone], ['d90a4d6c', [], []]);
  });
});
