import assert from 'node:assert/strict';
import path from 'node:path';
import { abridgeCommand } from '../support/command.ts';
import { Connector } from '../support/connector.ts';
import { ReviewedBranch } from '../support/reviewed-branch.ts';
import { cleanEnv } from '../support/scratch.ts';
import { withEditor } from '../support/with-editor.ts';

describe('comments that are with an agent', function () {
  this.bail(true);
  const open = withEditor();
  const repo = new ReviewedBranch();
  const connector = new Connector();
  const run = (...args) => abridgeCommand(args, { cwd: repo.folder, env: cleanEnv() });
  let w, session;
  before(async () => {
    run('comment', '--at', 'app/one.py:6', '--message', 'Why weigh?');
    run('comment', '--at', 'app/two.py:6', '--message', 'Why negate?');
    w = await open(repo.folder);
    await w.page.setViewportSize({ width: 1440, height: 2000 });
    await w.run('Abridge branch');
    await second().waitFor();
    await w.run('Abridge: Connect an Agent');
    const [origin] = /http\S+/.exec(await w.notice('/byoa connect').textContent());
    const { connected } = await connector.pair(origin);
    await w.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Connect' }).click();
    await connected;
    session = await connector.openSession({
      workspace: { folder_name: path.basename(repo.folder) },
      stopsAtOnce: false,
    });
    await w.page.getByText(/^ready/).waitFor();
  });
  beforeEach(() => w.run('Notifications: Clear All Notifications'));
  after(() => connector.close());

  const [first, second] = ['app/one.py:6', 'app/two.py:6'].map((place) => () => w.thread(place));
  const press = (thread, name) => thread.locator('.head').getByRole('button', { name }).click();
  const lastWords = () => run('comments', '--json').json.threads.map(({ comments }) => comments.at(-1).body);

  it('go together, and each gets its part of the reply', async () => {
    const [one, two] = run('comments', '--json').json.threads.map(({ shortId }) => `Comment ${shortId}`);
    await w.run('Abridge: Send Open Comments to Agent');
    await (await session.nextMessage()).answer(`${two}\nIt is unpaid.\n${one}\nFor postage.`);
    for (const thread of [first(), second()])
      await thread.locator('.head').getByRole('button', { name: 'Send to Agent' }).waitFor();
    await second().getByText('It is unpaid.').waitFor();
    assert.deepEqual(lastWords(), [`${one}\nFor postage.`, `${two}\nIt is unpaid.`]);
  });

  it('go elsewhere without one that was resolved meanwhile, and stop there while the first agent is slow to', async () => {
    const other = await connector.openSession({ workspace: { folder_name: 'elsewhere' } });
    await w.page.getByText('elsewhere', { exact: true }).waitFor();
    await w.run('Abridge: Send Open Comments to Agent');
    await w.pick(path.basename(repo.folder));
    const slow = await session.nextMessage();
    await slow.started();
    await press(second(), 'Resolve');
    await second().waitFor({ state: 'hidden' });
    await w.row('apple = weigh').click();
    await w.choose('Send Elsewhere');
    await w.pick('Claude Code in elsewhere');
    const turn = await other.nextMessage();
    await turn.started();
    await turn.delta('Half of it');
    await press(first(), 'Stop Agent');
    await first().getByText('Agent Claude Code (stopped)').waitFor();
    assert.match(turn.text, /^I have 1 review comment /);
    await slow.interrupted();
  });

  it('are not deleted while they wait, which would send them all the same', async () => {
    session.setActivity('own_turn');
    await press(first(), 'Send to Agent');
    await w.pick(path.basename(repo.folder));
    await first().getByText('Waiting until the agent has finished').waitFor();
    const comment = first().locator('.review-comment', { hasText: 'Why weigh?' });
    await comment.hover();
    await comment.getByRole('button', { name: 'Delete Comment' }).click();
    await w.notice('Stop or withdraw it first').waitFor();
  });

  it('keep what the agent had said when listening is turned off, with no error', async () => {
    session.setActivity('idle');
    const turn = await session.nextMessage();
    await turn.started();
    await turn.delta('Last words');
    await first().getByText('Last words').waitFor();
    await w.run('Abridge: Disconnect All Agents and Stop Listening');
    await first().getByText('Agent Claude Code (disconnected)').waitFor();
    assert.equal(lastWords()[0], 'Last words');
    assert.equal(await w.notice('could not be saved').count(), 0);
  });
});
