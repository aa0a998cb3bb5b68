import { C_FUNCTION, C_LEXICON, readNames } from './common.ts';
import { words, type Language } from './language.ts';

export const java: Language = {
  grammar: 'java',
  files: /\.java$/,
  nodes: {
    function: words('method_declaration constructor_declaration'),
    type: words('class_declaration interface_declaration enum_declaration record_declaration'),
    control: words(
      'if_statement for_statement enhanced_for_statement while_statement do_statement switch_expression try_statement try_with_resources_statement catch_clause synchronized_statement',
    ),
    import: words('import_declaration'),
    string: words('string_literal character_literal'),
    comment: words('line_comment block_comment'),
  },
  lexicon: { ...C_LEXICON, longQuotes: ['"""'] },
  whitespace: 'free',
  sharesFolder: true,
  assertIsStatement: true,
  publicName: /\b(?:public|protected)\b/,
  declares: { function: C_FUNCTION, type: /^(?:\w+ )*(?:class|interface|enum|record) (\w+)/ },
  imports: {
    start: /^import /,
    read: (statement) => readNames(/^import (?:static )?([^;,]+);$/.exec(statement)?.[1] ?? '?', (name) => name),
  },
};
