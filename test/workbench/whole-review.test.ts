import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { ReviewedBranch } from '../support/reviewed-branch.ts';
import { withEditor } from '../support/with-editor.ts';

describe('a review from first hunk to last', function () {
  this.bail(true);
  const open = withEditor();
  // A comment would unfold the whole of a shorter lockfile.
  const repo = new ReviewedBranch(11);
  let w;
  before(async () => (w = await open(repo.folder)));

  const progress = (text) => w.statusBar.getByText(`${text} read`).waitFor();
  const treeIs = (rows) => eventually(async () => assert.deepEqual(await w.treeRows(), rows));
  const visit = async (key, ...hunks) => {
    for (const hunk of hunks) {
      await w.press(key);
      await w.cursorOn(new RegExp(`^@@ ${hunk}`));
    }
  };

  describe('by keyboard alone', () => {
    it('reads half, and comments', async () => {
      await w.run('Abridge branch');
      await w.panel.getByText('0 of 6 read').waitFor();
      await w.cursorOn(/^@@ apple/);
      await visit('Space', 'birch', 'cedar', 'dahlia');
      await progress('3 of 6');
      await w.goTo('not order.paid');
      // Were any of its letters or spaces taken as our keys, it would not arrive whole.
      await w.beginComment('profound excuses / <b>why</b>');
      await w.saveComment('profound excuses / <b>why</b>');
      await w.threadUnder('profound', /^\+ +cedar = not/);
      await w.thread('app/two.py:6').getByRole('button', { name: 'Reply…' }).waitFor();
      await w.panel.getByText('1 open comment').waitFor();
      await progress('3 of 6');
    });

    it('says after a rebase and a reload that the snapshot is out of date, and leaves it as it was', async () => {
      repo.rebase();
      repo.amend({ birch: 'sorted(order.lines)', ginger: 'order.total * 2' });
      await Promise.all([w.page.waitForEvent('load'), w.run('Developer: Reload Window')]);
      await w.statusBar.getByText('Out of date').waitFor();
      await w.tree.getByText('topic has moved').waitFor();
      await progress('3 of 6');
      await w.thread('app/two.py:6').waitFor();
      await w.cursorOn(/cedar = not/);
    });

    it('leaves the amended hunk, the new one and the other half unread after Refresh', async () => {
      await w.press('r');
      await progress('2 of 7');
      await w.statusBar.getByText('Out of date').waitFor({ state: 'hidden' });
      await w.thread('app/two.py:13').waitFor();
      await w.threadUnder('profound', /^\+ +cedar = not/);
      await w.cursorOn(/cedar = not/);
      await w.screenshot('refreshed');
      await visit('u', 'dahlia', 'elder', 'fennel', 'ginger', 'birch', 'dahlia');
    });

    it('shows what is new, changed and gone since the last look, with nothing of the rebase', async () => {
      await w.press('s', 'ControlOrMeta+Home');
      await w.row('1 hunk new, 1 hunk changed').waitFor();
      await w.row('gone: +    birch = [order.first').waitFor();
      await w.row('birch = sorted').waitFor();
      // What was read is left out, though it has a comment.
      assert.equal(await w.row(/weigh|SETTING|not order.paid/).count(), 0);
      await eventually(async () => assert.ok((await w.drawnOn('@@ birch')).includes('● changed')));
      await w.screenshot('since');
      await w.goTo('order.first');
      await visit('Space', 'dahlia');
      await progress('3 of 7');
    });

    it('keeps older hunks on show for as long as they are unread, through another Refresh', async () => {
      repo.commit({ 'later.txt': 'later\n' });
      await w.press('r');
      await progress('3 of 8');
      await w.cursorOn(/^@@ dahlia/);
      repo.git('reset', '-q', '--hard', 'HEAD~');
      await w.press('r');
      await progress('3 of 7');
      await w.cursorOn(/^@@ dahlia/);
    });

    it('finishes', async () => {
      await visit('Space', 'elder', 'fennel', 'ginger');
      await w.press('Space');
      await progress('7 of 7');
      await w.press('s');
      await w.tree.getByText('Since you last looked').waitFor({ state: 'hidden' });
    });

    it('leaves the keys alone in the file that it opens', async () => {
      await w.press('o');
      await w.activeTab.getByText('three.py').waitFor();
      await w.cursorOn(/ginger/);
      await w.page.keyboard.type('profound sxc/g');
      await w.row('profound sxc/g').waitFor();
      await w.run('View: Revert and Close Editor');
      await w.cursorOn(/^@@ ginger/);
      await progress('7 of 7');
    });
  });

  describe('in the tree', () => {
    const tick = (text) => w.treeItem(text).locator('.monaco-checkbox').click();

    it('has a checkbox for each file and hunk', async () => {
      await tick('one.py');
      await progress('5 of 7');
      await w.treeItem('three.py').click();
      await tick('fennel');
      await progress('4 of 7');
      await treeIs([
        '[ ] one.py',
        '[x] two.py',
        '[ ] three.py',
        '[x] elder',
        '[ ] fennel',
        '[x] ginger',
        'Wholly folded',
      ]);
    });

    it('hides what is read', async () => {
      await w.choose('Hide What Is Read');
      await treeIs(['[ ] one.py', '[ ] three.py', '[ ] fennel', 'Wholly folded']);
      await w.tree.getByText('4 of 7 read, and hidden').waitFor();
      await w.choose('Show What Is Read');
      await w.treeItem('two.py').waitFor();
    });

    it('switches to folders, which have checkboxes too', async () => {
      await w.choose('View as Folders');
      await tick(/^app/);
      await progress('6 of 7');
      await eventually(async () =>
        assert.deepEqual((await w.treeRows()).slice(0, 5), [
          '[x] app',
          '[x] one.py',
          '[x] two.py',
          '[ ] lib',
          '[ ] three.py',
        ]),
      );
      await w.choose('View in Reading Order');
      await eventually(async () => assert.equal((await w.treeRows())[0], '[x] one.py'));
    });
  });

  describe('with comments', () => {
    it('replies, edits, resolves and reopens', async () => {
      await w.run('View: Focus Active Editor Group');
      await w.goTo('not order.paid');
      await w.press('c');
      await w.answer('Abridge: reply', 'A second thought');
      await w.thread('profound').getByText('A second thought').waitFor();
      await w.choose('Edit Comment');
      await w.pick('A second thought');
      await w.answer('Abridge: edit', 'A third thought');
      await w.thread('edited').getByText('A third thought').waitFor();
      await w.choose('Resolve Comment');
      await w.thread('profound').waitFor({ state: 'hidden' });
      await w.choose('Reopen Comment');
      await w.thread('profound').getByRole('button', { name: 'Reply…' }).click();
      await w.commentBox.waitFor();
      await w.page.keyboard.type('From the box');
      await w.saveComment('From the box');
    });

    it('keeps a comment whose line is gone, with the code that it quoted', async () => {
      repo.amend({ birch: 'sorted(order.lines)', ginger: 'order.total * 2', cedar: 'order.due' });
      await w.press('r');
      await w.thread('Outdated').getByText('not order.paid').waitFor();
      await w.threadUnder('profound', /cedar/);
    });

    it('begins a new comment on the line that an outdated one hangs from', async () => {
      const row = await w.rowAt(w.thread('Outdated'));
      await w.goTo(row.trim());
      await w.press('c');
      await w.answer('Abridge: comment', 'Is it due');
      await w.thread('Is it due').waitFor();
      assert.equal(await w.thread('Outdated').getByText('Is it due').count(), 0);
    });

    it("puts a comment on an omission's row on its first change, which stays unfolded", async () => {
      await w.press('ControlOrMeta+End', 'Home', 'Home');
      await w.cursorOn(/^▸ \+11 -11 lines/);
      await w.row('# Wholly folded').waitFor();
      await w.beginComment('Why upgrade');
      await w.saveComment('Why upgrade');
      await w.threadUnder('Why upgrade', /^-a\.example\/m0 v1/);
    });

    it("takes one comment after another in an omission's own document", async () => {
      await w.goTo('· lockfile');
      await w.press('Shift+Enter');
      await w.activeTab.getByText('go.sum.diff').waitFor();
      await w.cursorOn(/^-a\.example\/m0/);
      for (const [line, text] of [
        ['m1 v1', 'Old one'],
        ['m2 v2', 'New two'],
      ]) {
        await w.goTo(line);
        await w.beginComment(text);
        await w.saveComment(text);
        await w.threadUnder(text, new RegExp(line));
      }
      await w.screenshot('omission');
      await w.run('View: Close Editor');
      await w.activeTab.getByText('topic.abridge').waitFor();
      await w.row('lockfile: 11 to a new major version').waitFor();
      await w.goTo('m2 v2');
      await w.threadUnder('New two', /m2 v2/);
    });

    it('keeps a half-typed comment on its line while rows appear above and below it', async () => {
      await w.goTo('order.items or None');
      await w.beginComment('Half');
      await w.page.getByRole('button', { name: /^Toggle Full Diff/ }).click();
      await w.row('dahlia_before1').waitFor();
      await w.threadUnder('Half', /dahlia = order\.items/);
      await w.thread('Half').locator('.comment-form .monaco-editor').click();
      await w.page.keyboard.type(' and whole');
      await w.saveComment('Half and whole');
      await w.goTo('order.items or None');
      await w.threadUnder('Half and whole', /dahlia = order\.items/);
      await w.press('f');
    });

    it('asks before Refresh drops a half-typed comment', async () => {
      await w.goTo('dahlia_after0');
      await w.beginComment('Not yet');
      await w.run('Abridge: Refresh');
      await w.page.getByRole('dialog').getByText('A comment is not saved yet.').waitFor();
      await w.page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click();
      await w.page.locator('.review-widget .view-line', { hasText: 'Not yet' }).click();
      await w.saveComment('Not yet');
    });
  });

  describe('finding things', () => {
    it('lists the hits of a search in reading order, and expands the one that is picked', async () => {
      await w.press('/');
      await w.picker.getByPlaceholder('Search the whole change').fill('m3 v');
      const labels = w.picker.locator('.monaco-list-row .label-name');
      await eventually(async () =>
        assert.deepEqual(await labels.allTextContents(), [
          'Show 2 lines',
          '-a.example/m3 v1 h1:v1x3=',
          '+a.example/m3 v2 h1:v2x3=',
        ]),
      );
      await w.picker.getByText('go.sum:4 · folded: lockfile').first().waitFor();
      await w.screenshot('search');
      await w.press('ArrowDown', 'ArrowDown', 'Enter');
      await w.cursorOn(/^\+a\.example\/m3 v2/);
    });

    it('opens the walkthrough', async () => {
      await w.run('Welcome: Open Walkthrough...');
      await w.pick('Review a Branch with Abridge');
      await w.page.locator('.getting-started-step', { hasText: 'Read it by keyboard' }).click();
      await eventually(async () => {
        const counts = w.page.frames().map((frame) => frame.getByText('Mark the hunk read, and go on').count());
        assert.ok((await Promise.all(counts)).includes(1));
      });
    });
  });
});
