import assert from 'node:assert/strict';
import { analyzer, readChange } from '../support/reading.ts';
import { edit, text } from '../support/text.ts';

const SOURCES = {
  'a.ts': ['Cart.total', text('class Cart {', '  total() {', '    return 1;', '  }', '}')],
  'a.tsx': ['Badge', text('const Badge = () => (', '  <b>{1}</b>', ');')],
  'a.js': ["it('adds')", text("it('adds', () => {", '  return 1;', '});')],
  'a.py': ['Cart.total', text('class Cart:', '    def total(self):', '        return 1')],
  'a.go': ['Cart.Total', text('package a', 'func (c *Cart) Total() int {', '\treturn 1', '}')],
  'a.rs': ['Cart.total', text('impl Cart {', '    fn total() -> u8 {', '        1', '    }', '}')],
  'A.java': ['Cart.total', text('class Cart {', '  int total() {', '    return 1;', '  }', '}')],
  'a.c': ['total', text('static int *total(void) {', '  return 1;', '}')],
  'a.cpp': ['Cart::total', text('int Cart::total() {', '  return 1;', '}')],
  'A.cs': ['Cart.Total', text('class Cart {', '  int Total() {', '    return 1;', '  }', '}')],
  'a.php': ['Cart.total', text('<?php', 'class Cart {', '  function total() {', '    return 1;', '  }', '}')],
  'a.rb': ['Cart.total', text('class Cart', '  def total', '    1', '  end', 'end')],
  'a.sh': ['total', text('total() {', '  return 1', '}')],
};

describe('syntax', () => {
  it('names a hunk by the symbol around its change, in every language', async () => {
    const files = Object.assign(
      {},
      ...Object.entries(SOURCES).map(([path, [, source]]) => edit(path, source, '1', '2')),
    );
    const { json } = await readChange(files);
    const names = Object.fromEntries(json.files.map((file) => [file.path, file.hunks[0].symbol]));
    assert.deepEqual(names, Object.fromEntries(Object.entries(SOURCES).map(([path, [name]]) => [path, name])));
  });

  it('colours a line by its place in the whole file', async () => {
    const lines = ['const page = `', 'if not code ${render(1)}', '`; // done'];
    const tokens = await analyzer.highlight({ path: 'a.ts', source: text(lines), spans: [{ start: 2, end: 3 }] });
    const coloured = (line) =>
      tokens.get(line).map(({ start, end, kind }) => [lines[line - 1].slice(start, end), kind]);
    assert.deepEqual(coloured(2), [
      [lines[1], 'string'],
      ['render', 'function'],
      ['1', 'number'],
    ]);
    assert.deepEqual(coloured(3), [
      ['`', 'string'],
      ['// done', 'comment'],
    ]);
  });
});
