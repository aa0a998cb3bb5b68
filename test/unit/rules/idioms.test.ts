// What a rule or a guard has to know about one language's ways.
import { span, times } from '../../support/text.ts';
import { added, assertAsDrawn, check, commitChange, filesOf, marksIn, removedFolded, same } from './sketch.ts';

const init = 'func init() {\n\tone(a)\n\ttwo(b)\n\tthree(c)\n\tfour(d)\n}';
const cBody = (sign) => `${sign}?  one(a);\n${sign}?  two(a);\n${sign}?  three(a);\n${sign}?}`;

const STAYS = {
  'the indentation of a continued shell word': { 'a.sh': ['  rm -rf /srv/app/\\', '- cache', '+   cache'] },
  "whitespace outside PHP's tags": {
    'a.php': ['- <?php', '+  <?php', '  declare(strict_types=1);'],
    'b.php': ['  <?php', '  run();', '- ?>', '+ ?> '],
  },
  "the indentation of a long string's end": {
    'A.cs': ['  var s = """', same(times(8, (n) => `    a${n}();`)), '-     """;', '+   """;'],
    'a.php': ['  <?php', '  $s = <<<T', same(times(8, (n) => `    a${n}();`)), '-     T;', '+   T;'],
    'a.rs': ['  const S: &str = "', same(times(8, (n) => `a${n}();`)), '- y";', '+   y";'],
  },
  "a scheduler's directives": {
    'job.sh': ['  #!/bin/bash', '  ', added(times(4, (n) => `#SBATCH --${'abcd'[n].repeat(n + 1)}`)), '  run'],
  },
  'a shell function that is now defined after its use': {
    'a.sh': [
      removedFolded('tidy() {\n  rm x\n  kill y\n}'),
      same(times(8, (n) => `tidy ${n}`)),
      added('tidy() {\n  rm x\n  kill y\n}'),
    ],
  },
  'a Java class from another package': {
    'A.java': ['- import java.sql.Date;', '+ import java.util.Date;', '  class A { Date due; }'],
  },
  'a Java method from another class': {
    'A.java': ['- import static a.Safe.run;', '+ import static a.Fast.run;', '  class A { int x = run(); }'],
  },
  'an import named only in a string': { 'a.py': ['+ import readline', '  a = 1', '+ label = "readline"'] },
  'spaces in a raw string or in markup': {
    'a.cpp': ['- auto s = R"(a" b)";', '+ auto s = R"(a"  b)";'],
    'a.rs': ['- const S: &str = r#"a" b"#;', '+ const S: &str = r#"a"  b"#;'],
    'a.php': ['  <pre>', '- a b', '+ a  b', '  </pre>'],
  },
  "Go's init, moved into a test file": {
    'a.go': ['  package a', removedFolded(init), '  var x = 1'],
    'b_test.go': ['  package a', '  var y = 1', added(init)],
  },
  'a function moved under #ifdef': {
    'a.c': [
      ['-~void check(int a) {', cBody('-'), same(times(8, (n) => `int f${n};`))],
      ['  #ifdef DEBUG', '  int d;', '+ void check(int a) {', cBody('+'), '  #endif'],
    ],
  },
  "another enumeration's value": {
    ...Object.fromEntries(times(3, (n) => [[`a${n}.ts`, ['-?log(Level.Admin);', '+?log(Level.Guest);']]])),
    'z.ts': ['- grant(user, Role.Admin);', '+ grant(user, Role.Guest);'],
  },
};

const PUT_BACK = {
  'a Java class from another package': {
    'A.java': ['-!import safe.Parser;', '+!import fast.Parser;', '  class A { Parser p; }'],
  },
  "a shell test's check": { 'test/a.sh': ['  test_a() {', '-!  [ "$status" -eq 0 ] || exit 1', '  }'] },
  "Ruby's block comment around code": { 'a.rb': ['+!=begin', '  authorize user', '+!=end'] },
};

describe("a language's idioms", () => {
  for (const [name, sketches] of Object.entries(STAYS)) it(`keep ${name}`, () => check('move', sketches));

  for (const [name, sketches] of Object.entries(PUT_BACK)) {
    it(`put back ${name}`, async () => {
      const read = commitChange(filesOf(sketches));
      const remove = marksIn(await read(), sketches).map(({ row }) => span(row.line));
      assertAsDrawn(await read({ plan: { remove } }), sketches);
    });
  }
});
