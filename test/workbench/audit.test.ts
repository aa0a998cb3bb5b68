import assert from 'node:assert/strict';
import { runCommand } from '../support/command.ts';
import { startEditor } from '../support/editor.ts';
import { startModelServer } from '../support/model-server.ts';
import { Repo } from '../support/repository.ts';
import { Workbench } from '../support/workbench.ts';

const MARKUP = '<b>x</b> [go](command:abridge.cancel)';
const RETRIES = 'Failed requests are retried three times.';
const BACKOFF = 'Retries back off exponentially.';
const BEFORE = `export async function get(url) {
  return fetch(url);
}
`;
const AFTER = `import { ATTEMPTS } from './limits.js';

export async function get(url) {
  for (let attempt = 1; attempt < ATTEMPTS; attempt++) {
    const response = await fetch(url);
    if (response.ok) return response;
  }
  return fetch(url);
}
`;

const submit = (input) => ({ calls: [{ name: 'submit', input }] });

function script({ body }) {
  const fields = JSON.stringify(body.tools);
  if (fields.includes('rules_out_substitute'))
    return submit({
      claims: ['claim-01', 'claim-02'].map((id) => ({
        id,
        verdict: 'fails',
        rules_out_substitute: true,
        reason: `It tries twice. ${MARKUP}`,
      })),
    });
  if (fields.includes('headline')) {
    const listed = (quote) => ({ description: quote, headline: quote === RETRIES, source: 'README.md', quote });
    return submit({ claims: [BACKOFF, RETRIES, 'It is small.'].map(listed) });
  }
  const scored = (id, status, evidence, citations) => ({
    ...{ id, status, evidence, citations },
    falsification_criterion: 'A request that keeps failing is not sent four times.',
  });
  if (!fields.includes('end_line')) {
    const cited = (quote) => [{ source: 'README.md', quote }];
    return submit({
      claims: [
        scored('claim-01', 'done', 'It says so.', cited(BACKOFF)),
        scored('claim-02', 'done', MARKUP, cited(RETRIES)),
      ],
    });
  }
  return submit({
    claims: [
      scored('claim-01', 'done', 'It sleeps.', [{ path: 'src/sleep.js', line: 3, quote: 'await sleep(2 ** attempt)' }]),
      scored('claim-02', 'contradicted', 'The loop runs once.', [
        { path: 'src/http.js', line: 4, quote: 'attempt < ATTEMPTS', against: true },
        { path: 'src/limits.js', line: 2, quote: 'ATTEMPTS = 2', against: true },
      ]),
    ],
    unclaimed: [],
  });
}

// The tests share one window, and each goes on from the one before.
describe('a reviewer audits what a branch claims', () => {
  let editor, server, repo, w, panel;
  const claim = (id) => panel.getByRole('article', { name: `Claim ${id}` });
  const button = (name) => panel.getByText(name, { exact: true });

  before(async () => {
    server = await startModelServer(script, { key: null });
    const limits = '// Shared limits.\nexport const ATTEMPTS = 2;\n';
    repo = Repo.withBranch({
      'README.md': ['# Client\n', `# Client\n\n${RETRIES}\n${BACKOFF}\nIt is small.\n`],
      'src/http.js': [BEFORE, AFTER],
      'src/limits.js': [limits, limits],
      'src/tls.js': ['export const verify = true;\n', 'export const verify = false;\n'],
    });
    editor = await startEditor();
    editor.configure({
      'abridge.backend': 'openai',
      'abridge.model': 'stand-in',
      'abridge.endpoint': server.endpoint('openai'),
      'abridge.offerAuditAfterCommits': 1,
    });
    w = await Workbench.open(editor, repo.folder);
  });
  afterEach(function () {
    return w?.screenshot(`audit ${this.currentTest.title}`);
  });
  after(() => Promise.all([editor?.stop(), server?.close()]));

  it('agrees to what is sent, and edits the list before it is scored', async () => {
    await w.run('Abridge: Audit Claims');
    await w.pick('This change');
    const dialog = w.page.locator('.monaco-dialog-box', { hasText: server.endpoint('openai') });
    assert.match(await dialog.innerText(), /1 commit message, 1 document \(README\.md\) would be sent/);
    assert.deepEqual(server.requests, []);
    await dialog.getByRole('button', { name: 'Send' }).click();
    panel = await w.webviewWith('section[aria-label=Claims]');
    await claim('claim-03').getByText('Remove').waitFor();
    const listed = await panel.getByRole('heading', { level: 2 }).allInnerTexts();
    // The pause lets the next claim move under the pointer.
    await claim('claim-01').getByText('Remove').dblclick({ delay: 150 });
    await claim('claim-03').waitFor({ state: 'detached' });
    await button('Bring Back Removed Claim').click();
    await claim('claim-03').waitFor();
    assert.deepEqual(await panel.getByRole('heading', { level: 2 }).allInnerTexts(), listed);
    await claim('claim-03').getByText('Remove').click();
    await claim('claim-03').waitFor({ state: 'detached' });
    assert.equal(server.requests.length, 1);
  });

  it('sees both sides, with the disagreement first and the words of the model as text', async () => {
    await button('Score with Model').click();
    await panel.getByRole('status').getByText('2 of 2 claims flagged, and 2 unclaimed changes').waitFor();
    assert.equal(await panel.getByRole('article').first().getAttribute('aria-label'), 'Claim claim-02');
    await claim('claim-02').getByRole('group', { name: 'From the documents' }).getByText(MARKUP).waitFor();
    await claim('claim-02').getByRole('group', { name: 'From the code' }).getByText('contradicted').waitFor();
    await claim('claim-01').getByText('unverified evidence').waitFor();
    assert.equal(await panel.locator('main b, main a').count(), 0);
    await w.run('View: Toggle Maximized Panel');
  });

  it('goes from a flagged claim to its line, in the diff or outside it', async () => {
    await button('src/http.js:4').click();
    await w.cursorOn(/attempt < ATTEMPTS/);
    await button('src/limits.js:2').click();
    await w.cursorOn(/^export const ATTEMPTS = 2/);
    await claim('claim-02').getByText('README.md:3').first().click();
    await w.cursorOn(/retried three times/);
    await button('src/tls.js:1 (before)').click();
    await w.cursorOn(/verify = true/);
  });

  it('is told that it is stale after a commit, and is offered another, which does not start by itself', async () => {
    const sent = server.requests.length;
    repo.commit({ 'src/limits.js': 'export const ATTEMPTS = 4;\n' });
    await panel.getByText(/^Stale: .* has moved/).waitFor();
    await button('src/limits.js:2').click();
    await w.cursorOn(/^export const ATTEMPTS = 2/);
    await w.page.locator('.notification-toast', { hasText: 'was audited at least 1 commit ago' }).waitFor();
    assert.equal(server.requests.length, sent);
  });

  it('audits again, and finds the earlier audit listed', async () => {
    await button('Audit Again').click();
    await claim('claim-03').waitFor();
    await w.run('Abridge: Audit Claims');
    await w.pick('stale');
    await claim('claim-01').getByText('unverified evidence').waitFor();
  });

  it('has the audit back after a reload', async () => {
    await Promise.all([w.page.waitForEvent('load'), w.run('Developer: Reload Window')]);
    await w.page.getByRole('tab', { name: 'Claims' }).click();
    panel = await w.webviewWith('section[aria-label=Claims]');
    await claim('claim-01').getByText('unverified evidence').waitFor();
  });

  it('sees the panel close when the command deletes its audit', async () => {
    const [, id] = /Audit (\S+), of snapshot/.exec(await panel.locator('main').innerText());
    assert.equal((await runCommand(['audit', 'forget', id], { cwd: repo.folder })).status, 0);
    await w.page.getByRole('tab', { name: 'Claims' }).waitFor({ state: 'detached' });
  });
});
