import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setBase } from '../../src/features/snapshot/history.ts';
import { readChange, host, readRepo, refusal } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';
import { cleanEnv, scratch } from '../support/scratch.ts';

const file = (name) => ({ [name]: `${name}\n` });

/** main ← parent ← topic, with topic checked out. */
function stack(repo = Repo.init()) {
  for (const name of ['parent', 'topic']) {
    repo.git('checkout', '-q', '-b', name);
    repo.commit(file(name));
  }
  return repo;
}

async function assertBase(repo, label, paths, selection) {
  const reading = await readRepo(repo, selection);
  assert.deepEqual([reading.scope.base.label, reading.paths], [label, paths]);
  return reading;
}

describe("a branch's base", () => {
  it('is the default branch, under any usual name', async () => {
    const { scope } = await assertBase(stack(Repo.init(file('a'), 'trunk')), 'trunk', ['parent', 'topic']);
    assert.equal(scope.base.why, 'the local default branch');
  });

  it("is what the remote's HEAD names", async () => {
    const clone = stack(Repo.init(file('a'), 'stable').clone());
    clone.git('branch', '-q', '-D', 'stable');
    await assertBase(clone, 'origin/stable', ['parent', 'topic']);
  });

  it("is VS Code's merge base when that is later", async () => {
    const repo = stack();
    repo.git('config', 'branch.topic.vscode-merge-base', 'parent');
    const { scope } = await assertBase(repo, 'parent', ['topic']);
    assert.match(scope.base.why, /VS Code.*later merge base than main/);
  });

  it("is never the branch's own remote copy", async () => {
    const clone = stack().clone();
    clone.commit(file('unpushed'));
    clone.git('config', 'branch.topic.vscode-merge-base', 'origin/topic');
    await assertBase(clone, 'origin/main', ['parent', 'topic', 'unpushed']);
  });

  it('is the remembered choice, in every worktree, until that is forgotten or gone', async () => {
    const repo = stack();
    const linked = new Repo(path.join(scratch(), 'linked'));
    repo.git('worktree', 'add', '-q', linked.folder, 'main');
    await setBase(repo.folder, { branch: 'topic', base: 'parent' }, host);
    await assertBase(linked, 'parent', ['topic'], 'topic');
    await assertBase(repo, 'main', ['parent', 'topic'], { kind: 'branch', base: 'main' });

    await setBase(repo.folder, { branch: 'topic', base: null }, host);
    await assertBase(repo, 'main', ['parent', 'topic']);
    await setBase(repo.folder, { branch: 'topic', base: 'parent' }, host);
    repo.git('branch', '-q', '-D', 'parent');
    assert.deepEqual((await assertBase(repo, 'main', ['parent', 'topic'])).codes, ['base_gone']);
  });

  it('is noted when there are several merge bases', async () => {
    const repo = Repo.withBranch({ a: ['1', '2'] });
    const first = repo.git('rev-parse', 'HEAD').trim();
    repo.git('checkout', '-q', 'main');
    const second = repo.commit(file('b'));
    repo.git('merge', '-q', '--no-edit', first);
    repo.git('checkout', '-q', 'topic');
    repo.git('merge', '-q', '--no-edit', second);
    assert.deepEqual((await readRepo(repo)).codes, ['several_merge_bases']);
  });

  it('on the default branch is its remote copy, with offers when nothing is ahead', async () => {
    const clone = Repo.init().clone();
    clone.write(file('draft'));
    const { scope } = await assertBase(clone, 'origin/main', []);
    assert.deepEqual(
      scope.offers.map((offer) => offer.selection),
      [{ kind: 'worktree' }, { kind: 'revision', spec: 'HEAD' }],
    );
    clone.commit({});
    await assertBase(clone, 'origin/main', ['draft']);
  });

  it("on a fork's default branch is upstream, not the fork", async () => {
    const upstream = Repo.init();
    const fork = upstream.clone();
    fork.commit(file('pushed'));
    const clone = fork.clone();
    clone.git('remote', 'add', '-f', 'upstream', upstream.folder);
    await assertBase(clone, 'upstream/main', ['pushed']);
  });

  it('must be named where there is no default branch', () =>
    assert.rejects(readRepo(stack(Repo.init(file('a'), 'odd'))), refusal('invalid_request', /Choose a base/)));
});

describe('a revision', () => {
  const repo = stack();
  repo.git('tag', 'v1', 'parent');
  repo.git('checkout', '-q', 'main');
  repo.commit(file('later'));
  repo.git('checkout', '-q', '-b', 'merged');
  repo.git('merge', '-q', '--no-edit', 'topic');
  repo.git('tag', 'twin', 'parent');
  repo.git('branch', 'twin', 'main');
  repo.git('update-ref', 'refs/heads/--output=x', 'topic');
  repo.git('checkout', '-q', '--orphan', 'unborn');

  const meanings = {
    topic: ['parent', 'topic'],
    'topic^0': ['topic'],
    v1: ['parent'],
    'main~1': ['readme.txt'],
    'merged^0': ['parent', 'topic'],
    'main..topic': ['later', 'parent', 'topic'],
    'twin..topic': ['topic'],
    'main...topic': ['parent', 'topic'],
    '--output=x': ['parent', 'topic'],
  };
  for (const [spec, paths] of Object.entries(meanings)) {
    it(`${spec} gives ${paths}, with HEAD unborn`, async () =>
      assert.deepEqual((await readRepo(repo, spec)).paths, paths));
  }

  for (const spec of ['nope', '--all', 'main:readme.txt', 'main..nope', '']) {
    it(`"${spec}" is refused`, () =>
      assert.rejects(readRepo(repo, spec), refusal('invalid_request', /is not a branch, tag or commit/)));
  }

  it('has one id however it is spelled and wherever it is', async () => {
    const ids = await Promise.all([
      readRepo(repo, 'topic'),
      readRepo(repo, 'main~1..topic'),
      readRepo(repo.clone('-b', 'main'), 'origin/topic'),
    ]);
    assert.equal(new Set(ids.map(({ json }) => json.snapshot.id)).size, 1);
  });

  it("is refused, not shown as a root, at a shallow clone's edge", () =>
    assert.rejects(readRepo(stack().clone('--depth=1'), 'HEAD'), refusal('invalid_request', /deepen/)));
});

describe('git', () => {
  it('is not steered by inherited variables', async () => {
    const env = cleanEnv({
      GIT_DIR: Repo.init().path('.git'),
      GIT_DIFF_OPTS: '-u0',
      GIT_EXTERNAL_DIFF: 'false',
      EDITOR: 'vi',
      GIT_SSH_COMMAND: 'ssh',
    });
    assert.deepEqual((await readRepo(stack(), undefined, { host: { env } })).paths, ['parent', 'topic']);
  });

  it('is refused by name when missing or too old', async () => {
    const old = path.join(scratch(), 'old git');
    fs.writeFileSync(old, '#!/bin/sh\necho git version 2.20.1\n', { mode: 0o755 });
    await assert.rejects(
      readRepo(stack(), undefined, { host: { gitPath: old } }),
      refusal('capability_unavailable', /2\.32/),
    );
    await assert.rejects(
      readRepo(stack(), undefined, { host: { gitPath: `${old}-absent` } }),
      refusal('capability_unavailable', /Install git/),
    );
  });

  it("announces a partial clone's fetch", async () => {
    const origin = Repo.withBranch({ a: ['1\n', '2\n'] });
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const stages = [];
    const { shown } = await readRepo(origin.clone('--filter=blob:none'), undefined, {
      host: { onProgress: ({ stage }) => stages.push(stage) },
    });
    assert.deepEqual(
      [shown, stages],
      [
        ['-1', '+2'],
        ['resolve', 'capture', 'fetch', 'read', 'fold'],
      ],
    );
  });
});

it('an edit of a text file over 4 MiB is read as text, beside a binary file that large', async () => {
  const rows = 'one,two,three\n'.repeat(320_000);
  const { json } = await readChange({
    'big.bin': [Buffer.alloc(5 << 20), Buffer.alloc(5 << 20, Buffer.of(0, 1))],
    'big.csv': [rows, `${rows}four\n`],
  });
  assert.deepEqual(
    json.files.map(({ binary, added }) => [binary, added]),
    [
      [true, 0],
      [false, 1],
    ],
  );
});
