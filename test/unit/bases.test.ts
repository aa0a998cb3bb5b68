import assert from 'node:assert/strict';
import { readPatch, readRepo } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';

const file = (name) => ({ [`${name}.txt`]: `${name}\n` });
function grow(repo, branch, names, ...flags) {
  repo.git('checkout', '-q', '-b', branch, ...flags);
  for (const name of names) repo.commit(file(name), name);
}
const offered = async (repo, { scope }) => {
  const [offer] = scope.offers;
  return [offer.label, (await readRepo(repo, offer.selection)).paths];
};

describe('the base', () => {
  it('is the long-lived branch that a branch was cut from, with one step to widen it', async () => {
    const server = Repo.init();
    grow(server, 'develop', ['theirs']);
    server.git('checkout', '-q', 'main');
    const repo = server.clone();
    grow(repo, 'topic', ['own'], 'origin/develop');
    const reading = await readRepo(repo);
    assert.deepEqual([reading.scope.base.label, reading.paths], ['origin/develop', ['own.txt']]);
    assert.equal(reading.scope.notes[0].message, 'The base leaves out 1 earlier commit that is not on origin/main.');
    assert.deepEqual(await offered(repo, reading), ['Compare with origin/main', ['own.txt', 'theirs.txt']]);
  });

  it('is not a long-lived branch that has merged part of the branch', async () => {
    const repo = Repo.init();
    grow(repo, 'topic', ['one']);
    grow(repo, 'staging', ['theirs'], 'main');
    repo.git('merge', '-q', '--no-edit', 'topic');
    repo.git('checkout', '-q', 'topic');
    repo.commit(file('two'));
    assert.deepEqual((await readRepo(repo)).paths, ['one.txt', 'two.txt']);
  });

  it('stays that branch after a merge from main, and after it was fast-forwarded over a merge', async () => {
    const repo = Repo.init();
    grow(repo, 'colleague', ['colleague']);
    grow(repo, 'develop', ['one', 'two'], 'main');
    grow(repo, 'topic', ['own']);
    repo.git('checkout', '-q', 'colleague');
    repo.git('merge', '-q', '--no-edit', 'develop');
    repo.git('branch', '-f', 'develop');
    assert.deepEqual((await readRepo(repo, 'topic')).paths, ['own.txt']);
    repo.git('checkout', '-q', 'main');
    repo.commit(file('hotfix'));
    repo.git('checkout', '-q', 'topic');
    repo.git('merge', '-q', '--no-edit', 'main');
    assert.deepEqual((await readRepo(repo)).paths, ['hotfix.txt', 'own.txt']);
  });

  it("is not a long-lived name that was put on one of the branch's own commits", async () => {
    const repo = Repo.init();
    grow(repo, 'topic', ['one', 'two']);
    repo.git('branch', 'staging', 'HEAD~');
    assert.deepEqual((await readRepo(repo)).paths, ['one.txt', 'two.txt']);
  });

  it('passes over a squash into a file that main had edited elsewhere', async () => {
    const version = (top, bottom) => ({ 'a.txt': `${top}\n${'same\n'.repeat(9)}${bottom}\n` });
    const repo = Repo.init(version('a', 'z'));
    repo.git('checkout', '-qb', 'lower');
    repo.commit(version('b', 'z'));
    repo.commit(version('c', 'z'));
    grow(repo, 'upper', ['own']);
    repo.git('checkout', '-q', 'main');
    repo.commit(version('a', 'y'));
    repo.git('merge', '-q', '--squash', 'lower');
    repo.commit({}, 'Squashed');
    assert.deepEqual((await readRepo(repo, 'upper')).paths, ['own.txt']);
  });

  it('is the tracked parent in a stack, and any other nearer branch is only offered', async () => {
    const repo = Repo.init();
    grow(repo, 'lower', ['lower']);
    grow(repo, 'tracking', ['upper'], '--track', 'lower');
    const tracked = await readRepo(repo);
    assert.deepEqual([tracked.paths, tracked.codes], [['upper.txt'], ['commits_left_out']]);
    grow(repo, 'plain', ['other'], 'lower');
    const plain = await readRepo(repo);
    assert.deepEqual([plain.paths, plain.codes], [['lower.txt', 'other.txt'], ['nearer_branch']]);
    assert.deepEqual((await offered(repo, plain))[1], ['other.txt']);
  });

  it('passes over commits that were squashed into main, unless main has put them back', async () => {
    const repo = Repo.init();
    grow(repo, 'lower', ['one', 'two']);
    grow(repo, 'upper', ['own']);
    repo.git('checkout', '-q', 'main');
    repo.git('merge', '-q', '--squash', 'lower');
    repo.commit({}, 'Squashed');
    repo.commit({ 'one.txt': 'edited since\n' });
    const reading = await readRepo(repo, 'upper');
    assert.deepEqual(reading.paths, ['own.txt']);
    assert.deepEqual(await offered(repo, reading), ['Compare with main', ['one.txt', 'own.txt', 'two.txt']]);
    repo.commit({ 'one.txt': null, 'two.txt': null });
    assert.deepEqual((await readRepo(repo, 'upper')).paths, ['one.txt', 'own.txt', 'two.txt']);
  });

  it("is the default branch under its new name, though the clone's HEAD names the old one", async () => {
    const server = Repo.init(undefined, 'master');
    const repo = server.clone();
    server.git('branch', '-m', 'main');
    server.commit(file('theirs'));
    repo.git('fetch', '-q');
    grow(repo, 'main', [], 'origin/main');
    assert.deepEqual((await readRepo(repo)).paths, []);
    grow(repo, 'topic', ['own']);
    assert.deepEqual((await readRepo(repo)).paths, ['own.txt']);
  });
});

describe('what a selection holds', () => {
  it('includes a new file outside a sparse cone', async () => {
    const repo = Repo.init({ 'web/a.txt': '1\n', 'api/b.txt': '1\n' });
    repo.git('sparse-checkout', 'set', '--cone', '--sparse-index', 'web');
    repo.write({ 'web/a.txt': '2\n', 'notes/new.txt': 'new\n' });
    const { paths, codes } = await readRepo(repo, { kind: 'worktree' });
    assert.deepEqual([paths, codes], [['notes/new.txt', 'web/a.txt'], []]);
  });

  it('keeps the spaces at the end of a path', async () => {
    const patch = ['a ', 'b  '].map((name) => `diff --git a/${name} b/${name}\nold mode 100644\nnew mode 100755\n`);
    assert.deepEqual((await readPatch(patch.join(''))).paths, ['a ', 'b  ']);
  });

  it("names a submodule's commits, or says that they are not here", async () => {
    const inner = Repo.init();
    const repo = Repo.init();
    repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', inner.folder, 'inner');
    const sub = new Repo(repo.path('inner'));
    sub.commit(file('dropped'), 'Guard the quota');
    repo.commit({});
    repo.git('checkout', '-qb', 'topic');
    sub.git('checkout', '-q', 'HEAD~');
    sub.commit(file('added'), 'Lift the \x1b[2Jquota');
    repo.commit({});
    const facts = async (where) => (await readRepo(where)).json.text.match(/^! [^T].*/gm);
    assert.deepEqual(await facts(repo), ['! drops: Guard the quota', '! adds: Lift the ‹ESC›[2Jquota']);
    assert.match((await facts(repo.clone()))[0], /not in this clone/);
  });
});
