// Records that only their owner can read. The folder's mode covers a file until it has its own.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode, Refusal } from '../../../core/common/errors.ts';
import { loadRecord, saveRecord, type LoadedRecord, type RecordFormat } from '../../../platform/store/records.ts';

export async function listFolder(folder: string): Promise<string[]> {
  try {
    return await fs.readdir(folder);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return [];
    throw error;
  }
}

/** A file that the system will not read just now may be intact, so it is not treated as damaged. */
export async function loadOrRefuse<T>(file: string, format: RecordFormat<T>): Promise<LoadedRecord<T>> {
  const loaded = await loadRecord(file, format);
  if (loaded.state === 'unreadable' && loaded.why.startsWith('cannot be read'))
    throw new Refusal('artifact_invalid', `${file} ${loaded.why}. Make it readable or remove it, and try again.`);
  return loaded;
}

export async function savePrivately<T extends object>(file: string, format: RecordFormat<T>, value: T): Promise<void> {
  await fs.mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await restrict(path.dirname(file), 0o700);
  await saveRecord(file, format, value);
  await restrict(file, 0o600);
}

/** Of any number of processes that create the same file, one gets true. */
export async function createOnce<T extends object>(file: string, format: RecordFormat<T>, value: T): Promise<boolean> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await savePrivately(draft, format, value);
    // A link appears whole. Copying is for file systems that have no links.
    await fs.link(draft, file).catch(() => fs.copyFile(draft, file, fs.constants.COPYFILE_EXCL));
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST' && (await listFolder(path.dirname(file))).includes(path.basename(file)))
      return false;
    throw error;
  } finally {
    await fs.rm(draft, { force: true });
  }
}

async function restrict(target: string, mode: number): Promise<void> {
  await fs.chmod(target, mode).catch((error: unknown) => {
    // These mean that the file system has no modes.
    if (!['EPERM', 'ENOTSUP', 'ENOSYS'].includes(errorCode(error) ?? '')) throw error;
  });
}
