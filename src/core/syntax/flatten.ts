// Turns a file's syntax, and what finders made of it, into flat JSON data and back. The data names rows by their offset in
// the file's own section, so it can cross threads, be cached, and be laid over the same section in any other diff.
import { rowSide, SIDES, type DiffFile, type Side, type Sources } from '../diff/model.ts';
import type { Unparsed } from '../reading/folds.ts';
import {
  FileSyntax,
  Line,
  Unit,
  type CodeScope,
  type Declaration,
  type Finder,
  type Import,
  type SourceFile,
} from './model.ts';
import { headedUnit } from './queries.ts';
import { sideLanguage } from './read-syntax.ts';
import { REGION_KINDS, type Region } from './tokens.ts';

export interface FileAnalysis extends Readonly<Record<Side, FlatSide>> {
  readonly unparsed: Unparsed | undefined;
  /** The result of each finder. */
  readonly results: unknown;
}

interface FlatSide {
  readonly hasLanguage: boolean;
  readonly parsed: boolean;
  /** The facts about each line in turn, with those about a unit after its first line's. */
  readonly numbers: readonly number[];
  /** Five numbers for each string or comment, in a list for each hunk. */
  readonly regions: readonly (readonly number[])[];
  /** Outer ones come first. A scope's number is its index plus one. */
  readonly scopes: readonly FlatScope[];
  readonly declarations: readonly Declaration[];
  readonly imports: unknown;
}

type FlatScope = readonly [
  CodeScope['kind'],
  name: string | null,
  start: number,
  headerEnd: number,
  end: number,
  parent: number,
];

const LINE_KINDS = ['blank', 'comment', 'code'] as const;
const OPEN_REGIONS = [undefined, ...REGION_KINDS];

export function flatten(syntax: FileSyntax, finders: readonly Finder<unknown>[]): FileAnalysis {
  const results = finders.map((finder) => syntax.found(finder));
  const start = syntax.file.span?.start ?? 0;
  const [old, current] = [flattenSide(syntax.old, start), flattenSide(syntax.new, start)];
  return { old, new: current, unparsed: syntax.unparsed, results: toReferences(results, start) };
}

export function unflatten(
  analysis: FileAnalysis,
  finders: readonly Finder<unknown>[],
  file: DiffFile,
  sources: Sources,
): FileSyntax {
  const syntax = new FileSyntax(file, sources);
  syntax.unparsed = analysis.unparsed;
  for (const side of SIDES) unflattenSide(analysis[side], syntax, side);
  const results = fromReferences(analysis.results, syntax) as unknown[];
  finders.forEach((finder, index) => syntax.results.set(finder, results[index]));
  return syntax;
}

function flattenSide({ lines, hunks, language, parsed, imports }: SourceFile, start: number): FlatSide {
  const numbers: number[] = [];
  const scopes: FlatScope[] = [];
  const declarations: Declaration[] = [];
  const scopeNumbers = new Map<CodeScope, number>();
  const numberScope = (scope: CodeScope | undefined): number => {
    if (!scope) return 0;
    if (!scopeNumbers.has(scope)) {
      const { kind, name = null, start, header, end, parent } = scope;
      scopeNumbers.set(scope, scopes.push([kind, name, start, header.end, end, numberScope(parent)]));
    }
    return scopeNumbers.get(scope) ?? 0;
  };
  for (const line of lines) {
    const { index } = line;
    const flags =
      Number(line.sure) |
      (Number(line.isTrivial) << 1) |
      (Number(line.hasComment) << 2) |
      (Number(line.isLikeCounterpart) << 3) |
      (LINE_KINDS.indexOf(line.kind) << 4) |
      (OPEN_REGIONS.indexOf(line.startsIn) << 6) |
      (OPEN_REGIONS.indexOf(line.endsIn) << 8) |
      (numberScope(line.scope) << 10);
    const toCounterpart = line.counterpart ? line.counterpart.row.line - line.row.line : 0;
    numbers.push(flags, line.indent, line.hash, toCounterpart, line.unit ? index - line.unit.head.index : -1);

    const unit = headedUnit(line);
    if (!unit) continue;
    if (unit.declares) declarations.push(unit.declares);
    const unitFlags =
      Number(unit.complete) |
      (Number(unit.isTest) << 1) |
      (Number(unit.continuesParent) << 2) |
      (Number(unit.isEntry) << 3) |
      (Number(!!unit.declares) << 4) |
      (unit.decorators.length << 5);
    numbers.push(unitFlags, line.parent ? index - line.parent.index : 0, unit.last - index);
  }
  return {
    hasLanguage: !!language,
    parsed,
    numbers,
    regions: hunks.map((hunkSide) => flattenRegions(hunkSide.regions())),
    scopes,
    declarations,
    imports: toReferences(imports, start),
  };
}

function unflattenSide(flat: FlatSide, syntax: FileSyntax, side: Side): void {
  const source = syntax[side];
  source.language = flat.hasLanguage ? sideLanguage(syntax.file, side) : undefined;
  source.parsed = flat.parsed;
  for (const hunk of syntax.file.hunks.filter(({ rows }) => rows.some((row) => rowSide(row) === side))) {
    const numbers = flat.regions[source.hunks.length] ?? [];
    let regions: Region[] | undefined;
    source.addHunk(hunk, () => (regions ??= unflattenRegions(numbers)));
  }

  const scopes: (CodeScope | undefined)[] = [undefined];
  for (const [kind, name, start, headerEnd, end, parent] of flat.scopes)
    scopes.push({
      start,
      end,
      kind,
      name: name ?? undefined,
      header: { start, end: headerEnd },
      parent: scopes[parent],
    });
  let [at, declarationIndex] = [0, 0];
  const next = (): number => flat.numbers[at++] as number;
  for (const line of source.lines) {
    const { lines } = line.hunkSide;
    const flags = next();
    line.sure = !!(flags & 1);
    line.isTrivial = !!(flags & 2);
    line.hasComment = !!(flags & 4);
    line.isLikeCounterpart = !!(flags & 8);
    line.kind = LINE_KINDS[(flags >> 4) & 3] as Line['kind'];
    line.startsIn = OPEN_REGIONS[(flags >> 6) & 3];
    line.endsIn = OPEN_REGIONS[(flags >> 8) & 3];
    line.scope = scopes[flags >> 10];
    line.indent = next();
    line.hash = next();
    // Removed rows come first and the old side is restored first, so a pair is linked from its added line.
    const toCounterpart = next();
    if (side === 'new' && toCounterpart !== 0) {
      line.counterpart = syntax.old.lineAt({ line: line.row.line + toCounterpart });
      if (line.counterpart) line.counterpart.counterpart = line;
    }

    const fromHead = next();
    if (fromHead > 0) lines[line.index - fromHead]?.unit?.addLine(line);
    if (fromHead !== 0) continue;
    const unitFlags = next();
    const fromParent = next();
    line.parent = fromParent > 0 ? lines[line.index - fromParent] : undefined;
    const unit = new Unit(line);
    unit.last = line.index + next();
    unit.complete = !!(unitFlags & 1);
    unit.isTest = !!(unitFlags & 2);
    unit.continuesParent = !!(unitFlags & 4);
    unit.isEntry = !!(unitFlags & 8);
    if (unitFlags & 16) unit.declares = flat.declarations[declarationIndex++];
    if (unitFlags >> 5) unit.takeDecorators(unitFlags >> 5);
  }
  source.imports = fromReferences(flat.imports, syntax) as Import[];
}

function flattenRegions(regions: readonly Region[]): number[] {
  const numbers: number[] = [];
  for (const { kind, startLine, startColumn, endLine, endColumn } of regions)
    numbers.push(REGION_KINDS.indexOf(kind), startLine, startColumn, endLine, endColumn);
  return numbers;
}

function unflattenRegions(numbers: readonly number[]): Region[] {
  return Array.from({ length: numbers.length / 5 }, (_, index) => {
    const [kind = 0, startLine = 0, startColumn = 0, endLine = 0, endColumn = 0] = numbers.slice(
      index * 5,
      index * 5 + 5,
    );
    return { kind: REGION_KINDS[kind] ?? 'string', startLine, startColumn, endLine, endColumn };
  });
}

/** Stands for a line, or for the unit that starts on it. */
interface Reference {
  /** The row's offset in the file's section, negated on the old side. */
  readonly lineAt: number;
  readonly isUnit: boolean;
}

function toReferences(value: unknown, start: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Line || value instanceof Unit) {
    const { row, source } = value instanceof Unit ? value.head : value;
    const lineAt = source.side === 'old' ? start - row.line : row.line - start;
    return { lineAt, isUnit: value instanceof Unit } satisfies Reference;
  }
  if (Array.isArray(value)) return isPlainList(value) ? value : value.map((each) => toReferences(each, start));
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) copy[key] = toReferences(copy[key], start);
  return copy;
}

/** Replaces them in place, because the data has just been decoded and nothing else holds it. */
function fromReferences(value: unknown, syntax: FileSyntax): unknown {
  if (typeof value !== 'object' || value === null || (Array.isArray(value) && isPlainList(value))) return value;
  if ('lineAt' in value) {
    const { lineAt, isUnit } = value as Reference;
    const line = syntax[lineAt < 0 ? 'old' : 'new'].lineAt({ line: (syntax.file.span?.start ?? 0) + Math.abs(lineAt) });
    return isUnit ? line?.unit : line;
  }
  const parts = value as Record<string | number, unknown>;
  if (Array.isArray(value)) for (let at = 0; at < value.length; at++) parts[at] = fromReferences(parts[at], syntax);
  else for (const key in parts) parts[key] = fromReferences(parts[key], syntax);
  return value;
}

/** Most of what finders return is lists of words, which need no walking. */
function isPlainList(list: readonly unknown[]): boolean {
  return list.every((each) => typeof each === 'string');
}
