// Folds lines whose tokens and place in the structure are the same. Only a parser can tell code from the inside of a string.
import { flatMap, splitRuns, sumBy } from '../../../common/collections.ts';
import { isChange, SIDES, type Hunk, type Row } from '../../../diff/model.ts';
import { findPairs } from '../../../diff/pairs.ts';
import { MIN_FOLDED_LINES } from '../../../plan/plan.ts';
import type { FileSyntax, Line } from '../../../syntax/model.ts';
import { countChangedLines, findWholeStatements, isChanged, withAncestors } from '../../../syntax/queries.ts';
import { isDirective } from '../../../syntax/signals.ts';
import type { AnalyzedDiff } from '../../analyzed-diff.ts';
import type { Draft, Fold } from '../draft.ts';
import { findMatches, type Match } from './match.ts';
import { findPassages } from './outlined.ts';

/** A line is under the same lines as before, under other tags alone, or under another condition, loop or `try`. */
type Placement = 'same' | 'markup' | 'wrapped' | 'unwrapped';

interface PlacedMatch extends Match {
  readonly placement: Placement;
}

/** `kept` are lines that no later rule may fold. */
interface Reformatting {
  readonly folds: readonly Fold[];
  readonly kept: readonly Line[];
}

interface Counterparts {
  /** What each old row became. */
  readonly became: ReadonlyMap<Row, Row>;
  /** The new rows that something became. */
  readonly kept: ReadonlySet<Row>;
}

const DETAILS: Readonly<Record<Placement, string>> = {
  same: 'only the layout changes',
  markup: 'the same markup, only indented differently',
  wrapped: 'the same lines are shown below, under their new header',
  unwrapped: 'the same lines are shown below, without their header',
};

export function foldFormatting({ files }: AnalyzedDiff, draft: Draft): void {
  for (const { folds, kept } of flatMap(files, (file) => file.found(findFormatting))) {
    for (const fold of folds) draft.fold(fold);
    draft.keepLines(kept);
  }
  for (const { lines, isSame, words } of flatMap(files, (file) => file.found(findPassages))) {
    const last = lines.findLast(isChanged);
    // Some of a script's lines may have been folded above.
    if (isSame)
      draft.fold({ lines: lines.filter(draft.isFree), detail: describeLineEnds(lines) ?? DETAILS.same, repeats: true });
    else if (words && last) draft.remark(last, 'words', `wrapped again, with ${words}`);
  }
}

export function findFormatting(syntax: FileSyntax): Reformatting[] {
  const added = new Set(syntax.new.hunks.map(({ hunk }) => hunk));
  const hunks = syntax.old.parsed && syntax.new.parsed ? syntax.old.hunks.filter(({ hunk }) => added.has(hunk)) : [];
  return flatMap(hunks, ({ hunk }) => {
    const byGit = placeMatches(hunk, findMatches(hunk, syntax, true)).filter((match) =>
      matchLines(match).every(isChanged),
    );
    // In a block that was indented, git pairs lines with others that happen to look the same.
    const mayGain = hunk.rows.filter(isChange).length - countLines(byGit) >= MIN_FOLDED_LINES;
    const byContent = mayGain ? placeMatches(hunk, findMatches(hunk, syntax, false)) : [];
    const best = countLines(byContent) > countLines(byGit) && !hidesChange(hunk, byContent, syntax) ? byContent : byGit;
    return splitRuns(best, (previous, next) => previous.placement === next.placement).map(foldRun);
  });
}

function foldRun(run: readonly [PlacedMatch, ...PlacedMatch[]]): Reformatting {
  const { placement } = run[0];
  const detail = DETAILS[placement];
  if (placement === 'same' || placement === 'markup') {
    const changed = run.map(matchLines).filter((lines) => lines.some(isChanged));
    return {
      folds: changed.map((lines) => ({ lines, detail: describeLineEnds(lines) ?? detail, repeats: true })),
      kept: [],
    };
  }
  // Which statements a header governs is the change, so they are shown once, as they now stand.
  const [old, current] = [flatMap(run, (match) => match.old), flatMap(run, (match) => match.new)];
  const pieces = findWholeStatements(old).filter((lines) => countChangedLines(lines) >= MIN_FOLDED_LINES);
  return {
    folds: pieces.map((lines, index) => ({ lines, detail, repeats: true, examples: index === 0 ? current : [] })),
    kept: pieces.length > 0 ? [...old, ...current] : [],
  };
}

function matchLines(match: Match): Line[] {
  return [...match.old, ...match.new];
}

function countLines(matches: readonly Match[]): number {
  return sumBy(matches, (match) => countChangedLines(match.old) + countChangedLines(match.new));
}

/** No view can show a change of line ends by its looks, so the marker says it. */
function describeLineEnds(lines: readonly Line[]): string | undefined {
  const [before, after] = SIDES.map((side) =>
    lines.some(({ row, source }) => source.side === side && row.text.endsWith('\r')),
  );
  return before === after ? undefined : `line ends become ${after ? 'CRLF' : 'LF'}`;
}

function placeMatches(hunk: Hunk, matches: readonly Match[]): PlacedMatch[] {
  // Git's own pairs of unchanged lines fold nothing.
  if (!matches.some((match) => match.old.some(isChanged) || match.new.some(isChanged))) return [];
  const counterparts = findCounterparts(hunk, matches);
  return matches.flatMap((match) => {
    const placement = matchLines(match).every(({ sure }) => sure) ? findPlacement(match, counterparts) : undefined;
    return placement ? { ...match, placement } : [];
  });
}

/** A line that git calls unchanged would hide a change, if only one of its sides were the same as some other line. */
function hidesChange({ rows }: Hunk, matches: readonly Match[], syntax: FileSyntax): boolean {
  const matched = new Set(flatMap(matches, matchLines));
  const isLeftOver = (line: Line | undefined): boolean =>
    !!line && !matched.has(line) && !line.isTrivial && !/^\s*(?:<\/[\w.]*|\/)>\s*$/.test(line.row.text);
  return rows.some(
    (row) => !isChange(row) && isLeftOver(syntax.old.lineAt(row)) !== isLeftOver(syntax.new.lineAt(row)),
  );
}

function findCounterparts(hunk: Hunk, matches: readonly Match[]): Counterparts {
  const became = new Map<Row, Row>();
  for (const match of matches) for (const { row } of match.old) became.set(row, match.new[0].row);
  const kept = new Set(flatMap(matches, (match) => match.new).map(({ row }) => row));
  for (const { removed, added } of findPairs(hunk)) {
    if (became.has(removed) || kept.has(added)) continue;
    became.set(removed, added);
    kept.add(added);
  }
  return { became, kept };
}

/** Returns undefined when a line has gone into or out of a block that exists on both sides. */
function findPlacement({ old: [old], new: [current] }: Match, { became, kept }: Counterparts): Placement | undefined {
  if (old.indent !== current.indent && (old.indent === 0 || current.indent === 0) && isDirective(old)) return undefined;
  const parent = old.parent?.row;
  if (parent && parent === current.parent?.row && (became.get(parent) ?? parent) === parent) return 'same';
  const [before, after] = [withAncestors(old.parent), withAncestors(current.parent)];
  // A line that git calls unchanged is itself on the other side, unless that side's line matches another.
  const findNewRow = ({ row, isChanged }: Line): Row | undefined =>
    became.get(row) ?? (isChanged || kept.has(row) ? undefined : row);
  const wasThere = ({ row, isChanged }: Line): boolean => kept.has(row) || (!isChanged && !became.has(row));
  const stillThere = before.flatMap((line) => findNewRow(line) ?? []);
  const alreadyThere = after.filter(wasThere);
  if (stillThere.length !== alreadyThere.length || stillThere.some((row, index) => row !== alreadyThere[index]?.row))
    return undefined;

  const [removed, added] = [before.filter((line) => !findNewRow(line)), after.filter((line) => !wasThere(line))];
  if (removed.length > 0 && added.length > 0) return undefined;
  // Blocks that open above the hunk are known only from the parser, or by the indentation of what they hold.
  if (removed.length + added.length === 0)
    return withAncestors(old.scope).length === withAncestors(current.scope).length ? 'same' : undefined;
  const [oldRoot, newRoot] = [before.at(-1) ?? old, after.at(-1) ?? current];
  if (old.source.language?.whitespace === 'indentation' && oldRoot.indent !== newRoot.indent) return undefined;
  const isMarkup = [...removed, ...added].every(({ code }) => code[0]?.text === '<' || code[0]?.text === '>');
  return isMarkup ? 'markup' : added.length > 0 ? 'wrapped' : 'unwrapped';
}
