import { C_FUNCTION, C_LEXICON, opaqueImports } from './common.ts';
import { words, type Language } from './language.ts';

export const objectiveC: Language = {
  grammar: 'objc',
  files: /\.mm?$/,
  nodes: {
    function: words('method_definition function_definition block_literal'),
    type: words('class_interface class_implementation protocol_declaration'),
    control: words(`if_statement else_clause for_statement while_statement do_statement switch_statement case_statement
      try_statement catch_clause synchronized_statement preproc_if preproc_ifdef preproc_else`),
    import: [],
    string: words('string_literal char_literal system_lib_string preproc_arg'),
    comment: words('comment'),
    name: words('identifier'),
  },
  lexicon: C_LEXICON,
  // MATLAB's files have the same extension, and their line ends and spaces matter.
  whitespace: 'spaces',
  declares: {
    function: new RegExp(`^[-+] ?\\([^)]*\\) ?(\\w+)|${C_FUNCTION.source}`),
    type: /^@(?:interface|implementation|protocol) (\w+)/,
  },
  imports: opaqueImports(/^(?:# ?(?:import|include)|@import) /),
};
