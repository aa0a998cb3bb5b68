import assert from 'node:assert/strict';
import path from 'node:path';
import { abridgeCommand } from '../support/command.ts';
import { Connector } from '../support/connector.ts';
import { closeClients, mcpClient } from '../support/mcp-client.ts';
import { ReviewedBranch } from '../support/reviewed-branch.ts';
import { cleanEnv } from '../support/scratch.ts';
import { standInAgents } from '../support/stand-in-agent.ts';
import { withEditor } from '../support/with-editor.ts';

describe('an agent in a review', function () {
  this.bail(true);
  const standIns = standInAgents({ answer: { stdout: 'It weighs orders. [Run](command:workbench.action.quit)' } });
  // The stand-ins come first, so no real agent can be reached. VSCODE_CLI keeps a login shell's PATH out.
  const open = withEditor({
    env: { VSCODE_CLI: '1', PATH: [standIns.env.PATH, process.env.PATH].join(path.delimiter) },
  });
  const repo = new ReviewedBranch();
  const connector = new Connector({ machineName: 'laptop $(bug)' });
  const workspace = { folder_name: path.basename(repo.folder) };
  const run = (...args) => abridgeCommand(args, { cwd: repo.folder, env: cleanEnv() });
  const json = ({ content }) => JSON.parse(content[0].text);
  let w, link, session, turn;
  before(async () => {
    w = await open(repo.folder);
    // The thread grows long.
    await w.page.setViewportSize({ width: 1440, height: 1400 });
  });
  after(() => Promise.all([connector.close(), closeClients()]));

  const agents = () => w.page.locator('.pane', { has: w.page.locator('h3', { hasText: /^Agents$/i }) });
  const thread = () => w.thread('app/two.py:6');
  const press = (name) => thread().locator('.head').getByRole('button', { name }).click();

  it('pairs once the person has confirmed its code', async () => {
    await w.run('Abridge branch');
    await w.cursorOn(/^@@ apple/);
    await w.run('Abridge: Connect an Agent');
    const [origin] = /http\S+/.exec(await w.notice('/byoa connect').textContent());
    const { userCode, connected } = await connector.pair(origin);
    const dialog = w.page.locator('.monaco-dialog-box', { hasText: userCode });
    await dialog.getByText(/laptop \$.\(bug\), which is not verified/).waitFor();
    await w.screenshot('pairing');
    await dialog.getByRole('button', { name: 'Connect' }).click();
    link = await connected;
    session = await connector.openSession({ workspace });
    await agents().getByText('Claude Code').waitFor();
    await agents()
      .getByText(/^ready/)
      .waitFor();
    await w.run('Notifications: Clear All Notifications');
  });

  it("gets the reviewer's words and ids, and fetches the code itself", async () => {
    await w.row('cedar = not order.paid').click();
    await w.beginComment('Why negate it?');
    await w.saveComment('Why negate it?');
    session.setActivity('own_turn');
    await agents().getByText(/^busy/).waitFor();
    await w.press('a');
    await thread().getByText('Waiting until the agent has finished').waitFor();
    await w.screenshot('waiting for the agent');
    session.setActivity('idle');
    turn = await session.nextMessage();
    assert.match(turn.text, /Why negate it\?$/);
    assert.doesNotMatch(turn.text, /two\.py|cedar|topic/);
    const [handoff] = /ho_\w+/.exec(turn.text);
    const { threads } = json(await session.callTool('comments', { handoff }));
    assert.deepEqual(threads[0].original.quote, ['+    cedar = not order.paid']);
    assert.match(run('comments', '--handoff', handoff).stdout, /cedar = not order\.paid/);
  });

  it('streams its reply into the thread, across a reload', async () => {
    await turn.started();
    await turn.tool('Read two.py');
    await turn.delta('It means <b>unpaid</b>.');
    await thread().getByText('It means <b>unpaid</b>.').waitFor();
    await thread().getByText('Working: Read two.py').waitFor();
    await w.screenshot('the reply streams');
    await Promise.all([w.page.waitForEvent('load'), w.run('Developer: Reload Window')]);
    await thread().getByText('It means <b>unpaid</b>.').waitFor();
    await turn.delta(' I will rename it.');
    await turn.done();
    await thread().getByText('It means <b>unpaid</b>. I will rename it.').waitFor();
    await thread().locator('.head').getByRole('button', { name: 'Send to Agent' }).waitFor();
    assert.match(
      run('comments').stdout,
      /`Agent Claude Code`:\n\n```text\nIt means <b>unpaid<\/b>\. I will rename it\.\n```\n$/,
    );
  });

  it('is stopped in mid-reply, and what it had said is kept', async () => {
    await thread().getByRole('button', { name: 'Reply…' }).click();
    await w.commentBox.waitFor();
    await w.page.keyboard.type('And the tests?');
    await thread().locator('.monaco-button', { hasText: 'Send to Agent' }).click();
    turn = await session.nextMessage();
    assert.match(turn.text, /:\nAnd the tests\?$/);
    await turn.started();
    await turn.delta('Rewriting everything');
    await press('Stop Agent');
    await turn.interruption;
    await thread().getByText('Agent Claude Code (stopped)').waitFor();
  });

  it('leaves a note when it is stopped before it speaks, and has its code drawn as code', async () => {
    await press('Send to Agent');
    await (await session.nextMessage()).started();
    await press('Stop Agent');
    await thread().getByText('You stopped it before it answered.').waitFor();
    await press('Send to Agent');
    await (
      await session.nextMessage()
    ).answer('Use **this** ![x](http://a.invalid/x):\n```python\ncedar = order.due\n```');
    await thread().locator('.comment-body strong', { hasText: 'this' }).waitFor();
    await thread().locator('.comment-body :is(code, .monaco-tokenized-source)', { hasText: 'order.due' }).waitFor();
    assert.doesNotMatch(await thread().innerText(), /```|\*\*|You stopped/);
    assert.equal(await thread().locator('.comment-body :is(img, a)').count(), 0);
  });

  it('has a waiting comment withdrawn, or sent elsewhere', async () => {
    session.setActivity('permission');
    await press('Send to Agent');
    await thread().getByText('asking for permission').waitFor();
    await press('Withdraw from Agent');
    await thread().getByText('asking for permission').waitFor({ state: 'hidden' });

    await press('Send to Agent');
    await thread().getByText('asking for permission').waitFor();
    const other = await connector.openSession({ workspace: { folder_name: 'elsewhere' } });
    await press('Send Elsewhere');
    await w.pick('Claude Code in elsewhere');
    await (await other.nextMessage()).answer('They pass here.');
    await thread().getByText('They pass here.').waitFor();
    await thread()
      .getByText(/no answer|You stopped|Waiting|Stopping/)
      .waitFor({ state: 'hidden' });
  });

  it('proposes a plan through a published client, which folds only when the reviewer applies it', async () => {
    const headers = { authorization: `Bearer ${link.token}` };
    const { call } = await mcpClient({
      type: 'http',
      url: new URL(link.discovery.endpoints.mcp, link.origin).href,
      headers,
    });
    const { text, snapshot } = await call('packet');
    const line = Number(/^(\d+)\|\+ +dahlia = order/m.exec(text)[1]);
    const fold = [{ start_line: line - 1, end_line: line, reason: 'a default' }];
    await call('propose_plan', { snapshot: snapshot.id, plan: { fold } });
    await w.panel.getByText('Agent Claude Code proposes a plan that folds 2 changed lines').waitFor();
    await w.panel.getByText('12 of 20 changed lines shown').waitFor();
    await w.screenshot('a proposed plan');
    await w.panel.getByText('Apply proposed plan').click();
    await w.panel.getByText('10 of 20 changed lines shown').waitFor();
    await w.panel.getByText('0 of 6 read').waitFor();
    await w.panel.getByText('Show local reading').click();
    await w.panel.getByText('12 of 20 changed lines shown').waitFor();
  });

  it('brings up the stale notice when it changes the branch, and is disconnected', async () => {
    repo.amend({ cedar: 'order.unpaid' });
    await w.statusBar.getByText('Out of date').waitFor();
    await agents().getByText('Claude Code').hover();
    await agents().getByRole('button', { name: 'Disconnect' }).click();
    await agents().getByText('/byoa connect').waitFor();
    assert.equal((await link.post('sessions', '', session.registration())).status, 401);
    await press('Send to Agent');
    await w.page.getByText('A prompt with 1 comment is on the clipboard').first().waitFor();
  });

  it('explains the branch when it is run afresh, as inert text', async () => {
    await w.run('Abridge: Explain Branch');
    await w.pick('Claude Code');
    await w.row('It weighs orders. [Run]').waitFor();
    await w.row('Coverage and usage').waitFor();
    assert.match(standIns.asked().prompt, /cedar = not order\.paid/);
  });
});
