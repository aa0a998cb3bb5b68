import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { ReviewedBranch } from '../support/reviewed-branch.ts';
import { cleanEnv, scratch } from '../support/scratch.ts';
import { text, times } from '../support/text.ts';
import { closeAll, command, cursorLine, editor, lines, putCursorOn, shows } from './window.ts';

const abridge = (repo) => command('abridge.branch', vscode.Uri.file(repo.folder));
const hoverAt = async (row, column) => {
  const hovers = await command('vscode.executeHoverProvider', editor().document.uri, new vscode.Position(row, column));
  return hovers.flatMap(({ contents }) => contents.map(({ value }) => value)).join('\n');
};

/** Returns where the cursor is after each of these commands. */
async function runAndListCursorLines(...names) {
  const cursorLines = [];
  for (const name of names) {
    await command(`abridge.${name}`);
    cursorLines.push(cursorLine().replace('@@ ', ''));
  }
  return cursorLines;
}

/** The hunks whose headings offer to mark them unread. */
async function readHunks() {
  const headings = lines().flatMap((line, row) => (line.startsWith('@@ ') ? { name: line.slice(3), row } : []));
  const hovers = await Promise.all(headings.map(({ row }) => hoverAt(row, 1)));
  return headings.filter((_, index) => hovers[index].includes('Mark unread')).map(({ name }) => name);
}

/** Saves a comment as the comment widget would. */
function commentOn(rowText, body) {
  const row = putCursorOn(rowText);
  const range = new vscode.Range(row, 0, row, 0);
  const thread = { uri: editor().document.uri, range, collapsibleState: 1, dispose() {} };
  return command('abridge.saveComment', { thread, text: body });
}

describe('carrying a review along', () => {
  let repo;
  beforeEach(async () => {
    await closeAll();
    repo = new ReviewedBranch();
    await abridge(repo);
  });

  it('goes to the next and the previous hunk, across files and no further than the ends', async () => {
    assert.deepEqual(await runAndListCursorLines('previousHunk', 'nextHunk', 'nextHunk', 'previousHunk'), [
      'apple',
      'birch',
      'cedar',
      'birch',
    ]);
    putCursorOn('+    fennel');
    assert.deepEqual(await runAndListCursorLines('nextHunk', 'previousHunk'), [
      '+    fennel = {"id": order.id}',
      'elder',
    ]);
    assert.deepEqual(await readHunks(), []);
  });

  it('marks one hunk for each of several keys that come at once, and opens again at the first unread', async () => {
    await Promise.all(times(4, () => command('abridge.markReadAndNext')));
    assert.deepEqual([cursorLine(), await readHunks()], ['@@ elder', ['apple', 'birch', 'cedar', 'dahlia']]);
    putCursorOn('■ app/two.py');
    await command('abridge.toggleRead');
    await closeAll();
    await abridge(repo);
    assert.deepEqual([cursorLine(), await readHunks()], ['@@ cedar', ['apple', 'birch']]);
  });

  it("keeps the cursor's line, its height on screen and what was expanded through Refresh", async () => {
    putCursorOn('lockfile');
    await command('abridge.toggleOmission');
    const row = putCursorOn('+    dahlia');
    const height = () => editor().selection.active.line - editor().visibleRanges[0].start.line;
    await command('revealLine', { lineNumber: row, at: 'center' });
    const before = await eventually(() => {
      assert.ok(height() > 5 && editor().visibleRanges[0].contains(editor().selection));
      return height();
    });
    repo.rebase();
    repo.commit({ 'app/earlier.py': 'first = 1\n' });
    await command('abridge.refresh');
    await shows(/earlier\.py[^]*^\+a\.example\/m3 v2/m);
    assert.equal(cursorLine(), '+    dahlia = order.items or None');
    await eventually(() => assert.equal(height(), before));
    assert.equal(vscode.window.tabGroups.activeTabGroup.tabs.length, 1);
  });

  it('leads to what is gone once everything is read, and marks nothing from there', async () => {
    await runAndListCursorLines(...times(6, () => 'markReadAndNext'));
    repo.git('checkout', 'main', '--', 'app/two.py');
    repo.git('commit', '-q', '-m', 'Revert');
    await command('abridge.refresh');
    await command('abridge.toggleSinceLastLook');
    await shows(/^! No longer in the change: app\/two\.py$/m);
    await command('abridge.nextUnread');
    const below = () => lines()[editor().selection.active.line + 1];
    assert.deepEqual(
      [cursorLine(), below()],
      ['! No longer changed, at what was line 6:', '! gone: -    cedar = cedar_result'],
    );

    repo.amend({ birch: 'birch_result', cedar: 'cedar_result', dahlia: 'dahlia_result', elder: 'sizes' });
    await command('abridge.refresh');
    await shows(/gone: - {4}birch/);
    putCursorOn('+    elder');
    for (let presses = 0; presses < 2; presses++) {
      await command('abridge.markReadAndNext');
      assert.equal(below(), '! gone: -    birch = birch_result');
    }
    await command('abridge.toggleSinceLastLook');
    await shows(/^@@ apple/m);
    assert.deepEqual(await readHunks(), ['apple', 'elder', 'fennel']);
  });

  it('brings in the marks and comments of another process', async () => {
    const cwd = fs.realpathSync(vscode.extensions.getExtension('abridge.abridge').extensionPath);
    const args = ['--import=tsx', 'test/host/another-reader.ts', repo.folder, 'cedar', 'From elsewhere'];
    await promisify(execFile)(process.execPath, args, { cwd, env: cleanEnv({ ELECTRON_RUN_AS_NODE: '1' }) });
    await eventually(async () => assert.deepEqual(await readHunks(), ['cedar']));
    await command('abridge.exportComments', 'markdown');
    await shows(/From elsewhere/);
  });

  it('expands the omissions that hold the hits of a search, and selects the first', async () => {
    await command('abridge.search', 'v2x');
    assert.deepEqual(
      [cursorLine(), editor().document.getText(editor().selection)],
      ['+a.example/m0 v2 h1:v2x0=', 'v2x'],
    );
    await command('abridge.search', 'elder_after2');
    assert.equal(cursorLine(), '     elder_after2(order)');
  });

  it('exports the comments as Markdown and for GitHub, and the reading as HTML', async () => {
    const { document } = editor();
    await commentOn('+    cedar', 'Why not due?');
    await command('abridge.exportComments', 'markdown');
    await shows(/app\/two\.py[^]*not order\.paid[^]*Why not due\?/);
    await command('abridge.exportComments', 'github');
    await shows(/^\{/);
    const { comments, commit_id } = JSON.parse(editor().document.getText());
    assert.deepEqual(
      [commit_id, comments.map(({ path, line, side, body }) => [path, line, side, body])],
      [repo.git('rev-parse', 'HEAD').trim(), [['app/two.py', 6, 'RIGHT', 'Why not due?']]],
    );
    await vscode.window.showTextDocument(document);
    const page = path.join(scratch(), 'review.html');
    await command('abridge.exportHtml', vscode.Uri.file(page));
    assert.match(fs.readFileSync(page, 'utf8'), /^<!doctype html>[^]*Why not due\?[^]*v2x3/i);
  });

  // An export is an unsaved document, which would ask before it closes.
  afterEach(async () => {
    for (const document of vscode.workspace.textDocuments.filter(({ isUntitled }) => isUntitled)) {
      await vscode.window.showTextDocument(document);
      await command('workbench.action.revertAndCloseActiveEditor');
    }
  });
});

describe('code intelligence in a reading diff', () => {
  const FILES = { scheme: 'file', pattern: '**/*.py' };
  let providers;
  before(() => {
    providers = vscode.Disposable.from(
      vscode.languages.registerHoverProvider(FILES, {
        provideHover: (document, at) =>
          new vscode.Hover(`About ${document.getText(document.getWordRangeAtPosition(at))}`),
      }),
      vscode.languages.registerDefinitionProvider(FILES, {
        provideDefinition: ({ uri }, at) => new vscode.Location(uri, at),
      }),
    );
  });
  after(() => providers.dispose());

  it('is answered by the real file, until that differs', async () => {
    const repo = new ReviewedBranch();
    await abridge(repo);
    const column = '\t\t+    apple = '.length;
    const answers = async (row) => {
      const at = new vscode.Position(putCursorOn(row), column);
      const found = await command('vscode.executeDefinitionProvider', editor().document.uri, at);
      const places = found.map(({ uri, range: { start } }) => [uri.fsPath, start.line, start.character]);
      return [await hoverAt(at.line, column), ...places];
    };
    assert.deepEqual(await answers('+    apple'), ['About weigh', [repo.path('app/one.py'), 5, '    apple = '.length]]);
    assert.deepEqual(await answers('-    apple'), ['']);
    fs.appendFileSync(repo.path('app/one.py'), '# later\n');
    assert.deepEqual(await answers('+    apple'), ['']);
  });
});

describe('a diff above 5 MB', () => {
  it('gives each file its own document, and reading goes on from one to the next', async () => {
    const big = text(times(3000, (index) => `${index} ${'x'.repeat(2000)}`));
    const repo = Repo.withBranch({ 'a.txt': [null, 'a\n'], 'b.txt': [null, 'b\n'], 'c.txt': [null, big] });
    const headings = () => lines().flatMap((line) => /^■ (\S+)/.exec(line)?.[1] ?? []);
    await closeAll();
    await abridge(repo);
    await shows(/This is file 1 of 3/);
    assert.deepEqual(headings(), ['a.txt']);
    // The cursor starts on the overview.
    await command('abridge.markReadAndNext');
    await command('abridge.markReadAndNext');
    assert.deepEqual([headings(), await readHunks()], [['b.txt'], []]);
    await command('abridge.previousHunk');
    assert.deepEqual([headings(), await readHunks()], [['a.txt'], ['line 1']]);
    await command('abridge.search', 'b');
    assert.equal(cursorLine(), '+b');
  });
});
