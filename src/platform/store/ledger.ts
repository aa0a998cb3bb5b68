// Facts that never change, one to a file. Writers share nothing, so they need no lock, and a kill harms no other fact.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode } from '../../core/common/errors.ts';
import { removeCopies } from './copies.ts';
import { inFirstWritable } from './first-writable.ts';
import { loadRecord, saveRecord, type RecordFormat } from './records.ts';

export interface Entries<T> {
  /** By name, in the order of their names. */
  readonly values: ReadonlyMap<string, T>;
  /** Sentences about what could not be read. It is left as it is. */
  readonly problems: readonly string[];
}

const EXTENSION = '.json';
const READ_AT_ONCE = 32;

let lastStamp = 0;

/** Unique, and later than any that this process has made and than `after`, whatever the clock says. */
export function timedName(after = ''): string {
  lastStamp = Math.max(Date.now(), lastStamp + 1, Number(/^\d{14}(?=-)/.exec(after)?.[0] ?? 0) + 1);
  return `${String(lastStamp).padStart(14, '0')}-${randomBytes(4).toString('hex')}`;
}

export class Ledger<T extends object> {
  private known = new Map<string, T>();
  private last: { listing: string; entries: Entries<T> } | undefined;

  /** Facts are read from all the folders, and written to the first that allows it. */
  constructor(
    private readonly folders: readonly string[],
    private readonly format: RecordFormat<T>,
  ) {}

  /** The same object for as long as nothing has changed. */
  async read(): Promise<Entries<T>> {
    const problems: string[] = [];
    const listed = await Promise.all(this.folders.map((folder) => filesIn(folder, problems)));
    // The sort is stable, so of two files with one name the later folder's wins.
    const files = listed.flat().sort(byName);
    const known = new Map<string, T>();
    const load = async (file: string): Promise<void> => {
      const value = this.known.get(file);
      const loaded = value ? ({ state: 'found', value } as const) : await loadRecord(file, this.format);
      if (loaded.state === 'found') known.set(file, loaded.value);
      if (loaded.state === 'unreadable') problems.push(`${file} ${loaded.why}, and is left as it is.`);
    };
    for (let from = 0; from < files.length; from += READ_AT_ONCE) {
      await Promise.all(files.slice(from, from + READ_AT_ONCE).map(load));
    }
    this.known = known;
    const values = new Map(
      files.flatMap((file) => {
        const value = known.get(file);
        return value ? [[path.basename(file, EXTENSION), value] as const] : [];
      }),
    );
    const listing = JSON.stringify([[...values.keys()], problems.sort()]);
    if (this.last?.listing !== listing) this.last = { listing, entries: { values, problems } };
    return this.last.entries;
  }

  /**
   * A file of that name that cannot be read stays as it is, and the fact gets another. With `beside`, it goes to the
   * folder that has the fact of that name, if it can.
   */
  async add(name: string, value: T, beside?: string): Promise<void> {
    const homes = this.folders.filter((folder) => beside && this.known.has(path.join(folder, beside + EXTENSION)));
    const written = await inFirstWritable([...new Set([...homes, ...this.folders])], async (folder) => {
      const isTaken = (await loadRecord(path.join(folder, name + EXTENSION), this.format)).state === 'unreadable';
      const free = isTaken ? `${name}-${timedName()}` : name;
      await saveRecord(path.join(folder, free + EXTENSION), this.format, value);
      return folder;
    });
    await removeCopies(this.filesNamed(name).slice(this.folders.indexOf(written) + 1), this.format);
  }

  remove(name: string): Promise<void> {
    return removeCopies(this.filesNamed(name), this.format);
  }

  private filesNamed(name: string): string[] {
    return this.folders.map((folder) => path.join(folder, name + EXTENSION));
  }
}

function byName(one: string, other: string): number {
  const [a, b] = [path.basename(one), path.basename(other)];
  return a < b ? -1 : Number(a > b);
}

async function filesIn(folder: string, problems: string[]): Promise<string[]> {
  const names = await fs
    .readdir(folder)
    .catch(unlessAbsent)
    .catch((error: unknown) => void problems.push(`${folder} cannot be read (${errorCode(error)}).`));
  return (names ?? []).filter((name) => name.endsWith(EXTENSION)).map((name) => path.join(folder, name));
}

function unlessAbsent(error: unknown): undefined {
  if (!['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) throw error;
  return undefined;
}
