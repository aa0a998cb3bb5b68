// Reduces a parse tree to atoms, as its format directs.
// Every character that is not whitespace ends up in one, unless the format drops it.
import type { Node } from '@vscode/tree-sitter-wasm';
import type { Atom } from '../syntax/outline.ts';

/** A token, with the node that it is in. */
export interface Leaf {
  readonly text: string;
  readonly parent: Node | undefined;
}

/** A kind of file whose hunks get names, and whose reformatting folds. */
export interface Format {
  /** Loaded from `tree-sitter-GRAMMAR.wasm`. */
  readonly grammar: string;
  /** Matched against the file's name. */
  readonly files: RegExp;
  /** For each type of node that names the lines in it, how to read the name. */
  readonly names: Readonly<Record<string, (node: Node) => string | undefined>>;
  /** Joins the names around a line, outermost first. */
  readonly joinNames: (names: readonly string[]) => string;
  /** Returns the text to parse, or undefined to leave the file alone. A text that this alters gets only names. */
  readonly prepare?: (text: string) => string | undefined;
  /** Writes a node's atoms and returns true, or returns false to have its children read in turn. */
  readonly read?: (node: Node, out: AtomWriter) => boolean;
  /** Reads the source between two children, which may be only whitespace. Returns false to leave it to the default. */
  readonly readBetween?: (text: string, row: number, out: AtomWriter) => boolean;
  /** Is called after a node's children have been read. */
  readonly finish?: (node: Node, out: AtomWriter) => void;
  /** Says whether it matters that there is whitespace between two tokens. */
  readonly spaceMatters?: (before: Leaf, after: Leaf) => boolean;
  /** Says whether a line break between two tokens differs from a space. */
  readonly breakMatters?: (before: Leaf, after: Leaf) => boolean;
  /** Layout alone decides what is nested in what, so depth is part of each atom. */
  readonly nestsByLayout?: boolean;
  /** Types of node that may come or go without changing the place of what they hold. */
  readonly wrappers?: readonly string[];
}

const MAX_DEPTH = 300;
const WHITESPACE = /[ \t\r\n]/;

/** Returns undefined if the tree has an error, or holds something whose meaning the format cannot tell. */
export function readAtoms(root: Node, source: string, format: Format): Atom[] | undefined {
  if (root.hasError) return undefined;
  const writer = new AtomWriter(source, format);
  writer.readChildren(root, 0, source.length, 0);
  return writer.hasGivenUp ? undefined : writer.atoms;
}

export class AtomWriter {
  readonly atoms: Atom[] = [];
  hasGivenUp = false;
  private readonly ancestors: Node[] = [];
  private place = '';
  private previous: Leaf | undefined;
  private previousRow = -1;

  constructor(
    readonly source: string,
    private readonly format: Format,
  ) {}

  /** The node whose children are being read. */
  get parent(): Node | undefined {
    return this.ancestors.at(-1);
  }

  /** Returns true, so that a format's `read` can return what these return. */
  giveUp(): true {
    return (this.hasGivenUp = true);
  }

  add(text: string, row: number, continues = false): true {
    const depth = this.format.nestsByLayout ? `${this.ancestors.length} ` : '';
    this.atoms.push({ text: depth + text, place: this.place, line: row + 1, continues });
    return true;
  }

  /** Adds a token that need not be written, on the line of the token before it. */
  addMark(text: string): void {
    this.add(text, this.previousRow);
    this.previous = { text, parent: this.parent };
  }

  /** Adds an atom for each line of a node. `lines` are how they count, if not exactly as they are written. */
  addLines(node: Node, lines = node.text.split('\n')): true {
    const { row } = node.startPosition;
    lines.forEach((text, index) => {
      if (index === 0) this.addToken(text, node.startIndex, row);
      else this.add(`\n${text}`, row + index, true);
    });
    this.previousRow = node.endPosition.row;
    return true;
  }

  /** 'a' and "a" are one atom. */
  addString(node: Node): true {
    const plain = /^(['"])([^'"\\\n]*)\1$/.exec(node.text);
    return this.addLines(node, plain ? [`"${plain[2]}"`] : undefined);
  }

  addWords({ text, startIndex, startPosition }: Node): true {
    let { row } = startPosition;
    for (const { 0: word, index } of text.matchAll(/\n|[^ \t\r\n]+/g)) {
      if (word === '\n') row++;
      else this.addToken(word, startIndex + index, row, index > 0);
    }
    return true;
  }

  /** A parser may put a comment under either neighbour, so it has no depth. A tool may care whether it has its own line. */
  private addComment(node: Node): void {
    const { row } = node.startPosition;
    node.text.split('\n').forEach((text, index) => {
      const isSpaced = !!this.format.spaceMatters && WHITESPACE.test(this.source[node.startIndex - 1] ?? '');
      const mark = row + index > this.previousRow ? '\n' : isSpaced ? ' ' : '';
      this.atoms.push({ text: mark + text.trim(), place: '', line: row + index + 1, continues: index > 0 });
    });
    this.previousRow = node.endPosition.row;
  }

  private addToken(text: string, at: number, row: number, continues = false): void {
    const { spaceMatters, breakMatters } = this.format;
    const { previous } = this;
    const leaf = { text, parent: this.parent };
    const isSpaced = previous && WHITESPACE.test(this.source[at - 1] ?? '') && spaceMatters?.(previous, leaf);
    const isBroken = previous && row > this.previousRow && breakMatters?.(previous, leaf);
    this.add((isBroken ? '\n' : isSpaced ? ' ' : '') + text, row, continues);
    this.previous = leaf;
    this.previousRow = row;
  }

  private read(node: Node): void {
    if (this.ancestors.length > MAX_DEPTH) this.giveUp();
    if (this.hasGivenUp || this.format.read?.(node, this)) return;
    if (node.type.endsWith('comment')) this.addComment(node);
    else if (node.childCount > 0) this.readChildren(node, node.startIndex, node.endIndex, node.startPosition.row);
    else if (node.endIndex > node.startIndex) this.addLines(node);
  }

  readChildren(node: Node, start: number, end: number, firstRow: number): void {
    const { names, wrappers, finish } = this.format;
    const outerPlace = this.place;
    if (!wrappers?.includes(node.type)) this.place += `/${node.type} ${names[node.type]?.(node) ?? ''}`;
    this.ancestors.push(node);
    let at = start;
    let row = firstRow;
    for (const child of node.children) {
      if (!child || (this.format.readBetween && isMarkupText(child))) continue;
      this.readBetween(at, child.startIndex, row);
      if (!isTrailingComma(child, this.source)) this.read(child);
      at = child.endIndex;
      row = child.endPosition.row;
    }
    this.readBetween(at, end, row);
    finish?.(node, this);
    this.ancestors.pop();
    this.place = outerPlace;
  }

  /** A grammar may leave text out of its tree, as CSS does with the digits of `10px`. */
  private readBetween(start: number, end: number, row: number): void {
    const text = this.source.slice(start, end);
    if (text === '' || this.format.readBetween?.(text, row, this) || !/[^ \t\r\n]/.test(text)) return;
    text.split('\n').forEach((part, index) => {
      if (/[^ \t\r]/.test(part)) this.addToken(part, start, row + index);
    });
  }
}

/** The text between JSX tags is read from the source, because its whitespace counts and the tree leaves some out. */
function isMarkupText({ type }: Node): boolean {
  return type === 'jsx_text' || type === 'html_character_reference';
}

/** A comma after another, or after an opening bracket, makes a hole in a list. */
function isTrailingComma({ type, startIndex, endIndex }: Node, source: string): boolean {
  if (type !== ',') return false;
  const isLast = /^\s*[)\]}]/.test(source.slice(endIndex, endIndex + 200));
  return isLast && /[^\s,([/]\s*$/.test(source.slice(Math.max(0, startIndex - 200), startIndex));
}
