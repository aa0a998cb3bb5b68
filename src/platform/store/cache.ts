// Keeps results that can be worked out again, to save the time. Anything wrong with an entry makes it a miss.
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { digest } from '../../core/common/digest.ts';
import { ContentStore, OWNER_ONLY } from './content-store.ts';
import { listStoreRoots } from './location.ts';

/** A digest of the sources and their packages. A build that is being watched has none, and caches nothing. */
declare const ABRIDGE_BUILD: string | undefined;
const BUILD = typeof ABRIDGE_BUILD === 'string' ? ABRIDGE_BUILD : undefined;

export type CacheKey = string;

const RETENTION = { maxBytes: 128 * 2 ** 20, maxDays: 30 };
const CHECKSUM_LENGTH = 64;

/**
 * Only the build that wrote an entry reads it, so a checksum stands in for a schema and for an atomic write.
 * A reading uses hundreds of small entries, for which synchronous calls are several times quicker.
 */
export class Cache {
  private readonly folders: readonly string[];

  constructor(readonly roots: readonly string[]) {
    this.folders = BUILD ? roots.map((root) => path.join(root, 'derived')) : [];
  }

  /** Opens the cache of a repository, or the user's own for a patch. */
  static open(gitCommonDir: string | undefined, env: NodeJS.ProcessEnv): Cache {
    return new Cache(listStoreRoots('cache', gitCommonDir, env));
  }

  /** `inputs` are all that a value depends on. */
  static key(...inputs: readonly (string | Uint8Array)[]): CacheKey {
    return digest(BUILD ?? '', process.versions.unicode ?? '', ...inputs);
  }

  load(key: CacheKey): string | undefined {
    for (const file of this.folders.map((folder) => path.join(folder, key))) {
      const bytes = fs.existsSync(file) ? attempt(() => fs.readFileSync(file)) : undefined;
      const packed = bytes?.subarray(CHECKSUM_LENGTH);
      if (!packed || bytes?.toString('latin1', 0, CHECKSUM_LENGTH) !== digest(key, packed)) continue;
      attempt(() => fs.utimesSync(file, new Date(), new Date()));
      return zlib.inflateSync(packed).toString();
    }
    return undefined;
  }

  /** Writes to the first store that allows it, or to none. */
  async saveAll(entries: readonly (readonly [CacheKey, string])[]): Promise<void> {
    const write = (folder: string): boolean => {
      fs.mkdirSync(folder, { recursive: true });
      for (const [key, value] of entries) {
        const packed = zlib.deflateSync(value, { level: 1 });
        fs.writeFileSync(path.join(folder, key), Buffer.concat([Buffer.from(digest(key, packed)), packed]), {
          mode: OWNER_ONLY,
        });
      }
      return true;
    };
    const written = entries.length > 0 && this.folders.find((folder) => attempt(() => write(folder)));
    if (written) await new ContentStore(written).evict(RETENTION).catch(() => undefined);
  }
}

/** A store that cannot be read or written only makes things slower. */
function attempt<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
