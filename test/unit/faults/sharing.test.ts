import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { editClaims } from '../../../src/features/audit/by-hand.ts';
import { openAudit, storeNewAudit } from '../../../src/features/audit/store.ts';
import { pin, unpin } from '../../../src/features/snapshot/pins.ts';
import { openPinnedStores, readSnapshot } from '../../../src/features/snapshot/snapshot-store.ts';
import { withLock } from '../../../src/platform/store/files.ts';
import { runCommand } from '../../support/command.ts';
import { refusal } from '../../support/reading.ts';
import { Refiner } from '../../support/refining.ts';
import { EARLIER, LATER, World, WRITERS } from './writers.ts';

describe('a store that others use too', () => {
  let world;
  before(async () => (world = await World.start()));
  beforeEach(() => world.reset());
  after(() => world.refiner.server.close());

  it('keeps all that two windows and the command write at once', async () => {
    const writers = Object.entries(WRITERS).filter(([what]) => !what.includes('audit'));
    const other = Object.assign(new World(), world, { refiner: await Refiner.start() });
    other.refiner.host = world.host;
    const command = runCommand(['comment', '--message', 'command'], { cwd: world.repo.folder, env: world.host.env });
    const writes = writers.flatMap(([, { write }]) => [write(world, EARLIER), write(other, LATER)]);
    await Promise.all(writes).finally(() => other.refiner.server.close());
    assert.equal((await command).status, 0);
    for (const [what, { stored }] of writers) {
      const wanted = [EARLIER, LATER, ...(what === 'a comment' ? ['command'] : [])];
      assert.deepEqual((await stored(world)).toSorted(), wanted, what);
    }
  });

  it("refuses an edit of an audit that would undo another window's", async () => {
    const { audit, capture, host, repo } = world;
    const edit = (open, description) => editClaims(open, [{ description }], 'the list', host);
    const reopened = () => openAudit(repo.folder, audit.id, host);
    const stale = await storeNewAudit({ audit, capture }, host);
    await edit(await reopened(), 'Theirs');
    await assert.rejects(edit(stale, 'Ours'), refusal('source_changed', /changed elsewhere/));
    assert.equal((await reopened()).audit.claims[0].description, 'Theirs');
    await edit(await edit(await reopened(), 'Ours'), 'Ours again');
  });

  it('takes one of several edits of an audit made at once, and refuses the others', async () => {
    const { audit, capture, host, repo } = world;
    const open = await storeNewAudit({ audit, capture }, host);
    const edits = await Promise.allSettled(
      ['One', 'Two', 'Three'].map((description) => editClaims(open, [{ description }], 'the list', host)),
    );
    assert.deepEqual(edits.map(({ reason }) => reason?.code ?? 'kept').sort(), [
      'kept',
      'source_changed',
      'source_changed',
    ]);
    const { claims } = (await openAudit(repo.folder, audit.id, host)).audit;
    assert.deepEqual(claims, edits.find(({ value }) => value).value.audit.claims);
  });

  for (const [when, seconds] of [
    ['', 1],
    [' before the clock was set back', Date.now() / 1000 + 3600],
  ]) {
    it(`edits an audit whose last writer was killed${when}`, async () => {
      const { audit, capture, host, repo } = world;
      const open = await storeNewAudit({ audit, capture }, host);
      const lock = repo.path('.git/abridge/audits', `${audit.id}.json.lock`);
      fs.mkdirSync(lock);
      fs.utimesSync(lock, seconds, seconds);
      await editClaims(open, [{ description: 'Ours' }], 'the list', host);
      assert.equal((await openAudit(repo.folder, audit.id, host)).audit.claims[0].description, 'Ours');
      assert.equal(fs.existsSync(lock), false);
    });
  }

  it('finishes a write whose lock was taken away', async () => {
    const file = world.repo.path('.git/abridge/record.json');
    const write = () => {
      fs.rmdirSync(`${file}.lock`);
      // The lock is checked every 2.5 seconds.
      return sleep(2700, 'written');
    };
    assert.equal(await withLock([file], write), 'written');
  });

  it('keeps a snapshot that one pins while another lets go of it', async () => {
    const { capture, reading, host } = world;
    const { id } = capture.snapshot;
    const [store] = openPinnedStores(capture.repository, host.env);
    const hold = (holder) => pin(capture, reading.whole.diff, holder, host);
    await hold('0');
    for (let turn = 1; turn <= 12; turn++) {
      const holding = hold(String(turn));
      for (let wait = 0; wait < turn; wait++) await fs.promises.access(world.repo.folder);
      await Promise.all([holding, unpin(String(turn - 1), capture.repository, host.env)]);
      assert.equal((await readSnapshot(store.locate(id), id)).id, id);
      assert.deepEqual(fs.readdirSync(path.join(store.locate(id), 'holders')), [String(turn)]);
    }
  });

  const HARM = {
    damaged: (text) => text.slice(0, text.length / 2),
    newer: (text) => text.replace(/("format": ?"abridge\.[\w-]+\/)\d/, '$199'),
  };
  for (const [what, { write, stored }] of Object.entries(WRITERS)) {
    for (const [how, harm] of Object.entries(HARM)) {
      it(`reports a ${how} file of ${what}, and never writes over it`, async () => {
        await write(world, EARLIER);
        const records = recordsOf(world).filter((file) => !/[\\/](?:snapshots|pinned)[\\/]/.test(file));
        for (const file of records) fs.writeFileSync(file, harm(fs.readFileSync(file, 'utf8')));
        const harmed = records.map((file) => fs.readFileSync(file, 'utf8'));
        const report = how === 'newer' ? /newer/ : /damaged/;
        await assert.rejects(stored(world), report);
        for (const item of [EARLIER, LATER])
          await write(world, item).catch((error) => assert.match(error.message, report));
        const kept = recordsOf(world).map((file) => fs.readFileSync(file, 'utf8'));
        assert.ok(harmed.length > 0 && harmed.every((text) => kept.includes(text)));
      });
    }
  }
});

function recordsOf({ repo, host }) {
  return [repo.path('.git/abridge'), host.env.HOME]
    .filter((root) => fs.existsSync(root))
    .flatMap((root) => fs.readdirSync(root, { recursive: true }).map((name) => path.join(root, name)))
    .filter((file) => /\.json(?:\.kept-\w+)?$/.test(file));
}
