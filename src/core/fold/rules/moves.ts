// Folds code that moved. Where that provably changes nothing, both ends fold. Otherwise it is shown once, at its new place.
import { groupBy, memoized, partitionPoint } from '../../common/collections.ts';
import { findEnclosingLines } from '../../diff/enclosing.ts';
import type { Hunk } from '../../diff/model.ts';
import { folderName } from '../../languages/paths.ts';
import { NAMES_ITS_FILE, SECTION } from '../../languages/spelling.ts';
import { MIN_FOLDED_LINES } from '../../plan/plan.ts';
import type { Line, LinePair, SourceFile, Unit } from '../../syntax/model.ts';
import {
  countChangedLines,
  findWholeStatements,
  linesWithComments,
  matchDeclaration,
  shortName,
  symbolName,
  unitLines,
  withAncestors,
} from '../../syntax/queries.ts';
import { isInTest } from '../../syntax/signals.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import { Meanings } from '../imports/meaning.ts';
import type { MovedDeclaration } from '../moves.ts';
import { describeLineFrom, type Draft } from './draft.ts';

const MIN_LINES_IN_PLACE = 6;

export function foldMoves({ files, moves, imports }: AnalyzedDiff, draft: Draft): void {
  const meanings = new Meanings(files);
  const imported = new Set(
    imports.flatMap(({ side, bindings }) => (side === 'new' ? bindings : [])).map(({ name }) => name),
  );
  const byRoute = groupBy(
    moves.declarations,
    ({ from, to }) => `${from.head.source.file.path}\n${to.head.source.path}`,
  );
  for (const together of byRoute.values()) {
    const brought = new Set(together.flatMap(({ to }) => (to.head.indent === 0 && to.declares?.name) || []));
    for (const move of together) {
      const { from, to, pairs } = move;
      const isProved =
        isUnedited(move) && !placeMatters(move, imported) && meanings.agree(unitLines(from), to.head.source, brought);
      if (!isProved || !foldBothEnds(move, draft)) foldOldEnd(pairs, [from.head, to.head], meanings, draft);
    }
  }
  for (const run of moves.runs) if (run[0]) foldOldEnd(run, run[0], meanings, draft);
}

function isUnedited({ from, to, pairs }: MovedDeclaration): boolean {
  const paired = new Set(pairs.flat());
  return [from, to].flatMap(linesWithComments).every((line) => line.kind === 'blank' || paired.has(line));
}

function foldBothEnds({ from, to }: MovedDeclaration, draft: Draft): boolean {
  const foldEnd = (end: Unit, verb: string, other: Line): boolean => {
    const detail = `${end.declares?.name} ${verb} ${describeLineFrom(end.head, other)}`;
    return draft.fold({ lines: linesWithComments(end), detail, repeats: true, link: other });
  };
  const areFree = [from, to].flatMap(linesWithComments).every(draft.isFreeOrUnchanged);
  return areFree && foldEnd(from, 'to', to.head) && foldEnd(to, 'from', from.head);
}

/** Folds the old end's statements that live on. Leaving a place can be the change, so that hunk stays unread. */
function foldOldEnd(all: readonly LinePair[], [from, to]: LinePair, meanings: Meanings, draft: Draft): void {
  const pairs = new Map(all.filter((pair) => pair.every(draft.isFreeOrUnchanged)));
  // Where code is rewritten in place, the rest is read against the few lines that it kept.
  const staysPut = isRewrittenInPlace(from, to);
  const minLines = staysPut ? MIN_LINES_IN_PLACE : MIN_FOLDED_LINES;
  const pieces = findWholeStatements([...pairs.keys()]).filter((lines) => countChangedLines(lines) >= minLines);
  if (pieces.length === 0) return;
  for (const lines of pieces) {
    const examples = lines.flatMap((line) => pairs.get(line) ?? []);
    const first = lines[0] as Line;
    const there = examples[0] ?? to;
    const isWhole = first.unit?.parent === from.unit?.parent && pieces.length === 1;
    const name = isWhole ? from.unit?.declares?.name : undefined;
    const what = name ? `${name}, shown` : 'the same lines are shown';
    const owner = symbolName(there);
    const namesOwner = !name && owner && !owner.includes('(') && owner !== symbolName(first);
    const detail = `${what} at ${describeLineFrom(first, there)}${namesOwner ? `, in ${owner}` : ''}`;
    draft.fold({ lines, detail, mechanical: false, repeats: true, examples, link: there });
  }
  draft.keepLines([...pairs].flat());
  if (!staysPut) draft.remark(to, 'example', `moved from ${describeLineFrom(to, from)}`, from);
  for (const [name, [[old, current]]] of groupBy(pairs, ([line]) => meanings.findClash(line, to.source))) {
    const isBrought = [...pairs.values()].some(({ unit }) => unit?.declares?.name === name);
    const owner = withAncestors(current.unit).find(({ declares }) => declares?.kind === 'function');
    const isParameter = owner?.own.some(({ code }) => code.some(({ text }) => text === name));
    if (!isBrought && !isParameter) draft.remark(current, 'odd', `${name} means something else in this file`, old);
  }
}

/** No unchanged code lies between the two lines. */
function isRewrittenInPlace(from: Line, to: Line): boolean {
  const { hunk } = from.hunkSide;
  if (hunk !== to.hunkSide.hunk) return false;
  const [start, end] = [Math.min(from.row.line, to.row.line), Math.max(from.row.line, to.row.line)];
  const unchanged = listUnchangedCode(hunk);
  return (unchanged[partitionPoint(unchanged, ({ line }) => line <= start)]?.line ?? end) >= end;
}

const listUnchangedCode = memoized(({ rows }: Hunk) =>
  rows.filter(({ kind, text }) => kind === 'context' && /\w/.test(text)),
);

/** Says whether a declaration's owner, order or file could decide what it does. `imported` are the names on new imports. */
function placeMatters({ from, to }: MovedDeclaration, imported: ReadonlySet<string>): boolean {
  const [before, after] = [from.head.source, to.head.source];
  const { language } = after;
  if (!before.parsed || !after.parsed || from.declares?.name !== to.declares?.name) return true;
  const name = shortName(to);
  if (to.declares?.kind === 'value' || name === 'init' || language?.declarationOrderMatters) return true;
  if (describeSurroundings(from.head) !== describeSurroundings(to.head)) return true;
  if (language?.runsInOrder) {
    if (to.decorators.length > 0 || isDeclaredTwice(name, before) || isDeclaredTwice(name, after)) return true;
    const [was, is] = [listStatementsAbove(from.head), listStatementsAbove(to.head)];
    // A framework finds an export by the file that it is in, so only an importer shows that it is still used.
    if (before.file === after.file ? was !== is : !imported.has(name) || is.includes(name)) return true;
  }
  if (before.file === after.file) return false;
  return (
    folderName(before.path) !== folderName(after.path) ||
    language?.platformSuffix?.exec(before.path)?.[0] !== language?.platformSuffix?.exec(after.path)?.[0] ||
    // A test's file decides whether it runs, and with what.
    [from.head, to.head].some(isInTest) ||
    // A member of another file's class has another owner, whatever that is called.
    to.head.indent > 0 ||
    unitLines(to).some(({ row, kind }) => kind === 'code' && NAMES_ITS_FILE.test(row.text))
  );
}

function describeSurroundings({ source, number }: Line): string {
  const above = listSections(source).filter(({ line }) => line < number);
  return [...findEnclosingLines(source.textLines, number), ...above.map(({ text }) => text)].join('\n');
}

const listSections = memoized(({ textLines }: SourceFile) =>
  textLines.flatMap((text, index) => (SECTION.test(text) ? { line: index + 1, text: text.trim() } : [])),
);

/** Lists what runs before a declaration at its own depth, which is everything but plain functions and imports. */
function listStatementsAbove({ row, number, source: { language, textLines } }: Line): string {
  const [margin] = /^\s*/.exec(row.text) ?? [''];
  const runs = (text: string): boolean =>
    text.startsWith(margin) &&
    /^(?!end\b)[\w$@([]/.test(text.slice(margin.length)) &&
    matchDeclaration(language, text)?.kind !== 'function' &&
    !language?.imports?.start.test(text);
  return textLines
    .slice(0, number - 1)
    .filter(runs)
    .join('\n');
}

/** Of two declarations with one name, the later wins. */
function isDeclaredTwice(name: string, { language, textLines }: SourceFile): boolean {
  const binds = (text: string): boolean =>
    matchDeclaration(language, text)?.name === name ||
    !!language?.imports?.start.test(text) ||
    text.trim().startsWith(`${name} =`);
  return textLines.filter((text) => text.includes(name) && binds(text)).length > 1;
}
