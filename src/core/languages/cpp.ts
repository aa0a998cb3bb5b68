import { C_FUNCTION, C_LEXICON, opaqueImports } from './common.ts';
import { words, type Language } from './language.ts';

/** C too, which this grammar nearly covers. */
export const cpp: Language = {
  grammar: 'cpp',
  files: /\.(?:[ch]|cc|hh|[ch]pp|[ch]xx)$/,
  nodes: {
    function: words('function_definition'),
    type: words('class_specifier struct_specifier enum_specifier'),
    control: words(
      'if_statement else_clause for_statement for_range_loop while_statement do_statement switch_statement case_statement try_statement catch_clause preproc_if preproc_ifdef preproc_else preproc_elif',
    ),
    import: [],
    string: words('string_literal raw_string_literal char_literal system_lib_string'),
    comment: words('comment'),
  },
  lexicon: C_LEXICON,
  whitespace: 'free',
  publicName: /^(?!static )/,
  declares: { function: C_FUNCTION, type: /^(?:typedef )?(?:class|struct|enum) (\w+)[^;(=]*$/ },
  imports: opaqueImports(/^# *include\b|^using namespace /),
};
