import assert from 'node:assert/strict';
import { measureRun } from '../../../src/features/provenance/view/runs.ts';
import { CART, discounted, discountedShop, discounting, HOUR, opened, patched } from '../../support/tracing.ts';
import { claudeCode, START } from '../../support/transcripts.ts';

const UNTESTED = 'no test run recorded after this edit';
const FAILED = 'last test run failed';
const UNPROVEN = 'last test run was piped or backgrounded, which proves nothing';
const UNKNOWN = 'last test run has no known result';
const UNREAD = 'no recorded read of this file';

const pass = (session) => session.bash('npm test');
const fail = (session) => session.bash('npm test', { exitCode: 1 });
const elsewhere = (session) => session.edit('src/other.ts', 'a\n', 'b\n');
const editing = (session) => pass(session.edit('src/cart.ts', CART, discounted));

describe('the facts of a hunk', () => {
  let change;
  before(async () => (change = await patched(CART, discounted)));

  for (const [when, session, expected] of [
    ['nothing ran', discounting(), [UNTESTED]],
    ['tests ran only before', pass(claudeCode()).read('src/cart.ts').edit('src/cart.ts', CART, discounted), [UNTESTED]],
    ['tests passed in the end', pass(fail(discounting())), []],
    ['tests failed in the end', fail(pass(discounting())), [FAILED]],
    ['tests were piped', discounting().bash('npm test | tail'), [UNPROVEN]],
    ['tests were backgrounded', discounting().bash('npm test', { background: true }), [UNPROVEN]],
    ['a piped run followed a pass', pass(discounting()).bash('npm test | tail'), []],
    ['a run has no result', discounting().bash('npm test', { pending: true }), [UNKNOWN]],
    ['a failure was run again with its status hidden', fail(discounting()).bash('npm test || true'), [UNKNOWN]],
    ['tests ran in another project', discounting().bash('cd /tmp/try && npm test'), [UNTESTED]],
    ['an experiment failed elsewhere', pass(discounting()).bash('cd ../try && pytest', { exitCode: 1 }), []],
    ['tests ran in a subfolder', discounting().bash('cd src && npm test'), []],
    ['tests ran in the folder above', discounting().bash('cd .. && npm test'), []],
    ['later work broke the tests', fail(elsewhere(pass(discounting()))), []],
    ['only later work mended them', pass(elsewhere(fail(discounting()))), [FAILED]],
    ['a fix left no line', pass(elsewhere(fail(discounting())).edit('src/cart.ts', 'debugger;\n', '')), []],
    ['tests passed on another branch', pass(discounting().bash('git checkout main')), [UNTESTED]],
    ['the session came back', fail(discounting().bash('git switch main').bash('git switch -')), [FAILED]],
    ['it began a branch for the work', pass(discounting().bash('git checkout -b coupons')), []],
    ['it only restored a file', pass(discounting().bash('git checkout src/other.ts')), []],
    ['tests failed with the work stashed', fail(pass(discounting()).bash('git stash')).bash('git stash pop'), []],
    ['the file was not read', editing(claudeCode().read('src/other.ts')), [UNREAD]],
    ['the read failed', editing(claudeCode().read('src/cart.ts', '', { error: 'Denied' })), [UNREAD]],
    ['a shell read it', editing(claudeCode().bash('cat src/cart.ts', { output: CART })), []],
    ['the session created it', editing(claudeCode().write('src/cart.ts', CART)), []],
  ]) {
    it(`are right when ${when}`, async () => assert.deepEqual((await change.trace(session)).facts, expected));
  }

  it("agree with the session's measures on tests that ran elsewhere", async () => {
    const verificationAfter = async (command) =>
      measureRun((await change.trace(discounting().bash(command))).sessions[0]).verification;
    assert.deepEqual(
      [await verificationAfter('pytest'), await verificationAfter('cd /tmp && pytest')],
      ['passed', 'none'],
    );
  });

  it('leave out a failure that came with work after the commit', async () => {
    const session = pass(discounting()).prompt('Next', { at: START + 3 * HOUR });
    fail(session.edit('src/cart.ts', 'let sum = 0;', 'let sum = broken();'));
    assert.deepEqual((await (await opened(discountedShop())).trace(session)).facts, []);
  });

  it('count the tests of a session that is back on the branch', async () => {
    const session = fail(pass(discounting().bash('git checkout main')).bash('git checkout topic 2>&1'));
    assert.deepEqual((await (await opened(discountedShop())).trace(session)).facts, [FAILED]);
  });

  it('count the tests of a later session that worked on the same change', async () => {
    const rounded = `${discounted}export const roundToCents = Math.round;\n`;
    const second = claudeCode({ id: 'second', start: START + HOUR })
      .read('src/cart.ts')
      .edit('src/cart.ts', discounted, rounded);
    const trace = await (await patched(CART, rounded)).trace(discounting(), pass(second));
    assert.deepEqual(
      trace.having('wrote').map(({ facts }) => facts),
      [[], []],
    );
  });
});
