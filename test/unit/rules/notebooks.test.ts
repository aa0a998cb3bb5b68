import assert from 'node:assert/strict';
import { rowText } from '../../../src/core/reading/display.ts';
import { layOut } from '../../../src/core/reading/layout.ts';
import { cell, notebook, picture } from '../../support/notebooks.ts';
import { readChange, readPatch } from '../../support/reading.ts';
import { patchOf } from './sketch.ts';

const read = (before, after) => readChange({ 'rain.ipynb': [before && notebook(before), notebook(after)] });
const listRows = ({ abridged }) => layOut(abridged).map(rowText).slice(1);
const LOAD = cell(['import gauges', 'rain = gauges.load("north")']);

describe('a notebook', () => {
  const plot = (window, run, size) =>
    cell([`smooth = rain.rolling(${window})`, 'smooth.plot()'], {
      execution_count: run,
      outputs: [picture(run, size)],
    });

  it('shows an edited line as code under its cell, and says what else changed', async () => {
    const reading = await read([LOAD, plot(7, 1)], [{ ...LOAD, execution_count: 9 }, plot(30, 2)]);
    const [marker, ...rows] = listRows(reading);
    assert.match(marker, /notebook: new outputs in cell 2 \(image\/png\); .*execution counts$/);
    assert.deepEqual(rows, ['@@ cell 2', '-smooth = rain.rolling(7)', '+smooth = rain.rolling(30)', ' smooth.plot()']);
  });

  it('does the same when its pictures make it larger than a source file may be, and in a patch', async () => {
    const reading = await read([plot(7, 1, 3e6)], [plot(30, 2, 3e6)]);
    assert.equal(reading.shown.length, 2);
    assert.equal((await readPatch(patchOf(reading))).shown.length, 2);
  });

  it('that is new shows each cell under its own heading', async () => {
    const reading = await read(null, [cell(['# Rain'], { cell_type: 'markdown' }), LOAD]);
    const rows = listRows(reading).filter((row) => /^(?:@@ cell|\+(?! ))/.test(row));
    assert.deepEqual(rows, [
      '@@ cell 1 (markdown)',
      '+# Rain',
      '@@ cell 2',
      '+import gauges',
      '+rain = gauges.load("north")',
    ]);
  });

  it('names an error that a cell now raises', async () => {
    const failed = { ...LOAD, outputs: [{ ename: 'KeyError', evalue: 'north', output_type: 'error', traceback: [] }] };
    assert.match((await read([LOAD], [failed])).json.text, /new outputs in cell 1 \(KeyError\)/);
  });

  it('says when a tag comes to be on another cell', async () => {
    const tagged = (lines) => cell(lines, { metadata: { tags: ['skip'] } });
    const { json } = await read([tagged(['q()']), cell(['w()'])], [cell(['q()']), tagged(['w()'])]);
    assert.match(json.text, /tags were skip on cell 1, now skip on cell 2/);
  });

  const DISGUISED = {
    'a cell that no longer runs': [[{ ...LOAD, cell_type: 'raw' }], /"cell_type": "raw"/],
    'a cell that no longer runs, under a new one': [[cell(['pass']), { ...LOAD, cell_type: 'raw' }], /raw/],
    'a tag': [[{ ...LOAD, metadata: { tags: ['skip-execution'] } }], /^\+skip-execution/m],
    'two lines that are now one': [[{ ...LOAD, source: ['import gauges', LOAD.source[1]] }], /^\+ +"import gauges",/m],
    'source that looks like an output': [[cell(['"image/png": "AAAA",', 'run()'])], /^\+"image\/png"/m],
    'source as one string': [[{ ...LOAD, source: 'run()' }], /^\+ +"source": "run\(\)"/m],
  };
  for (const [what, [cells, expected]] of Object.entries(DISGUISED))
    it(`shows ${what}`, async () => assert.match(listRows(await read([LOAD], cells)).join('\n'), expected));

  it('shows another kernel, and all of a notebook that is one line or is not JSON', async () => {
    const before = notebook([LOAD]);
    const oneLine = JSON.stringify(JSON.parse(before));
    for (const [old, current] of [
      [before, before.replace('python3', 'remote')],
      [oneLine, oneLine.replace('north', 'south')],
      [before, before.replace('"outputs": []', '"outputs": [')],
    ])
      assert.deepEqual((await readChange({ 'rain.ipynb': [old, current] })).hidden(), []);
  });
});
