// A stored snapshot is a folder. It has snapshot.json, which lists the parts of its diff, and for uncommitted work objects/.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { errorMessage, Refusal, refuse, type Note } from '../../core/common/errors.ts';
import { UTF16, type Utf16 } from '../../core/diff/decode.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { ContentStore } from '../../platform/store/content-store.ts';
import { rename } from '../../platform/store/files.ts';
import { listStoreRoots } from '../../platform/store/location.ts';
import { loadRecord, saveRecord, type RecordFormat } from '../../platform/store/records.ts';
import { snapshotIdSchema, toSnapshot, type Snapshot } from './snapshot.ts';

/** A snapshot, and where its trees can be read. */
export interface OpenSnapshot {
  readonly snapshot: Snapshot;
  readonly repository: Repository | undefined;
  /** The folder of the objects that the repository lacks. */
  readonly ownObjects: string | undefined;
}

const objectId = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/);
const version1Schema = z.object({
  trees: z.object({ old: objectId, new: objectId }).nullable(),
  conflicted: z.array(z.string()).readonly(),
  excluded: z.array(z.string()).readonly().default([]),
  excludedRenames: z.int().optional(),
});
const FORMAT: RecordFormat<z.infer<typeof version1Schema> & { parts?: string[]; encoding?: Utf16 }> = {
  name: 'snapshot',
  version: 2,
  schema: version1Schema.extend({
    parts: z.array(z.string().regex(/^[0-9a-f]{32}$/)),
    encoding: z.enum(UTF16).optional(),
  }),
  earlier: { 1: version1Schema },
};
const RETENTION = { maxBytes: 512 * 2 ** 20, maxDays: 30 };
const RECORD = 'snapshot.json';
const VERSION_1_DIFF = 'input.diff';
const PARTS = 'parts';
export const OBJECTS = 'objects';

function openCacheStores(repository: Repository | undefined, env: NodeJS.ProcessEnv): ContentStore[] {
  return listStoreRoots('cache', repository?.commonDir, env).map(
    (root) => new ContentStore(path.join(root, 'snapshots')),
  );
}

/** Nothing is evicted from these. */
export function openPinnedStores(repository: Repository | undefined, env: NodeJS.ProcessEnv): ContentStore[] {
  return listStoreRoots('data', repository?.commonDir, env).map((root) => new ContentStore(path.join(root, 'pinned')));
}

export async function startDraft(
  repository: Repository | undefined,
  env: NodeJS.ProcessEnv,
): Promise<{ store: ContentStore; folder: string; notes: Note[] }> {
  const notes: Note[] = [];
  for (const store of openCacheStores(repository, env)) {
    try {
      return { store, folder: await store.createDraft(), notes };
    } catch (error) {
      const message = `The store cannot be written, so this snapshot is kept elsewhere: ${errorMessage(error)}`;
      if (notes.length === 0) notes.push({ code: 'store_unwritable', message });
    }
  }
  const store = new ContentStore(path.join(await fs.mkdtemp(path.join(os.tmpdir(), 'abridge-store-')), 'snapshots'));
  return { store, folder: await store.createDraft(), notes };
}

/** Returns the folder of the snapshot's own objects, if it has any. */
export async function publishSnapshot(
  store: ContentStore,
  draft: string,
  snapshot: Snapshot,
): Promise<string | undefined> {
  const target = store.locate(snapshot.id);
  if ((await readSnapshot(target, snapshot.id)) === 'damaged') await store.remove(snapshot.id);
  if (!existsSync(target)) {
    await writeSnapshot(draft, snapshot, openSharedParts(draft));
    await store.publish(draft, snapshot.id);
  } else if (!findOwnObjects(target)) {
    // The same trees may have been captured earlier from commits, which come without objects.
    await rename(path.join(draft, OBJECTS), path.join(target, OBJECTS), { replaces: false }).catch(() => undefined);
  }
  await store.markUsed(snapshot.id);
  // Another process may be evicting too, and nothing here depends on it.
  await Promise.allSettled([store, openSharedParts(draft)].map((each) => each.evict(RETENTION)));
  return findOwnObjects(target);
}

export async function completeSnapshotId(
  prefix: string,
  repository: Repository | undefined,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const stores = [...openPinnedStores(repository, env), ...openCacheStores(repository, env)];
  const ids = (await Promise.all(stores.map((store) => store.listIds()))).flat();
  const [id, another] = new Set(ids.filter((each) => each.startsWith(prefix)));
  if (another) refuse(`More than one snapshot's id starts with ${prefix}. Give more of it.`);
  if (id) return id;
  const next = 'Run this in its repository, or capture the change again with "abridge inventory".';
  throw new Refusal('artifact_invalid', `Snapshot ${prefix.slice(0, 12)} is not in the store. ${next}`);
}

export async function loadSnapshot(
  id: string,
  repository: Repository | undefined,
  env: NodeJS.ProcessEnv,
): Promise<OpenSnapshot> {
  let problem = 'is no longer in the store';
  const stores = [...openPinnedStores(repository, env), ...openCacheStores(repository, env)];
  for (const store of snapshotIdSchema.safeParse(id).success ? stores : []) {
    const snapshot = await readSnapshot(store.locate(id), id);
    if (typeof snapshot === 'object') {
      await store.markUsed(id);
      return { snapshot, repository, ownObjects: findOwnObjects(store.locate(id)) };
    }
    if (snapshot !== 'missing') problem = snapshot === 'newer' ? 'is from a newer Abridge' : 'is damaged';
  }
  throw new Refusal('artifact_invalid', `Snapshot ${id.slice(0, 8)} ${problem}. Abridge the change again.`);
}

/** Returns undefined for a snapshot that is evicted, damaged or from a newer version. */
export function loadIfStored(...args: Parameters<typeof loadSnapshot>): Promise<OpenSnapshot | undefined> {
  return loadSnapshot(...args).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    return undefined;
  });
}

/** By default the parts go inside the folder, where nothing evicts them. */
export async function writeSnapshot(
  folder: string,
  snapshot: Snapshot,
  partStore = openOwnParts(folder),
): Promise<void> {
  const { bytes, trees, conflicted, excluded, excludedRenames, encoding } = snapshot;
  const parts = await partStore.saveParts(bytes);
  await saveRecord(path.join(folder, RECORD), FORMAT, {
    trees,
    conflicted,
    excluded,
    excludedRenames,
    parts,
    encoding,
  });
}

export async function readSnapshot(folder: string, id: string): Promise<Snapshot | 'missing' | 'damaged' | 'newer'> {
  if (!existsSync(folder)) return 'missing';
  const record = await loadRecord(path.join(folder, RECORD), FORMAT);
  if (record.state !== 'found') return record.state === 'unreadable' && record.newer ? 'newer' : 'damaged';
  const { parts } = record.value;
  const partStore = existsSync(path.join(folder, PARTS)) ? openOwnParts(folder) : openSharedParts(folder);
  const loading = parts ? partStore.loadParts(parts) : fs.readFile(path.join(folder, VERSION_1_DIFF));
  const bytes = await loading.catch(() => undefined);
  if (!bytes) return 'damaged';
  const encoding = parts ? record.value.encoding : findVersion1Encoding(bytes);
  const snapshot = toSnapshot({ ...record.value, bytes, encoding });
  return snapshot.id === id ? snapshot : 'damaged';
}

/** Version 1 has no field for it. A patch was read as UTF-16 if it began with two ASCII characters in that encoding. */
function findVersion1Encoding(bytes: Uint8Array): Utf16 | undefined {
  const zeros = Array.from(bytes.subarray(0, 4), (byte) => Number(byte === 0)).join('');
  return zeros === '0101' ? 'utf-16le' : zeros === '1010' ? 'utf-16be' : undefined;
}

function openOwnParts(folder: string): ContentStore {
  return new ContentStore(path.join(folder, PARTS));
}

function openSharedParts(folder: string): ContentStore {
  return new ContentStore(path.join(folder, '..', '..', PARTS));
}

function findOwnObjects(folder: string): string | undefined {
  return [path.join(folder, OBJECTS)].find(existsSync);
}
