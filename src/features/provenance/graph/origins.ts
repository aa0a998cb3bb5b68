// Which commit brought each line of the diff, found by content, so that merges and rebases need no special care.
import { groupBy } from '../../../core/common/collections.ts';
import type { Side } from '../../../core/diff/model.ts';
import type { CommitFile, NumberedPrint, TracedCommit } from '../git/history.ts';

export interface Revision {
  readonly commit: TracedCommit;
  readonly file: CommitFile;
}

export interface LineOrigin extends Revision {
  /** In the file as that commit has it. */
  readonly line: number;
}

/** Each file's revisions, newest first, by the name that it has in the end. */
export function revisionsByPath(commits: readonly TracedCommit[]): Map<string, Revision[]> {
  const finalNames = new Map<string, string>();
  const revisions = commits.toReversed().flatMap((commit) => {
    const named = commit.files.map((file) => ({ commit, file, name: finalNames.get(file.path) ?? file.path }));
    for (const { file, name } of named) if (file.renamedFrom) finalNames.set(file.renamedFrom, name);
    return named;
  });
  return groupBy(revisions, ({ name }) => name);
}

type Key = (lines: readonly NumberedPrint[], index: number, isSameFile: boolean) => string | undefined;

const withNeighbours =
  (...offsets: number[]): Key =>
  (lines, index) =>
    offsets.map((offset) => lines[index + offset]?.print).join();

/** From the surest to the loosest. Neighbours tell equal lines apart. */
const KEYS: readonly Key[] = [
  (lines, index, isSameFile) => (isSameFile ? `${lines[index]?.line} ${lines[index]?.print}` : undefined),
  withNeighbours(-1, 0, 1),
  withNeighbours(-1, 0),
  withNeighbours(0, 1),
  withNeighbours(0),
];

/** A line that no commit accounts for has none: it is uncommitted, or a merge made it. */
export function originsOf(
  lines: readonly NumberedPrint[],
  revisions: readonly Revision[],
  side: Side,
  blob: string | undefined,
): (LineOrigin | undefined)[] {
  const origins = lines.map((): LineOrigin | undefined => undefined);
  const unused = new Set(
    revisions.flatMap(({ commit, file }) => file.lines[side].map(({ line }, index) => ({ commit, file, line, index }))),
  );
  for (const keyOf of KEYS) {
    // Reversed, so that `pop` gives the newest commit's first.
    const waiting = groupBy([...unused].reverse(), ({ file, index }) =>
      keyOf(file.lines[side], index, side === 'new' && file.blob === blob),
    );
    for (const index of lines.keys()) {
      const origin = origins[index] ? undefined : waiting.get(keyOf(lines, index, true) ?? '')?.pop();
      if (!origin) continue;
      origins[index] = origin;
      unused.delete(origin);
    }
  }
  return origins;
}
