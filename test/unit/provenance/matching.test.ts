import assert from 'node:assert/strict';
import { Repo } from '../../support/repository.ts';
import {
  CART,
  DISCOUNT,
  discounted,
  discountedShop,
  discounting,
  HOUR,
  lines,
  opened,
  patched,
  shop,
} from '../../support/tracing.ts';
import { claudeCode, START } from '../../support/transcripts.ts';

const CHECK = lines('\tif err != nil {', '\t\treturn nil, err', '\t}');
const FILLER = lines(...Array.from({ length: 9 }, (_, index) => `// filler ${index}`));

describe('matching edits to lines', () => {
  it('leads from a hunk to its edit and its prompt, and keeps no print', async () => {
    const trace = await (await opened(discountedShop())).trace(discounting());
    const [edge] = trace.having('wrote');
    assert.deepEqual([trace.wrote, trace.prompts], [['observed high'], [['Apply coupons']]]);
    assert.deepEqual(trace.textOf(edge), ['+  const discount = couponRate(items);', '+  sum -= sum * discount;']);
    assert.deepEqual([edge.basis, edge.sources[0].line], [['content-match', 'exact-path-overlap'], 4]);
    assert.deepEqual(trace.coverage, { addedLines: 2, linkedLines: 2 });
    assert.deepEqual(trace.sessions[0].actions[1].edits, [
      { path: 'src/cart.ts', kind: 'update', added: [], removed: [], kept: [] },
    ]);
    assert.ok(trace.edges.every(({ sources }) => sources.length > 0));
  });

  it('counts added lines of 8 or more characters, and says nothing of hunks without evidence', async () => {
    const trace = await (await patched('', lines('  1234567  ', '\t12345678', '', '😀😀😀😀'))).trace();
    assert.deepEqual([trace.coverage, trace.hunks], [{ addedLines: 1, linkedLines: 0 }, []]);
  });

  it('survives a formatter and CRLF', async () => {
    const formatted = discounted.replace('sum * discount', 'sum*discount').replaceAll('\n', '\r\n');
    assert.equal(
      (await (await patched(CART.replaceAll('\n', '\r\n'), formatted)).trace(discounting())).coverage.linkedLines,
      2,
    );
  });

  it('links nothing to a failed edit', async () => {
    const failed = claudeCode().prompt('Try').edit('src/cart.ts', CART, discounted, { error: 'No match' });
    const trace = await (await patched(CART, discounted)).trace(failed);
    assert.deepEqual([trace.wrote, trace.facts], [[], ['no recorded edit made these lines']]);
  });

  it("makes a shared path, or a stranger's commonplace lines, only a candidate", async () => {
    const [before, after] = [
      lines('func load() {', '}'),
      lines('func load() {', '\tcart, err := fetchCart(id)') + CHECK + '}\n',
    ];
    const change = await patched(before, after, 'cart.go');
    for (const text of [CHECK, `\trate, err := taxRate()\n${CHECK}`, 'const unrelated = 12\n']) {
      const trace = await change.trace(
        claudeCode().prompt('Other').edit('cart.go', 'func tax() {\n', `func tax() {\n${text}`),
      );
      assert.deepEqual([trace.wrote, trace.prompts, trace.coverage.linkedLines], [['candidate low'], [[]], 0]);
    }
  });

  it('links a lone import only for a session that wrote something distinctive too', async () => {
    const [head, imported] = [`// Cart\n${FILLER}`, "import { couponRate } from './coupons';\n"];
    const change = await patched(head + CART, imported + head + discounted);
    const importing = (session) => session.edit('src/cart.ts', '// Cart\n', `${imported}// Cart\n`);
    assert.deepEqual((await change.trace(importing(claudeCode().prompt('Other')))).wrote, [
      'candidate low',
      'candidate low',
    ]);
    assert.deepEqual((await change.trace(importing(discounting()))).wrote, ['observed medium', 'observed high']);
  });

  it('gives equal lines to the edit that they stand with, and no edit more than it wrote', async () => {
    const step = (name) => `\t${name}, err := fetch${name}(id)\n${CHECK}`;
    const session = claudeCode()
      .prompt('One')
      .edit('a.go', '', step('cart'))
      .prompt('Two')
      .edit('a.go', '', step('user'));
    const trace = await (await patched('', step('cart') + step('user') + step('byHand'), 'a.go')).trace(session);
    const added = (name) =>
      step(name)
        .trimEnd()
        .split('\n')
        .map((line) => `+${line}`);
    assert.deepEqual(trace.having('wrote').map(trace.textOf), [added('cart'), added('user')]);
    assert.ok(trace.facts.includes('no recorded edit made 3 of these lines'));
  });

  it('does not credit an edit with lines that it only repeated', async () => {
    const more = '  sum = roundToCents(sum);\n';
    const session = claudeCode()
      .prompt('Round')
      .edit('src/cart.ts', DISCOUNT, DISCOUNT + more);
    const trace = await (await patched(CART, discounted.replace(DISCOUNT, DISCOUNT + more))).trace(session);
    assert.deepEqual(trace.coverage, { addedLines: 3, linkedLines: 1 });
  });

  it('prefers the latest edit before the commit, and suspects one after it', async () => {
    const change = await opened(discountedShop());
    const again = (session, prompt, at) => session.prompt(prompt, { at }).edit('src/cart.ts', CART, discounted);
    const thrice = again(again(discounting(), 'Again', START + HOUR / 2), 'Too late', START + 5 * HOUR);
    assert.deepEqual((await change.trace(thrice)).prompts, [['Again']]);
    const late = await change.trace(discounting({ start: START + 5 * HOUR }));
    assert.deepEqual(late.wrote, ['observed low']);
    assert.match(late.having('wrote')[0].sources[1].fact, /was committed at .* before the edit/);
  });

  it('allows for an amended commit', async () => {
    const repo = shop();
    repo.commit({});
    repo.clock += 7200;
    repo.write({ 'src/cart.ts': discounted });
    repo.git('commit', '-qa', '--amend', '--no-edit');
    assert.deepEqual((await (await opened(repo)).trace(discounting({ start: START + 2 * HOUR }))).wrote, [
      'observed medium',
    ]);
  });

  it('links a hunk that only deletes', async () => {
    const session = claudeCode().prompt('No coupons').edit('src/cart.ts', discounted, CART);
    const trace = await (await patched(discounted, CART)).trace(session);
    assert.deepEqual([trace.prompts, trace.coverage], [[['No coupons']], { addedLines: 0, linkedLines: 0 }]);
  });

  it('follows renames, those that git never saw too', async () => {
    const repo = discountedShop();
    const tax = lines(
      'export const standardRate = 0.2;',
      'export const reducedRate = 0.05;',
      'export const zeroRate = 0;',
    );
    repo.commit({ 'src/cart.ts': null, 'lib/basket.ts': discounted, 'lib/tax.ts': tax });
    const trace = await (await opened(repo)).trace(discounting().write('src/vat.ts', tax));
    assert.deepEqual(trace.coverage, { addedLines: 5, linkedLines: 5 });
  });

  it('links a file that was written whole, where its earlier text is not recorded', async () => {
    const rest = lines(...Array.from({ length: 60 }, (_, index) => `export const rate${index} = ${index};`));
    const session = claudeCode().call('Write', { file_path: '/home/dev/shop/src/cart.ts', content: discounted + rest });
    assert.equal((await (await patched(CART + rest, discounted + rest)).trace(session)).coverage.linkedLines, 2);
  });

  for (const [where, cwd, file] of [
    ['on Windows', 'C:\\Users\\dev\\shop', 'c:\\Users\\dev\\shop\\src\\cart.ts'],
    ['in a subfolder', '/srv/shop/src', '/srv/shop/src/cart.ts'],
    ['in a worktree that is gone', '/srv/shop', '/srv/shop/.worktrees/coupons/src/cart.ts'],
  ]) {
    it(`finds the repository's root ${where}`, async () => {
      const session = claudeCode({ cwd })
        .prompt('Go')
        .call('Edit', { file_path: file, old_string: CART, new_string: discounted });
      const trace = await (await patched(CART, discounted)).trace(session);
      assert.deepEqual([trace.coverage.linkedLines, trace.sessions[0].actions[0].edits[0].path], [2, 'src/cart.ts']);
    });
  }

  it('does not take a namesake in another folder for the file', async () => {
    const session = claudeCode().prompt('Docs').edit('docs/README.md', 'old\n', 'Something else entirely\n');
    assert.deepEqual((await (await patched('a\n', 'How to install it\n', 'README.md')).trace(session)).wrote, []);
  });

  it('traces uncommitted work, a merge and a root commit', async () => {
    const repo = shop();
    repo.write({ 'src/cart.ts': discounted });
    const linked = async (at, selection, session = discounting()) =>
      (await (await opened(at, selection)).trace(session)).coverage.linkedLines;
    assert.equal(await linked(repo, { kind: 'worktree' }), 2);
    repo.commit({});
    repo.git('checkout', '-q', 'main');
    repo.git('merge', '-q', '--no-ff', '-m', 'Merge', 'topic');
    assert.equal(await linked(repo, 'HEAD~0'), 2);
    assert.equal(await linked(Repo.init({ 'a.ts': CART }), 'HEAD~0', claudeCode({ start: 0 }).write('a.ts', CART)), 3);
  });
});
