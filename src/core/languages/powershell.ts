import { HASH_COMMENT, opaqueImports } from './common.ts';
import { words, type Language } from './language.ts';

export const powershell: Language = {
  grammar: 'powershell',
  files: /\.ps[md]?1$/,
  nodes: {
    function: words('function_statement class_method_definition'),
    type: words('class_statement enum_statement'),
    control: words(`if_statement elseif_clause else_clause for_statement foreach_statement while_statement do_statement
      switch_statement try_statement catch_clause finally_clause trap_statement`),
    import: [],
    string: words(`string_literal expandable_string_literal verbatim_string_characters expandable_here_string_literal
      verbatim_here_string_characters stop_parsing`),
    comment: words('comment'),
    name: words('function_name simple_name'),
  },
  lexicon: { lineComment: HASH_COMMENT, short: /"(?:[^"`\n]|`.)*"|'[^'\n]*'/, longQuotes: ['"', "'"] },
  whitespace: 'spaces',
  runsInOrder: true,
  declarationOrderMatters: true,
  declares: { function: /^(?:function|filter) (?:\w+:)?([\w-]+)/i, type: /^(?:class|enum) (\w+)/i },
  imports: opaqueImports(/^(?:Import-Module|using (?:module|namespace|assembly)|\.) /i),
};
