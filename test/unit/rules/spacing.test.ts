import assert from 'node:assert/strict';
import { readChange } from '../../support/reading.ts';
import { edit, text, times } from '../../support/text.ts';

const blankAfter = (path, first, ...rest) => edit(path, text(first, rest), `${first}\n`, `${first}\n\n`);

describe('blank lines', () => {
  const spacing = [
    blankAfter('a.ts', 'const a = 1;', 'const b = 2;'),
    blankAfter('a.py', 'a = 1', 'b = 2'),
    blankAfter('a.go', 'package a', 'var b = 2'),
    blankAfter('a.rb', 'a = 1', 'b = 2'),
  ];
  for (const files of spacing) {
    it(`fold between statements in ${Object.keys(files)}`, async () =>
      assert.deepEqual((await readChange(files)).hidden('blank'), ['+']));
  }

  it('stay, one each, between declarations, and go inside them', async () => {
    const after = text('def a():', '    one()', '', '    two()', '', '', 'def b():', '    pass');
    const { json } = await readChange({ 'a.py': [null, after] });
    assert.deepEqual(json.text.split('\n').slice(2, -1), [
      '+def a():',
      '+    one()',
      '+    two()',
      '+',
      '+def b():',
      '+    pass',
    ]);
  });

  it('get a row where nothing else changed', async () =>
    assert.equal((await readChange(spacing[0])).json.text, '=== a.ts (+1, 1 blank folded)\n~ +1 blank: empty lines\n'));

  const meaningful = {
    'a template string': blankAfter('a.ts', 'const mail = `Subject: hi', 'body`;'),
    'a Python string': blankAfter('a.py', 'mail = """Subject: hi', 'body"""'),
    'a heredoc': blankAfter('a.sh', 'cat <<END', 'body', 'END'),
    "PHP's output": blankAfter('a.php', '<?php header("A: b"); ?>', '<p>hi</p>'),
    'the first line': edit('a.sh', text('#!/bin/bash', 'true'), '#!', '\n#!'),
    'a continued line': blankAfter('a.sh', 'rm -r /tmp/cache \\', '  --dry-run'),
    'a directive and its declaration': blankAfter('a.go', 'package a\n// #include <a.h>', 'import "C"'),
    'an unknown language': blankAfter('a.md', 'one', 'paragraph'),
    'a parse error': blankAfter('a.ts', 'const = = (((', 'class {{{ ]'),
  };
  for (const [place, files] of Object.entries(meaningful)) {
    it(`stay in ${place}`, async () => assert.deepEqual((await readChange(files)).shown, ['+']));
  }
});

describe('surplus context', () => {
  const before = text(times(20, (index) => `line ${index + 1}`));
  const files = { 'a.txt': [before, before.replace('line 5\n', 'five\n').replace('line 12\n', 'twelve\n')] };

  it('leaves one line on each side, under headers that match the file', async () => {
    const { json } = await readChange(files);
    assert.deepEqual(json.text.replace(/@@ line.*/g, '@@').split('\n'), [
      ...['=== a.txt (+2 -2)', '@@ -4,3 +4,3 @@', ' line 4', '-line 5', '+five', ' line 6'],
      ...['@@ -11,3 +11,3 @@', ' line 11', '-line 12', '+twelve', ' line 13', ''],
    ]);
    assert.deepEqual([json.files[0].omitted, json.files[0].omittedContext.length], [[], 1]);
  });

  it('reaches past a blank line only to say where a line comes or goes', async () => {
    const around = (middle) => text('above', '', middle, '', 'below');
    const rowsFor = async (was) =>
      (await readChange({ 'a.txt': [around(was), around('new')] })).json.text.split('\n').slice(2, -1);
    assert.deepEqual(
      [await rowsFor('old'), await rowsFor([])],
      [
        ['-old', '+new'],
        [' above', ' ', '+new', ' ', ' below'],
      ],
    );
  });

  it('is all of it, around a function that is added whole', async () => {
    const declare = (...names) =>
      text(
        'package a',
        names.map((name) => `\nfunc ${name}() {\n}`),
      );
    const { json } = await readChange({ 'a.go': [declare('A', 'C'), declare('A', 'B', 'C')] });
    assert.deepEqual(json.text.split('\n').slice(2, -1), ['+func B() {', '+}']);
  });

  it('all stays at depth none', async () =>
    assert.deepEqual((await readChange(files, { depth: 'none' })).abridged.omissions, []));
});
