import assert from 'node:assert/strict';
import { abridgeCommand } from '../../support/command.ts';
import { scratchFile } from '../../support/scratch.ts';
import { CART, discounted, discountedShop } from '../../support/tracing.ts';
import { claudeCode } from '../../support/transcripts.ts';

describe('abridge trace', () => {
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  let repo, file;
  const trace = (...args) => abridgeCommand(['trace', 'topic', '--transcript', file, ...args], { cwd: repo.folder });
  before(() => {
    repo = discountedShop();
    const session = claudeCode().prompt(`Apply \x1b[31mcoupons with ${secret}`).edit('src/cart.ts', CART, discounted);
    file = scratchFile('session.jsonl', String(session));
  });

  it('prints the whole graph, and then an inert account with a decision', () => {
    const { status, stdout, json } = trace('--json');
    assert.deepEqual([status, json.schema, json.coverage], [0, 'abridge.trace/1', { addedLines: 2, linkedLines: 2 }]);
    const shape = json.edges.map(({ from, relation, to }) => `${from.kind} ${relation} ${to.kind}`);
    assert.deepEqual(shape, [
      'action wrote hunk',
      'session produced commit',
      'commit changes file',
      'session contains turn',
      'turn invokes action',
      'action touches file',
      'file contains hunk',
    ]);
    const known = new Set(json.entities.map(({ kind, id }) => kind + id));
    assert.ok(json.edges.every(({ from, to }) => known.has(from.kind + from.id) && known.has(to.kind + to.id)));
    assert.ok(!stdout.includes(secret));

    const text = trace('--accept', json.edges[0].id.slice(0, 8), '--note', 'Seen').stdout;
    assert.match(
      text,
      /^> Apply .*coupons.*\n.*src\/cart\.ts:3\n {4}! no test run[^]*observed, high: Edit by claude-code, 2 lines; accepted; note: Seen$/m,
    );
    assert.ok(!text.includes('\x1b') && !text.includes(secret));
  });

  it('refuses a link that the change lacks, and results with no commit', () => {
    assert.equal(trace('--reject', 'e:000000').status, 2);
    const { status, json } = trace('--attach', scratchFile('junit.xml', '<testsuite/>'), '--json');
    assert.deepEqual([status, json.faults], [2, ['commit']]);
  });
});
