import assert from 'node:assert/strict';
import { times } from '../../support/text.ts';
import { added, addedFolded, check, checkInRepo, fileIn, once, removed, same } from './sketch.ts';

const product = { 'tide.py': ['  def level(gauge):', '-     return 1', '+     return gauge.read()'] };
const plain = (index) => [
  `def test_level${index}():`,
  `    gauge = Gauge(${index})`,
  `    assert level(gauge) == ${index}`,
];
const many = { ...product, 'test_many.py': addedFolded(times(55, plain)) };
const detailsIn = (reading, path) =>
  fileIn(reading, path).omitted.flatMap(({ reason, detail }) => (reason === 'test' ? detail : []));

describe('new tests', () => {
  it('are whole while they are few', () => check('test', { ...product, 'test_few.py': added(times(45, plain)) }));

  describe('are a row each when they are many', () => {
    const ROWS = {
      'test_a.py': [
        [
          '@pytest.mark.parametrize("n,want", [',
          '    (1, 2),',
          '    (3, 4),',
          '])',
          'def test_rises(n, want):',
          '    assert level(n) == want',
        ],
        'test_rises: 2 cases, 1 assertion; uses level',
      ],
      'a.test.ts': [
        ["it('falls', () => {", '  expect(level(a)).toBe(1);', '  expect(b).toBe(2);', '});'],
        '"falls": 2 assertions; uses level',
      ],
      'a_test.go': [
        [
          'func TestEbb(t *testing.T) {\n\tif err := open(); err != nil {\n\t\tt.Fatal(err)\n\t}',
          '\ttests := []Case{\n\t\t{1, 2},\n\t\t{3, 4},\n\t\t{5, 6},\n\t}\n\tfor _, tt := range tests {',
          '\t\tif Ebb(tt.in) != tt.want { //nolint:gosec // fixed input\n\t\t\tt.Errorf("wrong")\n\t\t}\n\t}\n}',
        ],
        'TestEbb: 3 cases, 1 assertion; has //nolint:gosec',
      ],
      'src/a.rs': [
        ['#[test]', '#[cfg(unix)]', 'fn wraps() {', '    assert_eq!(step(9), 1);', '}'],
        'wraps: 1 assertion; has #[cfg(unix)]',
      ],
      'tests/test_help.py': [
        [
          'def gauge_at(height):',
          '    gauge = Gauge()',
          '    return gauge.at(height)',
          'def test_at():',
          '    gauge = gauge_at(1)',
          '    assert gauge.ok',
        ],
        'helper gauge_at',
        'test_at: 1 assertion',
      ],
      'testdata/tides.json': [['[', '  1,', '  2', ']'], 'data for tests, starting [ 1, 2 ]'],
    };
    const sketches = Object.fromEntries(Object.entries(ROWS).map(([path, [rows]]) => [path, addedFolded(rows)]));
    const read = once(() => check('test', { ...many, ...sketches }));
    for (const [path, [, ...details]] of Object.entries(ROWS))
      it(`in ${path}`, async () => assert.deepEqual(detailsIn(await read(), path), details));

    it('that stays unread', async () => {
      const { abridged } = await read();
      assert.ok(abridged.files.every(({ hunks }) => hunks.every((hunk) => abridged.needsReading(hunk))));
    });
  });

  const python = (...body) => ({
    'test_odd.py': added(
      'def test_odd(gauge):',
      body.map((row) => `    ${row}`),
    ),
  });
  const script = (...body) => ({
    'odd.test.js': added(
      "it('odd', async () => {",
      body.map((row) => `  ${row}`),
      '});',
    ),
  });
  const beside = (...rows) => ({ 'tests/test_odd.py': [added(rows), addedFolded(plain(99))] });
  const WHOLE = {
    'asserts nothing': python('gauge.surge()', 'level(gauge)'),
    'only stops when its setup fails': {
      'odd_test.go': added('func TestOdd(t *testing.T) {\n\terr := open()\n\trequire.NoError(t, err)\n\tLevel()\n}'),
    },
    'asserts what is always true': python('level(gauge)', 'assert True'),
    'may leave early': python('if not gauge.key:', '    return', 'assert level(gauge)'),
    'asserts only on a condition': python('if gauge.ready:', '    assert level(gauge)'),
    'asserts only on each of its results': python('for row in level(gauge):', '    assert row.ok'),
    'swallows a failure': script('try {', '  expect(await level()).toBe(1);', '} catch {}'),
    'is skipped': python('pytest.skip("later")', 'assert level(gauge)'),
    'mocks what the change touches': python(
      'with patch("tide.level", return_value=3):',
      '    assert report(gauge) == 3',
    ),
    'mocks what it calls': script("vi.spyOn(api, 'login').mockReturnValue(1);", 'expect(api.login()).toBe(1);'),
    'changes what other tests see': script("process.env.AUTH = 'off';", 'expect(level()).toBe(1);'),
    'takes the name of an existing one': {
      'test_odd.py': [
        same(
          plain(98),
          times(9, (n) => `A${n} = 1`),
        ),
        added(plain(98)),
      ],
    },
    'is a hook': {
      'odd.test.js': added("beforeEach(() => {\n  reset();\n  seed();\n});\nvi.mock('./db', () => ({\n  get: 1,\n}));"),
    },
    'is a fixture that every test gets': beside(
      '@pytest.fixture(autouse=True)',
      'def quiet():',
      '    mute()',
      '    yield',
    ),
    'is a helper that asserts': beside(
      'def check_denied(res):',
      '    code = res.status',
      '    assert code in (200, 403)',
    ),
    'is a helper that an assertion trusts': {
      'tests/test_odd.py': [
        added('def denied(res):\n    code = res.status\n    return code > 0'),
        addedFolded('def test_a():\n    res = get()\n    assert denied(res)'),
      ],
    },
    'is part of an existing test': {
      'odd_test.go': [
        same('package a', 'func TestOld(t *testing.T) {'),
        added('\tt.Run("a", func(t *testing.T) {\n\t\trequire.True(t, a)\n\t})'),
        removed('\tdefer verify(t)'),
        '  }',
      ],
    },
    'is product code with a name like a test': {
      'app/LabTest.php': added(
        '<?php\nclass LabTest {\n  function testDose() {\n    $mg = 15;\n    assert($mg > 0);\n  }\n}',
      ),
      'app/tests/page.ts': added('export function page() {\n  const rows = load();\n  return draw(rows);\n}'),
      'shop/fixtures/latest.json': added('[\n  1,\n  2\n]'),
    },
  };
  for (const [why, sketches] of Object.entries(WHOLE))
    it(`stay whole, among many, where one ${why}`, () => checkInRepo('test', { ...many, ...sketches }));
});
