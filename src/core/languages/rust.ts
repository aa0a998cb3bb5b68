import { asExports, C_LEXICON, readNames } from './common.ts';
import { words, type Binding, type Language } from './language.ts';

export const rust: Language = {
  grammar: 'rust',
  files: /\.rs$/,
  nodes: {
    function: words('function_item macro_definition'),
    type: words('struct_item enum_item trait_item impl_item mod_item'),
    control: words(
      'if_expression else_clause for_expression while_expression loop_expression match_expression match_arm unsafe_block',
    ),
    import: words('use_declaration'),
    string: words('string_literal raw_string_literal char_literal'),
    comment: words('line_comment block_comment'),
  },
  lexicon: { ...C_LEXICON, short: /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\[^'\n]+|\\')'/, longQuotes: ['"'] },
  whitespace: 'free',
  hasTuples: true,
  publicName: /^\s*(?:pub(?!\()|impl\b)/,
  declares: {
    function: /^(?:(?:pub(?:\([^)]*\))?|async|const|unsafe) )*fn (\w+)/,
    type: /^(?:pub(?:\([^)]*\))? )?(?:struct|enum|trait|mod|impl(?:<[^>]*>)?(?: \S+ for)?) (\w+)/,
    value: /^(?:pub(?:\([^)]*\))? )?(?:const|static|type) (\w+)/,
  },
  imports: { start: /^(?:pub(?:\([^)]*\))? )?use /, read: readImport },
};

function readImport(statement: string): Binding[] | undefined {
  const [, visibility, tree] = /^(pub(?:\([^)]*\))? )?use ([^;]+);$/.exec(statement) ?? [];
  if (tree === undefined) return undefined;
  // Innermost first, `a::{b, c}` becomes `a::b, a::c`.
  let paths = tree;
  for (let before = ''; before !== paths;) {
    before = paths;
    paths = paths.replace(/([\w:]*)\{([^{}]*)\}/, (_, prefix: string, list: string) =>
      list
        .split(',')
        .flatMap((item) => (item.trim() ? prefix + item.trim() : []))
        .join(','),
    );
  }
  const bindings = readNames(paths.replace(/::self\b/g, ''), (path) => path);
  return visibility ? asExports(bindings) : bindings;
}
