// Finds the removed and added lines of a hunk that are the same code, in the same order.
import { flatMap, runsWhere, splitRuns } from '../../../common/collections.ts';
import { isChange, type Hunk, type Row, type Side } from '../../../diff/model.ts';
import { alignLines, type Twins } from '../../../syntax/align.ts';
import type { Line, Syntax } from '../../../syntax/model.ts';
import { isChanged, isTrivial } from '../../../syntax/queries.ts';
import { formatKey, isReflowed, piecesOf, type Piece } from './sameness.ts';

export interface Match {
  readonly old: readonly [Line, ...Line[]];
  readonly new: readonly [Line, ...Line[]];
}

const MAX_REFLOWED_LINES = 40;

/** With `trustGit`, the lines that git calls unchanged stay paired as they are. */
export function matchesIn(hunk: Hunk, syntax: Syntax, trustGit: boolean): Match[] {
  const sideOf = (rows: readonly Row[], side: Side): Line[] =>
    rows.map((row) => syntax.of(row, side)).filter((line): line is Line => !!line && line.kind !== 'blank');
  // Git pairs blank lines and brackets by chance, so only a telling unchanged line pins the alignment.
  const isPinned = (row: Row): boolean => {
    const line = trustGit && !isChange(row) && syntax.of(row);
    return !!line && !isTrivial(line);
  };

  const match = (rows: readonly Row[]): Match[] => {
    const before = sideOf(rows, 'old');
    const after = sideOf(rows, 'new');
    if (!before.some(isChanged) || !after.some(isChanged)) return [];
    const twins = alignLines(before, after, formatKey);
    const matched = new Set(flatMap(twins, (pair) => pair).map(({ row }) => row));
    // A bracket that git calls unchanged, and that matches on neither side, has been crossed by something.
    if (before.some((line) => !isChanged(line) && !matched.has(line.row))) {
      return splitRuns(rows, (previous, next) => isChange(previous) === isChange(next)).flatMap(match);
    }
    return withReflows(before, after, twins);
  };
  return flatMap(
    runsWhere(hunk.rows, (row) => !isPinned(row)),
    match,
  );
}

/** Between lines that match one for one, looks for runs that match once their line breaks are ignored. */
function withReflows(before: readonly Line[], after: readonly Line[], twins: readonly Twins[]): Match[] {
  const matches: Match[] = [];
  let i = 0;
  let j = 0;
  for (const twin of [...twins, undefined]) {
    const iEnd = twin ? before.indexOf(twin[0], i) : before.length;
    const jEnd = twin ? after.indexOf(twin[1], j) : after.length;
    for (; i < iEnd && j < jEnd; i++) {
      const opening = openingOf(before[i] as Line);
      for (let start = j; start < Math.min(jEnd, j + MAX_REFLOWED_LINES); start++) {
        if (opening !== openingOf(after[start] as Line) || areAsLong(before[i] as Line, after[start] as Line)) continue;
        const found = reflowAt(
          before.slice(i, Math.min(iEnd, i + MAX_REFLOWED_LINES)),
          after.slice(start, Math.min(jEnd, start + MAX_REFLOWED_LINES)),
        );
        if (!found) continue;
        matches.push(found);
        [i, j] = [i + found.old.length - 1, start + found.new.length];
        break;
      }
    }
    if (twin) matches.push({ old: [twin[0]], new: [twin[1]] });
    i = iEnd + 1;
    j = jEnd + 1;
  }
  return matches;
}

function openingOf({ tokens }: Line): string | undefined {
  return tokens[0]?.text.slice(0, 6);
}

/** One line for one is not a reflow, and has already been judged. */
function areAsLong(one: Line, other: Line): boolean {
  const length = piecesOf(one)?.length;
  return !!length && length === piecesOf(other)?.length;
}

/** Takes lines from whichever side is behind, until both end at the same token. */
function reflowAt(before: readonly Line[], after: readonly Line[]): Match | undefined {
  const old = { lines: before, used: 0, pieces: [] as Piece[] };
  const current = { lines: after, used: 0, pieces: [] as Piece[] };
  const oldHead = before[0];
  const newHead = after[0];
  if (!oldHead || !newHead) return undefined;
  do {
    const behind = old.pieces.length <= current.pieces.length ? old : current;
    const line = behind.lines[behind.used++];
    const pieces = line && isChanged(line) ? piecesOf(line) : undefined;
    if (!pieces) return undefined;
    behind.pieces.push(...pieces);
    const shared = Math.min(old.pieces.length, current.pieces.length);
    if (old.pieces[shared - 1]?.text !== current.pieces[shared - 1]?.text) return undefined;
  } while (old.pieces.length !== current.pieces.length || current.used === 0);
  if (!isReflowed(old.pieces, current.pieces, oldHead)) return undefined;
  return { old: [oldHead, ...before.slice(1, old.used)], new: [newHead, ...after.slice(1, current.used)] };
}
