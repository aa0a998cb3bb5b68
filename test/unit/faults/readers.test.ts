import assert from 'node:assert/strict';
import fc from 'fast-check';
import { decodePatch } from '../../../src/core/diff/decode.ts';
import { fileRows } from '../../../src/core/diff/model.ts';
import { parseDiff } from '../../../src/core/diff/parse.ts';
import { decodeText } from '../../../src/core/diff/text.ts';
import { readPlan } from '../../../src/core/plan/read-plan.ts';
import { Cursors } from '../../../src/features/agents/evidence/paging.ts';
import { parseSavedJson } from '../../../src/features/audit/answers.ts';
import { diffReports, readReport } from '../../../src/features/audit/resection.ts';
import { attachmentSchema } from '../../../src/features/provenance/attachments/attachment.ts';
import { readJunit } from '../../../src/features/provenance/attachments/junit.ts';
import { readPullRequest } from '../../../src/features/provenance/attachments/pull-request.ts';
import { parseAuthorship } from '../../../src/features/provenance/git/authorship.ts';
import { parseCheckpointMetadata } from '../../../src/features/provenance/git/checkpoints.ts';
import { findCheckpointIds } from '../../../src/features/provenance/git/history.ts';
import { readFeedback } from '../../../src/features/provenance/ledger/feedback.ts';
import { readTranscript } from '../../../src/features/provenance/sources/transcript.ts';
import { parseAbridgeSettings } from '../../../src/features/reading/context.ts';
import { diffs } from '../../support/generators.ts';
import { readPatch } from '../../support/reading.ts';
import { text } from '../../support/text.ts';
import { claudeCode, codex, pi } from '../../support/transcripts.ts';
import { mangledJson, mangledText, unlessRefused, waysOfSaving } from './mangled.ts';
import { seeded } from './seeded.ts';

const holds =
  (runs, ...parts) =>
  () => {
    const check = parts.pop();
    return fc.assert(
      fc.asyncProperty(...parts, async (...values) => void (await check(...values))),
      seeded(runs),
    );
  };
const pretty = (json) => JSON.stringify(json, null, 2);

const COMMIT = 'a'.repeat(40);
const PATCH = text(
  '--- a/a.txt',
  '+++ b/a.txt',
  '@@ -1,2 +1,5 @@',
  ' keep',
  '-old',
  '+one é',
  '+two',
  '+three',
  '+four and five',
);
const PLAN = {
  fold: [{ start_line: 6, end_line: 7, reason: 'routine é' }],
  remove: [{ start_line: 8, end_line: 8 }],
  replace: [{ line: 9, old: 'four and five', new: 'four …' }],
  summary: 'Counts',
};
const claim = (id) => ({
  id,
  description: 'It is é',
  headline: true,
  status: 'contradicted',
  evidence: 'See',
  falsification_criterion: 'If not',
});
const scorecard = (role) => ({ schema_version: 1, role, project: 'shop', claims: [claim('a'), claim('b')] });
const FEEDBACK = {
  ...{ schema: 'skopos.feedback.v1', feedback_id: 'f', run_id: 'r', repository: 'shop', revision: 'r1' },
  ...{ agent_id: 'a', session_id: 's', timestamp: 'now' },
  nominations: [
    {
      rank: 1,
      read_event_id: 'e',
      path: 'é.ts',
      range: { start: 1, end: 2 },
      reason: 'excess_detail',
      confidence: 'low',
      suggestion: 'narrow_read',
    },
  ],
};
const SETTINGS =
  '{\n  // Ours\n  "abridge.neverSend": ["é.csv"],\n  "settings": { "abridge": { "depth": "none" } },\n}\n';
const METADATA = { session_id: 'session-é', agent: 'Claude Code' };
const transcript = (bytes) => readTranscript({ source: 'made-up.jsonl', bytes: [bytes] });

describe('a file, however it is saved,', () => {
  const READERS = {
    'a plan': [pretty(PLAN), async (plan) => (await readPatch(PATCH, { plan })).json.text],
    'a scorecard': [pretty(scorecard('vision')), (bytes) => readReport(bytes, 'vision', 'a.json')],
    'an answer in a fence': [
      `Here:\n\`\`\`json\n${pretty(scorecard('vision'))}\n\`\`\`\n`,
      (bytes) => parseSavedJson(bytes, 'a.md'),
    ],
    'a Claude Code transcript': [String(claudeCode().prompt('Café').edit('a.ts', 'a\n', 'b\n')), transcript],
    'a Codex transcript': [String(codex().prompt('Café').exec('npm test')), transcript],
    'a Pi transcript': [String(pi().prompt('Café').read('a.ts', 'a\n')), transcript],
    "agents' feedback": [`${JSON.stringify(FEEDBACK)}\n`, (bytes) => readFeedback({ bytes: [bytes] })],
    "a checkpoint's metadata": [pretty(METADATA), parseCheckpointMetadata],
    "a workspace's settings": [SETTINGS, parseAbridgeSettings],
  };
  for (const [what, [clean, read]] of Object.entries(READERS)) {
    it(
      `reads the same as ${what}`,
      holds(15, waysOfSaving, async (save) => {
        const expected = await read(Buffer.from(clean));
        assert.match(JSON.stringify(expected), /é/);
        assert.deepEqual(await read(save(clean)), expected);
      }),
    );
  }

  // UTF-16 cannot hold a stray byte.
  const patches = diffs.map(({ bytes }) => bytes.toString());
  const filesIn = (bytes) => parseDiff(decodePatch(bytes).text).files;
  it(
    'reads the same as a patch',
    holds(200, patches, waysOfSaving, (patch, save) =>
      assert.deepEqual(filesIn(save(patch)), filesIn(Buffer.from(patch))),
    ),
  );
});

// Most of these properties also hold for a reader that returns nothing, so each case first checks its undamaged sample.
describe('a reader, given anything,', () => {
  const diff = parseDiff(PATCH);
  const rows = diff.files.flatMap(fileRows).map(({ line }) => line);
  it('refuses a plan, or has it edit rows of the diff once each', async () => {
    assert.deepEqual(
      readPlan(PLAN, diff, 'plan')
        .edits.flatMap((edit) => edit.lines)
        .toSorted(),
      [6, 7, 8, 9],
    );
    await holds(300, mangledJson(PLAN), async (json) => {
      const plan = await unlessRefused(() => readPlan(json, diff, 'plan'));
      const lines = plan?.edits.flatMap((edit) => edit.lines) ?? [];
      assert.deepEqual(
        lines.toSorted(),
        rows.filter((row) => lines.includes(row)),
      );
    })();
  });

  const quoted = (name) => `"${[...name].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}"`;
  it(
    'gives back the bytes of a quoted path',
    holds(200, fc.uint8Array({ minLength: 1, min: 1 }), (name) => {
      const [a, b] = ['a/', 'b/'].map((side) => quoted(Buffer.concat([Buffer.from(side), name])));
      for (const rest of [
        ['old mode 100644', 'new mode 100755'],
        [`--- ${a}`, `+++ ${b}`, '@@ -1 +1 @@', '-a', '+b'],
      ])
        assert.equal(parseDiff(text(`diff --git ${a} ${b}`, rest)).files[0].path, decodeText(name));
    }),
  );

  const vision = readReport(Buffer.from(pretty(scorecard('vision'))), 'vision', 'a.json');
  const scorecards = fc.oneof(
    mangledJson(scorecard('implementation')).map(pretty),
    mangledText(pretty(scorecard('implementation'))),
  );
  it('refuses a scorecard, or compares every claim', async () => {
    assert.equal(
      diffReports(vision, readReport(Buffer.from(pretty(scorecard('implementation'))), 'implementation', 'b.json'), 0)
        .rows.length,
      2,
    );
    await holds(300, scorecards, async (input) => {
      const compared = await unlessRefused(() =>
        diffReports(vision, readReport(Buffer.from(input), 'implementation', 'b.json'), 0),
      );
      if (compared)
        assert.deepEqual(
          compared.rows.map(({ id }) => id),
          ['a', 'b'],
        );
    })();
  });

  it('refuses feedback, or gives its one report', async () => {
    assert.deepEqual(await readFeedback({ bytes: [Buffer.from(JSON.stringify(FEEDBACK))] }), [FEEDBACK]);
    await holds(200, mangledJson(FEEDBACK), async (json) => {
      const reports = await unlessRefused(() => readFeedback({ bytes: [Buffer.from(JSON.stringify(json))] }));
      if (reports) assert.deepEqual(reports, [json]);
    })();
  });

  it("gives a workspace's settings as an object", async () => {
    assert.match(JSON.stringify(parseAbridgeSettings(Buffer.from(SETTINGS))), /é\.csv/);
    await holds(200, mangledText(SETTINGS), (input) =>
      assert.equal(Object.getPrototypeOf(parseAbridgeSettings(Buffer.from(input))), Object.prototype),
    )();
  });

  const cursors = new Cursors(COMMIT, { query: 1 });
  it(
    'takes no cursor but the one that it gave',
    holds(300, mangledText(cursors.at(1234)), async (cursor) =>
      assert.equal(
        await unlessRefused(() => cursors.parseOffset(cursor)),
        cursor === cursors.at(1234) ? 1234 : undefined,
      ),
    ),
  );

  const NOTE = text(
    '"my cart.ts"',
    '  s_0123456789abcd::t_0a 1-3,7,9-12',
    '  0123456789abcdef 20,21-22,30-31',
    '---',
    '{"schema_version":"authorship/3.0.0"}',
  );
  it('takes only real lines from an authorship note', async () => {
    const spans = parseAuthorship(NOTE).flatMap(({ ranges }) => ranges.map(({ start, end }) => `${start}-${end}`));
    assert.deepEqual(spans, ['1-3', '7-7', '9-12', '20-20', '21-22', '30-31']);
    await holds(500, mangledText(NOTE), (note) => {
      for (const { start, end } of parseAuthorship(note)?.flatMap(({ ranges }) => ranges) ?? [])
        assert.ok(Number.isSafeInteger(end) && 1 <= start && start <= end, `${start}-${end}`);
    })();
  });

  const MESSAGE = 'Fix\n\n  Entire-Checkpoint: a1b2c3d4e5f6\n';
  it('takes only an id from a checkpoint trailer', async () => {
    assert.deepEqual(findCheckpointIds({ message: MESSAGE }), ['a1b2c3d4e5f6']);
    await holds(200, mangledText(MESSAGE), (message) => {
      for (const id of findCheckpointIds({ message })) assert.match(id, /^\w+$/);
    })();
  });

  it("passes over a checkpoint's metadata, or gives its session under a plain name", async () => {
    assert.deepEqual(parseCheckpointMetadata(Buffer.from(pretty(METADATA))), {
      agent: 'claude-code',
      nativeId: 'session-é',
    });
    await holds(300, fc.oneof(mangledJson(METADATA).map(pretty), mangledText(pretty(METADATA))), (json) => {
      const session = parseCheckpointMetadata(Buffer.from(json));
      if (!session) return;
      assert.match(session.agent, /^[\w-]{1,40}$/);
      assert.equal(session.nativeId, JSON.parse(json.replace(/^\ufeff/, '')).session_id);
    })();
  });

  const assertStorable = (results) =>
    attachmentSchema.parse({
      subject: '',
      file: '',
      content: { ...results, commit: results.commit ?? COMMIT, namedBy: 'user' },
    });
  const JUNIT = `<?xml version="1.0"?><!-- run --><testsuites><testsuite name="s" tests="2" timestamp="2026-01-02T03:04:05"><property name="commit" value="${COMMIT}"/><testcase name="a &amp; &#x62;"/><testcase name='c'><failure><![CDATA[<no>]]></failure></testcase></testsuite></testsuites>`;
  it('refuses a test report, or gives what can be stored', async () => {
    assert.deepEqual(readJunit(JUNIT).failures, ['c']);
    await holds(300, mangledText(JUNIT), async (xml) => {
      const results = await unlessRefused(() => readJunit(xml));
      if (results) assertStorable(results);
    })();
  });

  it('refuses a test report that is cut short anywhere', () => {
    assert.equal(readJunit(JUNIT).failed, 1);
    for (let end = 1; end < JUNIT.length; end++)
      assert.throws(() => readJunit(JUNIT.slice(0, end)), { name: 'Refusal' }, JUNIT.slice(0, end));
  });

  const PULL_REQUEST = {
    ...{ number: 1, url: 'https://code.example/pull/1', title: 'Shop', headRefOid: COMMIT, commits: [{ oid: COMMIT }] },
    statusCheckRollup: [{ name: 'unit', conclusion: 'FAILURE', completedAt: '2026-01-02T03:04:05Z' }],
    reviews: [{ author: { login: 'ada' }, state: 'APPROVED', commit: { oid: COMMIT } }],
  };
  it('passes over a pull request, or gives what can be stored', async () => {
    const { commit, checks, reviews } = readPullRequest(PULL_REQUEST);
    assert.deepEqual([commit, checks[0].result, reviews[0].result], [COMMIT, 'failed', 'passed']);
    await holds(300, mangledJson(PULL_REQUEST), (json) => {
      const results = readPullRequest(json);
      if (results) assertStorable(results);
    })();
  });
});
