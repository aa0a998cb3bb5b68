import assert from 'node:assert/strict';
import { readPatch } from '../../support/reading.ts';
import { added, addedFolded, check, checkEach, patchOf, removedFolded } from './sketch.ts';

describe('formatting', () => {
  describe('folds where tokens and structure are the same', () => {
    checkEach('formatting', {
      'TypeScript quotes': { 'a.ts': ['-~const a = f("x",1);', "+~const a = f('x', 1);"] },
      'a JavaScript call on several lines': { 'a.js': ['-~send(to, body);', '+~send(\n+~  to,\n+~  body,\n+~);'] },
      'a Python call on several lines': { 'a.py': ['-~plot(xs, ys)', '+~plot(\n+~    xs,\n+~    ys,\n+~)'] },
      'Python indented by another width': { 'a.py': ['  def f():', '-~  return g()', '+~    return g()'] },
      'Go alignment': { 'a.go': ['  package a\n  type T struct {', '-~\tID int', '+~\tID    int', '  }'] },
      Rust: { 'a.rs': ['-~fn area(w:u32)->u32{ w*w }', '+~fn area(w: u32) -> u32 { w * w }'] },
      'Java tabs': { 'A.java': ['  class A {', '-~\tint count;', '+~    int count;', '  }'] },
      C: { 'a.c': ['-~int* head=NULL;', '+~int *head = NULL;'] },
      'C++': { 'a.cpp': ['-~std::pair<int,int> p{1,2};', '+~std::pair<int, int> p{1, 2};'] },
      'C#': { 'A.cs': ['  class A {', '-~  int Size=>items.Count;', '+~  int Size => items.Count;', '  }'] },
      PHP: { 'a.php': ['  <?php', '-~$sum=add($a,$b);', '+~$sum = add($a, $b);'] },
      'Ruby indentation': { 'a.rb': ['  def f', '-~    greet name', '+~  greet name', '  end'] },
      'Bash indentation': { 'a.sh': ['  if true; then', '-~\techo ready', '+~  echo ready', '  fi'] },
    });
  });

  describe('shows a block once, under its new header', () => {
    const steps = (indent, name, end = '') =>
      ['load', 'check', 'save'].map((step) => `${indent}${step}(${name})${end}`);
    checkEach('formatting', {
      TypeScript: {
        'a.ts': [
          '  function f() {',
          removedFolded(steps('  ', 'a', ';')),
          added('  if (ready) {', steps('    ', 'a', ';'), '  }'),
          '  }',
        ],
      },
      Python: {
        'a.py': ['  def f():', removedFolded(steps('    ', 'b')), added('    with lock:', steps('        ', 'b'))],
      },
      'Go, unwrapped': {
        'a.go': [
          '  package a\n  func F() {',
          '- \tif allowed {',
          removedFolded(steps('\t\t', 'c')),
          '- \t}',
          added(steps('\t', 'c')),
          '  }',
        ],
      },
      'markup under a condition': {
        'a.tsx': [
          ['  const v = (\n    <main>', removedFolded('    <A />\n    <B />\n    <C />')],
          [added('    {admin && (<>', '      <A />\n      <B />\n      <C />', '    </>)}'), '    </main>\n  );'],
        ],
      },
    });
  });

  it('folds markup under a new tag whole', () => {
    const body = (indent) =>
      ['<h1>Hours</h1>', '<p>', '  Nine to five,', '  most days.', '</p>'].map((row) => indent + row);
    return check('formatting', {
      'a.tsx': [
        ['  const v = (\n    <main>', removedFolded(body('    '))],
        ['+     <section>', addedFolded(body('      ')), '+     </section>', '    </main>\n  );'],
      ],
    });
  });

  it('folds a comment that is wrapped again, but not one whose layout a tool may read', () =>
    check('formatting', {
      'a.go': [
        '  package a',
        '-~// Sends the order to the\n-~// bank and waits.',
        '+~// Sends the order to the bank\n+~// and waits.',
        '  func F() {}',
      ],
      'b.py': [
        '  def f():\n      """Lists.\n      ---\n      get:',
        '-       security: []',
        '+     security: []',
        '      """',
      ],
      'c.go': ['  package a', '- // security:\n- //   bearer: []', '+ // security: bearer: []', '  func G() {}'],
    }));

  it('needs the whole file, since a hunk may lie inside a string', async () => {
    const reading = await check('formatting', { 'a.py': ['  a = 1', '-~b=2', '+~b = 2'] });
    assert.deepEqual((await readPatch(patchOf(reading))).hidden(), []);
  });

  describe('leaves whitespace that has a meaning', () => {
    checkEach('formatting', {
      'a Python statement that joins a block': {
        'a.py': ['  if debug:\n      trace()', '- commit()\n- close()', '+     commit()\n+     close()'],
      },
      'a Python else that changes owner': {
        'a.py': [
          '  for x in xs:\n      if x:\n          break',
          '-     else:\n+ else:',
          '-?        miss()\n+?    miss()',
        ],
      },
      'a Python tuple of one': { 'a.py': ['- names = (first)', '+ names = (first,)'] },
      'a Python string': { 'a.py': ['  query = """', '- select 1', '+   select 1', '  """'] },
      'a template string': { 'a.ts': ['  const page = `', '- <pre>a</pre>', '+   <pre>a</pre>', '  `;'] },
      'a regular expression': { 'a.js': ['- const gap = /a b/;', '+ const gap = /a  b/;'] },
      'a hole in an array': { 'a.js': ['- const row = [1,];', '+ const row = [1,,];'] },
      'operators that join': { 'a.js': ['- total = a + +b;', '+ total = a ++b;'] },
      'a line break before an increment': { 'a.js': ['- i++\n- j', '+ i\n+ ++j'] },
      'JSX text': { 'a.tsx': ['- const v = <p><b>a</b> <i>b</i></p>;', '+ const v = <p><b>a</b><i>b</i></p>;'] },
      'a Go raw string': { 'a.go': ['  package a\n  var s = `', '- key: 1', '+ \tkey: 1', '  `'] },
      'a Go directive': { 'a.go': ['  package a', '- //go:noinline', '+ // go:noinline', '  func F() {}'] },
      'a Rust tuple of one': { 'a.rs': ['  fn f() {', '-     let t = (one);', '+     let t = (one,);', '  }'] },
      'a Java text block': { 'A.java': ['  class A {\n    String s = """', '-     x\n+       x', '      """;\n  }'] },
      'a C macro that loses its parameter': { 'a.c': ['- #define TWICE(x) (x + x)', '+ #define TWICE (x) (x + x)'] },
      'a C character that becomes a string': { 'a.c': ["- int n = sizeof('a');", '+ int n = sizeof("a");'] },
      'a C# verbatim string': { 'A.cs': ['  class A {\n    string s = @"', '- y\n+   y', '  ";\n  }'] },
      'PHP quotes': { 'a.php': ['  <?php', "- echo '$name';", '+ echo "$name";'] },
      'Ruby quotes': { 'a.rb': ["- puts '#{name}'", '+ puts "#{name}"'] },
      'a Ruby argument': { 'a.rb': ['- limit - 1', '+ limit -1'] },
      'a Bash assignment': { 'a.sh': ['- mode=fast', '+ mode= fast'] },
      'a Bash path': { 'a.sh': ['- rm -r $root/cache', '+ rm -r $root /cache'] },
      'a Bash heredoc': { 'a.sh': ['  cat <<END', '- port: 1', '+   port: 1', '  END'] },
      'the end of a C macro': { 'a.c': ['- #define A 1\n- int b;', '+ #define A 1 int b;'] },
      'a line break before Ruby arguments': { 'a.rb': ['- run(a)', '+ run\n+ (a)'] },
      'a Ruby word list': { 'a.rb': ['- A = %w[a-b c]', '+ A = %w[a - b c]'] },
      'a Ruby heredoc': { 'a.rb': ['  A = <<END', '- a b', '+ a  b', '  END'] },
      'a PHP heredoc': { 'a.php': ['  <?php\n  $a = <<<END', '- a b', '+ a  b', '  END;'] },
      'a Rust string on several lines': { 'a.rs': ['  const S: &str = "a', '- b c', '+   b c', '  d";'] },
      'a Python f-string': { 'a.py': ['- s = f"{a=}"', '+ s = f"{a = }"'] },
      'Python statements that join': { 'a.py': ['- a = b\n- (c)', '+ a = b(c)'] },
      'a Python subscript that becomes a tuple': { 'a.py': ['- a = d[k]', '+ a = d[k,]'] },
      'a line break after async': { 'a.js': ['- async function f() {}', '+ async\n+ function f() {}'] },
      'a line break after return in Go': {
        'a.go': ['  package a\n  func F() (e error) {', '- \treturn g()', '+ \treturn\n+ \tg()', '  }'],
      },
      'a Bash test': { 'a.sh': ['- [ $a = b ]', '+ [ $a=b ]'] },
      'Bash commands that join': { 'a.sh': ['- echo a\n- rm b', '+ echo a rm b'] },
      'a C# interpolated string': {
        'A.cs': ['  class A {', '-   string s = $"{a} b";', '+   string s = $"{a}  b";', '  }'],
      },
      'a line break in JSX text': {
        'a.tsx': ['  const v = <p>', '-   <b>a</b> <i>b</i>', '+   <b>a</b>\n+   <i>b</i>', '  </p>;'],
      },
      'code that joins a comment': { 'a.ts': ['-?// then\n- verify();', '+ // then verify();'] },
    });
  });

  it('shows a statement that crosses a brace', async () => {
    const { shown } = await check('formatting', {
      'a.c': ['  void f() {\n    if (owner) {\n      lock();', '+     erase();', '    }', '-   erase();', '  }'],
      'b.ts': ['  for (const x of xs) {\n    add(x);', '-?  flush();', '  }', '+?flush();'],
    });
    assert.match(shown.join('\n'), /^\+(?:flush\(\);|\})$/m);
  });
});

describe('a blank line stays', () => {
  checkEach('blank', {
    'after a Go directive': { 'a.go': ['  package a\n  //go:embed a.txt', '+ ', '  var s string'] },
    'after a TypeScript directive': { 'a.ts': ['  // eslint-disable-next-line no-eval', '+ ', '  eval(code);'] },
    'in a C macro': { 'a.c': ['  #define CHECK(x) \\', '+ ', '    verify(x);'] },
    'in a continued Bash command': { 'a.sh': ['  purge \\', '- ', '    --all'] },
    'in a continued Ruby line': { 'a.rb': ['  total = base \\', '+ ', '    + tax'] },
  });
});

describe('a file with parse errors', () => {
  it('shows its changes, and the receipt says that less was folded', async () => {
    const { receipt } = await check('formatting', {
      'a.ts': ['  function f( {{ ]', '-   if (a) grant();', '+   if (!a) grant();', '  class = ;'],
      'b.py': ['  def f(:', '      if a:\n          one()', '-         two()', '+     two()', '  ))'],
      'c.go': ['  package a\n  func ( {', '  var s = `', '- a b', '+ a  b'],
    });
    const { detail } = receipt.validation.find(({ check, state }) => check === 'syntax' && state === 'unavailable');
    assert.match(detail, /parser found an error.*a\.ts, b\.py/);
  });
});
