import assert from 'node:assert/strict';
import fs from 'node:fs';
import { readJunit } from '../../../src/features/provenance/attachments/junit.ts';
import { attachFile } from '../../../src/features/provenance/trace/attach.ts';
import { listAttachments, removeAttachment, saveDecision } from '../../../src/features/provenance/trace/store.ts';
import { cleanEnv, scratch, scratchFile } from '../../support/scratch.ts';
import { discountedShop, discounting, opened } from '../../support/tracing.ts';

const suite = (body) => `<?xml version="1.0"?>\r\n<testsuites><testsuite name="cart">${body}</testsuite></testsuites>`;
const PASSING = '<testcase name="adds"/>';
const FAILING =
  '<testcase classname="Cart" name="a &lt; b &#x263A;"><failure message="1 > 2">at x</failure></testcase>';
const runs = (trace) =>
  trace.entities.flatMap(({ run, result }) => (run ? `${run.kind} ${result} ${run.isOfHead}` : []));

describe('JUnit XML', () => {
  it('is counted by its cases, and not by what their output holds', () => {
    const noise =
      '<!-- <failure/> --><testcase name="b"><skipped/><system-out><![CDATA[<failure/>]]></system-out></testcase>';
    const { passed, failed, skipped, failures } = readJunit(suite(PASSING + FAILING + noise));
    assert.deepEqual([passed, failed, skipped, failures], [1, 1, 1, ['Cart a < b ☺']]);
    assert.equal(readJunit(`<testsuite tests='3' errors="1">${PASSING}</testsuite>`).failed, 1);
  });

  it('may hold the raw output that test runners copy into it', () => {
    const output = '<system-out>\x1b[31m &#27; &nbsp; ]]> a && b</system-out>';
    const xml = `\n${suite(`<testcase name="a & b">${output}<failure message="1 < 2"/></testcase>${FAILING}`)}`;
    assert.deepEqual(readJunit(xml).failures, ['a & b', 'Cart a < b ☺']);
    assert.equal(readJunit(suite(PASSING) + suite(FAILING)).failed, 1);
  });

  it('is refused when it is cut short, has a DTD or is something else', () => {
    assert.throws(() => readJunit(`<testsuite>${PASSING}`), /cut short/);
    assert.throws(() => readJunit(`<!DOCTYPE a [<!ENTITY b "c">]>${suite('')}`), /document type/);
    assert.throws(() => readJunit(suite('<testcase><failure></testcase>')), /malformed/);
    assert.throws(() => readJunit('<html></html>'), /no JUnit report/);
  });
});

describe('attachments', () => {
  let repo, change;
  const add = (content, commit?) =>
    attachFile(change.capture, scratchFile('attached', content), { commit }, change.host);
  before(() => (repo = discountedShop()));
  beforeEach(async () => (change = await opened(repo, undefined, cleanEnv({ ABRIDGE_HOME: scratch() }))));

  it('need a commit, and speak for the head only when they are of it', async () => {
    await assert.rejects(add(suite(PASSING)), { name: 'Refusal', faults: ['commit'] });
    assert.match((await add(suite(PASSING), 'main')).summary, /1 passed, for \w+, which is not the head/);
    const stale = await change.trace(discounting());
    assert.deepEqual([runs(stale), stale.codes], [['tests passed false'], ['evidence_for_other_commit']]);
    assert.deepEqual(stale.facts, ['no test run recorded after this edit']);

    const named = suite(
      `<properties><property name="git.commit" value="${repo.head.slice(0, 9)}"/></properties>${FAILING}`,
    );
    await assert.rejects(add(named, 'main'), /cannot be evidence for/);
    assert.equal((await add(Buffer.from(`\ufeff${named}`, 'utf16le'))).kind, 'tests');
    assert.deepEqual((await change.trace(discounting())).facts, ['last test run failed']);
  });

  it("take a pull request's checks, and each review for the commit that it saw", async () => {
    const review = (state, oid) => ({ author: { login: 'reviewer' }, state, body: 'Private words', commit: { oid } });
    const view = {
      number: 8,
      title: 'Coupons',
      headRefOid: repo.head,
      statusCheckRollup: [
        { name: 'unit', status: 'IN_PROGRESS', conclusion: '' },
        { context: 'lint', state: 'FAILURE' },
      ],
      reviews: [review('APPROVED', 'f'.repeat(40)), review('CHANGES_REQUESTED', repo.head)],
    };
    assert.match(
      (await add(`\ufeff${JSON.stringify(view)}`)).summary,
      /^Pull request #8: 2 checks \(1 failed\) and 2 reviews/,
    );
    const trace = await change.trace();
    assert.deepEqual(runs(trace), [
      'check failed true',
      'check unknown true',
      'review passed false',
      'review failed true',
    ]);
    assert.deepEqual([trace.having('included-in')[0].to.id, trace.hunks], ['#8', []]);
    assert.doesNotMatch(JSON.stringify(trace), /Private words/);
  });

  it('keep a decision with its own check when the file is attached again', async () => {
    const file = scratchFile('pull.json', '');
    const linksWith = async (unit) => {
      const statusCheckRollup = [
        { name: 'unit', state: unit },
        { name: 'flaky', state: 'FAILURE' },
      ];
      fs.writeFileSync(file, JSON.stringify({ headRefOid: repo.head, statusCheckRollup }));
      await attachFile(change.capture, file, {}, change.host);
      return (await change.trace()).having('verified-by');
    };
    await saveDecision(change.capture, (await linksWith('PENDING'))[0].id, { review: 'rejected' }, change.env);
    assert.deepEqual(
      (await linksWith('FAILURE')).map(({ sources, review }) => `${sources[0].fact} ${review}`),
      ['The check unit is "failure". pending', 'The check flaky is "failure". rejected'],
    );
  });

  it('remember a transcript by its path alone, until it is detached', async () => {
    const { capture, env, host } = change;
    const file = scratchFile('session.jsonl', String(discounting()));
    await attachFile(capture, file, {}, host);
    await attachFile(capture, file, {}, host);
    assert.deepEqual((await change.trace()).prompts, [['Apply coupons']]);
    const stored = fs.readdirSync(env.ABRIDGE_HOME, { recursive: true }).filter((name) => name.endsWith('.json'));
    for (const name of stored) assert.doesNotMatch(fs.readFileSync(`${env.ABRIDGE_HOME}/${name}`, 'utf8'), /coupon/i);

    fs.rmSync(file);
    assert.deepEqual((await change.trace()).codes, ['transcript_unreadable']);
    await removeAttachment(capture, (await listAttachments(capture, env))[0].id, env);
    assert.deepEqual(await listAttachments(capture, env), []);
    await assert.rejects(removeAttachment(capture, '../x', env), /Nothing is attached/);
  });

  it('refuse a file of no known kind, as a named transcript is refused', async () => {
    await assert.rejects(add('{"name":"shop"}'), /is not a transcript.*JUnit XML/);
    await assert.rejects(add(Buffer.from(suite(PASSING), 'utf16le')), /UTF-16 needs a byte order mark/);
    await assert.rejects(change.trace('hello'), { name: 'Refusal' });
  });
});
