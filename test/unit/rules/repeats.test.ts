import assert from 'node:assert/strict';
import { readPatch } from '../../support/reading.ts';
import { times } from '../../support/text.ts';
import { check, checkInRepo, fileIn, patchOf, remarksIn, same } from './sketch.ts';

/** What stands above and below the statements of a function, and what ends each. */
const FUNCTIONS = {
  ts: (name) => [`function ${name}() {`, '}', ';'],
  py: (name) => [`def ${name}():`, [], ''],
  go: (name) => [`package jobs\nfunc ${name}() {`, '}', ''],
  java: (name) => [`class Jobs {\n  void ${name}() {`, '  }\n}', ';'],
  cs: (name) => [`class Jobs {\n  void ${name}() {`, '  }\n}', ';'],
  cpp: (name) => [`void ${name}() {`, '}', ';'],
  php: (name) => [`<?php\nfunction ${name}() {`, '}', ';'],
};

/** One file for each list of statements. */
function sites(extension, bodies, stem = 'job') {
  return Object.fromEntries(
    bodies.map((rows, index) => {
      const [head, tail, end] = FUNCTIONS[extension](`${stem}${index}`);
      const body = rows.map((row) => `${row.slice(0, 2)}    ${row.slice(2)}${end}`);
      return [`${stem}${index}.${extension}`, [same(head), body, same(tail)]];
    }),
  );
}
const shown = (from, to) => [`- ${from}`, `+ ${to}`];
const repeated = (from, to) => [shown(from, to), ...times(3, () => [[`-~${from}`, `+~${to}`]])];

describe('a repeated edit', () => {
  for (const extension of Object.keys(FUNCTIONS)) {
    it(`in .${extension} shows one example, lists the others, and points out the site that differs`, async () => {
      const odd = shown('fetchUser(id, 1)', 'loadUser(id, 0)');
      const reading = await check(
        'repeat',
        sites(extension, [...repeated('fetchUser(id, 1)', 'loadUser(id, 1)'), odd]),
      );
      const [example] = remarksIn(reading, 'example');
      assert.equal(example.path, `job0.${extension}`);
      assert.deepEqual(
        example.links.map(({ label }) => label.replace(/:\d+ (?:Jobs\.)?/, ' ')),
        [1, 2, 3].map((index) => `job${index}.${extension} job${index}`),
      );
      assert.match(
        fileIn(reading, `job2.${extension}`).omitted[0].detail,
        /^fetchUser → loadUser, as at job0\.\w+:\d, in .*job2$/,
      );
      assert.deepEqual(
        remarksIn(reading, 'odd').map(({ path }) => path),
        [`job4.${extension}`],
      );
    });
  }

  it('does not take the same value in another call for the same edit', () =>
    check(
      'repeat',
      sites('py', [...repeated('pause(3)', 'pause(30)'), shown('allow_attempts(3)', 'allow_attempts(30)')]),
    ));

  it('does not fold a line that only comes or goes, since its place is what it does', () =>
    check(
      'repeat',
      sites(
        'ts',
        times(4, () => [['- authorize(user)', '  erase(row)', '+ notify(user)']]),
      ),
    ));

  const everywhere = (path, rows) => Object.fromEntries(times(4, (index) => [[path.replace('#', index), rows(index)]]));
  const STAYS = {
    'in a configuration file': everywhere('env#.yaml', () => shown('public: false', 'public: true')),
    'in a language that is not known': everywhere('rule#.tf', () => shown('cidr = "10.0.0.0/8"', 'cidr = "0.0.0.0/0"')),
    'in a setting that is written as code': everywhere('site#.py', () => shown('DEBUG = False', 'DEBUG = True')),
    'in a call whose other lines differ': everywhere('open#.py', (index) => [
      same('def build():', '    allow('),
      shown('        cidr="10.0.0.0/8",', '        cidr="0.0.0.0/0",'),
      same(`        port=${[80, 443, 8080, 22][index]},`, '    )'),
    ]),
    'in a guard that goes from lines that differ': everywhere('route#.js', (index) =>
      shown(`router.get('/p${index}', auth, show);`, `router.get('/p${index}', show);`),
    ),
    'in a guard that gives way to another': everywhere('gate#.js', (index) =>
      shown(`router.get('/p${index}', admin, show);`, `router.get('/p${index}', anyone, show);`),
    ),
    'in the decorator of different functions': everywhere('view#.py', (index) => [
      shown('@needs("admin")', '@needs("user")'),
      same(`def view${index}():`, '    pass'),
    ]),
    'in existing tests': everywhere('test_#.py', () => [
      '  def test_a():',
      shown('    user = banned()', '    user = guest(1)'),
    ]),
  };
  for (const [where, sketches] of Object.entries(STAYS)) it(`stays ${where}`, () => check('repeat', sketches));

  it('counts only the sites that stay folded', async () => {
    const beside = ['- pause(3)', '- stop(1)', '+ pause(30)', '+ halt(2, 3)'];
    const reading = await check('repeat', sites('ts', [...repeated('pause(3)', 'pause(30)'), beside]));
    assert.equal(remarksIn(reading, 'example')[0].text, 'the same edit is folded at 3 other sites');
  });

  it('does not fold a constant in code as a repeat of a shell script', () => {
    const script = (mark) => [`-${mark}BRANCH="state/v1"`, `+${mark}BRANCH="state/v2"`, '  git fetch'];
    return check('repeat', {
      'a0.sh': script(' '),
      'a1.sh': script('?'),
      'a2.sh': script('?'),
      'paths.go': ['  package paths', shown('const BRANCH = "state/v1"', 'const BRANCH = "state/v2"')],
      'paths.py': shown('BRANCH="state/v1"', 'BRANCH="state/v2"'),
      'paths.ts': shown('export const BRANCH = "state/v1";', 'export const BRANCH = "state/v2";'),
    });
  });

  for (const extension of ['ts', 'py', 'go']) {
    it(`in .${extension} does not make a replacement look like a plain deletion`, () =>
      check(
        'repeat',
        sites(extension, [
          ...repeated('openStore(path, mode)', 'openVault(path, mode)'),
          ['- checkOwner(path)', '- openStore(path, mode)', '+ openVault(path, mode)'],
        ]),
      ));
  }
});

describe('a rename', () => {
  const folded = (from, to) => [`-~${from}`, `+~${to}`];
  const declaration = {
    'a.js': [shown('export function price(cart) {', 'export function cost(cart) {'), '    return 1;\n  }'],
  };
  const users = {
    'b.js': folded('show(price(cart), 2);', 'show(cost(cart), 2);'),
    'c.js': folded('let sum = price(bag);', 'let sum = cost(bag);'),
  };

  it('folds at lines that differ, when the change renames the declaration', async () => {
    const reading = await check('repeat', { ...declaration, ...users });
    assert.equal(fileIn(reading, 'c.js').omitted[0].detail, 'price → cost, as at a.js:1, in line 1');
    assert.deepEqual((await readPatch(patchOf(reading))).hidden(), []);
  });

  it('stays where the name is a key, or the new name was in use', () =>
    checkInRepo('repeat', {
      ...declaration,
      ...users,
      'd.js': shown('module.exports = { price };', 'module.exports = { cost };'),
      'e.js': ['  let cost = 0;', same(times(9, (n) => `step${n}();`)), shown('use(price);', 'use(cost);')],
    }));

  it('is none when the old name is declared again', () =>
    check('repeat', {
      'a.js': [
        declaration['a.js'],
        same(times(9, (n) => `step${n}();`)),
        '+ export function price(cart) {\n+   return 2;\n+ }',
      ],
      'b.js': shown('show(price(cart), 2);', 'show(cost(cart), 2);'),
      'c.js': shown('let sum = price(bag);', 'let sum = cost(bag);'),
    }));

  it('of a variable folds in its function, but not where it is a field or a keyword', () => {
    const apart = (name) => same(times(8, (n) => `    ${name}${n}()`));
    return checkInRepo('repeat', {
      'a.py': [
        ['  def load(row):', shown('    uid = parse(row)', '    owner = parse(row)'), apart('a')],
        [
          folded('    log(uid)', '    log(owner)'),
          apart('b'),
          folded('    count(uid, 1)', '    count(owner, 1)'),
          apart('c'),
        ],
        [shown('    save(row.uid)', '    save(row.owner)'), apart('d'), shown('    find(uid=1)', '    find(owner=1)')],
      ],
    });
  });

  it('has a site pointed out that takes another name', async () => {
    const reading = await checkInRepo('repeat', {
      ...declaration,
      ...users,
      'd.js': shown('show(price(x));', 'show(costs(x));'),
    });
    assert.deepEqual(
      remarksIn(reading, 'odd').map(({ path, text }) => `${path} ${text}`),
      ['d.js differs from the 3 sites of price → cost'],
    );
  });
});

describe('a threaded argument', () => {
  const SIGNATURES = {
    ts: ['function save(row, db) {', 'function save(row, db, user) {', '}'],
    py: ['def save(row, db):', 'def save(row, db, user):', '    pass'],
    go: ['func save(row Row, db DB) {', 'func save(row Row, db DB, user User) {', '}'],
  };
  for (const [extension, [before, after, tail]] of Object.entries(SIGNATURES)) {
    it(`in .${extension} folds, but not another value, position or function`, async () => {
      const passes = (mark, row) => [`-${mark}save(${row}, db)`, `+${mark}save(${row}, db, user)`];
      const reading = await check('repeat', {
        [`store.${extension}`]: [extension === 'go' ? '  package jobs' : [], shown(before, after), same(tail)],
        ...sites(extension, [
          ...[passes(' ', 'one'), passes('~', 'two'), passes('~', 'three')],
          shown('save(row, db)', 'save(row, db, root)'),
          shown('save(row, db)', 'save(row, user, db)'),
          shown('drop(row, db)', 'drop(row, db, user)'),
        ]),
      });
      assert.match(fileIn(reading, `job1.${extension}`).omitted[0].detail, /^passes user on, as at job0.*, in job1$/);
    });
  }
});
