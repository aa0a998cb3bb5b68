import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'abridge-test-')));
process.on('exit', () => fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 }));

export const scratch = () => fs.mkdtempSync(path.join(root, 'd'));

export function scratchFile(name, content) {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, content);
  return file;
}

/** No user configuration, no keys and an empty home. */
export function cleanEnv(extra = {}) {
  const home = scratch();
  const { PATH, SystemRoot, DISPLAY, XAUTHORITY } = process.env;
  const kept = Object.entries({ PATH, SystemRoot, DISPLAY, XAUTHORITY }).filter(([, value]) => value);
  // No test may find an Ollama that happens to run on the machine.
  const own = { HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: '1', OLLAMA_HOST: 'none.invalid' };
  return { ...Object.fromEntries(kept), ...own, ...extra };
}
