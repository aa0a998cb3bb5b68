import { C_FUNCTION, C_LEXICON, effect, namespace } from './common.ts';
import { words, type Binding, type Language } from './language.ts';

export const csharp: Language = {
  grammar: 'c-sharp',
  files: /\.cs$/,
  nodes: {
    function: words('method_declaration constructor_declaration local_function_statement property_declaration'),
    type: words('class_declaration struct_declaration interface_declaration enum_declaration record_declaration'),
    control: words(
      'if_statement for_statement foreach_statement while_statement do_statement switch_statement switch_section try_statement catch_clause using_statement lock_statement preproc_if preproc_else',
    ),
    import: words('using_directive'),
    string: words(
      'string_literal verbatim_string_literal raw_string_literal interpolated_string_expression character_literal',
    ),
    comment: words('comment'),
  },
  lexicon: { ...C_LEXICON, longQuotes: ['"""', '"'] },
  whitespace: 'free',
  publicName: /\b(?:public|protected)\b/,
  declares: { function: C_FUNCTION, type: /^(?:\w+ )*(?:class|struct|interface|enum|record) (\w+)/ },
  imports: { start: /^(?:global )?using (?:static )?[\w.]+(?: = [\w.]+)?;/, read: readUsing },
};

/** A global one reaches into other files, and a static one or an alias gives a name another meaning. */
function readUsing(statement: string): Binding[] {
  const module = /^using ([\w.]+);$/.exec(statement)?.[1];
  return module ? namespace(module) : effect(statement);
}
