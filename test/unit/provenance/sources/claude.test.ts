import assert from 'node:assert/strict';
import { hashLines } from '../../../../src/features/provenance/hash.ts';
import { mergeSessions } from '../../../../src/features/provenance/sources/merge.ts';
import { claudeCode, pi, sessionOf } from '../../../support/transcripts.ts';

const promptsOf = ({ turns }) => turns.map(({ prompt }) => prompt);
const merged = async (...transcripts) => mergeSessions(await Promise.all(transcripts.map((one) => sessionOf(one))));

describe('a Claude Code transcript', () => {
  it('has a turn only for what a person typed', async () => {
    const transcript = claudeCode()
      .prompt([
        { type: 'text', text: '<ide_opened_file>a.ts</ide_opened_file>' },
        { type: 'text', text: 'Add a cart.' },
      ])
      .prompt('A skill.', { isMeta: true })
      .prompt('[Request interrupted by user]')
      .prompt(
        '<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>12</command-args>',
      )
      .prompt('<local-command-stdout>Done</local-command-stdout>')
      .prompt('<task-notification>Finished</task-notification>')
      .compact()
      .prompt('<bash-input>npm test</bash-input>')
      .prompt('<bash-stdout>3 passing</bash-stdout>');
    const session = await sessionOf(transcript);
    assert.deepEqual(promptsOf(session), ['Add a cart.', '/review 12']);
    const [{ actor, tests, result, epoch }] = session.actions;
    assert.deepEqual([actor, tests, result, epoch], ['human', 'unknown', '3 passing', 1]);
  });

  it('counts a queued prompt once, from when it was delivered', async () => {
    const transcript = claudeCode().prompt('First');
    const queue = (operation, content?) => transcript.record('queue-operation', { operation, content });
    queue('enqueue', 'Second').bash('ls');
    queue('remove')
      .record('attachment', { attachment: { type: 'queued_command', prompt: 'Second' } })
      .bash('pwd');
    queue('enqueue', 'Taken back');
    queue('popAll');
    queue('enqueue', 'Third');
    queue('dequeue').prompt('Third');
    const session = await sessionOf(transcript);
    assert.deepEqual(promptsOf(session), ['First', 'Second', 'Third']);
    assert.deepEqual(
      session.actions.map(({ turn }) => turn),
      [session.turns[0].id, session.turns[1].id],
    );
  });

  it('gives the whole lines that an edit really changed', async () => {
    const original = 'one\nlet total = 1;\nthree\n';
    const details = { originalFile: original, oldString: '1', newString: '$&2' };
    const edits = [
      { old_string: 'a\nb', new_string: 'a\nc' },
      { old_string: 'd', new_string: 'e' },
    ];
    const transcript = claudeCode()
      .edit('a.ts', '= 1', '= 2', { original })
      .edit('a.ts', '1', '$&2', { details })
      .write('a.ts', 'one\nnew\nthree\n', { original })
      .call('MultiEdit', { file_path: 'b.ts', edits })
      .call('NotebookEdit', { notebook_path: 'c.ipynb', new_source: 'x = 1' });
    const expected = [
      [['let total = 2;'], ['let total = 1;'], []],
      [['let total = $&2;'], ['let total = 1;'], []],
      [['new'], ['let total = 1;'], ['one', 'three']],
      [['c', 'e'], ['b', 'd'], ['a']],
      [['x = 1'], [], []],
    ];
    assert.deepEqual(
      (await sessionOf(transcript)).actions.map(({ edits: [{ added, removed, kept }] }) => [added, removed, kept]),
      expected.map((sides) => sides.map(hashLines)),
    );
  });

  it('gives no lines for an edit that failed or was rejected', async () => {
    const transcript = claudeCode()
      .edit('a.ts', 'old', 'new', { error: '<tool_use_error>Not found.\nString: old</tool_use_error>' })
      .edit('a.ts', 'old', 'new', { error: "The user doesn't want to go on." })
      .edit('a.ts', 'old', 'new', { pending: true });
    const { actions, gaps } = await sessionOf(transcript);
    assert.deepEqual(
      actions.map(({ outcome, edits }) => `${outcome} ${edits[0].added.length}`),
      ['failed 0', 'cancelled 0', 'unknown 1'],
    );
    assert.equal(actions[0].result, 'Not found.');
    assert.equal(new Set(actions.map(({ inputHash }) => inputHash)).size, 1);
    assert.equal(gaps.callsWithoutResult, 1);
  });

  it('says which lines a read delivered, with or without details', async () => {
    const range = { offset: 2, limit: 5 };
    const transcript = claudeCode({ cwd: 'c:\\shop' })
      .read('src\\a.ts', 'a\nb\nc\n', range)
      .read('src\\a.ts', 'a\nb\nc\n', { ...range, details: undefined })
      .read('gone.ts', '', { error: 'No such file.' });
    const reads = (await sessionOf(transcript)).actions.flatMap((action) => action.reads);
    const expected = ['C:/shop/src/a.ts', { start: 2, end: 6 }, { start: 2, end: 3 }, 7];
    assert.deepEqual(
      reads.map(({ path, requested, delivered, bytes }) => [path, requested, delivered, bytes]),
      [expected, expected],
    );
  });

  it('counts a response that spans lines as one step, and its usage once', async () => {
    const transcript = claudeCode().bash('ls', { message: 'm1' }).bash('pwd', { message: 'm1' }).bash('date');
    const { actions, tokens } = await sessionOf(transcript);
    assert.deepEqual(
      actions.map(({ step }) => step),
      [1, 1, 2],
    );
    assert.deepEqual(tokens, { input: 200, output: 40 });
  });

  it('masks a secret that lies across a cut', async () => {
    const key = `ghp_${'a1'.repeat(18)}`;
    const transcript = claudeCode()
      .prompt(`${'x'.repeat(1985)} ${key} more words`)
      .bash(`deploy ${'x'.repeat(160)} ${key}`, { output: `${key} ${'y'.repeat(290)}` });
    const { turns, actions } = await sessionOf(transcript);
    assert.doesNotMatch(turns[0].prompt + actions[0].summary + actions[0].result, /a1a1|ghp_/);
    assert.equal(turns[0].prompt.length, 2000);
  });
});

describe('merging sessions', () => {
  it('counts each action once, with the result that a later copy has', async () => {
    const whole = claudeCode().prompt('Go').bash('ls').bash('npm test');
    const [session, ...others] = await merged(whole.records.slice(0, -1), whole, whole.records.slice(0, 3));
    assert.deepEqual([others, session.turns.length, session.tokens.output], [[], 1, 40]);
    assert.deepEqual(
      session.actions.map(({ tests }) => tests),
      [undefined, 'passed'],
    );
    assert.equal(session.gaps.callsWithoutResult, 0);
  });

  it('leaves a fork only what it did itself, in whichever order they come', async () => {
    const original = claudeCode({ id: 'z' }).prompt('First').bash('ls');
    const fork = original.fork('a').prompt('Second').bash('pwd');
    for (const sessions of [await merged(original, fork), await merged(fork, original)])
      assert.deepEqual(
        sessions.map((session) => [
          session.nativeId,
          promptsOf(session),
          session.actions.length,
          session.tokens.output,
        ]),
        [
          ['z', ['First'], 1, 20],
          ['a', ['Second'], 1, 20],
        ],
      );
  });

  it('keeps apart the calls of sessions that number them alike', async () => {
    const numbered = (id, start) => pi({ id, start }).call('bash', { command: 'ls' }, { id: 'call_1' });
    const sessions = await merged(numbered('a', 1000), numbered('b', 9000), numbered('a', 1000));
    assert.deepEqual(
      sessions.map(({ actions }) => actions.length),
      [1, 1],
    );
  });

  it('puts a subagent under the turn that started it, whether from its file, from progress or from both', async () => {
    const parent = claudeCode().prompt('First').delegate('helper');
    const parentToolUseID = parent.lastCall;
    parent.prompt('Second');
    const child = claudeCode({ agentId: 'helper', start: parent.now }).prompt('Do a part.').write('a.ts', 'new\n');
    const alone = [...parent.records];
    for (const message of child.records)
      parent.record('progress', { parentToolUseID, data: { type: 'agent_progress', agentId: 'helper', message } });
    for (const transcripts of [[child, alone], [parent], [parent, child]]) {
      const [session, ...others] = await merged(...transcripts);
      assert.deepEqual([others, promptsOf(session), session.tokens.output], [[], ['First', 'Second'], 40]);
      assert.deepEqual(
        session.actions.map(({ actor, subagent, turn }) => [actor, subagent, turn]),
        [
          ['primary-agent', null, session.turns[0].id],
          ['sub-agent', 'helper', session.turns[0].id],
        ],
      );
    }
  });
});
