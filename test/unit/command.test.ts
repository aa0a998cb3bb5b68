import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { cli } from '../../scripts/lib/project.mjs';
import { page } from '../../src/platform/terminal/output.ts';
import { abridgeCommand } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { cleanEnv, scratch, scratchFile } from '../support/scratch.ts';
import { text, times } from '../support/text.ts';

const patchOf = (...rows) => text('--- a/p.txt', '+++ b/p.txt', `@@ -0,0 +1,${rows.flat().length} @@`, rows);

describe('the command', () => {
  const { folder: cwd } = Repo.withBranch({ 'a.txt': ['retry 3 times\n', 'retry 30 times\n'] });
  const shell = (line) =>
    spawnSync('bash', ['-o', 'pipefail', '-c', line, process.execPath, cli], {
      cwd,
      env: cleanEnv(),
      encoding: 'utf8',
    });

  it('prints the reading diff on stdout, and the account on stderr', () => {
    const { status, stdout, stderr } = abridgeCommand([], { cwd });
    assert.deepEqual(
      [status, stdout],
      [0, text('=== a.txt (+1 -1)', '@@ -1 +1 @@', '-retry 3 times', '+retry 30 times')],
    );
    assert.match(stderr, /current branch\.\ntopic, compared with main .*\n2 of 2 changed lines shown/);
  });

  it('reads a pipe, a redirected file or a parent process, and never binds it to the repository', () => {
    const file = scratchFile('p.patch', patchOf('+piped'));
    const runs = [
      shell(`(sleep 0.4; cat "${file}") | "$0" "$1" --json`),
      shell(`"$0" "$1" --json < "${file}"`),
      abridgeCommand(['--json'], { cwd, input: patchOf('+piped') }),
    ];
    for (const { stdout } of runs)
      assert.deepEqual([JSON.parse(stdout).files[0].path, JSON.parse(stdout).snapshot.trees], ['p.txt', null]);
  });

  it('takes the current branch when stdin is empty, and says so', () => {
    const { stdout, stderr } = shell('true | "$0" "$1"');
    assert.match(stdout, /a\.txt/);
    assert.match(stderr, /Standard input is empty/);
  });

  it('does not wait on a stdin that its parent leaves open', async () => {
    assert.deepEqual(await once(spawn(process.execPath, [cli], { cwd, env: cleanEnv() }), 'exit'), [0, null]);
  });

  it('ends quietly when the pipe closes', () => {
    const file = scratchFile('long.patch', patchOf(times(30_000, (index) => `+row ${index}`)));
    const { status, stderr } = shell(`"$0" "$1" --patch "${file}" | head -1`);
    assert.equal(status, 0);
    assert.doesNotMatch(stderr, /EPIPE|Error/);
  });

  it('colours rows and emphasises changed words when asked', () => {
    assert.ok(abridgeCommand(['--color', 'always'], { cwd }).stdout.includes('\x1b[32m+retry \x1b[7m30\x1b[27m times'));
  });

  it('spells out what a terminal would act on or hide', () => {
    const input = Buffer.concat([Buffer.from(patchOf('+\x1b[2Ja\rb\u202e\u009b👩‍💻').trimEnd()), Buffer.of(0xe9, 0x0a)]);
    for (const color of ['never', 'always']) {
      assert.ok(
        abridgeCommand(['--color', color], { input }).stdout.includes('+‹ESC›[2Ja‹CR›b‹U+202E›‹U+009B›👩‍💻‹0xE9›'),
      );
    }
  });

  it('hands its output to the pager', async () => {
    const paged = path.join(scratch(), 'paged');
    await page('a reading diff\n', { ...cleanEnv(), PAGER: `cat > "${paged}"` });
    assert.equal(fs.readFileSync(paged, 'utf8'), 'a reading diff\n');
  });

  const refused = [
    ['--staged', '--worktree'],
    ['--depth', 'deep'],
    ['--nope'],
    ['a', 'b'],
    ['main..topic', '--base', 'main'],
    ['main', '--worktree'],
    ['--patch', 'absent.patch'],
    ['--patch', '.'],
    ['topic', '--patch', '-'],
  ];
  for (const args of refused) {
    it(`refuses ${args.join(' ')}`, () => {
      const { status, json } = abridgeCommand([...args, '--json'], { cwd });
      assert.deepEqual([status, json.schema, json.code], [2, 'abridge.error/1', 'invalid_request']);
    });
  }

  it('exits 2 outside a repository, 3 when partial and 0 for help', () => {
    assert.match(abridgeCommand(['--json']).json.message, /not in a git repository/);
    assert.equal(abridgeCommand(['--patch', '-'], { input: 'Only in b: file\n' }).status, 3);
    const { status, stdout } = abridgeCommand(['--help']);
    assert.deepEqual([status, /Examples:/.test(stdout)], [0, true]);
  });

  it('exits 130 on a cancel, and leaves no child running', async () => {
    const repo = Repo.init({ '.gitattributes': '*.slow filter=slow\n' });
    const pidFile = path.join(scratch(), 'pid');
    repo.git('config', 'filter.slow.clean', `echo $$ > "${pidFile}"; exec sleep 60`);
    repo.write({ 'a.slow': 'x\n' });
    const child = spawn(process.execPath, [cli, '--worktree'], { cwd: repo.folder, env: cleanEnv(), stdio: 'ignore' });
    const pid = await eventually(() => /^\d+/.exec(fs.readFileSync(pidFile, 'utf8'))[0]);
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [130, null]);
    await eventually(() =>
      assert.match(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout.toString().trim(), /^(?:Z.*)?$/),
    );
    assert.deepEqual(fs.readdirSync(repo.path('.git/abridge/snapshots')), []);
  });

  it('prints its help into a closed pipe without a failure', async () => {
    const child = spawn(process.execPath, [cli, '--help'], { env: cleanEnv(), stdio: ['ignore', 'pipe', 'pipe'] });
    child.stdout.destroy();
    const [said, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
    assert.deepEqual([said.join(''), status], ['', 0]);
  });
});
