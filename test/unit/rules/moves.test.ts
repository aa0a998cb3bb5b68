import assert from 'node:assert/strict';
import { listReviewItems } from '../../../src/features/review/marks.ts';
import { readPatch } from '../../support/reading.ts';
import { times } from '../../support/text.ts';
import {
  added,
  addedFolded,
  check,
  checkInRepo,
  fileIn,
  patchOf,
  remarksIn,
  removed,
  removedFolded,
  same,
} from './sketch.ts';

const LANGUAGES = {
  ts: { head: 'export function settle(order) {', value: (name) => `const ${name} = 1;` },
  py: { head: 'def settle(order):', tail: [], end: '', value: (name) => `${name} = 1` },
  go: { top: 'package shop', head: 'func settle(order Order) {', end: '', value: (name) => `const ${name} = 1` },
  rs: { head: 'fn settle(order: Order) {', value: (name) => `const ${name}: u8 = 1;` },
  c: { head: 'void settle(struct order *order) {', value: (name) => `int ${name} = 1;` },
  rb: { head: 'def settle(order)', tail: ['end'], end: '', value: (name) => `${name} = 1` },
};

/** Without one, nothing shows that a script's function is still found at its new place. */
const importerOf = (name) => ({ 'user.py': [`+?from shop import ${name}`, '  a = 1', `+?${name}()`] });

for (const [extension, { top = [], head, tail = ['}'], end = ';', value }] of Object.entries(LANGUAGES)) {
  const [from, to] = [`from.${extension}`, `to.${extension}`];
  const calls = (...texts) => texts.map((call) => `    ${call}${end}`);
  const steps = calls('reserve(order, stock)', 'charge(order, card)', 'notify(order, buyer)', 'archive(order, ledger)');
  const whole = [head, steps, tail];
  const rest = (name) =>
    same(
      top,
      times(8, (index) => value(`${name}${index}`)),
    );

  describe(`a move in .${extension}`, () => {
    it('folds at both ends, each of which names and links to the other', async () => {
      const reading = await check('move', {
        [from]: [rest('A'), removedFolded(whole)],
        [to]: [rest('B'), addedFolded(whole)],
        ...importerOf('settle'),
      });
      const [[left], [arrived]] = [from, to].map((path) => fileIn(reading, path).omitted);
      const line = rest('A').length + 1;
      assert.deepEqual([left.detail, arrived.detail], [`settle to ${to}:${line}`, `settle from ${from}:${line}`]);
      assert.deepEqual([left.links[0].line, arrived.links[0].line], [arrived.diffLines[0][0], left.diffLines[0][0]]);
    });

    it('with an edit on the way shows the new function whole, and what did not survive of the old', () =>
      check('move', {
        [from]: [rest('A'), removed(head), removedFolded(steps), removed(calls('retry(order, 3)'), tail)],
        [to]: [rest('B'), added(head, steps, calls('retry(order, 30)'), tail)],
      }));

    it('of statements shows them once, at their new place, and leaves the old place to be read', async () => {
      const work = same(calls(...times(8, (index) => `post${index}(order)`)));
      const reading = await check('move', {
        [from]: [same(top, head), removedFolded(steps), work, added(steps), same(tail)],
      });
      assert.match(remarksIn(reading, 'example')[0].text, /^moved from line \d$/);
      assert.equal(listReviewItems(reading.abridged).length, 2);
    });
  });
}

describe('a moved function', () => {
  const filler = (name) => same(times(8, (index) => `${name}${index} = ${index}`));
  const define = (last = 'return seed', indent = '') =>
    ['def token():', '    seed = draw(32)', '    mix(seed, clock)', '    store(seed)', `    ${last}`].map(
      (row) => indent + row,
    );
  const between = (from, to, { paths = ['from.py', 'to.py'], moved = define(), mark = added } = {}) => ({
    [paths[0]]: [same(from), filler('a'), removedFolded(moved)],
    [paths[1]]: [same(to), filler('b'), mark(moved)],
    ...importerOf('token'),
  });

  it('folds within one file', () =>
    check('move', {
      'a.py': [removedFolded(define()), same(times(8, (n) => `def f${n}(): pass`)), addedFolded(define())],
    }));

  it('folds where the new file imports what the old one defines', () =>
    check(
      'move',
      between('def draw(n): pass', 'from source import draw', { paths: ['source.py', 'to.py'], mark: addedFolded }),
    ));

  const SHOWN_ONCE = {
    'a name is imported from elsewhere': between('from secure import draw', 'from seeded import draw'),
    'each file has its own helper of that name': between('def mix(a, b): pass', 'def mix(a, b): return a'),
    'a name is left behind': between('clock = Clock()', []),
    'a wildcard may bind a name': between([], 'from shims import *'),
    'it goes to another folder': between([], [], { paths: ['a/from.py', 'b/to.py'] }),
    'it names its own module': between([], [], { moved: define('return getLogger(__name__)') }),
    'it is a test': between([], [], { paths: ['test_a.py', 'test_b.py'] }),
    'it joins another class': {
      'a.py': [
        '  class Safe:',
        removedFolded(define(undefined, '    ')),
        '      x = 1',
        filler('a'),
        '  class Open:',
        '      y = 1',
        added(define(undefined, '    ')),
      ],
    },
    'a decorator registers it in its turn': {
      'a.py': [removedFolded('@route("/a")', define()), filler('a'), added('@route("/a")', define())],
    },
    'it passes another of its name': {
      'a.py': [removedFolded(define()), filler('a'), '  def token(): return 0', filler('b'), added(define())],
    },
    'it comes under a build constraint': {
      'a.go': ['  package a\n  var x = 1', removedFolded('func f() {\n\tone(a)\n\ttwo(b)\n}')],
      'b.go': ['  //go:build debug\n  \n  package a\n  var y = 1', added('func f() {\n\tone(a)\n\ttwo(b)\n}')],
    },
    'it becomes a server action': {
      'a.ts': ['  let x;', removedFolded('export function f() {\n  one(a);\n  two(b);\n}')],
      'b.ts': ["  'use server';\n  let y;", added('export function f() {\n  one(a);\n  two(b);\n}')],
    },
  };
  for (const [why, sketches] of Object.entries(SHOWN_ONCE))
    it(`is shown once when ${why}`, () => check('move', sketches));

  it('is shown once in a patch, which cannot tell what its names mean', async () => {
    const reading = await checkInRepo('move', between([], [], { mark: addedFolded }));
    assert.deepEqual(
      (await readPatch(patchOf(reading))).shown.filter((row) => !/^\+(?:from|token)/.test(row)),
      define().map((row) => `+${row}`),
    );
  });

  it('has the name pointed out that means something else', async () => {
    const reading = await checkInRepo('move', SHOWN_ONCE['a name is imported from elsewhere']);
    assert.deepEqual(
      remarksIn(reading, 'odd').map(({ text }) => text),
      ['draw means something else in this file'],
    );
  });

  it('shows a decorator that is lost on the way', () =>
    check('move', {
      'from.py': [filler('a'), removed('@login_required', define()[0]), removedFolded(define().slice(1))],
      'to.py': [filler('b'), added(define())],
    }));

  it('shows a statement that leaves its block on the way', async () => {
    const body = (last) => [
      'def run(job):',
      '    start(job)',
      '    if job.ok:',
      '        log(job)',
      `${last}bill(job)`,
    ];
    const { shown } = await check('move', {
      'from.py': [filler('a'), body('        ').map((row) => `-?${row}`)],
      'to.py': [filler('b'), added(body('    '))],
    });
    assert.ok(shown.includes('-        bill(job)'));
  });
});

it('moved prose is shown once, under its new heading', () => {
  const rules = ['- Push to main', '- Delete branches', '- Run migrations'];
  return check('move', {
    'AGENTS.md': [
      '  ## Allowed',
      added(rules),
      same(times(8, (n) => `- Task ${n}`)),
      '  ## Never',
      removedFolded(rules),
    ],
  });
});
