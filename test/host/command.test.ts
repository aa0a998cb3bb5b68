import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import * as vscode from 'vscode';
import { code } from '../support/made-up-code.ts';
import { Repo } from '../support/repository.ts';
import { cleanEnv } from '../support/scratch.ts';

describe("the command, under the editor's newer Node", () => {
  it('sets no V8 flag that is unknown there', () => {
    const { extensionPath, packageJSON } = vscode.extensions.getExtension('abridge.abridge');
    const { folder } = Repo.withBranch({ 'large.ts': [null, code('large', 1500)] });
    for (const args of [['topic'], ['trace', 'topic']]) {
      const { status, stderr } = spawnSync(
        process.execPath,
        [path.join(extensionPath, packageJSON.bin.abridge), ...args],
        {
          cwd: folder,
          env: cleanEnv({ ELECTRON_RUN_AS_NODE: '1' }),
          stdio: ['ignore', 'ignore', 'pipe'],
          encoding: 'utf8',
        },
      );
      assert.equal(status, 0, stderr);
      assert.doesNotMatch(stderr, /flag|Warning/);
    }
  });
});
