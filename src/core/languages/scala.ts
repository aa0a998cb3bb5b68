import { C_LEXICON, effect, readNames } from './common.ts';
import { words, type Binding, type Language } from './language.ts';

export const scala: Language = {
  grammar: 'scala',
  files: /\.(?:scala|sc|sbt)$/,
  nodes: {
    function: words('function_definition function_declaration'),
    type: words('class_definition object_definition trait_definition enum_definition given_definition'),
    control: words(`if_expression match_expression case_clause for_expression while_expression do_while_expression
      try_expression catch_clause finally_clause`),
    import: words('import_declaration'),
    string: words('string interpolated_string character_literal'),
    comment: words('comment block_comment'),
  },
  lexicon: { ...C_LEXICON, longQuotes: ['"""'] },
  whitespace: 'indentation',
  blocksInBrackets: true,
  sharesFolder: true,
  declares: {
    function: /^(?:[\w[\]]+ )*def (\w+)/,
    type: /^(?:[\w[\]]+ )*(?:class|object|trait|enum) (\w+)/,
    value: /^(?:\w+ )*val ([A-Z]\w*)/,
  },
  imports: { start: /^import /, read: readImport },
};

/** A wildcard may bring implicits, which act without being named. */
function readImport(statement: string): Binding[] | undefined {
  const [, owner, one, several] = /^import ([\w.]+)\.(?:([\w*]+(?: as \w+)?)|\{([^{}]*)\})$/.exec(statement) ?? [];
  const list = (one ?? several ?? '?').replaceAll(' => ', ' as ');
  return /(?<!\w)(?:[_*]|given)(?!\w)/.test(list) ? effect(statement) : readNames(list, (name) => `${owner}.${name}`);
}
