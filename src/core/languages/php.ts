import { C_LEXICON, effect, readNames } from './common.ts';
import { words, type Binding, type Language } from './language.ts';

export const php: Language = {
  grammar: 'php',
  files: /\.php$/,
  nodes: {
    function: words('function_definition method_declaration'),
    type: words('class_declaration interface_declaration trait_declaration enum_declaration'),
    control: words(
      'if_statement else_if_clause else_clause for_statement foreach_statement while_statement do_statement switch_statement case_statement try_statement catch_clause',
    ),
    import: words('namespace_use_declaration'),
    string: words('string encapsed_string heredoc nowdoc shell_command_expression text text_interpolation'),
    comment: words('comment'),
  },
  lexicon: { ...C_LEXICON, lineComment: /\/\/|#(?!\[)/, longQuotes: ['"', "'"], heredoc: /<<< ?['"]?(\w+)['"]?/ },
  whitespace: 'free',
  templateTag: /^\s*<\?|\?>\s*$/,
  declares: { function: /^(?:\w+ )*function &?(\w+)/, type: /^(?:\w+ )*(?:class|interface|trait|enum) (\w+)/ },
  imports: {
    start: /^use (?:function |const )?\w*\\|^(?:require|include)(?:_once)?\b/,
    read: readImport,
    forEffect: /^require\(/,
  },
};

function readImport(statement: string): Binding[] | undefined {
  if (!statement.startsWith('use ')) return effect(statement);
  const [, prefix = '', list = '?'] = /^use (?:function |const )?(?:([\w\\]+)\{)?([^;{}]+)\}?;$/.exec(statement) ?? [];
  return readNames(list, (name) => prefix + name);
}
