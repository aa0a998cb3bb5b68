import assert from 'node:assert/strict';
import { estimateTokens } from '../../../src/platform/llm/conversation/budget.ts';
import { code } from '../../support/made-up-code.ts';
import { readChange, readRepo } from '../../support/reading.ts';
import {
  added,
  branchOf,
  exceptFor,
  FILLS_PARTITION,
  omittedBy,
  refiners,
  SMALL_CONTEXT,
} from '../../support/refining.ts';
import { linesOf, planFor, submit } from '../../support/stand-in-model.ts';

const filesOf = ({ partitions }) => partitions.map(({ files }) => files);
const foldAll = ({ brief }) => submit(planFor(brief, () => true));
const foldNothing = () => submit({ fold: [], summary: '' });

describe('partitions', () => {
  const start = refiners({ contextTokens: SMALL_CONTEXT });

  it('keep a source with its test', async () => {
    const names = ['src/cart.ts', 'src/user.ts', 'test/cart.test.ts', 'test/user.test.ts'];
    const local = await readChange(added(Object.fromEntries(names.map((name) => [name, code(name, 5)]))));
    assert.deepEqual(filesOf(await (await start()).forecast(local)), [
      ['src/cart.ts', 'test/cart.test.ts'],
      ['src/user.ts', 'test/user.test.ts'],
    ]);
  });

  it('split a huge file to fit a small context, and give each line once, by its number in the diff', async () => {
    const local = await readChange(added({ 'huge.ts': code('huge', 40) }));
    const result = await (await start()).refine(local, { backend: 'openai', contextTokens: 5000 });
    const given = result.requests.flatMap(({ brief }) => linesOf(brief)).sort((a, b) => a.line - b.line);
    assert.ok(result.partitions.length > 4);
    assert.equal(result.receipt.outcome, 'complete');
    assert.deepEqual(
      given.map(({ line, text }) => [line, text]),
      local.abridged.diff.lines.map((text, index) => [index + 1, text]).slice(-400),
    );
    for (const { raw, body } of result.requests) {
      assert.ok(estimateTokens(raw) + (body.max_tokens ?? body.max_completion_tokens) <= 5000);
    }
  });

  it('leave out what the rules folded, and a line too long to show cannot be folded', async () => {
    const long = `const table = "${'x'.repeat(2000)}";`;
    const local = await readChange(
      added({ 'a.ts': `import {\n  far,\n} from "./away";\n${long}\nfar(table);\n${code('a')}` }),
    );
    const { requests, text } = await (await start(foldAll)).refine(local);
    assert.match(requests[0].brief, /^~ \+3 import \(o:7\)\n~ too long to fold: /m);
    assert.ok(text.includes(`\n+${long}\n`));
  });

  it('are not made when the rules leave nothing', async () => {
    const local = await readChange({ 'a.ts': ['f(1,2);\n', 'f(1, 2);\n'] });
    const { receipt, partitions, text } = await (await start()).refine(local);
    assert.deepEqual([receipt.outcome, receipt.usage.calls, partitions, text], ['complete', 0, [], local.json.text]);
  });

  it('are compiled together, so that one end of a move cannot be hidden alone', async () => {
    const local = await readChange(
      {
        'a.ts': [code('moved'), code('a', FILLS_PARTITION - 1)],
        'b.ts': [code('b'), code('b') + code('more', FILLS_PARTITION - 1) + code('moved')],
      },
      { disabledRules: ['move'] },
    );
    const removed = ({ brief }) => submit(planFor(brief, ({ text }) => text.startsWith('-')));
    const refiner = await start(exceptFor('b.ts', foldNothing));
    const [{ from, to }] = (await refiner.forecast(local)).crossingMoves;
    assert.deepEqual([from.path, from.partition, to.path, to.partition], ['a.ts', 'p1', 'b.ts', 'p2']);
    refiner.script = removed;
    const result = await refiner.refine(local);
    assert.deepEqual(omittedBy(result, 'model'), []);
    assert.ok(result.receipt.guards.some(({ guard }) => guard === 'both ends of a move or an edit'));
  });

  it("build on the rules' outline, and undo only the folds that a plan names", async () => {
    const local = await readChange({
      'a.ts': [code('gone') + code('a'), code('a') + code('new a', FILLS_PARTITION - 1)],
      'b.ts': [code('lost') + code('b'), code('b') + code('new b', FILLS_PARTITION - 1)],
    });
    const reasons = ({ files }) => files.map(({ omitted }) => omitted.map(({ reason }) => reason));
    const unfold = (brief) => submit({ unfold: [Number(/^~ .*deleted.*\(o:(\d+)\)$/m.exec(brief)[1])] });
    const refiner = await start(({ brief }) => (brief.includes('=== a.ts') ? unfold(brief) : foldNothing()));
    assert.deepEqual(reasons(local.json), [['deleted'], ['deleted']]);
    assert.deepEqual(reasons(await refiner.refine(local)), [[], ['deleted']]);
  });

  it('take a note on a folded row, which then shows its lines', async () => {
    const local = await readChange({ 'a.ts': [code('gone') + code('a'), code('a')] });
    const note = (brief) => ({ line: Number(/\(o:(\d+)\)$/m.exec(brief)[1]), text: 'Still needed?' });
    const { text, requests } = await (await start(({ brief }) => submit({ notes: [note(brief)] }))).refine(local);
    assert.deepEqual([requests.length, text.includes('\n^ model, unchecked: Still needed?\n')], [1, true]);
  });

  it('are forecast offline, as the run then has them', async () => {
    const local = await readRepo(branchOf(['a.ts', 'b.ts', 'c.ts'], added({ '.env': 'A=1\n' })));
    const refiner = await start();
    const forecast = await refiner.forecast(local);
    assert.deepEqual((await refiner.forecast(local, { limits: { calls: 2 } })).diagnostics[0].code, 'budget_exhausted');
    assert.equal(refiner.server.requests.length, 0);
    const result = await refiner.refine(local);
    const { usage, model } = result.receipt;
    assert.deepEqual(
      [filesOf(forecast), forecast.calls, forecast.withheld],
      [filesOf(result), usage.calls, model.withheld],
    );
    assert.deepEqual([forecast.tokens.basis, forecast.cost.basis], ['estimated', 'estimated']);
    assert.ok(forecast.tokens.input >= usage.tokens.input + usage.tokens.cacheRead + usage.tokens.cacheWrite);
    const again = await refiner.forecast(local);
    assert.deepEqual([again.calls, again.partitions.map(({ cached }) => cached)], [0, [true, true, true]]);
  });

  it("each carry the reviewer's question, which the receipt repeats", async () => {
    const question = 'Is "retry" safe?\nAnd bounded?';
    const result = await (await start()).refine(await readRepo(branchOf(['a.ts', 'b.ts'])), { question });
    assert.deepEqual(
      result.requests.map(({ brief }) => brief.includes(JSON.stringify(question))),
      [true, true],
    );
    assert.equal(result.receipt.model.question, question);
  });
});
