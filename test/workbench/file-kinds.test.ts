import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/lib/project.mjs';
import { eventually } from '../support/eventually.ts';
import { cell, notebook, picture } from '../support/notebooks.ts';
import { Repo } from '../support/repository.ts';
import { withEditor } from '../support/with-editor.ts';

const readImage = (name) => fs.readFileSync(path.join(root, 'media', name));
const analysis = (window, run) =>
  notebook([cell(['import gauges']), cell([`rain.rolling(${window}).plot("north")`], { outputs: [picture(run)] })]);
const utf16 = (text) => Buffer.from(`\ufeff${text}\r\n`, 'utf16le');

describe('files that are not plain source', () => {
  const open = withEditor();

  it('open as an image beside its earlier self, as a notebook at its cell, and as text in any encoding', async () => {
    const repo = Repo.withBranch({
      'logo.png': [readImage('icon.png'), readImage('screenshot.png')],
      'rain.ipynb': [analysis(7, 1), analysis(30, 2)],
      'purge.sql': [utf16('DELETE FROM loans WHERE returned;'), utf16('DELETE FROM loans;')],
    });
    const w = await open(repo.folder);
    await w.run('Abridge branch');
    await w.diffOpened('+DELETE FROM loans;');
    await w.row('+rain.rolling(30).plot("north")').waitFor();
    await w.screenshot('file kinds');

    await w.goTo('rolling(30)');
    await w.press('o');
    const focused = w.page.locator('.notebook-editor .monaco-list-row.code-cell-row.focused');
    await eventually(async () => assert.equal(await focused.getAttribute('data-index'), '1'));
    await w.run('View: Close Editor');

    await w.goTo('logo.png');
    await w.row('Binary').click();
    await w.activeTab.getByText('logo.png (Abridge)').waitFor();
    const measure = (frame) => frame.locator('img').evaluateAll((all) => all.map((image) => image.naturalWidth));
    await eventually(async () => {
      const widths = (await Promise.all(w.page.frames().map(measure))).flat().filter(Boolean);
      assert.equal(new Set(widths).size, 2);
    });
  });
});
