import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/lib/project.mjs';
import { WorkerAnalyzer } from '../../src/platform/workers/worker-analyzer.ts';
import { eventually } from '../support/eventually.ts';
import { scratchFile } from '../support/scratch.ts';

const SCRIPT = path.join(root, 'dist', 'worker.cjs');
const REQUEST = { path: 'a.py', source: 'def f():\n    pass\n', spans: [{ start: 2, end: 2 }] };

const readPid = (file) => Number(fs.readFileSync(file, 'utf8'));
const isRunning = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout);

/** The real worker, which also writes down its process id. */
function createTracedWorker() {
  const pidFile = scratchFile('pid', '');
  const source = `require('fs').writeFileSync(${JSON.stringify(pidFile)}, String(process.pid)); require(${JSON.stringify(SCRIPT)});`;
  return { pidFile, script: scratchFile('worker.cjs', source) };
}

describe("the editor's worker process", () => {
  it('fails the call that it dies in, and is started again for the next', async () => {
    const { pidFile, script } = createTracedWorker();
    const analyzer = new WorkerAnalyzer(script);
    try {
      assert.deepEqual(await analyzer.listDeclarations(REQUEST), [{ start: 1, end: 2 }]);
      const pid = readPid(pidFile);
      process.kill(pid, 'SIGSTOP');
      const asked = analyzer.listDeclarations(REQUEST);
      process.kill(pid, 'SIGKILL');
      await assert.rejects(asked, /A worker ended with SIGKILL/);
      assert.deepEqual(await analyzer.listDeclarations(REQUEST), [{ start: 1, end: 2 }]);
    } finally {
      analyzer.dispose();
    }
    await eventually(() => assert.ok(!isRunning(readPid(pidFile))));
  });

  it('does not outlive an extension host that is killed', async () => {
    const { pidFile, script } = createTracedWorker();
    const host = scratchFile(
      'host.mts',
      `import { WorkerAnalyzer } from ${JSON.stringify(path.join(root, 'src/platform/workers/worker-analyzer.ts'))};
      await new WorkerAnalyzer(${JSON.stringify(script)}).listDeclarations(${JSON.stringify(REQUEST)});
      process.kill(process.pid, 'SIGKILL');`,
    );
    assert.equal(spawnSync(process.execPath, ['--import=tsx', host], { cwd: root }).signal, 'SIGKILL');
    assert.ok(readPid(pidFile) > 0);
    await eventually(() => assert.ok(!isRunning(readPid(pidFile))));
  });
});
