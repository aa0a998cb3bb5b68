import assert from 'node:assert/strict';
import { foldCase } from '../../../src/features/reading/fold-case.ts';
import { code } from '../../support/made-up-code.ts';
import { readChange, readPatch, readRepo } from '../../support/reading.ts';
import { added, refiners } from '../../support/refining.ts';
import { Repo } from '../../support/repository.ts';
import { scratchFile } from '../../support/scratch.ts';
import { linesOf, submit } from '../../support/stand-in-model.ts';
import { span } from '../../support/text.ts';

const foldedIn = ({ abridged }, omission) => ({
  lines: omission.spans.flatMap(({ start, end }) => abridged.diff.lines.slice(start - 1, end)),
  cuts: omission.cuts,
});

/** Does what the case says. */
function follow(bytes) {
  const [steps] = /^To reproduce.*$/m.exec(Buffer.from(bytes).toString());
  const options = { plan: JSON.parse(/PLAN holds (.*)/.exec(steps)[1]), depth: /--depth (\w+)/.exec(steps)?.[1] };
  if (!steps.includes('git am')) return readPatch(bytes, options);
  const repo = Repo.init(null);
  repo.git('am', '--keep-cr', scratchFile('case.patch', bytes));
  return readRepo(repo, 'HEAD', options);
}

describe("the case for a model's wrong fold", () => {
  const start = refiners();
  const fold = (from, to, reason = 'other') => ({ ...span(from.line, to.line), reason });
  const cases = {
    'a run of lines': [added({ 'b.ts': code('b') }), (lines) => ({ fold: [fold(lines[2], lines[5], 'wrong')] })],
    'a shortened line': [
      added({ 'b.ts': 'log("one two one", "three four five six");\n' }),
      ([{ line }]) => ({ replace: [{ line, old: 'three four five six', new: 'three … six', reason: 'wrong' }] }),
    ],
    'a signature whose body is another fold': [
      added({ 'b.ts': code('b') }),
      (lines) => ({ fold: [fold(lines[0], lines[1], 'wrong'), fold(lines[2], lines[9])] }),
    ],
    'one end of a move between files': [
      { 'b.ts': [code('moved') + code('b'), code('b')], 'c.ts': [code('c'), code('c') + code('moved')] },
      (lines) => {
        const [gone, come] = ['-', '+'].map((marker) => lines.filter(({ text }) => text[0] === marker));
        return { fold: [fold(gone[0], gone.at(-1), 'wrong'), fold(come[0], come.at(-1))] };
      },
    ],
  };
  for (const [name, [files, planOf]] of Object.entries(cases)) {
    it(`reproduces ${name}, without the unrelated files`, async () => {
      const local = await readChange({ 'a.txt': ['private\n', 'more\n'], ...files }, { disabledRules: ['move'] });
      const refiner = await start(({ brief }) => submit(planOf(linesOf(brief).filter(({ path }) => path !== 'a.txt'))));
      const { reading } = await refiner.refine(local);
      const omission = reading.abridged.omissions.find(({ reason }) => reason === 'wrong');
      const again = await follow(await foldCase(reading, omission, refiner.host));
      assert.deepEqual(
        foldedIn(
          again,
          again.abridged.omissions.find(({ by }) => by === 'plan'),
        ),
        foldedIn(reading, omission),
      );
      assert.ok(!again.paths.includes('a.txt'));
    });
  }
});
