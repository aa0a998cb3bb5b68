// npm run bench:threads: whether the real threads of a project's pull requests land on their lines, and stay visible.
import { execFileSync } from 'node:child_process';
import * as z from 'zod';
import { groupBy } from '../src/core/common/collections.ts';
import { isChange } from '../src/core/diff/model.ts';
import { createTopics } from '../src/features/pull-request/topics.ts';
import { placeTopics } from '../src/features/review/placing.ts';
import { commentSchema, toThreads } from '../src/platform/forge/github/answers.ts';
import { abridge } from '../src/features/abridge/abridge.ts';
import { host } from '../test/support/reading.ts';
import { borrow, requireClone } from './clones.ts';

const backup = requireClone(process.env.CLONES, 'bitcoin-data/github-metadata-backup-bitcoin-core-secp256k1');
const repo = borrow(requireClone(process.env.CLONES, 'bitcoin-core/secp256k1'));
const readBackup = (...args) => execFileSync('git', ['--git-dir', backup, ...args], { maxBuffer: 2 ** 28 }).toString();
const totals = {
  threads: 0,
  'commit is there': 0,
  'hunk agrees': 0,
  'lands on its line': 0,
  'on a changed line': 0,
  'left visible by the rules': 0,
};
const hiddenBy = {};

function tryGit(...args) {
  try {
    return repo.git(...args);
  } catch {
    return undefined;
  }
}

for (const file of readBackup('ls-tree', '--name-only', 'HEAD', 'pulls/').trim().split('\n')) {
  const text = tryGit('--git-dir', backup, 'show', `HEAD:${file}`);
  if (!text) console.log(`The clone lacks ${file}.`);
  const { pull, comments = [] } = JSON.parse(text ?? '{}');
  const threads = toThreads(z.array(commentSchema).parse(comments));
  totals.threads += threads.length;
  // Each thread is replayed on the pull request as it was when the thread was opened.
  for (const [commit, group] of groupBy(threads, ({ original }) => original.commit)) {
    const base = tryGit('merge-base', pull.base.sha, commit)?.trim();
    if (!base) continue;
    totals['commit is there'] += group.length;
    const expected = ({ original }) =>
      original.hunk
        .replace(/\n\\ No newline.*$/, '')
        .split('\n')
        .at(-1)
        .slice(1);
    const agreeing = group.filter((thread) => {
      const { side, path, original } = thread;
      const text = original.lines && tryGit('show', `${side === 'old' ? base : commit}:${path}`);
      return text && text.split('\n')[original.lines.end - 1] === expected(thread);
    });
    if (agreeing.length === 0) continue;
    totals['hunk agrees'] += agreeing.length;
    const reading = await abridge(
      { folder: repo.folder, selection: { kind: 'revision', spec: `${base}..${commit}` } },
      host,
    );
    const then = agreeing.map((thread) => ({ ...thread, lines: commit === pull.head.sha ? thread.lines : null }));
    const places = await placeTopics(reading, await createTopics(reading.capture, reading.diff, then, host), host);
    for (const [index, { lines, rows, state }] of places.entries()) {
      const { path, original } = agreeing[index];
      if (lines?.end === original.lines.end) totals['lands on its line']++;
      else console.log(`missed: #${pull.number} ${path}:${original.lines.end} is ${state} at ${lines?.end}`);
      const row = rows.at(-1);
      if (!row || !isChange(row)) continue;
      const reason = reading.whole.omissionAt(row)?.reason;
      totals['on a changed line']++;
      if (reason) hiddenBy[reason] = (hiddenBy[reason] ?? 0) + 1;
      else totals['left visible by the rules']++;
    }
  }
}
console.table(totals);
console.table(hiddenBy);
