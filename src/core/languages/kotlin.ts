import { C_LEXICON, readNames } from './common.ts';
import { words, type Language } from './language.ts';

export const kotlin: Language = {
  grammar: 'kotlin',
  files: /\.kts?$/,
  nodes: {
    function: words('function_declaration secondary_constructor anonymous_initializer lambda_literal'),
    type: words('class_declaration object_declaration companion_object'),
    control: words(`if_expression for_statement while_statement do_while_statement when_expression when_entry
      try_expression catch_block finally_block`),
    import: [],
    string: words('string_literal character_literal'),
    comment: words('line_comment multiline_comment'),
    name: words('simple_identifier type_identifier'),
    body: words('function_body class_body enum_class_body'),
  },
  lexicon: { ...C_LEXICON, longQuotes: ['"""'] },
  whitespace: 'lines',
  sharesFolder: true,
  declares: {
    function: /^(?:\w+ )*fun (?:<[^>]*> )?(?:[\w<>?, .]+\.)?(\w+|`[^`]+`)\(/,
    type: /^(?:\w+ )*(?:class|interface|object) (\w+)/,
    value: /^(?:\w+ )*(?:const val|typealias) (\w+)/,
  },
  imports: {
    start: /^import /,
    read: (statement) => readNames(/^import ([^;,]+);?$/.exec(statement)?.[1] ?? '?', (name) => name),
  },
};
