import assert from 'node:assert/strict';
import fs from 'node:fs';
import { structuredPatch } from 'diff';
import { TraceLookup } from '../../../src/features/provenance/lookup.ts';
import { attachFile } from '../../../src/features/provenance/trace/attach.ts';
import { buildDrawer } from '../../../src/features/provenance/view/drawer.ts';
import { abridgeCommand } from '../../support/command.ts';
import { scratchFile } from '../../support/scratch.ts';
import { CART, discounted, discountedShop, discounting, lines, opened, patched, shop } from '../../support/tracing.ts';
import { claudeCode, codex, copilotRequest, jsonLines, sessionOf } from '../../support/transcripts.ts';

const apart = (name) => lines(...Array.from({ length: 8 }, (_, index) => `\t${name}Step${index}()`));
const denials = ({ facts }) => facts.filter((fact) => fact.startsWith('no recorded edit'));
const drawerOf = (trace, ref) => buildDrawer(new TraceLookup(trace), ref, []);

describe('what a trace says of a hunk', () => {
  it('credits the edit that holds it with its context, and not a later one with the same lines', async () => {
    const block = (name, call) =>
      `func ${name}() {\n${apart(name)}\t${call}(hooks)\n${apart(`${name}More`)}\t${name}${call}()\n}\n`;
    const [before, after] = ['readOld', 'parseNew'].map((call) =>
      ['install', 'remove'].map((name) => block(name, call)),
    );
    const session = claudeCode().prompt('Install').edit('a.go', before[0], after[0]);
    session.prompt('Remove').edit('a.go', before[1], after[1]);
    const trace = await (await patched(before.join(''), after.join(''), 'a.go')).trace(session);
    assert.deepEqual([trace.prompts.flat(), denials(trace)], [['Install', 'Install', 'Remove', 'Remove'], []]);
  });

  it('credits an edit that replaced a name everywhere', async () => {
    const before = ['a', 'b', 'c']
      .map((name) => `${apart(name)}\tif !hasDenyRule(rules, ${name === 'c' ? 'other' : 'rule'}) {\n`)
      .join('');
    const after = before.replaceAll('hasDenyRule', 'hasRule');
    const input = {
      file_path: '/home/dev/shop/a.go',
      old_string: 'hasDenyRule',
      new_string: 'hasRule',
      replace_all: true,
    };
    const details = { structuredPatch: structuredPatch('', '', before, after).hunks };
    const session = claudeCode().prompt('Rename').call('Edit', input, { details });
    const trace = await (await patched(before, after, 'a.go')).trace(session);
    assert.deepEqual(trace.prompts, [['Rename'], ['Rename'], ['Rename']]);
  });

  it('denies nothing where a candidate exists, or a transcript is missing', async () => {
    const other = () => claudeCode().prompt('Go').write('notes.txt', 'Elsewhere\n');
    const change = await opened(discountedShop());
    assert.equal(denials(await change.trace(other())).length, 1);
    const sameFile = other().edit('src/cart.ts', 'sum = 0', 'sum = start');
    const unknownTool = other().call('mcp__files__put', { path: '/home/dev/shop/src/cart.ts' });
    for (const session of [sameFile, unknownTool, other().delegate('gone'), `damaged\n${other()}`, `${other()}{"type`])
      assert.deepEqual(denials(await change.trace(session)), []);
    const named = await opened(discountedShop('Discount\n\nEntire-Checkpoint: 0123456789ab'));
    assert.deepEqual(denials(await named.trace(other())), []);
  });

  it('gives the text of an edit, with its secrets masked', async () => {
    const key = `sk-ant-api03-${'a1B2'.repeat(12)}`;
    const session = discounting().edit('src/cart.ts', 'one\ntwo\nthree\n', `one\n${key}\nthree\n`);
    const trace = await (await opened(discountedShop())).trace(session);
    const { id } = trace.sessions[0].actions.at(-1);
    assert.equal(drawerOf(trace, { kind: 'action', id }).edit, ' one\n-two\n+[redacted]\n three');
  });

  it('shows no secret that only its file or the lines above it give away', async () => {
    const kubernetes = lines('kind: Secret', 'metadata:', '  name: a', 'data:', '  a: MQ==', '  b: Mg==', '  c: Mw==');
    const key = lines(`-----BEGIN ${'PRIVATE'} KEY-----`, 'first', 'second', 'sesame', 'last');
    const patch = `*** Begin Patch\n*** Add File: db.yaml\n${`${kubernetes}  d: sesame\n`.replace(/^./gm, '+$&')}*** End Patch`;
    const session = claudeCode()
      .write('.pgpass', 'db:5432:app:bob:sesame\n')
      .edit('db.yaml', kubernetes, `${kubernetes}  d: sesame\n`)
      .edit('notes.txt', key, `${key}more\n`)
      .call('apply_patch', { input: patch });
    for (const { editText } of (await sessionOf(session)).actions)
      assert.match(editText, /^(?![^]*sesame)[^]*(?:Not shown|redacted)/);
  });

  it('keeps only so much text of a session, and still records its later edits', async () => {
    const paths = Array.from({ length: 600 }, (_, index) => `/shop/${index}.ts`);
    const content = `${'step(); '.repeat(12)}\n`.repeat(45);
    const calls = paths.map((filePath) => ['create_file', { filePath, content }]);
    const chat = jsonLines([{ sessionId: 's', requests: [copilotRequest(1, 'Add them.', calls)] }]);
    for (const transcript of [chat, paths.reduce((session, path) => session.write(path, content), claudeCode())]) {
      const { actions } = await sessionOf(transcript);
      assert.deepEqual(
        [actions[0], actions[599]].map(({ editText, edits }) => [editText?.slice(0, 8), edits[0].path]),
        [
          ['+step();', paths[0]],
          [undefined, paths[599]],
        ],
      );
    }
  });
});

describe('a prompt', () => {
  const PROPOSAL = 'I could apply the coupon before the tax. Shall I?';
  const proposalFor = async (prompt) =>
    (await sessionOf(claudeCode().prompt('Why is the total so high today?').reply(PROPOSAL).prompt(prompt))).turns[1]
      .proposal;

  it('comes with the proposal that it only agrees to', async () => {
    for (const prompt of ['yes, do that', 'OK!', "let's do 1", 'b', 'はい、お願いします'])
      assert.equal(await proposalFor(prompt), PROPOSAL, prompt);
  });

  it('stands alone if it says what it wants, however short', async () => {
    for (const prompt of ['Delete cart.ts', 'yes, and add tests', 'no', 'クーポンの割引を税の後に適用してください'])
      assert.equal(await proposalFor(prompt), undefined, prompt);
  });

  it('has that proposal in the drawer', async () => {
    const session = claudeCode().prompt('Why?').reply(PROPOSAL).prompt('yes').edit('src/cart.ts', CART, discounted);
    const trace = await (await opened(discountedShop())).trace(session);
    const { prompts } = drawerOf(trace, { kind: 'hunk', id: trace.hunks[0].hunk });
    assert.deepEqual(
      prompts.map(({ text }) => text),
      ['yes', PROPOSAL],
    );
  });
});

describe('test results', () => {
  it('attach to uncommitted work, are called failing, and go stale with the next edit', async () => {
    const repo = shop();
    repo.write({ 'src/cart.ts': discounted });
    const { capture, host, env, trace } = await opened(repo, { kind: 'worktree' });
    const report = scratchFile('junit.xml', '<testsuite><testcase name="adds"><failure/></testcase></testsuite>');
    assert.equal((await attachFile(capture, report, {}, host)).summary, 'Tests: 1 failed, for this snapshot');
    const traced = await trace(discounting());
    assert.deepEqual(traced.facts, ['last test run failed']);
    const [{ title }] = drawerOf(traced, traced.having('verified-by')[0].to).links;
    assert.match(title, /^The uncommitted work has a failing result: Tests: 1 failed/);

    repo.write({ 'src/cart.ts': `${discounted}// More.\n` });
    const later = await (await opened(repo, { kind: 'worktree' }, env)).trace(discounting());
    assert.ok(!later.facts.includes('last test run failed'));
    assert.match(later.notes[0].message, /for another snapshot/);
    fs.utimesSync(report, 1, 1);
    await assert.rejects(attachFile(capture, report, {}, host), /older than the last edit of src\/cart\.ts/);
  });
});

describe('the agents of today', () => {
  it("reads Cursor's edits, whose results it does not record", async () => {
    const call = (name, input) => ({ role: 'assistant', message: { content: [{ type: 'tool_use', name, input }] } });
    const transcript = jsonLines([
      {
        role: 'user',
        message: { content: [{ type: 'text', text: '<rules>x</rules><user_query>\nCoupons\n</user_query>' }] },
      },
      call('StrReplace', { path: '/shop/src/cart.ts', old_string: CART, new_string: discounted }),
      call('Write', { path: '/shop/a.txt', contents: 'one\n' }),
      call('ApplyPatch', '*** Begin Patch\n*** Add File: /shop/b.txt\n+two\n*** End Patch'),
      call('Delete', { path: '/shop/c.txt' }),
      call('Shell', { command: 'npm test' }),
      { type: 'turn_ended', status: 'success' },
    ]);
    const trace = await (await opened(discountedShop())).trace(transcript);
    assert.deepEqual([trace.prompts, trace.wrote, trace.codes], [[['Coupons']], ['observed medium'], []]);
    assert.deepEqual(
      trace.sessions[0].actions.map(({ edits: [edit], tests }) => tests ?? `${edit.kind} ${edit.path}`),
      ['update src/cart.ts', 'unknown a.txt', 'create b.txt', 'delete c.txt', 'unknown'],
    );
  });

  it("takes a command's exit code from Copilot, whose call succeeds either way", async () => {
    const run = (toolCallId, content) => [
      { type: 'tool.execution_start', data: { toolCallId, toolName: 'bash', arguments: { command: 'npm test' } } },
      { type: 'hook.end', data: {} },
      { type: 'tool.execution_complete', data: { toolCallId, success: true, result: { content } } },
    ];
    const endings = ['<exited with exit code 1>', 'ok\n<shellId: 0 completed with exit code 0>', 'still running'];
    const { actions, gaps } = await sessionOf(jsonLines(endings.flatMap((ending, index) => run(`c${index}`, ending))));
    assert.deepEqual([actions.map(({ tests }) => tests), gaps.unknownRecords], [['failed', 'passed', 'unknown'], {}]);
  });

  it("takes Copilot's older edit tool for one, and a skill for no prompt", async () => {
    const say = (content) => ({ type: 'user.message', data: { content } });
    const use = (command) => ({
      type: 'tool.execution_start',
      data: {
        toolCallId: command,
        toolName: 'str_replace_editor',
        arguments: { command, path: '/a.ts', file_text: 'a' },
      },
    });
    const { turns, actions } = await sessionOf(
      jsonLines([say('Add it'), say('<skill-context name="a">'), use('view'), use('create')]),
    );
    assert.deepEqual(
      [turns.map(({ prompt }) => prompt), actions.map(({ operation }) => operation)],
      [['Add it'], ['read', 'edit']],
    );
  });

  it("counts none of Codex's newer records as a gap", async () => {
    const session = codex().exec('ls');
    for (const type of ['token_usage_record', 'retained_context', 'security_risk_score', 'realtime_item'])
      session.raw({ type, payload: {} });
    assert.deepEqual((await sessionOf(session)).gaps.unknownRecords, {});
  });
});

describe('the text of abridge trace', () => {
  it('opens with what is missing, and groups the hunks by prompt in reading order', () => {
    const files = {
      'README.md': 'Coupons lower the total now.\n',
      'a.test.ts': 'checkCoupons(total);\n',
      'z.ts': 'byHand();\n',
    };
    const repo = shop();
    repo.commit({ ...files, 'src/cart.ts': discounted });
    const session = claudeCode().prompt('Describe it').write('README.md', files['README.md']);
    session.prompt('Apply coupons').write('a.test.ts', files['a.test.ts']).edit('src/cart.ts', CART, discounted);
    const { stdout } = abridgeCommand(['trace', '--transcript', scratchFile('s.jsonl', String(session))], {
      cwd: repo.folder,
    });
    assert.deepEqual(stdout.match(/^Unmapped$|^> .*|(?<=^ {2}h:\d+ )[^:]+/gm), [
      'Unmapped',
      'z.ts',
      '> Apply coupons',
      'src/cart.ts',
      'a.test.ts',
      '> Describe it',
      'README.md',
    ]);
  });
});
