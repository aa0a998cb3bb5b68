import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { withEditor } from '../support/with-editor.ts';

describe('the less usual ways through', () => {
  const open = withEditor();

  it('offers the last commit on the default branch, and lists files that have no lines', async () => {
    const repo = Repo.init({ 'run.sh': 'true\n', 'old.txt': 'same\n' });
    fs.chmodSync(repo.path('run.sh'), 0o755);
    repo.commit({ 'old.txt': null, 'new.txt': 'same\n', '<img src=x>$(bug).bin': '\0' }, '<b>bold</b> $(bug)');
    const w = await open(repo.folder);
    await w.run('Abridge branch');
    await w.tree.getByText('There are no changes').waitFor();
    await w.panel.getByText('Abridge the last commit').click();
    for (const tag of ['binary', 'renamed from old.txt', 'mode changed']) await w.treeItem(tag).waitFor();
    await w.panel.getByRole('heading', { name: '<b>bold</b> $(bug)' }).waitFor();
    await w.diffOpened('run.sh');
    await w.run('Go to Symbol in Editor...');
    await w.picker.getByText(/<img src=x>\$\s\(bug\)/).waitFor();
    for (const view of [w.picker, w.tree]) assert.equal(await view.locator('.codicon-bug, img').count(), 0);
    await w.press('Escape');

    // A filter that never ends holds the capture open until it is cancelled.
    repo.git('config', 'filter.slow.clean', 'sleep 120');
    repo.write({ '.git/info/attributes': '*.slow filter=slow\n', 'a.slow': 'x\n' });
    await w.run('Abridge: Uncommitted Changes');
    await w.panel.getByRole('listitem').filter({ hasText: 'Capturing the snapshot' }).waitFor();
    await w.panel.getByText('Cancel', { exact: true }).click();
    await w.panel.getByRole('status').getByText('Cancelled', { exact: true }).waitFor();
  });

  it('colours languages that it does not parse, and returns to a reading diff after a refusal', async () => {
    const w = await open(
      Repo.withBranch({
        'ci.yaml': [null, 'jobs:\n  name: "build"\n  tries: 3\n'],
        'notes.md': [null, '# Title\nplain\n'],
      }).folder,
    );
    await w.run('Abridge branch');
    await eventually(async () => {
      const colours = await Promise.all([
        w.colourOf('jobs', 'jobs'),
        w.colourOf('name', 'build'),
        w.colourOf('tries', '3'),
        w.colourOf('plain', 'plain'),
      ]);
      assert.equal(new Set(colours).size, 4);
      assert.notEqual(await w.colourOf('Title', 'Title'), colours[3]);
    });
    await w.run('Abridge: Commit, Range or Another Branch…');
    await w.picker.getByPlaceholder('Pick a branch').fill('nosuch');
    await w.pick('as typed');
    await w.panel.getByText('is not a branch, tag or commit').waitFor();
    await w.row('tries').click();
    await w.panel.getByText('5 of 5 changed lines').waitFor();
  });

  it('opens files inside a workspace that was opened through a link, and offers the branch once work is committed', async () => {
    const repo = Repo.withBranch({ 'a.txt': ['one\n', 'two\n'] });
    repo.write({ 'a.txt': 'three\n' });
    const link = path.join(scratch(), 'linked');
    fs.symlinkSync(repo.folder, link);
    const w = await open(link);
    await w.run('Abridge: Uncommitted Changes');
    await w.diffOpened('+three');
    await w.goTo('three');
    await w.press('o');
    await w.activeTab.getByText('a.txt').waitFor();
    // A file outside the workspace would have its whole path there.
    await eventually(async () =>
      assert.deepEqual(await w.page.locator('.monaco-breadcrumb-item .label-name').allTextContents(), ['a.txt']),
    );
    repo.commit({});
    await w.run('Abridge: Refresh');
    await w.panel.getByText('Abridge the branch').click();
    await w.diffOpened('topic, compared with main');
  });

  it('asks which of several repositories is meant', async () => {
    const folders = ['one', 'two'].map((name) => ({
      path: Repo.withBranch({ [`${name}.txt`]: [null, `${name}\n`] }).folder,
    }));
    const w = await open(scratchFile('both.code-workspace', JSON.stringify({ folders })));
    await w.run('Abridge branch');
    await w.pick(folders[1].path);
    await w.row('two.txt').waitFor();
  });
});

describe('an untrusted workspace', () => {
  const open = withEditor({ trusted: false });

  it('runs no git', async () => {
    const repo = Repo.withBranch({ 'a.txt': ['1\n', '2\n'] });
    const trace = path.join(scratch(), 'ran');
    repo.git('config', 'filter.spy.clean', `touch "${trace}"; cat`);
    repo.write({ '.git/info/attributes': '* filter=spy\n', 'a.txt': '3\n' });
    const w = await open(repo.folder);
    await w.run('Abridge: Uncommitted Changes');
    await w.panel.getByText('Git is not run in an untrusted workspace').waitFor();
    assert.deepEqual([fs.existsSync(trace), fs.existsSync(repo.path('.git/abridge'))], [false, false]);
  });
});
