import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readChange, readRepo } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';
import { scratch } from '../support/scratch.ts';
import { text, times } from '../support/text.ts';

const printer = (name, test) =>
  text(
    `class ${name}Printer {`,
    ['print', 'void', 'copy', 'mail'].map((verb) => [
      `  void ${verb}${name}(${name} one) {`,
      `    queueOf${name}.${verb}(one);`,
      '  }',
    ]),
    `  boolean can${name}(${name} one) { return one.price() ${test} 0; }`,
    '}',
  );
const model = (rule) => text(times(30, (n) => `<entity name="e${n}" onDelete="${n === 20 ? rule : 'deny'}"/>`));
const summaryOf = ({ json }) => json.files.map(({ status, oldPath, path }) => [status, oldPath, path]);
const copy = { 'm/v1.xml': [model('deny'), model('deny')], 'm/v2.xml': [null, model('cascade')] };

describe('a new file', () => {
  it('is shown against a deleted one that it was renamed from, however many lines hold the name', async () => {
    const reading = await readChange({
      'TicketPrinter.java': [printer('Ticket', '>'), null],
      'PassPrinter.java': [null, printer('Pass', '>=')],
    });
    assert.deepEqual(summaryOf(reading), [['renamed', 'TicketPrinter.java', 'PassPrinter.java']]);
    assert.equal(reading.shown.filter((row) => row.includes('price()')).length, 2);
  });

  it('is shown against the file that it is a copy of', async () => {
    const reading = await readChange(copy);
    assert.deepEqual(summaryOf(reading), [['copied', 'm/v1.xml', 'm/v2.xml']]);
    assert.deepEqual(reading.shown, [
      '-<entity name="e20" onDelete="deny"/>',
      '+<entity name="e20" onDelete="cascade"/>',
    ]);
  });

  it('stays new beside a file that only shares its licence, and beside a deleted one that is unlike it', async () => {
    const licensed = (name) =>
      text(
        times(30, (n) => `// Clause ${n}.`),
        times(5, (n) => `${name}${n}();`),
      );
    const reading = await readChange({
      'a.js': [licensed('a'), licensed('a')],
      'b.js': [null, licensed('b')],
      'c.js': ['let x = [1, 2];\n', null],
    });
    assert.deepEqual(
      summaryOf(reading).map(([status]) => status),
      ['added', 'deleted'],
    );
  });

  it('is not shown against a file that the filter leaves out', async () => {
    const filter = { include: [], exclude: ['v1.xml'] };
    assert.deepEqual(summaryOf(await readRepo(Repo.withBranch(copy), { kind: 'branch', filter })), [
      ['added', null, 'm/v2.xml'],
    ]);
  });

  it('takes nothing from its source, so no test is deleted and nothing moves', async () => {
    const tests = (count) =>
      text(times(count, (n) => [`def test_${n}():`, `    one = make(${n})`, `    assert one.size == ${n}`]));
    const reading = await readChange({ 'test_a.py': [tests(12), tests(12)], 'test_b.py': [null, tests(11)] });
    assert.deepEqual([summaryOf(reading)[0][0], reading.json.findings, reading.hidden()], ['copied', [], []]);
  });

  it('leaves a snapshot that git applies, whatever the names and modes', async () => {
    const repo = Repo.withBranch({
      'é "a"/v 1.xml': [model('deny'), model('deny')],
      'é "a"/v 2.xml': [null, model('cascade')],
      'é "a"/v 3.xml': [null, model('deny')],
      'Ticket Printer.java': [printer('Ticket', '>'), null],
      'Pass Printer.java': [null, printer('Pass', '>=').trimEnd()],
    });
    repo.git('update-index', '--chmod=+x', 'Pass Printer.java');
    repo.git('commit', '-q', '--amend', '--no-edit');
    const reading = await readRepo(repo, 'main..topic');
    assert.deepEqual(
      summaryOf(reading).map(([status]) => status),
      ['renamed', 'copied', 'copied'],
    );
    const patch = path.join(scratch(), 'change.patch');
    fs.writeFileSync(patch, reading.capture.snapshot.bytes);
    repo.git('read-tree', 'main');
    repo.git('apply', '--cached', patch);
    assert.equal(repo.git('write-tree').trim(), reading.capture.snapshot.trees.new);
  });
});
