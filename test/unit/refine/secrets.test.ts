import assert from 'node:assert/strict';
import { code } from '../../support/made-up-code.ts';
import { readChange, readPatch, readRepo } from '../../support/reading.ts';
import { added, refiners } from '../../support/refining.ts';
import { Repo } from '../../support/repository.ts';
import { standInModel } from '../../support/stand-in-model.ts';
import { text, times } from '../../support/text.ts';

const SECRET = 'hunter2';
const secret = (name) => text(times(6, (n) => `${name.length}_${n}=${SECRET} ${name}`));
const keyLine = (edge) => `-----${edge} OPENSSH PRIVATE KEY-----`;
const read = (path, tree) => ({ name: 'read_file', input: { path, tree } });
const search = (text, more) => ({ name: 'search', input: { text, ...more } });
const section = (path, line) => text(`--- ${path}`, `+++ ${path}`, '@@ -1 +1 @@', '-old', `+${line}`);
const withheldIn = ({ receipt }) => Object.fromEntries(receipt.model.withheld.map(({ path, why }) => [path, why]));

function assertNeverSent({ server }, pattern = new RegExp(SECRET)) {
  assert.ok(server.requests.length > 0);
  for (const { raw } of server.requests) assert.doesNotMatch(raw, pattern);
}

describe('what a model is never sent', () => {
  const start = refiners();

  it('includes files that usually hold secrets, in any case, and the receipt lists them', async () => {
    const names = ['.env', 'app/.ENV.Local', 'deploy/Server.PEM', '.ssh/config', 'secrets/db.yml', 'a\nb/.npmrc'];
    const files = Object.fromEntries(names.map((name) => [name, secret(name)]));
    const refiner = await start();
    const result = await refiner.refine(await readChange(added({ ...files, 'secrets/vault.ts': code('a') })));
    assertNeverSent(refiner);
    assert.deepEqual(Object.keys(withheldIn(result)).sort(), names.sort());
    assert.deepEqual(result.partitions[0].files, ['secrets/vault.ts']);
    assert.ok(result.text.includes(SECRET));
  });

  it("includes the user's exclusions, however they are spelled", async () => {
    const excluded = {
      'private/': 'src/Private/plan.txt',
      '*.SQL': 'db/seed.sql',
      './ops/hosts': 'ops/hosts',
      'app/(admin)': 'app/(admin)/[id]/page.txt',
      'cafe\u0301': 'caf\u00e9/menu.txt',
    };
    const files = Object.fromEntries(Object.values(excluded).map((name) => [name, secret(name)]));
    const refiner = await start();
    const local = await readChange(added({ ...files, 'a.ts': code('a') }));
    const result = await refiner.refine(local, { neverSend: Object.keys(excluded) });
    assertNeverSent(refiner);
    for (const [glob, name] of Object.entries(excluded)) assert.equal(withheldIn(result)[name], `excluded by ${glob}`);
  });

  it('includes a file that is renamed from or to such a name', async () => {
    const local = await readChange({
      '.env': [secret('one'), null],
      'harmless.txt': [null, `${secret('one')}more\n`],
      'draft.txt': [secret('another'), null],
      'prod.tfvars': [null, `${secret('another')}more\n`],
      'a.ts': [null, code('a')],
    });
    const refiner = await start();
    const calls = [
      read('harmless.txt'),
      read('draft.txt', 'before'),
      search('hunter'),
      search('hunter', { tree: 'before' }),
    ];
    await refiner.answersTo(local, calls);
    assertNeverSent(refiner);
  });

  it('includes a file with a private key anywhere in it', async () => {
    const holder = (last) => text(keyLine('BEGIN'), SECRET, keyLine('END'), times(9, String), `${last} ${SECRET}`);
    const local = await readChange({
      'changed.txt': [holder('old'), holder('new')],
      'unchanged.txt': [holder('same'), holder('same')],
      'a.ts': [null, code('a')],
    });
    const refiner = await start();
    await refiner.answersTo(local, [read('unchanged.txt'), read('changed.txt', 'before'), search('hunter')]);
    assertNeverSent(refiner);
    assert.deepEqual(withheldIn(await refiner.refine(local)), { 'changed.txt': 'holds a private key' });
  });

  const patches = {
    'a path that starts with dots': section('../old/.env', SECRET) + section('./conf/./id_rsa', SECRET),
    'an absolute path': section('/srv/app/.env', SECRET),
    'only the end of a key': text('--- a/k', '+++ b/k', '@@ -9,2 +9,2 @@', '-old', `+${SECRET}`, ` ${keyLine('END')}`),
    'a later commit that renames the file': text(
      'diff --git a/draft b/draft',
      ...['--- a/draft', '+++ b/draft', '@@ -1 +1 @@', '-old', `+${SECRET}`],
      ...['diff --git a/draft b/.env', 'similarity index 100%', 'rename from draft', 'rename to .env'],
    ),
  };
  for (const [name, patch] of Object.entries(patches)) {
    it(`includes a secret in a patch with ${name}`, async () => {
      const refiner = await start();
      await refiner.refine(await readPatch(section('notes.txt', 'new') + patch));
      assertNeverSent(refiner);
    });
  }

  it('cannot be read, searched or listed', async () => {
    const repo = Repo.init({
      '.env': secret('env'),
      'deals/merger/terms.txt': secret('terms'),
      'docs/merger.key': secret('key'),
      'docs/open.txt': 'hunter gatherer\n',
    });
    repo.git('checkout', '-q', '-b', 'topic');
    repo.commit({ 'a.ts': code('a') });
    const refiner = await start();
    const refused = [read('.env'), read('./docs/..//.env'), read('/.env/'), read('deals'), read('deals/absent')];
    const calls = [read(''), read('docs'), search('hunter'), search('hunter', { path: 'deals' }), ...refused];
    const answers = await refiner.answersTo(await readRepo(repo), calls, { neverSend: ['deals'] });
    assertNeverSent(refiner, /hunter2|merger/);
    assert.deepEqual(
      answers.slice(0, 3).map((answer) => answer.split('\n').slice(1)),
      [['a.ts', 'docs/'], ['docs/open.txt'], ['docs/open.txt:1: hunter gatherer']],
    );
    for (const answer of answers.slice(3)) assert.match(answer, /^(?:unavailable|error): /);
    assert.equal(answers.at(-1), answers.at(-2));
  });

  it("is not named by a rule's marker in a file that is sent", async () => {
    const local = await readChange({
      'merger.ts': [code('moved') + code('stays'), code('stays')],
      'open.ts': [code('open'), code('open') + code('moved') + code('new')],
    });
    assert.match(local.json.text.split('=== open.ts')[1], /^\^ moved from merger\.ts/m);
    const refiner = await start((request) =>
      request.turn === 0 ? { calls: [{ name: 'preview_plan', input: {} }] } : standInModel(request),
    );
    const { requests } = await refiner.refine(local, { neverSend: ['merger.ts'] });
    assert.match(requests[0].brief, /^\^ stays: stands for repeated or moved code$/m);
    assertNeverSent(refiner, /merger/);
  });

  it("stays so when the change takes the exclusion out of the workspace's settings", async () => {
    const settings = ['{ "abridge.neverSend": ["deals"] }\n', '{}\n'];
    const files = added({ 'deals/terms.txt': secret('terms'), 'a.ts': code('a') });
    const refiner = await start();
    await refiner.refine(await readChange({ '.vscode/settings.json': settings, ...files }));
    assertNeverSent(refiner);
  });

  it("includes what the repository's settings exclude, committed or only in the checkout", async () => {
    const files = added({ 'deals/terms.txt': secret('terms'), 'pay.csv': secret('pay'), 'a.ts': code('a') });
    const committed = '{ "abridge.neverSend": ["deals", 7] }\n';
    const repo = Repo.withBranch({ '.vscode/settings.json': [committed, committed], ...files });
    repo.write({ '.vscode/settings.json': '\ufeff{ // mine\r\n "abridge.neverSend": ["*.csv"], }' });
    const refiner = await start();
    const result = await refiner.refine(await readRepo(repo));
    assertNeverSent(refiner);
    assert.deepEqual(Object.keys(withheldIn(result)), ['deals/terms.txt', 'pay.csv']);
  });

  it('includes copies of such files, and all that is not code in a folder of secrets', async () => {
    const names = ['secrets/db.conf', '.env-prod', '.env~', '.flaskenv', 'tls/server.key.bak', 'config/secrets.py'];
    const refiner = await start();
    const files = Object.fromEntries(names.map((name) => [name, secret(name)]));
    await refiner.refine(await readChange(added({ ...files, 'a.ts': code('a') })));
    assertNeverSent(refiner);
  });

  it("includes what a subfolder's settings exclude, in a patch too", async () => {
    const settings = '{ "abridge.neverSend": ["config/prod.js"] }\n';
    const files = added({ 'app/config/prod.js': secret('prod'), 'a.ts': code('a') });
    const repo = Repo.withBranch({ 'app/.vscode/settings.json': [settings, settings], ...files });
    const refiner = await start();
    await refiner.refine(await readRepo(repo));
    await refiner.refine(await readPatch(repo.git('diff', 'main')), { workingFolder: repo.path('app', 'config') });
    assertNeverSent(refiner);
  });

  it('stays so in a resumed run that does not repeat the exclusion', async () => {
    const local = await readChange(added({ 'deals/terms.txt': secret('terms'), 'a.ts': code('a') }));
    const refiner = await start(() => ({ fault: 'refusal' }));
    await refiner.refine(local, { neverSend: ['deals'] });
    assert.equal((await refiner.refine(local, { resume: true })).requests.length, 1);
    assertNeverSent(refiner);
  });
});
