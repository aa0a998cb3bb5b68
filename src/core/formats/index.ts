// Reads the outline of each side of a file, if the file is in a known format.
import type { Node } from '@vscode/tree-sitter-wasm';
import { contains, isRegularFile, SIDES, type DiffFile, type Hunk, type Row, type Side } from '../diff/model.ts';
import { findChanges } from '../diff/pairs.ts';
import { component } from '../languages/components.ts';
import { detectLanguage } from '../languages/index.ts';
import { isLockfilePath, isProsePath } from '../languages/paths.ts';
import { keepScripts } from '../syntax/components.ts';
import { hunkSpan } from '../syntax/lines.ts';
import type { FileSyntax, SourceFile } from '../syntax/model.ts';
import { type Atom, type NamedSpan, type Outline } from '../syntax/outline.ts';
import { MAX_SOURCE_BYTES, parse, type LoadParser } from '../syntax/parsers.ts';
import { findNodes, nodeSpan } from '../syntax/tree.ts';
import { readAtoms, type Format } from './atoms.ts';
import { json, terraform, toml, yaml } from './data.ts';
import { COMPONENT_FORMATS, html } from './markup.ts';
import { outlineProse } from './prose.ts';
import { SCRIPT_FORMATS } from './scripts.ts';
import { css } from './styles.ts';

export const FORMATS = [json, yaml, toml, terraform, css, html, ...COMPONENT_FORMATS, ...SCRIPT_FORMATS];

/** With more names than this around a line, the rest are left out. */
const MAX_NESTED_NAMES = 30;
/** A longer block is searched only for its ends, which keeps the search linear. */
const MAX_SEARCHED_ROWS = 50;

export async function readOutlines(syntax: FileSyntax, loadParser: LoadParser): Promise<FileSyntax['outlines']> {
  const { file } = syntax;
  const format = detectFormat(file.path);
  const isKnown = isProsePath(file.path) || (format && !isLockfilePath(file.path));
  if (!isKnown || file.hunks.length === 0 || !isRegularFile(file)) return {};
  const isScript = !!format && SCRIPT_FORMATS.includes(format);
  // The same text may mean something else under another name.
  const keepsFormat = detectFormat(syntax.old.path) === format && isProsePath(syntax.old.path) === !format;
  const needsAtoms = keepsFormat && file.hunks.some((hunk) => looksReformatted(hunk, isScript));
  const outlines: FileSyntax['outlines'] = {};
  for (const source of SIDES.map((side) => syntax[side])) {
    const isWanted = needsAtoms || (!isScript && source.changedLines.length > 0);
    const text = isWanted ? source.text : undefined;
    if (text === undefined || text.length > MAX_SOURCE_BYTES) continue;
    const outline = format
      ? await outlineTree(source, text, format, needsAtoms, loadParser)
      : await outlineProse(source.path, text, needsAtoms);
    const hasScripts = outline && needsAtoms && detectLanguage(source.path) === component;
    outlines[source.side] = hasScripts ? await addScripts(outline, text, loadParser) : outline;
  }
  return outlines;
}

function detectFormat(path: string): Format | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return FORMATS.find(({ files }) => files.test(name));
}

/**
 * Reading atoms is slow, so it waits for a sign: removed text that comes back in the added lines. A script has its own
 * rule for whitespace, so there something else must differ too.
 */
function looksReformatted(hunk: Hunk, isScript: boolean): boolean {
  const toLetters = (rows: readonly Row[]): string => rows.map(({ text }) => text.replace(/[^\p{L}\d]/gu, '')).join('');
  return findChanges(hunk).some(({ removed, added }) => {
    if (!isScript && [...removed, ...added].every(({ text }) => text.trim() === '')) return true;
    if (removed.length === 0 || added.length === 0) return false;
    const letters = toLetters(added);
    if (toLetters(removed) === letters) return true;
    const trimmed = new Set(isScript ? added.map(({ text }) => text.trim()) : []);
    const searched = [
      ...removed.slice(0, MAX_SEARCHED_ROWS),
      ...removed.slice(MAX_SEARCHED_ROWS).slice(-MAX_SEARCHED_ROWS),
    ];
    const back = searched.filter((row) => {
      const own = trimmed.has(row.text.trim()) ? '' : toLetters([row]);
      return own !== '' && letters.includes(own);
    });
    return back.length >= (isScript ? 3 : 1);
  });
}

async function outlineTree(
  { file, side }: SourceFile,
  text: string,
  format: Format,
  needsAtoms: boolean,
  loadParser: LoadParser,
): Promise<Outline | undefined> {
  const prepared = format.prepare ? format.prepare(text) : text;
  if (prepared === undefined) return undefined;
  return parse(await loadParser(format), prepared, (root) => ({
    names: SCRIPT_FORMATS.includes(format) ? [] : readNames(root, format, file, side),
    atoms: needsAtoms && prepared === text ? readAtoms(root, text, format) : undefined,
  }));
}

/** A component's scripts are read as TypeScript. Whichever part cannot be read is compared line by line. */
async function addScripts({ names, atoms }: Outline, text: string, loadParser: LoadParser): Promise<Outline> {
  const format = SCRIPT_FORMATS[0] as Format;
  const code = keepScripts(text, component);
  const scripts = component.findScripts?.(text) ?? [];
  const isScript = ({ line }: Atom): boolean => scripts.some((span) => contains(span, line));
  const exact = text.split('\n').map((each, index) => ({ text: each, place: '', line: index + 1, continues: false }));
  const inScripts = parse(await loadParser(format), code, (root) => readAtoms(root, code, format));
  const all = [...(atoms ?? exact).filter((atom) => !isScript(atom)), ...(inScripts ?? exact.filter(isScript))];
  return { names, atoms: all.sort((a, b) => a.line - b.line) };
}

function readNames(root: Node, { names, joinNames }: Format, file: DiffFile, side: Side): NamedSpan[] {
  const spans = file.hunks.map((hunk) => hunkSpan(hunk, side)).filter(({ start, end }) => start <= end);
  const open: { name: string; endIndex: number }[] = [];
  return findNodes(root, Object.keys(names), spans).flatMap((node) => {
    while ((open.at(-1)?.endIndex ?? Infinity) <= node.startIndex) open.pop();
    const name = open.length < MAX_NESTED_NAMES ? names[node.type]?.(node) : undefined;
    if (!name) return [];
    open.push({ name, endIndex: node.endIndex });
    return { ...nodeSpan(node), name: joinNames(open.map((each) => each.name)) };
  });
}
