import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { abridgeCommand } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { code } from '../support/made-up-code.ts';
import { Repo } from '../support/repository.ts';
import { withEditor } from '../support/with-editor.ts';

/** Puts a pipe in the place of an installed grammar, so that folding waits until the returned function is called. */
function holdGrammar(profile, name) {
  const extensions = path.join(profile, 'extensions');
  const installed = fs.readdirSync(extensions).find((each) => each.includes('abridge'));
  const file = path.join(extensions, installed, 'dist', 'wasm', `tree-sitter-${name}.wasm`);
  fs.renameSync(file, `${file}.held`);
  execFileSync('mkfifo', [file]);
  return async () => {
    await fs.promises.writeFile(file, fs.readFileSync(`${file}.held`));
    fs.renameSync(`${file}.held`, file);
  };
}

describe('a large change that is still being folded', () => {
  const open = withEditor();

  async function start(prepare) {
    const repo = Repo.withBranch({
      'a.md': ['first\n', 'second\n'],
      'b.ts': [code('moved', 3), null],
      'c.ts': ['', code('new', 300) + code('moved', 3)],
      'd.rb': ['one\n', 'two\n'],
      'e.md': ['third\n', 'fourth\n'],
    });
    const release = holdGrammar(open.profile(), 'ruby');
    const w = await open(repo.folder);
    await prepare?.(w);
    await w.run('Abridge branch');
    await w.tree.getByText('Not folded yet').waitFor();
    const folded = () => w.panel.getByText('Complete', { exact: true }).waitFor();
    const ask = (name) => abridgeCommand([name, 'topic', '--json'], { cwd: repo.folder }).json;
    return { repo, w, release, folded, ask };
  }

  it('stays unfolded under a comment that is being written', async () => {
    const { w, release, folded, ask } = await start();
    await w.treeItem('a.md').click();
    await w.row('Nothing is folded').waitFor();
    await w.commentInMargin('+second');
    await release();
    await w.panel.getByText('Waiting for your comment to be saved').waitFor();
    await w.page.keyboard.type('Why?');
    await w.press('ControlOrMeta+Enter');
    await folded();
    const [thread] = ask('comments').threads;
    assert.deepEqual([thread.path, thread.lines, thread.comments[0].body], ['a.md', [1, 1], 'Why?']);
  });

  async function typeWhileItFolds({ w, release, folded }) {
    await w.press('ControlOrMeta+p');
    await w.picker.locator('input').fill('e.md');
    await w.pick('e.md');
    await w.row('fourth').click();
    await w.page.keyboard.type('-a');
    await release();
    await folded();
    await w.notice('topic is ready to read').waitFor();
    await w.page.keyboard.type(' b c');
    await w.row(/fourth-a.b.c/).waitFor();
    await w.page.locator('.notification-list-item').getByRole('button', { name: 'Open' }).click();
  }

  it('does not take the keyboard from someone who is typing', async () => {
    const started = await start();
    await typeWhileItFolds(started);
    await started.w.row('changed lines shown').waitFor();
  });

  it('does not take it after a refresh either, and takes the old tab when asked', async () => {
    const { repo, w, release, folded } = await start();
    await release();
    await folded();
    await w.row('changed lines shown').click();
    const releaseGo = holdGrammar(open.profile(), 'go');
    repo.commit({ 'f.go': 'package f\n' });
    await w.press('r');
    await w.panel.getByText('Complete', { exact: true }).waitFor({ state: 'hidden' });
    await typeWhileItFolds({ w, release: releaseGo, folded });
    await w.page.locator('.tab.active', { hasText: 'topic.abridge' }).waitFor();
    await w.page.locator('.tab', { hasText: 'topic.abridge' }).nth(1).waitFor({ state: 'detached' });
    await w.treeItem('f.go').waitFor();
  });

  it('leaves the keyboard in a terminal that was already in use, until the reader asks', async () => {
    const { repo, w, release, folded } = await start(async (w) => {
      await w.run('Terminal: Create New Terminal');
      await w.page.locator('.xterm.focus').waitFor();
    });
    await w.page.locator('.xterm').click();
    await release();
    await folded();
    await w.row('in 5 files').waitFor();
    await w.page.keyboard.type('echo a b >typed\n');
    await eventually(() => assert.equal(fs.readFileSync(path.join(repo.folder, 'typed'), 'utf8'), 'a b\n'));
    await w.statusBar.getByText(/^\s*0 of \d+ read/).waitFor();
    await w.press('ControlOrMeta+1');
    await w.focusedText.waitFor();
  });

  it('keeps the place of a tab that is in the background', async () => {
    const { w, release, folded } = await start();
    await w.treeItem('d.rb').click();
    await w.row('+two').click();
    await w.press('o');
    await w.page.locator('.tab.active', { hasText: 'd.rb' }).waitFor();
    await release();
    await folded();
    await w.page.locator('.tab', { hasText: 'topic.abridge' }).click();
    await w.cursorOn(/\+two/);
  });

  it('keeps the place of a background tab that was only scrolled', async () => {
    const { w, release, folded } = await start();
    await w.treeItem('a.md').click();
    await w.row('+second').click();
    const readTenthRow = () =>
      w.editor
        .locator('.view-lines .view-line')
        .evaluateAll((rows) => rows.sort((a, b) => a.offsetTop - b.offsetTop)[9].textContent);
    for (let page = 0; page < 8; page++) await w.press('Alt+PageDown');
    await w.row('+second').waitFor({ state: 'detached' });
    await w.page.evaluate('new Promise((resolve) => requestAnimationFrame(resolve))');
    const before = await readTenthRow();
    await w.press('ControlOrMeta+n');
    await w.page.locator('.tab.active', { hasText: 'Untitled' }).waitFor();
    await release();
    await folded();
    await w.page.locator('.tab', { hasText: 'topic.abridge' }).click();
    await eventually(async () => assert.equal(await readTenthRow(), before));
  });
});
