import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode } from '../../core/common/errors.ts';
import { rename } from './rename.ts';

const HOUR = 3_600_000;
const DRAFT_PREFIX = 'draft-';

/** A diff of the working tree can hold an untracked file of secrets. */
export const OWNER_ONLY = 0o600;

export interface Retention {
  readonly maxBytes: number;
  readonly maxDays: number;
}

/** Immutable folders or files, named by their content. One appears whole or not at all, and the least used are evicted. */
export class ContentStore {
  private readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  folderOf(id: string): string {
    return path.join(this.root, id);
  }

  async ids(): Promise<string[]> {
    const names = await fs.readdir(this.root).catch(() => []);
    return names.filter((name) => !name.startsWith(DRAFT_PREFIX) && !name.startsWith('.'));
  }

  /** An empty folder to fill and then `publish`. */
  async draft(): Promise<string> {
    const folder = this.folderOf(DRAFT_PREFIX + randomUUID());
    await fs.mkdir(folder, { recursive: true });
    return folder;
  }

  /** If another process got there first, its folder has the same content and stands. */
  async publish(draft: string, id: string): Promise<void> {
    try {
      await rename(draft, this.folderOf(id), { replaces: false });
    } catch (error) {
      // Windows answers EPERM where others answer ENOTEMPTY.
      if (!['ENOTEMPTY', 'EEXIST', 'EPERM'].includes(errorCode(error) ?? '')) throw error;
      await fs.access(this.folderOf(id));
      await removeFolder(draft);
    }
  }

  async markUsed(id: string): Promise<void> {
    const now = new Date();
    // A read-only store still serves; it cannot evict either.
    await fs.utimes(this.folderOf(id), now, now).catch(() => undefined);
  }

  /** Renames first, so that no reader finds half a folder. `isWanted` has the last word, once nobody can write to it. */
  async remove(id: string, isWanted?: (folder: string) => Promise<boolean>): Promise<void> {
    const doomed = this.folderOf(DRAFT_PREFIX + randomUUID());
    await rename(this.folderOf(id), doomed).catch((error: unknown) => {
      if (errorCode(error) !== 'ENOENT') throw error;
    });
    await ((await isWanted?.(doomed)) ? this.publish(doomed, id) : removeFolder(doomed));
  }

  /** Runs at most hourly, and spares what was used in the last day: it may be open in a window. */
  async evict({ maxBytes, maxDays }: Retention, now = Date.now()): Promise<void> {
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

  private async measure(id: string): Promise<{ usedAt: number; bytes: number }> {
    const folder = this.folderOf(id);
    const own = await fs.stat(folder);
    const names = own.isDirectory() ? await fs.readdir(folder, { recursive: true }) : [''];
    const files = await Promise.all(names.map((name) => fs.lstat(path.join(folder, name))));
    return { usedAt: own.mtimeMs, bytes: files.reduce((sum, file) => sum + file.size, 0) };
  }
}

export async function removeFolder(folder: string): Promise<void> {
  await fs.rm(folder, { recursive: true, force: true, maxRetries: 3 });
}
