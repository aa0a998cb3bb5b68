import assert from 'node:assert/strict';
import { ChangeReader } from '../../../src/features/audit/change.ts';
import { forgetAudit } from '../../../src/features/audit/store.ts';
import { readingToJson } from '../../../src/features/reading/json.ts';
import { openReview } from '../../../src/features/review/reviewing.ts';
import { renderToolResult } from '../../../src/platform/llm/tool.ts';
import { readRepo } from '../../support/reading.ts';
import { Repo } from '../../support/repository.ts';
import { auditors, hunkOf, submit, unclaimedIn } from './auditor.ts';
import { cite, oneClaim, sampleBranch } from './sample.ts';

const steps = (n) => Array.from({ length: n }, (_, at) => `step${at}(${at * at});\n`).join('');

describe("an audit and the change's hunks", () => {
  const start = auditors();

  it('never folds a line that is cited against a claim, until the audit is forgotten', async () => {
    const lock = (version) =>
      JSON.stringify({ lockfileVersion: 3, packages: { 'node_modules/left': { version } } }, null, 2);
    const repo = Repo.withBranch({ 'package-lock.json': [lock('1.0.0'), lock('1.0.1')] });
    const citations = [cite('package-lock.json', 5, '"version": "1.0.1"', { against: true })];
    const auditor = await start(oneClaim({ status: 'contradicted', citations }));
    const local = await readRepo(repo, undefined, { host: auditor.host });
    const textNow = async () => JSON.parse(readingToJson((await openReview(local, auditor.host)).reading)).text;
    const cited = /^\+ +"version": "1.0.1"$/m;
    assert.doesNotMatch(await textNow(), cited);

    const audit = await auditor.audit(repo);
    assert.deepEqual(unclaimedIn(audit), ['package-lock.json: mechanical']);
    assert.match((await auditor.command(repo, 'topic')).stdout, cited);
    await forgetAudit(repo.folder, audit.id, auditor.host);
    assert.doesNotMatch(await textNow(), cited);
  });

  it('keeps all that is said of an unclaimed hunk, even under a wrong id', async () => {
    const implementation = (request) => {
      const hunk = hunkOf(request, 'src/timeout.js');
      const unclaimed = [
        { hunk, does: 'It exports it.' },
        { hunk, does: 'It renames it.' },
        { hunk: 'src/upload.js', does: 'It uploads elsewhere.' },
        { hunk },
      ];
      const hunks = ['cache', 'retry', 'timeout'].map((name) => hunkOf(request, `src/${name}.js`));
      return submit(oneClaim({ hunks }, { rest: { unclaimed } }).implementation);
    };
    const auditor = await start({ ...oneClaim(), implementation });
    const audit = await auditor.audit(sampleBranch());
    assert.deepEqual(unclaimedIn(audit), ['src/timeout.js: no claim', 'src/upload.js: no claim']);
    assert.deepEqual([audit.outcome, auditor.requests('implementation').length], ['partial', 2]);
    assert.match(audit.text, /model: It exports it\. It renames it\./);
    assert.match(audit.text, /It uploads elsewhere\./);
  });

  it('takes no hunk for claimed that was read in part, or that a wide citation only spans', async () => {
    const repo = Repo.withBranch({
      'big.js': [null, steps(500)],
      'wide.js': [steps(40), steps(40).replace('step30(900)', 'erase(900)')],
      'docs/requirements.txt': ['sphinx==1\n', 'sphinx-lookalike==1\n'],
    });
    const readingFrom = (skips) => (request) => {
      const id = hunkOf(request, 'big.js');
      const citations = [cite('wide.js', 1, 'step0(0)', { end_line: 40 }), cite('big.js', 1, 'step0(0)')];
      return request.turn === 0
        ? { calls: skips.map((skip_rows) => ({ name: 'read_hunk', input: { id, skip_rows } })) }
        : submit(oneClaim({ citations, hunks: [id] }).implementation);
    };
    const auditor = await start({ ...oneClaim(), implementation: readingFrom([0, 400]) });
    const small = { contextTokens: 24_000 };
    repo.commit({ 'big.js': steps(500).replaceAll(';', `; // ${'and so on '.repeat(4)}`) });
    const others = ['docs/requirements.txt: no claim', 'wide.js: no claim'];
    assert.deepEqual(unclaimedIn(await auditor.audit(repo, {}, small)), ['big.js: not shown', ...others]);
    auditor.answers.implementation = readingFrom([0, 200, 400]);
    assert.deepEqual(unclaimedIn(await auditor.audit(repo, {}, small)), others);
  });

  it('takes no hunk for read whose answer was cut for room', async () => {
    const repo = Repo.withBranch({ 'big.js': [null, steps(100)] });
    const { whole } = await readRepo(repo);
    const change = new ChangeReader(whole, { hides: () => false });
    const { id } = whole.files[0].hunks[0];
    const result = await change.tool().run({ id });
    assert.equal(result.status, 'complete');
    assert.deepEqual([renderToolResult(result, 500).status, change.shown.has(id)], ['truncated', false]);
    assert.deepEqual([renderToolResult(result, 5000).status, change.shown.has(id)], ['complete', true]);
  });
});
