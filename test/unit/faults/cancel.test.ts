import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { abridge, captureSelection } from '../../../src/features/abridge/abridge.ts';
import { beginAudit } from '../../../src/features/audit/begin.ts';
import { storeNewAudit } from '../../../src/features/audit/store.ts';
import { compareWithNamed } from '../../../src/features/review/visits.ts';
import { eventually } from '../../support/eventually.ts';
import { host, readRepo } from '../../support/reading.ts';
import { cleanEnv, scratch } from '../../support/scratch.ts';
import { discountedShop, opened, traced } from '../../support/tracing.ts';
import { wrappedGit } from './wrapped-git.ts';

const CANCELLED = { name: 'AbortError' };
const BRANCH = { kind: 'branch' };

const commandIn = (logged) => /^git (?:-c \S+ |--\S+ )*(\S+)/.exec(logged)[1];
const stateOf = (pid) => spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim();

/** A git that never answers `command`. It says so on a pipe, with its process id. */
function stallingAt(command) {
  const pipe = path.join(scratch(), 'pipe');
  spawnSync('mkfifo', [pipe]);
  const stall = `mkdir "${pipe}.once" 2>&- && echo $$ > "${pipe}" && exec sleep 600`;
  return { gitPath: wrappedGit(`case " $* " in *" ${command} "*) ${stall};; esac`), pipe };
}

describe('a cancel', () => {
  let repo, reading, open;
  before(async () => {
    repo = discountedShop();
    repo.commit({ 'later.txt': 'later\n' });
    repo.write({ 'new.txt': 'new\n' });
    [reading, open] = [await readRepo(repo), await opened(repo)];
  });

  const OPERATIONS = {
    'a capture of a branch': (lent) => captureSelection(repo.folder, BRANCH, lent),
    'a capture of uncommitted work': (lent) => captureSelection(repo.folder, { kind: 'worktree' }, lent),
    'a comparison with an earlier commit': (lent) => compareWithNamed(reading, 'HEAD~1', lent),
    'a trace': (lent) => traced(open.capture, open.diff, {}, lent),
    'the start of an audit': async (lent) => {
      const { capture } = reading;
      const audit = await beginAudit({ subject: 'change', capture, selection: BRANCH }, { descriptions: [] }, lent);
      return storeNewAudit({ audit, capture }, lent);
    },
  };
  for (const [what, operation] of Object.entries(OPERATIONS)) {
    it(`stops ${what} during each git command, ends git and leaves nothing half made`, async () => {
      const lend = (more) => ({ ...host, env: cleanEnv({ ABRIDGE_HOME: scratch() }), ...more });
      const commands = new Set();
      await operation(lend({ log: (line) => commands.add(commandIn(line)) }));
      assert.ok(commands.size > 1);
      for (const command of commands) {
        const [cancel, { gitPath, pipe }] = [new AbortController(), stallingAt(command)];
        const lent = lend({ gitPath, signal: cancel.signal });
        const running = operation(lent);
        const pid = (await fs.promises.readFile(pipe, 'utf8')).trim();
        cancel.abort();
        await assert.rejects(running, CANCELLED, `During git ${command}`);
        await eventually(() => assert.match(stateOf(pid), /^(?:Z.*)?$/));
        const left = fs.readdirSync(lent.env.ABRIDGE_HOME, { recursive: true });
        assert.doesNotMatch(left.join(), /draft-|\.tmp/, `During git ${command}`);
      }
      assert.equal(repo.git('status', '--porcelain'), '?? new.txt\n');
    });
  }

  for (const stage of ['resolve', 'capture', 'read', 'fold']) {
    it(`gives no reading when it comes as the stage "${stage}" begins`, async () => {
      const cancel = new AbortController();
      const onProgress = (progress) => progress.stage === stage && cancel.abort();
      const request = { folder: repo.folder, selection: BRANCH };
      await assert.rejects(abridge(request, { ...host, onProgress, signal: cancel.signal }), CANCELLED);
    });
  }

  it('has no fetch to wait for when a partial clone is asked for a commit that it lacks', async () => {
    repo.git('config', 'uploadpack.allowFilter', 'true');
    const clone = repo.clone('--filter=blob:none');
    clone.git('config', 'remote.origin.uploadpack', `touch "${clone.path('fetched')}"; git-upload-pack`);
    await assert.rejects(readRepo(clone, 'a'.repeat(40)), /not a branch, tag or commit/);
    assert.ok(!fs.existsSync(clone.path('fetched')));
  });
});
