// A record that is replaced can be in two stores, if the first stopped taking writes in between.
// A write clears the stores after its own, so the last copy is the latest, whatever the clocks say.
import fs from 'node:fs/promises';
import { inFirstWritable } from './first-writable.ts';
import { loadRecord, saveRecord, type Loaded, type RecordFormat } from './records.ts';

export async function saveLatest<T extends object>(
  files: readonly string[],
  format: RecordFormat<T>,
  value: T,
): Promise<void> {
  const written = await inFirstWritable(files, (file) => saveRecord(file, format, value).then(() => file));
  await removeCopies(files.slice(files.indexOf(written) + 1), format);
}

export async function loadLatest<T>(files: readonly string[], format: RecordFormat<T>): Promise<Loaded<T>> {
  for (const file of files.toReversed()) {
    const loaded = await loadRecord(file, format);
    if (loaded.state !== 'missing') return loaded;
  }
  return { state: 'missing' };
}

/** Looks first, since a read-only disk refuses even to remove what it does not have. An unreadable file stays. */
export async function removeCopies(files: readonly string[], format: RecordFormat<unknown>): Promise<void> {
  for (const file of files) if ((await loadRecord(file, format)).state === 'found') await fs.rm(file, { force: true });
}
