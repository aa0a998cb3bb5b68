// JSON files that name their format, are validated on load and are replaced atomically.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { errorCode } from '../../core/common/errors.ts';
import { rename } from './rename.ts';

export interface RecordFormat<T> {
  readonly name: string;
  readonly version: number;
  readonly schema: z.ZodType<T>;
  /** By version, the schemas that read an earlier one as today's value. */
  readonly earlier?: Readonly<Record<number, z.ZodType<T>>>;
}

export type Loaded<T> =
  | { readonly state: 'found'; readonly value: T }
  | { readonly state: 'missing' }
  | { readonly state: 'unreadable'; readonly why: string; readonly newer?: true };

const labelled = z.object({ format: z.string() });

function labelOf(format: RecordFormat<unknown>): string {
  return `abridge.${format.name}/${format.version}`;
}

export async function loadRecord<T>(file: string, format: RecordFormat<T>): Promise<Loaded<T>> {
  let json: unknown;
  try {
    json = JSON.parse(await fs.readFile(file, 'utf8'));
  } catch (error) {
    const code = errorCode(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return { state: 'missing' };
    return { state: 'unreadable', why: code ? `cannot be read (${code})` : 'is damaged' };
  }
  const label = labelled.safeParse(json).data?.format ?? '';
  const version = Number(label.split('/')[1]);
  if (version > format.version) return { state: 'unreadable', why: 'is from a newer Abridge', newer: true };
  const parsed = (version === format.version ? format.schema : format.earlier?.[version])?.safeParse(json);
  if (label !== labelOf({ ...format, version }) || !parsed?.success) return { state: 'unreadable', why: 'is damaged' };
  return { state: 'found', value: parsed.data };
}

/** A damaged or newer file is moved aside, never overwritten. Returns where it went. */
export async function saveRecord<T extends object>(
  file: string,
  format: RecordFormat<T>,
  value: T,
): Promise<string | undefined> {
  const unreadable = (await loadRecord(file, format)).state === 'unreadable';
  const aside = unreadable ? `${file}.kept-${randomUUID().slice(0, 8)}` : undefined;
  if (aside) await rename(file, aside);
  await writeAtomically(file, `${JSON.stringify({ format: labelOf(format), ...value }, null, 2)}\n`);
  return aside;
}

/** Only records are flushed. Bytes are checked against their digest when they are read. */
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
