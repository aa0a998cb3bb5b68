import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { closeAll, command, editor, lines } from './window.ts';

async function invoke(name, input) {
  const { content } = await vscode.lm.invokeTool(`abridge_${name}`, { input, toolInvocationToken: undefined });
  return JSON.parse(content[0].value);
}

describe('agents in the editor', () => {
  const repo = Repo.withBranch({ 'a.txt': ['one\n', 'two\n'], '.env': [null, 'KEY=hunter2\n'] });
  before(() => command('abridge.branch', vscode.Uri.file(repo.folder)));
  after(closeAll);

  it('get the same evidence as language model tools, about the repository under review', async () => {
    const { snapshot, entries } = await invoke('inventory', { kinds: ['file'] });
    assert.deepEqual(
      entries.map(({ path }) => path),
      ['.env', 'a.txt'],
    );
    assert.match((await invoke('evidence', { snapshot: snapshot.id, id: 'f:1' })).text, /^\+two$/m);
    await assert.rejects(invoke('evidence', { snapshot: snapshot.id, id: 'f:0' }), /withheld/);
  });

  it('get a packet by the clipboard', async () => {
    await command('abridge.copyPacket');
    const text = await vscode.env.clipboard.readText();
    assert.match(text, /^# Review packet: topic[^]*Withheld: \.env[^]*\|\+two\n$/);
  });

  it('get a ready prompt when none is connected', async () => {
    for (const [row, text] of [
      ['+two', 'Why two?'],
      ['+KEY', 'Remove this.'],
    ]) {
      const line = lines().findIndex((each) => each.startsWith(row));
      const thread = {
        uri: editor().document.uri,
        range: new vscode.Range(line, 0, line, 0),
        collapsibleState: 1,
        dispose() {},
      };
      await command('abridge.saveComment', { thread, text });
    }
    await command('abridge.sendAllToAgent');
    const prompt = await eventually(async () => {
      const text = await vscode.env.clipboard.readText();
      assert.match(text, /^Act on my 2 review comments/);
      return text;
    });
    assert.ok(
      ['+two', 'Why two?', 'Remove this.'].every((part) => prompt.includes(part)) && !prompt.includes('hunter2'),
    );
    assert.deepEqual(fs.readdirSync(repo.path('.git/abridge/handoffs')), [`${/ho_\w+/.exec(prompt)[0]}.json`]);
  });
});
