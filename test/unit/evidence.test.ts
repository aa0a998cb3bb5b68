import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { captureSelection } from '../../src/features/abridge/abridge.ts';
import { getEvidencePage } from '../../src/features/agents/evidence/evidence.ts';
import {
  getInventoryPage,
  getMaskedInventoryPage,
  inventoryQuerySchema,
} from '../../src/features/agents/evidence/inventory.ts';
import { buildPacket as packetOf } from '../../src/features/agents/evidence/packet.ts';
import { createSubject, maskSubject } from '../../src/features/agents/evidence/subject.ts';
import { toJson } from '../../src/features/reading/json.ts';
import { abridgeCommand } from '../support/command.ts';
import { host, refusal } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';
import { cleanEnv, scratchFile } from '../support/scratch.ts';
import { text, times } from '../support/text.ts';

const section = (name, ...rows) =>
  text(`--- a/${name}`, `+++ b/${name}`, `@@ -0,0 +1,${rows.length} @@`, ...rows.map((row) => `+${row}`));
const list = (subject, query = {}) => getInventoryPage(subject, inventoryQuerySchema.parse(query));

async function ofPatch(content, name = 'a.patch') {
  return createSubject(
    await captureSelection('', { kind: 'patch', name, bytes: Buffer.from(content) }, host),
    {},
    host,
  );
}

async function pagesOf(ask) {
  const pages = [await ask(undefined)];
  while (pages.at(-1).next !== null) pages.push(await ask(pages.at(-1).next));
  return pages;
}

async function rebuilt(subject) {
  const pages = await pagesOf((cursor) => list(subject, { kinds: ['file', 'envelope'], cursor }));
  const parts = [];
  for (const { id } of pages.flatMap(({ entries }) => entries)) {
    for (const page of await pagesOf((cursor) => getEvidencePage(subject, { id, cursor }))) {
      const sent = JSON.parse(toJson(page));
      parts.push(Buffer.from(sent.text, sent.encoding));
      assert.ok(parts.at(-1).length <= 8192);
    }
  }
  return Buffer.concat(parts);
}

describe('evidence in pages', () => {
  const clean = `A message\n${section('a.txt', 'é \u0a0a\u0100', ...times(900, (n) => `line ${n}`))}${section('b.txt', '😀'.repeat(5000))}-- \nend`;
  const utf16 = () => Buffer.from(`\ufeff${clean}`, 'utf16le');
  const savedAs = {
    'UTF-8': clean,
    'a byte order mark': `\ufeff${clean}`,
    CRLF: clean.replaceAll('\n', '\r\n'),
    CR: clean.replaceAll('\n', '\r'),
    'UTF-16': utf16(),
    'big-endian UTF-16': utf16().swap16(),
    'Latin-1': Buffer.from(section('a.txt', 'café'), 'latin1'),
  };
  for (const [form, content] of Object.entries(savedAs)) {
    it(`rebuilds a patch saved as ${form}, and gives each file its own bytes`, async () => {
      const subject = await ofPatch(content);
      assert.deepEqual(await rebuilt(subject), Buffer.from(content));
      const { text: first, encoding } = await getEvidencePage(subject, { id: 'f:0' });
      assert.match(Buffer.from(first, encoding).toString('latin1').replaceAll('\0', ''), /^--- a\/a\.txt/);
      assert.equal(encoding, /16|Latin/.test(form) ? 'base64' : 'utf8');
    });
  }

  it('rebuilds every awkward patch that can be read', async () => {
    const folder = path.join(import.meta.dirname, '..', 'fixtures', 'hazards', 'patches');
    const names = fs.readdirSync(folder).flatMap((name) => /^(.*)\.expected\.json$/.exec(name)?.[1] ?? []);
    const readable = names.filter(
      (name) => !JSON.parse(fs.readFileSync(path.join(folder, `${name}.expected.json`))).error,
    );
    assert.ok(readable.length > 10);
    for (const name of readable) {
      const bytes = fs.readFileSync(path.join(folder, `${name}.patch`));
      assert.deepEqual(await rebuilt(await ofPatch(bytes)), bytes, name);
    }
  });

  it('never splits a character between pages', async () => {
    const lines = fc.array(fc.tuple(fc.constantFrom('a', 'é', '語', '😀'), fc.nat(6000)), {
      minLength: 1,
      maxLength: 4,
    });
    const property = fc.asyncProperty(lines, async (rows) => {
      const subject = await ofPatch(section('a.txt', ...rows.map(([character, length]) => character.repeat(length))));
      const pages = await pagesOf((cursor) => getEvidencePage(subject, { id: 'f:0', cursor }));
      assert.deepEqual(new Set(pages.map(({ encoding }) => encoding)), new Set(['utf8']));
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  it('keeps the first page within 4 KB, however many and long the names, and lists each entry once', async () => {
    const long = '\u0001語'.repeat(2000);
    const subject = await ofPatch(times(300, (n) => section(n < 3 ? `${long}${n}` : `f${n}`, 'x')).join(''), long);
    const pages = await pagesOf((cursor) => list(subject, { cursor }));
    assert.ok(Buffer.byteLength(toJson(pages[0])) <= 4000);
    assert.deepEqual(pages[0].entries[0].cut, ['path']);
    assert.deepEqual(pages[0].totals.entries, { file: 300, hunk: 300, envelope: 0 });
    const ids = pages.flatMap(({ entries }) => entries.map(({ id }) => id));
    assert.deepEqual([ids.length, new Set(ids).size], [600, 600]);
  });

  it('gives the same pages when it masks only the files on each page', async () => {
    const source = (n, last) =>
      text(`function ${'name'.repeat(15)}${n}() {`, ...times(20, (row) => `  step${n}(${row});`), last);
    const lastLines = ['  done();', `  key = "AKIA${'Q7'.repeat(8)}";`, '  // -----BEGIN RSA PRIVATE KEY-----'];
    const repo = Repo.withBranch({
      ...Object.fromEntries(
        Array.from({ length: 120 }, (_, n) => [`f${n}.js`, [source(n, '}'), source(n, lastLines[n % 3])]]),
      ),
      'far.js': [
        '// -----BEGIN RSA PRIVATE KEY-----\n' + source('far', '}'),
        '// -----BEGIN RSA PRIVATE KEY-----\n' + source('far', '};'),
      ],
      'z/.vscode/settings.json': ['{"abridge.neverSend": ["f0.js"]}\n', '{}\n'],
    });
    const subject = createSubject(await captureSelection(repo.folder, { kind: 'branch' }, host), {}, host);
    const masked = await maskSubject(subject, {}, host);
    for (const kinds of [undefined, ['hunk'], ['file']]) {
      const pages = await pagesOf((cursor) =>
        getMaskedInventoryPage(subject, inventoryQuerySchema.parse({ kinds, cursor }), {}, host),
      );
      assert.deepEqual(pages, await pagesOf((cursor) => list(masked, { kinds, cursor })));
      assert.ok(pages.length > 1);
    }
    assert.ok(masked.isMasked && ['f0.js', 'f2.js', 'far.js'].every((name) => masked.withheld.has(name)));
  });

  it('refuses a cursor of another snapshot or query, an edited one and an unknown id', async () => {
    const patch = (word) => ofPatch(times(100, (n) => section(`f${n}`, word)).join(''));
    const [one, other] = [await patch('x'), await patch('y')];
    const { next: cursor } = await list(one);
    await assert.rejects(list(other, { cursor }), refusal('source_changed'));
    await assert.rejects(list(one, { cursor, kinds: ['file'] }), refusal('invalid_request', /another query/));
    await assert.rejects(getEvidencePage(one, { id: 'f:0', cursor }), refusal('invalid_request', /another query/));
    await assert.rejects(
      list(one, { cursor: cursor.replace(/\.\d+\.(?=\w+$)/, '.1.') }),
      refusal('invalid_request', /not a cursor/),
    );
    await assert.rejects(getEvidencePage(one, { id: 'f:100' }), refusal('invalid_request', /no entry/));
  });
});

describe('evidence from the command', () => {
  const body = ['def weigh(order):', ...times(5, (n) => `    order = step${n}(order)`), '    return order'];
  const env = cleanEnv();
  let repo, snapshot;
  const run = (...args) => abridgeCommand([...args, '--json'], { cwd: repo.folder, env });
  const stored = (...args) => run(...args, '--snapshot', snapshot.slice(0, 8));
  before(() => {
    repo = Repo.withBranch({
      'from.py': [text('A = 1', '', body), text('A = 1')],
      'to.py': [text('B = 2'), text('B = 2', '', body)],
      '.env': ['ORDER=hunter2 order\n', 'ORDER=hunter2 order\n'],
    });
    snapshot = run('inventory', 'topic').json.snapshot.id;
    repo.commit({ 'to.py': 'later\n' });
  });

  it('lists moves and omissions of the stored snapshot, with both ends as evidence', () => {
    const { entries } = stored('inventory', '--kind', 'move,omission').json;
    const move = entries.find(({ kind }) => kind === 'move');
    assert.deepEqual([move.from.file, move.from.line, move.to.file, move.lines], ['f:0', 3, 'f:1', 7]);
    assert.equal(
      stored('evidence', move.id).json.text,
      text(
        body.map((row) => `-${row}`),
        body.map((row) => `+${row}`),
      ),
    );
    const omission = entries.find(({ reason }) => reason === 'move');
    assert.match(stored('evidence', omission.id).json.text, /^-.*step3/m);
  });

  it('reads and searches either tree, and not the checkout or secrets', () => {
    assert.deepEqual(stored('file', 'to.py', '--lines', '3').json.lines, ['3: def weigh(order):']);
    assert.deepEqual(stored('search', 'def weigh', '--tree', 'before').json.lines, ['from.py:3: def weigh(order):']);
    const { status, json } = stored('file', '.env');
    assert.deepEqual([status, json.status, json.lines], [3, 'unavailable', []]);
    assert.equal(stored('file', '../x').json.code, 'invalid_request');
    assert.equal(run('evidence', 'f:0', '--snapshot', '0'.repeat(8)).json.code, 'artifact_invalid');
  });

  it('gives a packet from which a plan compiles on the same snapshot, and says which lines were put back', () => {
    const patch =
      section('a.test.js', "it('a', () => {", '  warm();', '  cool();', '  expect(a).toBe(1);', '});') +
      section('.env', 'KEY=hunter2');
    const { text: packet, withheld } = run('packet', '--patch', scratchFile('a.patch', patch)).json;
    assert.deepEqual([withheld.map((each) => each.path), packet.includes('hunter2')], [['.env'], false]);
    const lineOf = (word) => Number(new RegExp(`^(\\d+)\\|.*${word}`, 'm').exec(packet)[1]);
    const plan = scratchFile(
      'plan.json',
      JSON.stringify({ fold: [{ start_line: lineOf('it'), end_line: lineOf('cool'), reason: 'setup' }] }),
    );
    const flags = /`abridge (--snapshot .* --plan) PLAN/.exec(packet)[1].split(' ');
    const { stdout, stderr } = abridgeCommand([...flags, plan], { cwd: repo.folder, env });
    assert.match(stdout, /^\+it\(.*\n~ \+2 plan: setup\n\+ {2}expect/m);
    assert.match(stderr, new RegExp(`Diff lines ${lineOf('it')}: conditions`));
  });

  it('names what a subset leaves out and the move that crosses its edge, and shows the shape with the full diff', () => {
    const { leftOut, crossingMoves, text: packet } = stored('packet', '--only', 'f:1').json;
    assert.deepEqual(leftOut, [{ id: 'f:0', path: 'from.py' }]);
    assert.deepEqual(
      crossingMoves.map(({ from, to }) => [from, to]),
      [['from.py', 'to.py']],
    );
    assert.match(packet, /^- A move of 7 lines from from\.py to to\.py has only one end here/m);
    assert.doesNotMatch(packet, /^=== from\.py/m);
    assert.equal(stored('packet', '--only', 'nothing').json.code, 'invalid_request');
    const { stdout } = abridgeCommand(['look', '--snapshot', snapshot], { cwd: repo.folder, env });
    assert.match(stdout, /^# f:0 from\.py: -8, 1 hunk$[^]*^- {4}order = step3/m);
  });

  it('names commands, tools or neither in a packet, as its reader has them', async () => {
    const capture = await captureSelection(repo.folder, { kind: 'branch', name: 'topic' }, host);
    const subject = createSubject(capture, {}, host);
    const named = async (audience) =>
      (await packetOf(subject, { only: [], neverSend: [], audience }, host)).text.match(/(?<=\s`)\w+/g);
    assert.deepEqual(await named(undefined), ['abridge', 'abridge', 'abridge', 'abridge']);
    assert.deepEqual(await named('tools'), ['evidence', 'read_file', 'search', 'check_plan', 'propose_plan']);
    assert.equal(await named('alone'), null);
  });

  it('withholds a file that is named in full or from a subfolder, and says when a name matches none', () => {
    const { folder } = Repo.withBranch({ 'a/one.txt': ['1\n', '2\n'], 'a/b/two.txt': ['1\n', '2\n'] });
    const names = [path.join(folder, 'a', 'b', 'two.txt'), './../one.txt', 'absent.txt'];
    const args = ['packet', 'topic', '--json', ...names.flatMap((name) => ['--never-send', name])];
    const { json, stderr } = abridgeCommand(args, { cwd: path.join(folder, 'a', 'b'), env });
    assert.deepEqual(json.withheld.map((each) => each.path).sort(), ['a/b/two.txt', 'a/one.txt']);
    assert.equal(stderr, '--never-send absent.txt matches no changed file.\n');
  });

  it('tells its capabilities with no repository and no git', () => {
    const { status, json } = abridgeCommand(['capabilities', '--json'], { env: cleanEnv({ PATH: '' }) });
    assert.equal(status, 0);
    assert.equal(json.operations.find(({ name }) => name === 'inventory').schema, stored('inventory').json.schema);
    assert.deepEqual(
      json.agents.map(({ name, enforces, observes }) => [name, enforces.noFileReads, observes.usage]),
      [
        ['claude', 'supported', false],
        ['codex', 'best_effort', false],
      ],
    );
    assert.deepEqual(
      json.backends.map(({ name, enforces }) => [name, enforces.outputTokens]),
      [
        ['anthropic', 'supported'],
        ['openai', 'supported'],
        ['claude', 'unsupported'],
        ['codex', 'unsupported'],
        ['vscode', 'unsupported'],
      ],
    );
  });
});
