import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { startCodeServer } from '../../scripts/lib/code-server.mjs';
import { cleanEnv, scratch } from '../support/scratch.ts';

describe('a code-server on PATH', () => {
  it('runs under the Node that is beside it', async () => {
    const bin = scratch();
    const install = (name, script) => fs.writeFileSync(path.join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    install('code-server', 'exec node');
    install('node', 'echo "listening on http://127.0.0.1:4242"; exec sleep 60');
    const { port, stop } = await startCodeServer([path.join(bin, 'code-server')], {
      profile: scratch(),
      env: cleanEnv(),
      flags: [],
    });
    await stop();
    assert.equal(port, 4242);
  });
});
