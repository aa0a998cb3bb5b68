import assert from 'node:assert/strict';
import { chmodSync, existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { code } from '../support/made-up-code.ts';
import { Repo } from '../support/repository.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { closeAll, command, editor, lines, shows } from './window.ts';

const headings = () => lines().flatMap((line) => /^■ (\S+)/.exec(line)?.[1] ?? []);

/** Sets git.path to a script that does `first` and then runs git, and resolves to that script. */
async function withGit(first, act) {
  const wrapper = scratchFile('my git', `#!/bin/sh\n${first}\nexec git "$@"\n`);
  chmodSync(wrapper, 0o755);
  const setPath = (value) =>
    vscode.workspace.getConfiguration('git').update('path', value, vscode.ConfigurationTarget.Global);
  await setPath(['/no/such/git', wrapper]);
  await act().then(() => setPath(undefined));
  return wrapper;
}

describe('the commands that abridge', () => {
  beforeEach(closeAll);

  it('take the open folder when given nothing', async () => {
    await command('abridge.branch');
    await shows(/^# discount-codes, compared with main/);
  });

  const repo = Repo.withBranch({ committed: [null, 'c\n'] });
  repo.write({ staged: 's\n' });
  repo.git('add', '-A');
  repo.write({ untracked: 'u\n' });
  const where = { rootUri: vscode.Uri.file(repo.folder) };
  const selections = {
    branch: ['committed'],
    staged: ['staged'],
    worktree: ['staged', 'untracked'],
    branchWithUncommitted: ['committed', 'staged', 'untracked'],
  };
  for (const [name, files] of Object.entries(selections)) {
    it(`${name} shows ${files}, in the repository that Source Control passes`, async () => {
      await command(`abridge.${name}`, where);
      assert.deepEqual(headings(), files);
    });
  }

  it('filter what is on show by path, until the filter is emptied', async () => {
    await command('abridge.branchWithUncommitted', where);
    const all = headings();
    await command('abridge.filterPaths', '{committed,staged}, !staged');
    assert.deepEqual(headings(), ['committed']);
    await shows(new RegExp(`in 1 file; ${all.length - 1} files excluded`));
    await command('abridge.filterPaths', '');
    assert.deepEqual(headings(), all);
  });

  it('open a large change only once it is folded, however slow that is', async () => {
    const large = Repo.withBranch({
      'a.ts': [code('moved', 3), null],
      'b.ts': ['', code('new', 300) + code('moved', 3)],
    });
    const texts = [];
    const opening = vscode.workspace.onDidOpenTextDocument(
      ({ uri, getText }) => uri.scheme === 'abridge' && texts.push(getText()),
    );
    await withGit('case "$*" in *--full-index*) sleep 1.3;; esac', () =>
      command('abridge.branch', vscode.Uri.file(large.folder)),
    );
    opening.dispose();
    assert.match(texts[0], /^# 3,030 of 3,060 changed lines shown/m);
  });

  it('take a revision, in a linked worktree', async () => {
    const linked = path.join(scratch(), 'linked');
    repo.git('worktree', 'add', '-q', linked, 'main');
    await command('abridge.revision', 'main..topic', vscode.Uri.file(linked));
    assert.deepEqual(headings(), ['committed']);
  });

  it('take a patch file', async () => {
    await command('abridge.patch', vscode.Uri.file(scratchFile('Dockerfile', repo.git('diff', '--cached'))));
    assert.deepEqual([headings(), editor().document.languageId], [['staged'], 'abridge']);
  });

  it('run the git that git.path names', async () => {
    const wrapper = await withGit('case "$*" in *diff-tree*--full-index*) touch "$0.used";; esac', () =>
      command('abridge.branch', where),
    );
    assert.ok(existsSync(`${wrapper}.used`));
  });
});
