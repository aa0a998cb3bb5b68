import assert from 'node:assert/strict';
import { TraceLookup } from '../../../../src/features/provenance/lookup.ts';
import { buildDrawer, findRelatedKeys } from '../../../../src/features/provenance/view/drawer.ts';
import { toProvenanceSchema } from '../../../../src/features/provenance/view/messages.ts';
import { compareSessions, measureRun, writeContinuationPacket } from '../../../../src/features/provenance/view/runs.ts';
import { buildTimeline } from '../../../../src/features/provenance/view/timeline.ts';

const NOON = new Date(2026, 0, 5, 12).getTime();
const DAY = 86_400_000;
const origin = { source: 'run.jsonl', line: 1 };
const KINDS = {
  read: (path) => ({ family: 'inspect', reads: [{ path, inferred: false }] }),
  search: () => ({ family: 'inspect' }),
  edit: (path) => ({ family: 'change', edits: [{ path }] }),
  test: () => ({ family: 'verify', tests: 'passed' }),
};

/** A step is a prompt, or an action as [id, operation, subject, more]. */
function sessionOf(name, steps, more = {}) {
  const [turns, actions] = [[], []];
  let at = NOON;
  for (const step of steps) {
    at += step === 'tomorrow' ? DAY : 1000;
    if (typeof step === 'string') turns.push({ id: step, prompt: step, at, origin });
    if (typeof step === 'string') continue;
    const [id, operation, summary, own] = step;
    const common = { id, turn: turns.at(-1)?.id ?? null, at, tool: operation, operation, summary, result: '', origin };
    const defaults = { actor: 'primary-agent', outcome: 'success', reads: [], edits: [], inputHash: summary };
    actions.push({ ...common, ...defaults, ...KINDS[operation](summary), ...own });
  }
  const gaps = { unknownRecords: {}, unreadableLines: 0, halfWrittenEnd: false, callsWithoutResult: 0 };
  return {
    id: name,
    agent: 'pi',
    nativeId: name,
    turns,
    actions,
    tokens: null,
    gaps,
    sources: [],
    branches: [],
    ...more,
  };
}

const edge = (id, [fromKind, from], relation, [toKind, to], more = {}) => ({
  id,
  from: { kind: fromKind, id: from },
  relation,
  to: { kind: toKind, id: to },
  assertion: 'observed',
  basis: ['content-match'],
  confidence: 'high',
  resolver: { name: 'content', version: '1' },
  review: 'pending',
  note: null,
  sources: [{ ...origin, fact: 'It has the lines.' }],
  ...more,
});

const failed = { outcome: 'failed' };
const session = sessionOf('one', [
  'Add retries',
  ['r1', 'read', 'a.ts'],
  ['r2', 'read', 'b.ts'],
  ['e1', 'edit', 'a.ts'],
  ['t1', 'test', 'npm test', { ...failed, tests: 'failed' }],
  'tomorrow',
  ['e2', 'edit', 'b.ts'],
]);
const lookupWith = (wrote = {}) =>
  new TraceLookup({
    sessions: [session],
    entities: [{ kind: 'intent', id: '#7', label: 'Issue #7', at: null }],
    edges: [
      edge('w', ['action', 'e1'], 'wrote', ['hunk', 'h:5'], wrote),
      edge('s', ['intent', '#7'], 'scopes', ['turn', 'tomorrow']),
    ],
    hunks: [
      { hunk: 'h:5', path: 'a.ts', edges: ['w'], turns: ['Add retries'], facts: [{ text: 'last test run failed' }] },
    ],
    coverage: { addedLines: 1, linkedLines: 1 },
    notes: [],
  });
const timeline = (query, lookup = lookupWith()) =>
  buildTimeline(lookup, { zoom: 2, by: 'date', filter: 'everything', search: '', ...query });
const texts = (query, lookup) => timeline(query, lookup).rows.map(({ text }) => text);

describe('the timeline', () => {
  it('has four zoom levels, and at each a row that stands for any action', () => {
    assert.deepEqual(texts({ zoom: 0 }), ['2026-01-05', 'Pi one', '2026-01-06', 'Pi one']);
    assert.deepEqual(texts({ zoom: 1 }).slice(2, 6), [
      '“Add retries”',
      'Inspect: read a.ts',
      'Change: edit a.ts',
      'Verify: test npm test',
    ]);
    assert.deepEqual(
      [0, 1, 2, 3].map((zoom) => timeline({ zoom }).rowOf.get('action r2')),
      [1, 3, 4, 5],
    );
    assert.equal(timeline({ zoom: 3 }).rows[6].aside, 'run.jsonl:1');
  });

  it('is searched, filtered and arranged by intent', () => {
    const actions = (query, lookup) =>
      timeline(query, lookup).rows.flatMap(({ key }) => /^action (.*)/.exec(key)?.[1] ?? []);
    assert.deepEqual(actions({ search: 'B.TS edit' }), ['e2']);
    assert.deepEqual(actions({ search: 'retries', filter: 'inspect' }), ['r1', 'r2']);
    assert.deepEqual(actions({ filter: 'failed' }), ['t1']);
    assert.deepEqual(actions({ filter: 'linked' }), ['e1']);
    for (const wrote of [{ review: 'rejected' }, { assertion: 'candidate' }])
      assert.deepEqual(actions({ filter: 'linked' }, lookupWith(wrote)), []);
    assert.deepEqual(texts({ by: 'intent', zoom: 0 }), ['Issue #7', 'Pi one', 'No recorded intent', 'Pi one']);
  });

  it('spells out what a record could use to deceive', () => {
    const hostile = sessionOf('x', ['a\u202eb\n\x1b[2J', ['e', 'edit', 'c\x1b.ts']]);
    const { rows } = timeline({ zoom: 3 }, new TraceLookup({ ...lookupWith().trace, sessions: [hostile] }));
    const query = { zoom: 3, by: 'date', filter: 'everything', search: '' };
    const sent = toProvenanceSchema
      .parse({ type: 'timeline', query, rows })
      .rows.map(({ text }) => text)
      .join('');
    assert.ok(['\u202e', '\x1b', '\n'].every((character) => !sent.includes(character)));
  });
});

describe('the Evidence Drawer', () => {
  const hunk = { kind: 'hunk', id: 'h:5' };

  it("gives a hunk's prompt and facts, and answers six questions of its link", () => {
    const { prompts, facts, links } = buildDrawer(lookupWith({ review: 'accepted', note: 'Seen.' }), hunk, []);
    assert.deepEqual([prompts[0].text, facts], ['Add retries', ['last test run failed']]);
    assert.deepEqual(
      links[0].answers.slice(1, 5).map(({ lines }) => lines),
      [
        ['Observed in the records. Confidence: high.'],
        ['It has the lines. (run.jsonl:1)'],
        ['content, version 1'],
        ['Accepted.', 'Note: Seen.'],
      ],
    );
    assert.ok(links[0].answers.length === 6 && links[0].answers.every(({ lines }) => lines.length > 0));
  });

  it('brings to light the edit, its turn, the reads before it and the tests after, unless the link is rejected', () => {
    assert.deepEqual(
      [...new Set(findRelatedKeys(lookupWith(), hunk))],
      ['hunk h:5', 'action e1', 'turn Add retries', 'action r1', 'action t1'],
    );
    assert.deepEqual(findRelatedKeys(lookupWith({ review: 'rejected' }), hunk), ['hunk h:5']);
  });
});

describe('two runs', () => {
  const other = sessionOf(
    'two',
    [
      'Go',
      ['s1', 'search', 'retry', { foundNothing: true }],
      ['e0', 'edit', 'x.ts', failed],
      ['e3', 'edit', 'x.ts'],
      ['t2', 'test', 'npm test', { ...failed, tests: 'failed' }],
      ['e4', 'edit', 'a.ts'],
      ['t3', 'test', 'npm test', { tests: 'piped' }],
    ],
    { tokens: { input: 1200, output: 30 } },
  );

  it('are compared, with what is unknown left unknown', () => {
    const rows = Object.fromEntries(compareSessions([session, other]).rows.map(([name, ...values]) => [name, values]));
    assert.deepEqual(rows.Searches, ['0', '1, 1 finding nothing']);
    assert.deepEqual(
      [rows.Retries, rows['Failed calls'], rows['Time to first edit']],
      [
        ['0', '1'],
        ['1', '2'],
        ['3 s', '3 s'],
      ],
    );
    assert.deepEqual(rows['After the last edit'], ['no test run recorded', 'tests piped, so the result is unknown']);
    assert.deepEqual(
      [rows.Tokens, rows['Edited only here']],
      [
        ['not reported', '1,200 in, 30 out'],
        ['b.ts', 'x.ts'],
      ],
    );
    assert.equal(measureRun(sessionOf('idle', ['Hello'])).msToFirstEdit, null);
  });

  it('each have a packet that says that it restores nothing', () => {
    const packet = writeContinuationPacket(lookupWith(), session, {
      scope: { title: 'topic', base: null },
      snapshot: { id: 'abc' },
    });
    assert.match(
      packet,
      /restores nothing[^]*> Add retries[^]*Files edited\n {2}a\.ts\n {2}b\.ts[^]*a\.ts: last test run failed\n$/,
    );
  });
});
