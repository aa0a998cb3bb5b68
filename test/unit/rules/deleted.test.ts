import assert from 'node:assert/strict';
import { times } from '../../support/text.ts';
import { added, check, checkEach, fileIn, removed, removedFolded, same } from './sketch.ts';

describe('a deleted declaration', () => {
  const body = (name, end = ';') =>
    removedFolded(`    open${name}(a)${end}`, `    scan${name}(a, b)${end}`, `    shut${name}()${end}`);

  describe('shows its signature, not its body', () => {
    checkEach('deleted', {
      TypeScript: { 'a.ts': ['  let a;', removed('function one(\n  a: A,\n): void {'), body('Ts'), '- }'] },
      Python: { 'a.py': ['  a = 1', removed('@route("/two")\ndef two(a):'), body('Py', '')] },
      Go: { 'a.go': ['  package a', '- func (s *S) Three(a int) {', body('Go', ''), '- }'] },
      Rust: { 'a.rs': ['  mod a;', '- pub fn four(a: u8) {', body('Rs'), '- }'] },
      'C++': { 'a.cpp': ['  int a;', '- void Pool::five(int a) {', body('Cpp'), '- }'] },
      Ruby: { 'a.rb': ['  A = 1', '- def seven(a)', body('Rb', ''), '- end'] },
      Bash: { 'a.sh': ['  set -e', '- eight() {', removedFolded('  cd /srv\n  make all\n  ls'), '- }'] },
    });
  });

  it('names every public member that goes', async () => {
    const members = ['  public int Size;', '  private int spare;', times(12, (n) => `  public void Run${n}() {}`)];
    const reading = await check('deleted', {
      'A.cs': ['  using System;', '- class Pool {', removedFolded(members), '- }'],
    });
    assert.equal(
      fileIn(reading, 'A.cs').omitted[0].detail,
      `the body of Pool, with Size, ${times(12, (n) => `Run${n}`).join(', ')}`,
    );
  });

  const price = 'function price(o) {\n  if (o.void) refuse(o);\n  const net = sum(o.rows);\n  return net * o.rate;\n}';
  const apart = same(times(8, (n) => `step${n}();`));
  const STAYS = {
    'a block of a function that remains': {
      'a.go': [
        '  package a\n  func F() {',
        removed('\tif !ok {\n\t\tlog(user)\n\t\tdeny(user)\n\t\treturn\n\t}'),
        '  }',
      ],
    },
    'one whose name is declared again': {
      'a.ts': ['  let a;', removed(price)],
      'b.ts': ['  let b;', added('function price(order) {\n  return order.total;\n}')],
    },
    'one that new code stands in place of': {
      'a.ts': ['  let a;', removed(price), added('const cost = (x) => x.total;')],
    },
    'one whose callers turn to something new': {
      'a.ts': [removed(price), apart, '- show(price(order), 2);', '+ show(quote(order), 2);'],
      'b.ts': ['  let b;', added('function quote(x) {\n  return x.total;\n}')],
    },
    'one that is rewritten elsewhere under other names': {
      'a.ts': ['  let a;', removed(price)],
      'b.ts': ['  let b;', added('function gross(cart) {\n  return sum(cart.rows) * cart.rate;\n}')],
    },
    'a test': {
      'test_cart.py': ['  import cart', removed('def test_total():\n    a = Shop()\n    b = a.fill()\n    b.check()')],
    },
  };
  for (const [name, sketches] of Object.entries(STAYS)) it(`is not ${name}`, () => check('deleted', sketches));
});

describe('a deleted file in another language', () => {
  const parts = times(3, (n) => [`## Part ${n}`, `Words on part ${n}.`]);
  const file = (mark) => [removed('# Guide', '', 'How to start.'), mark(parts)];

  it('shows its opening, and names its headings', async () => {
    const reading = await check('deleted', { 'guide.md': file(removedFolded) });
    assert.equal(fileIn(reading, 'guide.md').omitted[0].detail, 'the rest of the file, on Part 0; Part 1; Part 2');
  });

  it('stays when a file of its kind is new', () =>
    check('deleted', { 'guide.md': file(removed), 'manual.md': added('# Manual') }));

  it('stays when it holds tests', () =>
    check('deleted', { 'src/LoginTest.kt': removed(times(9, (n) => `a${n} shouldBe true`)) }));
});
