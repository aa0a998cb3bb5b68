import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../support/eventually.ts';
import { ReviewedBranch } from '../support/reviewed-branch.ts';
import { closeAll, command, cursorLine, editor, putCursorOn, shows, shownText } from './window.ts';

const DAHLIA = '    dahlia = order.items or None';

/** As a busy window passes them on: each begins before the one ahead of it has ended. */
const atOnce = (...names) => Promise.all(names.map((name) => command(`abridge.${name}`)));

describe('a reader who is ahead of the window', () => {
  beforeEach(async () => {
    await closeAll();
    await command('abridge.branch', vscode.Uri.file(new ReviewedBranch().folder));
    putCursorOn(DAHLIA);
  });

  it("acts on the cursor's line while the diff is drawn again", async () => {
    await atOnce('toggleFullDiff', 'openFile');
    assert.deepEqual([editor().document.uri.scheme, cursorLine()], ['file', DAHLIA]);
  });

  it('acts where the key before left the cursor', async () => {
    await atOnce('nextHunk', 'openFile');
    assert.match(editor().document.uri.path, /three\.py$/);
  });

  it('toggles an omission once for each key', async () => {
    putCursorOn('lockfile');
    await atOnce('toggleOmission', 'toggleOmission', 'toggleOmission');
    assert.match(shownText(), /^▾ .*lockfile/m);
  });

  it("comments on the cursor's line while the diff is drawn again", async () => {
    await atOnce('toggleFullDiff', 'comment');
    await eventually(() => assert.equal(editor().document.uri.scheme, 'comment'));
    await command('type', { text: 'Why None?' });
    await command('editor.action.submitComment');
    await eventually(() => assert.equal(editor().document.uri.scheme, 'abridge'));
    await command('abridge.exportComments', 'markdown');
    await shows(/dahlia = order\.items or None[^]*Why None\?/);
  });

  it('acts where the key was pressed, though the cursor moves on while it waits', async () => {
    await Promise.all([atOnce('toggleFullDiff', 'openFile'), command('cursorBottom')]);
    assert.deepEqual([editor().document.uri.scheme, cursorLine()], ['file', DAHLIA]);
  });

  it('keeps a step to the next hunk, and its place through two redraws', async () => {
    await atOnce('nextHunk', 'toggleFullDiff', 'toggleFullDiff', 'openFile');
    assert.match(editor().document.uri.path, /three\.py$/);
  });
});
