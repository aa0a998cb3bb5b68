import assert from 'node:assert/strict';
import { hashLines } from '../../../../src/features/provenance/hash.ts';
import { mergeSessions } from '../../../../src/features/provenance/sources/merge.ts';
import { codex, copilotRequest, pi, sessionOf, sessionsOf } from '../../../support/transcripts.ts';

const promptsOf = ({ turns }) => turns.map(({ prompt }) => prompt);
const verdictsOf = ({ actions }) =>
  actions.map(({ operation, outcome, tests }) => [operation, outcome, tests].join(' ').trim());
const PATCH = '*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n@@\n same\n-old\n+new\n*** End Patch';
const CHANGES = {
  'a.ts': { type: 'update', unified_diff: '--- a\n+++ b\n@@ -1 +1 @@\n-old\n+new\n', move_path: 'b.ts' },
};

describe('a Codex rollout', () => {
  const options = { cwd: '/shop', git: { commit_hash: 'abc1234', branch: 'cart' } };
  const wrapped = (exit_code) => JSON.stringify({ output: '', metadata: { exit_code } });
  const command = ['bash', '-lc', 'npm test'];
  const paginated = () => codex(options).item('UserMessage', { content: [{ type: 'text', text: 'Fix it.' }] });
  const GENERATIONS = {
    'of shell calls': codex(options)
      .prompt('Fix it.')
      .call('apply_patch', PATCH)
      .output(wrapped(0))
      .call('shell', { command })
      .output(wrapped(1)),
    'of long runs': (() => {
      const rollout = codex(options)
        .prompt('# Open files\n## My request for Codex:\nFix it.')
        .call('apply_patch', PATCH);
      rollout
        .event('patch_apply_end', { call_id: rollout.lastCall, success: true, changes: CHANGES })
        .output('Success.');
      return rollout.exec('npm test', { process: 7 }).poll(7, { process: 7 }).poll(7, 1);
    })(),
    'of items within a script': paginated()
      .call('exec', 'await tools.run()')
      .item('FileChange', { status: 'completed', changes: CHANGES })
      .item('CommandExecution', { command, cwd: 'file:///shop', status: 'failed', exit_code: 1 })
      .output('Done'),
    'of items beside their calls': paginated()
      .call('apply_patch', PATCH)
      .item('FileChange', { status: 'completed', changes: CHANGES })
      .output('Success.')
      .call('exec_command', { cmd: 'npm test' })
      .item('CommandExecution', { command, status: 'failed', exit_code: 1 })
      .status(1),
  };
  for (const [name, rollout] of Object.entries(GENERATIONS)) {
    it(`${name} tells of each call once`, async () => {
      const session = await sessionOf(rollout);
      assert.deepEqual(verdictsOf(session), ['edit success', 'test failed failed']);
      assert.deepEqual([promptsOf(session), session.startCommit, session.branches], [['Fix it.'], 'abc1234', ['cart']]);
      const [{ path, movedFrom, added, removed }] = session.actions[0].edits;
      assert.deepEqual(
        [path, movedFrom, added, removed],
        ['/shop/b.ts', '/shop/a.ts', hashLines(['new']), hashLines(['old'])],
      );
      assert.deepEqual([session.gaps.unknownRecords, session.gaps.callsWithoutResult], [{}, 0]);
    });
  }

  it('proves nothing by a run that was interrupted, never ended, or only printed a status', async () => {
    const rollout = codex()
      .exec('npm test', { process: 1 })
      .poll(1, 1, '\x03')
      .exec('npm test', { process: 2 }, 'Process exited with code 0');
    assert.deepEqual(verdictsOf(await sessionOf(rollout)), ['test cancelled unknown', 'test unknown backgrounded']);
  });

  it('counts repeated usage once, and a subagent within its parent', async () => {
    const usage = { input_tokens: 50, output_tokens: 5 };
    const info = { total_token_usage: usage, last_token_usage: usage };
    const parent = codex({ id: 'p' })
      .prompt('First')
      .call('spawn_agent', {})
      .output('{"agent_id":"c"}')
      .prompt('Second');
    parent.event('token_count', { info }).event('token_count', { info });
    const source = { subagent: { thread_spawn: { parent_thread_id: 'p' } } };
    const child = codex({ id: 'c', source, start: parent.now })
      .prompt('Do a part.')
      .exec('ls')
      .event('token_count', { info });
    const [session, ...others] = mergeSessions([await sessionOf(child), await sessionOf(parent)]);
    assert.deepEqual(
      [others, promptsOf(session), session.tokens],
      [[], ['First', 'Second'], { input: 100, output: 10 }],
    );
    assert.deepEqual([session.actions[1].subagent, session.actions[1].turn], ['c', session.turns[0].id]);
  });

  it('knows the history that a fork copied with new times', async () => {
    const original = codex({ id: 'a' }).prompt('First').exec('ls');
    const fork = codex({ id: 'b', start: original.now });
    for (const { type, payload } of original.records) fork.line(type, payload);
    const sessions = mergeSessions([await sessionOf(fork.prompt('Second')), await sessionOf(original)]);
    assert.deepEqual(
      sessions.map((session) => [promptsOf(session), session.actions.length]),
      [
        [['First'], 1],
        [['Second'], 0],
      ],
    );
  });
});

describe('a Pi session', () => {
  const calls = [
    { id: '1', name: 'write', arguments: { path: 'b.ts', content: 'made' }, status: 'ok' },
    { id: '2', name: 'bash', arguments: { command: 'npm test' }, status: 'unfinished' },
  ];
  const { records } = pi({ cwd: '/shop' })
    .prompt('<skill name="fix" location="x">Long text</skill>\n\nthe cart')
    .read('@a.ts', 'text', { truncation: { truncated: true } })
    .edit('a.ts', '1', '2', { diff: '  8 same\n- 9 let a = 1;\n+ 9 let a = 2;' })
    .entry('compaction', { summary: 'So far.' })
    .bash('npm test', { exitCode: 1 })
    .call('script', {}, { nestedCalls: { calls, complete: true } });
  const firstVersion = records.map((record) => ({
    ...record,
    version: undefined,
    parentId: undefined,
    id: record.cwd && record.id,
  }));

  for (const [version, entries] of Object.entries({ 3: records, 1: firstVersion })) {
    it(`of version ${version} is read in the order of its file`, async () => {
      const session = await sessionOf(entries);
      assert.deepEqual(verdictsOf(session), [
        'read success',
        'edit success',
        'test failed failed',
        'other success',
        'edit success',
        'test unknown unknown',
      ]);
      const [read, edit, test] = session.actions;
      assert.deepEqual([read.reads[0].path, read.reads[0].truncated, read.model], ['/shop/a.ts', true, 'made:up']);
      assert.deepEqual([edit.edits[0].added, edit.epoch, test.epoch], [hashLines(['let a = 2;']), 0, 1]);
      assert.deepEqual([promptsOf(session), session.tokens], [['/skill:fix the cart'], { input: 400, output: 80 }]);
    });
  }

  it('does not take a search that matched nothing for a failure', async () => {
    const searches = pi()
      .bash('grep x a.ts', { exitCode: 1, output: '' })
      .bash('grep x gone.ts', { exitCode: 2, output: 'No such file' });
    assert.deepEqual(verdictsOf(await sessionOf(searches.records)), ['search success', 'search failed']);
  });
});

describe('a Copilot chat', () => {
  const terminal = (exitCode?) => ({
    kind: 'toolInvocationSerialized',
    toolId: 'run_in_terminal',
    toolSpecificData: { commandLine: { original: 'npm test' }, terminalCommandState: { exitCode } },
  });
  const group = { kind: 'textEditGroup', uri: { path: '/c:/shop/a.ts' }, edits: [[{ text: 'new' }]] };
  const filePath = 'c:\\shop\\a.ts';
  const request = copilotRequest(
    1,
    'Fix "it" [now] \\',
    [
      ['read_file', { filePath, startLine: 1, endLine: 9 }],
      [
        'replace_string_in_file',
        { filePath, oldString: 'odd', newString: 'new' },
        'String replacement failed: no match',
      ],
      ['replace_string_in_file', { filePath, oldString: 'old', newString: 'new' }],
      ['run_in_terminal', { command: 'npm test' }],
    ],
    [group, terminal(0)],
  );
  const chat = { version: 3, requests: [request], sessionId: 'chat' };
  const FORMS = {
    'on one line': JSON.stringify(chat),
    'over many lines': JSON.stringify(chat, null, 2),
    'as a log of changes': [
      { kind: 0, v: { ...chat, requests: [copilotRequest(0, 'Withdrawn')] } },
      { kind: 2, k: ['requests'], i: 0, v: [{ ...request, response: [group, terminal(1)], result: undefined }] },
      { kind: 2, k: ['requests', 0, 'response'], i: 1, v: [terminal(0)] },
      { kind: 1, k: ['requests', 0, 'result'], v: request.result },
      { kind: 1, k: ['requests', '__proto__', 'modelId'], v: 'planted' },
    ],
  };
  for (const [form, saved] of Object.entries(FORMS)) {
    it(`is read ${form}`, async () => {
      const session = await sessionOf(saved);
      assert.deepEqual([session.id, promptsOf(session)], ['copilot:chat', ['Fix "it" [now] \\']]);
      assert.deepEqual(verdictsOf(session), ['read success', 'edit failed', 'edit success', 'test success passed']);
      assert.deepEqual(
        [session.actions[2].edits[0].path, session.actions[2].edits[0].added],
        ['C:/shop/a.ts', hashLines(['new'])],
      );
      assert.equal([].model, undefined);
    });
  }

  it('falls back on what was shown where no rounds were kept', async () => {
    const session = await sessionOf(
      JSON.stringify({ ...chat, requests: [copilotRequest(1, 'Go', [], [group, terminal()])] }),
    );
    assert.deepEqual(verdictsOf(session), ['edit success', 'test unknown unknown']);
  });

  it("takes an edit's outcome from the type of its result", async () => {
    const events = ['success', 'failure'].flatMap((result_type, id) => [
      {
        type: 'tool.execution_start',
        data: { toolCallId: `${id}`, toolName: 'apply_patch', arguments: { input: PATCH } },
      },
      { type: 'tool.execution_complete', data: { toolCallId: `${id}`, result: { result_type } } },
    ]);
    assert.deepEqual(verdictsOf(await sessionOf(events)), ['edit success', 'edit failed']);
  });

  it('does not take a terminal that answered for tests that passed', async () => {
    const session = await sessionOf([
      { type: 'session.start', data: { sessionId: 'chat' } },
      { type: 'user.message', data: { content: 'Go' } },
      { type: 'tool.execution_start', data: { toolCallId: '1', toolName: 'apply_patch', arguments: { input: PATCH } } },
      {
        type: 'tool.execution_start',
        data: { toolCallId: '2', toolName: 'run_in_terminal', arguments: { command: 'npm test' } },
      },
      ...['1', '2'].map((toolCallId) => ({ type: 'tool.execution_complete', data: { toolCallId, success: true } })),
    ]);
    assert.deepEqual([promptsOf(session), verdictsOf(session)], [['Go'], ['edit success', 'test unknown unknown']]);
  });
});

describe('a Gemini CLI chat', () => {
  it('is read from its document, even one that was cut short', async () => {
    const result = [
      { functionResponse: { response: { output: 'Command: npm test\nOutput: 1 failing\nExit Code: 1' } } },
    ];
    const toolCalls = [
      { id: 'a', name: 'write_file', args: { file_path: '/shop/a.ts', content: 'new' }, status: 'success' },
      { id: 'b', name: 'run_shell_command', args: { command: 'npm test' }, status: 'success', result },
    ];
    const messages = [
      { id: '1', type: 'user', content: 'Go' },
      { id: '2', type: 'gemini', content: '', toolCalls },
    ];
    const saved = JSON.stringify({ sessionId: 'chat', projectHash: 'abc', messages }, null, 2);
    assert.deepEqual(verdictsOf(await sessionOf(saved)), ['edit success', 'test failed failed']);
    const cut = await sessionOf(saved.slice(0, -40));
    assert.deepEqual([cut.id, promptsOf(cut), cut.gaps.halfWrittenEnd], ['gemini:chat', ['Go'], true]);
  });
});

describe('Skopos events', () => {
  const identity = {
    schema: 'skopos.event.v1',
    run_id: 'r',
    task_id: 't',
    repository: 'shop',
    worktree: '/shop',
    agent_id: 'bot',
  };
  const event = (sequence, data, extra?) => ({
    ...identity,
    event_id: `e${sequence}`,
    session_id: 's',
    epoch: 2,
    sequence,
    step: 5,
    timestamp: '2026-03-02T09:00:00Z',
    data,
    ...extra,
  });
  const provenance = { method: 'runtime', exposure: 'tool_returned', confidence: 'recorded' };
  const edit = { kind: 'edit', path: 'a.ts' };

  it('give a session each, and an invalid one gives nothing', async () => {
    const [first, second] = await sessionsOf([
      event(1, { kind: 'read', path: 'a.ts', bytes: 9, provenance }),
      event(2, edit, { prompt: 'Not allowed' }),
      event(3, edit, { session_id: 'other' }),
    ]);
    const [{ step, epoch, reads }, ...others] = first.actions;
    assert.deepEqual(
      [first.id, step, epoch, reads[0].path, reads[0].bytes, others],
      ['bot:s', 5, 2, '/shop/a.ts', 9, []],
    );
    assert.deepEqual([first.gaps.unknownRecords, verdictsOf(second)], [{ 'invalid event': 1 }, ['edit success']]);
  });

  it('are refused if none is valid', () =>
    assert.rejects(sessionsOf([event(1, { ...edit, path: '../a.ts' })]), /no valid .* \(line 1, data\.path/));
});
