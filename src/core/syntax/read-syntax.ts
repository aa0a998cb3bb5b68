// Parses both sides of one changed file, and builds its lines, units and imports.
import type { Node } from '@vscode/tree-sitter-wasm';
import { sumBy } from '../common/collections.ts';
import {
  fileRows,
  isOnSide,
  isRegularFile,
  rowSide,
  sidePath,
  type DiffFile,
  type Hunk,
  type Row,
  type Side,
  type Sources,
} from '../diff/model.ts';
import { findChanges, findPairs } from '../diff/pairs.ts';
import { detectLanguage } from '../languages/index.ts';
import type { Language } from '../languages/language.ts';
import type { Unparsed } from '../reading/folds.ts';
import { addMarkup, keepScripts } from './components.ts';
import { readImports } from './imports.ts';
import { hunkSpan, readLines } from './lines.ts';
import { FileSyntax, type SourceFile } from './model.ts';
import { MAX_SOURCE_BYTES, parse, parseBoth, type LoadParser } from './parsers.ts';
import { readTree, type TreeFacts } from './tree.ts';

/** All that the analysis of a file depends on. */
export interface FileInput {
  readonly file: DiffFile;
  /** The file's two blobs, where they are known. */
  readonly sources: Sources;
  /** The ids of those that `sources` lacks because of their size. */
  readonly oversized: ReadonlySet<string>;
  /** The file is folded whole, so its hunks are only scanned, for the guards. */
  readonly skipsParsing: boolean;
}

interface SideInput {
  readonly source: SourceFile;
  readonly language: Language | undefined;
  /** The hunks that have changed lines on this side. */
  readonly hunks: readonly Hunk[];
  readonly isTooLarge: boolean;
  /** The text to parse, if there is any. */
  readonly text: string | undefined;
}

export function sideLanguage(file: DiffFile, side: Side): Language | undefined {
  return file.content === 'text' && isRegularFile(file) ? detectLanguage(sidePath(file, side)) : undefined;
}

export async function readSyntax(input: FileInput, loadParser: LoadParser): Promise<FileSyntax> {
  const syntax = new FileSyntax(input.file, input.sources);
  const [old, current] = [describeSide(syntax.old, input), describeSide(syntax.new, input)];
  const [oldTree, newTree] = await parseSides(old, current, loadParser);
  const [before, after] = [readSide(old, oldTree), readSide(current, newTree)];
  if (!input.skipsParsing) syntax.unparsed = after === 'too complex' ? after : (before ?? after);
  for (const hunk of input.file.hunks) linkCounterparts(syntax, hunk);
  return syntax;
}

function describeSide(source: SourceFile, { file, oversized, skipsParsing }: FileInput): SideInput {
  const { side } = source;
  const named = sideLanguage(file, side);
  // Only the whole of a component shows which lines are its script.
  const language = named?.findScripts && (skipsParsing || source.text === undefined) ? undefined : named;
  const hunks = file.hunks.filter(({ rows }) => rows.some((row) => rowSide(row) === side));
  const text = language && hunks.length > 0 ? source.text : undefined;
  const minLength = text?.length ?? sumBy(fileRows(file), (row) => (isOnSide(row, side) ? row.text.length + 1 : 0));
  const isTooLarge = minLength > MAX_SOURCE_BYTES || oversized.has(file[side].blob ?? '');
  const isParsed = text !== undefined && !isTooLarge && !skipsParsing;
  return { source, language, hunks, isTooLarge, text: isParsed && language ? keepScripts(text, language) : undefined };
}

async function parseSides(old: SideInput, current: SideInput, load: LoadParser): Promise<(TreeFacts | undefined)[]> {
  const read = (root: Node, { source, language, hunks }: SideInput): TreeFacts | undefined => {
    const spans = hunks.map((hunk) => hunkSpan(hunk, source.side));
    const facts = language && readTree(root, language, spans);
    return facts && addMarkup(facts, source.text ?? '', language, spans);
  };
  const parseAlone = async (side: SideInput): Promise<TreeFacts | undefined> =>
    side.language && side.text !== undefined
      ? parse(await load(side.language), side.text, (root) => read(root, side))
      : undefined;
  if (old.text === undefined || current.text === undefined || !old.language || old.language !== current.language)
    return [await parseAlone(old), await parseAlone(current)];
  const changes = current.source.file.hunks.flatMap(findChanges).map(({ removed, added }) => ({
    line: ((added[0] ?? removed[0])?.new ?? 1) - 1,
    removed: added.length,
    added: removed.length,
  }));
  const parser = await load(old.language);
  const revision = { text: old.text, changes };
  return parseBoth(parser, current.text, revision, (root, isOld) => read(root, isOld ? old : current)).reverse();
}

function readSide(
  { source, language, hunks, isTooLarge, text }: SideInput,
  tree: TreeFacts | undefined,
): Unparsed | undefined {
  if (hunks.length === 0) return undefined;
  // A file that defeats the parser is read as if its language were unknown.
  source.language = tree || (text === undefined && !isTooLarge) ? language : undefined;
  source.parsed = !!tree;
  const whole = language && source.text;
  const lastLine = whole === undefined ? undefined : countLines(whole);
  const fits = readLines(source, hunks, tree, lastLine);
  source.imports = readImports(source, tree?.imports ?? []);
  if (!fits) return 'too complex';
  if (tree) return tree.errors.length > 0 ? 'parse error' : undefined;
  return language && (source.language ? 'no source' : 'too complex');
}

function countLines(text: string): number {
  let count = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < text.length - 1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

function linkCounterparts(syntax: FileSyntax, hunk: Hunk): void {
  const link = (removed: Row, added: Row | undefined, isAlike: boolean): void => {
    const [old, current] = [syntax.lineAt(removed), added && syntax.lineAt(added)];
    if (!old || !current || old.counterpart || current.counterpart) return;
    old.counterpart = current;
    current.counterpart = old;
    old.isLikeCounterpart = current.isLikeCounterpart = isAlike;
  };
  for (const { removed, added } of findPairs(hunk)) link(removed, added, true);
  for (const { removed, added } of findChanges(hunk))
    if (removed.length === added.length) removed.forEach((row, index) => link(row, added[index], false));
}
