// Small questions about lines and units that rules, guards and findings share.
import { diffArrays } from 'diff';
import { memoized, runsWhere, splitRuns } from '../common/collections.ts';
import type { Language } from '../languages/language.ts';
import type { CodeScope, Declaration, HunkSide, Line, LinePair, Unit } from './model.ts';

/** Beyond this, two lists of lines have too little in common to be worth aligning. */
const MAX_DIFFERENCES = 1500;

export function isChanged(line: Line): boolean {
  return line.isChanged;
}

export function isTrivial(line: Line): boolean {
  return line.isTrivial;
}

/** Counts the changed lines that are not blank, which is what a marker would save. */
export function countChangedLines(lines: readonly Line[]): number {
  return lines.filter((line) => line.isChanged && line.kind !== 'blank').length;
}

export function lineWords({ code }: Line): string[] {
  return code.filter(({ kind }) => kind === 'word').map(({ text }) => text);
}

/** Returns the unit that starts on this line, if one does. */
export function headedUnit(line: Line): Unit | undefined {
  return line.unit?.head === line ? line.unit : undefined;
}

/** A unit starts at its first decorator. */
export function firstLine(unit: Unit): Line {
  return (unit.decorators[0] ?? unit).head;
}

export function unitLines(unit: Unit): Line[] {
  return unit.head.hunkSide.lines.slice(firstLine(unit).index, unit.last + 1);
}

export function everyLine(unit: Unit, passes: (line: Line) => boolean): boolean {
  const { lines } = unit.head.hunkSide;
  for (let index = firstLine(unit).index; index <= unit.last; index++) if (!passes(lines[index] as Line)) return false;
  return true;
}

/** The unit is added or removed whole. Git may have paired a blank line or a bracket of it with a neighbour's. */
export function isWhollyChanged(unit: Unit): boolean {
  return (
    unit.complete &&
    unit.head.isChanged &&
    everyLine(unit, (line) => line.isChanged || line.isTrivial || line.row.text.trim() === 'end')
  );
}

/** Lists units from the outside in, without what is nested in those that `stopsSearch`. */
export function listUnits(units: readonly Unit[], stopsSearch?: (unit: Unit) => boolean, found: Unit[] = []): Unit[] {
  for (const unit of units) {
    found.push(unit);
    if (unit.children.length > 0 && !stopsSearch?.(unit)) listUnits(unit.children, stopsSearch, found);
  }
  return found;
}

/** Returns the outermost units that match. */
export function findUnits(units: readonly Unit[], matches: (unit: Unit) => boolean, found: Unit[] = []): Unit[] {
  for (const unit of units) {
    if (matches(unit)) found.push(unit);
    else findUnits(unit.children, matches, found);
  }
  return found;
}

/** Returns a unit, scope or line and all that it is nested in, innermost first. */
export function withAncestors<T extends { readonly parent: T | undefined }>(innermost: T | undefined): T[] {
  const all: T[] = [];
  for (let each = innermost; each; each = each.parent) all.push(each);
  return all;
}

/** Returns the unit itself, unless it is an argument or a link in a chain of calls. */
export function enclosingStatement(unit: Unit): Unit {
  return unit.parent && unit.continuesParent ? enclosingStatement(unit.parent) : unit;
}

/** Among lines of one hunk, finds each run of neighbouring statements that has no other changed line. */
export function findWholeStatements(lines: readonly Line[]): Line[][] {
  const own = new Set(lines);
  const isOwn = (line: Line): boolean => own.has(line) || !line.isChanged || line.kind === 'blank';
  const whole: Line[] = [];
  let end = -1;
  for (const line of lines) {
    const unit = line.index > end ? (headedUnit(line)?.decorates ?? headedUnit(line)) : undefined;
    if (unit && enclosingStatement(unit) === unit && everyLine(unit, isOwn)) end = unit.last;
    if (line.index <= end) whole.push(line);
  }
  const adjoin = (previous: Line, next: Line): boolean =>
    next.hunkSide.lines.slice(previous.index + 1, next.index).every((line) => line.isTrivial && isOwn(line));
  return splitRuns(whole, adjoin).map((run) =>
    run[0].hunkSide.lines.slice(run[0].index, (run.at(-1) as Line).index + 1),
  );
}

export function commentRuns({ lines }: HunkSide): [Line, ...Line[]][] {
  return runsWhere(lines, ({ kind }) => kind === 'comment');
}

export function commentsAbove(unit: Unit): Line[] {
  const { lines } = unit.head.hunkSide;
  const end = firstLine(unit).index;
  let start = end;
  while (start > 0 && lines[start - 1]?.kind === 'comment' && lines[start - 1]?.startsIn !== 'docstring') start--;
  return lines.slice(start, end);
}

/** Returns a unit's lines, with the comments above it that come or go with it. */
export function linesWithComments(unit: Unit): Line[] {
  return [...commentsAbove(unit).filter(isChanged), ...unitLines(unit)];
}

/** The answer is also yes for a patch that does not show what is around the unit. */
export function mayBeInFunction({ head, parent }: Unit): boolean {
  const { parsed, language } = head.source;
  if (parsed) return withAncestors(head.scope).some(({ kind, header }) => kind !== 'type' && header.end < head.number);
  const outer = withAncestors(parent);
  if (outer.some((each) => each.declares?.kind !== 'type')) return true;
  return (outer.at(-1)?.head ?? head).indent > 0 && !language?.declares.type?.test(head.hunkSide.hunk.heading);
}

/** Returns the qualified name of the function or type around a line. */
export function symbolName(line: Line): string | undefined {
  if (line.source.parsed) return line.scope && (qualifiedName(line.scope) || undefined);
  const units = withAncestors(line.unit);
  const names = units.flatMap(({ declares }) => (declares && declares.kind !== 'value' ? declares.name : []));
  if (names.length > 0) return names.reverse().join('.') || undefined;
  const isNested = (units.at(-1)?.head ?? line).indent > 0;
  return isNested ? matchDeclaration(line.source.language, line.hunkSide.hunk.heading)?.name : undefined;
}

const qualifiedName = memoized((scope: CodeScope): string =>
  withAncestors(scope)
    .flatMap(({ name }) => name ?? [])
    .reverse()
    .join('.'),
);

/** Returns "charge" for a unit that declares `Order.charge`, and "" for one that declares nothing. */
export function shortName({ declares }: Unit): string {
  return declares?.name.slice(declares.name.lastIndexOf('.') + 1) ?? '';
}

/** Returns the name of a type's field or method, unless it is private. */
export function memberName({ head, declares, decorates }: Unit): string | undefined {
  if (head.kind !== 'code' || decorates || /^\s*(?:private|protected|internal)\b/.test(head.row.text)) return undefined;
  const end = head.code.findIndex(({ text }) => /^[(:=;,{?]$/.test(text));
  const words = head.code.slice(0, end < 0 ? undefined : end).filter(({ kind }) => kind === 'word');
  const name = declares?.name ?? words.at(head.source.language?.fieldNameComesFirst ? 0 : -1)?.text;
  return name && !/^(?:_(?!_\w+__$)|#)/.test(name) ? name : undefined;
}

/** Reads a declaration from the text of its first line, with no parser. */
export function matchDeclaration(language: Language | undefined, text: string): Declaration | undefined {
  const start = text.trim().slice(0, 300);
  for (const kind of ['type', 'function', 'value'] as const) {
    const name = language?.declares[kind]?.exec(start)?.find((group, index) => index > 0 && group !== undefined);
    if (name !== undefined) return { kind, name };
  }
  return undefined;
}

export function startsImport({ source, row }: Line): boolean {
  return !!source.language?.imports?.start.test(row.text.trim());
}

/** Finds the longest in-order matching of lines with equal keys. */
export function alignLines(before: readonly Line[], after: readonly Line[], keyOf: (line: Line) => string): LinePair[] {
  const [oldKeys, newKeys] = [before.map(keyOf), after.map(keyOf)];
  const left = sharedPositions(oldKeys, newKeys);
  if (left.length === 0) return [];
  const right = sharedPositions(newKeys, oldKeys);
  const parts = diffArrays(
    left.map((index) => oldKeys[index]),
    right.map((index) => newKeys[index]),
    { maxEditLength: MAX_DIFFERENCES },
  );
  const pairs: LinePair[] = [];
  let [i, j] = [0, 0];
  for (const { count, added, removed } of parts ?? []) {
    for (let step = 0; step < count && !added && !removed; step++)
      pairs.push([before[left[i + step] as number] as Line, after[right[j + step] as number] as Line]);
    if (!added) i += count;
    if (!removed) j += count;
  }
  return pairs;
}

function sharedPositions(keys: readonly string[], others: readonly string[]): number[] {
  const known = new Set(others);
  return [...keys.keys()].filter((index) => known.has(keys[index] as string));
}
