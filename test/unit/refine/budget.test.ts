import assert from 'node:assert/strict';
import { readRepo } from '../../support/reading.ts';
import { branchOf, exceptFor, refiners, SMALL_CONTEXT, statesOf } from '../../support/refining.ts';
import { standInModel, submit } from '../../support/stand-in-model.ts';

const planned = (result) => statesOf(result).filter((state) => state === 'accepted').length;
const total = (tokens) => Object.values(tokens).reduce((sum, amount) => sum + amount);

describe("a refinement's budget", () => {
  const start = refiners({ contextTokens: SMALL_CONTEXT });
  let local;
  before(async () => (local = await readRepo(branchOf([...'abcdef'].map((name) => `${name}.ts`)))));

  function assertStoppedBy(result, flag) {
    const note = result.receipt.diagnostics.find(({ code }) => code === 'budget_exhausted');
    assert.equal(result.receipt.outcome, 'partial');
    assert.match(note.message, new RegExp(`Raise it \\(${flag},`));
  }

  it('sends partitions at the same time', async () => {
    let release;
    const allArrived = new Promise((resolve) => (release = resolve));
    const refiner = await start(async (request, index) => {
      if (index === 3) release();
      await allArrived;
      return standInModel(request);
    });
    assert.equal(planned(await refiner.refine(local)), 6);
  });

  for (const calls of [0, 3]) {
    it(`makes ${calls} calls when that is the limit`, async () => {
      const result = await (await start()).refine(local, { limits: { calls } });
      assert.deepEqual([result.requests.length, planned(result)], [calls, calls]);
      assertStoppedBy(result, '--max-calls');
    });
  }

  it('counts repairs as calls', async () => {
    const result = await (await start(() => submit({ fold: 'all' }))).refine(local, { limits: { calls: 7 } });
    assert.deepEqual([result.requests.length, result.receipt.usage.calls], [7, 7]);
    assertStoppedBy(result, '--max-calls');
  });

  it('counts retries as attempts, and not as calls', async () => {
    const result = await (
      await start(() => ({ status: 529, retryAfter: 0 }))
    ).refine(local, { limits: { attempts: 7 } });
    assert.equal(result.requests.length, 7);
    assert.ok(result.receipt.usage.calls < 7);
    assertStoppedBy(result, '--max-attempts');
  });

  it('reserves tokens before sending, so that partitions together stay within them', async () => {
    const refiner = await start();
    let most = 0;
    const onAccount = ({ budget }) => (most = Math.max(most, budget.spent.tokens));
    const result = await refiner.refine(local, { limits: { tokens: 12_000 }, onAccount });
    assert.ok(planned(result) > 1 && most <= 12_000, `${planned(result)} planned, and ${most} held at most`);
    assert.equal(result.receipt.model.budget.spent.tokens, total(refiner.server.tokens));
    assertStoppedBy(result, '--max-tokens');
  });

  it('charges a cut answer all that it could have cost', async () => {
    const result = await (await start(() => ({ fault: 'cut' }))).refine(local, { limits: { tokens: 17_000 } });
    assert.equal(result.requests.length, 2);
    assert.ok(result.receipt.model.budget.spent.tokens <= 17_000);
  });

  it('shares tool bytes among partitions, and lets each still hand in its plan', async () => {
    const read = { calls: [{ name: 'read_file', input: { path: 'a.ts', end_line: 20 } }] };
    const refiner = await start((request) => (request.turn === 0 ? read : standInModel(request)));
    const result = await refiner.refine(local, { limits: { toolBytes: 2000 } });
    const answers = result.requests.flatMap(({ turn, answers }) => (turn === 1 ? answers : []));
    const given = answers.filter((answer) => !answer.startsWith('unavailable'));
    assert.deepEqual(given.map((answer) => answer.split(':')[0]).sort(), ['complete', 'complete', 'truncated']);
    assert.equal(Buffer.byteLength(given.join('')), result.receipt.usage.toolBytes);
    assert.ok(result.receipt.usage.toolBytes <= 2000);
    assert.equal(planned(result), 6);
  });

  it('ends requests in flight when the time is up', async () => {
    const refiner = await start(() => ({ fault: 'silence' }));
    const result = await refiner.refine(local, { limits: { seconds: 1.5 } });
    assert.deepEqual([result.text, new Set(statesOf(result))], [local.json.text, new Set(['fallback'])]);
    assertStoppedBy(result, '--max-seconds');
  });

  it('resumes on what is left, and goes further only when the limit is raised', async () => {
    const refiner = await start(exceptFor('a.ts', () => ({ fault: 'refusal' })));
    const first = await refiner.refine(local, { limits: { calls: 4 } });
    refiner.script = standInModel;
    const spent = await refiner.refine(local, { resume: true });
    assert.deepEqual([spent.requests.length, planned(spent), spent.receipt.model.resumes], [0, 3, first.run]);
    const one = await refiner.refine(local, { resume: true, limits: { calls: 5 } });
    assert.deepEqual([one.requests.length, planned(one)], [1, 4]);
    const rest = await refiner.refine(local, { resume: true, reuse: false, limits: { calls: 50 } });
    const { outcome, delivery, usage, model } = rest.receipt;
    assert.deepEqual([outcome, delivery, usage.calls, model.budget.spent.calls], ['complete', 'resumed', 2, 7]);
    assert.deepEqual((await refiner.refine(local, { resume: true })).codes, ['nothing_to_resume']);
  });

  it("gives the provider's usage, and a cost from a dated rate", async () => {
    const refiner = await start();
    const { basis, tokens, cost } = (await refiner.refine(local)).receipt.usage;
    const { input, output, cacheRead, cacheWrite } = refiner.server.tokens;
    assert.deepEqual([basis, tokens], ['reported', refiner.server.tokens]);
    assert.ok(cacheRead > 0);
    assert.equal(cost.usd, Math.round(input * 2 + output * 10 + cacheWrite * 2.5 + cacheRead * 0.1) / 1e6);
    assert.match(cost.rateDate, /^\d{4}-\d\d-\d\d$/);
  });

  it('gives no cost for a model with no known rate', async () => {
    const { basis, cost } = (await (await start()).refine(local, { model: 'claude-unheard-of' })).receipt.usage;
    assert.deepEqual([basis, cost], ['reported', null]);
  });

  const unreported = (request) => ({ ...standInModel(request), usage: false });

  it('calls usage estimated when some is missing', async () => {
    const refiner = await start(exceptFor('a.ts', unreported));
    const { basis, tokens, cost } = (await refiner.refine(local, { backend: 'openai' })).receipt.usage;
    assert.deepEqual([basis, cost], ['estimated', null]);
    assert.ok(tokens.input > refiner.server.tokens.input);
  });

  it('calls usage unknown when none is reported, and still spends the budget', async () => {
    const { usage, model } = (await (await start(unreported)).refine(local, { backend: 'openai' })).receipt;
    assert.deepEqual([usage.basis, usage.tokens, usage.cost], ['unknown', null, null]);
    assert.ok(model.budget.spent.tokens > 0);
  });
});
