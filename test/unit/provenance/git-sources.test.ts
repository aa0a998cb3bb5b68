import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { gatherTrace } from '../../../src/features/provenance/trace/gather.ts';
import { findSources } from '../../../src/features/provenance/trace/sources.ts';
import {
  CART,
  described,
  discounted,
  discountedShop,
  discounting,
  HOUR,
  lines,
  opened,
  shop,
  storeInRef,
} from '../../support/tracing.ts';
import { claudeCode, START } from '../../support/transcripts.ts';

const [HEX, ULID] = ['a1b2c3d4e5f6', '01JQ8ZK3M4N5P6Q7R8S9T0VWXY'];
const BRANCH = 'entire/checkpoints/v1';
const naming = (id) => `Apply coupons\n\nEntire-Checkpoint: ${id}`;
const producers = (trace) =>
  trace.having('produced').map((edge) => `${edge.from.id} ${edge.assertion} ${edge.confidence} ${edge.resolver.name}`);
const CHECKPOINTED = ['claude-code:session-1 declared explicit entire-checkpoint'];

describe('finding sources', () => {
  it('asks git three questions when there is nothing', async () => {
    const { capture, host } = await opened(discountedShop('Add\n\nCo-authored-by: Claude Example <c@example.invalid>'));
    const calls = [];
    const sources = structuredClone(await findSources(capture, {}, { ...host, log: (line) => calls.push(line) }));
    assert.deepEqual(
      [sources.isEmpty, sources.hasAgentCommits, sources.commits.length, calls.length],
      [true, false, 1, 3],
    );
  });

  it("knows an agent's trailer inside a squash", async () => {
    const { capture, host } = await opened(
      discountedShop('Squash\n\n    Co-Authored-By: Claude <noreply@anthropic.com>\n\nMore'),
    );
    const { isEmpty, hasAgentCommits } = await findSources(capture, {}, host);
    assert.deepEqual([isEmpty, hasAgentCommits], [true, true]);
  });
});

describe('Entire checkpoints', () => {
  it("are read from a remote's branch, where one unreadable transcript is only a note", async () => {
    const repo = discountedShop(naming(HEX));
    storeInRef(repo, `refs/remotes/origin/${BRANCH}`, {
      'a1/b2c3d4e5f6/0/full.jsonl': String(discounting()),
      'a1/b2c3d4e5f6/1/full.jsonl': 'nonsense\n',
      'a1/b2c3d4e5f6/1/metadata.json': '{"session_id":"other","agent":"Some Agent"}',
    });
    const trace = await (await opened(repo)).trace();
    assert.deepEqual(producers(trace), [...CHECKPOINTED, 'some-agent:other declared explicit entire-checkpoint']);
    assert.deepEqual([trace.prompts, trace.codes], [[['Apply coupons']], ['transcript_unreadable']]);
    assert.equal(
      trace.having('wrote')[0].sources[0].source,
      `refs/remotes/origin/${BRANCH}:a1/b2c3d4e5f6/0/full.jsonl`,
    );
  });

  it('are read from a ref of their own, in chunks, and say how to fetch one that is absent', async () => {
    const repo = discountedShop(`Squash\n\n    Entire-Checkpoint: ${ULID}\n\n    Entire-Checkpoint: ${HEX}\n\nThe end`);
    const records = String(discounting()).split('\n');
    const chunks = { '0/full.jsonl': records.slice(0, 3).join('\n'), '0/full.jsonl.001': records.slice(3).join('\n') };
    storeInRef(repo, `refs/entire/checkpoints/XY/${ULID}`, chunks);
    const trace = await (await opened(repo)).trace();
    assert.deepEqual(
      [producers(trace), trace.coverage.linkedLines, trace.codes],
      [CHECKPOINTED, 2, ['checkpoint_absent']],
    );
    assert.match(trace.notes[0].message, /a1b2c3d4e5f6\. Run "git fetch origin entire/);
  });

  it('are fetched into a partial clone only when that can be announced, and a cancel stops it all', async () => {
    const origin = discountedShop(naming(HEX));
    storeInRef(origin, `refs/heads/${BRANCH}`, { 'a1/b2c3d4e5f6/0/full.jsonl': String(discounting()) });
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const { capture, diff, host, trace } = await opened(origin.clone('--filter=blob:none'), 'HEAD~0');
    assert.deepEqual((await trace()).codes, ['transcript_absent']);

    const sources = await findSources(capture, {}, host);
    let announced = 0;
    const fetched = described(await gatherTrace(sources, diff, { ...host, onFetch: () => announced++ }), diff);
    assert.deepEqual([announced, fetched.coverage.linkedLines, fetched.codes], [1, 2, []]);

    const cancel = new AbortController();
    const log = (line) => line.includes('ls-tree') && cancel.abort();
    await assert.rejects(gatherTrace(sources, diff, { ...host, log, signal: cancel.signal }), { name: 'AbortError' });
  });
});

describe('git-ai notes', () => {
  const key = `s_${createHash('sha256').update('claude:session-1').digest('hex').slice(0, 14)}`;
  const note = (...entries) =>
    `${lines(...entries, '---')}${JSON.stringify({ schema_version: 'authorship/3.0.0', prompts: {} })}`;

  it('declare lines, which are carried through later commits, and tell nothing of tests or reads', async () => {
    const repo = shop({ 'my cart.ts': CART });
    repo.commit({ 'my cart.ts': discounted });
    repo.git(
      'notes',
      '--ref=ai',
      'add',
      '-m',
      note('"my cart.ts"', `  ${key}::t_0123456789abcd 3`, '  h_0123456789abcd 4'),
    );
    repo.commit({ 'my cart.ts': `// Totals, with coupons\n${discounted}` });
    repo.git('notes', '--ref=ai', 'add', '-m', 'Not authorship');
    const change = await opened(repo);
    const trace = await change.trace();
    assert.deepEqual(trace.having('wrote').map(trace.textOf), [['+  const discount = couponRate(items);']]);
    assert.deepEqual([trace.wrote, trace.facts, trace.codes], [['declared explicit'], [], ['authorship_unreadable']]);
    assert.deepEqual(trace.coverage, { addedLines: 3, linkedLines: 1 });
    assert.deepEqual(producers(await change.trace(claudeCode().prompt('Hello'))), [
      'claude-code:session-1 declared explicit git-ai-note',
    ]);
  });
});

describe('sessions and commits', () => {
  it('are joined by the strongest ground that there is', async () => {
    const repo = discountedShop('Add\n\nHarness-Session: named');
    const committedAt = Number(repo.git('log', '-1', '--format=%ct')) * 1000;
    const session = (id, options?) => claudeCode({ id, start: committedAt - HOUR / 2, ...options }).prompt(id);
    const touching = (id) => session(id).edit('src/cart.ts', 'a\n', 'b\n');
    const trace = await (
      await opened(repo)
    ).trace(
      session('named'),
      session('made-it').commit(repo.head),
      touching('during').bash('git commit -qam Add', { at: committedAt }),
      session('only-during').bash('git commit -qam Add', { at: committedAt }),
      discounting({ id: 'wrote-it', start: START - 9 * HOUR }),
      touching('same-file'),
      session('same-folder', { cwd: repo.folder }).grep('x'),
      session('same-time').grep('x'),
      session('long-ago', { start: START - HOUR }).grep('x'),
    );
    assert.deepEqual(
      producers(trace)
        .map((each) => each.replace('claude-code:', ''))
        .sort(),
      [
        'during observed high commit-call',
        'made-it observed high commit-call',
        'named declared explicit commit-trailer',
        'only-during candidate high commit-call',
        'same-file candidate high session-window',
        'same-folder candidate medium session-window',
        'same-time candidate low session-window',
        'wrote-it observed high edit-content',
      ],
    );
  });
});

describe('intents', () => {
  it('come from messages, the branch and prompts, and a pull request is none', async () => {
    const repo = discountedShop(
      'Coupons in UTF-8 (#40)\n\nFixes #12 and SHOP-7, as docs/specs/coupons.md says. See README.md.',
    );
    repo.git('branch', '-m', 'fix/31-coupons');
    const trace = await (
      await opened(repo)
    ).trace(discounting().prompt('Do #2 next, then https://forge.example/acme/shop/issues/9'));
    assert.deepEqual(
      trace.having('scopes').map(({ from, to, assertion }) => `${from.id} ${to.kind} ${assertion}`),
      [
        '#12 commit declared',
        'SHOP-7 commit declared',
        'docs/specs/coupons.md commit declared',
        '#31 commit candidate',
        'acme/shop#9 turn declared',
        '#2 turn candidate',
      ],
    );
    assert.deepEqual(
      trace.having('included-in').map(({ to }) => to.id),
      ['#40'],
    );
  });
});
