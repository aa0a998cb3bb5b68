import { HASH_COMMENT, opaqueImports, QUOTED } from './common.ts';
import { words, type Language } from './language.ts';

export const bash: Language = {
  grammar: 'bash',
  files: /\.(?:sh|bash)$/,
  nodes: {
    function: words('function_definition'),
    type: [],
    control: words('if_statement elif_clause else_clause for_statement while_statement case_statement case_item'),
    import: [],
    string: words('string raw_string ansi_c_string heredoc_redirect'),
    comment: words('comment'),
  },
  lexicon: {
    lineComment: HASH_COMMENT,
    short: QUOTED,
    longQuotes: ['"', "'"],
    heredoc: /(?<!<)<<-? ?['"]?([A-Za-z_]\w*)['"]?/,
  },
  whitespace: 'spaces',
  runsInOrder: true,
  declarationOrderMatters: true,
  declares: { function: /^(?:function ([\w-]+)|([\w-]+) ?\(\))/ },
  imports: opaqueImports(/^(?:source|\.) /),
};
