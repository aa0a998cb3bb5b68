// Narrows a reading to what is new since an earlier version of the change, and lists what is gone.
import { groupBy, splitRuns } from '../common/collections.ts';
import { count } from '../common/words.ts';
import { escapeLabel, escapeLine } from '../diff/escape.ts';
import { isChange, MARKERS, type DiffFile, type Hunk, type Row } from '../diff/model.ts';
import type { AbridgedDiff, Asides } from './abridged-diff.ts';
import { describeFileFacts, describeStatus } from './describe.ts';
import type { FileEntry } from './inventory.ts';
import { toOmission, type Omission } from './omission.ts';

/** Part of the earlier change that this one no longer makes. */
export interface Gone {
  /** The file in the earlier diff. With no rows, it is the file's rename, mode or binary change that is gone. */
  readonly file: DiffFile;
  readonly rows: readonly Row[];
  /** The row of this diff that they came after, where the block that held them is still there. */
  readonly after?: Row;
}

export interface News {
  /** Changed rows that the earlier diff did not have there. */
  readonly rows: ReadonlySet<Row>;
  /** The hunks that gained or lost changed rows, and the files whose own change differs. The rest may be `unread`. */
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
  return changes.flatMap((gone): GoneRow[] => [{ role: 'heading', text: describeGone(gone) }, ...goneLines(gone)]);
}

/** Returns the rows for the files that have left the change. */
export function goneAtEnd(changes: readonly Gone[]): GoneRow[] {
  return [...groupBy(changes, ({ file }) => file.path)].flatMap(([path, own]): GoneRow[] => [
    { role: 'file', text: `No longer in the change: ${escapeLabel(path)}` },
    ...goneAfterFile(own),
  ]);
}

function describeGone({ file, rows: [first] }: Gone): string {
  if (first) return `No longer changed, at what was line ${first.new}:`;
  return `No longer so: ${[describeStatus(file), ...describeFileFacts(file)].filter(Boolean).join('. ')}`;
}

/** What was seen before becomes an omission like any other, so it is counted and can be expanded. */
const SEEN = {
  by: 'rule',
  reason: 'seen',
  detail: 'the same as in the earlier version',
  mechanical: true,
  form: 'fold',
} as const;
const ROWS_AROUND_NEWS = 3;
const MIN_SEEN_ROWS = 3;

/** The rows in `kept` stay visible in a hunk that has news, but do not bring back any other hunk. */
export function narrowToNews(abridged: AbridgedDiff, news: News, kept: ReadonlySet<number>): AbridgedDiff {
  const anchors = new Set(news.gone.flatMap(({ after }) => after?.line ?? []));
  const hunks = abridged.diff.files.flatMap((file) => file.hunks.filter((hunk) => news.owners.has(hunk)));
  const held = new Set(
    hunks.flatMap((hunk) => hunk.rows.filter(({ line }) => news.owners.get(hunk) === 'unread' || kept.has(line))),
  );
  const isNews = (row: Row): boolean => news.rows.has(row) || anchors.has(row.line) || held.has(row);
  const seen = abridged.files.flatMap((entry) => foldSeenRows(entry, isNews));
  const fresh = hunks.filter((hunk) => news.owners.get(hunk) !== 'unread');
  const labels = new Map(fresh.length < hunks.length ? fresh.map((hunk) => [hunk, `● ${news.owners.get(hunk)}`]) : []);
  const asides = { ...listGoneRows(news.gone, abridged.files), labels };
  const hasNews = (entry: FileEntry): boolean =>
    news.owners.has(entry.file) ||
    asides.afterFile.has(entry) ||
    entry.file.hunks.some(({ rows }) => rows.some(isNews));
  return abridged.showing(anchors).overlaid(seen, abridged.order.filter(hasNews), asides);
}

/** Hunks with no news make one omission together, and each other stretch makes its own. */
function foldSeenRows({ file, index }: FileEntry, isNews: (row: Row) => boolean): Omission[] {
  const byNews = groupBy(file.hunks, (hunk) => hunk.rows.some(isNews));
  const whole = (byNews.get(false) ?? []).flatMap(({ rows }) => rows);
  const stretches = (byNews.get(true) ?? []).flatMap((hunk: Hunk) => {
    const near = new Set(
      hunk.rows.flatMap((row, at) =>
        isNews(row) ? hunk.rows.slice(Math.max(0, at - ROWS_AROUND_NEWS), at + ROWS_AROUND_NEWS + 1) : [],
      ),
    );
    return splitRuns(hunk.rows, (previous, next) => near.has(previous) === near.has(next)).filter(
      (run) => !near.has(run[0]) && run.length >= MIN_SEEN_ROWS && run.some(isChange),
    );
  });
  return [whole, ...stretches].flatMap((rows) =>
    rows[0] ? { ...toOmission(SEEN, rows, index), id: `s:${rows[0].line}` } : [],
  );
}

function listGoneRows(gone: readonly Gone[], files: readonly FileEntry[]): Omit<Asides, 'labels'> {
  const entries = new Map(files.map((entry) => [entry.file.path, entry]));
  const entryOf = ({ file }: Gone): FileEntry | undefined => entries.get(file.path);
  const apart = gone.filter(({ after }) => !after);
  const textOf = ({ text }: GoneRow): string => text;
  const texts = <Key>(groups: Map<Key, Gone[]>, list: (group: Gone[]) => GoneRow[]): Map<Key, string[]> =>
    new Map([...groups].map(([key, group]) => [key, list(group).map(textOf)]));
  return {
    afterLine: texts(
      groupBy(gone, ({ after }) => after?.line),
      (group) => group.flatMap(goneLines),
    ),
    afterFile: texts(groupBy(apart, entryOf), goneAfterFile),
    atEnd: goneAtEnd(apart.filter((each) => !entryOf(each))).map(textOf),
  };
}
