import assert from 'node:assert/strict';
import fc from 'fast-check';
import { fileRows } from '../../../src/core/diff/model.ts';
import { readPatch } from '../../support/reading.ts';
import { PLANTS, refactorings } from '../../support/refactorings.ts';
import { commitChange, once, patchOf } from './sketch.ts';

const PROVED = ['import', 'formatting', 'move', 'repeat', 'copy'];
const SEED = 20_261_231;

const readings = once(async () => {
  const all = [];
  for (const files of fc.sample(fc.noBias(refactorings), { seed: SEED, numRuns: 150 }))
    all.push({ files, reading: await commitChange(files)() });
  return all;
});

/** The added lines that these rules fold. */
const foldedIn = ({ abridged }, reasons) =>
  abridged.diff.files.flatMap((file) =>
    fileRows(file).flatMap((row) => {
      const reason = abridged.omissionAt(row)?.reason;
      return row.kind === 'added' && reasons.includes(reason) ? { path: file.path, row, reason } : [];
    }),
  );

describe('for any refactoring', function () {
  this.timeout(180_000);

  it('each rule folds in at least five of the generated ones', async () => {
    const all = await readings();
    const reach = (reason) => all.filter(({ reading }) => foldedIn(reading, [reason]).length > 0).length;
    assert.deepEqual(
      [...PROVED, 'test', 'generated'].filter((reason) => reach(reason) < 5),
      [],
    );
  });

  it('a change planted in a folded line is on show, in a patch too', async () => {
    const all = await readings();
    const picks = fc.sample(fc.noBias(fc.nat()), { seed: SEED, numRuns: all.length });
    const planted = new Set();
    for (const [index, { files, reading }] of all.entries()) {
      const options = foldedIn(reading, PROVED).flatMap((place) =>
        PLANTS.flatMap((plant) => plant(place.row.text) ?? []).map((line) => ({ ...place, line })),
      );
      if (options.length === 0) continue;
      const { path, row, reason, line } = options[picks[index] % options.length];
      const after = files[path][1]
        .split('\n')
        .with(row.new - 1, line)
        .join('\n');
      const whole = await commitChange({ ...files, [path]: [files[path][0], after] })();
      for (const { shown, json } of [whole, await readPatch(patchOf(whole))]) {
        const isNamed = /planted|4711/.test(line) && /^~ .*(?:planted|4711)/m.test(json.text);
        assert.ok(shown.includes(`+${line}`) || isNamed, `${reason} hides ${line} in\n${json.text}`);
      }
      planted.add(reason);
    }
    assert.deepEqual([...planted].sort(), PROVED.toSorted());
  });

  it('every marker says what it stands for, and one inside code stands for three lines or more', async () => {
    for (const { reading } of await readings()) {
      const rows = reading.json.text.split('\n');
      rows.forEach((row, index) => {
        if (!row.startsWith('~')) return;
        const [, added = 0, removed = 0] = /^~ (?:\+(\d+))? ?(?:-(\d+))? ?\w+: \S/.exec(row) ?? assert.fail(row);
        const interrupts = [rows[index - 1], rows[index + 1]].every((each) => /^[-+ ]/.test(each));
        assert.ok(!interrupts || Number(added) + Number(removed) >= 3, reading.json.text);
      });
    }
  });
});
