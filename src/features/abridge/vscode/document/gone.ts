// The changes that are gone with no line of this diff to stand beside, and so have rows of their own.
import { groupBy } from '../../../../core/common/collections.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { ReadingRow } from '../../../../core/reading/layout.ts';
import { goneAfterFile, goneAtEnd, type Gone } from '../../../../core/reading/news.ts';
import type { Reading } from '../../../reading/reading.ts';

export interface GoneChange {
  readonly gone: Gone;
  /** The file that its rows end. Undefined when that has left the change, and they end the reading diff. */
  readonly entry: FileEntry | undefined;
  /** Which of the changes listed there it is. */
  readonly index: number;
}

/** Indexes of rows. */
export interface GoneRows {
  /** All that list what is gone, after a file or after them all. */
  readonly listed: ReadonlySet<number>;
  /** Those that quote a line that is gone, in a list or in a hunk. */
  readonly quoted: ReadonlySet<number>;
  /** The row that opens each change, by the file that it ends. */
  readonly headings: ReadonlyMap<FileEntry | undefined, readonly number[]>;
}

/** In the order of their rows. */
export function goneChanges({ since, abridged }: Reading): GoneChange[] {
  const apart = since?.news.gone.filter(({ after }) => !after) ?? [];
  const byPath = groupBy(apart, ({ file }) => file.path);
  const listed = abridged.order.filter((entry) => abridged.asides.afterFile.has(entry));
  const paths = new Set(listed.map(({ file }) => file.path));
  const atEnd = [...byPath].flatMap(([path, own]) => (paths.has(path) ? [] : own));
  return [
    ...listed.flatMap((entry) => (byPath.get(entry.file.path) ?? []).map((gone, index) => ({ gone, entry, index }))),
    ...atEnd.map((gone, index) => ({ gone, entry: undefined, index })),
  ];
}

/** A list ends its file, or the document, so its rows are found by counting back from there. */
export function goneRowsAmong(rows: readonly (ReadingRow | undefined)[], reading: Reading): GoneRows {
  const changes = groupBy(goneChanges(reading), ({ entry }) => entry ?? 'end');
  const [listed, quoted] = [new Set<number>(), new Set<number>()];
  const headings = new Map<FileEntry | undefined, number[]>();
  const addList = (entry: FileEntry | undefined, last: number): void => {
    const list = (entry ? goneAfterFile : goneAtEnd)(changes.get(entry ?? 'end')?.map(({ gone }) => gone) ?? []);
    const starts: number[] = [];
    list.forEach(({ role }, offset) => {
      const at = last + 1 - list.length + offset;
      listed.add(at);
      if (role === 'line') quoted.add(at);
      if (role === 'heading') starts.push(at);
    });
    headings.set(entry, starts);
  };
  rows.forEach((row, index) => {
    if (row?.kind === 'line')
      reading.abridged.asides.afterLine.get(row.row.line)?.forEach((_, offset) => quoted.add(index + 1 + offset));
    if (rows[index + 1]) return;
    if (row?.kind === 'fact') addList(row.entry, index);
    if (row?.kind === 'envelope' && row.line === undefined) addList(undefined, index);
  });
  return { listed, quoted, headings };
}
