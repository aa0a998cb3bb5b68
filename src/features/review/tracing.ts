// Asks git what became of the lines and files that marks, visits and comments refer to. A pruned object gives no answer.
import { mapInBatches } from '../../core/common/async.ts';
import { partitionPoint } from '../../core/common/collections.ts';
import { Refusal } from '../../core/common/errors.ts';
import type { Diff, DiffFile } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { quote } from '../../core/diff/paths.ts';
import { decodeText } from '../../core/diff/text.ts';
import {
  DIFF_OPTIONS,
  diffTrees,
  withNeutralGit,
  type NeutralGit,
  type ObjectSource,
} from '../../platform/git/objects.ts';
import { ignoreGitError, MAX_PARALLEL_CALLS, type GitHost } from '../../platform/git/run.ts';
import { diffFiltered } from '../snapshot/filter.ts';
import type { OpenSnapshot } from '../snapshot/snapshot-store.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { locateSnapshotObjects } from '../snapshot/trees.ts';

/** Two versions of a file. Each is a blob's id or `TREE:PATH`. */
export type Versions = Readonly<Record<'from' | 'to', string>>;

/** Maps a line of one version to its number in another, or to undefined if it was removed or rewritten. */
export type Shift = (line: number) => number | undefined;

/** The keys come from `toShiftKey`. Versions that could not be compared have no entry. */
export type Shifts = ReadonlyMap<string, Shift>;

export const NO_SHIFTS: Shifts = new Map();

/** Git's own merge aligns lines this way, so a line is found where a rebase put it. */
const MERGE_ALIGNMENT = ['--histogram', '--no-indent-heuristic', '-U0', '--text', '--no-color', '--no-ext-diff'];
const HUNK_HEADER = /\n@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/g;

export function toShiftKey({ from, to }: Versions): string {
  return `${from} ${to}`;
}

export class VersionTracer {
  private readonly source: ObjectSource | undefined;

  /** The earlier snapshot may hold objects that the repository never had. */
  constructor(
    private readonly now: OpenSnapshot,
    private readonly host: GitHost,
    earlier?: OpenSnapshot,
  ) {
    const source = locateSnapshotObjects(now);
    this.source = source && { ...source, folders: source.folders.concat(earlier?.ownObjects ?? []) };
  }

  async findShifts(wanted: readonly Versions[], ...options: string[]): Promise<Shifts> {
    const shifts = new Map<string, Shift>();
    if (wanted.length === 0) return shifts;
    const distinct = [...new Map(wanted.map((pair) => [toShiftKey(pair), pair]))];
    await this.withGit((git) =>
      mapInBatches(distinct, MAX_PARALLEL_CALLS, async ([key, { from, to }]) => {
        const diff = await git(['diff', ...MERGE_ALIGNMENT, ...options, '--end-of-options', from, to, '--']).catch(
          ignoreGitError,
        );
        if (diff) shifts.set(key, parseShift(diff.toString('latin1')));
      }),
    );
    return shifts;
  }

  /** Returns new paths by old, from an earlier tree to this snapshot's tree on one side. */
  async findRenames(from: string | null | undefined, side: 'old' | 'new'): Promise<Map<string, string>> {
    const to = this.now.snapshot.trees?.[side];
    if (!from || !to || from === to) return new Map();
    const args = ['diff-tree', '-r', '-z', '-M50%', '-l1000', '--diff-filter=R', '--name-status', from, to, '--'];
    const output = await this.withGit(async (git) => decodeText(await git(args)));
    const renames = (output ?? '').matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g);
    return new Map([...renames].map(([, before = '', after = '']) => [before, after]));
  }

  /** Returns the change in git's default alignment, or undefined for a patch. */
  async diffWithMyers(): Promise<Diff | undefined> {
    const { trees } = this.now.snapshot;
    const bytes =
      trees && (await this.withGit((git) => diffTrees(git, trees, '--diff-algorithm=myers').catch(ignoreLost)));
    return bytes ? parseDiff(decodeText(bytes)) : undefined;
  }

  /** Compares two blobs of a file as a snapshot would. With no `from`, the file is new. Returns undefined if no line differs. */
  async diffBlobs(
    { path, new: { mode = '100644' } }: DiffFile,
    from: string | null,
    to: string,
  ): Promise<Diff | undefined> {
    const args = from
      ? ['diff', ...DIFF_OPTIONS, '--end-of-options', from, to, '--']
      : ['cat-file', 'blob', '--end-of-options', to];
    const text = await this.withGit(async (git) => decodeText(await git(args)));
    const hunks = text && (from ? /^@@ [^]*/m.exec(text)?.[0] : toAddingHunk(text));
    if (!hunks) return undefined;
    const header = from ? `index ${from}..${to} ${mode}` : `new file mode ${mode}\nindex 0..${to}`;
    return parseDiff(`diff --git ${quote(`a/${path}`)} ${quote(`b/${path}`)}\n${header}\n${hunks}`);
  }

  /** Returns the snapshot as it would be captured today, so that another alignment does not look like news. */
  async recapture(earlier: Snapshot): Promise<Snapshot> {
    if (!this.source || !earlier.trees) return earlier;
    const excluded = new Set(earlier.excluded);
    const passes = excluded.size > 0 ? (path: string): boolean => !excluded.has(path) : undefined;
    const diff = await diffFiltered(this.source, this.host, earlier.trees, passes).catch(ignoreLost);
    return diff ? { ...earlier, bytes: diff.bytes } : earlier;
  }

  private async withGit<T>(use: (git: NeutralGit) => Promise<T>): Promise<T | undefined> {
    return this.source && withNeutralGit(this.source, this.host, use).catch(ignoreGitError);
  }
}

function parseShift(diff: string): Shift {
  // Each hunk replaces the lines from `start` to before `end`, and those after it move by `offset` in all.
  let total = 0;
  const hunks = [...diff.matchAll(HUNK_HEADER)].map(([, line, removed = '1', added = '1']) => {
    // An empty range names the line before it.
    const start = Number(line) + (removed === '0' ? 1 : 0);
    total += Number(added) - Number(removed);
    return { start, end: start + Number(removed), offset: total };
  });
  return (line) => {
    const { end = 0, offset = 0 } = hunks[partitionPoint(hunks, ({ start }) => start <= line) - 1] ?? {};
    return line < end ? undefined : line + offset;
  };
}

function toAddingHunk(text: string): string {
  const lines = text.replace(/\n$/, '').split('\n');
  const ending = text.endsWith('\n') ? [] : ['\\ No newline at end of file'];
  return [`@@ -0,0 +1,${lines.length} @@`, ...lines.map((line) => `+${line}`), ...ending, ''].join('\n');
}

/** A diff is lost if git lacks its objects, or if it is over the size limit. */
function ignoreLost(error: unknown): undefined {
  return error instanceof Refusal ? undefined : ignoreGitError(error);
}
