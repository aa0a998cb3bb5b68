import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { ReviewedBranch } from '../support/reviewed-branch.ts';
import { withEditor } from '../support/with-editor.ts';

describe('a file that was reverted since the last look', () => {
  const open = withEditor();

  it('is reached from the tree and by key, and each listed row starts with its place', async () => {
    const repo = new ReviewedBranch();
    repo.commit({ 'note.txt': 'a\u202e\n' });
    const w = await open(repo.folder);
    await w.run('Abridge branch');
    await w.cursorOn(/^@@ /);
    await eventually(async () => assert.deepEqual((await w.treeRows()).slice(0, 2), ['Worth a look', 'note.txt:1']));
    await w.press(...Array(7).fill('Space'));
    await w.statusBar.getByText('7 of 7 read').waitFor();

    repo.git('checkout', 'main', '--', 'app/two.py');
    repo.git('commit', '-q', '-m', 'Revert');
    await w.press('r');
    await w.statusBar.getByText('5 of 5 read').waitFor();
    await w.press('s');
    await eventually(async () => assert.deepEqual(await w.treeRows(), ['Gone', 'two.py:6', 'two.py:17']));
    await w.press('u');
    await w.statusBar.getByText('2 changes are gone since you last looked').waitFor();
    await w.cursorOn(/at what was line 6:/);
    await w.tree.getByText('two.py:17').click();
    await w.press('ControlOrMeta+1');
    await w.cursorOn(/at what was line 17:/);
    await w.screenshot('gone');
  });
});
