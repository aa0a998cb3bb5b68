import assert from 'node:assert/strict';
import fc from 'fast-check';
import { usedFirst, Uses } from '../../src/core/fold/order/graph.ts';
import { namesakeFinder } from '../../src/core/fold/order/order.ts';
import { readPatch } from '../support/reading.ts';
import { commitChange, patchOf } from './rules/sketch.ts';

const orderOf = ({ folds, paths }) => folds.order.map((index) => paths[index]);
const section = (path, line) => `--- a/${path}\n+++ b/${path}\n@@ -5,0 +6 @@\n+${line}\n`;

/** The files are listed in the order expected, which must hold for the repository and for its bare patch. */
async function check(files) {
  const change = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, [null, `${text}\n`]]));
  const reading = await commitChange(change)();
  assert.deepEqual(orderOf(reading), Object.keys(files));
  assert.deepEqual(orderOf(await readPatch(patchOf(reading))), Object.keys(files));
}

describe('reading order', () => {
  it('goes from schemas through code with its tests to configuration and docs', () =>
    check({
      'db/migrations/2_carts.sql': 'create table carts ();',
      'db/migrations/10_totals.sql': 'alter table carts add total int;',
      'wire/cart.proto': 'message Line {}',
      'src/types.ts': 'export interface Money {}',
      'src/price.ts': 'export const price = 1;',
      'test/price.test.ts': "it('costs', () => {});",
      'src/cart.ts': "import { price } from './price.js';\nexport const total = price;",
      'src/cart.test.ts': "it('adds', () => {});",
      'test/smoke.test.ts': "it('starts', () => {});",
      'package.json': '{}',
      'README.md': 'Shop',
    }));

  it('keeps files that use each other together, across folders', () =>
    check({
      'shop/z/tax.py': 'def rate():\n    return 1',
      'shop/a/bill.py': 'from ..z.tax import rate\nrate()',
      'shop/a/mail.py': 'from shop.a import bill\nbill.send()',
      'shop/m/other.py': 'x = 1',
    }));

  it('follows names within a package, and puts a test after what it uses', () =>
    check({
      'store/rows.go': 'package store\n\ntype Row struct{}',
      'store/wide_test.go': 'package store\n\nvar r Row',
      'store/find.go': 'package store\n\nfunc Find() Row { return Row{} }',
      'api/get.go': 'package api\n\nimport "example.com/shop/store"\n\nvar found = store.Find()',
    }));

  it('does not pair a test with a namesake in another package', () =>
    check({
      'mongo/logger.go': 'package mongo',
      'redis/client.go': 'package redis',
      'redis/logger_test.go': 'package redis',
    }));

  it('puts each header right before its source', () =>
    check({ 'include/a.h': 'int a();', 'src/a.c': 'int x;', 'include/b.h': 'int b();', 'src/b.c': 'int y;' }));

  it('reads names in a language that has no table', () =>
    check({
      'app/Wallet.kt': 'data class Wallet(val cents: Int)',
      'app/WalletTest.kt': 'val empty = 0',
      'app/Checkout.kt': 'fun pay(wallet: Wallet) = wallet',
    }));

  it('cuts a cycle, and keeps its users after it', () =>
    check({
      'd.ts': "import './b';",
      'c.ts': "import './d';",
      'b.ts': "import './c';",
      'a.ts': "import './b';",
    }));

  it('keeps two sections of one path in their order', async () => {
    const reading = await readPatch(section('b.md', 'one') + section('a.py', 'x = 1') + section('b.md', 'two'));
    assert.deepEqual(reading.folds.order, [1, 0, 2]);
  });

  it('bears a long chain, and many files of one name', () => {
    const paths = Array.from({ length: 20_000 }, (_, index) => `p${index}/index.ts`);
    const uses = new Uses();
    paths.slice(1).forEach((path, index) => uses.add(paths[index], path, 1));
    assert.deepEqual(usedFirst(paths, uses), paths.toReversed());
    const namesakesOf = namesakeFinder(paths, (path) => path);
    assert.deepEqual(
      paths.flatMap((path) => namesakesOf(path.replace('index', '__tests__/index.test'))),
      paths,
    );
  });

  it('is a permutation, and the same however the diff lists the files', async () => {
    const stem = fc.constantFrom('a', 'B', 'é', 'index', 'types', 'a2', 'a10');
    const path = fc
      .tuple(
        fc.constantFrom('', 'src/', 'src/x/', 'test/', 'docs/'),
        stem,
        fc.constantFrom('.ts', '.test.ts', '.d.ts', '.kt', '.proto', '.json', '.md'),
      )
      .map((parts) => parts.join(''));
    const line = stem.chain((name) =>
      fc.constantFrom(`import { x } from './${name}';`, `class ${name} {}`, `${name}()`),
    );
    const files = fc.uniqueArray(fc.tuple(path, line), { selector: ([each]) => each, minLength: 1, maxLength: 14 });
    const read = async (some) => orderOf(await readPatch(some.map((each) => section(...each)).join('')));
    await fc.assert(
      fc.asyncProperty(files, async (some) => {
        const order = await read(some);
        assert.deepEqual(order.toSorted(), some.map(([each]) => each).sort());
        assert.deepEqual(await read(some.toReversed()), order);
      }),
      { seed: 5, numRuns: 30 },
    );
  });
});
