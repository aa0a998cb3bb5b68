import assert from 'node:assert/strict';
import { parseSavedJson } from '../../../src/features/audit/answers.ts';
import { answerStep, editClaims, nextPacket, toEditableClaims } from '../../../src/features/audit/by-hand.ts';
import { locateQuotation, toWholeSource } from '../../../src/features/audit/sources.ts';
import { openAudit } from '../../../src/features/audit/store.ts';
import { formatAudit } from '../../../src/features/audit/view/output.ts';
import { buildAuditState } from '../../../src/features/audit/view/state.ts';
import { refusal } from '../../support/reading.ts';
import { auditors } from './auditor.ts';
import { ANSWERS, oneClaim, sampleBranch, score } from './sample.ts';

const SAVED = {
  'a byte-order mark': (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'blank lines': (text) => Buffer.from(`${text}\n\n\n`),
};

describe('an audit by hand', () => {
  const start = auditors();
  let repo;
  before(() => (repo = sampleBranch()));
  const answer = (open, json, { host }) =>
    answerStep(open, { name: 'answer.json', bytes: Buffer.from(JSON.stringify(json)) }, {}, host);

  it("refuses another step's answer, and a faulty one once", async () => {
    const auditor = await start({});
    const open = await answer(await auditor.begin(repo), ANSWERS.claims, auditor);
    for (const address of [{ step: 'claims' }, { role: 'implementation' }, { audit: 'another', step: 2 }])
      await assert.rejects(answer(open, { ...address, ...ANSWERS.vision }, auditor), /is waiting for "vision"/);

    const packet = { name: 'The clipboard', bytes: Buffer.from((await nextPacket(open, {}, auditor.host)).packet) };
    await assert.rejects(answerStep(open, packet, {}, auditor.host), /holds the packet itself/);

    const faulty = { claims: ANSWERS.vision.claims.slice(1) };
    await assert.rejects(answer(open, faulty, auditor), refusal('invalid_request', /claim-01 has no valid answer/));
    const refused = await openAudit(repo.folder, open.audit.id, auditor.host);
    assert.match((await nextPacket(refused, {}, auditor.host)).packet, /was refused:\n- claim-01 has no valid/);
    const { audit } = await answer(refused, faulty, auditor);
    assert.deepEqual([audit.steps.vision.state, audit.vision.length], ['short', 3]);
    assert.match(formatAudit(buildAuditState(audit, null)), /Isolation is unobserved/);
  });

  it("never takes the documents' answer for the code's", async () => {
    const auditor = await start({});
    const listed = await answer(await auditor.begin(repo), ANSWERS.claims, auditor);
    const open = await answer(listed, ANSWERS.vision, auditor);
    for (let paste = 0; paste < 2; paste++)
      await assert.rejects(answer(open, ANSWERS.vision, auditor), /from the documents again/);
    assert.equal((await openAudit(repo.folder, open.audit.id, auditor.host)).version, open.version);
  });

  it('scores an edited list, and keeps an audit whose list has been scored', async () => {
    const auditor = await start({ ...oneClaim(), claims: ANSWERS.claims });
    const listed = await auditor.audit(repo, {}, { claimsOnly: true });
    const edited = await editClaims(listed.open, [{ description: 'It is mine.' }], 'claims.json', auditor.host);
    const audit = await auditor.run(edited);
    assert.deepEqual([audit.id, audit.outcome, audit.steps.claims.by], [listed.id, 'complete', 'user']);
    assert.deepEqual([audit.claims.length, audit.claims[0].quotation, audit.claims[0].findings], [1, null, []]);
    for (const step of ['vision', 'implementation']) assert.match(auditor.sent(step), /It is mine\./);
    assert.doesNotMatch(auditor.sent('vision', 'implementation'), /three tries/);

    const again = await editClaims(
      audit.open,
      { claims: toEditableClaims(listed.open.audit) },
      'claims.json',
      auditor.host,
    );
    assert.deepEqual([again.audit.claims, again.audit.vision], [listed.open.audit.claims, []]);
    assert.equal((await openAudit(repo.folder, audit.id, auditor.host)).audit.vision.length, 1);
    await assert.rejects(editClaims(again, [{ headline: true }], 'claims.json', auditor.host), /claims.0.description/);
  });

  it('prints nothing that a terminal would act on, and no line that outside text made', async () => {
    const hostile = 'a\u001b[2J\u009b31m\u202e\rb\n! claim-99: forged';
    const own = sampleBranch();
    own.commit({}, hostile);
    const auditor = await start({});
    const answers = oneClaim({ evidence: hostile, status: 'partial' }, { description: hostile, quote: hostile });
    answers.adjudication.claims[0].reason = hostile;
    let open = await auditor.begin(own);
    const printed = [];
    for (const [step, json] of Object.entries(answers)) {
      if (step === 'vision') {
        await assert.rejects(answer(open, { claims: [score(hostile, 'done')] }, auditor), /is not one of the claims/);
        open = await openAudit(own.folder, undefined, auditor.host);
      }
      printed.push((await nextPacket(open, {}, auditor.host)).packet);
      open = await answer(open, json, auditor);
    }
    printed.push(formatAudit(buildAuditState(open.audit, null)));
    for (const text of printed) assert.doesNotMatch(text, /[^\P{Cc}\n]|\u202e/u);
    for (const text of printed.slice(2)) assert.doesNotMatch(text, /^! claim-99/m);
  });

  it('finds a quotation however its document is wrapped, spaced or accented', () => {
    const source = toWholeSource('description', 'pr.md', 'Title\n\nThe cafe\u0301\u00a0is  \n  open.');
    const { line, problem } = locateQuotation({ source: 'pr.md', quote: 'The caf\u00e9 is open.' }, [source]);
    assert.deepEqual([line, problem], [3, null]);
  });

  it('reads files as people save them', async () => {
    const json = JSON.stringify(ANSWERS.claims, null, 2);
    const afterCode = `I read:\n\`\`\`js\nretry();\n\`\`\`\n1. So:\n   ~~~~ json\n${json}\n   ~~~~`;
    for (const [form, save] of Object.entries(SAVED))
      for (const text of [json, afterCode, `Here it is:\n\`\`\`json\n${json}\n\`\`\`\nThat is all.`])
        assert.deepEqual(parseSavedJson(save(text), 'answer.json'), ANSWERS.claims, form);
    assert.throws(() => parseSavedJson(Buffer.from('\n'), 'answer.json'), /answer.json is empty/);

    const descriptions = Object.entries(SAVED).map(([name, save]) => ({ name, bytes: save('Café\n\nIt retries.\n') }));
    const { audit } = await (await start({})).begin(repo, { descriptions });
    assert.deepEqual(
      audit.sources.slice(0, 4).map(({ passages }) => passages[0].text),
      Array(4).fill('Café\n\nIt retries.'),
    );
  });
});
