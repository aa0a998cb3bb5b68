import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { text, times } from '../support/text.ts';
import { closeAll, command, cursorLine, editor, lines, putCursorOn, shows } from './window.ts';

const sums = (version, end) =>
  times(3, (index) => `a.example/m${index} ${version} h1:${version}x${index}=${end}`).join('');
const greeting = (word) =>
  text('def greet():', '    """Say', '    if possible', `    ${word}."""`, `    return send("${word}")`);

describe('a reading diff', () => {
  let repo;
  beforeEach(async () => {
    repo = Repo.withBranch({
      'go.sum': [sums('v1', '\n'), sums('v2', '\r\n')],
      'greet.py': [greeting('hi'), greeting('hello')],
    });
    await closeAll();
    await command('abridge.branch', vscode.Uri.file(repo.folder));
    await shows(/^■ greet\.py/m);
  });

  it('is a read-only document in its own language', async () => {
    const { uri, languageId } = editor().document;
    assert.deepEqual([uri.scheme, languageId], ['abridge', 'abridge']);
    await assert.rejects(vscode.workspace.fs.writeFile(uri, Buffer.from('x')));
  });

  it('has an outline of files and symbols', async () => {
    const symbols = await command('vscode.executeDocumentSymbolProvider', editor().document.uri);
    assert.deepEqual(
      symbols.map(({ name, children }) => [name, children.map((child) => child.name)]),
      [
        ['greet.py', ['greet']],
        ['go.sum', []],
      ],
    );
  });

  it('colours a row by its whole file', async () => {
    const { uri } = editor().document;
    const row = putCursorOn('if possible');
    const range = new vscode.Range(row, 0, row, 99);
    const legend = await command('vscode.provideDocumentRangeSemanticTokensLegend', uri, range);
    const { data } = await command('vscode.provideDocumentRangeSemanticTokens', uri, range);
    assert.deepEqual(
      [...data],
      [
        row,
        editor().document.lineAt(row).text.indexOf('     if') + 1,
        '    if possible'.length,
        legend.tokenTypes.indexOf('string'),
        0,
      ],
    );
  });

  it('expands and collapses an omission in place', async () => {
    const folded = lines();
    putCursorOn('lockfile');
    await command('abridge.toggleOmission');
    await shows(/^▾ .*lockfile[^]*^\+a\.example\/m2 v2 h1:v2x2=‹CR›$/m);
    await command('abridge.toggleOmission');
    await eventually(() => assert.deepEqual(lines(), folded));
  });

  it("shows a heading's context, and folds it again with the same key", async () => {
    const versions = ['four', '4'].map((middle) => `one\ntwo\nthree\n${middle}\nfive\nsix\nseven\n`);
    await command('abridge.branch', vscode.Uri.file(Repo.withBranch({ 'a.txt': versions }).folder));
    const folded = lines();
    putCursorOn('@@');
    await command('abridge.toggleOmission');
    assert.deepEqual([lines().includes(' one'), cursorLine()], [true, ' six']);
    await command('abridge.toggleOmission');
    assert.deepEqual(lines(), folded);
  });

  it("opens an omission's exact bytes", async () => {
    putCursorOn('lockfile');
    await command('abridge.openOmission');
    await shows(/^-a\.example/);
    const bytes = Buffer.from(await vscode.workspace.fs.readFile(editor().document.uri)).toString();
    assert.equal(bytes, repo.git('diff', 'main', '--', 'go.sum').split(/^@@.*\n/m)[1]);
  });

  it('keeps the cursor on its line when the full diff is toggled', async () => {
    const row = putCursorOn('+    return send');
    await command('abridge.toggleFullDiff');
    await shows(/The full diff[^]*m0 v2/);
    assert.equal(cursorLine(), '+    return send("hello")');
    assert.ok(editor().selection.active.line > row);
  });

  it('opens the real file at the line, until that file changes', async () => {
    const reading = editor().document;
    const open = async (row) => {
      await vscode.window.showTextDocument(reading);
      putCursorOn(row);
      await command('abridge.openFile');
      await shows(/^def greet/);
      return [editor().document.uri.scheme, cursorLine()];
    };
    assert.deepEqual(await open('+    return'), ['file', '    return send("hello")']);
    assert.deepEqual(await open('-    return'), ['abridge', '    return send("hi")']);
    repo.write({ 'greet.py': `# moved down\n${greeting('hello')}` });
    assert.deepEqual(await open('+    return'), ['abridge', '    return send("hello")']);
  });

  it('opens the native diff editor', async () => {
    putCursorOn('+    return');
    await command('abridge.openDiff');
    const input = await eventually(() => {
      const { input } = vscode.window.tabGroups.activeTabGroup.activeTab;
      assert.ok(input instanceof vscode.TabInputTextDiff);
      return input;
    });
    const read = async (uri) => Buffer.from(await vscode.workspace.fs.readFile(uri)).toString();
    assert.deepEqual([await read(input.original), await read(input.modified)], [greeting('hi'), greeting('hello')]);
  });

  it('keeps text from the diff out of the hover that can run commands', async () => {
    const position = new vscode.Position(putCursorOn('lockfile'), 3);
    const [{ contents }] = await command('vscode.executeHoverProvider', editor().document.uri, position);
    const [trusted, plain] = [true, false].map((trust) =>
      contents
        .filter((part) => !!part.isTrusted === trust)
        .map((part) => part.value)
        .join(),
    );
    assert.match(trusted, /^\[Expand\]/);
    assert.doesNotMatch(trusted, /example/);
    assert.match(plain, /\+a\.example\/m0/);
  });
});
