import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { summarizeUsage } from '../../src/features/refine/account.ts';
import { eventually } from '../support/eventually.ts';
import { code } from '../support/made-up-code.ts';
import { startModelServer } from '../support/model-server.ts';
import { Repo } from '../support/repository.ts';
import { pathsOf, planFor, standInModel, submit } from '../support/stand-in-model.ts';
import { registerTestModel, TEST_MODEL } from './test-model.ts';
import { closeAll, command, cursorLine, editor, putCursorOn, shows, shownText } from './window.ts';

/** Two files of this many functions do not fit in one partition. */
const PARTITION = 32;
const REFINED = /^▸ .*model: routine steps/m;
const USUAL = { backend: 'vscode', model: TEST_MODEL };

const text = () => shownText();
const lineInside = (seed) => code(seed).split('\n')[4];
const isAbout = (file, { brief }) => pathsOf(brief).includes(file);
const listSentPaths = (requests) => requests.flatMap(({ brief }) => pathsOf(brief)).sort();
const listStates = ({ partitions }) => partitions.map(({ state, failure }) => failure?.code ?? state);

describe("refining with the editor's model", () => {
  const { showInformationMessage, showErrorMessage } = vscode.window;
  const changed = new Set();
  let model, repo, asked, answer, errors;

  function set(name, value) {
    changed.add(name);
    return vscode.workspace.getConfiguration('abridge').update(name, value, true);
  }

  async function read(files = { 'a.js': [null, code('a')], 'b.js': [null, code('b')] }) {
    repo = Repo.withBranch(files);
    await closeAll();
    await command('abridge.branch', vscode.Uri.file(repo.folder));
    await shows(/^■ a\.js/m);
  }

  const readTwoPartitions = () => read({ 'a.js': [null, code('a', PARTITION)], 'b.js': [null, code('b', PARTITION)] });

  /** Oldest first. */
  function runs() {
    const folder = repo.path('.git/abridge/runs');
    return (fs.existsSync(folder) ? fs.readdirSync(folder) : [])
      .map((id) => JSON.parse(fs.readFileSync(path.join(folder, id, 'run.json'), 'utf8')))
      .sort((a, b) => a.startedAt - b.startedAt);
  }

  before(async () => {
    model = registerTestModel();
    await eventually(async () => assert.equal((await vscode.lm.selectChatModels({ id: 'scripted' })).length, 1));
    for (const [name, value] of Object.entries(USUAL)) await set(name, value);
    changed.clear();
    // The host refuses modal dialogs while it runs tests.
    vscode.window.showInformationMessage = async (message, options) => {
      if (!options?.modal) return undefined;
      asked.push(`${message}\n${options.detail}`);
      return answer;
    };
    vscode.window.showErrorMessage = async (message) => void errors.push(message);
  });
  beforeEach(() => {
    asked = [];
    answer = 'Send';
    errors = [];
    model.script = standInModel;
    model.requests.length = model.sent.length = 0;
  });
  afterEach(async () => {
    await command('abridge.cancel');
    // Last first, so that no backend is left with its provider's own endpoint.
    for (const name of [...changed].reverse()) await set(name, USUAL[name]);
    changed.clear();
  });
  after(async () => {
    Object.assign(vscode.window, { showInformationMessage, showErrorMessage });
    model.dispose();
    for (const name of Object.keys(USUAL)) await set(name, undefined);
  });

  it('answers a tool from the snapshot, counts each request, and says that usage is unknown', async () => {
    await read({ 'a.js': [null, code('a')], 'notes.txt': ['as committed\n', 'as committed\n'] });
    repo.write({ 'notes.txt': 'as edited since\n' });
    model.script = (request) =>
      request.answers.length > 0
        ? standInModel(request)
        : { calls: [{ name: 'read_file', input: { path: 'notes.txt' } }] };
    await command('abridge.refine');

    const [first, second] = model.requests;
    assert.ok(first.tools.includes('read_file') && first.tools.includes('submit_plan'));
    assert.deepEqual(second.calls[0].input, { path: 'notes.txt' });
    assert.equal(second.answers[0].callId, second.calls[0].callId);
    assert.match(second.answers[0].text, /complete[^]*as committed/);
    const [run] = runs();
    const { attempts, toolCalls, basis, tokens, cost } = summarizeUsage(run, 'current');
    assert.deepEqual([run.state, model.requests.length, attempts, toolCalls], ['complete', 2, 2, 1]);
    assert.deepEqual([basis, tokens, cost], ['unknown', null, null]);
    assert.match(asked[0], /abridge-test\/scripted, through the editor[^]*reports no usage/);
    assert.equal(asked[0].includes('Before VS Code 1.127'), Number(vscode.version.split('.')[1]) < 127);
  });

  for (const [name, advice] of [
    ['ChatQuotaExceeded', /allowance is used up/],
    ['ChatRateLimited', /limiting the rate/],
  ]) {
    it(`asks no more after ${name}`, async () => {
      await readTwoPartitions();
      await set('parallel', 1);
      model.script = () => Promise.reject(Object.assign(new Error('Not now.'), { name }));
      await command('abridge.refine');
      assert.equal(model.requests.length, 1);
      for (const { failure } of runs()[0].partitions) assert.match(failure.next, advice);
    });
  }

  it('changes the text only when asked, either way, and keeps the cursor on its line', async () => {
    await read();
    const local = text();
    const { version } = editor().document;
    const line = lineInside('b');
    const row = putCursorOn(code('b').split('\n')[0]);
    const onRow = cursorLine();
    await command('abridge.refine');
    assert.deepEqual([runs()[0].state, editor().document.version], ['complete', version]);

    await command('abridge.showRefined');
    assert.match(text(), REFINED);
    assert.equal(cursorLine(), onRow);
    assert.notEqual(editor().selection.active.line, row);
    await command('abridge.showLocal');
    assert.deepEqual([text(), editor().selection.active.line], [local, row]);

    putCursorOn(line);
    await command('abridge.showRefined');
    assert.match(cursorLine(), REFINED);
    assert.deepEqual([model.requests.length, errors], [1, []]);
  });

  it('sends nothing without consent, and asks once for each repository and route', async () => {
    await read();
    answer = undefined;
    await command('abridge.refine');
    assert.deepEqual([asked.length, model.requests, runs()], [1, [], []]);
    assert.match(asked[0], /20 changed lines of 2 files would be sent, in 1 call/);

    answer = 'Send';
    await command('abridge.refine');
    repo.commit({ 'a.js': code('again') });
    await command('abridge.branch', vscode.Uri.file(repo.folder));
    await command('abridge.refine');
    assert.deepEqual([asked.length, model.requests.length], [2, 2]);

    answer = undefined;
    const server = await startModelServer(standInModel, { key: null });
    try {
      await set('endpoint', server.endpoint('openai'));
      await set('backend', 'openai');
      await command('abridge.refine');
      assert.ok(asked[2].includes(server.endpoint('openai')));
      assert.deepEqual(server.requests, []);
    } finally {
      await server.close();
    }

    await set('backend', 'vscode');
    await read();
    await command('abridge.refine');
    assert.deepEqual([asked.length, model.requests.length], [4, 2]);
  });

  it('keeps the local reading where the provider fails, and says why', async () => {
    await readTwoPartitions();
    model.script = (request) => {
      if (isAbout('b.js', request)) throw new Error('The quota is used up');
      return standInModel(request);
    };
    await command('abridge.refine');
    const [run] = runs();
    assert.deepEqual([run.state, ...listStates(run)], ['partial', 'accepted', 'provider_failure']);
    assert.equal(run.tally.attempts, model.requests.length);
    await command('abridge.showRefined');
    assert.match(text(), /^# Partial\.[^]*^# .*The quota is used up\. .*fallback for b\.js/m);
    assert.deepEqual([text().includes(lineInside('a')), text().includes(lineInside('b'))], [false, true]);
  });

  it('does not try again when the provider denies access', async () => {
    await read();
    model.script = () => {
      throw vscode.LanguageModelError.NoPermissions('Not signed in');
    };
    await command('abridge.refine');
    assert.deepEqual([listStates(runs()[0]), model.requests.length], [['auth_unconfirmed'], 1]);
    assert.match(runs()[0].partitions[0].failure.message, /Not signed in/);
  });

  it('gives up on an answer that stalls, and cancels its token', async () => {
    await read();
    await set('maxQuietSeconds', 0.3);
    await set('maxAttempts', 1);
    model.script = () => ({ fault: 'stall' });
    await command('abridge.refine');
    const [{ state, partitions, tally }] = runs();
    assert.deepEqual([state, tally.attempts], ['partial', 1]);
    assert.match(partitions[0].failure.message, /said nothing for 0\.3 s/);
    assert.ok(model.sent[0].token.isCancellationRequested);
    await eventually(() => assert.equal(model.requests.length, 1));
  });

  it('cancels the open request, and resumes with only what was unfinished', async () => {
    await readTwoPartitions();
    model.script = (request) => (isAbout('b.js', request) ? { fault: 'stall' } : standInModel(request));
    const refining = command('abridge.refineWithQuestion', 'Is it safe?');
    await eventually(() => assert.deepEqual([runs()[0].partitions[0].state, model.requests.length], ['accepted', 2]));
    const { token } = model.sent.find((request) => isAbout('b.js', request));
    assert.equal(token.isCancellationRequested, false);
    await command('abridge.cancel');
    await refining;
    assert.ok(token.isCancellationRequested);
    assert.deepEqual([listStates(runs()[0]), runs()[0].tally.attempts], [['accepted', 'cancelled'], 2]);

    model.script = standInModel;
    await command('abridge.resume');
    const [stopped, resumed] = runs();
    assert.deepEqual(listSentPaths(model.requests.slice(2)), ['b.js']);
    assert.deepEqual(
      [resumed.state, resumed.resumes, resumed.question, resumed.spent.attempts],
      ['complete', stopped.id, 'Is it safe?', model.requests.length],
    );
  });

  it("gives the reader's question to the model, and refuses an empty one", async () => {
    await read();
    await command('abridge.refineWithQuestion', ' ');
    assert.match(errors.join(), /Give 1 to 2,000 characters/);
    await command('abridge.refineWithQuestion', 'Can the total be negative?');
    assert.equal(model.requests.length, 1);
    assert.match(model.requests[0].brief, /Can the total be negative\?/);
    assert.equal(runs()[0].question, 'Can the total be negative?');
  });

  it('lets a workspace hold more files back, but not say where or when code is sent', async () => {
    const [own, other] = await Promise.all([0, 1].map(() => startModelServer(standInModel, { key: null })));
    const file = path.join(vscode.workspace.workspaceFolders[0].uri.fsPath, '.vscode', 'settings.json');
    const inWorkspace = () => vscode.workspace.getConfiguration('abridge', null).inspect('neverSend').workspaceValue;
    try {
      await set('endpoint', own.endpoint('openai'));
      await set('backend', 'openai');
      await set('neverSend', ['b.js']);
      // Through the editor, whose watcher may not yet know a new folder.
      await vscode.workspace.getConfiguration('abridge', null).update('neverSend', [], false);
      const settings = {
        'abridge.backend': 'vscode',
        'abridge.endpoint': other.endpoint('openai'),
        'abridge.refineAutomatically': true,
        'abridge.neverSend': ['c.js'],
      };
      await vscode.workspace.fs.writeFile(vscode.Uri.file(file), Buffer.from(JSON.stringify(settings)));
      await eventually(() => assert.deepEqual(inWorkspace(), ['c.js']));

      await read(Object.fromEntries(['a.js', 'b.js', 'c.js'].map((name) => [name, [null, code(name)]])));
      // An automatic run would have this one refused, or be a second.
      await command('abridge.refineWithQuestion', 'Who asked?');
      assert.deepEqual([errors, runs().map(({ question }) => question)], [[], ['Who asked?']]);
      assert.deepEqual([listSentPaths(own.requests), other.requests, model.requests], [['a.js'], [], []]);
      assert.match(asked[0], /Never sent.*b\.js.*c\.js/);
    } finally {
      await Promise.all([own.close(), other.close()]);
      await vscode.workspace.fs.writeFile(vscode.Uri.file(file), Buffer.from('{}'));
      await eventually(() => assert.equal(inWorkspace(), undefined));
      fs.rmSync(path.dirname(file), { recursive: true });
    }
  });

  it('refines each new reading when the user has said so, and still asks and waits', async () => {
    await set('refineAutomatically', true);
    await read();
    await eventually(() => assert.equal(runs()[0].state, 'complete'));
    assert.deepEqual([asked.length, model.requests.length], [1, 1]);
    assert.doesNotMatch(text(), REFINED);
    await eventually(async () => {
      await command('abridge.showRefined');
      assert.match(text(), REFINED);
    });
  });

  it('opens an earlier run with no request, in place of the result that was waiting', async () => {
    await read();
    await command('abridge.refine');
    await command('abridge.showRefined');
    const first = text();
    model.script = ({ brief }) => {
      const { fold, summary } = planFor(brief);
      return submit({ summary, fold: fold.map((each) => ({ ...each, reason: 'beside the question' })) });
    };
    await command('abridge.refineWithQuestion', 'What is exported?');
    await closeAll();

    await command('abridge.openEarlierRun', runs()[0].id);
    assert.equal(text(), first);
    await command('abridge.showLocal');
    await command('abridge.showRefined');
    assert.equal(text(), first);
    await command('abridge.openEarlierRun', runs()[1].id);
    assert.match(text(), /model: beside the question/);
    await command('abridge.openEarlierRun', 'nosuch');
    assert.match(errors.join(), /^There is no run nosuch/);
    assert.equal(model.requests.length, 2);
  });

  it('follows alwaysShow on a refined reading, and can go back to it from another depth', async () => {
    await read();
    await command('abridge.refine');
    await set('alwaysShow', ['b.js']);
    await shows(/always shown: b\.js/);
    await command('abridge.showRefined');
    const folded = () => ['a', 'b'].filter((seed) => !text().includes(lineInside(seed)));
    assert.deepEqual(folded(), ['a']);
    await set('alwaysShow', ['a.js']);
    await shows(/always shown: a\.js/);
    assert.deepEqual(folded(), ['b']);

    await command('abridge.changeDepth', 'none');
    assert.deepEqual(folded(), []);
    assert.doesNotMatch(text(), /Refined with/);
    await command('abridge.showRefined');
    assert.deepEqual([folded(), model.requests.length, errors], [['b'], 1, []]);
  });
});
