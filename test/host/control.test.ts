import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { text, times } from '../support/text.ts';
import { closeAll, command, cursorLine, editor, putCursorOn, shows, shownText } from './window.ts';

const SETTINGS = ['depth', 'disabledRules', 'alwaysShow', 'alwaysFold'];
const body = (name) => [
  `def ${name}(order):`,
  ...times(5, (n) => `    order = ${name}_step${n}(order)`),
  '    return order',
];
const set = (name, value) => vscode.workspace.getConfiguration('abridge').update(name, value, true);
const hides = (pattern) => eventually(() => assert.doesNotMatch(shownText(), pattern));

describe('control over folding', () => {
  let repo;
  beforeEach(async () => {
    repo = Repo.withBranch({
      'from.py': [text('A = 1', '', body('weigh'), '', body('retire')), text('A = 1')],
      'to (new).py': [text('B = 2'), text('B = 2', '', body('weigh'))],
    });
    await closeAll();
    await command('abridge.branch', vscode.Uri.file(repo.folder));
    await shows(/^▸ .* deleted/m);
  });
  afterEach(async () => {
    for (const name of SETTINGS) await set(name, undefined);
  });

  it('switches the depth of the same snapshot, and keeps the cursor', async () => {
    repo.commit({ 'later.txt': 'later\n' });
    putCursorOn('■ to (new).py');
    await command('abridge.changeDepth', 'mechanical');
    await shows(/^# Depth: mechanical\.$[^]*^-.*retire_step2/m);
    assert.match(cursorLine(), /to \(new\)\.py/);
    await hides(/later\.txt|^-.*weigh_step2/m);
  });

  it('follows the settings as they change, and says which are in force', async () => {
    await set('disabledRules', ['move']);
    await shows(/^# Depth: outline; rules off: move\.$/m);
    await hides(/move: weigh/);
    await set('alwaysFold', ['*.py']);
    await shows(/always folded: \*\.py[^]*setting: always fold/);
    await set('depth', 'none');
    await hides(/▸/);
  });

  it('brings a review up to date with the settings when the reader returns to it', async () => {
    const { document } = editor();
    await command('abridge.branch', vscode.Uri.file(Repo.withBranch({ 'other.txt': ['a\n', 'b\n'] }).folder));
    await shows(/^■ other\.txt/m);
    await set('alwaysShow', ['from.py']);
    await shows(/always shown: from\.py[^]*other\.txt/);
    await vscode.window.showTextDocument(document);
    await shows(/^-.*retire_step2/m);
  });

  it('goes from one end of a move to the other', async () => {
    putCursorOn('shown at to (new).py');
    await command('abridge.followLink');
    await eventually(() => assert.equal(cursorLine(), '+def weigh(order):'));
  });

  it("offers a move's other end in the hover, with its path unable to end the link", async () => {
    const at = new vscode.Position(putCursorOn('shown at to (new).py'), 3);
    const [{ contents }] = await command('vscode.executeHoverProvider', editor().document.uri, at);
    const values = contents.map(({ value }) => value).join('\n');
    assert.match(values, /\[Go to [^\]]*&#40;new&#41;&#46;py&#58;\d+\]\(command:abridge\.goToLine\?/);
    assert.match(values, /command:abridge\.shouldNotBeFolded/);
  });

  it('expands what should not be folded, and saves a case', async () => {
    putCursorOn(' deleted');
    const saved = await command('abridge.shouldNotBeFolded');
    await shows(/^-.*retire_step2/m);
    const content = fs.readFileSync(saved.fsPath, 'utf8');
    assert.match(content, /^This should not be folded: from\.py:\d+[^]*retire_step2/);
    assert.doesNotMatch(content, /B = 2/);
  });
});
