// JSON files that name their format, are validated on load and are replaced atomically.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { errorCode } from '../../core/common/errors.ts';
import { tryParseJson } from '../../core/common/json.ts';
import { rename, tryEachStore } from './files.ts';

export interface RecordFormat<T> {
  readonly name: string;
  readonly version: number;
  readonly schema: z.ZodType<T>;
  /** The schemas that read earlier versions as the current one, by version. */
  readonly earlier?: Readonly<Record<number, z.ZodType<T>>>;
}

export type LoadedRecord<T> =
  | { readonly state: 'found'; readonly value: T }
  | { readonly state: 'missing' }
  | { readonly state: 'unreadable'; readonly why: string; readonly newer?: true };

const labelSchema = z.object({ format: z.string() });

export async function loadRecord<T>(file: string, format: RecordFormat<T>): Promise<LoadedRecord<T>> {
  let json: unknown;
  try {
    json = tryParseJson(await fs.readFile(file, 'utf8'));
  } catch (error) {
    const code = errorCode(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return { state: 'missing' };
    if (code) return { state: 'unreadable', why: `cannot be read (${code})` };
  }
  const label = labelSchema.safeParse(json).data?.format ?? '';
  const version = Number(label.split('/')[1]);
  if (version > format.version) return { state: 'unreadable', why: 'is from a newer Abridge', newer: true };
  const parsed = (version === format.version ? format.schema : format.earlier?.[version])?.safeParse(json);
  if (label !== `abridge.${format.name}/${version}` || !parsed?.success)
    return { state: 'unreadable', why: 'is damaged' };
  return { state: 'found', value: parsed.data };
}

/** A damaged or newer file is moved aside, never overwritten. Returns its new path. */
export async function saveRecord<T extends object>(
  file: string,
  format: RecordFormat<T>,
  value: T,
): Promise<string | undefined> {
  const isUnreadable = (await loadRecord(file, format)).state === 'unreadable';
  const aside = isUnreadable ? `${file}.kept-${randomUUID().slice(0, 8)}` : undefined;
  if (aside) await rename(file, aside);
  const record = { format: `abridge.${format.name}/${format.version}`, ...value };
  await writeAtomically(file, `${JSON.stringify(record, null, 2)}\n`);
  return aside;
}

/**
 * `files` are a record's paths, one for each store. It can be in two stores if the first stopped taking writes.
 * A write clears the stores after its own, so the last copy is the latest, whatever the clocks say.
 */
export async function saveLatest<T extends object>(
  files: readonly string[],
  format: RecordFormat<T>,
  value: T,
): Promise<void> {
  const written = await tryEachStore(files, (file) => saveRecord(file, format, value).then(() => file));
  await removeRecords(files.slice(files.indexOf(written) + 1), format);
}

export async function loadLatest<T>(files: readonly string[], format: RecordFormat<T>): Promise<LoadedRecord<T>> {
  for (const file of files.toReversed()) {
    const loaded = await loadRecord(file, format);
    if (loaded.state !== 'missing') return loaded;
  }
  return { state: 'missing' };
}

/** Loads each file first, since an unreadable one must stay and a read-only disk refuses to remove even a missing one. */
export async function removeRecords(files: readonly string[], format: RecordFormat<unknown>): Promise<void> {
  for (const file of files) if ((await loadRecord(file, format)).state === 'found') await fs.rm(file, { force: true });
}

/** Only text is flushed to disk. Bytes are checked against their digest when they are read. */
export async function writeAtomically(file: string, content: string | Uint8Array, mode?: number): Promise<void> {
  await fs.mkdir(path.dirname(file), { recursive: true });
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await fs.writeFile(draft, content, { flush: typeof content === 'string', mode });
    await rename(draft, file);
  } catch (error) {
    await fs.rm(draft, { force: true });
    throw error;
  }
}
