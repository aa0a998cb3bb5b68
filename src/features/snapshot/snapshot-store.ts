// A stored snapshot is a folder: snapshot.json, which lists the parts of its diff, and for uncommitted work objects/.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { errorMessage, Refusal } from '../../core/common/errors.ts';
import type { Note } from '../../core/common/note.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { ContentStore, removeFolder } from '../../platform/store/content-store.ts';
import { storeRoots } from '../../platform/store/location.ts';
import { loadParts, saveParts } from '../../platform/store/parts.ts';
import { loadRecord, saveRecord, type RecordFormat } from '../../platform/store/records.ts';
import { rename } from '../../platform/store/rename.ts';
import { snapshotIdSchema, toSnapshot, treesSchema, type Snapshot } from './snapshot.ts';

const inOneFile = z.object({
  trees: treesSchema.nullable(),
  conflicted: z.array(z.string()),
  excluded: z.array(z.string()).default([]),
});
const schema = inOneFile.extend({ parts: z.array(z.string().regex(/^[0-9a-f]{32}$/)) });
const FORMAT: RecordFormat<z.infer<typeof inOneFile> & { parts?: string[] }> = {
  name: 'snapshot',
  version: 2,
  schema,
  earlier: { 1: inOneFile },
};
const RETENTION = { maxBytes: 512 * 2 ** 20, maxDays: 30 };
const RECORD = 'snapshot.json';
/** Version 1 kept the whole diff here. */
const INPUT = 'input.diff';
const PARTS = 'parts';
export const OBJECTS = 'objects';

/** A snapshot, and where its trees can be read. */
export interface OpenSnapshot {
  readonly snapshot: Snapshot;
  readonly repository: Repository | undefined;
  readonly ownObjects: string | undefined;
}

export interface Draft {
  readonly shelf: ContentStore;
  readonly folder: string;
  readonly objectsDir: string;
  readonly notes: readonly Note[];
}

function shelvesFor(repository: Repository | undefined, env: NodeJS.ProcessEnv): ContentStore[] {
  return storeRoots('cache', repository?.commonDir, env).map((root) => new ContentStore(path.join(root, 'snapshots')));
}

/** These are never evicted. */
export function pinnedShelvesFor(repository: Repository | undefined, env: NodeJS.ProcessEnv): ContentStore[] {
  return storeRoots('data', repository?.commonDir, env).map((root) => new ContentStore(path.join(root, 'pinned')));
}

export async function startDraft(repository: Repository | undefined, env: NodeJS.ProcessEnv): Promise<Draft> {
  const notes: Note[] = [];
  const draftOn = async (shelf: ContentStore): Promise<Draft> => {
    const folder = await shelf.draft();
    return { shelf, folder, objectsDir: path.join(folder, OBJECTS), notes };
  };
  for (const shelf of shelvesFor(repository, env)) {
    try {
      return await draftOn(shelf);
    } catch (error) {
      const message = `The store cannot be written, so this snapshot is kept elsewhere: ${errorMessage(error)}`;
      if (notes.length === 0) notes.push({ code: 'store_unwritable', message });
    }
  }
  return draftOn(new ContentStore(path.join(await fs.mkdtemp(path.join(os.tmpdir(), 'abridge-store-')), 'snapshots')));
}

export async function publish(draft: Draft, snapshot: Snapshot): Promise<string | undefined> {
  const { shelf, folder } = draft;
  const target = shelf.folderOf(snapshot.id);
  if ((await readFolder(target, snapshot.id)) === 'damaged') await shelf.remove(snapshot.id);
  if (await exists(target)) {
    // The same trees, captured earlier from commits, came without objects.
    if (!(await exists(path.join(target, OBJECTS)))) {
      await rename(draft.objectsDir, path.join(target, OBJECTS), { replaces: false }).catch(() => undefined);
    }
    await removeFolder(folder);
  } else {
    await writeFolder(folder, snapshot, sharedParts(folder));
    await shelf.publish(folder, snapshot.id);
  }
  await shelf.markUsed(snapshot.id);
  // Another process may be evicting too, and nothing here depends on it.
  await Promise.allSettled([shelf, sharedParts(folder)].map((each) => each.evict(RETENTION)));
  return ownObjectsIn(target);
}

/** The id that starts with `start`. */
export async function findSnapshot(
  start: string,
  repository: Repository | undefined,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const shelves = [...pinnedShelvesFor(repository, env), ...shelvesFor(repository, env)];
  const ids = (await Promise.all(shelves.map((shelf) => shelf.ids()))).flat();
  const [id, another] = new Set(ids.filter((each) => each.startsWith(start)));
  if (another)
    throw new Refusal('invalid_request', `More than one snapshot's id starts with ${start}. Give more of it.`);
  if (id) return id;
  const next = 'Run this in its repository, or capture the change again with "abridge inventory".';
  throw new Refusal('artifact_invalid', `Snapshot ${start.slice(0, 12)} is not in the store. ${next}`);
}

export async function loadSnapshot(
  id: string,
  repository: Repository | undefined,
  env: NodeJS.ProcessEnv,
): Promise<OpenSnapshot> {
  let problem = 'is no longer in the store';
  const shelves = [...pinnedShelvesFor(repository, env), ...shelvesFor(repository, env)];
  for (const shelf of snapshotIdSchema.safeParse(id).success ? shelves : []) {
    const folder = shelf.folderOf(id);
    const snapshot = await readFolder(folder, id);
    if (typeof snapshot === 'object') {
      await shelf.markUsed(id);
      return { snapshot, repository, ownObjects: await ownObjectsIn(folder) };
    }
    if (snapshot !== 'missing') problem = snapshot === 'newer' ? 'is from a newer Abridge' : 'is damaged';
  }
  throw new Refusal('artifact_invalid', `Snapshot ${id.slice(0, 8)} ${problem}. Abridge the change again.`);
}

/** Undefined for one that is evicted, damaged or from a newer version. */
export function loadIfStored(
  id: string,
  repository: Repository | undefined,
  env: NodeJS.ProcessEnv,
): Promise<OpenSnapshot | undefined> {
  return loadSnapshot(id, repository, env).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    return undefined;
  });
}

/** A pinned snapshot keeps its own parts, where nothing evicts them. */
export async function writeFolder(folder: string, snapshot: Snapshot, shelf = ownParts(folder)): Promise<void> {
  const { bytes, trees, conflicted, excluded } = snapshot;
  const parts = await saveParts(shelf, bytes);
  await saveRecord(path.join(folder, RECORD), FORMAT, {
    trees,
    conflicted: [...conflicted],
    excluded: [...excluded],
    parts,
  });
}

export async function readFolder(folder: string, id: string): Promise<Snapshot | 'missing' | 'damaged' | 'newer'> {
  if (!(await exists(folder))) return 'missing';
  const record = await loadRecord(path.join(folder, RECORD), FORMAT);
  if (record.state !== 'found') return record.state === 'unreadable' && record.newer ? 'newer' : 'damaged';
  const { parts } = record.value;
  const shelf = (await exists(path.join(folder, PARTS))) ? ownParts(folder) : sharedParts(folder);
  const bytes = await (parts ? loadParts(shelf, parts) : fs.readFile(path.join(folder, INPUT))).catch(() => undefined);
  const snapshot = bytes && toSnapshot({ ...record.value, bytes });
  return snapshot?.id === id ? snapshot : 'damaged';
}

function ownParts(folder: string): ContentStore {
  return new ContentStore(path.join(folder, PARTS));
}

function sharedParts(folder: string): ContentStore {
  return new ContentStore(path.join(folder, '..', '..', PARTS));
}

async function ownObjectsIn(folder: string): Promise<string | undefined> {
  const objects = path.join(folder, OBJECTS);
  return (await exists(objects)) ? objects : undefined;
}

function exists(file: string): Promise<boolean> {
  return fs.access(file).then(
    () => true,
    () => false,
  );
}
