import assert from 'node:assert/strict';
import fs from 'node:fs';
import { abridgeCommand } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { filesUnder } from '../support/refining.ts';
import { Repo } from '../support/repository.ts';
import { text, times } from '../support/text.ts';
import { withEditor } from '../support/with-editor.ts';

const lines = (name, edits = {}) => text(times(40, (index) => edits[index + 1] ?? `${name} ${index + 1}`));
const edited = (name) => [lines(name), lines(name, { 10: `${name} early`, 30: `${name} late` })];

describe('comments, bases and names that change under a review', function () {
  this.bail(true);
  const open = withEditor();
  const repo = Repo.withBranch({
    'a.txt': edited('apple'),
    'b.txt': edited('birch'),
    'caller.txt': [lines('call'), lines('call')],
  });
  let w;
  before(async () => (w = await open(repo.folder)));

  const stored = (body, place) =>
    eventually(() => {
      const { threads } = abridgeCommand(['comments', '--json'], { cwd: repo.folder }).json;
      const thread = threads.find(({ comments }) => comments.at(-1).body === body);
      assert.deepEqual(thread && [thread.path, thread.lines[0]], place);
    });
  const drafts = () =>
    filesUnder(repo.path('.git', 'abridge', 'reviews'))
      .filter((file) => /drafts.[^.]+\.json$/.test(file))
      .map((file) => JSON.parse(fs.readFileSync(file, 'utf8')).text.trim());
  const reloadWith = async (draft) => {
    await eventually(() => assert.deepEqual(drafts(), [draft]));
    await Promise.all([w.page.waitForEvent('load'), w.run('Developer: Reload Window')]);
    await w.row('apple early').waitFor();
  };

  it('keeps a draft from the margin on its line while the diff is drawn again, typed or not', async () => {
    await w.run('Abridge branch');
    await w.diffOpened('apple early');
    await w.commentInMargin('+apple late');
    await w.page.getByRole('button', { name: /^Toggle Full Diff/ }).click();
    await w.row('apple 7').waitFor();
    await w.threadUnder('', /apple late/);
    await w.editor.locator('.review-widget .comment-form .monaco-editor').click();
    await w.page.keyboard.type('Too late');
    await w.page.getByRole('button', { name: /^Toggle Full Diff/ }).click();
    await w.row('apple 7').waitFor({ state: 'detached' });
    await w.threadUnder('Too', /apple late/);
    await w.editor.locator('.review-widget .comment-form .monaco-editor').click();
    await w.saveComment('Too late');
    await stored('Too late', ['a.txt', 30]);
  });

  it('brings a draft back after each reload, until it is saved', async () => {
    await w.commentInMargin('+apple early');
    await w.page.keyboard.type('Half a');
    await w.thread('Draft · a.txt:10').waitFor();
    await reloadWith('Half a');
    await w.threadUnder('Your unsaved comment', /apple early/);
    await w.thread('Your unsaved comment').locator('.edit-textarea .monaco-editor').click();
    await w.press('End');
    await w.page.keyboard.type(' thought');
    await reloadWith('Half a thought');
    await w.thread('Half a thought').getByRole('button', { name: 'Save' }).click();
    await stored('Half a thought', ['a.txt', 10]);
    await w.thread('Your unsaved comment').waitFor({ state: 'detached' });
    await w.focusedText.waitFor();
    await eventually(() => assert.deepEqual(drafts(), []));
  });

  it('takes a comment in a file that the change does not touch', async () => {
    await w.press('ControlOrMeta+p');
    await w.picker.locator('input').fill('caller.txt:5');
    await w.pick('caller.txt');
    await w.cursorOn(/^call 5$/);
    await w.run('Abridge: Comment');
    await w.commentBox.waitFor();
    await w.page.keyboard.type('You missed this caller');
    await w.saveComment('You missed this caller');
    await w.threadUnder('You missed', /^call 5$/);
    await stored('You missed this caller', ['caller.txt', 5]);
    await w.press('ControlOrMeta+w');
  });

  it('refreshes a branch that was renamed, with its comments', async () => {
    repo.git('branch', '-m', 'feature/fruit');
    repo.commit({ 'c.txt': `token = "gh${'p'}_${'a1B'.repeat(12)}"\n` });
    await w.run('Abridge: Refresh');
    await w.activeTab.getByText('feature∕fruit').waitFor();
    await w.panel.getByText('3 open comments').waitFor();
  });

  it('asks before it exports a secret', async () => {
    await w.run('Abridge: Export as HTML…');
    await w.page.locator('.monaco-dialog-box').getByText('looks like a secret, unmasked: c.txt:1').waitFor();
    await w.press('Escape');
  });

  it('forgets a chosen base with Automatic', async () => {
    repo.git('branch', 'earlier', 'HEAD~');
    await w.run('Abridge: Change Base…');
    await w.pick('earlier');
    await w.diffOpened('you chose it');
    await w.run('Abridge: Change Base…');
    await w.pick('Automatic');
    await w.panel.getByText('the local default branch').waitFor();
    assert.equal(abridgeCommand(['--json'], { cwd: repo.folder }).json.scope.base.label, 'main');
  });
});
