// Lets one writer at a time check a record and replace it, across processes.
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../core/common/errors.ts';
import { inFirstWritable } from './first-writable.ts';

/** A write takes far less, so a lock this old was left by a process that was killed. */
const ABANDONED_MS = 5_000;
const RETRY_MS = 20;

/** `files` are the record's places, as `saveLatest` takes them. */
export async function whileLocked<T>(files: readonly string[], work: () => Promise<T>): Promise<T> {
  const lock = await inFirstWritable(files, (file) => acquire(`${file}.lock`));
  try {
    return await work();
  } finally {
    await fs.rmdir(lock).catch(() => undefined);
  }
}

async function acquire(lock: string): Promise<string> {
  await fs.mkdir(path.dirname(lock), { recursive: true });
  for (;;) {
    try {
      await fs.mkdir(lock);
      return lock;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
    const held = await fs.lstat(lock).catch(() => undefined);
    // A clock that was set back leaves a lock in the future.
    if (held && Math.abs(Date.now() - held.mtimeMs) > ABANDONED_MS) await fs.rm(lock, { recursive: true, force: true });
    else await sleep(RETRY_MS);
  }
}
