import assert from 'node:assert/strict';
import fs from 'node:fs';
import v8 from 'node:v8';
import { deflateSync, inflateSync } from 'node:zlib';
import { abridgeCommand } from '../support/command.ts';
import { code } from '../support/made-up-code.ts';
import { Repo } from '../support/repository.ts';

describe('a large change that is abridged again', () => {
  let repo, first, file;
  const read = (...flags) => {
    const { json } = abridgeCommand(['topic', '--json', ...flags], { cwd: repo.folder });
    return { ...json, receipt: { ...json.receipt, elapsedMs: 0 } };
  };
  before(() => {
    const moved = code('moved', 5);
    repo = Repo.withBranch({
      'a.ts': [moved + code('stays', 9), code('stays', 9)],
      'b.ts': [null, code('new', 250) + moved],
    });
    first = read();
    file = repo.path(
      '.git/abridge/derived',
      fs.readdirSync(repo.path('.git/abridge/derived')).find((name) => name[0] !== '.'),
      'value.bin',
    );
  });

  it('reads the same, with nothing worked out again', () => {
    const { ino } = fs.statSync(file);
    assert.ok(first.receipt.lines.omitted.some(({ reason }) => reason === 'move'));
    assert.deepEqual(read(), first);
    assert.equal(fs.statSync(file).ino, ino);
  });

  it('follows other settings', () => {
    assert.deepEqual(read('--depth', 'none').receipt.lines.omitted, []);
  });

  it('is worked out again if what was kept is damaged', () => {
    const whole = fs.readFileSync(file);
    fs.writeFileSync(file, Buffer.concat([whole.subarray(0, 64), deflateSync(v8.serialize({}))]));
    assert.deepEqual(read(), first);
    assert.ok(inflateSync(fs.readFileSync(file).subarray(64)).includes('move'));
  });
});
