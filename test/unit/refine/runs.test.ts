import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { createBookmark, reopen } from '../../../src/features/abridge/abridge.ts';
import { readingToJson } from '../../../src/features/reading/json.ts';
import { forgetRun, listRuns, replay } from '../../../src/features/refine/runs.ts';
import { code } from '../../support/made-up-code.ts';
import { readRepo, refusal } from '../../support/reading.ts';
import { added, filesUnder, refiners } from '../../support/refining.ts';
import { Repo } from '../../support/repository.ts';
import { standInModel } from '../../support/stand-in-model.ts';

const SAMPLE = path.join(import.meta.dirname, '..', '..', 'fixtures', 'run-v1');
const branch = () => Repo.withBranch(added({ 'a.ts': code('a', 2) }));
const textOf = (reading) => JSON.parse(readingToJson(reading)).text;
const edit = (file, change) =>
  fs.writeFileSync(file, JSON.stringify(change(JSON.parse(fs.readFileSync(file, 'utf8')))));

describe('stored runs', () => {
  const start = refiners();
  let repo, local;
  before(async () => (local = await readRepo((repo = branch()))));

  it('replay from format version 1 to their exact text', async () => {
    const refiner = await start();
    fs.cpSync(path.join(SAMPLE, 'store'), refiner.home, { recursive: true });
    const reading = await replay(null, undefined, refiner.host);
    assert.equal(textOf(reading), fs.readFileSync(path.join(SAMPLE, 'reading.txt'), 'utf8'));
    assert.deepEqual([reading.receipt.outcome, reading.receipt.usage.period], ['complete', 'historic']);
  });

  it('replay with a witness of format version 2', async () => {
    const refiner = await start();
    fs.cpSync(path.join(SAMPLE, 'store'), refiner.home, { recursive: true });
    const [run] = fs.readdirSync(path.join(refiner.home, 'runs'));
    fs.cpSync(path.join(SAMPLE, '..', 'run-v2'), path.join(refiner.home, 'runs', run), { recursive: true });
    const reading = await replay(null, undefined, refiner.host);
    assert.deepEqual(
      [textOf(reading), reading.receipt.outcome],
      [fs.readFileSync(path.join(SAMPLE, 'reading.txt'), 'utf8'), 'complete'],
    );
  });

  it('compile from their plans in format version 1, where there is no witness', async () => {
    const refiner = await start();
    fs.cpSync(path.join(SAMPLE, 'store'), refiner.home, { recursive: true, filter: (file) => !/witness/.test(file) });
    const { abridged } = await replay(null, undefined, refiner.host);
    assert.deepEqual(
      abridged.omissions.flatMap(({ by, form }) => (by === 'model' ? form : [])),
      ['fold', 'elide'],
    );
  });

  it('replay exactly after the branch is deleted, git is pruned and the snapshot is evicted', async () => {
    const [doomed, refiner] = [branch(), await start()];
    refiner.host.env.ABRIDGE_HOME = '';
    const result = await refiner.refine(await readRepo(doomed));
    const blob = doomed.git('rev-parse', 'topic:a.ts').trim();
    doomed.git('checkout', '-q', 'main');
    doomed.git('branch', '-D', 'topic');
    doomed.git('reflog', 'expire', '--expire=now', '--all');
    doomed.git('gc', '-q', '--prune=now');
    assert.throws(() => doomed.git('cat-file', '-e', blob));
    fs.rmSync(doomed.path('.git', 'abridge', 'snapshots'), { recursive: true });
    const again = JSON.parse(readingToJson(await replay(doomed.folder, result.run.slice(-6), refiner.host)));
    assert.deepEqual([again.text, again.files], [result.text, result.files]);
    assert.deepEqual(again.receipt.usage, { ...result.receipt.usage, period: 'historic' });

    // With no witness the plans are compiled again, from the blobs that the snapshot keeps.
    fs.rmSync(doomed.path('.git', 'abridge', 'runs', result.run, 'witness.json'));
    const compiled = await replay(doomed.folder, result.run, refiner.host);
    assert.deepEqual([textOf(compiled), compiled.folds.parsedFiles], [result.text, 1]);
  });

  it('replay the latest by default, even among runs of one second', async () => {
    const refiner = await start();
    const { run } = await refiner.refine(local);
    const id = `${run.slice(0, -6)}000000`;
    fs.cpSync(refiner.stored('runs', run), refiner.stored('runs', id), { recursive: true });
    edit(refiner.stored('runs', id, 'run.json'), (record) => ({ ...record, id, startedAt: record.startedAt + 1 }));
    assert.equal((await replay(repo.folder, undefined, refiner.host)).receipt.model.run, id);
    await assert.rejects(replay(repo.folder, run.slice(0, 8), refiner.host), refusal('invalid_request', /could be/));
  });

  it('are not complete, and cannot be forgotten or resumed, while they are going', async () => {
    let outcome;
    const refiner = await start(async (request) => {
      const { receipt } = await replay(repo.folder, undefined, refiner.host);
      outcome = receipt.outcome;
      const stillGoing = refusal('invalid_request', /still going/);
      await assert.rejects(forgetRun(repo.folder, receipt.model.run, refiner.host), stillGoing);
      await assert.rejects(refiner.prepare(local, { resume: true }), stillGoing);
      return standInModel(request);
    });
    await refiner.refine(local);
    assert.equal(outcome, 'partial');
  });

  it('say so when an edited witness gives another text', async () => {
    const refiner = await start();
    const { run } = await refiner.refine(local);
    edit(refiner.stored('runs', run, 'witness.json'), (witness) => ({ ...witness, omissions: [] }));
    const { receipt } = await replay(repo.folder, run, refiner.host);
    assert.deepEqual([receipt.outcome, receipt.diagnostics[0].code], ['partial', 'artifact_invalid']);
  });

  it('are forgotten with their plans, and the last one takes its snapshot along', async () => {
    const refiner = await start();
    const [first, second] = [await refiner.refine(local), await refiner.refine(local, { question: 'Why?' })];
    await forgetRun(repo.folder, first.run, refiner.host);
    assert.equal((await refiner.forecast(local)).calls, 1);
    assert.equal(textOf(await reopen(createBookmark(first.reading), refiner.host)), local.json.text);
    assert.equal(textOf(await reopen(createBookmark(second.reading), refiner.host)), second.text);
    await forgetRun(repo.folder, second.run, refiner.host);
    assert.deepEqual(filesUnder(refiner.home), []);
  });

  const records = { damaged: '{"format": "abridge.run/1", "id', 'from a newer': '{"format": "abridge.run/2"}' };
  for (const [why, content] of Object.entries(records)) {
    it(`are reported and left alone when their record is ${why}, until they are forgotten`, async () => {
      const refiner = await start();
      const { run } = await refiner.refine(local);
      const file = refiner.stored('runs', run, 'run.json');
      fs.writeFileSync(file, content);
      await assert.rejects(replay(repo.folder, undefined, refiner.host), refusal('artifact_invalid', new RegExp(why)));
      const again = await refiner.refine(local);
      assert.deepEqual([again.codes, again.requests.length], [['artifact_invalid'], 1]);
      assert.equal((await listRuns(repo.folder, refiner.host)).unreadable[0].id, run);
      assert.equal(fs.readFileSync(file, 'utf8'), content);
      for (const id of [run, again.run]) await forgetRun(repo.folder, id, refiner.host);
      assert.deepEqual(filesUnder(refiner.home), []);
    });
  }

  it('are made again from their plans when a repeat finds that they cannot be replayed', async () => {
    const refiner = await start();
    const { run, text } = await refiner.refine(local);
    fs.writeFileSync(refiner.stored('runs', run, 'witness.json'), '{');
    await assert.rejects(replay(repo.folder, run, refiner.host), refusal('artifact_invalid', /damaged/));
    const again = await refiner.refine(local);
    assert.deepEqual([again.requests, textOf(await replay(repo.folder, again.run, refiner.host))], [[], text]);
  });

  it('cost no reading when the store cannot be written', async () => {
    const refiner = await start();
    for (const name of ['runs', 'pinned']) fs.writeFileSync(refiner.stored(name), 'in the way');
    const result = await refiner.refine(local);
    assert.deepEqual([result.receipt.outcome, result.codes], ['complete', ['store_unwritable']]);
    assert.match(result.text, /model: routine steps/);
  });
});
