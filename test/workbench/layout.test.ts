import assert from 'node:assert/strict';
import path from 'node:path';
import { abridgeCommand } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { scratch } from '../support/scratch.ts';
import { text, times } from '../support/text.ts';
import { withEditor } from '../support/with-editor.ts';

const longLine = (last) => `export const banner = '${'word '.repeat(54)}${last}';`;
const steps = (edits) =>
  text('export function settle(order) {', ...times(60, (at) => `  ${edits[at] ?? `step${at}(order);`}`), '}');
const sums = (version) => times(6, (at) => `a.example/m${at} ${version} h1:${version}x${at}=\n`).join('');

describe('a fresh window of 1280 by 720', function () {
  this.bail(true);
  const open = withEditor();
  const repo = Repo.withBranch({
    'a-banner.ts': [text(longLine('goodbye')), text(longLine('welcome'))],
    'b-settle.ts': [steps({}), steps({ 20: 'charge(order);', 45: 'notify(order);' })],
    'c-gone.txt': [text(times(200, (at) => `lost ${at}`)), null],
    'go.sum': [sums('v1'), sums('v2')],
    ...Object.fromEntries(
      Array.from({ length: 14 }, (_, at) => [`note${at}.txt`, [`before ${at}\n`, `after ${at}\n`]]),
    ),
  });
  repo.git('branch', 'release-candidate', 'main');
  repo.git('worktree', 'add', '-q', path.join(scratch(), 'hotfix'), '-b', 'hotfix', 'main');
  let w;
  before(async () => (w = await open(repo.folder, { width: 1280, height: 720 })));

  const isInside = async (locator, area) => {
    const [box, room] = await Promise.all([locator.boundingBox(), area.boundingBox()]);
    const fits = (start, size) => box[start] >= room[start] && box[start] + box[size] <= room[start] + room[size] + 1;
    return !!box && fits('x', 'width') && fits('y', 'height');
  };
  const countInside = async (rows, area) =>
    (await Promise.all((await rows.all()).map((row) => isInside(row, area)))).filter(Boolean).length;
  const countInPalette = async () => {
    await w.press('F1');
    await w.picker.locator('input').fill('>Abridge');
    const label = w.picker.locator('.quick-input-visible-count');
    await w.picker.getByText('Staged Changes').or(w.picker.getByText('Abridge branch')).first().waitFor();
    const amount = parseInt(await label.textContent());
    await w.press('Escape');
    return amount;
  };

  it('offers what there is to review in a home of its own', async () => {
    await w.page
      .locator('.activitybar')
      .getByRole('tab', { name: /Abridge/ })
      .click();
    const rows = w.page.locator('[id="workbench.view.extension.abridge"] .monaco-list-row');
    for (const name of ['Uncommitted changes', 'release-candidate', 'Worktrees']) await rows.getByText(name).waitFor();
    // Three of the entries are the editor's own, for the views.
    assert.ok((await countInPalette()) <= 19);
    await rows.getByText('This branch').click();
    await w.diffOpened('topic, compared with main');
    await w.page
      .locator('.activitybar')
      .getByRole('tab', { name: /Abridge.*18 hunks unread/ })
      .waitFor();
    assert.ok((await countInPalette()) <= 30);
  });

  it('has 12 rows of the tree, 28 of the diff and the end of a long line in view, with nothing dragged', async () => {
    await w.panel.getByText('0 of 18 read').waitFor();
    await w.press('Space');
    await w.cursorOn(/^@@ /);
    const area = w.editor.locator('.editor-scrollable').first();
    const word = w.editor.locator('.view-line span > span', { hasText: 'welcome' });
    await eventually(async () => {
      assert.ok((await countInside(w.tree.locator('.monaco-list-row'), w.tree)) >= 12);
      assert.ok((await countInside(w.editor.locator('.view-lines .view-line'), w.editor)) >= 28);
      assert.ok(await isInside(word, area));
    });
    // The rest of a wrapped line starts to the right of the numbers and the mark.
    const startOf = (row) => row.evaluate((element) => element.textContent.search(/\S/));
    const wrapped = w.row("welcome'").locator('span').first();
    const [rest, first] = await Promise.all([wrapped.boundingBox(), w.row('+export const banner').boundingBox()]);
    assert.ok(rest.x > first.x + 50 || (await startOf(wrapped)) > (await startOf(w.row('+export const banner'))));
  });

  it('reads the hunks of one function as one passage, and shows more of it on demand', async () => {
    await w.goTo('charge(order)');
    assert.equal(await w.editor.locator('.view-lines .view-line', { hasText: '@@ settle' }).count(), 1);
    await w.row('⋯').waitFor();
    await w.press('k');
    await w.row('step9(').waitFor();
    await eventually(async () => assert.deepEqual(await w.drawnOn('step9('), ['11 11']));
    await w.press('j');
    await w.row('step31(').waitFor();
    await w.press('e');
    await w.row('step8(').or(w.row('step32(')).first().waitFor();
    await w.goTo('step38(');
    await w.row('⋯').waitFor({ state: 'detached' });
    await w.beginComment('Outside the diff');
    await w.saveComment('Outside the diff');
    await w.threadUnder('Outside the diff', /step38/);
    await w.press('-');
    await w.row('step38(').waitFor({ state: 'detached' });
    assert.equal(await w.page.locator('.part.panel').isVisible(), false);
  });

  it('copies the code alone', async () => {
    await w.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await w.goTo('notify(order)');
    await w.press('Shift+ArrowDown', 'Shift+End', 'ControlOrMeta+c');
    const copied = () => w.page.evaluate(() => navigator.clipboard.readText());
    await eventually(async () => assert.equal(await copied(), '  notify(order);\n  step46(order);'));
  });

  it('marks and comments side by side, and goes on to the next file there', async () => {
    await w.goTo('notify(order)');
    await w.press('v');
    await w.activeTab.getByText('b-settle.ts (side by side)').waitFor();
    const column = (side) => w.editor.locator(`.editor.${side}`);
    await column('modified').getByText('notify').waitFor();
    assert.equal(await column('original').getByText('notify').count(), 0);
    await column('original').getByText('step45').click();
    await w.beginComment('Why drop it');
    await w.saveComment('Why drop it');
    await column('original').locator('.review-widget', { hasText: 'Why drop it' }).waitFor();
    await w.screenshot('side by side');
    await w.press('Space');
    await w.statusBar.getByText('1 of 18 read').waitFor();
    await w.activeTab.getByText(/^(?!b-settle).* \(side by side\)/).waitFor();
    await column('original')
      .getByText(/^lost.0$/)
      .waitFor();
    await column('modified').locator('.monaco-editor.focused').waitFor();
    await w.press('v');
    // The columns close last, once the cursor is in its place.
    await w.page.locator('.tab', { hasText: 'side by side' }).waitFor({ state: 'detached' });
    await w.activeTab.getByText('topic.abridge').waitFor();
    const { threads } = abridgeCommand(['comments', '--json'], { cwd: repo.folder }).json;
    assert.deepEqual(threads.map(({ side, lines }) => `${side} ${lines[0]}`).sort(), ['new 40', 'old 47']);
  });

  it('folds an omission again at a second click on its sign', async () => {
    await w.focusedText.waitFor();
    await w.press('ControlOrMeta+End');
    const clickSign = (sign) =>
      w
        .row(sign)
        .last()
        .click({ position: { x: 104, y: 8 } });
    await clickSign(/▸.*lockfile/);
    await w.row('m0 v2').waitFor();
    await w.row(/▾.*lockfile/).scrollIntoViewIfNeeded();
    await clickSign(/▾.*lockfile/);
    await w.row('m0 v2').waitFor({ state: 'detached' });
  });

  it('opens the diff editor at a row deep in a deleted file', async () => {
    await w.press('=');
    await w.row('m0 v2').waitFor();
    await w.goTo('lost 170');
    await w.press('d');
    await w.activeTab.getByText('c-gone.txt (Abridge)').waitFor();
    await eventually(async () => assert.ok(await isInside(w.editor.getByText(/^lost.170$/).first(), w.editor)));
    await w.run('View: Close Editor');
  });

  it('takes the entry whose name was begun, and then lists the review as in progress', async () => {
    await w.run('Abridge: Change Base…');
    await w.picker.getByPlaceholder('Compare topic').fill('candid');
    await w.picker.getByText('as typed').waitFor();
    await w.press('Enter');
    await w.panel.getByText('against release-candidate').waitFor();
    // The scope is named while the run is still going.
    await w.panel.getByText('Complete', { exact: true }).waitFor();
    await w.choose('Close Review');
    await w.page.locator('.monaco-list-row', { hasText: '1 of 18 read · 2 comments' }).click();
    await w.statusBar.getByText('1 of 18 read').waitFor();
  });
});
