// A snapshot that something refers to is copied to where nothing is evicted, with its changed files' blobs.
import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode } from '../../core/common/errors.ts';
import { SIDES, type Diff } from '../../core/diff/model.ts';
import { inspectObjects, packObjects, withNeutralGit } from '../../platform/git/objects.ts';
import type { Repository } from '../../platform/git/repository.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { removeFolder, type ContentStore } from '../../platform/store/content-store.ts';
import { tryEachStore } from '../../platform/store/files.ts';
import { OBJECTS, openPinnedStores, readSnapshot, writeSnapshot, type OpenSnapshot } from './snapshot-store.ts';
import { locateSnapshotObjects, MAX_CAPTURED_BYTES } from './trees.ts';

const HOLDERS = 'holders';
const MAX_ATTEMPTS = 3;

/** `holder` is a file name for whatever refers to the snapshot. */
export async function pin(open: OpenSnapshot, diff: Diff, holder: string, host: GitHost): Promise<void> {
  const hold = async (store: ContentStore, attempt = 1): Promise<void> => {
    const holders = path.join(store.locate(open.snapshot.id), HOLDERS);
    try {
      await copySnapshot(store, open, diff, host);
      await fs.mkdir(holders).catch((error: unknown) => {
        if (errorCode(error) !== 'EEXIST') throw error;
      });
      await fs.writeFile(path.join(holders, holder), '');
    } catch (error) {
      // Another process has unpinned and removed the copy meanwhile.
      if (errorCode(error) !== 'ENOENT' || attempt === MAX_ATTEMPTS) throw error;
      await hold(store, attempt + 1);
    }
  };
  await tryEachStore(openPinnedStores(open.repository, host.env), hold);
}

/** A copy is removed with its last holder. All copies are checked, since a damaged holder cannot say which it held. */
export async function unpin(holder: string, repository: Repository | undefined, env: NodeJS.ProcessEnv): Promise<void> {
  for (const store of openPinnedStores(repository, env)) {
    for (const id of await store.listIds()) {
      const holders = path.join(store.locate(id), HOLDERS);
      if (!(await fs.readdir(holders).catch((): string[] => [])).includes(holder)) continue;
      await fs.rm(path.join(holders, holder), { force: true });
      if (!(await isHeld(store.locate(id)))) await store.remove(id, isHeld);
    }
  }
}

function isHeld(folder: string): Promise<boolean> {
  return fs.readdir(path.join(folder, HOLDERS)).then(
    (holders) => holders.length > 0,
    (error: unknown) => errorCode(error) !== 'ENOENT',
  );
}

async function copySnapshot(store: ContentStore, open: OpenSnapshot, diff: Diff, host: GitHost): Promise<void> {
  const { snapshot, ownObjects } = open;
  const present = await readSnapshot(store.locate(snapshot.id), snapshot.id);
  // A damaged copy is repaired in place, since it has other holders.
  if (present === 'damaged') return writeSnapshot(store.locate(snapshot.id), snapshot);
  if (present !== 'missing') return;

  const draft = await store.createDraft();
  try {
    const source = locateSnapshotObjects(open);
    const blobs = diff.files.flatMap((file) => SIDES.flatMap((side) => file[side].blob ?? []));
    const found = source ? await withNeutralGit(source, host, (git) => inspectObjects(git, blobs)) : [];
    const ids = found.flatMap(({ id, type, size }) => (type === 'blob' && size <= MAX_CAPTURED_BYTES ? id : []));
    if (ownObjects) await fs.cp(ownObjects, path.join(draft, OBJECTS), { recursive: true });
    if (source && ids.length > 0) await packObjects(source, host, path.join(draft, OBJECTS), ids);
    await writeSnapshot(draft, snapshot);
    await store.publish(draft, snapshot.id);
  } finally {
    await removeFolder(draft);
  }
}
