import assert from 'node:assert/strict';
import fs from 'node:fs';
import { code } from '../../support/made-up-code.ts';
import { readRepo } from '../../support/reading.ts';
import { branchOf, exceptFor, FILLS_PARTITION, refiners, SMALL_CONTEXT } from '../../support/refining.ts';
import { Repo } from '../../support/repository.ts';
import { pathsOf, standInModel } from '../../support/stand-in-model.ts';

const sentIn = ({ requests }) => [...new Set(requests.flatMap(({ brief }) => pathsOf(brief)))].sort();
const missesOf = ({ partitions }) => partitions.map(({ miss }) => miss);
const afterTool = (call) => (request) => (request.turn === 0 ? { calls: [call] } : standInModel(request));

describe('reuse of plans', () => {
  const start = refiners({ contextTokens: SMALL_CONTEXT });
  let local;
  before(async () => (local = await readRepo(branchOf(['a.ts', 'b.ts']))));

  it('makes no call for an unchanged change, and no second record', async () => {
    const refiner = await start();
    const first = await refiner.refine(local);
    const again = await refiner.refine(local);
    assert.deepEqual(missesOf(first), ['it was not sent before', 'it was not sent before']);
    assert.deepEqual([again.requests, again.text, again.receipt.delivery], [[], first.text, 'cache']);
    assert.deepEqual(fs.readdirSync(refiner.stored('runs')), [again.run]);
  });

  it('sends only what a commit changed, and gives the text of a fresh run', async () => {
    const [repo, refiner] = [branchOf(['a.ts', 'b.ts', 'c.ts']), await start()];
    await refiner.refine(await readRepo(repo));
    repo.commit({ 'a.ts': code('first') + code('a.ts', FILLS_PARTITION) });
    const now = await readRepo(repo);
    const result = await refiner.refine(now);
    assert.deepEqual([sentIn(result), missesOf(result)], [['a.ts'], ['new or changed: a.ts', null, null]]);
    assert.equal(result.text, (await refiner.refine(now, { reuse: false })).text);
  });

  it('keeps a full partition in one call when a file in it grows a little', async () => {
    const sizes = { 'a.ts': 25, 'b.ts': 25, 'c.ts': 25 };
    const repo = Repo.withBranch(
      Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, [null, code(name, size)]])),
    );
    const [refiner, options] = [await start(), { contextTokens: 200_000 }];
    await refiner.refine(await readRepo(repo), options);
    repo.commit({ 'a.ts': code('a.ts', 38) });
    const result = await refiner.refine(await readRepo(repo), options);
    assert.deepEqual([sentIn(result), result.requests.length], [['a.ts', 'b.ts'], 1]);
  });

  it('sends nothing after a rebase that shifts lines, and folds the same lines at their new places', async () => {
    const base = code('base', 3);
    const [repo, refiner] = [Repo.withBranch({ 'a.ts': [base, base + code('new', 2)] }), await start()];
    const first = await refiner.refine(await readRepo(repo));
    repo.git('checkout', '-q', 'main');
    repo.commit({ 'a.ts': code('above') + base });
    repo.git('rebase', '-q', 'main', 'topic');
    const again = await refiner.refine(await readRepo(repo));
    const folded = ({ files }) => files[0].omitted.flatMap((omission) => omission.new.flat());
    assert.deepEqual([again.requests, folded(first).length > 0], [[], true]);
    assert.deepEqual(
      folded(again),
      folded(first).map((line) => line + 10),
    );
  });

  const lookups = {
    read: [{ name: 'read_file', input: { path: 'limits.txt' } }, 'limits.txt (after)'],
    'searched for in vain': [{ name: 'search', input: { text: 'unlimited' } }, '"unlimited" (after)'],
  };
  for (const [name, [call, about]] of Object.entries(lookups)) {
    it(`sends a partition again only when what the model ${name} has changed`, async () => {
      const repo = branchOf(['a.ts', 'b.ts'], { 'limits.txt': ['ten\n', 'ten\n'] });
      const refiner = await start(exceptFor('b.ts', afterTool(call)));
      const afterRebase = async (files) => {
        repo.git('checkout', '-q', 'main');
        repo.commit(files);
        repo.git('rebase', '-q', 'main', 'topic');
        return refiner.refine(await readRepo(repo));
      };
      await refiner.refine(await readRepo(repo));
      assert.deepEqual(sentIn(await afterRebase({ 'other.txt': 'other\n' })), []);
      const result = await afterRebase({ 'limits.txt': 'unlimited\n' });
      assert.deepEqual(missesOf(result), [null, `what the model looked up has changed: ${about}`]);
    });
  }

  it('says why it misses, for another model, provider, question or policy', async () => {
    const refiner = await start();
    const { run } = await refiner.refine(local);
    const missFor = async (options) => missesOf(await refiner.forecast(local, options))[0];
    assert.equal(await missFor({ model: 'other' }), 'it was sent to another model before, claude-sonnet-5-6');
    assert.equal(await missFor({ backend: 'openai' }), 'it was sent to another provider before');
    assert.equal(
      await missFor({ endpoint: `${refiner.server.endpoint('anthropic')}/x` }),
      'it was sent to another provider before',
    );
    assert.equal(await missFor({ question: 'Why?' }), 'the question is not the same');
    const file = refiner.stored('runs', run, 'run.json');
    fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), policy: 'earlier' }));
    assert.equal(await missFor(), "Abridge's instructions to the model have changed");
  });

  it('keeps the policy digest, which stored plans need in order to be reused', async () => {
    const { receipt } = await (await start()).refine(local);
    assert.equal(receipt.model.policy, 'ab6ee01b0f5dc2d4');
  });

  it('does not keep a plan that was made with a file that is now withheld', async () => {
    const refiner = await start();
    await refiner.refine(local, { contextTokens: 200_000 });
    const result = await refiner.refine(local, { neverSend: ['a.ts'] });
    assert.deepEqual(
      [sentIn(result), missesOf(result)],
      [['b.ts'], ['a file that it was sent with has changed or gone']],
    );
  });

  it('never takes a fallback for a result', async () => {
    const refiner = await start(exceptFor('b.ts', () => ({ fault: 'refusal' })));
    await refiner.refine(local);
    refiner.script = standInModel;
    const result = await refiner.refine(local);
    assert.deepEqual([sentIn(result), missesOf(result)], [['b.ts'], [null, 'it fell back last time']]);
    assert.equal(result.receipt.outcome, 'complete');
  });

  it('says that a cancelled partition was not finished', async () => {
    const cancel = new AbortController();
    const refiner = await start();
    await refiner.refine(local, { signal: cancel.signal, onAccount: () => cancel.abort() });
    assert.equal(missesOf(await refiner.forecast(local))[0], 'it was not finished last time');
  });

  it('can be turned off', async () => {
    const refiner = await start();
    await refiner.refine(local);
    const result = await refiner.refine(local, { reuse: false });
    assert.deepEqual([sentIn(result), missesOf(result)[0]], [['a.ts', 'b.ts'], 'reuse is turned off']);
  });
});
