import path from 'node:path';
import { loadBundle } from './code-cache.ts';

const { run } = loadBundle(path.join(__dirname, 'command.cjs')).exports as typeof import('./run.ts');

void run(process.argv.slice(2), __dirname).then((exitCode) => {
  process.exitCode = exitCode;
});
