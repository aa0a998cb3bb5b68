import { partitionPoint } from '../common/collections.ts';
import { isBlank, type Diff, type DiffFile, type Hunk, type Row } from '../diff/model.ts';

export interface Counts {
  readonly added: number;
  readonly removed: number;
}

export interface HunkEntry extends Counts {
  /** Ids are valid within their snapshot. */
  readonly id: string;
  readonly hunk: Hunk;
  /** The function or type that its changes are in. */
  readonly symbol: string | undefined;
  /** In a file whose every line has a name, the name from each diff line on. */
  readonly names: HunkSymbols;
}

export interface FileEntry extends Counts {
  readonly id: string;
  readonly index: number;
  readonly file: DiffFile;
  readonly hunks: readonly HunkEntry[];
}

/** Symbols by the diff line of a hunk's header, or of a row. A hunk that was parsed but lies in no symbol has null. */
export type HunkSymbols = readonly (readonly [line: number, symbol: string | null])[];

export function buildInventory(diff: Diff, symbols: HunkSymbols = []): FileEntry[] {
  const byLine = new Map(symbols);
  return diff.files.map((file, index) => {
    const hunks = file.hunks.map((hunk): HunkEntry => {
      const parsed = byLine.get(hunk.span.start);
      const symbol = parsed === undefined ? hunk.heading.trim() : parsed;
      const rows = parsed === undefined ? [] : hunk.rows.filter(({ line }) => byLine.has(line));
      const names = rows.map(({ line }) => [line, byLine.get(line) ?? null] as const);
      return { id: `h:${hunk.span.start}`, hunk, symbol: symbol || undefined, names, ...countRows(hunk.rows) };
    });
    const total = (kind: keyof Counts): number => hunks.reduce((sum, hunk) => sum + hunk[kind], 0);
    return { id: `f:${index}`, index, file, hunks, added: total('added'), removed: total('removed') };
  });
}

/** Names some changed rows of a hunk. Keys under the first one are part of it, and any others are counted. */
export function nameRows({ symbol, names }: HunkEntry, rows: readonly Row[]): string | undefined {
  const findName = (row: Row): string | [] => names[partitionPoint(names, ([line]) => line <= row.line) - 1]?.[1] ?? [];
  const named = names.length > 0 ? rows.filter((row) => !isBlank(row)) : [];
  const [first, ...rest] = new Set(named.flatMap(findName));
  if (first === undefined) return named.length > 0 ? undefined : symbol;
  const others = rest.filter((name) => !name.startsWith(first) && !first.startsWith(name));
  return others.length > 0 ? `${first} and ${others.length} more` : first;
}

export function countRows(rows: readonly Row[]): Counts {
  let [added, removed] = [0, 0];
  for (const { kind } of rows) {
    if (kind === 'added') added++;
    if (kind === 'removed') removed++;
  }
  return { added, removed };
}

export function countChanged({ added, removed }: Counts): number {
  return added + removed;
}

/** An unmerged path is listed even where it has no lines to show. */
export function withConflicts(diff: Diff, conflicted: readonly string[]): Diff {
  if (conflicted.length === 0) return diff;
  const paths = new Set(conflicted);
  const listed = new Set(diff.files.map((file) => file.path));
  const unlisted = conflicted
    .filter((path) => !listed.has(path))
    .map((path): DiffFile => ({
      span: null,
      path,
      oldPath: null,
      status: 'conflicted',
      old: {},
      new: {},
      content: 'text',
      hunks: [],
    }));
  const marked = diff.files.map((file): DiffFile => (paths.has(file.path) ? { ...file, status: 'conflicted' } : file));
  return { ...diff, files: [...marked, ...unlisted] };
}
