// Whole, or one row.
import assert from 'node:assert/strict';
import { layOut } from '../../../src/core/reading/layout.ts';
import { times } from '../../support/text.ts';
import { check, same } from './sketch.ts';

const spaced = (mark, count) => [times(count, (n) => `-${mark}a${n}=1;`), times(count, (n) => `+${mark}a${n} = 1;`)];
const edit = (name) => [`- ${name}(1);`, `+ ${name}(2);`];
const apart = (name) => same(times(8, (n) => `${name}${n}();`));
const rowsOf = ({ json }) => json.text.trimEnd().split('\n').slice(1);

describe("a rule's fold", () => {
  it('is not made between two changes to save two lines', () =>
    check('formatting', { 'a.js': [edit('open'), '  wait();', spaced(' ', 2), '  rest();', edit('shut')] }));

  it('takes one row in its place for both its old and its new lines', async () => {
    const reading = await check('formatting', {
      'a.js': ['- open(1);', spaced('~', 3)[0], '+ open(2);', spaced('~', 3)[1]],
    });
    assert.deepEqual(rowsOf(reading).slice(1), [
      '-open(1);',
      '+open(2);',
      '~ +3 -3 formatting: only the layout changes',
    ]);
  });

  it("goes under the file's heading, with its like, where it touches no visible change", async () => {
    const far = (name) => [`-~${name}=1;`, `+~${name} = 1;`, apart(name)];
    const reading = await check('formatting', { 'a.js': [far('a'), edit('open'), apart('b'), far('c')] });
    assert.deepEqual(
      rowsOf(reading).filter((row) => !row.startsWith(' ')),
      ['~ +2 -2 formatting: only the layout changes', '@@ -9,3 +9,3 @@', '-open(1);', '+open(2);'],
    );
  });

  it('never takes part of a statement that shows a change', () =>
    check('formatting', {
      'a.js': [
        '  send(',
        times(3, (n) => `-   a${n}+1,`),
        '-   1,',
        times(3, (n) => `+   a${n} + 1,`),
        '+   2,',
        '  );',
      ],
    }));

  it('comes back whole when a comment is on one of its lines', async () => {
    const { abridged } = await check('formatting', {
      'a.js': ['- open(1);', spaced('~', 3)[0], '+ open(2);', spaced('~', 3)[1]],
    });
    assert.deepEqual(abridged.showing(new Set([abridged.omissions[0].spans[0].start])).omissions, []);
  });

  it('that is gathered gives back both halves of a line with a comment on it', async () => {
    const { abridged } = await check('formatting', { 'a.js': [apart('a'), spaced('~', 1), apart('b')] });
    const [{ spans }] = abridged.omissions.filter(({ reason }) => reason === 'formatting');
    assert.deepEqual(
      [...new Set(abridged.showing(new Set([spans[0].start])).omissions.map(({ reason }) => reason))],
      ['context'],
    );
  });

  it('takes several rows for a long list of names, and cuts none', async () => {
    const imports = times(30, (n) => `+~import m${n}`);
    const reading = await check('import', { 'a.py': [imports, apart('a'), times(30, (n) => `+ m${n}.run()`)] });
    const rows = rowsOf(reading).filter((row) => row.startsWith('~'));
    assert.deepEqual([rows.length, rows.join().match(/m\d+/g).length], [3, 30]);
  });

  it('of blank lines and context is reached from the heading', async () => {
    const { abridged } = await check('blank', {
      'a.js': ['  function f() {', apart('a'), '+ one();\n+~\n+ two();', apart('b'), '  }'],
    });
    const rows = layOut(abridged);
    assert.deepEqual(
      rows.flatMap(({ kind, hints = [] }) => hints.map(({ omission }) => `${kind} ${omission.reason}`)),
      ['hunk context', 'hunk blank', 'hunk context'],
    );
  });
});
