import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { foldCase } from '../../src/features/reading/fold-case.ts';
import { host, readChange, readPatch, readRepo } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';
import { scratch } from '../support/scratch.ts';
import { text, times } from '../support/text.ts';

const unrelated = { 'notes.txt': ['private\n', 'more private\n'] };
const caseFor = async (reading, reason, file) => {
  const omission = reading.abridged.omissions.find(
    (each) => each.reason === reason && reading.paths[each.file] === file,
  );
  return Buffer.from(await foldCase(reading, omission, host));
};

describe('the case for a wrong fold', () => {
  it('is a patch of only the hunks that the fold needs', async () => {
    const call = (name) => text(`report(${name}(order.items));`);
    const sites = times(8, (n) => [[`site${n}.ts`, [call('sum'), call('addUp')]]]);
    const saved = await caseFor(await readChange({ ...Object.fromEntries(sites), ...unrelated }), 'repeat', 'site6.ts');
    const again = await readPatch(saved);
    assert.ok(again.hidden('repeat').includes(`+${call('addUp').trim()}`));
    assert.deepEqual(again.paths, ['site0.ts', 'site1.ts', 'site2.ts', 'site6.ts']);
    assert.match(saved.toString(), /^To reproduce: abridge --depth outline --patch FILE$/m);
  });

  it('is two commits when the fold depends on the base', async () => {
    const rows = (word) => times(30, (n) => `${word} ${n}\r\n`).join('') + 'end';
    const attributes = text('*table.out linguist-generated');
    const file = 'made "here"/é table.out';
    const reading = await readChange({
      '.gitattributes': [attributes, attributes],
      [file]: [rows('old'), rows('new')],
      ...unrelated,
    });
    const saved = path.join(scratch(), 'case.patch');
    fs.writeFileSync(saved, await caseFor(reading, 'generated', file));
    const repo = new Repo(scratch());
    repo.git('init');
    repo.git('am', '--keep-cr', saved);
    const again = await readRepo(repo, 'HEAD');
    assert.deepEqual([again.paths, again.hidden('generated')], [[file], reading.hidden('generated')]);
  });
});
