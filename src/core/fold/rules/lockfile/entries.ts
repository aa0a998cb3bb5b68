import { groupBy } from '../../../common/collections.ts';
import { isOnSide, rowSide, type DiffFile, type Row, type Side, type Sources } from '../../../diff/model.ts';
import { readWholeText } from '../../../syntax/model.ts';
import type { LockfileFormat } from './formats.ts';

export interface Entry {
  /** Empty for the project itself. */
  name: string;
  version: string | undefined;
  /** The source named above it, in a lockfile that groups packages by source. */
  readonly remote: string | undefined;
  /** The builds that use it. */
  readonly scope: string | undefined;
  readonly firstLine: number;
  readonly lines: string[];
  /** Its checksum is in another entry of the same name. */
  readonly hasChecksumApart: boolean | undefined;
}

/** One side of a lockfile: all of it where the snapshot has it, otherwise what the hunks show. */
export interface Lockfile {
  readonly entryAt: ReadonlyMap<number, Entry>;
  readonly byName: ReadonlyMap<string, readonly Entry[]>;
}

export type Sides = Readonly<Record<Side, Lockfile>>;

export function findEntry(row: Row, sides: Sides): Entry | undefined {
  return sides[rowSide(row)].entryAt.get(row[rowSide(row)]);
}

export function readLockfile(file: DiffFile, side: Side, format: LockfileFormat, sources: Sources): Lockfile {
  const whole = readWholeText(file, side, sources)?.split('\n');
  const numbered =
    whole?.map((text, index) => ({ text, line: index + 1 })) ??
    file.hunks.flatMap((hunk) =>
      hunk.rows.flatMap((row) => (isOnSide(row, side) ? { text: row.text, line: row[side] } : [])),
    );

  const entryAt = new Map<number, Entry>();
  const entries: Entry[] = [];
  let remote: string | undefined;
  // npm keeps the indentation of package.json.
  const step = format.indent && (/^[ \t]+/.exec(whole?.[1] ?? '')?.[0] ?? '\t');
  for (const { text: saved, line } of numbered) {
    const written = line === 1 ? saved.replace(/^\ufeff/, '') : saved;
    const text = step ? written.replace(/^[ \t]+/, (indent) => indent.replaceAll(step, format.indent ?? '')) : written;
    remote = /^ {2}remote: (\S+)/.exec(text)?.[1] ?? remote;
    const opening = format.opens.exec(text);
    // Across a gap between hunks there is no line before, so no entry carries over.
    let entry = format.closes.test(text) ? undefined : entryAt.get(line - 1);
    if (opening) {
      entry = {
        name: opening.groups?.name ?? '',
        version: opening.groups?.version,
        remote,
        scope: opening.groups?.scope,
        firstLine: line,
        lines: [],
        hasChecksumApart: format.namesVersionOnce,
      };
      entries.push(entry);
    }
    if (!entry) continue;
    entry.version ??= format.version?.exec(text)?.[1];
    entry.lines.push(text);
    entryAt.set(line, entry);
  }
  const byName = groupBy(entries, ({ name }) => name);
  for (const entry of format.namesVersionOnce ? entries : []) entry.version ??= byName.get(entry.name)?.[0].version;
  return { entryAt, byName };
}
