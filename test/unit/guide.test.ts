import assert from 'node:assert/strict';
import { abridgeCommand } from '../support/command.ts';
import { code } from '../support/made-up-code.ts';
import { readRepo, refusal } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';
import { scratchFile } from '../support/scratch.ts';
import { span } from '../support/text.ts';

const rowsOf = (name) => Array.from({ length: 30 }, (_, index) => `${name} ${index}\n`);
const edited = (name) => [
  rowsOf(name).join(''),
  rowsOf(name).with(1, `${name} early\n`).with(28, `${name} late\n`).join(''),
];
const bodyOf = (seed) => code(seed).split('\n').slice(1, -2);

describe('a plan as a guide', () => {
  let repo, at;
  before(async () => {
    repo = Repo.withBranch({
      'a.txt': edited('a'),
      'b.txt': edited('b'),
      'gone.js': [code('gone') + code('kept'), code('kept')],
      ...Object.fromEntries(['one', 'two', 'three'].map((name) => [`${name}.js`, [null, code(name)]])),
    });
    const lines = repo.git('diff', 'main', 'topic').split('\n');
    at = (text) => lines.findIndex((line) => /^[+-]/.test(line) && line.slice(1) === text) + 1;
  });
  const read = async (plan, options) => (await readRepo(repo, { kind: 'branch' }, { plan, ...options })).json;
  const chapter = (title, ...texts) => ({
    title,
    summary: `All about ${title}.`,
    ranges: texts.map((text) => span(at(text))),
  });
  const body = (seed) => span(at(bodyOf(seed)[0]), at(bodyOf(seed).at(-1)));

  it('puts each hunk in one chapter, in its order, and the rest under "Other changes"', async () => {
    const chapters = [chapter('Late', 'a late', 'b late'), chapter('Early', 'a early', 'a late'), chapter('Empty')];
    const { overview, text, receipt } = await read({ chapters, summary: 'Two\nedits.' });
    assert.deepEqual(receipt.repairs, ['chapters[2]: ignored, since it has the most lines of no hunk']);
    assert.deepEqual(
      overview.chapters.map(({ title, by, hunks }) => [title, by, hunks.length]),
      [
        ['Late', 'plan', 2],
        ['Early', 'plan', 1],
        ['Other changes', 'rule', 5],
      ],
    );
    assert.equal(new Set(overview.chapters.flatMap(({ hunks }) => hunks)).size, 8);
    assert.deepEqual(overview.summary, { text: 'Two edits.', by: 'plan', checked: false });
    assert.deepEqual(text.match(/^\+. (?:early|late)$/gm), ['+a late', '+b late', '+a early', '+b early']);
  });

  it('folds no line that has a note, and lists the note as worth a look', async () => {
    const [planned, ruled] = [bodyOf('one')[3], bodyOf('gone')[3]];
    const notes = [planned, ruled].map((text) => ({ line: at(text), text: 'Is this meant?' }));
    const { text, findings } = await read({ notes, fold: [body('one')] }, { depth: 'outline' });
    assert.ok(text.includes(`\n+${planned}\n`) && text.includes(`\n-${ruled}\n`), text);
    assert.deepEqual(
      findings.filter(({ kind }) => kind === 'note').map(({ path, text }) => [path, text]),
      ['gone.js', 'one.js'].map((path) => [path, 'plan, unchecked: Is this meant?']),
    );
  });

  it('folds ranges of several files under one reason, and keeps their example on show', async () => {
    const group = { example: body('one'), ranges: [body('two'), body('three')], reason: 'the same steps' };
    const { text, files } = await read({ group: [group], fold: [body('one')] });
    assert.equal(text.match(/^~ \+\d+ plan: the same steps.*as at one\.js:2/gm)?.length, 2, text);
    assert.deepEqual(files.find(({ path }) => path === 'one.js').omitted, []);
  });

  it('unfolds what a rule folded', async () => {
    const omitted = async (plan) => (await read(plan, { depth: 'outline' })).files.flatMap((file) => file.omitted);
    assert.equal((await omitted({})).length, 1);
    const unfold = [at(bodyOf('gone')[2])];
    assert.deepEqual([await omitted({ unfold }), await omitted({ unfold, fold: [body('gone')] })], [[], []]);
  });

  it('keeps an entry for each of many notes', async () => {
    const notes = [...bodyOf('one'), ...bodyOf('two')].map((text, index) => ({
      line: at(text),
      text: `Point ${index}`,
    }));
    assert.equal((await read({ notes })).findings.filter(({ kind }) => kind === 'note').length, notes.length);
  });

  it('is written from a packet that quotes the overview, where there is no secret', () => {
    const { folder } = Repo.withBranch({ 'a.js': ['export const LIMIT = 3;\n', 'export const LIMIT = 30;\n'] });
    assert.match(abridgeCommand(['packet', 'topic'], { cwd: folder }).stdout, /^Contracts .*3 → 30/m);
  });

  it('is refused with every fault in it', async () => {
    const plan = {
      notes: [{ line: 1, text: 'A header.' }],
      chapters: [{ title: 'Far', ranges: [span(9000)] }],
      unfold: [0],
    };
    await assert.rejects(
      read(plan),
      refusal('invalid_plan', /notes\[0\][^]*unfold\[0\][^]*chapters\[0\]\.ranges\[0\]/),
    );
  });

  it('has its words labelled, and kept as text, in the overview and the page', () => {
    const words = '<img src=x> \u001b[31m';
    const plan = {
      summary: words,
      chapters: [{ ...chapter('a', 'a late'), title: words }],
      notes: [{ line: at('a late'), text: words }],
    };
    const flags = ['topic', '--plan', scratchFile('plan.json', JSON.stringify(plan))];
    const overview = abridgeCommand([...flags, '--color', 'always'], { cwd: repo.folder }).stdout;
    for (const group of ['Summary', 'Worth a look', 'Chapters'])
      assert.match(overview, new RegExp(`^\\W*${group}.*plan, unchecked`, 'm'));
    assert.ok(!overview.includes(words));
    const page = abridgeCommand([...flags, '--html'], { cwd: repo.folder }).stdout;
    assert.deepEqual(
      [page.includes('plan, unchecked'), page.includes('img src=x'), page.includes('<img')],
      [true, true, false],
    );
  });
});
