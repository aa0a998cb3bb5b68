import assert from 'node:assert/strict';
import { openReview } from '../../src/features/review/reviewing.ts';
import { explainStaleness } from '../../src/features/snapshot/staleness.ts';
import { abridgeCommand } from '../support/command.ts';
import { host, readRepo, refusal } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';

const filtered = (include, exclude = [], selection = { kind: 'branch' }) => ({
  ...selection,
  filter: { include, exclude },
});

describe('a path filter', () => {
  let repo;
  before(() => {
    repo = Repo.withBranch({
      'src/app.ts': ['one\n', 'two\n'],
      'src/vendor/lib.ts': [null, 'lib\n'],
      'src/old name.txt': ['a\nb\nc\n', null],
      'src/né\tw.txt': [null, 'a\nb\nc\n'],
      'docs/gone.md': ['gone\n', null],
    });
  });

  it('gives the diff that git gives for those paths, and reports the rest', async () => {
    const { capture, receipt, json } = await readRepo(repo, filtered(['src'], ['vendor']));
    const expected = repo.git('diff', '--full-index', 'main', '--', 'src', ':!src/vendor');
    assert.equal(Buffer.from(capture.snapshot.bytes).toString(), expected);
    assert.deepEqual(json.excluded, ['docs/gone.md', 'src/vendor/lib.ts']);
    assert.deepEqual([receipt.outcome, receipt.coverage.excluded], ['complete', 2]);
    assert.match(receipt.diagnostics[0].message, /excludes 2 changed files.*docs\/gone\.md, src\/vendor\/lib\.ts/);
  });

  it('is reported again when the snapshot is opened by its id', async () => {
    const { id } = (await readRepo(repo, filtered(['docs']))).capture.snapshot;
    const { paths, codes } = await readRepo(repo, { kind: 'stored', id });
    assert.deepEqual([paths, codes], [['docs/gone.md'], ['excluded']]);
  });

  it('does not call a change empty when nothing passes', () => {
    const { stdout, stderr } = abridgeCommand(['topic', '--include', 'nowhere'], { cwd: repo.folder });
    assert.match(stdout + stderr, /No changes pass the filter; 4 files excluded/);
  });

  it('narrows a patch, and keeps a rename if either name passes', () => {
    const input = Buffer.from(`\ufeff${repo.git('diff', 'main').replaceAll('\n', '\r\n')}`, 'utf16le');
    const { json } = abridgeCommand(['--json', '--include', 'old*', '--include', '*.md'], { input });
    assert.deepEqual(
      [json.files.map(({ path }) => path), json.excluded],
      [
        ['docs/gone.md', 'src/né\tw.txt'],
        ['src/app.ts', 'src/vendor/lib.ts'],
      ],
    );
  });

  it('cannot hide a change to the settings that would fold it', async () => {
    const changed = Repo.withBranch({
      'a.txt': ['a\n', 'b\n'],
      '.vscode/settings.json': ['{}\n', '{ "abridge.alwaysFold": ["*"] }\n'],
    });
    assert.deepEqual((await readRepo(changed, filtered(['a.txt']))).codes, ['settings_changed']);
  });

  it('leaves out the comments on excluded files, and loses none', async () => {
    const whole = await openReview(await readRepo(repo), host);
    await whole.store.comment({ entry: whole.reading.whole.files[0], rows: [] }, 'Why?');
    const threadsIn = async (selection) => (await openReview(await readRepo(repo, selection), host)).state.threads;
    assert.deepEqual(
      [(await threadsIn(filtered(['src']))).length, (await threadsIn(filtered(['docs']))).length],
      [0, 1],
    );
    for (const format of ['markdown', 'github']) {
      const args = ['comments', 'topic', '--include', 'src', '--format', format];
      const { stdout, stderr } = abridgeCommand(args, { cwd: repo.folder });
      for (const said of [stdout, stderr]) assert.match(said, /The path filter leaves out 1 open comment\./);
    }
  });

  it('says so when nothing of a patch with a commit message passes', () => {
    for (const input of [repo.git('show', 'topic'), repo.git('format-patch', '--stdout', 'main')]) {
      const { status, json } = abridgeCommand(['--json', '--include', 'nowhere'], { input });
      assert.deepEqual([status, json.files, json.excluded.length], [0, [], 4]);
    }
  });

  it('is part of the command that captures the snapshot elsewhere', () => {
    const run = (...args) => abridgeCommand([...args, '--json'], { cwd: repo.folder }).json;
    const { reproduce, snapshot } = run('status', 'topic', '--exclude', 'vendor', '--exclude=-x', '--include', 'src');
    assert.equal(run(...reproduce.split(' ').slice(1)).snapshot.id, snapshot.id);
  });

  it('does not make what it excludes seem gone since an earlier head or snapshot', () => {
    const moving = Repo.withBranch({ 'a.txt': ['a\n', 'b\n'], 'vendor/v.txt': ['v\n', 'w\n'] });
    const run = (...args) => abridgeCommand(['topic', ...args], { cwd: moving.folder });
    const unfiltered = run('--json').json.snapshot.id;
    moving.commit({ 'a.txt': 'c\n' });
    for (const since of ['topic~1', unfiltered]) {
      const { stdout } = run('--exclude', 'vendor', '--since', since);
      assert.match(stdout, /^\+c$/m);
      assert.doesNotMatch(stdout, /vendor/);
    }
  });

  it('narrows uncommitted work, and stays on what is offered', async () => {
    const dirty = Repo.withBranch({ 'a.txt': ['a\n', 'b\n'] });
    dirty.write({ 'new.txt': 'new\n', 'huge.log': 'log\n' });
    const [{ selection }] = (await readRepo(dirty, filtered([], ['*.log']))).scope.offers;
    const { paths, capture } = await readRepo(dirty, selection);
    assert.deepEqual([paths, capture.snapshot.excluded], [['a.txt', 'new.txt'], ['huge.log']]);
    assert.equal(await explainStaleness(capture, selection, host), undefined);
  });

  it('is refused, sooner than pass over a path that no index can hold', async () => {
    const odd = Repo.init();
    odd.write({
      entry: Buffer.concat([
        Buffer.from('100644 .git\0'),
        Buffer.from(odd.git('rev-parse', 'HEAD:readme.txt').trim(), 'hex'),
      ]),
    });
    const tree = odd.git('hash-object', '-w', '-t', 'tree', '--literally', 'entry').trim();
    const spec = odd.git('commit-tree', '-p', 'HEAD', '-m', 'Odd', tree).trim();
    await assert.rejects(
      readRepo(odd, filtered([], ['docs'], { kind: 'revision', spec })),
      refusal('invalid_request', /cannot be filtered/),
    );
  });
});
