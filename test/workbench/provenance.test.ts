import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { abridgeCommand } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { cleanEnv, scratch } from '../support/scratch.ts';
import { text, times } from '../support/text.ts';
import { claudeCode } from '../support/transcripts.ts';
import { withEditor } from '../support/with-editor.ts';

const gap = (name) => times(8, (index) => `    ${name}_step${index}(order)`);
const pay = (charge, refund) =>
  text('def pay(order):', charge, gap('pay'), '', 'def refund(order):', gap('undo'), refund);
const [CHARGE, REFUND] = [['    charge(order)'], ['    credit(order)']];
const RETRIED = [
  '    for attempt in range(MAX_ATTEMPTS):',
  '        if charge(order, attempt=attempt):',
  '            break',
];
const LOGGED = ['    audit_log.record("refund", order.id)', '    credit(order, notify_customer=True)'];
const KEY = `sk-ant-api03-${'a1B2'.repeat(12)}`;

describe('where a change came from', function () {
  this.bail(true);
  const home = scratch();
  const open = withEditor({ env: { HOME: home, USERPROFILE: home } });
  const repo = Repo.withBranch({
    'pay.py': [pay(CHARGE, REFUND), pay(RETRIED, LOGGED)],
    'limits.py': ['DAILY_LIMIT = 100\n', 'DAILY_LIMIT = 100_000\n'],
  });
  const start = (repo.clock - 3600) * 1000;
  const first = claudeCode({ id: 'aaaa1111', cwd: repo.folder, branch: 'topic', start })
    .prompt(`Retry failed charges, for issue #12. Use <b>${KEY}</b> [x](command:workbench.action.quit)`)
    .grep('charge')
    .read('pay.py', pay(CHARGE, REFUND), { limit: 12 })
    .edit('pay.py', text(CHARGE), text(RETRIED))
    .bash('pytest', { exitCode: 1, output: '1 failed' });
  const second = claudeCode({ id: 'bbbb2222', cwd: repo.folder, branch: 'topic', start: start - 30_000_000 }).prompt(
    'Log every refund',
  );
  for (let index = 0; index < 10_000; index++) second.grep(`needle${index}`);
  second.edit('pay.py', text(REFUND), text(LOGGED)).bash('pytest | tail -1');
  const folder = path.join(home, '.claude', 'projects', repo.folder.replace(/[^a-z0-9]/gi, '-'));
  fs.mkdirSync(folder, { recursive: true });
  for (const each of [first, second]) fs.writeFileSync(path.join(folder, `${each.id}.jsonl`), String(each));

  let w, page;
  before(async () => (w = await open(repo.folder)));
  const tab = () => w.page.locator('.part.panel').getByRole('tab', { name: 'Provenance' });
  const drawer = () => page.getByRole('region', { name: 'Evidence Drawer' });
  const selected = () => page.getByRole('option', { selected: true }).and(page.locator('.row'));
  const factsOn = (row, pattern) => eventually(async () => assert.match((await w.drawnOn(row)).join(' '), pattern));

  it('takes up no room until the person agrees to their transcripts being read', async () => {
    await w.run('Abridge branch');
    await w.panel.getByText('0 of 3 read').waitFor();
    await w.row('@@ pay').click();
    await w.press('w');
    const dialog = w.page.locator('.monaco-dialog-box', { hasText: 'Read the agent transcripts' });
    await dialog.waitFor();
    assert.equal(await tab().count(), 0);
    await dialog.getByRole('button', { name: 'Read Them' }).click();
    await tab().waitFor();
    page = await w.webviewWith('.timeline');
    await factsOn('@@ pay', /last test run failed/);
    await factsOn('@@ refund', /no recorded read of this file/);
  });

  it('goes from a hunk to its prompt, with the secret masked', async () => {
    await w.row('@@ pay').getByText('pay').first().hover();
    const hover = w.page.locator('.monaco-hover', { hasText: 'Retry failed charges' });
    assert.ok(!(await hover.textContent()).includes(KEY));
    assert.equal(await hover.locator('a[data-href*="quit"]').count(), 0);
    await w.screenshot('a prompt in a hover');
    await hover.getByText('Show evidence').click();
    await drawer()
      .getByText(/Retry failed charges.*<b>/)
      .waitFor();
    await drawer().getByText('Why are these linked?').first().waitFor();
    await selected().getByText('Edit pay.py').waitFor();
    await page.locator('.row.related', { hasText: 'Read pay.py' }).waitFor();
    await w.tree.locator('.monaco-list-row.selected', { hasText: 'last test run failed' }).waitFor();
  });

  it('groups the tree by prompt', async () => {
    await w.choose('Group By…');
    await w.pick('By prompt');
    await eventually(async () =>
      assert.deepEqual(
        (await w.treeRows()).map((row) => row.slice(4, 20)),
        ['Log every refund', 'pay.py', 'Retry failed cha', 'pay.py', 'No prompt is kno', 'limits.py'],
      ),
    );
    await w.choose('Group By…');
    await w.pick('By chapter');
  });

  it('rejects a link, for good', async () => {
    await drawer().getByText('Reject', { exact: true }).first().click();
    await drawer().getByText('Rejected, so it counts for nothing.').waitFor();
    await factsOn('@@ pay', /no recorded edit made these lines/);
    await drawer().getByText('Note…').first().click();
    await w.answer('a note on this link', 'I retyped it.');
    await drawer().getByText('Note: I retyped it.').waitFor();
    const { edges } = abridgeCommand(['trace', '--json'], { cwd: repo.folder, env: cleanEnv({ HOME: home }) }).json;
    assert.deepEqual(
      edges.filter(({ review }) => review === 'rejected').map(({ relation, note }) => [relation, note]),
      [['wrote', 'I retyped it.']],
    );
  });

  it('draws only what is on screen of ten thousand actions, and goes from one to its hunk', async () => {
    assert.ok(Number(await page.locator('.row').first().getAttribute('aria-setsize')) > 10_000);
    assert.ok((await page.locator('.row').count()) < 200);
    await page.getByRole('searchbox').fill('needle9999');
    await page.locator('.row', { hasText: 'needle9999' }).waitFor();
    await page.getByRole('searchbox').fill('');
    await page.getByLabel('Filter').selectOption('linked');
    await page.locator('.row', { hasText: 'wrote 1 hunk' }).click();
    await drawer().getByText('Log every refund').waitFor();
    await w.tree.locator('.monaco-list-row.selected', { hasText: 'refund' }).waitFor();
    await w.page.locator('.breadcrumbs-control', { hasText: 'refund' }).waitFor();
    await page.getByLabel('Filter').selectOption('everything');
    await page.getByLabel('Zoom').selectOption('1');
    await page.getByLabel('Arrange').selectOption('intent');
    await page.locator('.row.heading', { hasText: '#12' }).waitFor({ state: 'attached' });
    await page.locator('.row', { hasText: '10,000 actions' }).waitFor();
  });

  it('follows a transcript that grows', async () => {
    await factsOn('@@ refund', /last test run failed/);
    const { length } = String(first);
    fs.appendFileSync(path.join(folder, `${first.id}.jsonl`), String(first.bash('pytest')).slice(length));
    await factsOn('@@ refund', /^no recorded read of this file$/);
  });

  it('compares two runs, and gives a packet to carry one on', async () => {
    await page.getByText('Compare…').click();
    await drawer()
      .getByRole('row', { name: /After the last edit.*piped/ })
      .waitFor();
    await w.screenshot('two runs');
    await page.getByText('Overview').click();
    await drawer()
      .getByRole('row', { name: /pay\.py 1–12; 1 read/ })
      .waitFor();
    await page.getByText('Continuation…').click();
    await w.pick('aaaa1111');
    await w.row('It restores nothing').waitFor();
  });
});
