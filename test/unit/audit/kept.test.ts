import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findDueAudit, forgetAudit, listAudits, openAudit } from '../../../src/features/audit/store.ts';
import { filesUnder } from '../../support/refining.ts';
import { auditors, findingsIn } from './auditor.ts';
import { ANSWERS, sampleBranch } from './sample.ts';

describe('kept audits', () => {
  const start = auditors();

  it('are listed, go stale, outlive their commits, and are forgotten with their snapshot', async () => {
    const [repo, auditor] = [sampleBranch(), await start(ANSWERS)];
    const { host, home } = auditor;
    const listed = async () =>
      (await listAudits(repo.folder, host)).audits.map(({ audit, stale }) => [audit.id, stale]);
    const { audit: change } = await auditor.begin(repo);
    const { audit: project } = await auditor.begin(repo, { project: 'HEAD' });
    assert.deepEqual(await listed(), [
      [project.id, null],
      [change.id, null],
    ]);

    repo.write({ 'src/retry.js': 'export const TRIES = 3;\n' });
    repo.git('commit', '-qa', '--amend', '-m', 'Retry');
    for (const [, stale] of await listed()) assert.match(stale, /has moved since this snapshot/);
    const { stdout } = await auditor.command(repo, 'audit', 'list');
    assert.equal(stdout.match(/\(stale\)\n {4}Unfinished/g).length, 2);
    const late = await auditor.run(await openAudit(repo.folder, change.id.slice(-6), host));
    assert.deepEqual(findingsIn(late)['claim-01'], ['disagreement', 'contradicted']);

    for (const { id } of [change, project]) await forgetAudit(repo.folder, id, host);
    assert.deepEqual(await listed(), []);
    assert.deepEqual(
      filesUnder(home).filter((file) => /audits|pinned/.test(path.relative(home, file))),
      [],
    );
    await assert.rejects(openAudit(repo.folder, change.id, host), /There is no audit/);
  });

  it('do not let an earlier one pass for a latest that is damaged', async () => {
    const [repo, auditor] = [sampleBranch(), await start({})];
    await auditor.begin(repo);
    fs.writeFileSync(path.join(auditor.home, 'audits', '99990101-000000-abcdef.json'), '{');
    await assert.rejects(openAudit(repo.folder, undefined, auditor.host), { code: 'artifact_invalid' });
    const { audits, unreadable } = await listAudits(repo.folder, auditor.host);
    assert.deepEqual([audits.length, unreadable.length], [1, 1]);
  });

  it('make another due after enough commits on their branch, and start none', async () => {
    const [repo, auditor] = [sampleBranch(), await start({})];
    const due = async () => (await findDueAudit(repo.folder, 2, auditor.host))?.id;
    assert.equal(await due(), undefined);
    for (const request of [{}, { project: 'HEAD' }, { selection: { kind: 'revision', spec: 'topic' } }]) {
      const { audit } = await auditor.begin(repo, request);
      repo.commit({});
      assert.equal(await due(), undefined);
      repo.commit({});
      assert.equal(await due(), audit.id);
    }
    repo.git('checkout', '-q', '-b', 'other');
    assert.deepEqual([await due(), auditor.server.requests], [undefined, []]);
  });
});
