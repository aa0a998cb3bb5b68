import type { Node } from '@vscode/tree-sitter-wasm';
import type { Span } from '../diff/model.ts';

/** A name that an import brings into a file. */
export interface Binding {
  /** Empty when the import binds no name that we can tell. */
  readonly name: string;
  readonly module: string;
  /**
   * `name` keeps the name it has in its module and `alias` does not. `effect` is run for what it does, or
   * binds names that cannot be listed. `namespace` runs nothing, and only makes a module's names visible. `export` also
   * hands the name on.
   */
  readonly kind: 'name' | 'alias' | 'effect' | 'namespace' | 'export';
  /** Tells apart ways of importing one name from one module. */
  readonly form?: string;
}

export interface ImportSyntax {
  /** Matches the trimmed first line of an import. */
  readonly start: RegExp;
  /** Reads a whole statement, on one line and without comments. Undefined if it holds anything else. */
  readonly read: (statement: string, path: string) => Binding[] | undefined;
  /** Each line of a group is an import of its own. */
  readonly perLine?: boolean;
  /** Matches an import that is there only to be run. Unset where every import is of that kind, as in C. */
  readonly forEffect?: RegExp;
  /** Modules are named as `./a/b`, or as `.a.b`. Unset where either may be meant. */
  readonly paths?: 'slashes' | 'dots';
  /** An import names a whole folder. */
  readonly ofFolders?: boolean;
  /** A file imports every name that it takes from another. */
  readonly namesAllItUses?: boolean;
}

/** Enough to find strings and comments in a hunk that has no whole file to parse. */
export interface Lexicon {
  /** Must not match before the comment starts. */
  readonly lineComment?: RegExp;
  readonly blockComments?: boolean;
  /** A string or like literal that ends on its line. */
  readonly short: RegExp;
  /** Quotes of strings that can span lines. */
  readonly longQuotes?: readonly string[];
  /** Captures the word that ends the text. */
  readonly heredoc?: RegExp;
}

/** What a node declares or governs. It starts at `from`, if that is given. */
export interface NodeScope {
  readonly kind: 'function' | 'type' | 'control';
  readonly name?: string;
  readonly from?: Node;
}

/** Everything Abridge knows about one language. */
export interface Language {
  /** Loaded from `tree-sitter-GRAMMAR.wasm`. */
  readonly grammar: string;
  /** Matched against the file's name. */
  readonly files: RegExp;
  /** Node types of the grammar. */
  readonly nodes: {
    readonly function: readonly string[];
    /** Classes, modules and whatever else gives its members a qualified name. */
    readonly type: readonly string[];
    /** Conditions, loops and other statements that govern a body. */
    readonly control: readonly string[];
    readonly import: readonly string[];
    /** Anything whose whitespace is data. */
    readonly string: readonly string[];
    readonly comment: readonly string[];
    /** The text between tags, which is one of `string`. */
    readonly markupText?: string;
    /** The children that are a declaration's name and its body, for a grammar that gives them no field. */
    readonly name?: readonly string[];
    readonly body?: readonly string[];
  };
  /** For a grammar with no node for a whole declaration. It gets each of `nodes.function`, and returns null for no scope. */
  readonly readScope?: (node: Node) => NodeScope | null;
  /** For a component, finds the lines that are in this language. */
  readonly findScripts?: (text: string) => readonly Span[];
  readonly lexicon: Lexicon;
  /** The whitespace that has meaning outside strings: none, line ends, indentation too, or every space. */
  readonly whitespace: 'free' | 'lines' | 'indentation' | 'spaces';
  /** Imports and declarations run, in the order that they are written. */
  readonly runsInOrder?: boolean;
  /** The files of a folder see each other's names without importing them. */
  readonly sharesFolder?: boolean;
  /** 'a' and "a" are the same string. */
  readonly sameQuotes?: boolean;
  /** A string that stands alone is documentation. */
  readonly docstrings?: boolean;
  /** A file that mentions this may read its docstrings as data. */
  readonly docstringVariable?: string;
  /** A function exists only once its declaration has run, so no move of one is harmless. */
  readonly declarationOrderMatters?: boolean;
  /** A block may be inside brackets, so a line break there can end a statement. */
  readonly blocksInBrackets?: boolean;
  /** `(a,)` differs from `(a)`. */
  readonly hasTuples?: boolean;
  /** Parentheses after `assert` only group. */
  readonly assertIsStatement?: boolean;
  /** A field is declared as `name type`. */
  readonly fieldNameComesFirst?: boolean;
  /** Matches a line that enters or leaves code, where the whitespace outside is output. */
  readonly templateTag?: RegExp;
  /** Matches the part of a path that limits a file to one platform. */
  readonly platformSuffix?: RegExp;
  /** Matches a path that the compiler builds only into tests. */
  readonly testOnlyFiles?: RegExp;
  /** Matches a declaration's line, up to its name, if others can use it. Unset where any can that is not called private. */
  readonly publicName?: RegExp;
  /** Each captures the name from a trimmed first line. Functions and types are read this way only in a patch. */
  readonly declares: { readonly function: RegExp; readonly type?: RegExp; readonly value?: RegExp };
  readonly imports?: ImportSyntax;
}

/** Lets a table list node types as words. */
export function words(list: string): string[] {
  return list.trim().split(/\s+/);
}

export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}
