import assert from 'node:assert/strict';
import { times } from '../../support/text.ts';
import { added, addedFolded, check, fileIn, same } from './sketch.ts';

const logic = { 'logic.js': added(times(30, (index) => `step${index}(${'a, '.repeat(index % 3)}b);`)) };
const paragraph = (lead, last = 'And that is all.') => [
  lead,
  `${lead} It has more`,
  `${lead} to say.`,
  `${lead} ${last}`,
];
const opening = (lead) => added(`${lead} Joins the queues of the port`, `${lead} with those of each pilot.`);

describe('a long new comment', () => {
  const FOLDS = {
    Go: { 'a.go': ['  package a', opening('//'), addedFolded(paragraph('//')), '+ var a = 1'] },
    Ruby: { 'a.rb': ['  a = 1', opening('#'), addedFolded(paragraph('#')), '+ b = 1'] },
    Java: {
      'A.java': ['  class A {', '+ /**', opening(' *'), addedFolded(paragraph(' *')), '+  */', '+ int a;', '  }'],
    },
    Python: {
      'a.py': added('def f():', '    """Sums.').concat(
        addedFolded('', '    It has more', '    to say,', '    at length.'),
        added('    """', '    pass'),
      ),
    },
  };
  for (const [language, sketches] of Object.entries(FOLDS))
    it(`shows its first paragraph whole in ${language}`, () => check('comment', { ...sketches, ...logic }));

  it('says how it goes on', async () => {
    const rest = addedFolded(paragraph(' *'), ' * @param a The first.', ' * @returns The sum.');
    const reading = await check('comment', { 'a.ts': ['+ /**', opening(' *'), rest, '+  */', '+ let a;'], ...logic });
    assert.equal(fileIn(reading, 'a.ts').omitted[0].detail, 'goes on with "It has more", @param, @returns');
  });

  const whole = (...rows) => ({ 'a.go': ['  package a', opening('//'), added(rows, 'var a = 1')] });
  const docstring = (...rows) =>
    added('    """Sums.', '', '    It has more', '    to say.', rows, '    """', '    pass');
  const WHOLE = {
    'it is one paragraph': whole(paragraph('//').slice(1), '// And more.'),
    'it warns': whole(paragraph('//', 'Never call it twice.')),
    'it has a directive': whole(paragraph('//'), '//go:linkname a'),
    'it has a tag that a tool may read': whole(paragraph('//'), '// @Security none'),
    'it has a doctest': { 'a.py': ['+ def f():', docstring('    >>> f()')] },
    'a decorator may read it': { 'a.py': ['+ @tool', '+ def f():', docstring()] },
    'it is on code that does not change': {
      'a.go': ['  package a', opening('//'), added(paragraph('//')), '  var a = 1'],
    },
    'code follows its end': {
      'A.java': ['  class A {', '+ /*', opening(' *'), added(paragraph(' *'), ' */ boolean open = true;'), '  }'],
    },
    'it is edited': { 'a.ts': [same(paragraph('//')), '- // Waits a second.', '+ // Waits a minute.', '  wait();'] },
    'it is a template string': { 'a.js': ['  const s = `', opening('//'), added(paragraph('//')), '  `;'] },
    'it is the C code above import "C"': {
      'a.go': ['  package a', opening('//'), added(paragraph('//'), 'import "C"')],
    },
  };
  for (const [why, sketches] of Object.entries(WHOLE))
    it(`is whole when ${why}`, () => check('comment', { ...sketches, ...logic }));

  it('is whole when comments are most of the change', () => check('comment', whole(paragraph('//'))));
});
