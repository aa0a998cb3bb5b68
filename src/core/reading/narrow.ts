// A reading narrowed to its news. What was seen before is an omission like any other, counted and a click away.
import { groupBy, splitRuns } from '../common/collections.ts';
import { isChange, type Hunk, type Row } from '../diff/model.ts';
import type { AbridgedDiff, Asides } from './abridged-diff.ts';
import type { FileEntry } from './inventory.ts';
import { goneAfterFile, goneAtEnd, goneLines, type Gone, type GoneRow, type News } from './news.ts';
import { toOmission, type Omission } from './omission.ts';

const SEEN = {
  by: 'rule',
  reason: 'seen',
  detail: 'the same as in the earlier version',
  mechanical: true,
  form: 'fold',
} as const;
const ROWS_AROUND_NEWS = 3;
const MIN_SEEN_ROWS = 3;

/** The rows in `kept` stay on show in a hunk that has news, and bring back no other. */
export function narrowed(abridged: AbridgedDiff, news: News, kept: ReadonlySet<number>): AbridgedDiff {
  const anchors = new Set(news.gone.flatMap(({ after }) => after?.line ?? []));
  const hunks = abridged.diff.files.flatMap((file) => file.hunks.filter((hunk) => news.owners.has(hunk)));
  const held = new Set(
    hunks.flatMap((hunk) => hunk.rows.filter(({ line }) => news.owners.get(hunk) === 'unread' || kept.has(line))),
  );
  const isNews = (row: Row): boolean => news.rows.has(row) || anchors.has(row.line) || held.has(row);
  const seen = abridged.files.flatMap((entry) => seenIn(entry, isNews));
  const fresh = hunks.filter((hunk) => news.owners.get(hunk) !== 'unread');
  const labels = new Map(fresh.length < hunks.length ? fresh.map((hunk) => [hunk, `● ${news.owners.get(hunk)}`]) : []);
  const asides = { ...asidesFor(news.gone, abridged.files), labels };
  const hasNews = (entry: FileEntry): boolean =>
    news.owners.has(entry.file) ||
    asides.afterFile.has(entry) ||
    entry.file.hunks.some(({ rows }) => rows.some(isNews));
  return abridged.showing(anchors).overlaid(seen, abridged.order.filter(hasNews), asides);
}

/** Hunks with no news make one omission together, and each other stretch makes its own. */
function seenIn({ file, index }: FileEntry, isNews: (row: Row) => boolean): Omission[] {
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

function asidesFor(gone: readonly Gone[], files: readonly FileEntry[]): Omit<Asides, 'labels'> {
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
