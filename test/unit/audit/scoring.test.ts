import assert from 'node:assert/strict';
import { saysTestsPass } from '../../../src/features/audit/answers.ts';
import { auditors, findingsIn, submit } from './auditor.ts';
import { ANSWERS, cite, claim, oneClaim, sampleBranch, score } from './sample.ts';

describe("an audit's scores", () => {
  const start = auditors();
  let repo;
  before(() => (repo = sampleBranch()));

  it("have the list's ids, descriptions and headline flags, whatever a model wrote", async () => {
    const rewritten = ({ claims }, more) => ({ claims: claims.map((row) => ({ ...row, ...more })).reverse() });
    const echo = { description: 'Something easier.', headline: false };
    const auditor = await start({
      ...ANSWERS,
      claims: { claims: ANSWERS.claims.claims.map((row) => ({ ...row, id: 'mine' })) },
      vision: rewritten(ANSWERS.vision, echo),
      implementation: rewritten(ANSWERS.implementation, echo),
    });
    const { claims } = await auditor.audit(repo);
    assert.deepEqual(
      claims.map(({ id, description, headline }) => [id, description, headline]),
      ANSWERS.claims.claims.map(({ description, headline }, n) => [`claim-0${n + 1}`, description, headline]),
    );
    assert.match(claims[0].quotation.source, /^commit \w+$/);
    assert.deepEqual([claims[0].quotation.line, claims[0].implementation.status], [3, 'contradicted']);
  });

  it('get one repair for an unknown or an unscored claim, and no second', async () => {
    const faulty = ({ claims }) => ({ claims: [...claims.slice(0, 3), score('claim-09', 'done')] });
    const auditor = await start({
      ...ANSWERS,
      vision: ({ turn }) => submit(turn === 0 ? faulty(ANSWERS.vision) : ANSWERS.vision),
      implementation: faulty(ANSWERS.implementation),
    });
    const audit = await auditor.audit(repo);
    for (const step of ['vision', 'implementation']) {
      assert.equal(auditor.requests(step).length, 2);
      assert.match(auditor.requests(step)[1].answers[0], /claim-09 is not one of the claims\n- claim-04 has no valid/);
    }
    assert.deepEqual([audit.steps.vision.state, audit.steps.implementation.state], ['done', 'short']);
    assert.deepEqual([audit.outcome, findingsIn(audit)['claim-04'], audit.claims.length], ['partial', ['unscored'], 4]);
  });

  it('are for at most 20 claims, and a quotation that no document has is unverified', async () => {
    const auditor = await start({ claims: { claims: Array(21).fill(claim('It flies.', 'Now it flies.')) } });
    const audit = await auditor.audit(repo, {}, { claimsOnly: true });
    assert.deepEqual([audit.claims.length, audit.next, audit.claims[0].findings], [20, 'vision', ['unverified']]);
    assert.match(audit.text, /there are 21 claims, and 20 is the most/);
  });

  it('are a finding where both sides say contradicted, or the code reader cannot tell', async () => {
    const answers = oneClaim({ status: 'contradicted' });
    const auditor = await start({ ...answers, vision: { claims: [score('claim-01', 'contradicted')] } });
    assert.deepEqual((await auditor.audit(repo)).claims[0].findings, ['contradicted']);
    auditor.answers = oneClaim({ status: 'cannot-tell', citations: [] });
    const { claims, text } = await auditor.audit(repo);
    assert.deepEqual(claims[0].findings, ['disagreement', 'undecided']);
    assert.match(text, /From the code, by a model: cannot tell\./);
  });

  it('have each citation checked against the snapshot, not the checkout', async () => {
    const problems = new Map([
      [cite('./src/cache.js', 1, 'cached(load) {\n return load();'), null],
      [cite('src/cache.js', 2, '+2:   return load();'), null],
      [cite('src/retry.js', 1, 'TRIES = 1', { tree: 'before' }), null],
      [cite('src/retry.js', 1, 'TRIES = 3'), 'the file does not have this quotation'],
      [cite('src/cache.js', 1, 'return load'), 'the quotation is at line 2'],
      [cite('src/cache.js', 4, '}'), 'the file has 3 lines'],
      [cite('src', 1, 'cache'), 'there is no such file'],
      [cite('../outside.js', 1, 'x'), 'this is no path in the repository'],
      [cite('README.md', 1, '# Fetcher'), 'the code reader could not read this file'],
    ]);
    const evidence = 'See src/upload.js:9, which calls example.invalid:8080.';
    const auditor = await start(oneClaim({ citations: [...problems.keys()], evidence }));
    const begun = await auditor.begin(repo);
    repo.write({ 'src/retry.js': 'export const TRIES = 3;\n' });
    const [{ implementation, findings }] = (await auditor.run(begun)).claims;
    assert.deepEqual(
      implementation.citations.map(({ problem }) => problem),
      [...problems.values(), 'the file has 1 line'],
    );
    assert.deepEqual(findings, ['unverified']);
    assert.doesNotMatch(auditor.sent('adjudication'), /Fetcher/);
  });

  it('never say that a test passed', async () => {
    const answers = oneClaim({ evidence: 'All the tests pass.' }, { description: 'The test suite passes.' });
    answers.vision.claims[0].evidence = 'CI is green.';
    answers.adjudication.claims[0].reason = 'The new tests have passed.';
    const { claims, verdicts, text } = await (await start(answers)).audit(repo);
    assert.deepEqual([claims[0].implementation.status, claims[0].ruling.verdict], ['cannot-tell', 'cannot-tell']);
    assert.deepEqual(verdicts, { by: 'model', testsWereRun: false });
    assert.doesNotMatch(text, /tests pass|green|have passed/);

    const results = ['`test_retry` passes.', 'pytest passes', '12 passed.', 'The tests ran successfully.'];
    for (const each of [...results, 'It has passing tests.', 'The tests pass (see above).'])
      assert.equal(saysTestsPass(each), true, each);
    const others = [
      'The test passes a timeout to it.',
      'The build passes --strict.',
      'The test successfully mocks it.',
    ];
    for (const each of [...others, 'It deploys only when the health checks pass.', 'It waits until CI is green.'])
      assert.equal(saysTestsPass(each), false, each);
  });

  it('are kept when a later step fails or is cancelled', async () => {
    const auditor = await start({ ...oneClaim(), implementation: () => ({ status: 401, message: 'No\u001b[2J.' }) });
    const failed = await auditor.audit(repo);
    assert.deepEqual(
      [failed.outcome, failed.next, failed.claims[0].vision.status],
      ['partial', 'implementation', 'done'],
    );
    assert.equal(failed.text.includes('\u001b'), false);

    const cancel = new AbortController();
    auditor.host = { ...auditor.host, signal: cancel.signal };
    auditor.answers.implementation = () => (cancel.abort(), { fault: 'silence' });
    const { outcome, claims } = await auditor.run(failed.open);
    assert.deepEqual([outcome, claims[0].vision.status, claims[0].implementation], ['cancelled', 'done', null]);
  });

  it('are partial where the limit on tool bytes kept the code from being read', async () => {
    const answers = oneClaim();
    const calls = [{ name: 'read_file', input: { path: 'src/cache.js' } }];
    const implementation = ({ turn }) => (turn === 0 ? { calls } : submit(answers.implementation));
    const auditor = await start({ ...answers, implementation });
    const { outcome, text } = await auditor.audit(repo, {}, { limits: { toolBytes: 10 } });
    assert.equal(outcome, 'partial');
    assert.match(text, /The audit is partial: the limit on tool bytes/);
  });
});
