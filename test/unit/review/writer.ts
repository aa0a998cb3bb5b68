// Comments and marks, without end or up to a count, and prints each body once both are stored. No rule runs, so it starts fast.
import fs from 'node:fs';
import { parseDiff } from '../../../src/core/diff/parse.ts';
import { AbridgedDiff } from '../../../src/core/reading/abridged-diff.ts';
import { buildInventory } from '../../../src/core/reading/inventory.ts';
import { ReviewStore } from '../../../src/features/review/review-store.ts';
import { captureFromGit } from '../../../src/features/snapshot/capture.ts';
import { openRepository } from '../../../src/platform/git/repository.ts';

async function write([folder, name, first, most]) {
  const host = { gitPath: 'git', env: process.env };
  const capture = await captureFromGit(await openRepository(folder, host), { kind: 'branch' }, host);
  const diff = parseDiff(capture.snapshot.bytes.toString());
  const whole = AbridgedDiff.of({ diff, files: buildInventory(diff, new Map()), omissions: [], remarks: [] }, [0]);
  const notebook = new ReviewStore({ capture, whole }, host);
  const { stops } = await notebook.load();
  for (let stop = Number(first); stop < Number(first) + Number(most); stop++) {
    await notebook.comment({}, `${name} ${stop}`);
    await notebook.setRead([stops[stop % stops.length], stops[0]], true);
    fs.writeSync(1, `${name} ${stop}\n`);
  }
}

void write(process.argv.slice(2));
