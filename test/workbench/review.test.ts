import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { buildSample } from '../../scripts/lib/sample.mjs';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { scratch } from '../support/scratch.ts';
import { withEditor } from '../support/with-editor.ts';

describe('reviewing the sample branch', function () {
  this.bail(true);
  const open = withEditor();
  const repo = new Repo(buildSample(path.join(scratch(), 'shop')));
  const violations = [];
  let w;
  before(async () => {
    w = await open(repo.folder);
    w.page.on('console', (message) => {
      const isOurs = /panel\.js|vscode-webview|nonce/.test(message.location().url + message.text());
      if (isOurs && /Content Security Policy/.test(message.text())) violations.push(message.text());
    });
  });

  it('starts from the palette with the tree, the panel and the focused reading diff', async () => {
    await w.run('Abridge branch');
    await w.row('discount-codes, compared with main').waitFor();
    await w.panel.getByRole('status').getByText('Complete').waitFor();
    await w.panel.getByText('the local default branch').waitFor();
    await w.focusedText.waitFor();
    await w.treeItem('Wholly folded').click();
    await w
      .treeItem(/^package-lock/)
      .getByText('0/24')
      .waitFor();
    assert.deepEqual(violations, []);
  });

  it("draws the file's own line numbers, and colours from the whole file", async () => {
    await eventually(async () => assert.deepEqual(await w.drawnOn('are reported on their own'), ['8']));
    await eventually(async () =>
      assert.equal(await w.colourOf('are reported on', 'reported'), await w.colourOf('"""', '"""')),
    );
    assert.notEqual(await w.colourOf('total = sum', 'sum'), await w.colourOf('total = sum', 'total'));
  });

  it('expands an omission with a click, and collapses it with Enter', async () => {
    await w.treeItem(/^package-lock/).click();
    await w.row('lockfile').click({ position: { x: 150, y: 8 } });
    await w.row('"version": "2.3.1"').waitFor();
    await w.page.keyboard.press('Enter');
    await w.row('"version": "2.3.1"').waitFor({ state: 'detached' });
  });

  it("shows a hunk's context from its heading", async () => {
    await w.treeItem(/^report\.py/).click();
    await w.row('@@ report').getByText('report').hover();
    await w.page.getByRole('link', { name: 'Show context' }).click();
    await w.row('Sum the orders').waitFor();
    await w.row('@@ report').getByText('report').click();
    await w.page.keyboard.press('Enter');
    await w.row('Sum the orders').waitFor({ state: 'detached' });
  });

  it('goes from the tree to a file, and expands a hunk', async () => {
    await w.treeItem(/^checkout\.ts/).click();
    await w.row('retries: 30').waitFor();
    await w.tree.locator('.monaco-list-row[aria-level="3"]').first().click();
    await w.row('"version": "2.3.1"').waitFor();
    await w.treeItem('expanded').waitFor();
  });

  it('comes back as it was after a reload, though the branch has moved', async () => {
    repo.commit({ 'later.txt': 'later\n' });
    await Promise.all([w.page.waitForEvent('load'), w.run('Developer: Reload Window')]);
    await w.row('"version": "2.3.1"').waitFor();
    await w.panel.getByText('in 11 files').waitFor();
    await w.treeItem('Wholly folded').waitFor();
    await eventually(async () => assert.equal((await w.drawnOn('"version": "2.3.1"')).length, 1));
  });

  it("leads from the receipt's bar to the folded lines, by keyboard", async () => {
    await w.showDetails();
    await w.panel.getByRole('button', { name: /\d+ blank/ }).press('Enter');
    await w.pick('src/discounts.ts');
    await w.row('offer.expires').waitFor();
  });

  it('marks an example, and changes the depth from the panel', async () => {
    const marksExample = (expected) =>
      w.row('◂ the same edit is folded at').waitFor({ state: expected ? 'visible' : 'detached' });
    await w.treeItem(/^carts\.ts/).click();
    await marksExample(true);
    await w.panel.getByText('Change depth').click();
    await w.pick('Fold nothing');
    await w.panel.getByText(/^(\d+) of \1 changed lines shown|Complete (\d+) of \2 /).waitFor();
    await marksExample(false);
    await w.run('Abridge: Change Depth…');
    await w.pick('Also fold test setup');
    await w.panel.getByRole('button', { name: /\d+ repeat/ }).waitFor();
    await marksExample(true);
  });

  it('always shows a file once told that it should not be folded', async () => {
    await w.row('function loadCart').click();
    await w.run('Go to Symbol in Editor...');
    await w.picker.locator('input').fill('@add.ts');
    await w.pick('add.ts');
    await w.row('in addRoute').click({ position: { x: 150, y: 8 } });
    await w.choose('This Should Not Be Folded');
    await w.page.getByRole('button', { name: 'Always Show This File' }).click();
    await w.panel.getByText('always shown: /src/routes/add.ts').waitFor();
    const settings = path.join(repo.folder, '.vscode');
    assert.deepEqual(JSON.parse(fs.readFileSync(path.join(settings, 'settings.json'), 'utf8')), {
      'abridge.alwaysShow': ['/src/routes/add.ts'],
    });
    fs.rmSync(settings, { recursive: true });
    await w.panel.getByText('always shown').waitFor({ state: 'detached' });
  });

  it('starts from Source Control, and offers the uncommitted work that it left out', async () => {
    repo.write({ 'draft.txt': 'work in progress\n' });
    await w.page
      .locator('.activitybar')
      .getByRole('tab', { name: /Source Control/ })
      .click();
    const changes = w.page.locator('[id="workbench.view.scm"] .pane-header', { hasText: /^Changes/i }).first();
    await changes.hover();
    await changes.getByRole('button', { name: 'Abridge branch' }).click();
    await w.row('Uncommitted work in 1 file is left out').waitFor();
    await w.panel.getByText('Include uncommitted work').click();
    await w.panel.getByText('in 13 files').waitFor();
    await w.diffOpened('in 13 files');
  });

  it('changes the base from the panel, and remembers it', async () => {
    repo.git('branch', 'release', 'HEAD~1');
    await w.showDetails();
    await w.panel.getByText('Change base').click();
    await w.pick('release');
    await w.panel.getByText('you chose it for this branch').waitFor();
    await w.diffOpened('2 of 2 changed lines shown');
    await w.run('Abridge branch');
    await w.diffOpened('1 of 1 changed line shown');
  });

  it("abridges a Source Control group's changes", async () => {
    await w.page
      .locator('.activitybar')
      .getByRole('tab', { name: /Source Control/ })
      .click();
    await w.run('Git: Refresh');
    const group = w.page.locator('.scm-view .resource-group').first();
    await group.hover();
    await group.getByRole('button', { name: 'Uncommitted Changes' }).click();
    await w.row('# Uncommitted changes').waitFor();
  });
});
