import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { writeMarks } from '../../../src/features/review/reviewing.ts';
import { loadSnapshot } from '../../../src/features/snapshot/snapshot-store.ts';
import { runCommand } from '../../support/command.ts';
import { readRepo } from '../../support/reading.ts';
import { Repo } from '../../support/repository.ts';
import { cleanEnv } from '../../support/scratch.ts';
import { failWrites } from './failing-disk.mjs';
import { seeded } from './seeded.ts';
import { EARLIER, LATER, World, WRITERS } from './writers.ts';

const IN_GIT = /[\\/]\.git[\\/]/;
const PRELOAD = `--import=${pathToFileURL(path.join(import.meta.dirname, 'failing-disk.mjs'))}`;

/** Resolves to `done`, `killed` or the error, and to how many writes were tried. */
async function under(fault, work) {
  const disk = failWrites(fault);
  const ending = await work().then(
    () => 'done',
    (error) => error,
  );
  await disk.mend();
  const isKilled = fault.code === 'KILL' && disk.writes > fault.from;
  return { ending: isKilled ? 'killed' : ending, writes: disk.writes };
}

const pointsAmong = (writes, points) =>
  new Set(fc.sample(fc.noBias(fc.nat(writes - 1)), seeded(points)).sort((a, b) => a - b));

describe('a store whose disk fails', () => {
  let world;
  before(async () => (world = await World.start()));
  after(() => world.refiner.server.close());

  for (const [what, { write, stored, points = 2 }] of Object.entries(WRITERS)) {
    it(`keeps what it had, and ${what} if it says so, through a kill, a full disk and a read-only .git`, async () => {
      world.reset();
      await write(world, EARLIER);
      const restore = saved([world.repo.path('.git/abridge'), world.host.env.HOME]);
      const attempt = async (fault) => {
        restore();
        const result = await under(fault, () => write(world, LATER));
        const items = await stored(world);
        const context = `${JSON.stringify(fault)} ended as ${result.ending}, with ${items}`;
        assert.ok(items.includes(EARLIER), context);
        if (result.ending === 'done') assert.ok(items.includes(LATER), context);
        else assert.match(String(result.ending), /^killed$|ENOSPC/, context);
        return result;
      };
      const { writes } = await attempt({ code: 'KILL', from: Infinity });
      assert.notEqual((await attempt({ code: 'ENOSPC' })).ending, 'done');
      assert.equal((await attempt({ code: 'EROFS', paths: IN_GIT })).ending, 'done');
      for (const from of pointsAmong(writes, points)) {
        await attempt({ code: 'ENOSPC', from });
        assert.equal((await attempt({ code: 'EROFS', paths: IN_GIT, from })).ending, 'done');
        assert.equal((await attempt({ code: 'KILL', from })).ending, 'killed');
        await write(world, LATER);
        assert.ok((await stored(world)).includes(LATER));
      }
    });
  }

  it("gives an audit's latest state after .git was read-only for a while", async () => {
    world.reset();
    const { write, stored } = WRITERS["an audit's claims"];
    await write(world, EARLIER);
    await under({ code: 'EROFS', paths: IN_GIT }, () => write(world, LATER));
    assert.deepEqual(await stored(world), [EARLIER, LATER]);
    await write(world, EARLIER);
    assert.deepEqual(await stored(world), [EARLIER]);
  });

  it("takes away a mark in the user's folder while .git is read-only, and refuses one in .git", async () => {
    world.reset();
    const { write, stored } = WRITERS['a mark'];
    const readOnly = async (work) => (await under({ code: 'EROFS', paths: IN_GIT }, work)).ending;
    const unmark = (path) => readOnly(async () => writeMarks(await world.review(), { path }, false));
    await write(world, EARLIER);
    await readOnly(() => write(world, LATER));
    assert.equal(await unmark(LATER), 'done');
    assert.match(String(await unmark(EARLIER)), /cannot be written, so it stays/);
    assert.deepEqual(await stored(world), [EARLIER]);
  });

  it('gives the whole change and says that it is not stored, or fails, when the disk fills during a capture', async () => {
    const repo = Repo.init();
    repo.write({ 'new.txt': 'new\n' });
    const capture = async (from) => {
      fs.rmSync(repo.path('.git/abridge'), { recursive: true, force: true });
      const host = { env: cleanEnv() };
      let reading;
      const work = async () => (reading = await readRepo(repo, { kind: 'worktree' }, { host }));
      const { ending, writes } = await under({ code: 'ENOSPC', from }, work);
      if (ending !== 'done') return assert.match(String(ending), /ENOSPC/);
      assert.deepEqual(reading.shown, ['+new']);
      const { snapshot, repository } = reading.capture;
      if (!reading.codes.includes('store_unwritable')) await loadSnapshot(snapshot.id, repository, host.env);
      return writes;
    };
    for (const from of pointsAmong(await capture(Infinity), 3)) await capture(from);
  });

  it('serves the next command after one is killed as it writes', async () => {
    const repo = Repo.init();
    repo.write({ 'new.txt': 'new\n' });
    const env = cleanEnv();
    const comment = (message, more?) =>
      runCommand(['comment', '--worktree', '--message', message], { cwd: repo.folder, env: { ...env, ...more } });
    for (const from of pointsAmong(16, 2)) {
      fs.rmSync(repo.path('.git/abridge/snapshots'), { recursive: true, force: true });
      const { status, stdout } = await comment('Cut', { NODE_OPTIONS: PRELOAD, KILL_AT_WRITE: String(from) });
      assert.deepEqual([status, stdout], [null, ''], `At write ${from}`);
    }
    const { status, stdout, stderr } = await comment('Whole');
    assert.deepEqual([status, stderr], [0, '']);
    assert.match(stdout, /added/);
    assert.equal(repo.git('status', '--porcelain'), '?? new.txt\n');
  });
});

/** Returns what puts the folders back as they are now. */
function saved(folders) {
  const copies = folders.map((folder) => {
    const copy = path.join(cleanEnv().HOME, 'copy');
    fs.mkdirSync(folder, { recursive: true });
    fs.cpSync(folder, copy, { recursive: true });
    return [folder, copy];
  });
  return () => {
    for (const [folder, copy] of copies) {
      fs.rmSync(folder, { recursive: true, force: true });
      fs.cpSync(copy, folder, { recursive: true });
    }
  };
}
