import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { text, times } from '../support/text.ts';
import { TWO_FEATURES } from '../support/two-features.ts';
import { closeAll, command, cursorLine, lines, putCursorOn, shownText, shows } from './window.ts';

const sums = (version) => times(4, (at) => `a.example/m${at} ${version} h1:${version}x${at}=\n`).join('');
const tabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs.map(({ label }) => label));
const prose = text(times(20, (at) => `line ${at}`));

describe('changing what a review shows', () => {
  let repo;
  beforeEach(async () => {
    repo = Repo.withBranch({
      'go.sum': [sums('v1'), sums('v2')],
      'tools/go.sum': [sums('v3'), sums('v4')],
      'docs/old.txt': [prose, null],
      'docs/new.txt': [null, prose.replace('line 9', 'line nine')],
    });
    await closeAll();
    await command('abridge.branch', vscode.Uri.file(repo.folder));
    await shows(/^■ go\.sum/m);
  });

  it('goes back to the folded reading from a full diff with one omission collapsed', async () => {
    const folded = shownText();
    await command('abridge.toggleFullDiff');
    putCursorOn('+a.example/m1 v2');
    await command('abridge.toggleOmission');
    await shows(/The full diff, with 1 omission folded[^]*^▸ [^]*^\+a\.example\/m1 v4/m);
    await command('abridge.toggleFullDiff');
    await eventually(() => assert.equal(shownText(), folded));
  });

  it('expands and collapses everything', async () => {
    const folded = shownText();
    await command('abridge.expandAll');
    await shows(/and 2 omissions expanded[^]*m1 v2[^]*m1 v4/);
    await command('abridge.collapseAll');
    await eventually(() => assert.equal(shownText(), folded));
  });

  it('keeps its depth and its one tab through filters, and counts a renamed file once', async () => {
    await command('abridge.changeDepth', 'none');
    await command('abridge.filterPaths', '!docs');
    await shows(/in 2 files; 1 file excluded[^]*^# Depth: none/m);
    await command('abridge.filterPaths', 'nothing');
    await shows(/No changes pass the filter; 3 files excluded/);
    assert.deepEqual(tabs(), ['topic.abridge']);
  });

  it('gives a range another base, and remembers none for the branch', async () => {
    repo.commit({ 'later.txt': 'later\n' });
    repo.git('branch', '-m', 'main', 'trunk');
    await command('abridge.revision', 'topic~1..topic', vscode.Uri.file(repo.folder));
    await command('abridge.changeBase', 'trunk');
    await shows(/^# trunk\.\.topic[^]*in 4 files/);
    await assert.rejects(vscode.workspace.fs.stat(vscode.Uri.file(repo.path('.git/abridge/bases'))));
  });

  it('calls a renamed file by its new name, and a commit by a short one', async () => {
    putCursorOn('+line nine');
    await command('abridge.openDiff');
    assert.equal(vscode.window.tabGroups.activeTabGroup.activeTab.label, 'new.txt (Abridge)');
    const [base, head] = ['main', 'topic'].map((name) => repo.git('rev-parse', name).trim());
    await command('abridge.revision', `${base}..${head}`, vscode.Uri.file(repo.folder));
    assert.doesNotMatch(lines()[0] + tabs().join(), /\w{40}/);
  });

  it('marks only its own part of a file that two chapters share, and moves through the chapters in turn', async () => {
    await command('abridge.branch', vscode.Uri.file(Repo.withBranch(TWO_FEATURES).folder));
    putCursorOn('part 1 of 2');
    await command('abridge.toggleRead');
    const visited = [];
    for (let step = 0; step < 4; step++) {
      await command('abridge.nextUnread');
      visited.push(cursorLine());
    }
    assert.deepEqual(visited, ['@@ buildInvoice', '@@ trimSubject', '@@ sendDigest', '@@ buildInvoice']);
  });
});
