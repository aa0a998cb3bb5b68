import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { contains, fileRows, isChange } from '../../../src/core/diff/model.ts';
import { toText } from '../../../src/core/reading/text.ts';
import { listGoneChanges, ReadingDocument } from '../../../src/features/abridge/vscode/document/reading-document.ts';
import { createReading } from '../../../src/features/reading/reading.ts';
import { describeSince } from '../../../src/features/review/text.ts';
import { compareWithVisit, findPreviousVisit, listVisits, recordVisit } from '../../../src/features/review/visits.ts';
import { host, readRepo, refusal } from '../../support/reading.ts';
import { text, times } from '../../support/text.ts';
import { Branch, changed, label, numbered, Opened, twins } from './branch.ts';

const base = numbered(60);
const version = (lines) => ({ 'a.txt': changed(base, lines) });
const branch = (lines) => Branch.of({ 'a.txt': [base, changed(base, lines)] });

async function visit(repo, where = 'editor', selection = undefined) {
  const reading = await readRepo(repo, selection);
  await recordVisit(reading, where, host);
  return reading;
}

/** Looks, lets the branch move, and checks that each changed line is shown or in exactly one omission. */
async function sinceThen(repo, move) {
  await visit(repo);
  await move();
  const reading = await readRepo(repo);
  const since = await compareWithVisit(reading, await findPreviousVisit(reading.capture, host.env), host);
  const narrowed = createReading({ ...reading, since });
  const { abridged } = narrowed;
  const { lines, origin } = toText(abridged);
  const shown = new Set(
    origin.flatMap(([row, line, length]) =>
      times(length, (at) => (/^[-+]/.test(lines[row + at - 1]) ? line + at : [])),
    ),
  );
  for (const row of abridged.diff.files.flatMap(fileRows).filter(isChange)) {
    const omissions = abridged.omissions.filter(({ spans }) => spans.some((span) => contains(span, row.line)));
    assert.equal(Number(shown.has(row.line)) + omissions.length, 1, label(row));
    if (since.news.rows.has(row)) assert.notEqual(omissions[0]?.reason, 'seen');
  }
  return {
    reading,
    narrowed,
    abridged,
    lines,
    rows: since.news.rows,
    news: [...since.news.rows].map(label),
    gone: lines.filter((line) => line.includes('gone: ')).map((line) => line.replace(/^.*gone: (.) */, '$1')),
    summary: describeSince(since).replace(/^.*?: |\. The rest.*/g, ''),
  };
}

describe('since the last look', () => {
  it('has nothing after a clean rebase', async () => {
    const repo = branch({ 10: 'one', 14: 'two', 30: 'three', 40: 'four' });
    const main = {
      1: 'heading\n more',
      8: ' above',
      12: times(9, (index) => ` between ${index}`).join('\n'),
      32: null,
      34: null,
      36: null,
      38: null,
    };
    const { lines, summary } = await sinceThen(repo, () => repo.rebaseOver(version(main)));
    assert.deepEqual([lines, summary], [[], 'nothing is new, changed or gone']);
  });

  it('shows one edited line of a long new file, with the line that it replaced', async () => {
    const repo = Branch.of({ 'a.txt': [base, base], 'new.txt': [null, numbered(400)] });
    const since = await sinceThen(repo, () => repo.amend({ 'new.txt': changed(numbered(400), { 200: 'edited' }) }));
    assert.deepEqual([since.news, since.gone, since.summary], [['+edited'], ['+line 200'], '1 hunk changed']);
    assert.equal(since.lines.filter((line) => line.startsWith('+')).length, 8);
  });

  it('shows a line, a hunk and a file that were dropped', async () => {
    const repo = Branch.of({
      'a.txt': [base, changed(base, { 10: 'one\ntwo', 40: 'three' })],
      'b.txt': [null, 'whole\n'],
      'c.txt': [null, 'first\nsecond\n'],
    });
    const since = await sinceThen(repo, () =>
      repo.amend({ ...version({ 10: 'one' }), 'b.txt': null, 'c.txt': 'second\n' }),
    );
    assert.deepEqual([since.news, since.gone], [[], ['+two', '-line 40', '+three', '+first', '+whole']]);
    assert.ok(since.lines.includes('# No longer in the change: b.txt'));
  });

  it('knows the rows of what is gone, whatever a path says', async () => {
    const reverted = { 'No longer so': null, 'gone: x': null };
    const files = { 'No longer so': [null, 'first\n'], 'gone: x': [null, 'second\n'] };
    const repo = Branch.of({ ...files, 'a.txt': [base, changed(base, { 10: 'one\ntwo', 40: 'three' })] });
    const { narrowed } = await sinceThen(repo, () => repo.amend({ ...reverted, ...version({ 10: 'one' }) }));
    const document = new ReadingDocument(narrowed, {});
    const textsAt = (indexes) => [...indexes].map((index) => document.text.split('\n')[index].trimStart());
    assert.deepEqual(
      textsAt(document.gone.quoted),
      ['+two', '-line 40', '+three', '+first', '+second'].map((row) => `! gone: ${row.replace('-', '-  ')}`),
    );
    assert.equal(document.text.match(/^\t*! gone:/gm).length, document.gone.quoted.size);
    assert.deepEqual(
      textsAt(listGoneChanges(narrowed).map((change) => document.findGoneRow(change))),
      [41, 1, 1].map((line) => `! No longer changed, at what was line ${line}:`),
    );
  });

  it('shows what is gone when nothing is left', async () => {
    const repo = branch({ 10: 'one' });
    assert.deepEqual((await sinceThen(repo, () => repo.amend(version({})))).gone, ['-line 10', '+one']);
  });

  it('shows only the amend that came with a rebase', async () => {
    const repo = branch({ 10: 'one\ntwo\nthree', 30: 'same' });
    const main = { 1: 'heading', 8: ' above', 12: ' below' };
    const since = await sinceThen(repo, () => {
      repo.rebaseOver(version(main));
      repo.amend(version({ ...main, 10: 'one\nother\nthree', 30: 'same', 50: '  line 50\nadded' }));
    });
    assert.deepEqual(
      [since.news, since.gone, since.summary],
      [['+other', '+added'], ['+two'], '1 hunk new, 1 hunk changed'],
    );
  });

  it('shows a change that moved to a place just like its own during a rebase', async () => {
    const repo = Branch.of({ 'a.txt': [twins(3), twins(3, [0, 1])] });
    const since = await sinceThen(repo, () => {
      repo.rebaseOver({ 'a.txt': ` top\n${twins(3)}` });
      repo.amend({ 'a.txt': ` top\n${twins(3, [1, 2])}` });
    });
    assert.deepEqual(
      [[...since.rows].map((row) => row.new), since.gone],
      [
        [24, 24],
        ['-old', '+new'],
      ],
    );
  });

  it('shows other bytes in a binary file, a new mode, and a mode dropped from a rename', async () => {
    const repo = Branch.of({
      'a.bin': ['\0a', '\0b'],
      'b.bin': ['\0a', '\0b'],
      from: [base, null],
      to: [null, base],
      run: ['x\n', 'x\n'],
    });
    repo.chmod('to', '+x');
    const { abridged, lines } = await sinceThen(repo, () => {
      repo.amend({ 'a.bin': '\0c' });
      repo.chmod('run', '+x');
      repo.chmod('to', '-x');
    });
    assert.deepEqual(abridged.order.map(({ file }) => file.path).sort(), ['a.bin', 'run', 'to']);
    assert.match(lines.join('\n'), /No longer so: .*now an executable file/);
  });

  it('is refused once the earlier snapshot cannot be read', async () => {
    const repo = branch({ 10: 'one' });
    const reading = await visit(repo, 'command');
    fs.rmSync(repo.path('.git/abridge/snapshots'), { recursive: true });
    const [last] = await listVisits(reading.capture, host.env);
    await assert.rejects(compareWithVisit(reading, last, host), refusal('artifact_invalid', /whole change/));
  });
});

describe('what was never on show', () => {
  const moved = ['def check(user):', ...times(4, (n) => `    user = step${n}(user)`), '    return user'];

  for (const [where, above] of [
    ['beside it', ['A = 1', '', 'C = 3']],
    ['in its block', ['A = 1']],
  ]) {
    it(`is unread and new once a move has become a deletion, with an edit ${where}`, async () => {
      const edited = above.with(0, 'A = 2');
      const repo = Branch.of({
        'a.py': [text(above, moved), text(edited)],
        'b.py': [text('B = 1'), text('B = 1', moved)],
      });
      await (await repo.open()).mark();
      const amended = where === 'in its block' ? { 'a.py': text('A = 3') } : {};
      const { news, lines } = await sinceThen(repo, () => repo.amend({ 'b.py': text('B = 1'), ...amended }));
      assert.ok(news.includes('-user = step3(user)'));
      assert.ok(lines.includes('-def check(user):'));
      assert.deepEqual((await (await repo.open()).progress()).read, []);
    });
  }

  it('is all of an edited hunk, for a reader who had not marked it', async () => {
    const repo = Branch.of({ 'a.txt': [null, base], 'b.txt': [null, `other\n${base.toUpperCase()}`] });
    await (await repo.open(undefined, { depth: 'none' })).mark(({ entry }) => entry.file.path === 'a.txt');
    await visit(repo);
    repo.amend({ ...version({ 30: 'edited' }), 'b.txt': `another\n${base.toUpperCase()}` });
    const reading = await readRepo(repo, undefined, { depth: 'none' });
    const { news } = await compareWithVisit(reading, await findPreviousVisit(reading.capture, host.env), host, {
      wholeIfUnread: true,
    });
    assert.deepEqual(
      reading.whole.files.map(({ file }) => fileRows(file).filter((row) => news.rows.has(row)).length),
      [1, 61],
    );
    assert.ok(news.gone.every(({ after }) => after));
  });
});

describe('a file that the base renames', () => {
  it('stays read and brings no news, unlike the same edit made in a copy of it', async () => {
    const repo = branch({ 10: 'one' });
    await (await repo.open()).mark();
    const renamed = await sinceThen(repo, () => repo.rebaseOver({ 'a.txt': null, 'b.txt': `first\n${base}` }));
    assert.deepEqual([renamed.news, renamed.gone], [[], []]);
    assert.deepEqual((await (await repo.open()).progress()).read, ['+one']);

    const copies = Branch.of({ 'a.txt': [base, changed(base, { 10: 'one' })], 'b.txt': [base, base] });
    await (await copies.open()).mark();
    const { news } = await sinceThen(copies, () =>
      copies.amend({ 'a.txt': base, 'b.txt': changed(base, { 10: 'one' }) }),
    );
    assert.deepEqual([news, (await (await copies.open()).progress()).read], [['-line 10', '+one'], []]);
  });
});

describe('looks', () => {
  it("go back to the editor's last other snapshot of the same extent", async () => {
    const repo = branch({ 10: 'one' });
    const first = await visit(repo);
    assert.equal(await findPreviousVisit(first.capture, host.env), undefined);
    repo.amend(version({ 10: 'two' }));
    await visit(repo, 'command');
    await visit(repo, 'editor', { kind: 'staged' });
    repo.amend(version({ 10: 'three' }));
    const last = await readRepo(repo);
    for (const where of times(12, () => ['editor', 'command'])) await recordVisit(last, where, host);
    assert.equal((await findPreviousVisit(last.capture, host.env)).snapshot, first.capture.snapshot.id);
  });

  it('go back to the look just before, when the branch returns to an earlier snapshot', async () => {
    const repo = branch({ 10: 'one' });
    await visit(repo);
    repo.amend(version({ 10: 'two' }));
    await visit(repo);
    repo.commit(version({ 10: 'two', 30: 'the fix' }));
    const { gone } = await sinceThen(repo, () => repo.git('reset', '-q', '--hard', 'HEAD~'));
    assert.deepEqual(gone, ['-line 30', '+the fix']);
  });

  it('are pruned to ten with their pins, but for a snapshot that a comment holds', async () => {
    const repo = branch({ 10: 'one' });
    const readings = [await visit(repo)];
    await new Opened(readings[0]).comment('+one');
    for (let index = 0; index < 11; index++) {
      repo.write(version({ 10: `draft ${index}` }));
      readings.push(await visit(repo, 'editor', { kind: 'branch', include: 'worktree' }));
    }
    const ids = readings.map(({ capture }) => capture.snapshot.id);
    const visits = await listVisits(readings[0].capture, host.env);
    assert.deepEqual(
      visits.map(({ snapshot }) => snapshot),
      ids.slice(2).reverse(),
    );
    assert.deepEqual(fs.readdirSync(repo.path('.git/abridge/pinned')).sort(), ids.toSpliced(1, 1).sort());
    fs.rmSync(repo.path('.git/abridge/snapshots'), { recursive: true });
    assert.deepEqual([...(await compareWithVisit(readings[0], visits[9], host)).news.rows].map(label), ['+one']);
  });
});

describe('marks and news under random edits and rebases', () => {
  // A file is a row of slots between lines that nobody edits, so the slots alone say what is new.
  const SLOTS = 14;
  const edits = (values) => fc.array(fc.constantFrom(...values), { minLength: SLOTS, maxLength: SLOTS });
  const scenario = fc.record({
    gaps: edits([1, 2, 5]),
    before: edits([null, null, 'x', 'y', 'x\ny']),
    amend: edits(['keep', 'keep', 'keep', 'keep', 'keep', null, 'x', 'x\ny']),
    main: edits([0, 0, 1, 8]),
    rebases: fc.boolean(),
  });

  it('never pass a new line for read or seen, and keep untouched hunks read', async () => {
    const property = fc.asyncProperty(scenario, async ({ gaps, before, amend, main, rebases }) => {
      const filler = (slot, side) => times(gaps[slot], (index) => ` ${side} ${slot} ${index}`);
      const middle = (slot, moved) =>
        moved && main[slot] ? times(main[slot], (index) => `main ${slot} ${index}`) : ` mid ${slot}`;
      const file = (slots, moved) => ({
        a: text(
          slots.map((value, slot) => [filler(slot, 'above'), value ?? [], filler(slot, 'below'), middle(slot, moved)]),
        ),
      });
      const none = before.map(() => null);
      const after = amend.map((value, slot) => (value === 'keep' ? before[slot] : value));
      const repo = Branch.of({ a: [file(none).a, file(before).a] });
      const first = await (await repo.open()).mark();
      const since = await sinceThen(repo, () => {
        if (rebases) repo.rebaseOver(file(none, true));
        repo.amend({ ...file(after, rebases), other: 'other\n' });
      });

      const slotsOf = ({ rows }) => rows.flatMap((row, at) => (isChange(row) ? [[row, slotAbove(rows, at)]] : []));
      const slotAbove = (rows, at) =>
        Number(
          rows
            .slice(0, at)
            .findLast((row) => !isChange(row))
            .text.split(' ')[2],
        );
      const isSame = (slot) => before[slot] === after[slot];
      const earlier = first.reading.whole.diff.files
        .flatMap(({ hunks }) => hunks)
        .map((hunk) => slotsOf(hunk).map(([, slot]) => slot));
      const { items, read } = await new Opened(since.reading).store.load();
      for (const item of items.filter(({ entry }) => entry.file.path === 'a')) {
        const slots = slotsOf(item.hunk.hunk);
        for (const [row, slot] of slots) {
          const isNew = !before[slot]?.split('\n').includes(row.text);
          assert.equal(since.rows.has(row), isNew, `slot ${slot}`);
        }
        const isUntouched = slots.every(([, slot]) => earlier.find((hunk) => hunk.includes(slot))?.every(isSame));
        assert.equal(read.has(item), isUntouched);
      }
      const dropped = before.flatMap(
        (value, slot) => value?.split('\n').filter((line) => !after[slot]?.split('\n').includes(line)) ?? [],
      );
      assert.deepEqual(since.gone.toSorted(), dropped.map((line) => `+${line}`).sort());
    });
    await fc.assert(property, { seed: 5, numRuns: 8, endOnFailure: true });
  });
});
