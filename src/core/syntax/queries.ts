// Small questions about lines and units that rules and guards share.
import { memoized, partitionPoint, runsWhere } from '../common/collections.ts';
import { isChange, type Span } from '../diff/model.ts';
import type { HunkSide, Line, Scope, SourceFile, Unit } from './model.ts';
import { perWording } from './wording.ts';

export function numberOf({ row, passage }: Line): number {
  return row[passage.side];
}

/** Empty where the whole file is not known. */
export const textLinesOf = memoized(({ text }: SourceFile): readonly string[] => text?.split('\n') ?? []);

export function isChanged({ row }: Line): boolean {
  return isChange(row);
}

/** Those of a file's lines that its passages hold. */
export function linesBetween(passages: readonly HunkSide[], { start, end }: Span): Line[] {
  const firstOf = ({ lines }: HunkSide): number => (lines[0] ? numberOf(lines[0]) : Infinity);
  const found: Line[] = [];
  let index = partitionPoint(passages, (passage) => firstOf(passage) + passage.lines.length <= start);
  for (let passage; (passage = passages[index]) && firstOf(passage) <= end; index++) {
    const first = firstOf(passage);
    for (const line of passage.lines.slice(Math.max(0, start - first), end - first + 1)) found.push(line);
  }
  return found;
}

/** The nearest above a line, among some of its passage's that are in order. */
export function lastAbove(lines: readonly Line[], line: Line): Line | undefined {
  return lines[partitionPoint(lines, ({ index }) => index < line.index) - 1];
}

/** A unit's lines, from its decorators on. */
export function linesOf(unit: Unit): Line[] {
  return unit.head.passage.lines.slice((unit.decorators[0] ?? unit).head.index, unit.last + 1);
}

export function everyLineOf({ head, decorators, last }: Unit, passes: (line: Line) => boolean): boolean {
  const { lines } = head.passage;
  for (let index = (decorators[0]?.head ?? head).index; index <= last; index++)
    if (!passes(lines[index] as Line)) return false;
  return true;
}

/** Nothing but brackets and separators. */
export function isTrivial(line: Line): boolean {
  return line.wording.isTrivial;
}

/** Added or removed as a whole. Git may have paired a blank line or a bracket of it with a neighbour's. */
export function isWhollyChanged(unit: Unit): boolean {
  return (
    unit.complete &&
    isChanged(unit.head) &&
    everyLineOf(unit, (line) => isChanged(line) || isTrivial(line) || line.row.text.trim() === 'end')
  );
}

/** Visits units from the outside in. It goes into a unit unless `visit` returns true. */
export function visitUnits(units: readonly Unit[], visit: (unit: Unit) => boolean | void): void {
  const waiting = units.toReversed();
  for (let unit; (unit = waiting.pop());) {
    if (visit(unit)) continue;
    for (let index = unit.children.length - 1; index >= 0; index--) waiting.push(unit.children[index] as Unit);
  }
}

/** The unit and those around it, innermost first. */
export function unitsAround(unit: Unit | undefined): Unit[] {
  const units: Unit[] = [];
  for (let each = unit; each; each = each.parent) units.push(each);
  return units;
}

export function scopesAround({ scope }: Pick<Line, 'scope'>): Scope[] {
  const scopes: Scope[] = [];
  for (let each = scope; each; each = each.parent) scopes.push(each);
  return scopes;
}

export function commentRunsIn({ lines }: HunkSide): [Line, ...Line[]][] {
  return runsWhere(lines, ({ kind }) => kind === 'comment');
}

/** The comments right above a unit. */
export function commentsAbove(unit: Unit): Line[] {
  const { lines } = unit.head.passage;
  const end = (unit.decorators[0] ?? unit).head.index;
  let start = end;
  while (lines[start - 1]?.kind === 'comment' && lines[start - 1]?.startsIn !== 'docstring') start--;
  return lines.slice(start, end);
}

/** A unit's lines, with the comments above it that come or go with it. */
export function withComments(unit: Unit): Line[] {
  return [...commentsAbove(unit).filter(isChanged), ...linesOf(unit)];
}

/** Whether a unit could be inside a function. A patch that does not show what is around it gets a yes. */
export function mayBeInFunction(unit: Unit): boolean {
  const { head } = unit;
  if (head.passage.parsed) {
    return scopesAround(head).some((scope) => scope.kind !== 'type' && scope.header.end < numberOf(head));
  }
  const outer = unitsAround(unit.parent);
  if (outer.some((each) => each.declares?.kind !== 'type')) return true;
  const { hunk, language } = head.passage;
  return (outer.at(-1) ?? unit).head.indent > 0 && !language?.declares.type?.test(hunk.heading);
}

/** The old side of a copied file is its source, from which nothing is removed. */
export function isCopySource({ side, file }: HunkSide): boolean {
  return side === 'old' && file.status === 'copied';
}

/** The qualified name of the function or type around a line. */
export function symbolOf(line: Line): string | undefined {
  if (line.passage.parsed) return line.scope && (qualifiedName(line.scope) || undefined);
  const names = unitsAround(line.unit).flatMap(({ declares }) =>
    declares && declares.kind !== 'value' ? declares.name : [],
  );
  if (names.length > 0) return names.reverse().join('.') || undefined;
  const isNested = (unitsAround(line.unit).at(-1)?.head ?? line).indent > 0;
  return isNested ? declaredBy(line.passage, line.passage.hunk.heading)?.name : undefined;
}

const qualifiedName = memoized((scope: Scope): string =>
  scopesAround({ scope })
    .flatMap(({ name }) => name ?? [])
    .reverse()
    .join('.'),
);

export function declaredBy({ language }: Pick<HunkSide, 'language'>, text: string): Unit['declares'] {
  const start = text.trim().slice(0, 300);
  for (const kind of ['type', 'function', 'value'] as const) {
    const name = language?.declares[kind]
      ?.exec(start)
      ?.slice(1)
      .find((group) => group !== undefined);
    if (name !== undefined) return { kind, name };
  }
  return undefined;
}

/** Equal for two lines that differ only in whitespace that has no meaning. Indentation is not part of it. */
export const keyOf = perWording(computeKey);

function computeKey(line: Line): string {
  const { language } = line.passage;
  const { text } = line.row;
  if (!language) return text.replace(/^[ \t]+/, '');
  // The line end is part of a string that runs over it, and a backslash continues a line only as its last character.
  const end = line.endsIn === 'string' ? '\n' : (/\\[ \t\r]+$/.exec(text)?.[0] ?? '');
  const keepsSpaces = spacesMatter(line);
  const words = line.tokens.map((token, index) =>
    keepsSpaces && index > 0 && /[ \t]/.test(text[token.at - 1] ?? '') ? ` ${token.text}` : token.text,
  );
  return words.join('\0') + end;
}

/** In a shell, a macro or markup, `a b` differs from `ab`. */
export function spacesMatter({ passage, code, row }: Line): boolean {
  return (
    passage.language?.whitespace === 'spaces' || code[0]?.text === '#' || (!passage.parsed && /<\/|\/>/.test(row.text))
  );
}
