// Runs the three kinds of test. The editor's spend much of their time waiting, so the unit tests fill in beside them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { root } from './lib/project.mjs';

function start(script, stdio, env = process.env) {
  return spawn(process.execPath, [process.env.npm_execpath, 'run', script], { cwd: root, stdio, env });
}
const passes = async (child) => (await once(child, 'close'))[0] === 0;

// Each of thousands of calls to git copies the caller's page tables, which huge pages keep short.
const unit = start('test:unit', ['ignore', 'pipe', 'pipe'], {
  GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1',
  ...process.env,
});
os.setPriority(unit.pid, os.constants.priority.PRIORITY_BELOW_NORMAL);
const output = [];
for (const stream of [unit.stdout, unit.stderr]) stream.on('data', (chunk) => output.push(chunk));
const unitPasses = passes(unit);

const results = [await passes(start('test:host', 'inherit')), await passes(start('test:journeys', 'inherit'))];
results.push(await unitPasses);
process.stdout.write(Buffer.concat(output));
process.exitCode = results.every(Boolean) ? 0 : 1;
