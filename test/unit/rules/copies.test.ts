import assert from 'node:assert/strict';
import { times } from '../../support/text.ts';
import { added, addedFolded, check, checkEach, checkInRepo, fileIn, same } from './sketch.ts';

const NAMES = ['alpha', 'bravo', 'delta', 'gamma', 'kappa'];
/** The first is the example. */
const run = (row) => NAMES.map((name, index) => (index ? addedFolded : added)(row(name)));

describe('neighbours that differ in one name', () => {
  const RUNS = {
    'a.ts': ['function copy(to, from) {', (name) => `  to.${name} = from.${name};`, '  to.omega = from.sigma;', '}'],
    'a.py': ['def copy(to, source):', (name) => `    to.${name} = source.${name}`, '    to.omega += source.omega', []],
    'a.go': ['package a\nvar b = B{', (name) => `\t${name}: a.${name},`, '\tomega: a.Omega,', '}'],
  };
  for (const [path, [head, row, odd, tail]] of Object.entries(RUNS)) {
    it(`in ${path} show one example, each other name, and the row that differs in any other way`, async () => {
      const reading = await check('copy', { [path]: [same(head), run(row), added(odd), same(tail)] });
      assert.deepEqual(
        fileIn(reading, path).omitted.map(({ detail }) => detail),
        ['the same as above, with bravo, delta, gamma, kappa in place of alpha'],
      );
    });
  }

  it('may be whole functions', () =>
    check('copy', { 'a.js': ['  let a;', run((name) => `function ${name}(request) {\n  return send(request);\n}`)] }));

  describe('stay', () => {
    const rows = (row, names = NAMES) => added(names.map(row));
    checkEach('copy', {
      'when the list would be long': {
        'a.ts': [
          '  const user = {',
          rows(
            (name) => `  ${name}: row.${name},`,
            times(30, (n) => `column${n}`),
          ),
          '  };',
        ],
      },
      'when a second thing varies': {
        'a.py': ['  SETTINGS = {', rows((name) => `    "${name}": getenv("${name.toUpperCase()}"),`), '  }'],
      },
      'as the rows of a plain list': { 'a.ts': ['  const ADMINS = [', rows((name) => `  '${name}',`), '  ];'] },
      'as a sequence of calls': { 'a.go': ['  package a\n  func Pay() {', rows((name) => `\t${name}(tx)`), '  }'] },
      'in a data file': { 'a.json': ['  {', rows((name) => `  "${name}": "${name}",`), '    "z": 1\n  }'] },
      'in a test': { 'a.test.ts': ["  it('a', () => {", rows((name) => `  got.${name} = want.${name};`), '  });'] },
    });
  });
});

describe('statements that were added word for word before', () => {
  const steps = ['open(gate)', 'weigh(cart)', 'stamp(ticket, clock)', 'record(ticket)', 'shut(gate)'];
  const body = steps.map((step) => `    ${step}`);
  const handler = (name, mark) => [added(`def ${name}(cart):`), mark(body), added(`    return ${name}_done`)];

  it('are one row that names the place', async () => {
    const reading = await check('copy', { 'a.py': [handler('enter', added), handler('leave', addedFolded)] });
    assert.equal(fileIn(reading, 'a.py').omitted[0].detail, 'the same lines as at line 2, in leave');
  });

  it('fold in another file only if each name means the same there', () =>
    checkInRepo('copy', {
      'a.py': ['  from scales import weigh', handler('enter', added)],
      'b.py': ['  from scales import weigh', handler('leave', addedFolded)],
      'c.py': ['  from guesses import weigh', handler('visit', added)],
    }));
});
