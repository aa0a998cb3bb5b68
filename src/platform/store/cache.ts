// Keeps results that can be worked out again, to save the time. Anything wrong with an entry makes it a miss.
import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import zlib from 'node:zlib';
import { digest } from '../../core/common/digest.ts';
import { ContentStore, OWNER_ONLY } from './content-store.ts';

/** A digest of the sources and their packages. A build that is being watched has none, and caches nothing. */
declare const ABRIDGE_BUILD: string | undefined;
const BUILD = typeof ABRIDGE_BUILD === 'string' ? ABRIDGE_BUILD : undefined;

const RETENTION = { maxBytes: 128 * 2 ** 20, maxDays: 30 };
const CHECKSUM_LENGTH = 64;

/**
 * Only the build that wrote an entry reads it, so a checksum stands in for a schema and for an atomic write.
 * A reading uses hundreds of small entries, for which synchronous calls are several times quicker.
 */
export class Cache<T> {
  private readonly folders: readonly string[];
  private written: string | undefined;

  constructor(
    roots: readonly string[],
    private readonly build = BUILD,
  ) {
    this.folders = build ? roots.map((root) => path.join(root, 'derived')) : [];
  }

  /** `key` is all that the value depends on. */
  load(key: readonly string[]): T | undefined {
    const id = this.identify(key);
    for (const file of this.folders.map((folder) => path.join(folder, id))) {
      const bytes = fs.existsSync(file) ? attempt(() => fs.readFileSync(file)) : undefined;
      const packed = bytes?.subarray(CHECKSUM_LENGTH);
      if (!packed || bytes?.toString('latin1', 0, CHECKSUM_LENGTH) !== digest(id, packed)) continue;
      attempt(() => fs.utimesSync(file, new Date(), new Date()));
      return v8.deserialize(zlib.inflateSync(packed)) as T;
    }
    return undefined;
  }

  /** Writes to the first store that allows it, or to none. */
  save(key: readonly string[], value: T): void {
    if (this.folders.length === 0) return;
    const id = this.identify(key);
    const packed = zlib.deflateSync(v8.serialize(value), { level: 1 });
    const bytes = Buffer.concat([Buffer.from(digest(id, packed)), packed]);
    const write = (folder: string): string => {
      if (folder !== this.written) fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(path.join(folder, id), bytes, { mode: OWNER_ONLY });
      return folder;
    };
    this.written = this.folders.find((folder) => attempt(() => write(folder))) ?? this.written;
  }

  /** Makes room, if anything was saved. */
  async evict(): Promise<void> {
    if (this.written) await new ContentStore(this.written).evict(RETENTION).catch(() => undefined);
  }

  private identify(key: readonly string[]): string {
    return this.folders.length > 0 ? digest(this.build ?? '', process.versions.v8, ...key) : '';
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
