import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { root } from '../../../scripts/lib/project.mjs';
import { describePlace } from '../../../src/features/review/text.ts';
import { findPreviousVisit } from '../../../src/features/review/visits.ts';
import { host } from '../../support/reading.ts';
import { cleanEnv, scratch, scratchFile } from '../../support/scratch.ts';
import { times } from '../../support/text.ts';
import { Branch, changed, numbered } from './branch.ts';

const base = numbered(400);
const edits = Object.fromEntries(times(39, (index) => [[10 * (index + 1), `edit ${'x'.repeat(index)}`]]));
const branch = () => Branch.of({ 'a.txt': [base, changed(base, edits)] });

function filesOf(repo, kind) {
  const reviews = repo.path('.git/abridge/reviews');
  const folder = path.join(reviews, fs.readdirSync(reviews)[0], kind);
  return fs.readdirSync(folder).map((name) => path.join(folder, name));
}

/** What the writer acknowledged. With `killAfter`, it is killed that many milliseconds into its writing. */
async function write(script, repo, name, first, killAfter) {
  const args = [script, repo.folder, name, first, killAfter === undefined ? 10 : Infinity];
  const env = cleanEnv({ TMPDIR: scratch() });
  const child = spawn(process.execPath, args.map(String), { env, stdio: ['ignore', 'pipe', 'inherit'] });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  if (killAfter !== undefined) child.stdout.once('data', () => setTimeout(() => child.kill('SIGKILL'), killAfter));
  await once(child, 'close');
  return output.split('\n').slice(0, -1);
}

describe('stored marks and comments', () => {
  it('are all there after several processes write at once, and some are killed', async () => {
    const repo = branch();
    const script = path.join(scratch(), 'writer.cjs');
    await build({
      entryPoints: [path.join(root, 'test/unit/review/writer.ts')],
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      outfile: script,
    });
    const written = await Promise.all([
      write(script, repo, 'a', 0),
      write(script, repo, 'b', 5),
      ...[1, 7, 23].map((delay, index) => write(script, repo, `killed${index}`, 15 + 8 * index, delay)),
    ]);
    assert.deepEqual(
      written.map(({ length }, index) => (index < 2 ? length : length > 0)),
      [10, 10, true, true, true],
    );
    const { threads, items, read, problems } = await (await repo.open()).store.load();
    const bodies = new Set(threads.map(({ comments }) => comments[0].body));
    const isStored = (body) => bodies.has(body) && read.has(items[body.split(' ')[1] % items.length]);
    assert.deepEqual([written.flat().filter((body) => !isStored(body)), problems], [[], []]);
  });

  it('that are damaged or newer are reported and left alone', async () => {
    const repo = branch();
    const first = await (await repo.open()).mark((_, index) => index < 2);
    await first.store.reply(await first.comment('+edit'), 'Reply');
    const [[cut, newer], [opening]] = [filesOf(repo, 'marks'), filesOf(repo, 'comments')];
    const spoiled = { [cut]: '{"format": "abridge.ma', [newer]: '{"format": "abridge.mark/9"}', [opening]: '' };
    for (const [file, content] of Object.entries(spoiled)) fs.writeFileSync(file, content);

    const opened = await repo.open();
    assert.equal((await opened.store.load()).read.size, 0);
    await opened.mark((_, index) => index < 2);
    assert.equal((await opened.store.load()).read.size, 2);
    await opened.mark(undefined, false);
    const { problems, threads, read } = await opened.store.load();
    const reasons = problems.map((problem) => /damaged|newer/.exec(problem)[0]).sort();
    assert.deepEqual([reasons, threads[0].comments[0].body, read.size], [['damaged', 'damaged', 'newer'], 'Reply', 0]);
    for (const [file, content] of Object.entries(spoiled)) assert.equal(fs.readFileSync(file, 'utf8'), content);
  });

  it('keep their order when another writer had a clock that ran ahead', async () => {
    const repo = branch();
    const opened = await repo.open();
    const thread = await opened.comment('+edit');
    const [file] = filesOf(repo, 'comments');
    fs.renameSync(file, path.join(path.dirname(file), `${String(Date.now() + 60_000).padStart(14, '0')}-0.json`));
    await opened.store.edit(thread, thread, 'Edited');
    assert.equal((await opened.threads())[0].comments[0].body, 'Edited');
  });

  it("go to the user's folder when the repository's store cannot be written", async () => {
    const repo = branch();
    fs.writeFileSync(repo.path('.git/abridge'), '');
    await (await (await repo.open()).mark('+edit')).comment('+edit');
    const { read, threads, problems } = await (await repo.open()).store.load();
    assert.deepEqual([read.size, threads.length, problems], [1, 1, []]);
  });

  it('are not acknowledged when no store can be written', async () => {
    const opened = await branch().open(undefined, {
      host: { env: cleanEnv({ ABRIDGE_HOME: scratchFile('file', ''), TMPDIR: scratch() }) },
    });
    await assert.rejects(opened.mark(), { code: 'ENOTDIR' });
    await assert.rejects(opened.comment('+edit'), { code: 'ENOTDIR' });
  });

  it('open whole from a store of the first format', async () => {
    const before = `heading\n${numbered(60)}`;
    const repo = Branch.of({
      'a.txt': [before, changed(before, { 10: 'one', 13: 'twö\r', 40: 'unread' })],
      'b.bin': ['\0a', '\0b'],
      'c.txt': [null, 'no newline'],
    });
    fs.cpSync(path.join(root, 'test/fixtures/review-v1'), repo.path('.git/abridge/reviews'), { recursive: true });
    repo.rebaseOver({ 'a.txt': `top\n${before}` });
    const opened = await repo.open();
    const { threads, problems } = await opened.store.load();
    const { read, unread } = await opened.progress();
    assert.deepEqual([read.sort(), unread, problems], [['+no newline', '+twö', 'b.bin'], ['+unread'], []]);
    assert.deepEqual(
      threads.map((thread) => [describePlace(thread), thread.resolved, ...thread.comments.map(({ body }) => body)]),
      [['a.txt:12', true, 'Edited', 'Reply']],
    );
    assert.equal((await findPreviousVisit(opened.reading.capture, host.env)).scope.title, 'topic');
  });
});
