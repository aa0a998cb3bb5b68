import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { abridgeCommand } from '../support/command.ts';
import { readChange, readPatch, readRepo } from '../support/reading.ts';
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

  it('is not paired with a file that became a link', async () => {
    const repo = Repo.withBranch({
      'TicketPrinter.java': [printer('Ticket', '>'), 'elsewhere'],
      'PassPrinter.java': [null, printer('Pass', '>=')],
    });
    const blob = repo.git('rev-parse', 'HEAD:TicketPrinter.java').trim();
    repo.git('update-index', '--cacheinfo', `120000,${blob},TicketPrinter.java`);
    repo.git('commit', '-q', '--amend', '--no-edit');
    const statuses = summaryOf(await readRepo(repo, 'main..topic')).map(([status]) => status);
    assert.deepEqual(statuses.sort(), ['added', 'typechange']);
  });

  it('is shown against the file that it is a copy of, and stays unread', async () => {
    const { json, abridged } = await readChange(copy);
    assert.deepEqual(json.text.trimEnd().split('\n').slice(2), [
      '~ +20 copy: the same as m/v1.xml:1-20',
      '+<entity name="e20" onDelete="cascade"/>',
      '^ m/v1.xml:21 has 1 line instead: <entity name="e20" onDelete="deny"/>',
      '~ +9 copy: the same as m/v1.xml:22-30',
    ]);
    assert.ok(abridged.omissions.every(({ mechanical }) => !mechanical));
  });

  it('says what the copy leaves out', async () => {
    const steps = (...check) =>
      text(
        'def run(user):',
        times(12, (n) => `    load${n}(user)`),
        check,
        times(12, (n) => `    save${n}(user)`),
      );
    const guarded = steps('    require_admin(user)');
    const { json } = await readChange({ 'a/job.py': [guarded, guarded], 'b/job.py': [null, steps()] });
    assert.match(json.text, /^\+ {4}save0\(user\)\n\^ a\/job.py:14 has 1 line before this: require_admin\(user\)$/m);
  });

  it('quotes no file that holds secrets', async () => {
    const values = (password) =>
      text(
        times(25, (n) => `KEY${n}=${n}`),
        `PASSWORD=${password}`,
      );
    const { json } = await readChange({
      '.env': [values('hunter2'), values('hunter2')],
      'env-sample': [null, values('')],
    });
    assert.doesNotMatch(json.text, /hunter2/);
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

  it('leaves a snapshot that git applies, whatever the names and modes', async () => {
    const repo = Repo.withBranch({
      'Ticket Printer.java': [printer('Ticket', '>'), null],
      'é "a"/Pass Printer.java': [null, printer('Pass', '>=').trimEnd()],
    });
    repo.git('update-index', '--chmod=+x', 'é "a"/Pass Printer.java');
    repo.git('commit', '-q', '--amend', '--no-edit');
    const reading = await readRepo(repo, 'main..topic');
    assert.deepEqual(
      summaryOf(reading).map(([status]) => status),
      ['renamed'],
    );
    const patch = path.join(scratch(), 'change.patch');
    fs.writeFileSync(patch, reading.capture.snapshot.bytes);
    repo.git('read-tree', 'main');
    repo.git('apply', '--cached', patch);
    assert.equal(repo.git('write-tree').trim(), reading.capture.snapshot.trees.new);
  });
});

it("a patch's own copy takes nothing from its source, so no test is deleted and nothing moves", async () => {
  const tests = (count) =>
    text(times(count, (n) => [`def test_${n}():`, `    one = make(${n})`, `    assert one.size == ${n}`]));
  const repo = Repo.withBranch({ 'test_a.py': [tests(12), tests(12)], 'test_b.py': [null, tests(11)] });
  const reading = await readPatch(repo.git('diff', '-C', '-C', 'main', 'topic'));
  assert.deepEqual([summaryOf(reading)[0][0], reading.json.findings, reading.hidden()], ['copied', [], []]);
});

it('a comment on the old side of a pair that git does not see is exported under the deleted name', () => {
  const { folder: cwd } = Repo.withBranch({
    'TicketPrinter.java': [printer('Ticket', '>'), null],
    'PassPrinter.java': [null, printer('Pass', '>=')],
  });
  abridgeCommand(['comment', '--at', 'PassPrinter.java:2', '--side', 'old', '--message', 'Why?'], { cwd });
  const [{ path, line, side }] = JSON.parse(
    abridgeCommand(['comments', '--format', 'github'], { cwd }).stdout,
  ).comments;
  assert.deepEqual([path, line, side], ['TicketPrinter.java', 2, 'LEFT']);
});
