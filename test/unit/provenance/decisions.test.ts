import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { digest } from '../../../src/core/common/digest.ts';
import { findUnmappedHunks } from '../../../src/features/provenance/graph/decide.ts';
import { findSources } from '../../../src/features/provenance/trace/sources.ts';
import {
  listAttachments,
  loadDecisions,
  saveDecision,
  setSearchesLocally,
} from '../../../src/features/provenance/trace/store.ts';
import { locateStore } from '../../../src/platform/store/location.ts';
import { Repo } from '../../support/repository.ts';
import { scratch } from '../../support/scratch.ts';
import { CART, discounted, discountedShop, discounting, HOUR, opened, patched } from '../../support/tracing.ts';
import { claudeCode, START } from '../../support/transcripts.ts';

describe('decisions on links', () => {
  it('last across a rebase, and a rejected link counts for nothing', async () => {
    const repo = discountedShop();
    const before = await opened(repo);
    const { having } = await before.trace(discounting());
    const [wrote, produced] = [having('wrote')[0].id, having('produced')[0].id];
    await saveDecision(before.capture, wrote, { note: 'By hand' }, before.env);
    await saveDecision(before.capture, wrote, { review: 'rejected' }, before.env);
    await saveDecision(before.capture, produced, { review: 'accepted' }, before.env);

    repo.git('checkout', '-q', 'main');
    repo.commit({ 'src/cart.ts': `// The cart\n${CART}` });
    repo.git('rebase', '-q', 'main', 'topic');
    const trace = await (await opened(repo)).trace(discounting());
    assert.deepEqual(
      trace.edges.slice(0, 2).map(({ review, note }) => [review, note]),
      [
        ['rejected', 'By hand'],
        ['accepted', null],
      ],
    );
    assert.deepEqual(
      [trace.prompts, trace.facts, trace.coverage.linkedLines],
      [[[]], ['no recorded edit made these lines'], 0],
    );
    assert.deepEqual(findUnmappedHunks(trace), [trace.hunks[0].hunk]);
  });

  it("give a hunk an accepted candidate's turn, but no coverage", async () => {
    const change = await patched(CART, discounted);
    const session = claudeCode().prompt('Tidy').read('src/cart.ts').edit('src/cart.ts', 'a\n', 'b\n').bash('npm test');
    await saveDecision(change.capture, (await change.trace(session)).edges[0].id, { review: 'accepted' }, change.env);
    const trace = await change.trace(session);
    assert.deepEqual(
      [trace.prompts, trace.facts, trace.coverage.linkedLines, findUnmappedHunks(trace)],
      [[['Tidy']], [], 0, []],
    );
  });
});

describe('local transcripts', () => {
  it('are read only after consent, which all worktrees share, and only where they bear on the change', async () => {
    const repo = discountedShop();
    const { capture, env, trace } = await opened(repo);
    const cwd = repo.folder;
    const folder = path.join(env.HOME, '.claude', 'projects', cwd.replace(/[^a-z0-9]/gi, '-'));
    new Repo(folder).write({
      'session-1.jsonl': String(discounting({ cwd })),
      'other.jsonl': String(claudeCode({ id: 'other', cwd, start: START + HOUR }).edit('src/tax.ts', 'a\n', 'b\n')),
      'later.jsonl': String(discounting({ id: 'later', cwd, start: START + 9 * HOUR })),
    });
    for (const name of fs.readdirSync(folder)) fs.utimesSync(path.join(folder, name), new Date(START), new Date(START));
    assert.deepEqual((await trace()).sessions, []);

    const worktree = new Repo(scratch());
    repo.git('worktree', 'add', '-q', worktree.folder, 'main');
    await setSearchesLocally((await opened(worktree, 'topic', env)).capture, true, env);
    assert.deepEqual(
      (await trace()).sessions.map(({ nativeId }) => nativeId),
      ['session-1'],
    );
    fs.rmSync(path.join(folder, 'session-1.jsonl'));
    assert.deepEqual((await trace()).wrote, ['candidate low']);

    await setSearchesLocally(capture, false, env);
    assert.deepEqual((await trace()).sessions, []);
  });
});

describe('the store of provenance', () => {
  it('opens format version 1, and reports a damaged file', async () => {
    const fixtures = path.join(import.meta.dirname, '..', '..', 'fixtures', 'trace-v1');
    const repo = discountedShop();
    const { capture, env, host, trace } = await opened(repo);
    const own = repo.path('.git', 'abridge', 'trace', 'own');
    for (const name of ['decisions', 'attachments'])
      fs.cpSync(path.join(fixtures, name), path.join(own, name), { recursive: true });
    const consent = `${digest(capture.repository.commonDir).slice(0, 32)}.json`;
    fs.cpSync(
      path.join(fixtures, 'transcript-consent.json'),
      path.join(locateStore(undefined, env).data, 'transcript-consent', consent),
    );
    fs.writeFileSync(path.join(own, 'decisions', 'damaged.json'), '{');

    assert.equal((await findSources(capture, {}, host)).searchesLocally, true);
    assert.equal((await loadDecisions(capture, env)).size, 1);
    assert.deepEqual(
      (await listAttachments(capture, env)).map(({ kind }) => kind),
      ['transcript', 'tests', 'pull-request'],
    );
    // The sample's id is that of this link, so ids may not change either.
    const { having, codes } = await trace(discounting());
    assert.deepEqual([having('wrote')[0].review, having('wrote')[0].note], ['rejected', 'Typed by hand']);
    assert.ok(codes.includes('decision_unreadable'));
  });
});
