// A snapshot that something refers to is copied to where nothing is evicted, with its changed files' blobs.
import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode } from '../../core/common/errors.ts';
import { SIDES, type Diff } from '../../core/diff/model.ts';
import { packBlobs } from '../../platform/git/objects.ts';
import type { Repository } from '../../platform/git/repository.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { removeFolder, type ContentStore } from '../../platform/store/content-store.ts';
import { inFirstWritable } from '../../platform/store/first-writable.ts';
import { OBJECTS, pinnedShelvesFor, readFolder, writeFolder, type OpenSnapshot } from './snapshot-store.ts';
import { objectSourceOf } from './sources.ts';

const HOLDERS = 'holders';
const MAX_ATTEMPTS = 3;
const MAX_BLOB_BYTES = 64 * 2 ** 20;

/** `holder` names what refers to the snapshot, as a file name. */
export async function pin(open: OpenSnapshot, diff: Diff, holder: string, host: GitHost): Promise<void> {
  const hold = async (shelf: ContentStore, attempt = 1): Promise<void> => {
    const holders = path.join(shelf.folderOf(open.snapshot.id), HOLDERS);
    try {
      await copyTo(shelf, open, diff, host);
      await fs.mkdir(holders).catch((error: unknown) => {
        if (errorCode(error) !== 'EEXIST') throw error;
      });
      await fs.writeFile(path.join(holders, holder), '');
    } catch (error) {
      // Another process has let go of the copy meanwhile.
      if (errorCode(error) !== 'ENOENT' || attempt === MAX_ATTEMPTS) throw error;
      await hold(shelf, attempt + 1);
    }
  };
  await inFirstWritable(pinnedShelvesFor(open.repository, host.env), hold);
}

/** A copy goes with its last holder. All are looked at, since a damaged holder cannot say which it held. */
export async function unpin(holder: string, repository: Repository | undefined, env: NodeJS.ProcessEnv): Promise<void> {
  for (const shelf of pinnedShelvesFor(repository, env)) {
    for (const id of await shelf.ids()) {
      const holders = path.join(shelf.folderOf(id), HOLDERS);
      if (!(await fs.readdir(holders).catch((): string[] => [])).includes(holder)) continue;
      await fs.rm(path.join(holders, holder), { force: true });
      if (!(await isHeld(shelf.folderOf(id)))) await shelf.remove(id, isHeld);
    }
  }
}

function isHeld(folder: string): Promise<boolean> {
  return fs.readdir(path.join(folder, HOLDERS)).then(
    (holders) => holders.length > 0,
    (error: unknown) => errorCode(error) !== 'ENOENT',
  );
}

async function copyTo(shelf: ContentStore, open: OpenSnapshot, diff: Diff, host: GitHost): Promise<void> {
  const { snapshot, ownObjects } = open;
  const present = await readFolder(shelf.folderOf(snapshot.id), snapshot.id);
  // Mended in place, since it has other holders.
  if (present === 'damaged') return writeFolder(shelf.folderOf(snapshot.id), snapshot);
  if (present !== 'missing') return;

  const draft = await shelf.draft();
  try {
    const [objects, source] = [path.join(draft, OBJECTS), objectSourceOf(open)];
    const ids = diff.files.flatMap((file) => SIDES.flatMap((side) => file[side].blob ?? []));
    if (ownObjects) await fs.cp(ownObjects, objects, { recursive: true });
    if (source) await packBlobs(source, host, { ids, eachBytes: MAX_BLOB_BYTES }, objects);
    await writeFolder(draft, snapshot);
    await shelf.publish(draft, snapshot.id);
  } finally {
    await removeFolder(draft);
  }
}
