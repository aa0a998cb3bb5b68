import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import retry from 'p-retry';
import { errorCode } from '../../core/common/errors.ts';

/** Windows gives these while a virus scanner, an indexer or another reader has the file open. */
const IN_USE = ['EBUSY', 'EPERM', ...(process.platform === 'win32' ? ['EACCES'] : [])];

/** `replaces` is false for a folder, which Windows refuses with the same codes when its name is taken. */
export function rename(from: string, to: string, { replaces = true } = {}): Promise<void> {
  return retry(() => fs.rename(from, to), {
    retries: 7,
    minTimeout: 20,
    shouldRetry: (error) => IN_USE.includes(errorCode(error) ?? '') && (replaces || !existsSync(to)),
  });
}
