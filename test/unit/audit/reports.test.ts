import assert from 'node:assert/strict';
import { buildReport, diffReports, readReport } from '../../../src/features/audit/resection.ts';
import { runCommand } from '../../support/command.ts';
import { refusal } from '../../support/reading.ts';
import { scratchFile } from '../../support/scratch.ts';
import { auditors } from './auditor.ts';
import { ANSWERS, sampleBranch } from './sample.ts';

const row = (id, status, more) => ({
  id,
  description: `Of ${id}.`,
  headline: false,
  status,
  evidence: status,
  ...more,
});
const report = (role, claims, more) => ({ schema_version: 1, role, project: 'shop', claims, ...more });
const read = (json, role) => readReport(Buffer.from(JSON.stringify(json)), role, `${role}.json`);
const compare = (vision, code, ...flags) =>
  runCommand(['audit', 'diff', ...[vision, code].map((each) => scratchFile('r.json', JSON.stringify(each))), ...flags]);

describe('abridge audit diff', () => {
  const start = auditors();
  const vision = report('vision', [row('b', 'done'), row('a', 'done')]);
  const headline = { headline: true, falsification_criterion: 'A stub.', notes: 'None.' };
  const code = report('implementation', [row('a', 'done', headline), row('b', 'partial')]);

  it("prints resection's diff format, and fails on findings only when asked", async () => {
    const [plain, failing] = await Promise.all([
      compare(vision, code, '--json'),
      compare(vision, code, '--fail-on-findings'),
    ]);
    const { generated_at: time, ...diff } = plain.json;
    const said = { vision_status: 'done', vision_evidence: 'done' };
    const found = (status) => ({ impl_status: status, impl_evidence: status });
    assert.match(time, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
    assert.deepEqual(diff, {
      ...{ schema_version: 1, project: 'shop', flagged_count: 1 },
      rows: [
        { id: 'a', description: 'Of a.', headline: true, ...said, ...found('done'), match: true },
        {
          id: 'b',
          description: 'Of b.',
          headline: false,
          ...said,
          ...found('partial'),
          match: false,
          flag: 'status_mismatch',
        },
      ],
    });
    assert.deepEqual([plain.status, failing.status], [0, 4]);
    assert.match(failing.stdout, /^1 of 2 claims flagged\.\n\n! b: /);
  });

  it('takes an agreement on contradicted for a finding, and no other agreement', async () => {
    const both = (status) => ['vision', 'implementation'].map((role) => report(role, [row('a', status)]));
    const [contradicted, done] = await Promise.all(
      ['contradicted', 'done'].map((status) => compare(...both(status), '--json', '--fail-on-findings')),
    );
    assert.deepEqual([contradicted.status, contradicted.json.flagged_count, done.status], [4, 0, 0]);
  });

  it('refuses an invalid pair', async () => {
    const withRows = (...claims) => ({ ...code, claims });
    for (const [invalid, why] of [
      [{ ...code, schema_version: '1.0' }, /schema_version/],
      [vision, /role/],
      [{ ...code, project: 'other' }, /different projects/],
      [withRows(), /claims/],
      [withRows(row('a', 'done')), /Only one of the reports has b\./],
      [withRows(row('a', 'done'), row('a', 'done')), /the same id/],
      [withRows(row('a', 'finished')), /claims.0.status/],
      [withRows(row('a', 'done', { evidence: ' ' })), /claims.0.evidence/],
      [withRows(row('a', 'done', { description: undefined })), /claims.0.description/],
      [withRows(row('a', 'done', { headline: true })), /falsification_criterion/],
    ])
      assert.throws(
        () => diffReports(read(vision, 'vision'), read(invalid, 'implementation'), 0),
        refusal('invalid_request', why),
      );
    const { status, stdout, stderr } = await compare(code, vision, '--fail-on-findings');
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, /is not a valid vision report/);
  });

  it("reads an audit's own two reports, which say what is unverified", async () => {
    const { open } = await (await start(ANSWERS)).audit(sampleBranch());
    const reports = ['vision', 'implementation'].map((role) => read(buildReport(open.audit, role), role));
    assert.equal(diffReports(...reports, 0).flagged_count, 1);
    assert.equal(reports[1].claims[2].notes, 'Unverified: src/log.js:7 (there is no such file).');
  });
});
