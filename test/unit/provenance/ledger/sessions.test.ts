import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { summarizeChangeReads } from '../../../../src/features/provenance/ledger/change-reads.ts';
import { scratchFile } from '../../../support/scratch.ts';
import { claudeCode, pi, sessionOf } from '../../../support/transcripts.ts';
import { AT, INFERRED, newLedger, refused } from './support.ts';

const FILE = 'PRIVATE line\n'.repeat(30);

describe('importing other transcripts into the read ledger', () => {
  it("keeps Claude Code's delivered lines, edits and compactions, and no text", async () => {
    const ledger = newLedger();
    const transcript = claudeCode()
      .prompt('PRIVATE request')
      .read('a.ts', FILE, { offset: 5, limit: 3 })
      .read('a.ts', FILE, { offset: 5, limit: 3 })
      .read('/etc/elsewhere', FILE)
      .read('gone.ts', FILE, { error: 'No such file' })
      .edit('a.ts', 'PRIVATE old', 'PRIVATE new')
      .compact()
      .bash('cat b.ts', { output: FILE })
      .read('unanswered.ts', FILE, { pending: true });
    const { said } = await ledger.run(['import', '-', ...AT, '--run', 'a', '--complete'], transcript);
    assert.match(said, /1 call without a result\.\nLeft out 1 read /);
    const events = await ledger.events('a');
    assert.deepEqual(
      events.map(({ epoch, data }) => `${epoch} ${data.kind} ${data.path ?? ''}`.trim()),
      ['0 read a.ts', '0 read a.ts', '0 edit a.ts', '1 context_reset', '1 read b.ts', '1 import_summary', '1 run_end'],
    );
    assert.deepEqual([events[0].data.delivered, events[4].data.provenance], [{ start: 5, end: 7 }, INFERRED]);
    const { totals, import_coverage } = await ledger.json(['report', 'a']);
    assert.deepEqual([totals.identical_reread_candidates, import_coverage[0].failed_tool_results], [1, 1]);
    assert.equal((await ledger.addRun(transcript, 'a', '--complete')).inserted, 0);
    assert.doesNotMatch(ledger.storedText(), /PRIVATE/);
  });

  it('takes a subagent as an agent of its own', async () => {
    const ledger = newLedger();
    const file = scratchFile('session-1.jsonl', `${claudeCode().prompt('Go').read('a.ts').delegate('helper')}`);
    const folder = path.join(path.dirname(file), 'session-1', 'subagents');
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(
      path.join(folder, 'agent-helper.jsonl'),
      `${claudeCode({ agentId: 'helper', start: '2026-03-03' }).read('a.ts')}`,
    );
    await ledger.json(['import', file, ...AT, '--run', 'a']);
    assert.deepEqual(
      (await ledger.events('a')).map(({ agent_id }) => agent_id),
      ['claude-code', 'claude-code/helper', 'claude-code'],
    );
    assert.equal((await ledger.json(['report', 'a'])).totals.identical_reread_candidates, 0);
  });

  it('takes paths from --worktree when the agent started in a subfolder', async () => {
    const ledger = newLedger();
    await ledger.addRun(claudeCode({ cwd: '/home/dev/shop/app' }).read('a.ts'), 'a', '--worktree', '/home/dev/shop');
    assert.equal((await ledger.events('a'))[0].data.path, 'app/a.ts');
  });

  it('takes a Pi session from before version 3', async () => {
    const ledger = newLedger();
    const { records } = pi({ cwd: '/shop' }).read('a.ts', FILE);
    const lines = records.map((record) => JSON.stringify({ ...record, version: undefined, parentId: undefined }));
    await ledger.addRun(lines.join('\n'), 'a');
    assert.equal((await ledger.events('a'))[0].data.path, 'a.ts');
  });

  it('says what is missing or out of place', async () => {
    const ledger = newLedger();
    await refused(ledger.add(claudeCode().read('a.ts')), /needs --repository, --revision and --run/);
    await refused(ledger.addRun(claudeCode().read('a.ts'), 'a', '--leaf', 'x'), /Only a Pi session/);
    await refused(ledger.addRun('plain words\n', 'a'), /is not a transcript/);
    await refused(ledger.json(['import', path.join(ledger.root, 'none')]), /no such file/);
  });
});

describe('the reads of a change', () => {
  const relative = (file) => ({ ...file, path: file.path.replace('/home/dev/shop/', '') });
  const live = async (transcript) => {
    const session = await sessionOf(transcript);
    return {
      ...session,
      actions: session.actions.map((action) => ({
        ...action,
        reads: action.reads.map(relative),
        edits: action.edits.map(relative),
      })),
    };
  };
  const reading = (options, ...files) => files.reduce((transcript, file) => transcript.read(file), claudeCode(options));

  it('have counts and merged ranges for each path', async () => {
    const session = await live(
      claudeCode()
        .read('a.ts', FILE, { offset: 4, limit: 3 })
        .read('a.ts', FILE, { offset: 1, limit: 3 })
        .read('a.ts', FILE, { offset: 1, limit: 3 })
        .bash("sed -n '2,3p' a.ts")
        .bash("sed -n '20,25p' a.ts"),
    );
    assert.deepEqual(
      await summarizeChangeReads(
        { sessions: [session, session], paths: ['b.ts', 'a.ts'], worktrees: [] },
        newLedger().env,
      ),
      [
        { path: 'b.ts', reads: 0, inferredReads: 0, rereads: 0, ranges: [], readWith: [] },
        {
          path: 'a.ts',
          reads: 5,
          inferredReads: 2,
          rereads: 1,
          ranges: [
            { start: 1, end: 6, delivered: true },
            { start: 20, end: 25, delivered: false },
          ],
          readWith: [],
        },
      ],
    );
  });

  it("pool the worktree's imported runs across revisions, each session once", async () => {
    const ledger = newLedger();
    const current = reading({ id: 'now' }, 'a.ts', 'b.ts', 'once.ts', '/etc/outside');
    await ledger.addRun(current, 'copy of live');
    await ledger.addRun(reading({ id: 'old' }, 'a.ts'), 'early copy');
    await ledger.addRun(reading({ id: 'old' }, 'a.ts', 'b.ts'), 'old', '--revision', 'r0');
    await ledger.addRun(reading({ id: 'other', cwd: '/home/dev/blog' }, 'a.ts', 'once.ts'), 'elsewhere');
    const sessions = [await live(current), await live(reading({ id: 'also' }, 'a.ts', '/etc/outside'))];
    const [file] = await summarizeChangeReads(
      { sessions, paths: ['a.ts'], worktrees: ['/home/dev/shop/'] },
      ledger.env,
    );
    assert.deepEqual([file.reads, file.readWith], [2, [{ path: 'b.ts', support: 2, samples: 3 }]]);
  });

  it('name the five strongest companions', async () => {
    const sessions = await Promise.all(
      ['azbcdef', 'azbcdef', 'az'].map((files, index) => live(reading({ id: `s${index}` }, ...files))),
    );
    const [file] = await summarizeChangeReads({ sessions, paths: ['a'], worktrees: [] }, newLedger().env);
    assert.deepEqual(
      file.readWith.map(({ path }) => path),
      [...'zbcde'],
    );
  });
});
