import assert from 'node:assert/strict';
import fs from 'node:fs';
import { LINK, TOKEN } from '../../support/github.ts';
import { withPullRequest } from '../../support/pull-request.ts';

const APPLE = { path: 'app/one.py', line: 6, body: 'Why one more?' };
const summarise = ({ path, lines, state, resolved, comments }) => [
  `${path}:${lines?.[1]} ${state}${resolved ? ' resolved' : ''}`,
  ...comments.map(({ author = 'draft', body }) => `${author}: ${body}`),
];

describe('opening a pull request', () => {
  const scene = withPullRequest();

  it('fetches the commits of a deleted fork, and leaves the refs, the index and the work tree alone', async () => {
    const { origin, clone, pull, run } = scene;
    pull.isForkDeleted = true;
    origin.git('checkout', '-q', 'main');
    origin.git('branch', '-q', '-D', 'topic');
    const describeClone = () => [
      clone.git('for-each-ref'),
      clone.git('status', '--porcelain'),
      fs.existsSync(clone.path('.git/FETCH_HEAD')),
    ];
    const before = describeClone();
    const { status, json, stderr } = await run(['--pr', `${LINK}/files?w=1#diff-1`, '--json']);
    assert.equal(status, 0, stderr);
    assert.match(stderr, /Fetching the pull request's commits/);
    assert.deepEqual(
      [json.scope.head.commit, json.scope.base.commit, json.scope.pullRequest],
      [pull.head, pull.base, LINK],
    );
    assert.equal(json.files.length, 4);
    assert.deepEqual(describeClone(), before);
  });

  it('takes the base of a stacked one, and keeps the two reviews apart', async () => {
    const { origin, github, run, comment, threads } = scene;
    origin.git('checkout', '-q', '-b', 'next');
    origin.commit({ 'next.py': 'x = 1\n' }, 'Next');
    github.open(8, { branch: 'next', into: 'topic' });
    await comment('--at', 'app/one.py:6', '--message', 'Of the first');
    assert.deepEqual(
      (await run(['--pr', '8', '--json'])).json.files.map(({ path }) => path),
      ['next.py'],
    );
    assert.deepEqual(await threads('--pr', '8'), []);
    scene.clone.git('fetch', '-q', 'origin', 'next:next');
    assert.deepEqual(await threads('next'), []);
  });

  it('shares no review with other work that had the same name', async () => {
    const { clone, run, threads } = scene;
    clone.git('checkout', '-q', '-b', 'topic');
    clone.commit({ 'old.py': 'x = 1\n' }, 'Old work');
    clone.git('config', 'branch.topic.github-pr-owner-number', 'me#shop#7');
    await run(['comment', 'topic', '--message', 'Of the old work']);
    assert.deepEqual(await threads(), []);
  });

  it('is one review with its branch, whichever comes first, and the branch then offers it', async () => {
    const { clone, github, pull, run, comment, threads } = scene;
    github.addThread(pull, 'colleague', APPLE);
    await comment('--at', 'app/two.py:6', '--message', 'On the pull request');
    clone.git('fetch', '-q', 'origin', 'topic:topic');
    const asked = github.requests.length;
    await run(['comment', 'topic', '--at', 'lib/three.py:6', '--message', 'On the branch']);
    assert.match((await run(['topic'])).stderr, /Open pull request #7: abridge --pr '?https:/);
    assert.equal((await threads('topic')).length, 3);
    assert.equal(github.requests.length, asked);
    assert.equal((await threads()).length, 3);
  });

  it('puts the title, checks, verdicts and description in the overview, as text', async () => {
    const { github, pull, run } = scene;
    pull.body = '<!-- Describe it -->\r\nAdds \u001b[31mweights.';
    pull.checks = [
      { name: 'unit', conclusion: 'failure' },
      { name: 'lint', conclusion: 'success' },
      { name: 'e2e', conclusion: null },
    ];
    pull.statuses = [{ context: 'deploy', state: 'success' }];
    github.addReview(pull, 'colleague', { event: 'REQUEST_CHANGES', body: 'Too heavy.' });
    const { stdout } = await run(['overview', '--pr', '7']);
    assert.match(
      stdout,
      /Pull request +#7 Weigh the order · by author · open\n +Checks: 1 failed \(unit\), 1 running, 2 passed\n +Reviews: colleague asked for changes\n +Adds \S+weights\.\n +colleague wrote:\n +Too heavy\./,
    );
    assert.ok(!stdout.includes('\u001b') && !stdout.includes('Describe it'));
    const { stdout: packet } = await run(['audit', '--pr', '7']);
    assert.match(packet, /pull request #7[^]*Weigh the order/);
  });

  it('shows threads from several pages on their lines, and never folds such a line', async () => {
    const { github, pull, run, threads } = scene;
    const first = github.addThread(pull, 'colleague', APPLE);
    github.addReply(pull, 'author', first.id, 'For the box.');
    github.addThread(pull, 'colleague', { path: 'go.sum', line: 2, body: 'Pinned?' });
    pull.resolved.add(
      github.addThread(pull, 'colleague', { path: 'app/two.py', side: 'LEFT', line: 6, body: 'Gone?' }).id,
    );
    assert.deepEqual((await threads()).map(summarise), [
      ['app/one.py:6 current', 'colleague: Why one more?', 'author: For the box.'],
      ['app/two.py:6 current resolved', 'colleague: Gone?'],
      ['go.sum:2 current', 'colleague: Pinned?'],
    ]);
    assert.match((await run(['--pr', '7'])).stdout, /^\+a\.example\/m1 v2/m);
    assert.deepEqual(JSON.parse((await run(['comments', '--pr', '7', '--format', 'github'])).stdout).comments, []);
  });

  it('follows threads through a force-push, and shows what is new since the last submitted review', async () => {
    const { origin, github, pull, run, threads } = scene;
    const comments = [APPLE, { path: 'app/two.py', line: 6, body: 'Unpaid?' }].map((each) =>
      github.addThread(pull, 'colleague', each),
    );
    github.addReview(pull, 'reviewer', { event: 'COMMENT', body: 'Seen.' });
    origin.rebase();
    origin.amend({ apple: 'weigh(order) + 2' });
    github.push(pull);
    [comments[0].line, comments[1].line] = [undefined, 13];
    assert.deepEqual(
      (await threads()).map((thread) => summarise(thread)[0]),
      ['app/one.py:undefined outdated', 'app/two.py:13 current'],
    );
    const { stdout, stderr } = await run(['--pr', '7', '--since-review']);
    assert.match(stderr, /1 hunk changed/);
    assert.match(stdout, /\+ {4}apple = weigh\(order\) \+ 2/);
    assert.doesNotMatch(stdout, /elder = max/);
  });

  it('opens offline once it has been opened, says so, and stores no token', async () => {
    const { github, clone, pull, run, threads } = scene;
    github.addThread(pull, 'colleague', APPLE);
    await run(['--pr', '7']);
    github.server.close();
    github.server.closeAllConnections();
    const { status, json } = await run(['--pr', '7', '--json']);
    assert.equal(status, 3);
    assert.match(json.receipt.diagnostics[0].message, /^This is the pull request as it was at .* gave no answer/);
    assert.equal(json.overview.pullRequest.title, 'Weigh the order');
    assert.equal((await threads()).length, 1);
    const stored = fs
      .readdirSync(clone.path('.git/abridge'), { recursive: true, withFileTypes: true })
      .filter((each) => each.isFile());
    for (const { parentPath, name } of stored) assert.ok(!fs.readFileSync(`${parentPath}/${name}`).includes(TOKEN));
  });

  it('is partial without GraphQL, and reads a public repository with no token', async () => {
    const { github, pull, run } = scene;
    github.addThread(pull, 'colleague', APPLE);
    github.troubles.push({ match: /graphql/, status: 502 });
    for (const env of [{}, { GH_TOKEN: '' }]) {
      const { status, json } = await run(['status', '--pr', '7', '--json'], env);
      assert.deepEqual([status, json.threads.length, json.diagnostics[0].code], [3, 1, 'forge_partial']);
    }
  });

  it('lists those that wait, and those of the branch', async () => {
    const { clone, run } = scene;
    clone.git('fetch', '-q', 'origin', 'topic:topic');
    clone.git('checkout', '-q', 'topic');
    const row = '  #7  Weigh the order (author)\n';
    assert.equal((await run(['pulls'])).stdout, `Of this branch\n${row}Waiting for your review\n${row}`);
  });
});
