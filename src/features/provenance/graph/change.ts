// The diff as the resolvers see it: the lines of each hunk that an edit could account for.
import { isOnSide, sideOf, type Diff, type DiffFile, type Row, type Side } from '../../../core/diff/model.ts';
import { buildInventory } from '../../../core/reading/inventory.ts';
import type { TracedCommit } from '../git/history.ts';
import { printOf, printsOf } from '../print.ts';
import { isCounted, weightOf } from './distinctive.ts';
import { originsOf, revisionsByPath, type LineOrigin, type Revision } from './origins.ts';

export interface ChangedLine {
  readonly row: Row;
  readonly print: number;
  /** Zero for a commonplace line, and for one that the file has more than once. */
  readonly weight: number;
  readonly isRepeated: boolean;
  readonly origin: LineOrigin | undefined;
}

export interface ChangedHunk {
  readonly id: string;
  readonly label: string;
  /** `old` for a hunk that only deletes. */
  readonly side: Side;
  /** Those that changed on that side, without blank ones. */
  readonly lines: readonly ChangedLine[];
  /** Each side's prints, with context. */
  readonly shown: Readonly<Record<Side, ReadonlySet<number>>>;
  readonly removed: ReadonlySet<number>;
  readonly countedLines: readonly number[];
}

export interface ChangedFile {
  readonly path: string;
  readonly status: DiffFile['status'];
  /** Every path that it has had in the change. */
  readonly names: ReadonlySet<string>;
  readonly hunks: readonly ChangedHunk[];
  /** Newest first. */
  readonly revisions: readonly Revision[];
}

export interface Change {
  readonly files: readonly ChangedFile[];
  /** A file's present name wins over another's former one. */
  readonly byName: ReadonlyMap<string, ChangedFile>;
  readonly commits: readonly TracedCommit[];
}

type WholeFiles = ReadonlyMap<string, readonly number[]>;

export function changeOf(diff: Diff, commits: readonly TracedCommit[], wholeFiles: WholeFiles): Change {
  const history = revisionsByPath(commits);
  const files = buildInventory(diff, new Map()).map(({ file, hunks }): ChangedFile => {
    const revisions = history.get(file.path) ?? [];
    const changed = {
      old: linesOn('old', file, revisions, wholeFiles),
      new: linesOn('new', file, revisions, wholeFiles),
    };
    const formerNames = [
      file.status === 'renamed' ? file.oldPath : null,
      ...revisions.map((each) => each.file.renamedFrom),
    ];
    return {
      path: file.path,
      status: file.status,
      names: new Set([file.path, ...formerNames.filter((name) => name !== null)]),
      revisions,
      hunks: hunks.map(({ id, hunk: { rows } }): ChangedHunk => {
        const on = (side: Side): ChangedLine[] => rows.flatMap((row) => changed[side].get(row) ?? []);
        const shown = (side: Side): Set<number> => new Set(printsOn(side, rows));
        const [added, removed] = [on('new'), on('old')];
        const first = rows.find((row) => row.kind !== 'context');
        return {
          id,
          label: `${file.path}:${first?.[file.status === 'deleted' ? 'old' : 'new'] ?? 1}`,
          side: added.length > 0 ? 'new' : 'old',
          lines: added.length > 0 ? added : removed,
          shown: { old: shown('old'), new: shown('new') },
          removed: new Set(removed.map(({ print }) => print)),
          countedLines: rows.flatMap((row) => (row.kind === 'added' && isCounted(row.text) ? row.line : [])),
        };
      }),
    };
  });
  const byName = new Map([
    ...files.flatMap((file) => [...file.names].map((name) => [name, file] as const)),
    ...files.map((file) => [file.path, file] as const),
  ]);
  return { files, byName, commits };
}

function printsOn(side: Side, rows: readonly Row[]): number[] {
  return printsOf(rows.flatMap((row) => (isOnSide(row, side) ? row.text : [])));
}

function linesOn(
  side: Side,
  file: DiffFile,
  revisions: readonly Revision[],
  wholeFiles: WholeFiles,
): Map<Row, ChangedLine> {
  const rows = file.hunks.flatMap((hunk) => hunk.rows);
  const [seen, repeated] = [new Set<number>(), new Set<number>()];
  for (const print of wholeFiles.get(file[side].blob ?? '') ?? printsOn(side, rows))
    (seen.has(print) ? repeated : seen).add(print);
  const lines = rows.flatMap((row) => {
    const print = row.kind !== 'context' && sideOf(row) === side ? printOf(row.text) : undefined;
    return print === undefined ? [] : { row, print, line: row[side] };
  });
  const origins = originsOf(lines, revisions, side, file[side].blob);
  return new Map(
    lines.map(({ row, print }, index) => {
      const isRepeated = repeated.has(print);
      return [row, { row, print, weight: isRepeated ? 0 : weightOf(row.text), isRepeated, origin: origins[index] }];
    }),
  );
}
