import assert from 'node:assert/strict';
import { encode } from 'iconv-lite';
import { abridgeCommand } from '../support/command.ts';
import { readChange, readRepo } from '../support/reading.ts';
import { Repo } from '../support/repository.ts';

const SQL = ['DELETE FROM Loans WHERE Returned = 1;\r\n', 'DELETE FROM Loans;\r\n'];
const JAPANESE = ['表示 = 1\n', '表示 = 2\n'];
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const save = (texts, encoding) => texts.map((text) => Buffer.from(encode(text, encoding)));
const asRows = ([before, after]) => [`-${before.slice(0, -1)}`, `+${after.slice(0, -1)}`];
const unchanged = (text) => [text, text];

describe('a file that is not UTF-8', () => {
  it('is read as text if it has a byte order mark, whether it is edited, added or deleted', async () => {
    const reading = await readChange({
      'a b.sql': SQL.map(utf16),
      'big.txt': [null, utf16('é\n').swap16()],
      'gone.ps1': [utf16('exit\n'), null],
    });
    assert.deepEqual(reading.shown, [...asRows(SQL), '+é', '-exit']);
    assert.match(reading.json.text, /^! Read as UTF-16LE\.$/m);
    assert.deepEqual([reading.json.findings, reading.receipt.outcome], [[], 'complete']);
  });

  it('says so when only its encoding changes', async () => {
    const { json, receipt } = await readChange({ 'a.sql': [utf16(SQL[0]), SQL[0]] });
    assert.match(json.text, /^! Was encoded as UTF-16LE, now as UTF-8\.$/m);
    assert.equal(receipt.outcome, 'complete');
  });

  const DECLARATIONS = {
    "git's attribute": { '.gitattributes': unchanged('*.py encoding=Shift_JIS\n') },
    'an attribute that the change adds': { '.gitattributes': [null, '*.py encoding=Shift_JIS\n'] },
    "the workspace's settings": { '.vscode/settings.json': unchanged('{ "files.encoding": "shiftjis", }') },
    'the settings for its language': {
      '.vscode/settings.json': unchanged('{ "files.encoding": "cp437", "[python]": { "files.encoding": "shiftjis" } }'),
    },
  };
  for (const [what, files] of Object.entries(DECLARATIONS)) {
    it(`is read as ${what} declares`, async () => {
      const { shown } = await readChange({ ...files, 'a.py': save(JAPANESE, 'shiftjis') });
      assert.deepEqual(shown.slice(-2), asRows(JAPANESE));
    });
  }

  it('follows settings that are not committed, in uncommitted work too', async () => {
    const [before, after] = save(['prix = "é"\n', 'prix = "€"\n'], 'windows1252');
    const repo = Repo.init({ 'a.py': before, '.gitignore': '.vscode\n' });
    repo.write({ 'a.py': after, '.vscode/settings.json': '{ "files.encoding": "windows1252" }' });
    assert.deepEqual((await readRepo(repo, { kind: 'worktree' })).shown, ['-prix = "é"', '+prix = "€"']);
  });

  it('is never guessed at, and stays as it is if the declaration would lose a difference', async () => {
    const reading = await readChange({
      '.gitattributes': unchanged('b.txt encoding=Shift_JIS\n*.bin encoding=latin1\nc.txt encoding=unheard-of\n'),
      'a.sql': save(SQL, 'utf16le'),
      'b.txt': [Buffer.of(0xfd, 10), Buffer.of(0xfe, 10)],
      'c.txt': [Buffer.of(0xe9, 10), Buffer.of(0xe8, 10)],
      'd.bin': [Buffer.of(0xff, 0xfe, 0, 0, 1, 0), Buffer.of(1, 0, 0xe9)],
    });
    assert.deepEqual(
      reading.json.files.map(({ binary }) => binary),
      [true, false, false, true],
    );
    assert.doesNotMatch(reading.json.text, /Read as/);
    assert.equal(reading.shown.length, 4);
  });

  it('is parsed, takes a comment, and has its secrets masked for an agent', async () => {
    const token = `ghp_${'aB3dE6gH9jK2'.repeat(3)}`;
    const repo = Repo.withBranch({ 'app.yml': ['db:\n  user: a\n', `db:\n  user: a\n  token: ${token}\n`].map(utf16) });
    const run = (...args) => abridgeCommand(args, { cwd: repo.folder });
    assert.match(run('topic').stdout, /@@ db\.token/);
    assert.equal(run('comment', 'topic', '--at', 'app.yml:2', '--message', 'Who?').status, 0);
    assert.match(run('comments', 'topic').stdout, /user: a/);
    const packet = run('packet', 'topic').stdout;
    assert.ok(packet.includes('token:') && !packet.includes(token), packet);
  });
});
