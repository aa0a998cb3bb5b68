import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { startEditor } from '../support/editor.ts';
import { eventually } from '../support/eventually.ts';
import { code } from '../support/made-up-code.ts';
import { startModelServer } from '../support/model-server.ts';
import { Repo } from '../support/repository.ts';
import { pathsOf, planFor, submit } from '../support/stand-in-model.ts';
import { Workbench } from '../support/workbench.ts';

const FILES = ['src/cart.js', 'src/orders.js', 'src/prices.js'];
/** Two files of this many functions do not fit in one partition. */
const PARTITION = 32;
const MARKUP = '<b>x</b> $(bug) [go](command:abridge.cancel) &lt; www.a.invalid';

function filesUnder(folder) {
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? path.join(entry.parentPath, entry.name) : []));
}

// The tests share one window, and each goes on from the one before.
describe('a newcomer refines a branch', () => {
  let editor, server, repo, w;
  let isStalling = true;
  let answerCart;
  const cartMayAnswer = new Promise((resolve) => (answerCart = resolve));

  const button = (name) => w.panel.getByText(name, { exact: true });
  const run = () => w.panel.getByRole('region', { name: 'Model' });
  const partition = (file) => run().locator('summary', { hasText: file });
  const meter = (label) => run().getByRole('progressbar', { name: label });

  async function script({ brief, turn }) {
    if (pathsOf(brief).includes('src/cart.js')) {
      if (turn === 0) return { calls: [{ name: 'search', input: { text: 'hello' } }] };
      await cartMayAnswer;
    } else if (isStalling) return { fault: 'stall' };
    return submit({ fold: planFor(brief).fold.map((each) => ({ ...each, reason: MARKUP })), summary: MARKUP });
  }

  before(async () => {
    server = await startModelServer(script);
    repo = Repo.withBranch({
      ...Object.fromEntries(FILES.map((file) => [file, [null, code(file, PARTITION)]])),
      'readme.txt': ['hello\n', 'hello\n'],
      'src/service.pem': [null, 'not for the model\n'],
    });
    editor = await startEditor();
    editor.configure({ 'abridge.endpoint': server.endpoint('anthropic') });
    w = await Workbench.open(editor, repo.folder);
  });
  afterEach(function () {
    return w?.screenshot(this.currentTest.title);
  });
  after(() => Promise.all([editor?.stop(), server?.close()]));

  it('chooses a model, and sees the forecast before anything is sent', async () => {
    await w.run('Abridge: Refine with Model');
    await w.pick('Anthropic');
    await w.picker.getByText('Abridge: Model').waitFor();
    await w.page.keyboard.press('Enter');
    await w.picker.getByText(`API key for ${new URL(server.endpoint('anthropic')).host}`).waitFor();
    await w.picker.locator('input[type=password]').fill(server.key);
    await w.page.keyboard.press('Enter');

    const dialog = await w.page.locator('.monaco-dialog-box').innerText();
    assert.ok(dialog.includes(`claude-sonnet-5-6 at ${server.endpoint('anthropic')}`), dialog);
    assert.match(dialog, /960 changed lines of 3 files would be sent, in 3 calls[^]*Never sent.*src\/service\.pem/);
    assert.deepEqual(server.requests, []);
  });

  it('watches partitions, tool calls and meters as they go', async () => {
    // Only a dialog that names the loopback server is agreed to.
    const dialog = w.page.locator('.monaco-dialog-box', { hasText: server.endpoint('anthropic') });
    await dialog.getByRole('button', { name: 'Send' }).click();
    await partition('cart.js').getByText('asking, call 2, 1 tool call').click();
    await run()
      .getByText(/^search .*hello.*: complete$/)
      .waitFor();
    await eventually(async () => assert.equal(await meter('attempts').getAttribute('value'), '4'));
    answerCart();
    await partition('cart.js').getByText('planned').waitFor();
    await run().getByRole('status').getByText('3 partitions: 1 planned, 2 running').waitFor();
    await eventually(() => assert.equal(server.open, 2));
  });

  it('cancels, which closes the open responses, and is still offered Resume after a reload', async () => {
    await button('Cancel').click();
    await partition('orders.js').getByText('unfinished').waitFor();
    await button('Resume').waitFor();
    await eventually(() => assert.equal(server.open, 0));
    await Promise.all([w.page.waitForEvent('load'), w.run('Developer: Reload Window')]);
    await button('Resume').waitFor();
    assert.equal(server.requests.length, 4);
  });

  it('resumes without sending the finished partition again', async () => {
    isStalling = false;
    await button('Resume').click();
    await run().getByText('Refined', { exact: true }).waitFor();
    await partition('cart.js').getByText('kept from the stopped run').waitFor();
    const sent = server.requests.slice(4).flatMap(({ brief }) => pathsOf(brief));
    assert.deepEqual([sent.sort(), server.violations], [FILES.slice(1), []]);
    assert.equal(await meter('attempts').getAttribute('value'), String(server.requests.length));
    await run().getByText('The meters include what was spent before resuming').waitFor();
    assert.equal(await w.row('model:').count(), 0);
  });

  it("shows the refined reading, with the model's words as plain text", async () => {
    await button('Show refined reading').click();
    await w.row('Refined with').click();
    await w.goTo('■ src/cart.js');
    await w.row(`model: ${MARKUP}`).waitFor();
    const summaries = run().getByRole('list', { name: "The model's summary, unchecked" });
    assert.equal(await summaries.getByText(MARKUP).count(), FILES.length);
    assert.equal(await w.panel.locator('main b, main a, main .codicon').count(), 0);

    await w.treeItem('cart.js').locator('.monaco-tl-twistie').click();
    await w.tree.locator('.monaco-list-row[aria-level="3"] .monaco-tl-twistie').first().click();
    // The hunk's declarations come before its omissions.
    await eventually(async () => {
      await w.press('PageDown');
      assert.ok(await w.treeItem(MARKUP).isVisible());
    });

    await w.showDetails();
    await w.panel.getByRole('list', { name: 'Changed lines' }).getByText('model').click();
    const listed = w.picker.locator('.monaco-list-row', { hasText: /<b>x<\/b> \$\s?\(bug\) \[go\]\s?\(command:/ });
    await listed.first().waitFor();
    await w.page.keyboard.press('Escape');

    await w.row('model:').hover({ position: { x: 120, y: 8 } });
    await w.page.locator('.monaco-hover').getByText(MARKUP).waitFor();
    assert.equal(await w.page.locator('.monaco-hover a', { hasText: /^go$|invalid/ }).count(), 0);
    assert.equal(await w.page.locator('.codicon-bug:visible, a[data-href*="abridge.cancel"]').count(), 0);
  });

  it('finds it again after a reload, in a light theme', async () => {
    const file = path.join(editor.profile, 'data', 'User', 'settings.json');
    editor.configure({ ...JSON.parse(fs.readFileSync(file, 'utf8')), 'workbench.colorTheme': 'Light Modern' });
    await Promise.all([w.page.waitForEvent('load'), w.run('Developer: Reload Window')]);
    await w.row(`model: ${MARKUP}`).waitFor();
    await run().getByText('when the run was made').waitFor();
    await button('Show local reading').waitFor();
    assert.equal(server.requests.length, 6);
  });

  it('fits the side bar', async () => {
    await eventually(async () => {
      const { clientWidth, scrollWidth } = await w.panel
        .locator('html')
        .evaluate(({ clientWidth, scrollWidth }) => ({ clientWidth, scrollWidth }));
      assert.ok(clientWidth < 500 && scrollWidth <= clientWidth, `${scrollWidth} px in ${clientWidth}`);
    });
  });

  it('has left the key in no store, setting or log', () => {
    assert.ok(Object.values(server.requests[0].headers).join().includes(server.key));
    const files = [repo.folder, path.join(editor.profile, 'data')].flatMap(filesUnder);
    const names = new Set(files.map((file) => path.basename(file)));
    for (const name of ['run.json', 'settings.json', 'Abridge.log']) assert.ok(names.has(name), name);
    assert.deepEqual(
      files.filter((file) => fs.readFileSync(file).includes(server.key)),
      [],
    );
  });
});
