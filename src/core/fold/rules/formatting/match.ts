// Finds the removed and added lines of a hunk that are the same code, in the same order.
import { flatMap, runsWhere, splitRuns } from '../../../common/collections.ts';
import { isChange, type Hunk, type Row, type Side } from '../../../diff/model.ts';
import type { FileSyntax, Line, LinePair } from '../../../syntax/model.ts';
import { alignLines, isChanged } from '../../../syntax/queries.ts';
import { formatKey, isReflowed, splitPieces, type Piece } from './sameness.ts';

export interface Match {
  readonly old: readonly [Line, ...Line[]];
  readonly new: readonly [Line, ...Line[]];
}

const MAX_REFLOWED_LINES = 40;

/** With `trustGit`, the lines that git calls unchanged stay paired as they are. */
export function findMatches(hunk: Hunk, syntax: FileSyntax, trustGit: boolean): Match[] {
  const listLines = (rows: readonly Row[], side: Side): Line[] =>
    rows.map((row) => syntax.lineAt(row, side)).filter((line): line is Line => !!line && line.kind !== 'blank');
  // Git pairs blank lines and brackets by chance, so only an unchanged line with words pins the alignment.
  const isPinned = (row: Row): boolean => trustGit && !isChange(row) && syntax.lineAt(row)?.isTrivial === false;

  const match = (rows: readonly Row[]): Match[] => {
    const [before, after] = [listLines(rows, 'old'), listLines(rows, 'new')];
    if (!before.some(isChanged) || !after.some(isChanged)) return [];
    const pairs = alignLines(before, after, formatKey);
    const matched = new Set(flatMap(pairs, (pair) => pair).map(({ row }) => row));
    // If a bracket that git calls unchanged matches on neither side, some code has crossed it.
    if (before.some((line) => !line.isChanged && !matched.has(line.row)))
      return splitRuns(rows, (previous, next) => isChange(previous) === isChange(next)).flatMap(match);
    return addReflows(before, after, pairs);
  };
  const unpinned = runsWhere(hunk.rows, (row) => !isPinned(row));
  return flatMap(unpinned, match);
}

/** Between lines that match one for one, looks for runs that match once their line breaks are ignored. */
function addReflows(before: readonly Line[], after: readonly Line[], pairs: readonly LinePair[]): Match[] {
  const matches: Match[] = [];
  let [i, j] = [0, 0];
  for (const pair of [...pairs, undefined]) {
    const iEnd = pair ? before.indexOf(pair[0], i) : before.length;
    const jEnd = pair ? after.indexOf(pair[1], j) : after.length;
    for (; i < iEnd && j < jEnd; i++) {
      for (let start = j; start < Math.min(jEnd, j + MAX_REFLOWED_LINES); start++) {
        if (!mayStartReflow(before[i] as Line, after[start] as Line)) continue;
        const found = findReflow(
          before.slice(i, Math.min(iEnd, i + MAX_REFLOWED_LINES)),
          after.slice(start, Math.min(jEnd, start + MAX_REFLOWED_LINES)),
        );
        if (!found) continue;
        matches.push(found);
        i += found.old.length - 1;
        j = start + found.new.length;
        break;
      }
    }
    if (pair) matches.push({ old: [pair[0]], new: [pair[1]] });
    i = iEnd + 1;
    j = jEnd + 1;
  }
  return matches;
}

/** Two lines of the same length are no reflow, and have already been compared. */
function mayStartReflow(one: Line, other: Line): boolean {
  if (one.tokens[0]?.text.slice(0, 6) !== other.tokens[0]?.text.slice(0, 6)) return false;
  const length = splitPieces(one)?.length;
  return !length || length !== splitPieces(other)?.length;
}

/** Takes lines from whichever side is behind, until both end at the same token. */
function findReflow(before: readonly Line[], after: readonly Line[]): Match | undefined {
  const old = { lines: before, used: 0, pieces: [] as Piece[] };
  const current = { lines: after, used: 0, pieces: [] as Piece[] };
  const [oldHead, newHead] = [before[0], after[0]];
  if (!oldHead || !newHead) return undefined;
  do {
    const behind = old.pieces.length <= current.pieces.length ? old : current;
    const line = behind.lines[behind.used++];
    const pieces = line?.isChanged ? splitPieces(line) : undefined;
    if (!pieces) return undefined;
    behind.pieces.push(...pieces);
    const shared = Math.min(old.pieces.length, current.pieces.length);
    if (old.pieces[shared - 1]?.text !== current.pieces[shared - 1]?.text) return undefined;
  } while (old.pieces.length !== current.pieces.length || current.used === 0);
  if (!isReflowed(old.pieces, current.pieces, oldHead.source.language)) return undefined;
  return { old: [oldHead, ...before.slice(1, old.used)], new: [newHead, ...after.slice(1, current.used)] };
}
