import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { digest } from '../../src/core/common/digest.ts';
import { createBookmark, reopen } from '../../src/features/abridge/abridge.ts';
import { readDiff } from '../../src/features/reading/reading.ts';
import { ReviewStore } from '../../src/features/review/review-store.ts';
import { setBase } from '../../src/features/snapshot/history.ts';
import { pin } from '../../src/features/snapshot/pins.ts';
import { loadSnapshot } from '../../src/features/snapshot/snapshot-store.ts';
import { ContentStore } from '../../src/platform/store/content-store.ts';
import { saveRecord } from '../../src/platform/store/records.ts';
import { abridgeCommand } from '../support/command.ts';
import { host, readRepo, refusal } from '../support/reading.ts';
import { filesUnder } from '../support/refining.ts';
import { Repo } from '../support/repository.ts';
import { scratch } from '../support/scratch.ts';
import { text, times } from '../support/text.ts';

const branch = () => Repo.withBranch({ a: ['1\n', '2\n'] });
const stored = (repo, ...parts) => repo.path('.git', 'abridge', ...parts);

describe('the store', () => {
  it('opens a snapshot and a base in format version 1', async () => {
    const repo = branch();
    repo.git('branch', 'release', 'main');
    fs.cpSync(path.join(import.meta.dirname, '..', 'fixtures', 'store-v1'), stored(repo), { recursive: true });
    const [id] = fs.readdirSync(stored(repo, 'snapshots'));
    const { snapshot } = await loadSnapshot(id, undefined, { ABRIDGE_HOME: stored(repo) });
    assert.match(snapshot.bytes.toString(), /^-1\n\+2\n$/m);
    const { scope, json } = await readRepo(repo);
    assert.deepEqual([scope.base.label, json.snapshot.id], ['release', id]);
  });

  it('opens a version 1 patch in UTF-16 with no byte order mark, also once a comment has pinned it', async () => {
    const home = scratch();
    fs.cpSync(path.join(import.meta.dirname, '..', 'fixtures', 'utf16-v1'), home, { recursive: true });
    const ids = fs.readdirSync(path.join(home, 'snapshots'));
    const read = (id) =>
      abridgeCommand(['--snapshot', id, '--json'], { cwd: home, env: { ABRIDGE_HOME: home } }).json.text;
    assert.equal(ids.length, 2);
    for (const id of ids) {
      assert.match(read(id), /^-thé\n\+café$/m);
      const capture = await loadSnapshot(id, undefined, { ABRIDGE_HOME: home });
      await pin(capture, readDiff(capture.snapshot).diff, 'comments', { ...host, env: { ABRIDGE_HOME: home } });
      fs.rmSync(path.join(home, 'snapshots', id), { recursive: true });
      assert.match(read(id), /^-thé\n\+café$/m);
    }
  });

  it('reopens a snapshot after its branch has moved', async () => {
    const repo = branch();
    const first = await readRepo(repo);
    repo.commit({ a: '3\n' });
    assert.deepEqual((await reopen(createBookmark(first), host)).abridged.diff.lines, first.abridged.diff.lines);
  });

  it('refuses a damaged snapshot, and mends it at the next capture', async () => {
    const repo = branch();
    const bookmark = createBookmark(await readRepo(repo));
    const [part] = fs.readdirSync(stored(repo, 'parts')).filter((name) => !name.startsWith('.'));
    fs.writeFileSync(stored(repo, 'parts', part), gzipSync('+3\n'));
    await assert.rejects(reopen(bookmark, host), refusal('artifact_invalid', /damaged/));
    await readRepo(repo);
    assert.equal((await reopen(bookmark, host)).receipt.lines.changed, 2);
  });

  it('opens a snapshot and a review of the present formats, under a name that the branch has got since', async () => {
    const repo = branch();
    fs.cpSync(path.join(import.meta.dirname, '..', 'fixtures', 'store-v2'), stored(repo), { recursive: true });
    const [id] = fs.readdirSync(stored(repo, 'snapshots'));
    const { snapshot } = await loadSnapshot(id, undefined, { ABRIDGE_HOME: stored(repo) });
    assert.match(snapshot.bytes.toString(), /^-1\n\+2\n$/m);
    repo.git('branch', '-m', 'renamed');
    assert.equal((await new ReviewStore(await readRepo(repo), host).load()).threads[0].comments[0].body, 'Why?');
  });

  it('grows by little with each small commit to a large change', async () => {
    const lines = times(4000, (index) => digest(String(index)));
    const repo = Repo.withBranch({ a: ['1\n', '2\n'], big: [null, text(lines)] });
    const size = () => filesUnder(stored(repo, 'parts')).reduce((sum, file) => sum + fs.statSync(file).size, 0);
    await readRepo(repo);
    const first = size();
    for (let index = 1; index <= 5; index++) {
      repo.commit({ big: text(lines.with(index * 700, 'edited')) });
      assert.match(
        (await reopen(createBookmark(await readRepo(repo)), host)).capture.snapshot.bytes.toString(),
        /^\+edited$/m,
      );
    }
    assert.ok(size() < 2 * first, `${size()} bytes after ${first}`);
  });

  it("pins a snapshot without writing among the repository's objects", async () => {
    const repo = branch();
    const reading = await readRepo(repo);
    // Nothing can be created below a file, even by root.
    fs.rmSync(repo.path('.git/objects/pack'), { recursive: true });
    fs.writeFileSync(repo.path('.git/objects/pack'), '');
    await pin(reading.capture, reading.whole.diff, 'comments', host);
    assert.ok(filesUnder(stored(repo, 'pinned')).some((file) => file.endsWith('.pack')));
  });

  it('tries a rename again while the file is in use', async () => {
    const file = path.join(scratch(), 'abridge', 'record.json');
    const { rename } = fs.promises;
    let refusals = 3;
    fs.promises.rename = (...args) =>
      refusals-- > 0 ? Promise.reject(Object.assign(new Error('in use'), { code: 'EPERM' })) : rename(...args);
    await saveRecord(file, { name: 'test', version: 1 }, { value: 1 }).finally(() => (fs.promises.rename = rename));
    assert.deepEqual(fs.readdirSync(path.dirname(file)), ['record.json']);
  });

  it('takes the same snapshot from several runs at once', async () => {
    const repo = branch();
    const readings = await Promise.all([1, 2, 3, 4].map(() => readRepo(repo)));
    assert.deepEqual(
      readings.flatMap(({ codes }) => codes),
      [],
    );
    assert.deepEqual(fs.readdirSync(stored(repo, 'snapshots')), ['.evicted', readings[0].json.snapshot.id]);
  });

  it("falls back to the user's folders when the repository's cannot be written", async () => {
    const repo = branch();
    fs.writeFileSync(stored(repo), 'in the way');
    const reading = await readRepo(repo);
    assert.deepEqual([reading.codes, reading.receipt.outcome], [['store_unwritable'], 'complete']);
    assert.equal((await reopen(createBookmark(reading), host)).receipt.lines.changed, 2);
  });

  for (const content of ['{"format": "abridge.base/1", "bra', '{"format": "abridge.base/2"}']) {
    it(`reports a base stored as ${content}, and keeps it aside`, async () => {
      const repo = branch();
      await setBase(repo.folder, { branch: 'topic', base: 'main' }, host);
      fs.writeFileSync(stored(repo, 'bases', fs.readdirSync(stored(repo, 'bases'))[0]), content);
      assert.deepEqual((await readRepo(repo)).codes, ['base_unreadable']);
      assert.equal(
        fs.readFileSync(await setBase(repo.folder, { branch: 'topic', base: 'main' }, host), 'utf8'),
        content,
      );
    });
  }

  it('evicts by age and size, least used first, and spares the last day', async () => {
    const root = scratch();
    const idleDays = { fresh: 0, recent: 2, older: 3, ancient: 40, 'draft-abandoned': 2 };
    for (const [name, days] of Object.entries(idleDays)) {
      fs.mkdirSync(path.join(root, name));
      fs.writeFileSync(path.join(root, name, 'data'), name.startsWith('draft') ? '' : 'x'.repeat(100));
      const time = new Date(Date.now() - days * 86_400_000);
      fs.utimesSync(path.join(root, name), time, time);
    }
    await new ContentStore(root).evict({ maxBytes: 250, maxDays: 30 });
    assert.deepEqual(fs.readdirSync(root), ['.evicted', 'fresh', 'recent']);
  });
});
