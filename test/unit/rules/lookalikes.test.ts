// Real changes that look like noise to one rule or another.
import assert from 'node:assert/strict';
import { readChange, readPatch, readRepo } from '../../support/reading.ts';
import { Repo } from '../../support/repository.ts';
import { text, times } from '../../support/text.ts';

const edited = (before, from, to) => [before, before.replaceAll(from, to)];
const steps = times(8, (n) => `step${n}()`);
const methods = (prefix) => times(4, (n) => [`  def ${prefix}${n}`, `    render ${prefix}(${n})`, '  end', '']);
const method = ['  def purge', ...times(5, (n) => `    Table${n}.delete_all`), '  end', ''];
const route = (path, name, size) => [
  `@app.get("${path}")`,
  `def ${name}():`,
  ...times(size, (n) => `    ${name}${n}()`),
  '',
];
const fetcher = ['def fetch(url):', ...times(5, (n) => `    prepare${n}(url)`), '    return get(url, verify=VERIFY)'];
const init = ['func init() {', ...times(5, (n) => `\tregister${n}()`), '}'];
const withdrawal = (name, ...check) => [
  `def ${name}(user):`,
  ...times(3, (n) => `    load${n}(user)`),
  ...check,
  ...times(3, (n) => `    save${n}(user)`),
];
const letters = [...'abcdefghijklmnopqrstuvwx'];

/** A name, the files before and after, and text that a shown line must hold. */
const CASES = [
  [
    'product code with a name like a test',
    {
      'pod_spec.go': [null, text('package k8s', 'func Harden(p *Pod) {', '\tp.Root = true', '\tp.User = 0', '}')],
      'src/spec/auth.ts': [null, text('function can(user) {', '  log(user);', '  return user.guest;', '}')],
      'src/main/AbTest.java': [null, text('class AbTest {', '  int price(int p) {', '    return p * 90;', '  }', '}')],
    },
    ['p.Root = true', 'user.guest', 'p * 90'],
  ],
  [
    'one value set under different keys',
    {
      'a.yml': edited(text(['cache', 'auth', 'tls'].flatMap((key) => [`${key}:`, '  on: true'])), 'true', 'false'),
      'a.toml': edited(text(['cache', 'auth', 'tls'].flatMap((key) => [`[${key}]`, 'on = true'])), 'true', 'false'),
    },
    'everything',
  ],
  [
    'the same bump of another package',
    Object.fromEntries(
      ['x.example/net', 'x.example/net', 'y.example/jwt'].map((name, n) => [
        `m${n}/go.mod`,
        edited(text('require (', `\t${name} v0.53.0`, ')'), '53', '54'),
      ]),
    ),
    ['jwt v0.54.0'],
  ],
  [
    'two calls of another function',
    {
      'a.py': edited(text('def seen(xs):', '    return all(x.seen for x in xs)'), 'all(', 'any('),
      'b.py': edited(text('def may(u, ps):', '    return all(u.has(p) for p in ps)'), 'all(', 'any('),
    },
    'everything',
  ],
  [
    'a name swapped for one that was already in use',
    Object.fromEntries(
      ['bill', 'ship', 'mail'].map((name) => [
        `${name}.ts`,
        edited(text(`log(ownerId);`, `${name}(userId);`), 'userId', 'ownerId'),
      ]),
    ),
    'everything',
  ],
  [
    'a check lost while a function is moved and renamed',
    {
      'a.py': [text('A = 1', withdrawal('take', '    if not user.owner:', '        raise Forbidden()')), text('A = 1')],
      'b.py': [text('B = 1'), text('B = 1', withdrawal('take_funds'))],
    },
    ['raise Forbidden()'],
  ],
  [
    'a value whose call runs at another time',
    {
      'a.ts': [text('const auth = use(check);', steps), text(steps, 'const auth = use(check);')],
      'a.py': [text(steps, 'DEBUG = getenv("D")'), text('DEBUG = getenv("D")', steps)],
    },
    'everything',
  ],
  [
    'a declaration that moves into other conditions',
    {
      'c.rb': [
        text('class C', methods('a'), '  private', '', methods('p'), method, '  def z; end', 'end'),
        text('class C', method, methods('a'), '  private', '', methods('p'), '  def z; end', 'end'),
      ],
      'r.py': [
        text(route('/me', 'me', 6), route('/{id}', 'one', 12), 'x = 1'),
        text(route('/{id}', 'one', 12), route('/me', 'me', 6), 'x = 1'),
      ],
      'prod.py': [text('VERIFY = True', steps, fetcher), text('VERIFY = True', steps)],
      'dev.py': [text('VERIFY = False', steps), text('VERIFY = False', steps, fetcher)],
      'a.go': [text('package s', init), text('package s')],
      'b.go': [text('//go:build debug', 'package s'), text('//go:build debug', 'package s', init)],
    },
    ['def purge', '@app.get("/me")', 'verify=VERIFY', 'func init()'],
  ],
  [
    'an import that runs at another time, or in another form',
    {
      'a.py': [text('load()', 'from s import DB', 'use(DB)'), text('from s import DB', 'load()', 'use(DB)')],
      'b.py': [
        text('if TYPE_CHECKING:', '    import a', 'def f():', '    from m import M', '    return M()'),
        text('if TYPE_CHECKING:', '    import a', '    from m import M', 'def f():', '    return M()'),
      ],
      'c.ts': [
        text("import { U } from './u';", "import * as cfg from './cfg';", 'use(U, cfg);'),
        text("import type { U } from './u';", "import cfg from './cfg';", 'use(U, cfg);'),
      ],
    },
    'everything',
  ],
  [
    'a generator, and a folder that is only called vendor',
    {
      'gen.go': edited(
        text('package main', 'const t = `', '// Code generated by gen. DO NOT EDIT.', '`', 'var m = 600'),
        '600',
        '777',
      ),
      'vendor/views.py': edited(text('def pay(r):', '    return mine(r)'), 'mine', 'everyones'),
    },
    'everything',
  ],
  [
    'one value in a long table',
    {
      'allow.ts': [
        null,
        text(
          'const A = {',
          letters.map((key, n) => `  service_${key}: '${n === 17 ? 0 : 10}.0.${n}.0/24',`),
          '};',
        ),
      ],
      'policy.yml': [
        null,
        text(
          'actions:',
          letters.map((key) => `  - "${key === 'p' ? 'iam:Create' : 'logs:Describe'}${key}"`),
        ),
      ],
    },
    ["'0.0.17.0/24'", 'iam:Create'],
  ],
  [
    'what a test proves',
    {
      'a.test.ts': [
        text("it('rejects', () => {", '  user.banned = true;', '  expect(check(user)).toBe(false);', '});'),
        text(
          "vi.mock('./a', () => ({",
          '  check: () => false,',
          '}));',
          "it('rejects', () => {",
          '  expect(check(user)).toBe(false);',
          '});',
        ),
      ],
      'tests/test_a.py': [
        null,
        text(
          ['@pytest.fixture(autouse=True)', 'def env(patch):', '    patch(auth, "verify")', '    yield', ''],
          [
            'def test_new():',
            '    user.role = Role.ADMIN',
            '    token = expired_token()',
            '    assert get(user) == 200',
          ],
        ),
      ],
      'a_test.go': [
        text('package a', 'func TestA(t *testing.T) {', '\tm.EXPECT().Save()', '\trun(m)', '}'),
        text(
          'package a',
          'func TestA(t *testing.T) {',
          '\trun(m)',
          '}',
          'func TestMain(m *testing.M) {',
          '\tsetup()',
          '}',
        ),
      ],
    },
    'everything',
  ],
  [
    'code in a comment',
    {
      'c.go': [
        null,
        text('package c', '/*', 'void run(char *s) {', '  char b[8];', '  strcpy(b, s);', '}', '*/', 'import "C"'),
      ],
      's.py': [null, text('# /// script', '# dependencies = [', '#   "reqeusts",', '#   "rich",', '# ]', '# ///')],
      'A.php': [
        null,
        text(
          '<?php',
          '/**',
          ' * Deletes.',
          ' *',
          ' * @IsGranted("PUBLIC")',
          ' * @return void',
          ' */',
          'function del() {}',
        ),
      ],
    },
    ['strcpy', 'reqeusts', 'IsGranted'],
  ],
  [
    'lines shared out between branches, and a tuple of one',
    {
      'w.py': [
        text('def f():', '    a()', '    b()', '    c()', '    commit()'),
        text('def f():', '    if dry:', '        a()', '        b()', '    else:', '        c()', '        commit()'),
      ],
      'y.py': edited(text('def f():', '    print(1)', '    (a,) = h()'), 'a,', 'a'),
    },
    ['a()', 'b()', 'c()', 'commit()', '(a) = h()', '(a,) = h()'],
  ],
  [
    'a deleted value that was made by calls',
    { 'a.ts': [text('go();', 'const s = app', '  .use(helmet())', '  .use(csrf())', '  .listen(80);'), text('go();')] },
    'everything',
  ],
];

const hiddenCode = (reading) => reading.hidden().filter((row) => row.trim().length > 1);

describe('a change that looks like noise', () => {
  for (const [name, files, shown] of CASES) {
    it(`stays: ${name}`, async () => {
      const reading = await readChange(files);
      if (shown === 'everything') return assert.deepEqual(hiddenCode(reading), []);
      const isHidden = (part) =>
        !reading.shown.some((row) => row.includes(part)) ||
        reading.hidden().some((row) => row.startsWith('+') && row.includes(part));
      assert.deepEqual(shown.filter(isHidden), []);
    });
  }

  it('stays when a patch may lie inside a string or markup', async () => {
    const script = text('const s = `', steps, 'rm -rf /tmp/build', 'name = "$USER"', steps, '`;');
    const repo = Repo.withBranch({
      'a.ts': [script, script.replace('/tmp', '/ tmp').replaceAll('"', "'")],
      'b.tsx': edited(text('const a = (', '  <p>', '    Hello, world', '  </p>', ');'), ', ', ','),
    });
    assert.deepEqual((await readPatch(`${repo.git('diff', 'main', 'topic')}\n`)).hidden(), []);
  });

  it('stays when a plan removes everything', async () => {
    const repo = Repo.withBranch({
      'a_spec.rb': [text("it 'x' do", 'end', 'it { is_expected.to be_valid }'), text("it 'x', :skip do", 'end')],
      'a_test.go': edited(
        text('func TestA(t *testing.T) {', '\ts.Equal(1, f())', '\tx()', '\tExpect(g()).To(Equal(1))', '}'),
        '1',
        '2',
      ),
      'q.py': [
        text('def f(u):', '    check(u)  # needed', '    a()', '    guard(u)'),
        text('def f(u):', '    # check(u)', '    a()', '    pass  # guard(u)'),
      ],
      'r.rs': [text('#[test]', 'fn t() {}'), text('fn t() {}')],
      'tests/test_a.py': edited(text('def test_a():', '    expected = 5', '    assert f() == expected'), '5', '6'),
      'a.kt': edited(text('import a.secure.Random'), 'secure', 'util'),
    });
    const { length } = (await readRepo(repo)).abridged.diff.lines;
    const plan = { remove: [{ start_line: 1, end_line: length }] };
    assert.deepEqual((await readRepo(repo, { kind: 'branch' }, { plan })).hidden(), []);
  });
});

describe('noise that is told in words', () => {
  it('is a change of line ends', async () => {
    const { abridged } = await readChange({ 'a.ts': edited(text('a();', 'b();'), '\n', '\r\n') });
    assert.equal(abridged.omissions[0].detail, 'line ends become CRLF');
  });

  it('is a lockfile entry added after one that is untouched', async () => {
    const entry = (name) => ['[[package]]', `name = "${name}"`, 'version = "1.0.0"'];
    const { abridged } = await readChange({ 'Cargo.lock': [text(entry('a')), text(entry('a'), '', entry('b'))] });
    assert.equal(abridged.omissions[0].detail, '1 added (b 1.0.0)');
  });
});
