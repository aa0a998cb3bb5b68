import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { abridge } from '../../../src/features/abridge/abridge.ts';
import { openReview } from '../../../src/features/review/reviewing.ts';
import { parseCommandLine } from '../../../src/hosts/cli/program.ts';
import { readPatch, refusal } from '../../support/reading.ts';
import { scratch, scratchFile } from '../../support/scratch.ts';
import { auditors, findingsIn, stepOf, unclaimedIn } from './auditor.ts';
import { ANSWERS, cite, oneClaim, sampleBranch } from './sample.ts';

const SAMPLE = path.join(import.meta.dirname, '..', '..', 'fixtures', 'audit-v1');
const FINDINGS = {
  'claim-01': ['disagreement', 'contradicted'],
  'claim-02': ['label_only', 'overruled'],
  'claim-03': ['unverified', 'undecided'],
  'claim-04': [],
};

describe('abridge audit', () => {
  const start = auditors();
  let repo;
  before(() => (repo = sampleBranch()));

  it('reports a false claim, a mere label, an invented citation and an unclaimed change', async () => {
    const auditor = await start(ANSWERS);
    const { status, json } = await auditor.command(repo, 'audit', '--backend', 'openai', '--json');
    assert.deepEqual([status, json.outcome, auditor.server.violations], [0, 'complete', []]);
    assert.deepEqual(Object.entries(findingsIn(json)), Object.entries(FINDINGS));
    assert.deepEqual(unclaimedIn(json), ['src/retry.js: no claim', 'src/upload.js: no claim']);
    assert.deepEqual(auditor.server.requests.map(stepOf), Object.keys(ANSWERS));
    for (const step of Object.values(json.steps)) assert.equal(step.isolation, 'enforced');
    const [{ brief }] = auditor.requests('adjudication');
    assert.deepEqual(brief.match(/claim-\d\d/g).sort(), ['claim-01', 'claim-02', 'claim-03']);
    assert.match(brief, /2: {3}return load\(\);/);

    const shown = await auditor.command(repo, 'audit', 'show', '--fail-on-findings');
    assert.equal(shown.status, 4);
    assert.match(shown.stdout, /Findings: 3 of 4 claims flagged, and 2 unclaimed changes\./);
    assert.match(shown.stdout, /From the code, by a model: contradicted\..*\n +src\/retry.js:1 \[against\]/);
    assert.match(shown.stdout, /A model's ruling: fails\. The easier substitute is not ruled out\./);
    assert.match(shown.stdout, /src\/log.js:7 \[unverified: there is no such file\]/);
    assert.match(shown.stdout, /Changed without saying so \(2\)\n(?: .*\n)? {2}src\/upload.js:1/);

    const allowed = [...Object.values(FINDINGS).flat(), 'unclaimed'].flatMap((kind) => ['--allow', kind]);
    assert.equal((await auditor.command(repo, 'audit', 'show', '--fail-on-findings', ...allowed)).status, 0);
  });

  it('tells a line that is cited against a claim from one that is cited for it', async () => {
    const citations = [
      cite('src/retry.js', 1, 'TRIES = 2', { against: true }),
      cite('src/timeout.js', 1, 'SECONDS = 10'),
    ];
    const auditor = await start(oneClaim({ status: 'partial', citations }));
    await auditor.audit(repo);
    const reading = await abridge({ folder: repo.folder, selection: { kind: 'branch' } }, auditor.host);
    const { state } = await openReview(reading, auditor.host);
    assert.deepEqual([...state.cited.values()], [['against claim-01'], ['for claim-01']]);
  });

  it('leaves a partial audit that says so when the budget ends, and resumes it', async () => {
    const auditor = await start(ANSWERS);
    const cut = await auditor.command(repo, 'audit', '--backend', 'anthropic', '--max-calls', '2');
    assert.equal(cut.status, 3);
    assert.match(cut.stdout, /^Partial: 4 claims\. Next: score from the code\.$/m);
    assert.match(cut.stdout, /The audit is partial: it stopped at "Score from the code"\. The limit on calls, 2,/);
    assert.match(cut.stderr, /abridge audit resume \d{8}-/);

    const resume = ['audit', 'resume', '--backend', 'anthropic', '--max-calls', '4', '--json'];
    const { status, json } = await auditor.command(repo, ...resume);
    assert.deepEqual([status, json.outcome, json.budget.spent.calls], [0, 'complete', 4]);
    assert.deepEqual(findingsIn(json), FINDINGS);
    assert.deepEqual(auditor.server.requests.map(stepOf), Object.keys(ANSWERS));
  });

  it('goes through every step by packet with no key, and records isolation as unobserved', async () => {
    const auditor = await start({});
    let ended = await auditor.command(repo, 'audit', '--json');
    const packets = {};
    for (const [step, answer] of Object.entries(ANSWERS)) {
      assert.deepEqual([ended.status, ended.json.next], [3, step]);
      packets[step] = ended.json.packet;
      const file = scratchFile('answer.json', JSON.stringify({ audit: ended.json.id, step, ...answer }));
      ended = await auditor.command(repo, 'audit', 'answer', ended.json.id, file, '--json');
    }
    assert.deepEqual([ended.status, findingsIn(ended.json), auditor.server.requests], [0, FINDINGS, []]);
    for (const step of Object.values(ended.json.steps))
      assert.deepEqual([step.by, step.isolation], ['packet', 'unobserved']);
    assert.match(packets.vision, /walrus/);
    assert.doesNotMatch(packets.claims + packets.vision, /TRIES/);
    assert.match(packets.implementation, /TRIES = 2/);
    assert.doesNotMatch(packets.implementation, /walrus|heron|tried three times/);
  });

  it('opens an audit that was stored in format version 1', async () => {
    const auditor = await start({});
    fs.cpSync(path.join(SAMPLE, 'store'), auditor.home, { recursive: true });
    const { status, json } = await auditor.command({ folder: scratch() }, 'audit', 'show', '--json');
    assert.deepEqual([status, json.outcome, findingsIn(json)], [0, 'complete', FINDINGS]);
    assert.deepEqual(unclaimedIn(json), ['src/retry.js: no claim', 'src/upload.js: no claim']);
    assert.equal(json.claims[0].implementation.citations[0].excerpt, '1: export const TRIES = 2;');

    const { state } = await openReview(
      await readPatch(fs.readFileSync(path.join(SAMPLE, 'change.patch'))),
      auditor.host,
    );
    assert.deepEqual([...state.cited.values()].flat().sort(), ['about claim-01', 'about claim-02']);
  });

  it('refuses flags that do not go together', () => {
    for (const [args, why] of [
      ['audit --claims-only', /needs --backend/],
      ['audit --project --staged', /cannot be used with/],
      ['audit show --allow typos', /The kinds are disagreement/],
      ['audit diff one.json', /Missing required argument/],
    ])
      assert.throws(() => parseCommandLine(args.split(' ')), refusal('invalid_request', why));
  });
});
