// Finds the functions, types and top-level values of one file that a change touches, and what it does to each.
import { flatMap, groupBy, memoized } from '../../common/collections.ts';
import { findEnclosingLines } from '../../diff/enclosing.ts';
import { fileRows, type Side } from '../../diff/model.ts';
import { OFF_IN_CODE } from '../../languages/directives.ts';
import { fileRole } from '../../languages/paths.ts';
import { lastName, type ChangedDeclaration } from '../../reading/facts.ts';
import type { Declaration, FileSyntax, Line, SourceFile } from '../../syntax/model.ts';
import { matchDeclaration, withAncestors } from '../../syntax/queries.ts';
import { isInTest } from '../../syntax/signals.ts';
import { compareSignatures, findWord, readSignature, type Signature } from '../../syntax/signature.ts';
import { MAX_TOKENIZED_LENGTH } from '../../syntax/tokens.ts';
import { compareMembers } from './members.ts';

export interface FoundDeclaration extends Omit<
  ChangedDeclaration,
  'file' | 'line' | 'extent' | 'size' | 'tests' | 'oldFile'
> {
  /** Its changed lines of code. The first is where a reader should go. */
  readonly lines: readonly Line[];
}

interface Owner extends Declaration {
  /** The file line on which it starts, and those of the types around it, where they are known. */
  readonly starts: readonly number[];
}

/** One side of a declaration. */
interface Half extends Owner {
  readonly source: SourceFile;
  readonly lines: readonly Line[];
  readonly nameLine: number | undefined;
  /** The line with its name, if that changed. */
  readonly head: Line | undefined;
}

const MAX_HEADER_LINES = 40;
/** Rust keeps its tests in a module beside the code. */
const TEST_MODULE = /^tests\./;
const PRIVATE = /\b(?:private|fileprivate|internal|defp|defmacrop)\b|(?<![\w$])(?:_(?!_\w+__$)|#)\w*$/;

export function findDeclarations(syntax: FileSyntax): FoundDeclaration[] {
  if (!['source', 'types', 'schema'].includes(fileRole(syntax.file.path))) return [];
  // The names in a minified bundle say nothing.
  if (syntax.new.changedLines.some(({ row }) => row.text.length > MAX_TOKENIZED_LENGTH)) return [];
  const [old, current] = [listHalves(syntax.old), listHalves(syntax.new)];
  const renamed = new Set<Half>();
  const found = [...current.values()].map((half): FoundDeclaration => {
    const before = old.get(half.name);
    if (!half.head || before) return compareHalves(before, half, syntax);
    const namesake = [...old.values()].find((each) => each.head && each.head === half.head?.counterpart);
    if (!namesake || current.has(namesake.name) || !isRenamed(namesake, half)) return describe(half, 'added');
    renamed.add(namesake);
    return { ...compareHalves(namesake, half, syntax), change: 'renamed', oldName: namesake.name };
  });
  const rest = [...old.values()].filter((half) => !current.has(half.name) && !renamed.has(half));
  const exports = syntax.new.changedLines.filter(({ row }) => /^export (?:const )?\{/.test(row.text));
  const describeRemoved = (half: Half): FoundDeclaration => {
    const isStillExported = exports.some(({ row }) => findWord(row.text, half.name) >= 0);
    return { ...describe(half, 'removed'), ...(isStillExported && { isPublic: false }) };
  };
  return [
    ...found,
    ...rest.map((half) => (half.head ? describeRemoved(half) : compareHalves(half, undefined, syntax))),
  ];
}

function listHalves(source: SourceFile): Map<string, Half> {
  const imports = new Set(flatMap(source.imports, ({ lines }) => lines));
  const code = source.language && !source.isCopySource ? source.changedLines : [];
  const owned = code.flatMap((line) => {
    const isCode =
      line.kind === 'code' && !imports.has(line) && !(line.unit?.decorates && OFF_IN_CODE.test(line.codeText));
    const owner = isCode && !isInTest(line) && findOwner(line.unit?.decorates?.head ?? line);
    return owner && !TEST_MODULE.test(owner.name) ? { line, owner } : [];
  });
  const halves = [...groupBy(owned, ({ owner }) => owner.name)].map(([name, all]): [string, Half] => {
    const { owner } = all.find((each) => each.owner.kind === 'function') ?? all[0];
    const nameLine = findNameLine(source, owner.starts.at(-1), name);
    const [head] = nameLine === undefined ? [] : source.linesBetween({ start: nameLine, end: nameLine });
    return [
      name,
      { ...owner, source, nameLine, lines: all.map(({ line }) => line), head: head?.isChanged ? head : undefined },
    ];
  });
  return new Map(halves);
}

/** A line belongs to the outermost function around it, or else to the innermost type, or else to a top-level value. */
function findOwner(line: Line): Owner | undefined {
  const { parsed, language } = line.source;
  const units = withAncestors(line.unit).reverse();
  const all = parsed
    ? withAncestors(line.scope)
        .reverse()
        .flatMap(({ kind, name, start }) => (kind !== 'control' && name ? { kind, name, start } : []))
    : units.flatMap(({ declares, head }) => (declares?.name ? { ...declares, start: head.number } : []));
  const chain = all.slice(0, all.findIndex(({ kind }) => kind !== 'type') + 1 || undefined);
  const last = chain.at(-1);
  if (last)
    return { kind: last.kind, name: chain.map(({ name }) => name).join('.'), starts: chain.map(({ start }) => start) };
  const top = units[0]?.head.indent === 0 ? units[0].head : undefined;
  const text =
    top?.row.text ??
    (parsed ? findEnclosingLines(line.source.textLines, line.number).at(-1) : line.hunkSide.hunk.heading);
  const declared = matchDeclaration(language, text ?? '');
  if (!declared || (parsed && declared.kind !== 'value')) return undefined;
  // Each line of a group such as Go's `const (` declares a value of its own.
  const member = declared.name === '' && line.unit?.head === line && line.indent > 0 ? line.code[0] : undefined;
  if (member?.kind === 'word') return { kind: 'value', name: member.text, starts: [line.number] };
  // A value such as `memo(() => …)` wraps a function.
  const wrapsFunction = withAncestors(line.scope).some(({ kind }) => kind === 'function');
  const kind = /^(?:\w+ )*type\b/.test(text ?? '') ? 'type' : wrapsFunction ? 'function' : declared.kind;
  return declared.name === '' ? undefined : { kind, name: declared.name, starts: top ? [top.number] : [] };
}

/** A patch has only the lines of its hunks. */
const listTexts = memoized(({ textLines, lines }: SourceFile): readonly (string | undefined)[] => {
  if (textLines.length > 0) return textLines;
  const texts: string[] = [];
  for (const { number, row } of lines) texts[number - 1] = row.text;
  return texts;
});

/** Annotations may come first. */
function findNameLine(source: SourceFile, start: number | undefined, name: string): number | undefined {
  if (start === undefined) return undefined;
  const texts = listTexts(source).slice(start - 1, start + MAX_HEADER_LINES);
  const offset = name.includes('(') ? 0 : texts.findIndex((text = '') => findWord(text, lastName(name)) >= 0);
  return start + Math.max(0, offset);
}

function describe(half: Half, change: FoundDeclaration['change']): FoundDeclaration {
  const { name, kind, lines } = half;
  return { name, kind, change, isPublic: isPublic(half), lines };
}

function isPublic({ source, name, starts }: Half): boolean {
  const { publicName } = source.language ?? {};
  const names = name.split('.').slice(-starts.length);
  const isOpen = (own: string, index: number): boolean => {
    const text = listTexts(source)[(findNameLine(source, starts[index], own) ?? 0) - 1];
    const opening = text?.slice(0, findWord(text, own) + own.length);
    return opening === undefined || (!PRIVATE.test(opening) && (publicName?.test(opening) ?? true));
  };
  return !name.includes('(') && !source.path.includes('.stories.') && names.every(isOpen);
}

/** Its first line has the new name in place of the old, and little else of it changes. */
function isRenamed(old: Half, current: Half): boolean {
  const [from, to] = [lastName(old.name), lastName(current.name)];
  const spell = (line: Line | undefined, name: string): string | undefined => line?.key.replaceAll(name, '');
  const below = current.head?.hunkSide.lines[current.head.index + 1];
  const keepsBody = !!below && !below.isChanged && !below.isTrivial && below.indent > (current.head?.indent ?? 0);
  const isAlike =
    old.lines.length === current.lines.length &&
    old.lines.every((line, at) => spell(line, from) === spell(current.lines[at], to));
  return old.kind === current.kind && (isAlike || (keepsBody && !!old.head?.isLikeCounterpart));
}

function compareHalves(old: Half | undefined, current: Half | undefined, syntax: FileSyntax): FoundDeclaration {
  const half = (current ?? old) as Half;
  const found = { ...describe(half, 'body'), lines: [...(current?.lines ?? []), ...(old?.lines ?? [])] };
  if (half.kind !== 'function') {
    const difference = compareMembers(half.name, half.kind, old?.lines ?? [], current?.lines ?? []);
    return difference ? { ...found, difference, change: half.kind === 'type' ? 'signature' : 'body' } : found;
  }
  const isNearTop = ({ lines, nameLine = 0 }: Half): boolean => (lines[0]?.number ?? 0) < nameLine + MAX_HEADER_LINES;
  if (![old, current].some((each) => each && isNearTop(each))) return found;
  const [before, after] = [readHeader(old, half, syntax.old), readHeader(current, half, syntax.new)];
  const difference = before && after && compareSignatures(half.name, before, after);
  if (!difference) return found;
  const [was = [], is = []] = [before, after].map(({ parameters }) =>
    parameters.map(({ name, isOptional, isRest }) => ({ name, isOptional, isRest })),
  );
  return { ...found, change: 'signature', difference, parameters: { old: was, new: is } };
}

/** A side on which the function has no changed line is found from the other. */
function readHeader(own: Half | undefined, other: Half, source: SourceFile): Signature | undefined {
  const { language } = other.source;
  const start = own ? own.nameLine : other.nameLine && toOtherSide(other.source, other.nameLine, source.side);
  if (!language || !start) return undefined;
  const text = listTexts(source)
    .slice(start - 1, start + MAX_HEADER_LINES)
    .join('\n');
  return readSignature(text, lastName((own ?? other).name), language);
}

const listRows = memoized(({ file }: SourceFile) => fileRows(file));

function toOtherSide(from: SourceFile, line: number, to: Side): number | undefined {
  const row = listRows(from).find(
    (each) => each[from.side] >= line && (each.kind === 'context' || each[from.side] > line),
  );
  return row && line + row[to] - row[from.side];
}
