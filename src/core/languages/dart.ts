import type { Node } from '@vscode/tree-sitter-wasm';
import { C_FUNCTION, C_LEXICON, effect, namespace } from './common.ts';
import { words, type Binding, type Language, type NodeScope } from './language.ts';

export const dart: Language = {
  grammar: 'dart',
  files: /\.dart$/,
  nodes: {
    function: words('function_body function_expression'),
    type: words('class_definition enum_declaration mixin_declaration extension_declaration'),
    control: words('if_statement for_statement while_statement do_statement switch_statement try_statement'),
    import: words('import_or_export'),
    string: words('string_literal'),
    comment: words('comment documentation_comment'),
    name: words('identifier'),
  },
  readScope,
  lexicon: { ...C_LEXICON, longQuotes: ['"""', "'''"] },
  whitespace: 'free',
  sameQuotes: true,
  hasTuples: true,
  declares: {
    function: C_FUNCTION,
    type: /^(?:\w+ )*(?:class|enum|mixin|extension) (\w+)/,
    value: /^(?:const|final|typedef) (?:[\w<>?, ]+ )?(\w+) =/,
  },
  imports: { start: /^(?:import|export) ['"]/, read: readImport },
};

/** The grammar puts a function's body beside its signature. */
function readScope(node: Node): NodeScope {
  const from = node.type === 'function_body' ? node.previousNamedSibling : null;
  if (!from) return { kind: 'function' };
  const signature = from.type === 'method_signature' ? from.firstNamedChild : from;
  const names = signature?.namedChildren.filter((child) => child?.type === 'identifier');
  return { kind: 'function', name: names?.at(-1)?.text, from };
}

function readImport(statement: string): Binding[] {
  const [, module, prefix] = /^import ['"]([^'"]+)['"](?: as (\w+))?;$/.exec(statement) ?? [];
  if (module === undefined) return effect(statement);
  return prefix ? [{ name: prefix, module, kind: 'name' }] : namespace(module);
}
