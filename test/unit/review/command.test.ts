import assert from 'node:assert/strict';
import fs from 'node:fs';
import { abridgeCommand } from '../../support/command.ts';
import { FOLDED_IMPORT, prices, shop, TWO_HUNKS } from '../../support/shop.ts';

const codesOf = ({ receipt }) => receipt.diagnostics.map(({ code }) => code);
const ledgerOf = (repo, name) =>
  repo.path('.git/abridge/reviews', fs.readdirSync(repo.path('.git/abridge/reviews'))[0], name);

describe('the reading command in a review', () => {
  it('never folds a commented line, and says when a comment cannot be read', () => {
    const { repo, run, attempt } = shop();
    const before = run('--json').json;
    assert.ok(!before.text.includes(FOLDED_IMPORT));
    assert.deepEqual(before.order.toSorted(), ['f:0', 'f:1']);
    assert.equal(before.since, null);

    run('comment', '--at', 'src/cart.ts:2', '--message', 'Why?');
    fs.writeFileSync(`${ledgerOf(repo, 'comments')}/damaged.json`, '{');
    const after = run('--json').json;
    assert.ok(after.text.includes(`+${FOLDED_IMPORT}`));
    assert.deepEqual(codesOf(after), ['review_unreadable']);
    const { status, stdout } = attempt('comments');
    assert.equal(status, 3);
    assert.match(stdout, /comments may be missing[^]*Why\?/);
  });

  it('lists what is worth a look, where the store of looks cannot be written too', () => {
    const { repo, run, options } = shop({ 'note.txt': ['a\nb\n', 'a\nb\u202e\n'] });
    const { path, side, line } = run('--json').json.findings.find(({ kind }) => kind === 'invisible');
    assert.deepEqual([path, side, line], ['note.txt', 'new', 2]);
    options.env.ABRIDGE_HOME = repo.path('prices.txt', 'store');
    assert.match(run().stderr, /Worth a look {2}note\.txt:2: /);
  });

  it('shows only what is new, changed or gone after a rebase', () => {
    const { repo, run } = shop();
    run('status');
    const first = run('--since-last', '--json').json;
    assert.deepEqual([first.since, codesOf(first)], [null, ['no_earlier_look']]);
    assert.match(first.text, /price 500/);

    const earlier = repo.git('rev-parse', 'HEAD').trim();
    repo.git('checkout', '-q', 'main');
    repo.commit({ 'prices.txt': `heading\n${prices()}`, 'other.txt': 'from main\n' });
    repo.git('checkout', '-q', 'topic');
    repo.git('rebase', '-q', 'main');
    repo.commit({ 'prices.txt': `heading\n${prices({ 5: TWO_HUNKS[5], 18: 'price 1800' })}` });

    const { since, text, order, files } = run('--since-last', '--json').json;
    assert.equal(since.snapshot.id, first.snapshot.id);
    assert.deepEqual(
      since.changes.map((change) => [change.path, change.state, change.new]),
      [['prices.txt', 'new', [[19, 19]]]],
    );
    assert.deepEqual(
      since.gone.flatMap(({ lines }) => lines.map((line) => `${line.side} ${line.text}`)),
      ['old price 30', 'new price 3000'],
    );
    assert.deepEqual([order, files.length], [['f:0'], 2]);
    assert.doesNotMatch(text, /price 500|cart|heading|from main/);

    const again = run('--since-last', '--json').json;
    assert.equal(again.text, '');
    const [, id] = /nothing is new\. To go back one further, use --since (\w+)/.exec(JSON.stringify(again.receipt));
    assert.equal(run('--since', id).stdout, text);
    const named = run('--since', 'topic@{2}', '--json').json;
    assert.deepEqual([named.text, named.since.head.commit, named.since.lookedAt], [text, earlier, null]);
  });
});

describe('abridge status', () => {
  it('hands over what is read, with a command that checks the snapshot in another clone', () => {
    const { repo, run, attempt } = shop();
    run('mark', '--at', 'prices.txt');
    assert.match(run('mark', '--at', 'prices.txt:30', '--unread').stdout, /1 of 3 read/);
    const { stdout } = run('status');
    assert.match(stdout, /prices\.txt: 1 of 2 read\n {4}read {4}2-8.*\n {4}unread {2}27-33/);

    const args = /Elsewhere {2}abridge (.*)/.exec(stdout)[1].split(' ');
    const there = abridgeCommand([...args, '--json'], { cwd: repo.clone().folder }).json;
    assert.deepEqual([there.schema, there.snapshot.id], ['abridge.status/1', args.at(-1)]);

    repo.write({ 'prices.txt': prices({ ...TWO_HUNKS, 5: 'price 501' }) });
    const moved = attempt('mark', '--include-uncommitted', '--at', 'prices.txt', '--snapshot', args.at(-1), '--json');
    assert.deepEqual([moved.status, moved.json.code], [2, 'source_changed']);
    const { reproduce, progress } = run('status', '--include-uncommitted', '--json').json;
    assert.deepEqual([reproduce, progress], [null, { read: 0, total: 3 }]);
  });
});

describe('abridge comment and mark', () => {
  it('answer, resolve and reopen by the end of an id, from any folder', () => {
    const { repo, run, options } = shop();
    options.cwd = repo.path('src');
    const { thread } = run('comment', '--at', 'cart.ts:4-5', '--message', 'One', '--json').json;
    assert.deepEqual([thread.path, thread.side, thread.lines], ['src/cart.ts', 'new', [4, 5]]);
    run('comment', '--reply', thread.shortId, '--message', 'Two');
    run('comment', '--resolve', thread.id.slice(-3));
    const [resolved] = run('comments', '--json').json.threads;
    assert.deepEqual([resolved.resolved, resolved.comments.map(({ body }) => body)], [true, ['One', 'Two']]);
    assert.equal(run('comment', '--reopen', thread.id, '--json').json.thread.resolved, false);
  });

  it('refuse a file that has changed since the last look, until it is read or the snapshot is named', () => {
    const { repo, run, attempt } = shop({ 'n.py': [null, 'a = 1\n'] });
    run();
    repo.commit({ 'n.py': 'unseen = 0\na = 1\n' });
    for (const args of [
      ['mark', '--at', 'n.py'],
      ['comment', '--at', 'n.py:1', '--message', 'x'],
    ]) {
      const { status, json } = attempt(...args, '--json');
      assert.deepEqual([status, json.code], [2, 'source_changed']);
      assert.match(json.message, /^n\.py has changed since you last looked.*--since-last/);
    }
    const { progress, threads, snapshot } = run('status', '--json').json;
    assert.deepEqual([progress.read, threads], [0, []]);
    assert.match(run('mark', '--at', 'prices.txt:5').stdout, /1 of 4 read/);
    run('comment', '--at', 'n.py:1', '--message', 'x', '--snapshot', snapshot.id);
    run('--since-last');
    assert.match(run('mark', '--at', 'n.py').stdout, /2 of 4 read/);
  });

  it('refuse a line that a rebase has shifted, but not its file', () => {
    const { repo, run, attempt } = shop();
    run();
    repo.git('checkout', '-q', 'main');
    repo.commit({ 'prices.txt': `heading\n${prices()}` });
    repo.git('rebase', '-q', 'main', 'topic');
    assert.equal(attempt('comment', '--at', 'prices.txt:5', '--message', 'x', '--json').json.code, 'source_changed');
    assert.match(run('mark', '--at', 'prices.txt').stdout, /2 of 3 read/);
  });

  it('take a name that is not UTF-8 as status prints it', () => {
    const { repo, run } = shop();
    const name = '"b/caf\\351.txt"';
    const patch = repo.path('latin.patch');
    const header = `diff --git ${name.replace('b/', 'a/')} ${name}\nnew file mode 100644`;
    fs.writeFileSync(patch, `${header}\n--- /dev/null\n+++ ${name}\n@@ -0,0 +1 @@\n+one\n`);
    repo.git('apply', '--cached', patch);
    const label = 'caf‹0xE9›.txt';
    assert.ok(run('status', '--staged').stdout.includes(label));
    assert.equal(run('mark', '--staged', '--at', label).stdout, `Marked 1 hunk of ${label} as read: 1 of 1 read.\n`);
    assert.match(
      run('comment', '--staged', '--at', `${label}:1`, '--message', 'x').stdout,
      /added: caf‹0xE9›\.txt:1\n/,
    );
  });

  it('lose nothing when several write at once', async () => {
    const { run, start } = shop();
    const messages = ['a', 'b', 'c', 'd'];
    const results = await Promise.all([
      ...messages.map((message) => start('comment', '--at', 'prices.txt:5', '--message', message)),
      ...['prices.txt:5', 'prices.txt:30', 'src/cart.ts'].map((at) => start('mark', '--at', at)),
    ]);
    for (const { status, stderr } of results) assert.equal(status, 0, stderr);
    const { progress, threads } = run('status', '--json').json;
    assert.deepEqual(progress, { read: 3, total: 3 });
    assert.deepEqual(threads.map(({ comments }) => comments[0].body).sort(), messages);
  });

  it('refuse bad input, and write nothing', async () => {
    const { repo, start } = shop();
    const cases = {
      comment: /Give --message/,
      'comment --message=': /A comment has 1 to/,
      'comment --message x --at nowhere.txt:1': /no file "nowhere.txt" after this change/,
      'mark --at nowhere.txt': /"nowhere.txt" is not a file of this change/,
      'mark --at prices.txt:15': /it has lines 2-8, 27-33/,
      'comment --message x --at prices.txt:6-4': /the lower comes first/,
      'comment --message x --at prices.txt:five': /is not a place/,
      'comment --resolve=': /No comment on this change/,
      'comment --resolve abc --message x': /cannot be used with/,
      'mark --at prices.txt:4-6': /not a range/,
      '--since nothing': /neither a revision nor a snapshot/,
    };
    const check = async ([line, message]) => {
      const { status, stderr } = await start(...line.split(' '));
      assert.equal(status, 2, line);
      assert.match(stderr, message);
    };
    await Promise.all(Object.entries(cases).map(check));
    assert.ok(!fs.existsSync(repo.path('.git/abridge/reviews')));
  });
});
