import type { Node } from '@vscode/tree-sitter-wasm';
import { effect, HASH_COMMENT, QUOTED, readNames } from './common.ts';
import { words, type Binding, type Language, type NodeScope } from './language.ts';

export const elixir: Language = {
  grammar: 'elixir',
  files: /\.exs?$/,
  nodes: {
    function: words('call anonymous_function'),
    type: [],
    control: words('else_block rescue_block catch_block after_block'),
    import: [],
    string: words('string charlist sigil char quoted_atom quoted_keyword'),
    comment: words('comment'),
  },
  readScope,
  lexicon: { lineComment: HASH_COMMENT, short: QUOTED, longQuotes: ['"""', "'''", '"'] },
  whitespace: 'spaces',
  // The first clause that matches wins.
  declarationOrderMatters: true,
  declares: { function: /^def(?:macro|guard)?p? ([\w?!]+)/, type: /^def(?:module|protocol|impl) ([\w.]+)/ },
  imports: { start: /^(?:alias|import|require|use) [A-Z_]/, read: readImport },
};

/** Every declaration and every condition is a call of a macro. */
function readScope(node: Node): NodeScope | null {
  if (node.type === 'anonymous_function') return { kind: 'function' };
  const macro = node.childForFieldName('target')?.text ?? '';
  const readSubject = (): string => node.namedChild(1)?.firstNamedChild?.text ?? '';
  if (/^def(?:module|protocol|impl)$/.test(macro)) return { kind: 'type', name: readSubject() };
  if (/^def(?:macro|guard)?p?$/.test(macro)) return { kind: 'function', name: /^[\w?!]+/.exec(readSubject())?.[0] };
  if (node.lastNamedChild?.type !== 'do_block') return null;
  return /^(?:test|describe)$/.test(macro)
    ? { kind: 'function', name: `${macro}(${readSubject()})` }
    : { kind: 'control' };
}

/** `import`, `require` and `use` bring macros, which rewrite the code below them. */
function readImport(statement: string): Binding[] | undefined {
  const [, owner, several, single] = /^alias (?:([\w.]+)\.\{([^{}]*)\}|(.+))$/.exec(statement) ?? [];
  if (several !== undefined) return readNames(several, (name) => `${owner}.${name}`);
  return single ? readNames(single.replace(', as: ', ' as '), (name) => name) : effect(statement);
}
