// Results that can be worked out again, kept to save the time. Anything wrong with one is a miss.
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import v8 from 'node:v8';
import zlib from 'node:zlib';
import { digest } from '../../core/common/digest.ts';
import { ContentStore, OWNER_ONLY, removeFolder } from './content-store.ts';
import { inFirstWritable } from './first-writable.ts';
import { storeRoots } from './location.ts';

/** A digest of the sources and their packages. A build that is being watched has none, and keeps nothing. */
declare const ABRIDGE_BUILD: string | undefined;

const RETENTION = { maxBytes: 128 * 2 ** 20, maxDays: 30 };
const FILE = 'value.bin';
const SEAL_LENGTH = 64;

/** Only the build that wrote a value reads it, so a checksum stands in for a schema. */
export class Cache<T> {
  private readonly shelves: readonly ContentStore[];
  private readonly id: string;

  constructor(inputs: readonly string[], gitCommonDir: string | undefined, env: NodeJS.ProcessEnv) {
    const build = typeof ABRIDGE_BUILD === 'string' ? ABRIDGE_BUILD : undefined;
    const roots = build ? storeRoots('cache', gitCommonDir, env) : [];
    this.shelves = roots.map((root) => new ContentStore(path.join(root, 'derived')));
    this.id = digest(build ?? '', process.versions.v8, ...inputs);
  }

  async load(): Promise<T | undefined> {
    for (const shelf of this.shelves) {
      const bytes = await fs.readFile(path.join(shelf.folderOf(this.id), FILE)).catch(() => undefined);
      if (!bytes) continue;
      const value = bytes.subarray(SEAL_LENGTH);
      if (bytes.toString('latin1', 0, SEAL_LENGTH) !== digest(this.id, value)) continue;
      await shelf.markUsed(this.id);
      return v8.deserialize(zlib.inflateSync(value)) as T;
    }
    return undefined;
  }

  async save(value: T): Promise<void> {
    const bytes = await promisify(zlib.deflate)(v8.serialize(value), { level: 3 });
    await inFirstWritable(this.shelves, async (shelf) => {
      const draft = await shelf.draft();
      try {
        await fs.writeFile(path.join(draft, FILE), [digest(this.id, bytes), bytes], { mode: OWNER_ONLY });
        await shelf.remove(this.id);
        await shelf.publish(draft, this.id);
      } finally {
        await removeFolder(draft);
      }
      await shelf.evict(RETENTION);
    }).catch(() => undefined);
  }
}
