import assert from 'node:assert/strict';
import fs from 'node:fs';
import { nextPacket, toEditableClaims } from '../../../src/features/audit/by-hand.ts';
import { isOwnOutput } from '../../../src/features/audit/isolation.ts';
import { buildReport, diffReports } from '../../../src/features/audit/resection.ts';
import { auditToJson } from '../../../src/features/audit/view/output.ts';
import { readRepo } from '../../support/reading.ts';
import { Repo } from '../../support/repository.ts';
import { auditors, submit, unclaimedIn } from './auditor.ts';
import { ANSWERS, oneClaim, sampleBranch } from './sample.ts';

const read = (path, tree) => ({ name: 'read_file', input: { path, tree } });
const search = (text, more) => ({ name: 'search', input: { text, ...more } });
const prose = (word) =>
  Array.from({ length: 8 }, (_, n) => `Sentence ${n} is of the ${word} and its habits.\n`).join('');
const CALLS_AT_ONCE = 12;

/** The code reader makes all these calls before it answers. */
function prying(calls, answers = oneClaim()) {
  const implementation = ({ turn }) => {
    const some = calls.slice(turn * CALLS_AT_ONCE, (turn + 1) * CALLS_AT_ONCE);
    return some.length > 0 ? { calls: some } : submit(answers.implementation);
  };
  return { ...answers, implementation };
}

const toldTo = (auditor) => auditor.requests('implementation').flatMap(({ turn, answers }) => (turn ? answers : []));

describe('the two sides of an audit', () => {
  const start = auditors();

  it("are sent nothing of each other's, whatever they ask for", async () => {
    const repo = Repo.init({
      'README.md': prose('aardvark'),
      'docs/gone.md': prose('badger'),
      'docs/moved.md': prose('capybara'),
      'was-plain.txt': prose('dingo'),
      'src/timeout.js': 'export const TIMEOUT_SECONDS = 30;\n',
    });
    repo.git('checkout', '-q', '-b', 'topic');
    fs.symlinkSync('README.md', repo.path('link.js'));
    fs.symlinkSync('docs', repo.path('shelf'));
    const changes = {
      'README.md': `${prose('aardvark')}It has habits like an echidna.\n`,
      ...{ 'docs/gone.md': null, 'docs/moved.md': null, 'was-plain.txt': null },
      'src/moved.txt': `${prose('capybara')}And more.\n`,
      'docs/now-prose.md': prose('dingo'),
      'docs/api.txt': 'The habits of a ferret.\n',
      'plan.cfg': 'The habits of a gecko.\n',
      'src/copy.dat': 'The habits of an ibex.\n',
      'src/timeout.js': 'export const TIMEOUT_SECONDS = 10; // habits of the zebra\n',
    };
    repo.commit(changes, 'Wait less, like a jackal');
    const { whole } = await readRepo(repo);
    const paths = ['README.md', './/README.md', 'src/../README.md', 'link.js', 'shelf/gone.md', 'shelf/now-prose.md'];
    const calls = [
      ...[...paths, 'src/moved.txt', 'docs/api.txt', 'plan.cfg', 'src/copy.dat'].map((path) => read(path)),
      ...['README.md', 'docs/gone.md', 'docs/moved.md', 'was-plain.txt'].map((path) => read(path, 'before')),
      ...['.git/COMMIT_EDITMSG', '.git/abridge/audits', 'HEAD:README.md', '', 'docs', 'src'].map((path) => read(path)),
      ...[{}, { tree: 'before' }, { path: 'README.md' }, { path: 'docs' }].map((more) => search('habits', more)),
      search('Wait less'),
      ...whole.files.flatMap((file) => [file, ...file.hunks]).map(({ id }) => ({ name: 'read_hunk', input: { id } })),
    ];
    const { vision, ...answers } = prying(calls);
    vision.claims[0].evidence = 'So says the kestrel.';
    const auditor = await start({
      ...answers,
      vision: ({ turn }) => (turn === 0 ? { calls: [read('src/timeout.js'), search('TIMEOUT')] } : submit(vision)),
    });
    const description = { name: 'about.txt', bytes: Buffer.from('The habits of an ibex.') };
    const audit = await auditor.audit(repo, { descriptions: [description], documents: ['*.cfg'] });

    assert.equal(audit.outcome, 'complete');
    const told = toldTo(auditor);
    assert.equal(told.length, calls.length);
    assert.match(told.join('\n'), /^complete: @@ \S+ src\/timeout.js.*\n.*\n.*zebra/m);
    assert.match(told.join('\n'), /^complete: 1 match .*\nsrc\/timeout.js:1/m);
    assert.doesNotMatch(told.filter((text) => /is a folder/.test(text)).join(), /README|\.md|api\.txt|moved|plan/);
    assert.doesNotMatch(
      auditor.sent('implementation'),
      /aardvark|badger|capybara|dingo|echidna|ferret|gecko|ibex|jackal|kestrel/,
    );
    for (const word of ['echidna', 'ferret', 'gecko', 'ibex', 'jackal'])
      assert.match(auditor.sent('vision'), RegExp(word));
    assert.doesNotMatch(auditor.sent('claims', 'vision'), /zebra|TIMEOUT_SECONDS/);
    assert.deepEqual(auditor.requests('vision')[1].answers, Array(2).fill('error: There is no such tool.'));
    for (const { body } of [...auditor.requests('claims'), ...auditor.requests('vision')])
      assert.deepEqual(
        body.tools.map(({ name }) => name),
        ['submit'],
      );
    // What is kept from the code reader and is no document is not passed over.
    for (const path of ['src/moved.txt', 'src/copy.dat'])
      assert.match(unclaimedIn(audit).join('\n'), RegExp(`^${path}: not shown$`, 'm'));
  });

  it("are not sent an earlier audit's output that was saved in the checkout", async () => {
    const repo = sampleBranch();
    const first = await start(ANSWERS);
    const { open, text } = await first.audit(repo);
    const { packet } = await nextPacket(await first.begin(repo), {}, first.host);
    const reports = ['vision', 'implementation'].map((role) => buildReport(open.audit, role));
    const saved = {
      'packet.log': packet,
      'report.md': text,
      'report.log': text,
      'audit.json': auditToJson(open.audit, null),
      'claims.json': JSON.stringify({ claims: toEditableClaims(open.audit) }, null, 2),
      'vision.json': JSON.stringify(reports[0], null, 2),
      'diff.json': JSON.stringify(diffReports(...reports, 0)),
      'answer.txt': `\`\`\`json\n${JSON.stringify(ANSWERS.vision)}\n\`\`\``,
    };
    repo.commit(saved, 'Save things');

    const second = await start(prying([...Object.keys(saved).map((name) => read(name)), search('the')]));
    const audit = await second.audit(repo);
    assert.doesNotMatch(second.sent('implementation'), /walrus|heron|tried three times/);
    assert.doesNotMatch(second.sent('claims', 'vision'), /TRIES|heron/);
    assert.deepEqual(audit.leftOut, [{ name: 'report.md', why: 'withheld' }]);
    for (const code of ['{ "role": "vision" }', 'const row = { "vision_status": 1 };', '[{ "headline": true }]'])
      assert.equal(isOwnOutput(code), false, code);
  });

  it('are never sent an excluded file, even one that is excluded halfway', async () => {
    const repo = sampleBranch();
    repo.commit({ 'private/plan.md': 'Of the lemur.\n', 'private/a.js': 'marmot();\n', '.env': 'KEY=narwhal\n' });
    const calls = [read('private/a.js'), read('private'), read('.env'), search('mar'), search('KEY')];
    const auditor = await start(prying(calls, ANSWERS));
    const cut = await auditor.audit(repo, { neverSend: ['private'] }, { limits: { calls: 4 } });
    const audit = await auditor.run(cut.open, { limits: { calls: 5 }, neverSend: ['cache.js'] });
    assert.deepEqual([cut.next, audit.outcome], ['adjudication', 'complete']);
    assert.doesNotMatch(auditor.sent(...Object.keys(ANSWERS)), /lemur|marmot|narwhal/);
    assert.doesNotMatch(auditor.sent('adjudication'), /return load/);
    assert.match(audit.text, /Never sent: private\/plan.md\./);
    assert.ok(unclaimedIn(audit).includes('private/a.js: not shown'));

    const descriptions = [{ name: 'plan.md', bytes: Buffer.from('Words.'), file: repo.path('private/plan.md') }];
    await assert.rejects(auditor.begin(repo, { descriptions, neverSend: ['private'] }), /is never sent/);
  });

  it("keep a project's documents from the code reader, and say what was left out", async () => {
    const repo = Repo.init({
      'Readme.md': 'Of the ocelot.\n',
      'docs/a.md': 'Of the pangolin.\n'.repeat(6000),
      'docs/b.md': 'Of the quokka.\n'.repeat(6000),
      'GOALS.txt': 'Of the raccoon.\n'.repeat(6000),
      'src/timeout.js': 'export const TIMEOUT_SECONDS = 10;\n',
    });
    fs.symlinkSync('GOALS.txt', repo.path('VISION.md'));
    repo.commit({});
    repo.git('tag', 'v1');
    repo.commit({ 'Readme.md': 'Of the stoat.\n', 'src/timeout.js': '' });

    const auditor = await start(prying([read('Readme.md'), read('docs/b.md')]));
    const audit = await auditor.audit(repo, { project: 'v1' });
    assert.deepEqual([audit.outcome, audit.claims[0].findings, audit.unclaimed], ['partial', [], []]);
    assert.match(
      audit.text,
      /Cut short for size: docs\/a.md\.\nLeft out for size: docs\/b.md\.\n.*not readable: VISION.md/,
    );
    assert.deepEqual([...new Set(auditor.sent('claims').match(/(?<=Of the )\w+/g))], ['ocelot', 'pangolin']);
    assert.doesNotMatch(auditor.sent('implementation'), /ocelot|quokka/);

    const other = await start(prying([read('GOALS.txt'), search('Of the')]));
    const globs = ['--documents', 'goals.txt', '--documents', 'typo/*.md'];
    const { status, stdout } = await other.command(
      repo,
      'audit',
      '--project',
      'v1',
      ...globs,
      '--backend',
      'anthropic',
    );
    assert.equal(status, 3);
    assert.match(stdout, /Cut short for size: GOALS.txt\.\nNo file matches typo\/\*\.md\./);
    assert.deepEqual([...new Set(other.sent('claims').match(/(?<=Of the )\w+/g))], ['raccoon']);
    assert.doesNotMatch(other.sent('implementation'), /raccoon|ocelot/);
  });
});
