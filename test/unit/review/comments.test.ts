import assert from 'node:assert/strict';
import { fileRows } from '../../../src/core/diff/model.ts';
import { toText } from '../../../src/core/reading/text.ts';
import { createReading } from '../../../src/features/reading/reading.ts';
import { describeComments, describePlace, PLACE_STATES } from '../../../src/features/review/text.ts';
import { keepEdits } from '../../../src/features/review/vscode/comments/editing.ts';
import { readPatch, refusal } from '../../support/reading.ts';
import { cleanEnv } from '../../support/scratch.ts';
import { span, text } from '../../support/text.ts';
import { Branch, changed, label, numbered, Opened, twins } from './branch.ts';

const base = numbered(60);
const version = (lines) => ({ 'a.txt': changed(base, lines) });
const branch = (lines) => Branch.of({ 'a.txt': [base, changed(base, lines)] });
const describeAll = (threads) => threads.map((thread) => `${thread.place.state} ${describePlace(thread)}`);
const places = async (repo, ...rest) => describeAll(await (await repo.open(...rest)).threads());

async function commented(repo, ...rest) {
  await (await repo.open()).comment(...rest);
  return repo;
}

describe('a comment', () => {
  it('follows its line through a rebase and a new indent', async () => {
    const repo = await commented(branch({ 20: 'one' }), '+one');
    repo.rebaseOver(version({ 1: 'a\nb\nc', 18: 'above' }));
    assert.deepEqual(await places(repo), ['current a.txt:22']);
    repo.amend(version({ 1: 'a\nb\nc', 18: 'above', 20: 'if so\n\tone\nend' }));
    assert.deepEqual(await places(repo), ['current a.txt:23']);
  });

  it('follows its line when it moves with its neighbours', async () => {
    const moved = 'p\nq\nr\none\ns\nt';
    const repo = await commented(branch({ 10: moved }), '+one');
    repo.amend(version({ 50: moved }));
    assert.deepEqual(await places(repo), ['current a.txt:53']);
  });

  it('follows a file that is renamed, and renamed again', async () => {
    const repo = await commented(branch({ 20: 'one' }), '+one');
    repo.amend({ 'a.txt': null, 'b.txt': changed(base, { 20: 'one' }) });
    await commented(repo, '-line 20');
    repo.amend({ 'b.txt': null, 'c.txt': changed(base, { 2: null, 20: 'one' }) });
    assert.deepEqual(await places(repo), ['current c.txt:20 (before the change)', 'current c.txt:19']);
  });

  it('follows a new file to its new name', async () => {
    const repo = await commented(Branch.of({ keep: ['k\n', 'k\n'], 'a.txt': [null, base] }), '+line 9');
    repo.amend({ 'a.txt': null, 'b.txt': `top\n${base}` });
    assert.deepEqual(await places(repo), ['current b.txt:10']);
  });

  it('stays with its own twin, and never passes to another', async () => {
    const repo = await commented(Branch.of({ a: [twins(4), twins(4, [1, 2])] }), '+new');
    repo.amend({ a: ` top\n${twins(4, [0, 1, 2])}` });
    assert.deepEqual(await places(repo), ['current a:15']);
    const other = await commented(Branch.of({ a: [twins(4), twins(4, [0, 1])] }), '+new');
    other.amend({ a: twins(4, [1, 3]) });
    assert.deepEqual(await places(other), ['outdated a:5']);
  });

  it('stays on a common line whose neighbours all change', async () => {
    const repo = await commented(branch({ 10: 'return', 40: 'return' }), '+return', { nth: 1 });
    repo.amend(version({ 10: 'return', 40: 'before\nreturn\nafter' }));
    assert.deepEqual(await places(repo), ['current a.txt:41']);
  });

  it('does not pass to the same short line written elsewhere', async () => {
    const repo = await commented(branch({ 10: 'return null' }), '+return null');
    repo.amend(version({ 10: 'throw', 40: 'return null' }));
    const threads = await (await repo.open()).threads();
    const [{ place, topic }] = threads;
    assert.deepEqual([place.state, label(place.near), topic.quote], ['outdated', '+throw', ['+return null']]);
    assert.equal(describeComments(threads), '1 open comment, 1 outdated');
  });

  it('on a range has its removed rows, grows with it, and is outdated by an edit inside', async () => {
    const repo = await commented(branch({ 10: 'one\ntwo' }), '-line 10', { last: '+two' });
    const rows = async () => (await (await repo.open()).threads())[0].place.rows.map(label);
    assert.deepEqual(await rows(), ['-line 10', '+one', '+two']);
    repo.amend(version({ 10: 'one\nbetween\ntwo' }));
    assert.deepEqual(await rows(), ['-line 10', '+one', '+between', '+two']);
    repo.amend(version({ 10: 'one\nother' }));
    assert.deepEqual(await places(repo), ['outdated a.txt:10-11']);
  });

  it('on a removed line follows it, until the line is back', async () => {
    const repo = await commented(branch({ 20: null, 22: 'one' }), '-line 20');
    repo.rebaseOver(version({ 1: null }));
    assert.deepEqual(await places(repo), ['current a.txt:19 (before the change)']);
    repo.amend(version({ 1: null, 22: 'one' }));
    assert.deepEqual(await places(repo), ['outdated a.txt:20 (before the change)']);
  });

  it('is outside the change while its line stands, and outdated when its file goes', async () => {
    const repo = Branch.of({ 'a.txt': [base, changed(base, { 20: 'one' })], 'b.txt': [null, 'fresh\n'] });
    const { store, reading } = await (await commented(await commented(repo, ' line 21'), '+fresh')).open();
    await store.comment({ entry: reading.whole.files[0] }, 'The file');
    await store.comment({}, 'All of it');
    repo.amend({ ...version({}), 'b.txt': null });
    const expected = ['current The whole change', 'outside a.txt:21', 'outdated b.txt:1', 'outside a.txt'];
    assert.deepEqual(await places(repo), expected);
  });

  it('on uncommitted work follows it through further edits', async () => {
    const repo = branch({});
    repo.write(version({ 10: 'return', 40: 'return' }));
    await (await repo.open({ kind: 'worktree' })).comment('+return');
    repo.commit(version({ 10: 'before\nreturn\nafter', 40: 'return' }));
    assert.deepEqual(await places(repo), ['current a.txt:11']);
  });

  it('on uncommitted work says so among commits that lack its line', async () => {
    const repo = branch({ 10: 'one' });
    repo.write(version({ 10: 'one', 30: 'two' }));
    await (await repo.open({ kind: 'worktree' })).comment('+two');
    const threads = await (await repo.open()).threads();
    assert.deepEqual(
      [describeAll(threads), PLACE_STATES[threads[0].place.state], describeComments(threads)],
      [['uncommitted a.txt:30'], 'made on uncommitted work, which --include-uncommitted shows', '1 open comment'],
    );
    const everything = { kind: 'branch', include: 'worktree' };
    assert.deepEqual(await places(repo, everything), ['current a.txt:30']);
    repo.write(version({ 10: 'one', 30: 'three' }));
    assert.deepEqual(await places(repo, everything), ['outdated a.txt:30']);
  });

  it('keeps each row that it is on from being folded, at any depth and by a plan', async () => {
    const before = text('import os', '', 'a = 1', 'b = 2', 'c = 3', 'print(a)', 'd = 4', 'e = 5', 'f = 6');
    const repo = Branch.of({
      'a.py': [before, before.replace('os', 'os\nimport re\nimport json\n').replace('(a)', '(b)')],
    });
    const plan = { remove: [span(6, 18)] };
    for (const options of [{ depth: 'mechanical' }, { depth: 'outline' }, { plan }]) {
      const { reading, store } = await repo.open(undefined, options);
      assert.notDeepEqual(reading.hidden(), []);
      const [entry] = reading.whole.files;
      for (const row of fileRows(entry.file)) {
        const thread = await store.comment({ entry, rows: [row] }, 'Why?');
        const { lines, origin } = toText(createReading({ ...reading, kept: (await store.load()).kept }).abridged);
        const [at, line] = origin.findLast(([, first, length]) => first <= row.line && row.line < first + length);
        assert.equal(lines[at + row.line - line - 1], reading.whole.diff.lines[row.line - 1]);
        await store.remove(thread, thread, 'Why?');
      }
    }
  });

  it('on a patch is found in the same bytes and no others', async () => {
    const patch = branch({ 10: 'one', 40: 'two' }).git('diff', 'main');
    const itsHost = { gitPath: 'git', env: cleanEnv() };
    const open = async (bytes) => new Opened(await readPatch(bytes), itsHost);
    await (await open(patch)).comment('+one', { last: '+two' });
    assert.deepEqual(describeAll(await (await open(patch)).threads()), ['current a.txt:10-40']);
    assert.deepEqual(await (await open(patch.replace('+two', '+six'))).threads(), []);
  });
});

describe('a comment in a function', () => {
  const [LINE, END] = ['+total += item.price * item.count;', '+}'];
  const sum = (name, step = LINE.slice(1)) =>
    text(
      `function ${name}(items) {`,
      '  let total = 0;',
      '  for (const item of items)',
      `    ${step}`,
      '  return total;',
      '}',
    );
  const [a, b, c, fixed] = [sum('a'), sum('b'), sum('c'), sum('a', 'total += cost(item);')];
  const allman = (code) => code.replace(' {', '\n{');
  const other = text('function other() {', '  run();', '}');
  const cases = {
    'stays on its last line when a twin is added below': [[a], END, [a, b], 'current a.js:6'],
    'stays on its last line when a twin is added above': [[a], END, [b, a], 'current a.js:13'],
    'stays when a twin comes between it and another': [[a, b], LINE, [a, c, b], 'current a.js:4'],
    'follows it past its twin': [[a, b], LINE, [b, a], 'current a.js:11'],
    'is outdated by a fix, with a twin added below': [[a], LINE, [fixed, b], 'outdated a.js:4'],
    'is outdated by a fix, with a twin added above': [[a], LINE, [b, fixed], 'outdated a.js:4'],
    'is outdated when it goes and its twin stays': [[a, b], LINE, [b], 'outdated a.js:4'],
    'is outdated on its last line when it goes': [[a, b], END, [b], 'outdated a.js:6'],
    'looks past a brace on its own line': [[a, b].map(allman), LINE, [allman(b)], 'outdated a.js:5'],
    'follows a rename': [[a], LINE, [c], 'current a.js:4'],
    'follows a rename on its last line': [[a, other], END, [c, other], 'current a.js:6'],
    'is outdated when either of two could be the renamed one': [[a], LINE, [b, c], 'outdated a.js:4'],
  };
  for (const [name, [before, row, after, expected]] of Object.entries(cases)) {
    it(name, async () => {
      const repo = await commented(Branch.of({ keep: ['k\n', 'k\n'], 'a.js': [null, before.join('\n')] }), row);
      repo.amend({ 'a.js': after.join('\n') });
      assert.deepEqual(await places(repo), [expected]);
    });
  }
});

describe('a thread', () => {
  let one, other, thread;
  const bodies = async () => (await one.threads()).flatMap(({ comments }) => comments.map(({ body }) => body));

  beforeEach(async () => {
    one = await branch({ 10: 'one' }).open();
    other = new Opened(one.reading);
    thread = await one.comment('+one', { body: 'First' });
    await other.threads();
  });

  it('is edited, resolved, opened again by a reply, and deleted', async () => {
    const { store } = one;
    await store.edit(thread, thread, 'Second', 'First');
    await store.edit(thread, thread, 'Third', 'Second');
    await store.resolve(thread, true);
    const [{ resolved, comments }] = await other.threads();
    assert.deepEqual([resolved, comments[0].edited], [true, true]);
    const reply = await other.store.reply(thread, 'Reply');
    assert.deepEqual([await bodies(), (await one.threads())[0].resolved], [['Third', 'Reply'], false]);
    await store.remove(thread, thread, 'Third');
    assert.deepEqual(await bodies(), ['Reply']);
    await store.remove(thread, reply, 'Reply');
    assert.deepEqual(await one.threads(), []);
  });

  it('refuses a comment that is empty or too long', async () => {
    for (const body of [' \n', 'x'.repeat(65_001)])
      await assert.rejects(one.store.reply(thread, body), refusal('invalid_request'));
  });

  it('keeps both of two edits made at once, until one is deleted', async () => {
    await one.store.edit(thread, thread, 'Mine', 'First');
    await other.store.edit(thread, thread, 'Theirs', 'First');
    assert.deepEqual(await bodies(), ['Theirs', 'Mine']);
    await one.store.remove(thread, (await one.threads())[0].comments[1].id, 'Mine');
    assert.deepEqual(await bodies(), ['Theirs']);
  });

  it('keeps an edit that arrived while another was being typed', async () => {
    await one.store.edit(thread, thread, 'Mine', 'First');
    await other.threads();
    await other.store.edit(thread, thread, 'Theirs', 'First');
    assert.deepEqual(await bodies(), ['Theirs', 'Mine']);
  });

  it('is drawn again around the comments that are being edited', () => {
    const [first, reply, typing, deleted] = ['a', 'b', 'a', 'c'].map((id) => ({ stored: { id } }));
    const drawn = keepEdits([first, reply], [typing, deleted]);
    assert.deepEqual(
      drawn.map((each) => [typing, reply, deleted].indexOf(each)),
      [0, 1, 2],
    );
  });

  it('keeps an edit that a deletion did not see', async () => {
    await one.store.edit(thread, thread, 'Mine', 'First');
    await other.store.remove(thread, thread, 'First');
    assert.deepEqual(await bodies(), ['Mine']);
  });

  it('keeps an edit that did not see a deletion', async () => {
    await one.store.remove(thread, thread, 'First');
    await other.store.edit(thread, thread, 'Theirs', 'First');
    assert.deepEqual(await bodies(), ['Theirs']);
  });
});
