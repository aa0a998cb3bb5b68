// Lines whose tokens and place in the structure are the same. Only a parser can tell code from the inside of a string.
import { flatMap, splitRuns, sumBy } from '../../../common/collections.ts';
import { isChange, SIDES, type Hunk, type Row } from '../../../diff/model.ts';
import { findPairs } from '../../../diff/pairs.ts';
import { MIN_FOLDED_LINES } from '../../../plan/plan.ts';
import type { Line, Syntax } from '../../../syntax/model.ts';
import { isChanged, isTrivial, scopesAround } from '../../../syntax/queries.ts';
import { isDirective } from '../../../syntax/signals.ts';
import { wholeStatementsIn } from '../../../syntax/statements.ts';
import { diffLines, sizeOf, type Draft, type RuleInput } from '../rule.ts';
import { matchesIn, type Match } from './match.ts';

/** Under the same lines as before, under other tags alone, or under another condition, loop or `try`. */
type Placement = 'same' | 'markup' | 'wrapped' | 'unwrapped';

interface Placed extends Match {
  readonly placement: Placement;
}

const DETAILS: Readonly<Record<Placement, string>> = {
  same: 'only the layout changes',
  markup: 'the same markup, only indented differently',
  wrapped: 'the same lines are shown below, under their new header',
  unwrapped: 'the same lines are shown below, without their header',
};

export function formatting({ diff, syntax }: RuleInput, draft: Draft): void {
  for (const hunk of diff.files.flatMap((file) => file.hunks)) {
    const isParsed = SIDES.every((side) =>
      hunk.rows.some((row) => isChange(row) && syntax.of(row, side)?.passage.parsed),
    );
    if (!isParsed || !draft.hasFree(hunk.rows)) continue;
    const byGit = place(hunk, matchesIn(hunk, syntax, true), draft).filter((match) => linesIn(match).every(isChanged));
    // In a block that was indented, git pairs lines with others that happen to look the same.
    const mayGain = hunk.rows.filter(isChange).length - size(byGit) >= MIN_FOLDED_LINES;
    const byContent = mayGain ? place(hunk, matchesIn(hunk, syntax, false), draft) : [];
    const best = size(byContent) > size(byGit) && !disguisesLine(hunk, byContent, syntax) ? byContent : byGit;
    for (const run of splitRuns(best, (previous, next) => previous.placement === next.placement)) foldRun(run, draft);
  }
}

function foldRun(run: readonly [Placed, ...Placed[]], draft: Draft): void {
  const { placement } = run[0];
  if (placement === 'same' || placement === 'markup') {
    for (const lines of run.map(linesIn))
      draft.fold(lines, { detail: lineEndsIn(lines) ?? DETAILS[placement], repeats: true });
    return;
  }
  // Which statements a header governs is the change, so they are shown once, as they now stand.
  const [old, current] = [flatMap(run, (match) => match.old), flatMap(run, (match) => match.new)];
  const pieces = wholeStatementsIn(old).filter((lines) => sizeOf(lines) >= MIN_FOLDED_LINES);
  for (const [index, lines] of pieces.entries())
    draft.fold(lines, { detail: DETAILS[placement], repeats: true, examples: index === 0 ? diffLines(current) : [] });
  if (pieces.length > 0) draft.keepLines([...old, ...current]);
}

function linesIn(match: Match): Line[] {
  return [...match.old, ...match.new];
}

function size(matches: readonly Match[]): number {
  return sumBy(matches, (match) => sizeOf(linesIn(match)));
}

/** No view can show this change by its looks, so it is said. */
function lineEndsIn(lines: readonly Line[]): string | undefined {
  const [before, after] = SIDES.map((side) =>
    lines.some(({ row, passage }) => passage.side === side && row.text.endsWith('\r')),
  );
  return before === after ? undefined : `line ends become ${after ? 'CRLF' : 'LF'}`;
}

function place(hunk: Hunk, matches: readonly Match[], draft: Draft): Placed[] {
  // Git's own pairs of unchanged lines fold nothing.
  if (!matches.some((match) => linesIn(match).some(isChanged))) return [];
  const counterparts = counterpartsIn(hunk, matches);
  return matches.flatMap((match) => {
    const isFoldable = linesIn(match).every((line) => (draft.isFree(line) || !isChanged(line)) && line.sure);
    const placement = isFoldable ? placementOf(match, counterparts) : undefined;
    return placement ? { ...match, placement } : [];
  });
}

/** A line that git calls unchanged would hide a change, if only one of its sides were the same as some other line. */
function disguisesLine({ rows }: Hunk, matches: readonly Match[], syntax: Syntax): boolean {
  const accounted = new Set(flatMap(matches, linesIn));
  return rows.some((row) => {
    const sides = isChange(row) ? [] : SIDES.flatMap((side) => syntax.of(row, side) ?? []);
    return sides.filter((line) => !accounted.has(line) && !isTrivial(line) && !closesTag(line)).length === 1;
  });
}

function closesTag({ row }: Line): boolean {
  return /^\s*(?:<\/[\w.]*|\/)>\s*$/.test(row.text);
}

/** What each old row became, and the new rows that something became. */
function counterpartsIn(hunk: Hunk, matches: readonly Match[]): { forward: Map<Row, Row>; kept: Set<Row> } {
  const forward = new Map<Row, Row>();
  for (const match of matches) for (const { row } of match.old) forward.set(row, match.new[0].row);
  const kept = new Set(flatMap(matches, (match) => match.new).map(({ row }) => row));
  for (const { removed, added } of findPairs(hunk)) {
    if (forward.has(removed) || kept.has(added)) continue;
    forward.set(removed, added);
    kept.add(added);
  }
  return { forward, kept };
}

function parentsOf(line: Line): Line[] {
  const parents: Line[] = [];
  for (let each = line.parent; each; each = each.parent) parents.push(each);
  return parents;
}

/** Undefined when a line has gone into or out of a block that exists on both sides. */
function placementOf(match: Match, { forward, kept }: ReturnType<typeof counterpartsIn>): Placement | undefined {
  const old = match.old[0];
  const current = match.new[0];
  if (old.indent !== current.indent && (old.indent === 0 || current.indent === 0) && isDirective(old)) return undefined;
  const sharesParent =
    !!old.parent &&
    old.parent.row === current.parent?.row &&
    (forward.get(old.parent.row) ?? old.parent.row) === old.parent.row;
  if (sharesParent) return 'same';
  const [before, after] = [parentsOf(old), parentsOf(current)];
  // A line that git calls unchanged is itself on the other side, unless that side's line matches another.
  const became = (line: Line): Row | undefined =>
    forward.get(line.row) ?? (isChanged(line) || kept.has(line.row) ? undefined : line.row);
  const wasThere = (line: Line): boolean => kept.has(line.row) || (!isChanged(line) && !forward.has(line.row));
  const stillThere = before.flatMap((line) => became(line) ?? []);
  const alreadyThere = after.filter(wasThere).map(({ row }) => row);
  if (stillThere.length !== alreadyThere.length || stillThere.some((row, index) => row !== alreadyThere[index]))
    return undefined;

  const [removed, added] = [before.length - stillThere.length, after.length - alreadyThere.length];
  if (removed > 0 && added > 0) return undefined;
  // Blocks that open above the hunk are known only by the indentation of what they hold, or from the parser.
  const [oldRoot, newRoot] = [before.at(-1) ?? old, after.at(-1) ?? current];
  const depthOf = (line: Line): number => scopesAround(line).length;
  if (removed + added === 0) return depthOf(old) === depthOf(current) ? 'same' : undefined;
  if (old.passage.language?.whitespace === 'indentation' && oldRoot.indent !== newRoot.indent) return undefined;
  const wrappers = [...before.filter((line) => !became(line)), ...after.filter((line) => !wasThere(line))];
  const isMarkup = wrappers.every(({ code }) => code[0]?.text === '<' || code[0]?.text === '>');
  return isMarkup ? 'markup' : added > 0 ? 'wrapped' : 'unwrapped';
}
