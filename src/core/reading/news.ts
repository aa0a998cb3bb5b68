// What is new or gone since an earlier version of a change, and the rows that list what is gone.
import { groupBy } from '../common/collections.ts';
import { count } from '../common/words.ts';
import { escapeLabel, escapeLine } from '../diff/escape.ts';
import { MARKERS, type DiffFile, type Hunk, type Row } from '../diff/model.ts';
import { describeFileFacts, describeStatus } from './describe.ts';

/** Part of the earlier change that this one no longer makes. */
export interface Gone {
  /** The earlier diff's. With no rows, it is the file's rename, mode or binary change that is gone. */
  readonly file: DiffFile;
  readonly rows: readonly Row[];
  /** The row of this diff that they came after, where the block that held them is still there. */
  readonly after?: Row;
}

export interface News {
  /** Changed rows that the earlier diff did not have there. */
  readonly rows: ReadonlySet<Row>;
  /** The hunks that hold any or lost any, and the files whose own change is not as it was. The rest may be `unread`. */
  readonly owners: ReadonlyMap<Hunk | DiffFile, 'new' | 'changed' | 'unread'>;
  readonly gone: readonly Gone[];
}

/** Views tell these rows apart by role, because a path could imitate any wording. */
export interface GoneRow {
  readonly role: 'file' | 'heading' | 'line';
  readonly text: string;
}

export const GONE_LABEL = 'gone:';
const MAX_LINES = 200;

export function goneLines({ rows }: Gone): GoneRow[] {
  const texts = rows.slice(0, MAX_LINES).map((row) => MARKERS[row.kind] + escapeLine(row.text.replace(/\r$/, '')).text);
  if (rows.length > texts.length) texts.push(count(rows.length - texts.length, 'more line'));
  return texts.map((text) => ({ role: 'line', text: `${GONE_LABEL} ${text}` }));
}

export function goneAfterFile(changes: readonly Gone[]): GoneRow[] {
  return changes.flatMap((gone): GoneRow[] => [{ role: 'heading', text: headingOf(gone) }, ...goneLines(gone)]);
}

/** For the files that have left the change. */
export function goneAtEnd(changes: readonly Gone[]): GoneRow[] {
  return [...groupBy(changes, ({ file }) => file.path)].flatMap(([path, own]): GoneRow[] => [
    { role: 'file', text: `No longer in the change: ${escapeLabel(path)}` },
    ...goneAfterFile(own),
  ]);
}

function headingOf({ file, rows: [first] }: Gone): string {
  if (first) return `No longer changed, at what was line ${first.new}:`;
  return `No longer so: ${[describeStatus(file), ...describeFileFacts(file)].filter(Boolean).join('. ')}`;
}
