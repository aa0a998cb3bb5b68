// Entries that never change, one to a file. Writers share no file, so they need no lock, and a kill harms no other entry.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { mapInBatches } from '../../core/common/async.ts';
import { errorCode } from '../../core/common/errors.ts';
import { tryEachStore } from './files.ts';
import { loadRecord, removeRecords, saveRecord, type RecordFormat } from './records.ts';

export interface LedgerEntries<T> {
  /** The entries by name, sorted by name. */
  readonly values: ReadonlyMap<string, T>;
  /** A sentence about each file or folder that could not be read. */
  readonly problems: readonly string[];
}

export const MAX_OPEN_FILES = 32;
const EXTENSION = '.json';

let lastStamp = 0;

/** Makes a unique name that sorts after `after` and after all that this process has made, whatever the clock says. */
export function createTimedName(after = ''): string {
  lastStamp = Math.max(Date.now(), lastStamp + 1, Number(/^\d{14}(?=-)/.exec(after)?.[0] ?? 0) + 1);
  return `${String(lastStamp).padStart(14, '0')}-${randomBytes(4).toString('hex')}`;
}

export class Ledger<T extends object> {
  private byFile = new Map<string, T>();
  private last: { listing: string; entries: LedgerEntries<T> } | undefined;

  /** Entries are read from all the folders, and written to the first that allows it. */
  constructor(
    private readonly folders: readonly string[],
    private readonly format: RecordFormat<T>,
  ) {}

  /** Returns the same object for as long as nothing has changed. */
  async read(): Promise<LedgerEntries<T>> {
    const problems: string[] = [];
    const listed = await Promise.all(this.folders.map((folder) => listRecordFiles(folder, problems)));
    // The sort is stable, so of two files with one name the later folder's wins.
    const files = listed.flat().sort(compareFileNames);
    const found = await mapInBatches(files, MAX_OPEN_FILES, async (file) => {
      const value = this.byFile.get(file);
      const loaded = value ? ({ state: 'found', value } as const) : await loadRecord(file, this.format);
      if (loaded.state === 'unreadable') problems.push(`${file} ${loaded.why}, and is left as it is.`);
      return loaded.state === 'found' ? [[file, loaded.value] as const] : [];
    });
    this.byFile = new Map(found.flat());
    const values = new Map([...this.byFile].map(([file, value]) => [path.basename(file, EXTENSION), value]));
    const listing = JSON.stringify([[...values.keys()], problems.sort()]);
    if (this.last?.listing !== listing) this.last = { listing, entries: { values, problems } };
    return this.last.entries;
  }

  /**
   * If an unreadable file has the name, it stays and the entry gets another name.
   * `beside` names an entry whose folder is tried first.
   */
  async add(name: string, value: T, beside?: string): Promise<void> {
    const preferred = this.folders.filter((folder) => beside && this.byFile.has(path.join(folder, beside + EXTENSION)));
    const written = await tryEachStore([...new Set([...preferred, ...this.folders])], async (folder) => {
      const isTaken = (await loadRecord(path.join(folder, name + EXTENSION), this.format)).state === 'unreadable';
      const freeName = isTaken ? `${name}-${createTimedName()}` : name;
      await saveRecord(path.join(folder, freeName + EXTENSION), this.format, value);
      return folder;
    });
    await this.remove(name, this.folders.slice(this.folders.indexOf(written) + 1));
  }

  remove(name: string, folders = this.folders): Promise<void> {
    const files = folders.map((folder) => path.join(folder, name + EXTENSION));
    return removeRecords(files, this.format);
  }
}

function compareFileNames(one: string, other: string): number {
  const name = path.basename(one);
  const otherName = path.basename(other);
  return name < otherName ? -1 : Number(name > otherName);
}

async function listRecordFiles(folder: string, problems: string[]): Promise<string[]> {
  const names = await fs.readdir(folder).catch((error: unknown) => {
    const code = errorCode(error);
    if (code !== 'ENOENT' && code !== 'ENOTDIR') problems.push(`${folder} cannot be read (${code}).`);
    return [];
  });
  return names.filter((name) => name.endsWith(EXTENSION)).map((name) => path.join(folder, name));
}
