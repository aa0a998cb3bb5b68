// Comments and marks, without end or up to a count, and prints each body once both are stored. No rule runs, so it starts fast.
import fs from 'node:fs';
import { parseDiff } from '../../../src/core/diff/parse.ts';
import { AbridgedDiff } from '../../../src/core/reading/abridged-diff.ts';
import { ReviewStore } from '../../../src/features/review/review-store.ts';
import { captureFromGit } from '../../../src/features/snapshot/capture.ts';
import { openRepository } from '../../../src/platform/git/repository.ts';

async function write([folder, name, first, amount]) {
  const host = { gitPath: 'git', env: process.env };
  const capture = await captureFromGit(await openRepository(folder, host), { kind: 'branch' }, host);
  const diff = parseDiff(capture.snapshot.bytes.toString());
  const whole = AbridgedDiff.of(diff, { symbols: [], omissions: [], remarks: [], order: [0] });
  const store = new ReviewStore({ capture, whole }, host);
  const { items } = await store.load();
  for (let item = Number(first); item < Number(first) + Number(amount); item++) {
    await store.comment({}, `${name} ${item}`);
    await store.setRead([items[item % items.length], items[0]], true);
    fs.writeSync(1, `${name} ${item}\n`);
  }
}

void write(process.argv.slice(2));
