// JavaScript and TypeScript as atoms, for what a formatter changes beyond whitespace: optional semicolons and brackets,
// and where the text between JSX tags is broken.
import type { Node } from '@vscode/tree-sitter-wasm';
import { javascript, tsx, typescript } from '../languages/typescript.ts';
import type { AtomWriter, Format } from './atoms.ts';

/** The parser says where each of these ends, with or without a semicolon. */
const STATEMENT = /(?:statement|declaration|definition|signature)$/;
/** A line break after one of these ends the statement, though the grammar does not always say so. */
const ENDS_AT_BREAK = /^(?:return|throw|yield|break|continue|async|type|declare|namespace|abstract)$/;
/** In a class, one of these at the end of a line may be a field or a modifier. */
const MODIFIER = /^(?:static|get|set|readonly|accessor|override|public|private|protected|async|declare|abstract)$/;
const JSX = /^jsx_(?:self_closing_)?element$/;

export const SCRIPT_FORMATS = [typescript, tsx, javascript].map(({ grammar, files, nodes }): Format => ({
  grammar,
  files,
  // A line that comes under another condition is not in the same place.
  names: Object.fromEntries(nodes.control.map((type) => [type, spellHeader])),
  joinNames: () => '',
  wrappers: ['parenthesized_expression', 'formal_parameters', 'required_parameter'],
  read: readScript,
  readBetween: (text, row, out) => out.parent?.type === 'jsx_element' && readJsxText(text, row, out),
  finish(node, out) {
    if (STATEMENT.test(node.type)) out.addMark(';');
  },
}));

function spellHeader(node: Node): string {
  const header = node.childForFieldName('condition') ?? node.childForFieldName('value');
  return header?.text.replace(/\W/g, '') ?? '';
}

function readScript(node: Node, out: AtomWriter): boolean {
  const { type } = node;
  const { parent } = out;
  if (ENDS_AT_BREAK.test(type) && breaksAfter(node)) return out.giveUp();
  const isModifier = !!parent?.type.endsWith('definition') && MODIFIER.test(node.childCount === 0 ? node.text : '');
  if (isModifier && /^[ \t]*[\r\n/]/.test(out.source.slice(node.endIndex, node.endIndex + 80))) return out.giveUp();
  if (type === 'string') return out.addString(node);
  if (type === 'template_string' || type === 'regex' || type === 'hash_bang_line') return out.addLines(node);
  if (type === ';') return parent?.type !== 'for_statement' && parent?.type !== 'empty_statement';
  if (type === '(' || type === ')') return areSpareBrackets(parent);
  const isSpace = type === 'jsx_expression' && parent?.type === 'jsx_element' && /^\{(['"]) \1\}$/.test(node.text);
  return isSpace && out.add(' ', node.startPosition.row, true);
}

function breaksAfter({ nextSibling, endPosition }: Node): boolean {
  return !!nextSibling && nextSibling.type !== ';' && nextSibling.startPosition.row > endPosition.row;
}

/** They hold nothing but JSX, or an arrow function's one plain parameter. */
function areSpareBrackets(node: Node | undefined): boolean {
  if (node?.namedChildCount !== 1) return false;
  if (node.type === 'parenthesized_expression') return JSX.test(node.firstNamedChild?.type ?? '');
  return node.type === 'formal_parameters' && /^\([\w$]+\)$/.test(node.text) && node.parent?.type === 'arrow_function';
}

/** JSX drops the whitespace around each line break, and puts one space between the lines that have text. */
function readJsxText(text: string, row: number, out: AtomWriter): true {
  let lastRow: number | undefined;
  text.split(/\r?\n/).forEach((line, index, lines) => {
    const from = index === 0 ? 0 : line.search(/[^ \t]|$/);
    const to = index === lines.length - 1 ? line.length : line.search(/(?<![ \t])[ \t]*$/);
    const pieces = line.slice(from, to).match(/ |[^ ]+/g);
    if (!pieces) return;
    if (lastRow !== undefined) out.add(' ', lastRow, true);
    pieces.forEach((piece, at) => out.add(piece, row + index, at > 0 || lastRow !== undefined));
    lastRow = row + index;
  });
  return true;
}
