import { C_LEXICON, effect, namespace } from './common.ts';
import { words, type Binding, type Language } from './language.ts';

export const swift: Language = {
  grammar: 'swift',
  files: /\.swift$/,
  nodes: {
    function: words('function_declaration init_declaration deinit_declaration computed_property lambda_literal'),
    type: words('class_declaration protocol_declaration'),
    control: words(`if_statement guard_statement for_statement while_statement repeat_while_statement switch_statement
      switch_entry do_statement catch_block`),
    import: words('import_declaration'),
    string: words('line_string_literal multi_line_string_literal raw_string_literal regex_literal'),
    comment: words('comment multiline_comment'),
  },
  lexicon: { ...C_LEXICON, short: /"(?:[^"\\\n]|\\.)*"/, longQuotes: ['"""'] },
  // `a -b` and `a - b` are different programs.
  whitespace: 'spaces',
  sharesFolder: true,
  declares: {
    function: /^(?:@?\w+ )*(?:func (\w+)|(init)[?!]?\()/,
    type: /^(?:@?\w+ )*(?:class|struct|enum|protocol|extension|actor) (?!func|var)(\w+)/,
    value: /^(?:\w+ )*typealias (\w+)/,
  },
  imports: { start: /^(?:@\w+ )?import \w/, read: readImport },
};

function readImport(statement: string): Binding[] {
  const module = /^(?:@testable )?import ([\w.]+)$/.exec(statement)?.[1];
  return module ? namespace(module) : effect(statement);
}
