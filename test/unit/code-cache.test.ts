import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { root } from '../../scripts/lib/project.mjs';
import { cleanEnv, scratchFile } from '../support/scratch.ts';

describe("the command's code cache", () => {
  const loader = scratchFile('loader.cjs', '');
  before(() => {
    const entryPoints = [path.join(root, 'src', 'hosts', 'cli', 'code-cache.ts')];
    buildSync({ entryPoints, outfile: loader, platform: 'node', format: 'cjs' });
  });

  // Within one process, V8 would answer from the scripts that it has already compiled.
  function load(file, { save = false, flags = [] } = {}) {
    const program = `
      const bundle = require(process.argv[1]).loadBundle(process.argv[2]);
      if (${save}) bundle.saveCache();
      JSON.stringify([bundle.exports.word, bundle.usedCache])`;
    return JSON.parse(execFileSync(process.execPath, [...flags, '-p', program, loader, file], { env: cleanEnv() }));
  }

  function cached() {
    const file = scratchFile('bundle.cjs', 'exports.word = "old";');
    load(file, { save: true });
    return file;
  }

  it('is made by the build, for the command as it was built', () => {
    assert.equal(load(path.join(root, 'dist', 'command.cjs'))[1], true);
  });

  it('is used until the source changes, even to one of the same length', () => {
    const file = cached();
    assert.deepEqual(load(file), ['old', true]);
    fs.writeFileSync(file, 'exports.word = "new";');
    assert.deepEqual(load(file), ['new', false]);
  });

  it('is passed over when it is damaged, cut short or empty', () => {
    const file = cached();
    const whole = fs.readFileSync(`${file}.cache`);
    const damaged = Buffer.from(whole.toString('latin1').replace('old', 'odd'), 'latin1');
    assert.notDeepEqual(damaged, whole);
    for (const bytes of [damaged, whole.subarray(0, -8), '']) {
      fs.writeFileSync(`${file}.cache`, bytes);
      assert.deepEqual(load(file), ['old', false]);
    }
  });

  it('is passed over under other V8 flags', () => {
    assert.deepEqual(load(cached(), { flags: ['--no-lazy'] }), ['old', false]);
  });

  it('may be missing or unreadable, and loading never writes it', () => {
    const file = scratchFile('bundle.cjs', 'exports.word = "old";');
    assert.deepEqual(load(file), ['old', false]);
    assert.deepEqual(fs.readdirSync(path.dirname(file)), ['bundle.cjs']);
    fs.mkdirSync(`${file}.cache`);
    assert.deepEqual(load(file), ['old', false]);
  });
});
