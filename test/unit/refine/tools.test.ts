import assert from 'node:assert/strict';
import fs from 'node:fs';
import { splitIntoPieces } from '../../../src/features/refine/partitions.ts';
import { readModelPlan } from '../../../src/features/refine/plans.ts';
import { code } from '../../support/made-up-code.ts';
import { readChange, readPatch, readRepo } from '../../support/reading.ts';
import { added, branchOf, exceptFor, omittedBy, refiners, SMALL_CONTEXT } from '../../support/refining.ts';
import { Repo } from '../../support/repository.ts';
import { scratchFile } from '../../support/scratch.ts';
import { linesOf, planFor, standInModel, submit } from '../../support/stand-in-model.ts';
import { span, text, times } from '../../support/text.ts';

const read = (path, more) => ({ name: 'read_file', input: { path, ...more } });
const search = (text, more) => ({ name: 'search', input: { text, ...more } });
const statusOf = (answer) => answer.split(':')[0];
const bodyOf = (answer) => answer.split('\n').slice(1);

describe("a model's tools", () => {
  const start = refiners();
  const ask = async (calls, reading = local) => (await start()).answersTo(reading, calls);
  const odd = ['two words/é "x".txt', ':(glob)*.txt', '-n', 'a:b.txt'];
  let repo, local;
  before(async () => {
    repo = Repo.init({
      'limit.txt': 'limit is 1\n',
      'long.txt': text(times(500, (n) => `row ${n}`)),
      'picture.bin': Buffer.from([0, 1, 2]),
      ...Object.fromEntries(odd.map((name) => [name, `odd ${name}\n`])),
      ...Object.fromEntries(times(51, (n) => [[`many/${n}.txt`, 'common\n']])),
    });
    fs.symlinkSync(scratchFile('outside.txt', 'from outside\n'), repo.path('link'));
    fs.symlinkSync('many', repo.path('shortcut'));
    repo.commit({});
    repo.git('checkout', '-q', '-b', 'topic');
    repo.commit({ 'limit.txt': 'limit is 2\n', 'a.ts': code('a') });
    local = await readRepo(repo);
    repo.commit({ 'limit.txt': 'limit is 3\n' });
    repo.write({ 'limit.txt': 'limit is 4\n', 'untracked.txt': 'limit is 5\n' });
  });

  it('read and search the snapshot before and after, never the checkout or the moved branch', async () => {
    const before = { tree: 'before' };
    const answers = await ask([read('limit.txt'), read('limit.txt', before), search('limit'), search('limit', before)]);
    assert.deepEqual(answers.map(bodyOf), [
      ['1: limit is 2'],
      ['1: limit is 1'],
      ['limit.txt:1: limit is 2'],
      ['limit.txt:1: limit is 1'],
    ]);
  });

  it('say whether each answer is complete, truncated, unavailable or an error', async () => {
    const cases = [
      [read('long.txt', { start_line: 490 }), 'complete'],
      [search('nowhere at all'), 'complete'],
      [read('long.txt'), 'truncated'],
      [search('common'), 'truncated'],
      [read('picture.bin'), 'unavailable'],
      [read('untracked.txt'), 'error'],
      [read('a.ts', { tree: 'before' }), 'error'],
      [read('limit.txt', { start_line: 9 }), 'error'],
      [search('limit', { path: 'misspelt' }), 'error'],
      [search(''), 'error'],
    ];
    const answers = await ask(cases.map(([call]) => call));
    assert.deepEqual(
      answers.map(statusOf),
      cases.map(([, status]) => status),
    );
  });

  it('follow no link, and do not leave the tree', async () => {
    const paths = ['link', 'shortcut/0.txt', '../outside.txt', '.git/HEAD', repo.path('limit.txt')];
    const answers = await ask([...paths.map((path) => read(path)), search('from outside')]);
    assert.deepEqual(answers.map(statusOf), ['complete', 'error', 'error', 'error', 'error', 'complete']);
    assert.match(answers[0], /is a link to:\n.*outside\.txt$/);
    assert.deepEqual(bodyOf(answers[5]), []);
  });

  it('take odd paths and texts literally', async () => {
    const answers = await ask([...odd.map((path) => read(path)), search('odd '), search('-n'), search('row .')]);
    assert.deepEqual(
      answers.slice(0, 4).flatMap(bodyOf),
      odd.map((name) => `1: odd ${name}`),
    );
    assert.deepEqual(
      answers.slice(4).map((answer) => bodyOf(answer).length),
      [4, 1, 0],
    );
  });

  it('have nothing to read for a patch', async () => {
    const patch = await readPatch(repo.git('diff', 'main', 'topic'));
    const answers = await ask([read('limit.txt'), read(''), search('limit'), search('limit', { path: 'many' })], patch);
    assert.deepEqual(new Set(answers.map(statusOf)), new Set(['unavailable']));
  });

  it('do not take pruned objects for absence', async () => {
    const pruned = Repo.withBranch({ 'kept.txt': ['needle\n', 'needle\n'], ...added({ 'a.ts': code('a') }) });
    const reading = await readRepo(pruned);
    const prune = (name) => {
      const id = pruned.git('rev-parse', name).trim();
      fs.rmSync(pruned.path('.git', 'objects', id.slice(0, 2), id.slice(2)));
    };
    const calls = [read('kept.txt'), search('needle')];
    prune('HEAD:kept.txt');
    const [file, found] = (await ask(calls, reading)).map(statusOf);
    assert.deepEqual([file, found === 'complete'], ['unavailable', false]);
    prune('HEAD^{tree}');
    assert.deepEqual((await ask(calls, reading)).map(statusOf), ['unavailable', 'unavailable']);
  });

  it('preview what a plan folds and what a guard would put back, without applying it', async () => {
    const reading = await readChange(added({ 'a.ts': code('a') }));
    const preview = (...fold) => ({ name: 'preview_plan', input: { fold } });
    const refiner = await start(({ turn }) =>
      turn === 0 ? { calls: [preview(span(7, 10)), preview(span(9, 8))] } : submit({ fold: [], summary: '' }),
    );
    const result = await refiner.refine(reading);
    const [valid, invalid] = result.requests[1].answers;
    assert.match(valid, /^complete: It folds 3 of 10 changed lines\..*\nPut back, as .*signatures.*: 7$/);
    assert.match(invalid, /^error: It would be refused\.\n.*start_line 9 is after end_line 8/);
    assert.deepEqual(omittedBy(result, 'model'), []);
  });

  it('hand every fault of a refused plan back, and accept the repair', async () => {
    const refiner = await start((request) => {
      const [, { line, text }] = linesOf(request.brief);
      const replace = [{ line, old: text.slice(1), new: 'allIsWell();', reason: 'shorter' }];
      return request.turn === 0 ? submit({ fold: [span(line, 9999)], replace }) : standInModel(request);
    });
    const result = await refiner.refine(local);
    assert.match(
      result.requests[1].answers[0],
      /^error: Refused.*\n- fold\[0\].*past the end.*\n- replace\[0\].*invents/,
    );
    assert.deepEqual([result.receipt.outcome, result.receipt.usage.calls], ['complete', 2]);
    assert.doesNotMatch(result.text, /allIsWell/);
  });

  it('accept a plan that is written as the answer, but not two plans at once', async () => {
    const refiner = await start((request) => {
      const { calls } = standInModel(request);
      const written = `\`\`\`json\n${JSON.stringify(planFor(request.brief))}\n\`\`\``;
      return request.turn === 0 ? { calls: [...calls, ...calls] } : { text: written };
    });
    const result = await refiner.refine(local);
    assert.match(result.requests[1].answers[0], /called 2 times/);
    assert.deepEqual([result.receipt.outcome, omittedBy(result, 'model').length], ['complete', 1]);
  });

  it('refuse a range that runs on into the next file, and a plan with no list', async () => {
    const two = await readChange(added({ 'api.ts': code('a'), 'api.test.ts': code('t'), 'auth.ts': code('b') }));
    const refiner = await start((request) => {
      const numbers = linesOf(request.brief).map(({ line }) => line);
      assert.deepEqual(
        numbers,
        numbers.toSorted((a, b) => a - b),
      );
      return [submit({ fold: [span(numbers[1], numbers.at(-2))] }), submit({})][request.turn] ?? standInModel(request);
    });
    const { requests, receipt } = await refiner.refine(two);
    assert.match(requests[1].answers[0], /under two === headings/);
    assert.match(requests[2].answers[0], /no "fold" list/);
    assert.equal(receipt.outcome, 'complete');
  });

  it('take a range across two neighbouring pieces of one file', async () => {
    const short = await readChange(added({ 'a.ts': code('a', 2) }));
    const [whole] = splitIntoPieces(short.whole, short.whole.files[0], Infinity);
    const halves = splitIntoPieces(short.whole, short.whole.files[0], whole.bytes * 0.8);
    const [first, last] = [halves[0], halves[1]].map(({ lines }) => lines.find(({ row }) => row).row.line);
    const { edits } = readModelPlan({ fold: [span(first, last)] }, short.whole.diff, halves);
    assert.deepEqual([edits[0].lines[0], edits[0].lines.at(-1)], [first, last]);
  });

  it('take a call written as text, with its list as a string', async () => {
    const refiner = await start(({ brief }) => {
      const input = { fold: JSON.stringify(planFor(brief).fold) };
      return { text: JSON.stringify({ name: 'submit_plan', arguments: input }) };
    });
    const result = await refiner.refine(local);
    assert.deepEqual([result.requests.length, omittedBy(result, 'model').length], [1, 1]);
  });

  describe('given only a part of the change', () => {
    let parts;
    const options = { contextTokens: SMALL_CONTEXT };
    before(async () => (parts = await readRepo(branchOf(['a.ts', 'b.ts'], added({ '.env': 'TOKEN=hunter2\n' })))));

    it('fold nothing of another partition or of a withheld file', async () => {
      const everything = () => submit({ fold: [span(1, parts.abridged.diff.lines.length)], summary: '' });
      const refiner = await start((request) =>
        request.brief.includes('=== a.ts') ? everything() : submit({ fold: [], summary: '' }),
      );
      const { files, codes } = await refiner.refine(parts, options);
      assert.deepEqual(codes, ['invalid_plan']);
      assert.deepEqual(
        files.map(({ path, shown }) => [path, shown]),
        [
          ['.env', 1],
          ['a.ts', 100],
          ['b.ts', 100],
        ],
      );
    });

    it('answer a right and a wrong guess at such a line alike', async () => {
      const { lines } = parts.abridged.diff;
      for (const line of [lines.indexOf('+TOKEN=hunter2') + 1, lines.length - 1]) {
        const guess = (name, old) => ({ name, input: { replace: [{ line, old, new: '...' }] } });
        const [right, wrong] = [lines[line - 1].slice(1), 'TOKEN=other'];
        const turns = [
          { calls: [guess('preview_plan', right), guess('preview_plan', wrong)] },
          { calls: [guess('submit_plan', right)] },
          { calls: [guess('submit_plan', wrong)] },
        ];
        const refiner = await start(exceptFor('a.ts', (request) => turns[request.turn] ?? standInModel(request)));
        const { requests } = await refiner.refine(parts, options);
        const answers = requests.flatMap(({ turn, answers }) => (turn > 0 ? answers : []));
        assert.deepEqual([answers[0], answers[2]], [answers[1], answers[3]]);
        for (const answer of answers) assert.match(answer, /you were not given line/);
      }
    });
  });
});
