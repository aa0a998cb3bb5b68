import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { captureSelection } from '../../src/features/abridge/abridge.ts';
import { createSubject } from '../../src/features/agents/evidence/subject.ts';
import { SUBMIT_PLAN } from '../../src/features/refine/rubric.ts';
import { toShimArguments } from '../../src/platform/agents/agent-process.ts';
import { AGENTS, listInstalledAgents } from '../../src/platform/agents/agents.ts';
import { explain } from '../../src/features/agents/explain/explain.ts';
import { abridgeCommand, startCommand } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { host } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';
import { scratchFile } from '../support/scratch.ts';
import { standInAgents } from '../support/stand-in-agent.ts';
import { text, times } from '../support/text.ts';

const patchOf = (rows) =>
  text(
    '--- a/a.txt',
    '+++ b/a.txt',
    `@@ -0,0 +1,${rows.length} @@`,
    rows.map((row) => `+${row}`),
  );

/** An orphan that has ended stays listed until something reaps it. */
function isRunning(pid) {
  if (process.platform !== 'linux') return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`]).stdout);
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe('abridge explain', () => {
  let repo;
  before(() => {
    repo = Repo.withBranch({
      'limit.txt': ['limit 1\n', 'limit 2\n'],
      'notes.txt': ['old\n', 'private remark\n'],
      'other.txt': ['old\n', 'elsewhere\n'],
      '.env': ['A=1\n', 'A=hunter2\n'],
    });
  });
  const run = (agents, args, env = {}) =>
    abridgeCommand(['explain', ...args], { cwd: repo.folder, env: { ...agents.env, ...env } });
  const ask = (agents, name, args = [], env = {}) => run(agents, ['topic', '--agent', name, '--json', ...args], env);
  const assertRefused = (agents, { status, json }, code, message) => {
    assert.deepEqual([status, json.code, agents.asked(), agents.leftovers()], [2, code, undefined, []]);
    assert.match(json.message, message);
  };

  const COMMAND_LINES = {
    claude:
      '--print --output-format text --disallowedTools * --no-session-persistence --safe-mode --setting-sources user --strict-mcp-config ' +
      '--disable-slash-commands --no-chrome --tools  --permission-mode dontAsk --model big[1m]',
    codex:
      'exec --sandbox read-only --ephemeral --ignore-user-config --ignore-rules --skip-git-repo-check --color never ' +
      '--disable shell_tool --disable view_image --disable browser_use --disable computer_use ' +
      '--disable image_generation --disable hooks --disable plugins --disable apps --disable multi_agent ' +
      '--config approval_policy=never --config web_search=disabled --config project_doc_max_bytes=0 ' +
      '--config project_root_markers=[] --model big[1m] -',
  };
  for (const [name, version, key] of [
    ['claude', '2.1.240', 'ANTHROPIC_API_KEY'],
    ['codex', '0.160.0', 'CODEX_API_KEY'],
  ]) {
    it(`runs ${name} read-only in an empty folder, on its login, and says what was not observed`, () => {
      const agents = standInAgents();
      const narrowing = ['--only', '{limit,notes}.txt', '--never-send', path.join(repo.folder, 'notes.txt')];
      const args = [...narrowing, '--model', 'big[1m]', '--question', 'Why "2"?'];
      const { status, json, stderr } = ask(agents, name, args, { [key]: 'made-up' });
      const { receipt } = json;
      assert.deepEqual([status, json.schema, json.text], [0, 'abridge.explanation/1', 'It raises the limit.\n']);
      assert.deepEqual(receipt.agent, { name, version, model: 'big[1m]', login: 'subscription' });
      assert.deepEqual(
        [receipt.coverage, receipt.usage],
        ['unobserved', { basis: 'unknown', tokens: null, cost: null }],
      );
      assert.deepEqual(new Set(receipt.validation.map(({ state }) => state)), new Set(['not_performed']));
      assert.deepEqual(receipt.withheld.map((each) => each.path).sort(), ['.env', 'notes.txt']);
      assert.ok(receipt.leftOut.some((each) => each.path === 'other.txt'));
      assert.match(stderr, new RegExp(`${key} is set, but was kept from[^]*Coverage and usage were not observed`));

      const { args: given, prompt } = agents.asked();
      assert.equal(given.join(' '), COMMAND_LINES[name]);
      assert.deepEqual(receipt.sent, { files: 1, bytes: Buffer.byteLength(prompt) });
      assert.match(prompt, new RegExp(`${json.snapshot.id}[^]*\\|\\+limit 2[^]*Why \\\\"2`));
      assert.doesNotMatch(prompt, /hunter2|private remark|elsewhere|abridge|plan/i);
      for (const call of agents.calls()) {
        assert.deepEqual([call.name, call.files, call.env[key]], [name, [], undefined]);
        assert.equal(path.dirname(call.folder), agents.env.TMPDIR);
      }
      assert.deepEqual(agents.leftovers(), []);
    });

    it(`refuses when ${name} is absent, and turns to no other`, () => {
      const agents = standInAgents({}, { names: ['claude', 'codex'].filter((other) => other !== name) });
      assertRefused(agents, ask(agents, name), 'capability_unavailable', /not installed.*Install it/);
      assert.deepEqual(agents.calls(), []);
    });

    it(`refuses when ${name} is logged out or does not say, whatever key is set`, () => {
      for (const script of [{ loggedOut: true }, { status: { stdout: 'Welcome!' } }]) {
        const agents = standInAgents(script);
        const result = ask(agents, name, [], { [key]: 'made-up' });
        assertRefused(agents, result, 'auth_unconfirmed', new RegExp(`not given ${key}. Run "${name} .*login"`));
      }
    });
  }

  it('refuses a version that lacks a safety flag, and never tries with fewer', () => {
    for (const [name, script, cause, calls] of [
      ['claude', { version: '2.1.99' }, /2\.1\.186 or later/, 1],
      ['claude', { lacks: '--safe-mode' }, /--safe-mode/, 3],
      ['codex', { lacks: '--ignore-user-config' }, /--ignore-user-config/, 3],
      ['codex', { lacks: 'shell_tool' }, /shell_tool/, 3],
    ]) {
      const agents = standInAgents(script);
      assertRefused(agents, ask(agents, name), 'capability_unavailable', cause);
      assert.equal(agents.calls().length, calls);
    }
  });

  it('runs a Codex that no longer has one of the features that it turns off', () => {
    const agents = standInAgents({ lacks: 'view_image' });
    assert.equal(ask(agents, 'codex').status, 0);
    assert.deepEqual(
      ['view_image', 'hooks', 'shell_tool'].map((name) => agents.asked().args.includes(name)),
      [false, true, true],
    );
  });

  it('sends nothing by another route than the one that the agent is set up with', () => {
    const agents = standInAgents();
    const gateway = { ANTHROPIC_BASE_URL: 'http://gateway.invalid', ANTHROPIC_AUTH_TOKEN: 'made-up' };
    assertRefused(agents, ask(agents, 'claude', [], gateway), 'auth_unconfirmed', /Unset them/);
    const configured = (...lines) => ({ CODEX_HOME: path.dirname(scratchFile('config.toml', text(lines))) });
    const elsewhere = configured('model_provider = "azure"');
    assertRefused(agents, ask(agents, 'codex', [], elsewhere), 'capability_unavailable', /provider of your own/);
    ask(
      agents,
      'codex',
      [],
      configured('cli_auth_credentials_store = "keyring"', '[profiles.a]', 'model_provider = "a"'),
    );
    assert.ok(agents.asked().args.includes('cli_auth_credentials_store=keyring'));
  });

  it('passes over programs in the checkout and on a relative PATH', () => {
    const { folder } = Repo.withBranch({ 'a.txt': ['1\n', '2\n'] });
    const bin = path.join(folder, 'node_modules', '.bin');
    const [planted, own] = [standInAgents({}, { bin }), standInAgents({}, { names: ['claude'] })];
    const env = { ...own.env, PATH: ['node_modules/.bin', '', bin, own.env.PATH].join(path.delimiter) };
    assert.equal(abridgeCommand(['explain', 'topic', '--agent', 'claude'], { cwd: folder, env }).status, 0);
    assert.deepEqual([planted.calls(), own.asked().env.PATH], [[], own.env.PATH]);
    assert.deepEqual(listInstalledAgents(env, folder), ['claude']);
  });

  it('refuses to be called by the agent that it started', () => {
    const [outer, inner] = [standInAgents(), standInAgents()];
    ask(outer, 'claude');
    const nested = ask(inner, 'codex', [], { ...outer.asked().env, ...inner.env });
    assertRefused(inner, nested, 'invalid_request', /inside an agent/);
  });

  it("labels the answer as the agent's, with escapes inert, and lets no @path attach a file", () => {
    const agents = standInAgents({ answer: { stdout: 'One \x1b[2J\rtwo\n' }, helper: true });
    const { stdout } = run(agents, ['topic', '--agent', 'claude']);
    assert.equal(stdout, 'Written by Claude Code 2.1.240. Abridge has not checked it.\n\nOne ‹ESC›[2J‹CR›two\n');
    assert.equal(agents.asked().env.CLAUDE_CODE_DISABLE_ATTACHMENTS, '1');
    return eventually(() => assert.deepEqual(agents.asked().pids.filter(isRunning), []));
  });

  it('fails on an empty answer or a non-zero exit, with usage still unknown', () => {
    for (const [answer, cause] of [
      [{ stdout: ' \n' }, /empty answer/],
      [{ stdout: 'Limit reached\x1b[0m', exit: 7 }, /exit code 7: Limit reached‹ESC›/],
    ]) {
      const { status, json, stderr } = ask(standInAgents({ answer }), 'claude');
      const { outcome, diagnostics, usage } = json.receipt;
      assert.deepEqual(
        [status, json.text, outcome, diagnostics[0].code, usage.basis],
        [1, '', 'failed', 'provider_failure', 'unknown'],
      );
      assert.match(stderr, cause);
    }
  });

  it('cuts a long answer between characters, and calls it partial', () => {
    const { status, json } = ask(standInAgents({ answer: { stdout: '語'.repeat(100_000) }, hangs: true }), 'codex');
    assert.deepEqual([status, json.receipt.diagnostics[0].code], [3, 'budget_exhausted']);
    assert.equal(json.text, '語'.repeat(66_666));
  });

  it('stops an agent that runs out of time', () => {
    const agents = standInAgents({ answer: {}, hangs: true });
    const { status, json } = ask(agents, 'codex', ['--max-seconds', '0.5']);
    assert.deepEqual([status, json.receipt.diagnostics[0].code, agents.leftovers()], [1, 'budget_exhausted', []]);
  });

  it("ends the agent's whole group on a cancel, and removes its folder", async () => {
    const agents = standInAgents({ answer: {}, hangs: true, helper: true });
    const args = ['explain', 'topic', '--agent', 'claude', '--json'];
    const { child, ended } = startCommand(args, { cwd: repo.folder, env: agents.env });
    try {
      await eventually(() => assert.equal(agents.asked().pids.filter(isRunning).length, 2));
    } finally {
      child.kill('SIGINT');
    }
    const { status, json } = await ended;
    assert.deepEqual([status, json.receipt.outcome, json.receipt.usage.basis], [130, 'cancelled', 'unknown']);
    assert.deepEqual(agents.leftovers(), []);
    await eventually(() => assert.deepEqual(agents.asked().pids.filter(isRunning), []));
  });

  it('starts no agent for no changes, too many, only withheld ones or a bad request', () => {
    const agents = standInAgents();
    const { status, json, stderr } = run(agents, ['topic..topic', '--agent', 'claude', '--json']);
    assert.deepEqual([status, json.text, json.receipt.sent], [0, '', null]);
    assert.match(stderr, /No changes/);
    const large = scratchFile('a.patch', patchOf(times(5000, (n) => `${n} ${'word '.repeat(18)}`)));
    assertRefused(agents, run(agents, ['--patch', large, '--agent', 'codex', '--json']), 'budget_exhausted', /--only/);
    assertRefused(agents, ask(agents, 'codex', ['--only', '.env']), 'invalid_request', /withheld/);
    assertRefused(agents, ask(agents, 'codex', ['--model', 'two words']), 'invalid_request', /model's name/);
    assertRefused(agents, run(agents, ['topic', '--json']), 'invalid_request', /--agent/);
    assert.deepEqual(agents.calls(), []);
  });

  it('explains a stored snapshot', () => {
    const agents = standInAgents();
    const { snapshot } = abridgeCommand(['inventory', 'topic', '--json'], { cwd: repo.folder, env: agents.env }).json;
    const { status, json } = run(agents, ['--snapshot', snapshot.id.slice(0, 8), '--agent', 'codex', '--json']);
    assert.deepEqual([status, json.snapshot.id], [0, snapshot.id]);
  });

  it('hands the text to a caller as it comes, and keeps it after a cancel', async () => {
    const { env } = standInAgents({ answer: { stdout: 'So far' }, hangs: true });
    const capture = await captureSelection('', { kind: 'patch', name: 'a', bytes: Buffer.from(patchOf(['x'])) }, host);
    const cancel = new AbortController();
    const request = {
      agent: 'codex',
      only: [],
      neverSend: [],
      workingFolder: repo.folder,
      onText: () => cancel.abort(),
    };
    const made = await explain(createSubject(capture, {}, host), request, { ...host, env, signal: cancel.signal });
    assert.deepEqual([made.text, made.receipt.outcome], ['So far', 'cancelled']);
  });

  it('quotes every flag for a Windows shim, and passes nothing that cmd.exe would act on', () => {
    const { env } = standInAgents();
    assert.match(
      toShimArguments(AGENTS.claude.args({ model: 'a', env })).at(-1),
      /^""%\w+%" "--print" .* "--tools" "" .*"a""$/,
    );
    assert.match(toShimArguments(AGENTS.codex.args({ model: 'a', env })).at(-1), /"exec" .* "-""$/);
    const { args } = AGENTS.claude.answering(SUBMIT_PLAN.inputSchema);
    assert.match(toShimArguments(args).at(-1), /"--json-schema" "\{\\"type\\":\\"object\\",/);
    for (const arg of ['%PATH%', 'a" b', 'a&b']) assert.throws(() => toShimArguments([arg]), /cannot be passed/);
  });
});
