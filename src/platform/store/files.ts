// File operations that cope with read-only stores and with other processes.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import retry from 'p-retry';
import { errorCode } from '../../core/common/errors.ts';

/** Windows gives these codes while a virus scanner, an indexer or another reader has the file open. */
const IN_USE = ['EBUSY', 'EPERM', ...(process.platform === 'win32' ? ['EACCES'] : [])];
/** A holder keeps touching its lock, so a lock this old was left by a process that was killed. */
const STALE_LOCK_MS = 5_000;
const RETRY_MS = 20;

/** Writes to the first place that allows it. If none does, the first failure is thrown. */
export async function tryEachStore<Place, T>(
  places: readonly Place[],
  write: (place: Place) => Promise<T>,
): Promise<T> {
  let failure: unknown;
  for (const place of places) {
    try {
      return await write(place);
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

/** `replaces` is false for a folder, which Windows refuses with the same codes when its name is taken. */
export function rename(from: string, to: string, { replaces = true } = {}): Promise<void> {
  return retry(() => fs.rename(from, to), {
    retries: 7,
    minTimeout: RETRY_MS,
    shouldRetry: (error) => IN_USE.includes(errorCode(error) ?? '') && (replaces || !existsSync(to)),
  });
}

/** Lets one process at a time check a record and replace it. `files` are the record's paths, one for each store. */
export async function withLock<T>(files: readonly string[], work: () => Promise<T>): Promise<T> {
  const release = await tryEachStore(files, acquireLock);
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

async function acquireLock(file: string): Promise<() => Promise<void>> {
  // Loading the library hooks signals, so it waits until a lock is needed. Its hooks yield to the command's own handlers.
  const { default: lockfile } = await import('proper-lockfile');
  await fs.mkdir(path.dirname(file), { recursive: true });
  // The library's own retries would also wait on a read-only store.
  for (;;) {
    try {
      // By default a lock that was taken over throws from a timer, which would end the process.
      return await lockfile.lock(file, { realpath: false, stale: STALE_LOCK_MS, onCompromised: () => undefined });
    } catch (error) {
      if (errorCode(error) !== 'ELOCKED') throw error;
    }
    // A clock that was set back leaves a lock in the future, which the library never finds stale.
    const held = await fs.lstat(`${file}.lock`).catch(() => undefined);
    if (held && held.mtimeMs > Date.now() + STALE_LOCK_MS)
      await fs.rm(`${file}.lock`, { recursive: true, force: true });
    else await sleep(RETRY_MS);
  }
}
