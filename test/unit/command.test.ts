import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { cli } from '../../scripts/lib/project.mjs';
import { OPERATIONS } from '../../src/features/agents/capabilities.ts';
import { parseCommandLine } from '../../src/hosts/cli/program.ts';
import { printWithPager } from '../../src/platform/terminal/output.ts';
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
    await printWithPager('a reading diff\n', { ...cleanEnv(), PAGER: `cat > "${paged}"` });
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

describe('the subcommands', () => {
  it('are named only by the first word, so that a branch may have the name of one', () => {
    const repo = Repo.withBranch({ 'a.txt': ['one\n', 'two\n'] });
    for (const name of ['plan', 'help', 'list']) repo.git('branch', name);
    const firstLine = (...args) => abridgeCommand(args, { cwd: repo.folder }).stderr.split('\n')[0];
    assert.match(firstLine('--', 'plan'), /^plan, compared with main/);
    assert.match(firstLine('--base', 'main', 'plan'), /^plan, compared with main/);
    assert.match(firstLine('help'), /^help, compared with main/);
    const audit = (...args) => abridgeCommand(['audit', ...args], { cwd: repo.folder }).json.schema;
    assert.deepEqual([audit('--json', 'list'), audit('list', '--json')], ['abridge.audit/1', 'abridge.audits/1']);
  });

  it("take none of their parent's flags, and point at their own help", () => {
    for (const [line, message] of [
      ['status --html', /^Unknown option '--html'\..* See "abridge status --help"\.$/],
      ['runs --version', /^Unknown option '--version'\. See "abridge runs --help"\.$/],
      ['audit list --project', /^Unknown option '--project'\. See "abridge audit list --help"\.$/],
      ['audit resume --max-calls 1', /^--max-calls needs --backend/],
    ])
      assert.throws(() => parseCommandLine(line.split(' ')), { code: 'invalid_request', message });
    for (const line of ['plan --model m', 'explain --agent codex --model m', 'audit --never-send a'])
      assert.ok(parseCommandLine(line.split(' ')));
  });

  it('write a comment without folding', () => {
    const { folder: cwd } = Repo.withBranch({ '.vscode/settings.json': ['{}\n', '{ "abridge.depth": "none" }\n'] });
    const notes = (...args) => abridgeCommand([...args, '--json'], { cwd }).json.diagnostics.map(({ code }) => code);
    assert.deepEqual([notes('status'), notes('comment', '--message', 'Why?')], [['settings_changed'], []]);
  });

  it('refuse a comment on a file whose moved lines have become a deletion', () => {
    const kept = times(20, (index) => `kept line ${index}`);
    const moved = times(8, (index) => `a sentence that moves to another file, number ${index}`);
    const repo = Repo.withBranch({ 'a.txt': [text(kept, moved), text(kept)], 'b.txt': ['b\n', text('b', moved)] });
    assert.match(abridgeCommand([], { cwd: repo.folder }).stdout, /~ .*move/);
    repo.git('checkout', '-q', 'main');
    repo.commit({ 'a.txt': text('a new first line', kept, moved) });
    repo.git('checkout', '-q', 'topic');
    repo.git('rebase', '-q', 'main');
    repo.commit({ 'b.txt': 'b\n' });
    const comment = (...flags) =>
      abridgeCommand(['comment', '--at', 'a.txt', '--message', 'Fine', '--json', ...flags], { cwd: repo.folder }).json;
    assert.equal(comment().code, 'source_changed');
    assert.equal(comment('--depth', 'none').schema, 'abridge.thread/1');
  });
});

describe('the help', () => {
  const helpOf = (...words) => abridgeCommand([...words, '--help']).stdout;
  /** Returns each heading with the first word of each of its entries. */
  const groupsOf = (help) =>
    Object.fromEntries(
      [...help.matchAll(/^(\S.*):\n((?: {2}.*\n)+)/gm)].map(([, heading, body]) => [
        heading,
        body.match(/(?<=^ {2})\S+/gm),
      ]),
    );
  const commandsOf = (help) =>
    Object.entries(groupsOf(help)).flatMap(([heading, names]) => (heading.startsWith('Commands') ? names : []));

  it('groups flags and commands by task, with the everyday ones first', () => {
    assert.deepEqual(
      Object.entries(groupsOf(helpOf())).map(([heading, [first]]) => `${heading}: ${first}`),
      [
        'Arguments: revision',
        'What to compare: --base',
        'Output: --json',
        'What to fold: --depth',
        'With a model: --backend',
        "A model's limits: --max-seconds",
        'Options: -V,',
        'Commands to review a change: overview',
        'Commands to look into a change: explain',
        "Commands for a model's runs: plan",
        'Commands for agents and scripts: inventory',
        'Examples: abridge',
      ],
    );
    assert.deepEqual(groupsOf(helpOf('mark')).Options, ['--at', '--side', '--unread', '--json', '-h,']);
  });

  it('lists every operation, within 100 columns', () => {
    const [root, audit, reads] = [[], ['audit'], ['reads']].map((words) => helpOf(...words));
    const listed = ['read', ...commandsOf(root), ...commandsOf(audit).map((name) => `audit ${name}`)];
    assert.deepEqual(listed.sort(), Object.keys(OPERATIONS).sort());
    assert.doesNotMatch(root + audit + reads, /^.{101}/m);
  });
});
