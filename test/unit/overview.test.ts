import assert from 'node:assert/strict';
import { abridgeCommand } from '../support/command.ts';
import { readChange } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';
import { edit, text } from '../support/text.ts';
import { TWO_FEATURES } from '../support/two-features.ts';

const PAY = text('export function charge(order) {', '  return order.total;', '}');
const CALLER = text("import { charge } from './pay';", '', 'export const checkout = (order) => charge(order);');
const unchanged = (content) => [content, content];
const overviewOf = (repo, ...flags) => abridgeCommand(['overview', ...flags], { cwd: repo.folder }).stdout;
const findingsIn = async (files) =>
  (await readChange(files)).json.findings.map(({ kind, path, line }) => `${kind} ${path}:${line}`);

describe('the overview', () => {
  it('gives the intent, the contracts, the logic and its tests', () => {
    const repo = Repo.init({ 'pay.ts': `export const RETRIES = 3;\n${PAY}`, 'app.yml': 'web:\n  port: 80\n' });
    repo.git('checkout', '-q', '-b', 'topic');
    repo.commit(
      {
        'pay.ts': text(
          'export const RETRIES = 30;',
          'export function charge(order, currency) {',
          '  return convert(order.total, currency, process.env.RATES_URL);',
          '}',
        ),
        'app.yml': 'web:\n  port: 8080\n',
        'pay.test.ts': text("it('converts', () => {", "  expect(charge(order, 'EUR')).toBe(9);", '});'),
      },
      'Charge in any currency\n\nFollow-up: buyers pay in their own.\n\nReviewed-on: elsewhere',
    );
    const printed = overviewOf(repo);
    for (const expected of [
      /Intent +Charge in any currency\n +Follow-up: buyers pay in their own\.\n/,
      /charge\(order, \+currency\)/,
      /RETRIES 3 → 30/,
      /web\.port 80 → 8080/,
      /new environment variable: RATES_URL/,
      /Logic +charge · changed, 4 lines · in "converts" · pay\.ts/,
      /Tests +1 new: "converts"/,
    ])
      assert.match(printed, expected);
    assert.doesNotMatch(printed, /Reviewed-on/);
  });

  it("gives a file's hunks to the chapters that use them", () => {
    const repo = Repo.withBranch(TWO_FEATURES);
    const run = (...args) => abridgeCommand(args, { cwd: repo.folder });
    const { overview, files, text: reading } = run('topic', '--json').json;
    const names = new Map(files.flatMap(({ hunks }) => hunks.map(({ id, symbol }) => [id, symbol])));
    assert.deepEqual(
      overview.chapters.map(({ hunks }) => hunks.map((id) => names.get(id))),
      [
        ['roundPrice', 'buildInvoice'],
        ['trimSubject', 'sendDigest'],
      ],
    );
    assert.deepEqual(reading.match(/^=== .*/gm), [
      '=== shared/helpers.ts (+4 -4, part 1 of 2)',
      '=== billing/invoice.ts (added, +126, 1 blank folded)',
      '=== shared/helpers.ts (+2 -2, part 2 of 2)',
      '=== mail/digest.ts (added, +96, 1 blank folded)',
    ]);
    const page = run('topic', '--html').stdout;
    assert.equal(page.match(/dropPrefix/g).length, 2);
    assert.match(page, /<main>.*Chapter 1 of 2.*ceilCents.*Chapter 2 of 2.*dropPrefix/s);
  });

  it('raises nothing for a check that stays off, or a field with the name of an import', async () => {
    const code = (attribute) => text(`#[${attribute}(dead_code)]`, 'fn spare() {}');
    assert.deepEqual(await findingsIn({ 'lib.rs': [code('allow').replace('(', '(unused, '), code('expect')] }), []);
    assert.deepEqual(await findingsIn({ 'lib.rs': [code('allow'), code('expect').replace('(', '(unused, ')] }), [
      'directive lib.rs:1',
    ]);
    const moved = [
      'function build(options) {',
      '  const config = load(options);',
      '  check(config, 1);',
      '  return { config };',
      '}',
    ];
    const rest = text('export const other = 1;');
    const files = {
      'a.ts': [text("import config from './one';", ...moved) + rest, text("import config from './one';") + rest],
      'b.ts': [text("import config from './two';"), text("import config from './two';", ...moved)],
    };
    assert.deepEqual(await findingsIn(files), []);
  });

  const goTest = (name, message, ...more) =>
    text(
      'package a',
      `func ${name}(t *testing.T) {`,
      '\tcart := NewCart()',
      '\tcart.Add(1)',
      ...more,
      '\tif cart.Size() != 1 {',
      `\t\tt.Errorf("${message}")`,
      '\t}',
      '}',
    );
  const phpTest = (...body) =>
    text(
      '<?php',
      'class ATest extends TestCase {',
      '  public function testRuns() {',
      ...body,
      '    $this->assertTrue($ran);',
      '  }',
      '}',
    );
  const quiet = {
    'a test that goes with its function': {
      'a.go': ['package a\n\nfunc NewCart() {}\n', 'package a\n'],
      'a_test.go': [goTest('TestAdd', 'wrong'), 'package a\n'],
    },
    'a test that only has to get through': {
      'test_a.py': [null, 'def test_names():\n    validate("a")  # should not raise\n'],
    },
    'a package of the same repository': {
      'Cargo.toml': ['[dependencies]\n', '[dependencies]\nhelper = { path = "helper" }\n'],
    },
    "a failure's message": { 'a_test.go': [goTest('TestAdd', 'wrong'), goTest('TestAdd', 'not one')] },
    "the product's own fail()": {
      'tests/ATest.php': [phpTest('    $fake->fail($error);'), phpTest('    $job->fail($error);')],
    },
    'a new test that runs where it can': {
      'tests/ATest.php': [null, phpTest("    $this->markTestSkippedWhenUsing('sync');")],
    },
    'a test file that goes with its subject': {
      'a.go': ['package a\n', null],
      'a_test.go': [goTest('TestAdd', 'wrong'), null],
    },
  };
  for (const [name, files] of Object.entries(quiet))
    it(`finds nothing worth a look in ${name}`, async () => assert.deepEqual(await findingsIn(files), []));

  it('still points at a changed condition, and a skip in a test that ran', async () => {
    const files = {
      'a_test.go': [goTest('TestAdd', 'wrong'), goTest('TestAdd', 'not two').replace('!= 1', '!= 2')],
      'tests/ATest.php': [phpTest(), phpTest("    $this->markTestSkippedWhenUsing('sync');")],
    };
    assert.deepEqual(await findingsIn(files), ['skipped_test tests/ATest.php:4', 'assertion a_test.go:5']);
  });

  it('fits 40 rows, says what it leaves out, and has each hunk in one chapter', () => {
    const files = Array.from({ length: 60 }, (_, at) => [
      `part${at}/unit.ts`,
      [null, PAY.replace('charge', `charge${at}`)],
    ]);
    const repo = Repo.withBranch(Object.fromEntries(files));
    const rows = overviewOf(repo).trimEnd().split('\n');
    assert.ok(rows.length <= 40);
    assert.ok(rows.some((row) => /▸ \d+ more/.test(row)));
    assert.equal(overviewOf(repo, '--all').match(/no changed test mentions it/g).length, 60);
    const { overview, files: listed } = abridgeCommand(['topic', '--json'], { cwd: repo.folder }).json;
    assert.deepEqual(
      overview.chapters.flatMap(({ hunks }) => hunks).sort(),
      listed.flatMap(({ hunks }) => hunks.map(({ id }) => id)).sort(),
    );
  });

  it('keeps in view the place where two long values differ', () => {
    const before = `export const HELP = 'https://shop.example/${'help/'.repeat(12)}returns';\n`;
    assert.match(overviewOf(Repo.withBranch(edit('a.ts', before, 'returns', 'refunds'))), /returns' → ….*refunds'/);
  });

  it('reads parameters that share a type, or are given by keyword only', () => {
    const printed = overviewOf(
      Repo.withBranch({
        ...edit('a.go', text('package a', 'func Sum(a int) int {', '\treturn a', '}'), 'a int', 'a, b int'),
        ...edit('a.py', text('def send(to, copy):', '    pass'), 'to, ', 'to, *, '),
      }),
    );
    assert.match(printed, /Sum\(a, \+b\)/);
    assert.match(printed, /send\(to, copy: now by keyword only\)/);
  });

  it('gives an agent no secret that a commit message repeats', () => {
    const password = 'Du-m8!my_6Yr-w3Kq';
    const repo = Repo.withBranch({ 'db.py': [null, `DB_PASSWORD = "${password}"\n`] });
    repo.commit({}, `Rotate to ${password}`);
    const { stdout } = abridgeCommand(['packet', 'topic'], { cwd: repo.folder });
    assert.match(stdout, /DB_PASSWORD/);
    assert.ok(!stdout.includes(password));
  });

  it('spells out the escapes in a commit message', () => {
    const repo = Repo.withBranch(edit('pay.ts', PAY, 'total', 'sum'));
    repo.commit({}, 'Clear \x1b[2J all');
    assert.match(overviewOf(repo), /Clear ‹ESC›\[2J all/);
  });

  it('gives an agent no part of a secret that it has cut short', () => {
    const key = `ghp_${'Zq7Rw2Lx9Tb4'.repeat(3)}`;
    const before = `export const TOKEN = 'Bearer ${key}';\n`;
    const repo = Repo.withBranch(edit('a.ts', before, `Bearer ${key}`, 'none'));
    const { stdout } = abridgeCommand(['packet', 'topic'], { cwd: repo.folder });
    assert.match(stdout, /TOKEN/);
    assert.doesNotMatch(stdout, /Zq7Rw2/);
  });
});

describe('a stale reference', () => {
  const caller = { 'checkout.ts': unchanged(CALLER) };

  it('is a renamed name that an unchanged file still uses', async () => {
    const found = await findingsIn({ ...caller, ...edit('pay.ts', PAY, 'charge', 'bill') });
    assert.deepEqual(found, ['stale_reference checkout.ts:3']);
  });

  it('is a call that no longer fits', async () => {
    const found = await findingsIn({ ...caller, ...edit('pay.ts', PAY, '(order)', '(order, currency)') });
    assert.deepEqual(found, ['stale_reference checkout.ts:3']);
  });

  it('is not a call that leaves out an optional parameter', async () => {
    assert.deepEqual(await findingsIn({ ...caller, ...edit('pay.ts', PAY, '(order)', "(order, to = 'EUR')") }), []);
  });

  const cache = (base, ...members) => text(`export class Cache${base} {`, '  size = 0;', members, '}');
  const member = ['  toString() {', "    return 'cache';", '  }'];
  const user = (call) => ({
    'user.ts': unchanged(text("import { Cache } from './cache';", 'const cache = new Cache();', 'const n = 5;', call)),
  });

  it('is a removed method only on a value of its type, and only if it cannot be inherited', async () => {
    const removed = (base) => ({ 'cache.ts': [cache(base, member), cache(base)] });
    assert.deepEqual(await findingsIn({ ...removed(''), ...user('cache.toString();') }), ['stale_reference user.ts:4']);
    assert.deepEqual(await findingsIn({ ...removed(''), ...user('n.toString();') }), []);
    assert.deepEqual(await findingsIn({ ...removed(' extends Map'), ...user('cache.toString();') }), []);
  });

  it('is not a member of a parameter that has the name of a module', async () => {
    const shadowing = text("import * as pay from './pay';", 'export const buy = (pay: Wallet) => pay.charge(1);');
    assert.deepEqual(await findingsIn({ 'b.ts': unchanged(shadowing), ...edit('pay.ts', PAY, 'charge', 'bill') }), []);
  });

  it('is not a call that a decorator may complete', async () => {
    const mail = text('@inject', '# Slow.', 'def send(to):', '    pass');
    const sender = { 'app.py': unchanged(text('from mail import send', 'send(1)')) };
    assert.deepEqual(await findingsIn({ ...sender, ...edit('mail.py', mail, '(to)', '(to, db)') }), []);
  });

  it('is not a name that comes from another module', async () => {
    const others = { 'checkout.ts': unchanged(CALLER.replace('./pay', './battery')), 'battery.ts': unchanged(PAY) };
    assert.deepEqual(await findingsIn({ ...others, ...edit('pay.ts', PAY, 'charge', 'bill') }), []);
  });
});

describe('worth a look', () => {
  const steps = (...lines) => text('export function ship(order) {', '  pack(order);', lines, '  send(order);', '}');
  const CASES = {
    'removed_check a.ts:3': [steps("  if (!order.paid) throw new Error('unpaid');"), steps()],
    'swallowed a.ts:5': [steps(), steps('  try {', '    label(order);', '  } catch {}')],
    'unfinished a.ts:3': [steps(), steps('  // TODO: insure it')],
    'workflow .github/workflows/ci.yml:2': ['permissions:\n  contents: read\n', 'permissions:\n  contents: write\n'],
    'empty_test test_a.py:1': [null, text('def test_total():', '    total = add(1, 2)')],
  };
  for (const [expected, texts] of Object.entries(CASES))
    it(`has ${expected}`, async () => {
      assert.deepEqual(await findingsIn({ [expected.split(/[ :]/)[1]]: texts }), [expected]);
    });

  it('leaves out a name that joins an import of several lines', async () => {
    const before = text('import {', '  load,', '  save,', "} from './store';", '', 'save(load());');
    assert.deepEqual(await findingsIn(edit('a.ts', before, '  save,', '  save,\n  wipe,')), []);
  });

  it('merges one fact in many files, and keeps each place', async () => {
    const files = Array.from({ length: 5 }, (_, at) => [`a${at}.ts`, [steps(), steps('  // @ts-ignore')]]);
    const { findings } = (await readChange(Object.fromEntries(files))).json;
    assert.deepEqual(
      findings.map(({ parts }) => parts.length),
      [5],
    );
  });
});
