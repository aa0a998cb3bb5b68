// The diff as the resolvers see it: the lines of each hunk that an edit could account for.
import { groupBy, Multiset } from '../../../core/common/collections.ts';
import { isOnSide, rowSide, type Diff, type DiffFile, type Row, type Side } from '../../../core/diff/model.ts';
import { buildInventory } from '../../../core/reading/inventory.ts';
import type { CommitFile, HashedLine, TracedCommit } from '../git/history.ts';
import { hashLines, hashText } from '../hash.ts';
import { wordSet } from '../sources/tool-intent.ts';

export interface ChangedLine {
  readonly row: Row;
  readonly hash: number;
  /** How distinctive the line is. Zero for a common line, and for one that the file has more than once. */
  readonly weight: number;
  readonly isRepeated: boolean;
  readonly origin: LineOrigin | undefined;
}

export interface ChangedHunk {
  readonly id: string;
  readonly label: string;
  /** `old` for a hunk that only deletes. */
  readonly side: Side;
  /** The lines that changed on that side, without blank ones. */
  readonly lines: readonly ChangedLine[];
  /** The hashes of each side's lines, including context. */
  readonly hashes: Readonly<Record<Side, ReadonlySet<number>>>;
  readonly removed: ReadonlySet<number>;
  readonly countedLines: readonly number[];
}

export interface ChangedFile {
  readonly path: string;
  readonly status: DiffFile['status'];
  /** Every path that the file has had in the change. */
  readonly names: ReadonlySet<string>;
  readonly hunks: readonly ChangedHunk[];
  /** Newest first. */
  readonly revisions: readonly FileRevision[];
}

export interface TracedChange {
  readonly files: readonly ChangedFile[];
  /** Files by any of their names. A file's present name wins over another file's former name. */
  readonly byName: ReadonlyMap<string, ChangedFile>;
  readonly commits: readonly TracedCommit[];
}

type WholeFiles = ReadonlyMap<string, readonly number[]>;

export function buildChange(diff: Diff, commits: readonly TracedCommit[], wholeFiles: WholeFiles): TracedChange {
  const history = groupRevisions(commits);
  const files = buildInventory(diff).map(({ file, hunks }): ChangedFile => {
    const revisions = history.get(file.path) ?? [];
    const changed = {
      old: findChangedLines('old', file, revisions, wholeFiles),
      new: findChangedLines('new', file, revisions, wholeFiles),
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
        const getChanged = (side: Side): ChangedLine[] => rows.flatMap((row) => changed[side].get(row) ?? []);
        const hashes = (side: Side): Set<number> => new Set(hashSide(side, rows));
        const added = getChanged('new');
        const removed = getChanged('old');
        const first = rows.find((row) => row.kind !== 'context');
        return {
          id,
          label: `${file.path}:${first?.[file.status === 'deleted' ? 'old' : 'new'] ?? 1}`,
          side: added.length > 0 ? 'new' : 'old',
          lines: added.length > 0 ? added : removed,
          hashes: { old: hashes('old'), new: hashes('new') },
          removed: new Set(removed.map(({ hash }) => hash)),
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

function hashSide(side: Side, rows: readonly Row[]): number[] {
  return hashLines(rows.flatMap((row) => (isOnSide(row, side) ? row.text : [])));
}

function findChangedLines(
  side: Side,
  file: DiffFile,
  revisions: readonly FileRevision[],
  wholeFiles: WholeFiles,
): Map<Row, ChangedLine> {
  const rows = file.hunks.flatMap((hunk) => hunk.rows);
  const { counts } = new Multiset(wholeFiles.get(file[side].blob ?? '') ?? hashSide(side, rows));
  const lines = rows.flatMap((row) => {
    const hash = row.kind !== 'context' && rowSide(row) === side ? hashText(row.text) : undefined;
    return hash === undefined ? [] : { row, hash, line: row[side] };
  });
  const origins = findOrigins(lines, revisions, side, file[side].blob);
  return new Map(
    lines.map(({ row, hash }, index) => {
      const isRepeated = (counts.get(hash) ?? 0) > 1;
      return [row, { row, hash, weight: isRepeated ? 0 : weighLine(row.text), isRepeated, origin: origins[index] }];
    }),
  );
}

/** Keywords and stock names, which any two authors will both write. */
const STOCK_WORDS =
  wordSet(`and as assert async await bool boolean break case catch class const context continue ctx def default defer do done e
  elif else end enum err error esac except expect export extends false fi final finally fn for func function go helper
  i if impl in int interface is it let mut new nil no none not null of ok or parallel pass private protected pub public
  raise range result return self some static str string struct super switch t testing then this throw true try type
  undefined unwrap value var void when while with yield`);
const IMPORT =
  /^(?:import\b|from \S+ import\b|(?:use|using|package|require|#\s*include) [^ ]+$|\} from |(?:\w+ )?"[\w./-]+"$)|= require\(/;
const MAX_WEIGHT = 4;
const COUNTED_LENGTH = 8;

/** Counts a line's distinctive words, up to a few, so that no single line outweighs a passage. */
function weighLine(text: string): number {
  const line = text.trim().slice(0, 400);
  if (IMPORT.test(line)) return 0;
  const words = new Set(line.toLowerCase().match(/[\p{L}\p{N}_]+/gu));
  // Scripts without spaces have several words in one run of letters.
  const unspaced = line.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{4}/gu)?.length ?? 0;
  return Math.min([...words].filter((word) => !STOCK_WORDS.has(word)).length + unspaced, MAX_WEIGHT);
}

/** Whether the line is long enough to count towards coverage. */
export function isCounted(text: string): boolean {
  const line = text.trim();
  return line.length >= 2 * COUNTED_LENGTH || [...line].length >= COUNTED_LENGTH;
}

interface FileRevision {
  readonly commit: TracedCommit;
  readonly file: CommitFile;
}

interface LineOrigin extends FileRevision {
  /** The line's number in the file as of that commit. */
  readonly line: number;
}

/** Returns each file's revisions, newest first, by the file's final name. */
function groupRevisions(commits: readonly TracedCommit[]): Map<string, FileRevision[]> {
  const finalNames = new Map<string, string>();
  const revisions = commits.toReversed().flatMap((commit) => {
    const named = commit.files.map((file) => ({ commit, file, name: finalNames.get(file.path) ?? file.path }));
    for (const { file, name } of named) if (file.renamedFrom) finalNames.set(file.renamedFrom, name);
    return named;
  });
  return groupBy(revisions, ({ name }) => name);
}

type LineKey = (lines: readonly HashedLine[], index: number, isSameFile: boolean) => string | undefined;

const withNeighbours =
  (...offsets: number[]): LineKey =>
  (lines, index) =>
    offsets.map((offset) => lines[index + offset]?.hash).join();

/** Ways to match a line, from the strictest to the loosest. Neighbours tell equal lines apart. */
const LINE_KEYS: readonly LineKey[] = [
  (lines, index, isSameFile) => (isSameFile ? `${lines[index]?.line} ${lines[index]?.hash}` : undefined),
  withNeighbours(-1, 0, 1),
  withNeighbours(-1, 0),
  withNeighbours(0, 1),
  withNeighbours(0),
];

/**
 * Finds the commit that introduced each line. Lines are matched by content, so merges and rebases need no special care.
 * A line has no origin if it is uncommitted, or a merge made it.
 */
function findOrigins(
  lines: readonly HashedLine[],
  revisions: readonly FileRevision[],
  side: Side,
  blob: string | undefined,
): (LineOrigin | undefined)[] {
  const origins = lines.map((): LineOrigin | undefined => undefined);
  const unused = new Set(
    revisions.flatMap(({ commit, file }) => file.lines[side].map(({ line }, index) => ({ commit, file, line, index }))),
  );
  for (const getKey of LINE_KEYS) {
    // The list is reversed, so that `pop` gives the newest commit's lines first.
    const waiting = groupBy([...unused].reverse(), ({ file, index }) =>
      getKey(file.lines[side], index, side === 'new' && file.blob === blob),
    );
    for (const index of lines.keys()) {
      const origin = origins[index] ? undefined : waiting.get(getKey(lines, index, true) ?? '')?.pop();
      if (!origin) continue;
      origins[index] = origin;
      unused.delete(origin);
    }
  }
  return origins;
}
