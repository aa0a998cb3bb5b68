import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { digest } from '../../core/common/digest.ts';
import { errorCode } from '../../core/common/errors.ts';
import { rename } from './files.ts';
import { writeAtomically } from './records.ts';

const gzip = promisify(zlib.gzip);
const gunzip = promisify(zlib.gunzip);
const MIN_PART_BYTES = 4096;
const LINE_FEED = 0x0a;
const HOUR = 3_600_000;
const DRAFT_PREFIX = 'draft-';

/** A diff of the working tree can hold an untracked file of secrets. */
export const OWNER_ONLY = 0o600;

/** Immutable folders or files, named by their content. Each appears whole or not at all. */
export class ContentStore {
  constructor(private readonly root: string) {}

  locate(id: string): string {
    return path.join(this.root, id);
  }

  async listIds(): Promise<string[]> {
    const names = await fs.readdir(this.root).catch(() => []);
    return names.filter((name) => !name.startsWith(DRAFT_PREFIX) && !name.startsWith('.'));
  }

  /** Creates an empty folder to fill and then `publish`. */
  async createDraft(): Promise<string> {
    const folder = this.locate(DRAFT_PREFIX + randomUUID());
    await fs.mkdir(folder, { recursive: true });
    return folder;
  }

  /** If another process got there first, its folder has the same content and is kept. */
  async publish(draft: string, id: string): Promise<void> {
    try {
      await rename(draft, this.locate(id), { replaces: false });
    } catch (error) {
      // Windows answers EPERM where others answer ENOTEMPTY.
      if (!['ENOTEMPTY', 'EEXIST', 'EPERM'].includes(errorCode(error) ?? '')) throw error;
      await fs.access(this.locate(id));
      await removeFolder(draft);
    }
  }

  async markUsed(id: string): Promise<void> {
    const now = new Date();
    // A read-only store can still be read, and it evicts nothing.
    await fs.utimes(this.locate(id), now, now).catch(() => undefined);
  }

  /** Renames the folder first, so that no reader finds half of it. `isWanted` can then still keep it. */
  async remove(id: string, isWanted?: (folder: string) => Promise<boolean>): Promise<void> {
    const renamed = this.locate(DRAFT_PREFIX + randomUUID());
    await rename(this.locate(id), renamed).catch((error: unknown) => {
      if (errorCode(error) !== 'ENOENT') throw error;
    });
    if (await isWanted?.(renamed)) await this.publish(renamed, id);
    else await removeFolder(renamed);
  }

  /** Removes the least recently used, at most hourly. What was used in the last day stays, as it may be open in a window. */
  async evict({ maxBytes, maxDays }: Record<'maxBytes' | 'maxDays', number>, now = Date.now()): Promise<void> {
    const stamp = path.join(this.root, '.evicted');
    const lastRun = await fs.stat(stamp).catch(() => undefined);
    if (lastRun && now - lastRun.mtimeMs < HOUR) return;
    await fs.writeFile(stamp, '');

    const names = (await fs.readdir(this.root)).filter((name) => !name.startsWith('.'));
    const folders = await Promise.all(names.map(async (name) => ({ name, ...(await this.measure(name)) })));
    let total = 0;
    for (const { name, usedAt, bytes } of folders.sort((a, b) => b.usedAt - a.usedAt)) {
      total += bytes;
      const idleDays = (now - usedAt) / (24 * HOUR);
      const unwanted = name.startsWith(DRAFT_PREFIX) || idleDays > maxDays || total > maxBytes;
      if (unwanted && idleDays > 1) await this.remove(name);
    }
  }

  /** Saves a long text as compressed parts, most of which its other versions share. Returns the parts' names. */
  saveParts(bytes: Uint8Array): Promise<string[]> {
    return Promise.all(
      splitIntoParts(bytes).map(async (part) => {
        const name = digest(part).slice(0, 32);
        const isStored = (await this.loadPart(name).catch(() => undefined))?.equals(part);
        if (!isStored) await writeAtomically(this.locate(name), await gzip(part, { level: 3 }), OWNER_ONLY);
        return name;
      }),
    );
  }

  async loadParts(names: readonly string[]): Promise<Buffer> {
    return Buffer.concat(await Promise.all(names.map((name) => this.loadPart(name))));
  }

  private async loadPart(name: string): Promise<Buffer> {
    const part = await gunzip(await fs.readFile(this.locate(name)));
    await this.markUsed(name);
    return part;
  }

  private async measure(id: string): Promise<{ usedAt: number; bytes: number }> {
    const folder = this.locate(id);
    const own = await fs.stat(folder);
    const names = own.isDirectory() ? await fs.readdir(folder, { recursive: true }) : [''];
    const files = await Promise.all(names.map((name) => fs.lstat(path.join(folder, name))));
    return { usedAt: own.mtimeMs, bytes: files.reduce((sum, file) => sum + file.size, 0) };
  }
}

/** Makes 30 to 60 parts. A line's own text decides whether a part ends with it, so an edit elsewhere moves no cut. */
function splitIntoParts(bytes: Uint8Array): Uint8Array[] {
  const usualSize = Math.max(MIN_PART_BYTES, 2 ** Math.floor(Math.log2(bytes.length / 32)));
  const parts: Uint8Array[] = [];
  for (let start = 0; start < bytes.length;) {
    const end = findCut(bytes, start + usualSize / 4, usualSize);
    parts.push(bytes.subarray(start, end));
    start = end;
  }
  return parts;
}

/** Finds the end of the first line, from the one at `from` on, whose hash chooses it. A longer line is likelier. */
function findCut(bytes: Uint8Array, from: number, usualSize: number): number {
  if (from >= bytes.length) return bytes.length;
  let lineStart = bytes.lastIndexOf(LINE_FEED, from - 1) + 1;
  let hash = 0;
  for (let at = lineStart; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    hash = Math.imul(hash ^ byte, 0x01000193);
    if (byte !== LINE_FEED) continue;
    if ((hash >>> 8) % usualSize <= at - lineStart) return at + 1;
    lineStart = at + 1;
    hash = 0;
  }
  return bytes.length;
}

export async function withTempFolder<T>(prefix: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), prefix));
  try {
    return await use(folder);
  } finally {
    await removeFolder(folder);
  }
}

export async function removeFolder(folder: string): Promise<void> {
  await fs.rm(folder, { recursive: true, force: true, maxRetries: 3 });
}
