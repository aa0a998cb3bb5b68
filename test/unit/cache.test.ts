import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { abridgeCommand } from '../support/command.ts';
import { code } from '../support/made-up-code.ts';
import { refactorings } from '../support/refactorings.ts';
import { Repo } from '../support/repository.ts';
import { cleanEnv, scratch } from '../support/scratch.ts';
import { times } from '../support/text.ts';
import { seeded } from './faults/seeded.ts';

/** Reads the branch with the store in `home`. Only the built command has a cache. */
function read(repo, home, ...flags) {
  const env = cleanEnv({ ABRIDGE_HOME: home });
  const { json } = abridgeCommand(['topic', '--json', ...flags], { cwd: repo.folder, env });
  return { ...json, receipt: { ...json.receipt, elapsedMs: 0 } };
}

function listEntries(home) {
  const folder = path.join(home, 'derived');
  return fs
    .readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .map((name) => path.join(folder, name));
}

const reasons = ({ receipt }) => receipt.lines.omitted.map(({ reason }) => reason);

describe('a change that is abridged again', () => {
  let repo, home, first;
  beforeEach(() => {
    const moved = code('moved', 5);
    repo = Repo.withBranch({
      'a.ts': [moved + code('stays', 9), code('stays', 9)],
      'b.ts': [null, code('new', 20) + moved],
    });
    home = scratch();
    first = read(repo, home);
  });

  it('reads the same from the cache, and follows other settings', () => {
    const entries = listEntries(home);
    assert.ok(reasons(first).includes('move'));
    assert.deepEqual(read(repo, home), first);
    assert.deepEqual(listEntries(home), entries);
    assert.deepEqual(reasons(read(repo, home, '--depth', 'none')), []);
  });

  it('is worked out again if the entries are damaged or swapped', () => {
    const entries = listEntries(home);
    const contents = entries.map((file) => fs.readFileSync(file));
    entries.forEach((file, index) => fs.writeFileSync(file, contents.at(index - 1)));
    assert.deepEqual(read(repo, home), first);
    entries.forEach((file, index) => fs.writeFileSync(file, contents[index].subarray(0, -5)));
    assert.deepEqual(read(repo, home), first);
  });

  it('analyses only the file that a new commit touches', () => {
    const countNewEntries = (files) => {
      const before = listEntries(home).length;
      repo.commit(files);
      read(repo, home);
      return listEntries(home).length - before;
    };
    const forOne = countNewEntries({ 'c.ts': code('c') });
    assert.equal(countNewEntries({ 'd.ts': code('d'), 'e.ts': code('e') }), forOne + 1);
  });
});

describe('any cached reading', () => {
  it('equals a fresh one, wherever its files have come to lie in the diff', () => {
    const commits = fc.array(fc.tuple(fc.constantFrom('a', 'm', 'z'), refactorings), { minLength: 4, maxLength: 4 });
    const seen = new Set();
    const property = fc.property(fc.noShrink(fc.noBias(commits)), (changes) => {
      const pickSide = (side, [folder, files], index) =>
        Object.entries(files).flatMap(([name, sides]) =>
          sides[side] ? [[`${folder}${index}/${name}`, sides[side]]] : [],
        );
      const repo = Repo.init({
        'readme.txt': 'hello\n',
        ...Object.fromEntries(changes.flatMap(pickSide.bind(null, 0))),
      });
      repo.git('switch', '-c', 'topic');
      const home = scratch();
      let cached;
      changes.forEach((change, index) => {
        repo.commit(Object.fromEntries(pickSide(1, change, index)));
        if (index % 2 === 1) cached = read(repo, home);
      });
      assert.deepEqual(cached, read(repo, scratch()));
      for (const reason of reasons(cached)) seen.add(reason);
    });
    fc.assert(property, seeded(6));
    assert.ok(seen.size >= 5, [...seen].join());
  });
});

describe('a change large enough for worker threads', () => {
  it('reads the same as when its files were analysed a few at a time on one thread', () => {
    const moved = code('moved', 5);
    const repo = Repo.withBranch({ 'a.ts': [moved + code('stays', 9), code('stays', 9)], 'b.ts': [null, moved] });
    const home = scratch();
    let inSteps;
    for (const step of [0, 1]) {
      repo.commit(Object.fromEntries(times(10, (n) => [[`part${step}/${n}.ts`, code(`${step} ${n}`, 140)]])));
      inSteps = read(repo, home);
    }
    assert.ok(reasons(inSteps).includes('move'));
    assert.deepEqual(read(repo, scratch()), inSteps);
  });

  it('reads a patch whose sections end in a blank line that lost its space', () => {
    const section = (n) => {
      const added = code(`${n}`, 100).replace(/^(?=.)/gm, '+');
      return [`--- a/${n}.ts\n+++ b/${n}.ts\n@@ -1 +1,1001 @@\n${added}\n`];
    };
    const { status, json } = abridgeCommand(['--patch', '-', '--json'], { input: times(40, section).join('') });
    assert.deepEqual([status, json.receipt.lines.changed], [0, 40_000]);
  });
});
