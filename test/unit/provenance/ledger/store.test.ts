import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { eventSchema } from '../../../../src/features/provenance/ledger/event.ts';
import { Transaction, viewLedger } from '../../../../src/features/provenance/ledger/store.ts';
import { jsonLines } from '../../../support/transcripts.ts';
import { AT, edit, END, INFERRED, newLedger, read, RECORDED, refused, runOf } from './support.ts';

const runIds = async (ledger) => (await ledger.json(['status'])).runs.map(({ run_id }) => run_id);
const RESET = { kind: 'context_reset' };

describe("the read ledger's rules", () => {
  const traced = { method: 'os_trace', exposure: 'filesystem_only', confidence: 'inferred' };
  for (const [what, items, message] of [
    ['an unknown field', [read('a', { text: 'x' })], /Line 2 .*"text"/],
    ['another schema', [{ ...END, with: { schema: 'skopos.event.v2' } }], /schema/],
    ['a blank name', [{ ...END, with: { agent_id: ' ' } }], /agent_id/],
    ['a relative worktree', [{ ...END, with: { worktree: 'shop' } }], /absolute/],
    ...['/a', 'a/../b', 'a//b', 'a\\b', 'c:a', 'a/', ''].map((file) => [
      `the path "${file}"`,
      [edit(file)],
      /data\.path/,
    ]),
    ['a backward range', [read('a', { requested: { start: 2, end: 1 } })], /before it starts/],
    ['delivered lines of unknown truncation', [read('a', { delivered: { start: 1, end: 1 } })], /truncated/],
    ['a recorded shell guess', [read('a', { provenance: { ...INFERRED, confidence: 'recorded' } })], /shell_inference/],
    ['a recorded trace', [read('a', { provenance: { ...RECORDED, method: 'os_trace' } })], /os_trace/],
    ['bytes from a trace', [read('a', { provenance: traced, bytes: 0, output_sha256: null })], /filesystem_only/],
    ["another run's event id", [{ ...END, with: { event_id: 'old-1' } }], /id of a different event/],
    ['two tasks in a run', [edit('a'), { ...END, with: { task_id: 'b' } }], /task_id b/],
    ['a repeated sequence', [edit('a'), { ...END, with: { sequence: 1 } }], /must rise/],
    ['a falling step', [edit('a'), edit('a'), { ...END, with: { step: 1 } }], /must not fall/],
    ['a reset in the same epoch', [edit('a'), RESET], /must raise the epoch/],
    ['a new epoch with no reset', [edit('a'), { ...END, with: { epoch: 1 } }], /no context_reset/],
    ['an event after the end', [END, { ...edit('a'), with: { agent_id: 'other' } }], /follows the run's end/],
  ]) {
    it(`refuse the whole file for ${what}`, async () => {
      const ledger = newLedger();
      await ledger.add(runOf('old', [END]));
      await refused(ledger.add([...runOf('good', [END]), ...runOf('bad', items)]), message);
      assert.deepEqual([await runIds(ledger), fs.readdirSync(ledger.root)], [['old'], ['00000001']]);
    });
  }

  it('refuse a file of events that is cut short', async () => {
    await refused(newLedger().add(`${jsonLines(runOf('a', [END]))}{"sch`), /after line 1/);
  });

  it('take an absent field, a null and another order of keys as the same record', async () => {
    const [event] = runOf('a', [read('a')]);
    const respelled = Object.fromEntries(Object.entries({ ...event, model: null }).reverse());
    assert.deepEqual(await newLedger().add([event, respelled]), {
      schema: 'skopos.import.v1',
      inserted: 1,
      duplicates: 1,
    });
  });
});

describe("the read ledger's store", () => {
  it('opens a ledger in format version 1, and adds to it', async () => {
    const ledger = newLedger();
    fs.cpSync(path.join(import.meta.dirname, '..', '..', '..', 'fixtures', 'reads-v1'), ledger.env.ABRIDGE_HOME, {
      recursive: true,
    });
    assert.deepEqual(await ledger.json(['status']), {
      schema: 'skopos.status.v1',
      events: 9,
      runs: [
        { run_id: 'kept', repository: 'shop', revision: 'r1', complete: true, asserted_outcome: 'unknown', reads: 6 },
      ],
    });
    await ledger.add(runOf('dropped', [END]));
    assert.deepEqual(await runIds(ledger), ['dropped', 'kept']);
  });

  it('keeps the order of a run that spans files, and none of it if its last event is bad', async () => {
    const ledger = newLedger();
    const events = runOf('a', Array(1100).fill(edit('a')));
    await refused(ledger.add([...events, { ...events[0], event_id: 'late' }]), /must rise/);
    assert.equal(ledger.storedText(), '');
    await ledger.add(events);
    assert.deepEqual(
      (await ledger.events('a')).map(({ event_id }) => event_id),
      events.map(({ event_id }) => event_id),
    );
  });

  it('lets one of several conflicting imports in, and all that do not conflict', async () => {
    const ledger = newLedger();
    const rivals = ['a', 'b', 'c'].map((id) => runOf(id, [edit('a'), { ...END, with: { event_id: 'contested' } }]));
    const others = ['same', 'same', 'x', 'y'].map((id) => runOf(id, [END]));
    const results = await Promise.allSettled([...rivals, ...others].map(ledger.add));
    assert.deepEqual(
      results.flatMap(({ reason }) => reason?.code ?? []),
      ['invalid_request', 'invalid_request'],
    );
    assert.deepEqual(
      [results[3].value.inserted + results[4].value.inserted, (await ledger.json(['status'])).events],
      [1, 5],
    );
  });

  it('ignores what a killed import left, and clears it away after a day', async () => {
    const ledger = newLedger();
    const events = runOf('a', [END]);
    await new Transaction(await viewLedger(ledger.root)).write([events.map((event) => eventSchema.parse(event))]);
    const [draft] = fs.readdirSync(ledger.root);
    assert.equal((await ledger.add(events)).inserted, 1);
    assert.deepEqual(fs.readdirSync(ledger.root).sort(), ['00000001', draft]);
    fs.utimesSync(path.join(ledger.root, draft), 0, 0);
    await ledger.add(events);
    assert.deepEqual(fs.readdirSync(ledger.root), ['00000001']);
  });

  it('stores nothing when cancelled', async () => {
    const ledger = newLedger();
    await assert.rejects(ledger.run(['import', '-'], runOf('a', [END]), AbortSignal.abort()), { name: 'AbortError' });
    assert.equal(ledger.storedText(), '');
  });

  it("forgets one run's events, and frees its ids", async () => {
    const ledger = newLedger();
    await ledger.add([...runOf('a', [edit('only-in-a'), END]), ...runOf('b', [END])]);
    assert.deepEqual(await ledger.json(['forget', 'a']), { schema: 'abridge.reads-forgotten/1', run_id: 'a' });
    assert.doesNotMatch(ledger.storedText(), /only-in-a/);
    await refused(ledger.json(['report', 'a']), /has no run a/);
    await refused(ledger.json(['forget', 'a']), /has no run a/);
    await ledger.add(runOf('a', [END]));
    assert.deepEqual(await runIds(ledger), ['a', 'b']);
  });

  for (const [name, content, why] of [
    ['events-0.json', '{"format":"abridge.reads-ev', /events-0\.json is damaged/],
    ['events-0.json', '{"format":"abridge.reads-events/2"}', /is from a newer Abridge/],
    ['index.json', '{"format":"abridge.reads-index/2"}', /index\.json is from a newer Abridge/],
  ]) {
    it(`reports ${name} holding ${content}, and leaves it`, async () => {
      const ledger = newLedger();
      await ledger.add(runOf('a', [END]));
      await ledger.add(runOf('b', [END]));
      const file = path.join(ledger.root, '00000001', name);
      fs.writeFileSync(file, content);
      for (const args of [['status'], ['graph', ...AT]]) {
        const { outcome, said } = await ledger.run(args);
        assert.equal(outcome, 'partial');
        assert.match(said, why);
      }
      assert.deepEqual(await runIds(ledger), ['b']);
      await refused(ledger.json(['report', 'a']), why, 'artifact_invalid');
      await refused(ledger.add(runOf('c', [END])), why, 'artifact_invalid');
      assert.equal(fs.readFileSync(file, 'utf8'), content);
    });
  }

  it('takes imports again once a damaged run is forgotten', async () => {
    const ledger = newLedger();
    await ledger.add(runOf('a', [END]));
    fs.writeFileSync(path.join(ledger.root, '00000001', 'events-0.json'), '');
    await ledger.json(['forget', 'a']);
    assert.equal((await ledger.add(runOf('a', [END]))).inserted, 1);
  });
});
