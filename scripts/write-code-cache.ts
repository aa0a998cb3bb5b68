// The build bundles this and runs it in a plain Node process, because V8 takes bytecode only under the flags that made it.
import path from 'node:path';
import { loadBundle } from '../src/hosts/cli/code-cache.ts';

const dist = path.resolve('dist');
const bundle = loadBundle(path.join(dist, 'command.cjs'));
void (bundle.exports as typeof import('../src/hosts/cli/run.ts'))
  .run(['--version'], dist)
  .then(() => bundle.saveCache());
