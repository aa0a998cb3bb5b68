import assert from 'node:assert/strict';
import path from 'node:path';
import { eventually } from '../support/eventually.ts';
import { code } from '../support/made-up-code.ts';
import { startModelServer } from '../support/model-server.ts';
import { Repo } from '../support/repository.ts';
import { scratchFile } from '../support/scratch.ts';
import { standInAgents } from '../support/stand-in-agent.ts';
import { standInModel } from '../support/stand-in-model.ts';
import { startEditor } from '../support/editor.ts';
import { Workbench } from '../support/workbench.ts';

describe("the user's own agent guides a review", function () {
  this.bail(true);
  const agents = standInAgents();
  const repo = Repo.withBranch({ 'src/cart.js': [null, code('cart')], 'src/prices.js': [null, code('prices')] });
  let editor, ollama, w;

  before(async () => {
    ollama = await startModelServer(standInModel, { ollama: { models: ['coder:latest'] } });
    const PATH = [agents.env.PATH, process.env.PATH].join(path.delimiter);
    // The editor takes its PATH from a login shell.
    const HOME = path.dirname(scratchFile('.profile', `PATH='${PATH}'\n`));
    editor = await startEditor({ env: { PATH, HOME, OLLAMA_HOST: new URL(ollama.endpoint('openai')).host } });
    w = await Workbench.open(editor, repo.folder);
  });
  afterEach(function () {
    return w?.screenshot(this.currentTest.title);
  });
  after(() => Promise.all([editor?.stop(), ollama?.close()]));

  it('offers first what is on the machine, and starts none of it', async () => {
    await w.run('Abridge: Refine with Model');
    await w.picker.getByText('Ollama: coder').waitFor();
    const labels = await w.picker.locator('.monaco-list-row .label-name').allInnerTexts();
    const offered = labels.filter((label) => /^(?:Claude Code|Codex|Ollama: coder:latest|Anthropic)$/.test(label));
    assert.deepEqual([offered, agents.calls()], [['Claude Code', 'Codex', 'Ollama: coder:latest', 'Anthropic'], []]);
  });

  it('says what it cannot enforce before anything is sent', async () => {
    await w.pick('Claude Code');
    const dialog = await w.page.locator('.monaco-dialog-box').innerText();
    assert.match(dialog, /Claude Code \(default model\), with its own login[^]*cannot cap an answer's length/);
    assert.deepEqual(agents.calls(), []);
  });

  it('shows its summary, chapters and note, each labelled as unchecked', async () => {
    await w.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Send' }).click();
    await w.panel.getByText('Show refined reading', { exact: true }).click();
    await w.treeItem('1 About src/prices.js (model, unchecked)').waitFor();
    await w.treeItem('2 About src/cart.js (model, unchecked)').waitFor();
    await w.press('Control+Home');
    await w.row('model, unchecked: It changes what the shop charges.').waitFor();
    await w.row('Chapter 1 of 2: About src/prices.js (model, unchecked) · It changes src/prices.js.').waitFor();
    assert.equal(agents.calls().filter((call) => 'prompt' in call).length, 1);
  });

  it('goes from the note in the overview to its line, also after a reload', async () => {
    await Promise.all([w.page.waitForEvent('load'), w.run('Developer: Reload Window')]);
    await w.row('cart.js:1: model, unchecked: This is worth a second look.').click();
    await w.press('Enter');
    await eventually(() => w.row('⚠ model, unchecked: This is worth a second look.').waitFor());
    await w.cursorOn(new RegExp(/function \w+/.exec(code('cart'))[0]));
  });
});
