import assert from 'node:assert/strict';
import { times } from '../../support/text.ts';
import { check, checkEach, fileIn, same } from './sketch.ts';

describe('an import', () => {
  describe('folds when it only binds a name that the change starts or stops using', () => {
    checkEach('import', {
      TypeScript: { 'a.ts': ["+~import { slug } from './text';", '  let id = 1;', '+ id = slug(title);'] },
      TSX: { 'a.tsx': ["+~import Badge from './badge';", '  let n = 1;', '+ const view = <Badge count={n} />;'] },
      JavaScript: { 'a.js': ["-~import { pad } from 'strings';", '  let cell = 1;', '- cell = pad(cell);'] },
      Python: { 'a.py': ['+~from math import floor', '  size = 1', '+ size = floor(ratio)'] },
      Go: {
        'a.go': [
          ['  package a\n  import (\n  \t"fmt"', '+~\t"strings"', '  )'],
          ['  func F() {\n  \tfmt.Println()', '+ \tuse(strings.ToLower(s))', '  }'],
        ],
      },
      'or is only sorted, where order decides nothing': {
        'B.java': ['-~import b.Two;', '  import a.One;', '+~import b.Two;', '  class B { One a; Two b; }'],
      },
      Rust: { 'a.rs': ['+~use std::cmp::max;', '  fn f() {', '+     let top = max(a, b);', '  }'] },
      Java: { 'A.java': ['+~import java.time.Duration;', '  class A {', '+   Duration wait;', '  }'] },
      PHP: { 'a.php': ['  <?php', '+~use App\\Mailer;', '  $a = 1;', '+ $mail = new Mailer();'] },
    });
  });

  describe('stays', () => {
    checkEach('import', {
      'for its effect in JavaScript': { 'a.js': ["+ import './polyfill';", '  start();'] },
      'for its effect in Go': { 'a.go': ['  package a', '+ import _ "embed"', '  var a = 1'] },
      'for its effect in Ruby': { 'a.rb': ["+ require 'patches'", '  boot', '+ Patches.apply'] },
      'for its effect in Bash': { 'a.sh': ['+ source ./env.sh', '  deploy'] },
      'as a re-export in TypeScript': { 'a.ts': ["+ export { key } from './secrets';", '  let a;', '+ a = key;'] },
      'as a re-export in Rust': { 'a.rs': ['+ pub use inner::Pool;', '  fn f() {}', '+ fn g(p: Pool) {}'] },
      'as a wildcard in Python': { 'a.py': ['+ from shims import *', '  a = 1', '+ b = shims'] },
      'from another module in Python': {
        'a.py': ['- from secrets import choice', '+ from random import choice', '  a = 1', '+ pin = choice(digits)'],
      },
      'from another module in PHP': {
        'a.php': ['  <?php', '- use Safe\\Db;', '+ use Raw\\Db;', '  $a = 1;', '+ $db = new Db();'],
      },
      'from another header in C': { 'a.c': ['- #include "safe/alloc.h"', '+ #include "fast/alloc.h"', '  int a;'] },
      'as another alias in C#': {
        'A.cs': ['- using Hash = Crypto.Sha256;', '+ using Hash = Crypto.Md5;', '  class A {', '+   Hash h;', '  }'],
      },
      'when another export takes the same local name': {
        'a.ts': [
          "- import { strict as parse } from 'p';\n+ import { loose as parse } from 'p';",
          '  let a;\n+ parse(a);',
        ],
      },
      'when it shadows what unchanged code uses': {
        'a.py': ['+ from gzip import open', '  log = open(path)', '+ dump = open(other)'],
      },
      'when it becomes type-only': {
        'a.ts': ["- import { Svc } from './svc';", "+ import type { Svc } from './svc';", '  let s: Svc;'],
      },
      'when it moves under a condition': {
        'a.py': [
          '- from m import User',
          '  if TYPE_CHECKING:',
          '      import x',
          '+     from m import User',
          '  User()',
        ],
      },
      'from another trait in Rust': {
        'a.rs': ['- use a::ReadExt as _;', '+ use b::ReadExt as _;', '  fn f() { x.read(); }'],
      },
      'from another namespace in C#': {
        'A.cs': ['- using Safe.Crypto;', '+ using Fast.Crypto;', '  class A { Hash h; }'],
      },
      'when C headers change order': {
        'a.c': ['- #include "config.h"', '  #include <stdio.h>', '+ #include "config.h"'],
      },
      'when modules that run change order': {
        'a.js': [
          "- import { a } from './one';",
          "  import { b } from './two';",
          "+ import { a } from './one';",
          '  use(a, b);',
        ],
      },
      'when it would run before one that is there for its effect': {
        'a.js': ["+ import { app } from './app';", "  import './instrument';", '  let a;', '+ app.listen();'],
      },
      'when two that bind one name change order': {
        'A.java': ['- import a.Date;', '  import b.Date;', '+ import a.Date;', '  class A { Date d; }'],
      },
      'when nothing uses it': { 'a.py': ['+ import antigravity', '  a = 1'] },
    });
  });

  it('names the module in its place', async () => {
    const reading = await check('import', { 'a.py': ['+~from math import floor', '  a = 1', '+ a = floor(b)'] });
    assert.match(fileIn(reading, 'a.py').omitted[0].detail, /math/);
  });

  it('stays when it shadows a name that is used far from the change', async () => {
    const filler = same(times(12, (index) => `limit${index} = ${index}`));
    const sketch = ['+?from gzip import open', '  a = 1', '+ dump = open(other)', filler, '  log = open(path)'];
    assert.ok((await check('import', { 'a.py': sketch })).shown.includes('+from gzip import open'));
  });
});
