import assert from 'node:assert/strict';
import fc from 'fast-check';
import { isChange, MARKERS } from '../../../src/core/diff/model.ts';
import { layOut } from '../../../src/core/reading/layout.ts';
import { toText } from '../../../src/core/reading/text.ts';
import { replay } from '../../../src/features/refine/runs.ts';
import { diffsWithPlans } from '../../support/generators.ts';
import { readPatch } from '../../support/reading.ts';
import { refiners } from '../../support/refining.ts';
import { linesOf, planFor, submit } from '../../support/stand-in-model.ts';

describe('whatever a model answers', () => {
  const start = refiners({ reuse: false });

  it('each changed line is shown or omitted, a hunk that it hides keeps a row, and the run replays', async () => {
    const refiner = await start();
    let wholeHunks = 0;
    const choices = fc.array(fc.constantFrom(true, true, true, true, false), { minLength: 1, maxLength: 12 });
    const property = fc.asyncProperty(diffsWithPlans, choices, async ({ diff, plan, depth }, folds) => {
      // The first plan ignores the brief, and is mostly refused. The second keeps to it.
      refiner.script = ({ turn, brief }) =>
        submit(turn === 0 ? plan : planFor(brief, (_, n) => folds[n % folds.length]));
      const { reading, requests, run } = await refiner.refine(await readPatch(diff.bytes, { depth }));
      const { abridged } = reading;
      const given = new Set(requests.flatMap(({ brief }) => linesOf(brief).map(({ line }) => line)));
      const { lines, origin } = toText(abridged);
      const shown = new Map(
        origin.flatMap(([row, line, length]) => Array.from({ length }, (_, n) => [line + n, lines[row + n - 1]])),
      );
      const laidOut = layOut(abridged);
      assert.deepEqual(toText((await replay(null, run, refiner.host)).abridged).lines, lines);

      for (const hunk of abridged.files.flatMap(({ hunks }) => hunks)) {
        const changed = hunk.hunk.rows.filter(isChange);
        for (const row of changed) {
          const owners = abridged.omissions.filter(({ spans }) =>
            spans.some(({ start, end }) => start <= row.line && row.line <= end),
          );
          if (owners.length === 0) assert.equal(shown.get(row.line), MARKERS[row.kind] + row.text);
          else assert.ok(owners.length === 1 && (owners[0].by !== 'model' || given.has(row.line)));
        }
        if (abridged.shownInHunk(hunk) > 0 || !changed.some((row) => abridged.omissionAt(row).by === 'model')) continue;
        wholeHunks++;
        assert.ok(laidOut.some((row) => row.kind === 'hunk' && row.hunk === hunk));
        assert.match(shown.get(hunk.hunk.span.start), /^@@ /);
      }
    });
    await fc.assert(property, { seed: 20_261_225, numRuns: 40, endOnFailure: true });
    assert.ok(wholeHunks > 5);
  });
});
